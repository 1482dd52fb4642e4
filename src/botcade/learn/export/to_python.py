"""A bot as one Python module that needs nothing but the standard library."""

import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2

from botcade.core.bot import Bot, BotFile
from botcade.core.layers import TANH_LIMIT
from botcade.learn.dense import DenseNetwork
from botcade.neat.activations import ACTIVATIONS
from botcade.neat.aggregations import AGGREGATIONS, mean_aggregation, sum_aggregation
from botcade.neat.export import plain_source

MARK = "# Written by `botcade export`, which may replace this file."
WIDTH = 98


def dense_layers(saved: BotFile) -> list[tuple[Any, Any]]:
    """Each layer's weights[input, neuron] and biases."""
    shape = {key: value for key, value in saved.brain.items() if key != "parameters"}
    network = DenseNetwork.of(saved.interface, shape)
    weights, biases = network.unpack(network.checked(saved.brain["parameters"], "the bot"))
    return list(zip(weights, biases, strict=True))


def _dense(saved: BotFile, bot: Bot) -> dict[str, Any]:
    def short(numbers: Any) -> list[float]:
        return [float(str(number)) for number in numbers]  # the digits that a float32 needs

    layers = [
        list(zip(short(biases), map(short, weights.T), strict=True))
        for weights, biases in dense_layers(saved)
    ]
    return {"layers": layers, "outputs": len(layers[-1]), "tanh_limit": TANH_LIMIT}


def _neat(saved: BotFile, bot: Bot) -> dict[str, Any]:
    networks = bot.params[0]
    nodes, used, last = [], [], networks.inputs + networks.outputs - 1
    for unit in networks.units[: networks.starts[1]]:
        activation = list(ACTIVATIONS.values())[unit["activation"]]
        aggregation = list(AGGREGATIONS.values())[unit["aggregation"]]
        wires = networks.wires[unit["first_wire"] : unit["end_wire"]]
        head = unit["slot"], activation.__name__, aggregation.__name__, unit["bias"]
        links = list(zip(wires["slot"].tolist(), wires["weight"].tolist(), strict=True))
        nodes.append((", ".join(map(str, (*head, unit["response"]))), links))
        used += [activation, aggregation, *[sum_aggregation] * (aggregation is mean_aggregation)]
        last = max(last, int(unit["slot"]), *wires["slot"].tolist())
    return {
        "nodes": nodes,
        "functions": list(map(plain_source, dict.fromkeys(used))),
        "values": last + 1,
        "outputs": networks.outputs,
        "centre": float(saved.brain.get("centre", 0)),
        "remembers": networks.delay > 0,
    }


def _bayes(saved: BotFile, bot: Bot) -> dict[str, Any]:
    moves = [saved.actions.plain(move) for move in saved.actions.checked(saved.brain["moves"])]
    return saved.brain | {"moves": moves}


KINDS: dict[str, Callable[[BotFile, Bot], dict[str, Any]]] = {
    "dense": _dense,
    "neat": _neat,
    "bayes": _bayes,
}


def _literal(value: Any, taken: int = 0, indent: int = 3) -> str:
    """Python for a value, wrapped between its items. `taken` columns of its line are used."""
    is_text = isinstance(value, str) or (value and isinstance(value[0], str))
    if not is_text:
        first, rest = " " * taken, " " * (indent + 1)
        lines = textwrap.wrap(
            repr(value), WIDTH, initial_indent=first, subsequent_indent=rest,
            break_on_hyphens=False, break_long_words=False,
        )  # fmt: skip
        return "\n".join(lines).lstrip()
    if isinstance(value, str) or taken + len(repr(value)) <= WIDTH:
        return repr(value)
    return "(\n" + "".join(f"    {name!r},\n" for name in value) + ")"


def python_module(bot: Bot) -> bytes:
    saved = bot.saved
    assert saved is not None
    templates = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True)
    templates.filters["literal"] = _literal  # Users' text goes in only through this.
    template = templates.from_string(Path(__file__).with_name("bot.py.jinja").read_text("utf-8"))
    usual = {"mark": MARK, "centre": 0.0, "every": bot.every, "remembers": bot.every > 1}
    return template.render(dict(saved) | usual | KINDS[saved.kind](saved, bot)).encode()
