"""Version 1.0 of neat-python's JSON format for networks."""

from typing import Any

from botcade.core.errors import InputError
from botcade.neat.activations import ACTIVATIONS
from botcade.neat.aggregations import AGGREGATIONS

FORMAT_VERSION = "1.0"
NETWORK_TYPES = ("feedforward", "recurrent", "ctrnn", "iznn")
NODE_TYPES = ("input", "hidden", "output")
# The fields that a file must have, and those of each part; a list holds many such parts.
SCHEMA: dict[str, Any] = {
    "format_version": str,
    "network_type": str,
    "metadata": dict,
    "topology": {"num_inputs": int, "num_outputs": int, "input_keys": list, "output_keys": list},
    "nodes": [{"id": int, "type": str}],
    "connections": [{"from": int, "to": int, "weight": float, "enabled": bool}],
}


def is_builtin_activation(func: Any) -> bool:
    return func in ACTIVATIONS.values()


def is_builtin_aggregation(func: Any) -> bool:
    return func in AGGREGATIONS.values()


def get_function_info(func: Any, function_type: str = "activation") -> dict[str, Any]:
    if func is None:
        return {"name": "none", "custom": False}
    is_built_in = is_builtin_activation(func) or is_builtin_aggregation(func)
    return {"name": func.__name__.removesuffix(f"_{function_type}"), "custom": not is_built_in}


def validate_json(data: dict[str, Any]) -> bool:
    """True, or a ValueError that says what is missing."""
    _check_fields(data, SCHEMA, "the network")
    if data["network_type"] not in NETWORK_TYPES:
        raise InputError(f"network_type should be one of {', '.join(NETWORK_TYPES)}")
    for node in data["nodes"]:
        if node["type"] not in NODE_TYPES:
            raise InputError(f"node {node['id']}'s type should be one of {', '.join(NODE_TYPES)}")
    return True


def _check_fields(part: Any, schema: Any, name: str) -> None:
    if isinstance(schema, list):
        if not isinstance(part, list):
            raise InputError(f"{name} should be a list")
        for index, item in enumerate(part):
            _check_fields(item, schema[0], f"{name}[{index}]")
    elif isinstance(schema, dict):
        for field, inner in schema.items():
            if field not in part:
                raise InputError(f"{name} is missing its {field!r}")
            _check_fields(part[field], inner, field)
