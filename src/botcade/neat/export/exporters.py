"""Each kind of network as the values of neat-python's JSON format."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from botcade.neat.activations import identity_activation
from botcade.neat.export.json_format import FORMAT_VERSION, get_function_info

NEAT_PYTHON_VERSION = "2.0.0"  # whose behaviour botcade follows

Values = dict[str, Any]
Node = tuple[int, Values, Iterable[tuple[int, float]]]  # its key, its fields, its links


def _fields(activation: Any, aggregation: Any, bias: float, response: float) -> Values:
    return {
        "activation": get_function_info(activation, "activation"),
        "aggregation": get_function_info(aggregation, "aggregation"),
        "bias": bias,
        "response": response,
    }


def _document(
    kind: str, inputs: Any, outputs: Any, nodes: list[Node], metadata: Any, **of_inputs: float
) -> Values:
    blank = _fields(identity_activation, None, 0.0, 1.0) | of_inputs
    made = datetime.now(UTC).isoformat().replace("+00:00", "Z")
    return {
        "format_version": FORMAT_VERSION,
        "network_type": kind,
        "metadata": {"created_timestamp": made, "neat_python_version": NEAT_PYTHON_VERSION}
        | (metadata or {}),
        "topology": {
            "num_inputs": len(inputs),
            "num_outputs": len(outputs),
            "input_keys": list(inputs),
            "output_keys": list(outputs),
        },
        "nodes": [
            {"id": key, "type": "output" if key in outputs else "hidden"} | fields
            for key, fields, _ in nodes
        ]
        + [{"id": key, "type": "input"} | blank for key in inputs],
        "connections": [
            {"from": source, "to": key, "weight": weight, "enabled": True}
            for key, _, links in nodes
            for source, weight in links
        ],
    }


def _export_stepped(kind: str, network: Any, metadata: Values | None) -> Values:
    nodes = [(key, _fields(*about), links) for key, *about, links in network.node_evals]
    return _document(kind, network.input_nodes, network.output_nodes, nodes, metadata)


def export_feedforward(network: Any, metadata: Values | None = None) -> Values:
    return _export_stepped("feedforward", network, metadata)


def export_recurrent(network: Any, metadata: Values | None = None) -> Values:
    return _export_stepped("recurrent", network, metadata)


def export_ctrnn(network: Any, metadata: Values | None = None) -> Values:
    nodes = []
    for key, node in network.node_evals.items():
        fields = _fields(node.activation, node.aggregation, node.bias, node.response)
        nodes.append((key, fields | {"time_constant": node.time_constant}, node.links))
    ends = network.input_nodes, network.output_nodes
    return _document("ctrnn", *ends, nodes, metadata, time_constant=1.0)


def export_iznn(network: Any, metadata: Values | None = None) -> Values:
    functions = {
        "activation": {"name": "izhikevich", "custom": False},
        "aggregation": {"name": "sum", "custom": False},
    }
    nodes = []
    for key, neuron in network.neurons.items():
        numbers = {name: getattr(neuron, name) for name in ("bias", "a", "b", "c", "d")}
        nodes.append((key, functions | {"response": 1.0} | numbers, neuron.inputs))
    ends = network.inputs, network.outputs
    return _document("iznn", *ends, nodes, metadata, **dict.fromkeys("abcd", 0.0))
