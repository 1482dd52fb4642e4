"""A dense network as an ONNX model, in operators that every runtime has."""

import json
from typing import Any

import numpy as np

from botcade.core.bot import Bot
from botcade.core.errors import import_extra
from botcade.core.layers import TANH_LIMIT
from botcade.core.spaces import Actions
from botcade.learn.export.to_python import dense_layers

PRODUCER = "botcade"
OPSET, IR_VERSION = 13, 7  # old enough for game engines' runtimes


class _Graph:
    def __init__(self) -> None:
        self.onnx = import_extra("onnx", "onnx")
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def apply(self, operator: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        """Add a node, and return its output's name. An input that is not a name is a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        name = name or f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(operator, names, [name], **attributes))
        return name

    def _constant(self, value: Any) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(self.onnx.numpy_helper.from_array(np.array(value, np.float32), name))
        return name

    def polynomial(self, x: str, first: float, *coefficients: float) -> str:
        total: Any = first
        for coefficient in coefficients:
            total = self.apply("Add", self.apply("Mul", x, total), coefficient)
        return total

    def tanh(self, x: str) -> str:
        """`core.layers.tanh`. The operator Tanh differs by enough to change a close decision."""
        x = self.apply("Clip", x, -TANH_LIMIT, TANH_LIMIT)
        square = self.apply("Mul", x, x)
        above = self.apply("Mul", x, self.polynomial(square, 1, 378, 17325, 135135))
        return self.apply("Div", above, self.polynomial(square, 28, 3150, 62370, 135135))

    def port(self, name: str, kind: Any, *shape: int) -> Any:
        element = self.onnx.helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        return self.onnx.helper.make_tensor_value_info(name, element, ["batch", *shape])


def _decode(graph: _Graph, actions: Actions, outputs: str, masked: bool) -> Any:
    """Add the nodes for `core.spaces.decode`, and return the port of the action."""
    if actions.kind == "continuous":
        low, high = np.array(actions.bounds).T
        squashed = graph.apply("Clip", graph.tanh(outputs), -1, 1)
        scaled = graph.apply("Mul", squashed, (high - low) / 2)
        graph.apply("Add", scaled, (high + low) / 2, name="action")
        return graph.port("action", np.float32, actions.width)
    if actions.kind == "buttons":
        pressed = graph.apply("Greater", outputs, 0)
        graph.apply("Cast", pressed, name="action", to=graph.onnx.TensorProto.INT64)
        return graph.port("action", np.int64, actions.width)
    if len(actions.names) == 2:  # A lone output stands for the second move.
        outputs = graph.apply("Mul", outputs, [0, 1])
    if masked:
        allowed = graph.apply("Greater", "legal", 0)
        outputs = graph.apply("Where", allowed, outputs, np.finfo(np.float32).min)
    graph.apply("ArgMax", outputs, name="action", axis=1, keepdims=0)
    return graph.port("action", np.int64)


def onnx_model(bot: Bot, masked: bool) -> bytes:
    """From observation[batch, feature], and legal[batch, move] if `masked`, to `action`."""
    saved, graph, values = bot.saved, _Graph(), "observation"
    assert saved is not None
    for depth, (weights, biases) in enumerate(dense_layers(saved)):
        values = graph.apply("Gemm", graph.tanh(values) if depth else values, weights, biases)
    inputs = [graph.port("observation", np.float32, len(saved.features))]
    inputs += [graph.port("legal", np.float32, len(saved.actions.names))] * masked
    action, helper = _decode(graph, saved.actions, values, masked), graph.onnx.helper
    model = helper.make_model(
        helper.make_graph(graph.nodes, "bot", inputs, [action], graph.constants),
        producer_name=PRODUCER,
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
    )
    notes = {"features": saved.features, "actions": saved.actions.names, "every": bot.every}
    helper.set_model_props(model, {key: json.dumps(value) for key, value in notes.items()})
    return bytes(model.SerializeToString())
