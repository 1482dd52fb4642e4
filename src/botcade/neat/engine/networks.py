"""Genomes turned into programs, and the one kernel that runs them.

A network's values are one row of floats: its inputs, its genome's nodes (so outputs first), the
same again for a recurrent network's next values, and room for one node's weighted inputs.
"""

from typing import Any, NamedTuple

import numpy as np

from botcade.core.jit import helper, inline, kernel
from botcade.core.types import Array
from botcade.neat.activations import apply_activation
from botcade.neat.aggregations import SUM, apply_aggregation
from botcade.neat.engine.genes import Pool, find, genes_of, source_of, target_of

# One node to compute. Indices are unsigned so that kernels need not allow for negative ones.
UNIT = np.dtype(
    [
        ("bias", np.float64),
        ("response", np.float64),
        ("slot", np.uint32),
        ("first_wire", np.uint32),
        ("end_wire", np.uint32),
        ("activation", np.uint16),
        ("aggregation", np.uint16),
    ]
)
WIRE = np.dtype([("weight", np.float64), ("slot", np.uint64)])
SKIP_NONE = -1
_UNSEEN, _OPEN, _READY, _BLOCKED = range(4)


class Networks(NamedTuple):
    """Network i computes units[starts[i]:starts[i + 1]] in order."""

    units: Array
    starts: Array
    wires: Array
    inputs: int
    outputs: int
    delay: int  # how far past its slot a unit writes: 0, or if recurrent the most nodes of any
    terms: int  # where the room for weighted inputs starts
    size: int  # of a row of values


def compile_networks(pool: Pool, inputs: int, outputs: int, recurrent: bool) -> Networks:
    """The networks of a checked pool, holding only what the outputs depend on."""
    units, wires = np.empty(len(pool.nodes), UNIT), np.empty(len(pool.links), WIRE)
    starts = np.zeros(len(pool.node_starts), np.uint64)
    most_nodes = _largest_step(pool.node_starts)
    work = np.empty((4, most_nodes + 1), np.int64)
    fan_in = _compile(pool, inputs, outputs, recurrent, work, units, starts, wires)
    delay = most_nodes if recurrent else 0
    terms = inputs + most_nodes + delay
    return Networks(units, starts, wires, inputs, outputs, delay, terms, terms + fan_in)


@kernel
def _largest_step(starts: Array) -> int:
    largest = 0
    for index in range(len(starts) - 1):
        largest = max(largest, starts[index + 1] - starts[index])
    return largest


@kernel
def _compile(
    pool: Pool,
    inputs: int,
    outputs: int,
    recurrent: bool,
    work: Array,
    units: Array,
    starts: Array,
    wires: Array,
) -> int:
    """Fill `units`, `starts` and `wires`. Returns the most inputs of a unit that does not sum."""
    first_wire, status, stack, cursor = work[0], work[1], work[2], work[3]
    unit_count = wire_count = fan_in = 0
    for genome in range(len(starts) - 1):
        nodes, links = genes_of(pool, genome)
        at = 0
        for node in range(len(nodes)):
            first_wire[node] = cursor[node] = wire_count
            status[node] = _UNSEEN
            while at < len(links) and target_of(links[at]["key"]) == nodes[node]["key"]:
                source = source_of(links[at]["key"])
                wires[wire_count]["slot"] = (
                    -1 - source if source < 0 else inputs + find(nodes, source)
                )
                wires[wire_count]["weight"] = links[at]["weight"]
                wire_count += links[at]["enabled"] != 0
                at += 1
        first_wire[len(nodes)] = wire_count

        # Depth first from each output, so that a unit comes after all that feed it.
        for output in range(outputs):
            stack[0], depth = output, int(status[output] == _UNSEEN)
            while depth > 0:
                node = stack[depth - 1]
                status[node] = _OPEN
                blocked = False
                while cursor[node] < first_wire[node + 1] and not blocked:
                    feeder: Any = np.int64(wires[cursor[node]]["slot"]) - inputs
                    if feeder >= 0 and status[feeder] == _UNSEEN:
                        break
                    # As in neat-python, a feed-forward node on or after a cycle stays at 0.
                    blocked = not recurrent and feeder >= 0 and status[feeder] != _READY
                    cursor[node] += 1
                if not blocked and cursor[node] < first_wire[node + 1]:
                    stack[depth] = feeder
                    depth += 1
                    continue
                depth -= 1
                status[node] = _BLOCKED if blocked else _READY
                feeders = first_wire[node + 1] - first_wire[node]
                # So does a recurrent node that nothing feeds.
                if not blocked and (feeders > 0 or not recurrent):
                    unit, gene = units[unit_count], nodes[node]
                    unit["bias"], unit["response"] = gene["bias"], gene["response"]
                    unit["activation"], unit["aggregation"] = (
                        gene["activation"],
                        gene["aggregation"],
                    )
                    unit["first_wire"], unit["end_wire"] = first_wire[node], first_wire[node + 1]
                    unit["slot"] = inputs + node
                    unit_count += 1
                    if gene["aggregation"] != SUM:
                        fan_in = max(fan_in, feeders)
        starts[genome + 1] = unit_count
    return fan_in


@helper
def _aggregate(code: int, wires: Array, values: Array, room: int) -> float:
    terms = values[room : room + len(wires)]
    for index in range(len(wires)):
        terms[index] = values[wires[index]["slot"]] * wires[index]["weight"]
    return apply_aggregation(code, terms)  # type: ignore[arg-type]


@inline
def propagate(networks: Networks, network: int, values: Array, recurrent: bool, skip: int) -> None:
    """Compute one network's nodes from the inputs at the start of `values`.

    If the last node's activation is `skip`, which may be SKIP_NONE, it is left out.
    """
    units, wires = networks.units, networks.wires
    delay = np.uint64(networks.delay if recurrent else 0)
    first, end = networks.starts[np.uint64(network)], networks.starts[np.uint64(network + 1)]
    index = first
    while index < end:
        unit = units[index]
        if unit["aggregation"] == SUM:
            total = 0.0
            at = np.uint64(unit["first_wire"])
            while at < unit["end_wire"]:
                total += values[wires[at]["slot"]] * wires[at]["weight"]
                at += np.uint64(1)
        else:
            own = wires[unit["first_wire"] : unit["end_wire"]]
            total = _aggregate(unit["aggregation"], own, values, networks.terms)
        z = unit["bias"] + unit["response"] * total
        index += np.uint64(1)
        if index < end or unit["activation"] != skip:
            z = apply_activation(unit["activation"], z)
        values[unit["slot"] + delay] = z
    if recurrent:
        for index in range(first, end):
            values[units[index]["slot"]] = values[units[index]["slot"] + delay]
