"""Between compiled networks and neat-python's lists of nodes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from botcade.neat.activations import ACTIVATIONS
from botcade.neat.aggregations import AGGREGATIONS, SUM
from botcade.neat.engine.networks import UNIT, WIRE, Networks
from botcade.neat.functions import Function

# A node's key, activation, aggregation, bias, response, and [(source, weight)].
NodeEval = tuple[int, Function, Function, float, float, list[tuple[int, float]]]

TABLES: tuple[list[Any], list[Any]] = (list(ACTIVATIONS.values()), list(AGGREGATIONS.values()))
_ACTIVATION_CODES, _AGGREGATION_CODES = (
    {function: code for code, function in enumerate(table)} for table in TABLES
)
_AGGREGATION_CODES[sum] = SUM


def compile_node_evals(
    inputs: Sequence[int], outputs: Sequence[int], program: Sequence[NodeEval], recurrent: bool
) -> tuple[Networks, list[int]] | None:
    """One network and the key of each of its slots, or None if only Python can run it."""
    slots = {key: slot for slot, key in enumerate([*inputs, *outputs])}
    if not len(outputs) or len(slots) < len(inputs) + len(outputs):
        return None
    units: list[Any] = []
    wires: list[Any] = []
    try:
        for node, activation, aggregation, bias, response, links in program:
            codes = _ACTIVATION_CODES[activation], _AGGREGATION_CODES[aggregation]
            first = len(wires)
            wires += [(weight, slots.setdefault(source, len(slots))) for source, weight in links]
            slot = slots.setdefault(node, len(slots))
            units.append((bias, response, slot, first, len(wires), *codes))
        arrays = np.array(units, UNIT), np.array([0, len(units)], np.uint64), np.array(wires, WIRE)
    except (KeyError, TypeError, ValueError):
        return None
    delay = len(slots) if recurrent else 0
    terms = len(slots) + delay
    sizes = len(inputs), len(outputs), delay, terms, terms + len(wires)
    return Networks(*arrays, *sizes), list(slots)


def node_evals_of(
    networks: Networks, index: int, keys: list[int], tables: tuple[list[Any], list[Any]]
) -> list[NodeEval]:
    """`keys` names the slots, and `tables` has the functions that codes stand for."""
    units = networks.units[networks.starts[index] : networks.starts[index + 1]]
    return [
        (
            keys[slot], tables[0][activation], tables[1][aggregation], bias, response,
            [(keys[source], weight) for weight, source in networks.wires[first:end].tolist()],
        )
        for bias, response, slot, first, end, activation, aggregation in units.tolist()
    ]  # fmt: skip


def snapshot(value: Any) -> Any:
    """A copy of nested lists, tuples and dictionaries, by which to see later if they changed."""
    if isinstance(value, dict):
        return {key: snapshot(part) for key, part in value.items()}
    if not isinstance(value, list | tuple):
        return value
    try:
        hash(parts := tuple(value))  # then nothing inside can change
    except TypeError:
        parts = tuple(map(snapshot, value))
    return list(parts) if isinstance(value, list) else parts
