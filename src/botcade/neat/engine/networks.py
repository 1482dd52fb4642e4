"""Genomes turned into programs, and the one kernel that runs them.

A network's values are one row of floats: its inputs, its genome's nodes (so outputs first), the
same again for a recurrent network's next values, and room for one node's weighted inputs.
"""

from typing import NamedTuple

import numpy as np

from botcade.core.jit import helper, inline, kernel
from botcade.core.types import Array, Record
from botcade.neat.activations import apply_activation
from botcade.neat.aggregations import SUM, apply_aggregation
from botcade.neat.engine.binding import with_fixed_types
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

# A node, during the depth-first search that puts a genome's units in order.
_VISIT = np.dtype(
    [
        ("status", np.int64),
        ("first_wire", np.int64),
        ("end_wire", np.int64),
        ("next_wire", np.int64),  # the first that the search has yet to follow
        ("came_from", np.int64),  # the node to go back to when this one is done
    ]
)
_UNSEEN, _OPEN, _READY, _BLOCKED = range(4)
_NO_NODE = -1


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
    visits = np.empty(most_nodes, _VISIT)
    fan_in = _compile(pool, inputs, outputs, recurrent, visits, units, starts, wires)
    delay = most_nodes if recurrent else 0
    terms = inputs + most_nodes + delay
    return Networks(units, starts, wires, inputs, outputs, delay, terms, terms + fan_in)


@kernel
def _largest_step(starts: Array) -> int:
    largest = 0
    for index in range(len(starts) - 1):
        largest = max(largest, starts[index + 1] - starts[index])
    return largest


@with_fixed_types
@kernel
def _compile(
    pool: Pool,
    inputs: int,
    outputs: int,
    recurrent: bool,
    visits: Array,
    units: Array,
    starts: Array,
    wires: Array,
) -> int:
    """Fill `units`, `starts` and `wires`. Returns the most inputs of a unit that does not sum."""
    unit_count = wire_count = 0
    for genome in range(len(starts) - 1):
        nodes, links = genes_of(pool, genome)
        wire_count = _add_wires(nodes, links, inputs, visits, wires, wire_count)
        for output in range(outputs):
            if visits[output]["status"] == _UNSEEN:
                unit_count = _add_units(
                    output, nodes, inputs, recurrent, visits, wires, units, unit_count
                )
        starts[genome + 1] = unit_count
    return _widest_fan_in(units[:unit_count])


@inline
def _add_wires(
    nodes: Array, links: Array, inputs: int, visits: Array, wires: Array, count: int
) -> int:
    """Append a wire for each enabled link, and begin each node's visit. Returns the new count."""
    at = 0
    for node in range(len(nodes)):
        visit = visits[node]
        visit["status"] = _UNSEEN
        visit["first_wire"] = visit["next_wire"] = count
        while at < len(links) and target_of(links[at]["key"]) == nodes[node]["key"]:
            source = source_of(links[at]["key"])
            wires[count]["slot"] = -1 - source if source < 0 else inputs + find(nodes, source)
            wires[count]["weight"] = links[at]["weight"]
            count += links[at]["enabled"] != 0  # the next wire overwrites a disabled one
            at += 1
        visit["end_wire"] = count
    return count


@inline
def _add_units(
    output: int,
    nodes: Array,
    inputs: int,
    recurrent: bool,
    visits: Array,
    wires: Array,
    units: Array,
    count: int,
) -> int:
    """Append the unit of `output`, after those of all that feed it. Returns the new count.

    As in neat-python, two kinds of node get no unit and so stay at 0: a feed-forward one on or
    after a cycle, and a recurrent one that nothing feeds.
    """
    node = output
    visits[node]["came_from"] = _NO_NODE
    while node != _NO_NODE:
        visit = visits[node]
        visit["status"] = _OPEN
        feeder = _awaited_feeder(visit, inputs, recurrent, visits, wires)
        if feeder == _NO_NODE:
            visit["status"] = _READY
            if not recurrent or visit["end_wire"] > visit["first_wire"]:
                _fill_unit(units[count], nodes[node], inputs + node, visit)
                count += 1
            node = visit["came_from"]
        elif visits[feeder]["status"] == _UNSEEN:
            visits[feeder]["came_from"] = node
            node = feeder
        else:  # the feeder waits for this node, or is itself blocked
            visit["status"] = _BLOCKED
            node = visit["came_from"]
    return count


@inline
def _awaited_feeder(
    visit: Record, inputs: int, recurrent: bool, visits: Array, wires: Array
) -> int:
    """The next node that must be dealt with before the visited one, or _NO_NODE."""
    for wire in range(visit["next_wire"], visit["end_wire"]):
        feeder = int(np.int64(wires[wire]["slot"])) - inputs
        if feeder >= 0:
            status = visits[feeder]["status"]
            # A recurrent node reads last step's values, so its feeders need only be found.
            if status == _UNSEEN or (status != _READY and not recurrent):
                visit["next_wire"] = wire
                return feeder
    return _NO_NODE


@inline
def _fill_unit(unit: Record, gene: Record, slot: int, visit: Record) -> None:
    unit["slot"] = slot
    unit["bias"], unit["response"] = gene["bias"], gene["response"]
    unit["activation"], unit["aggregation"] = gene["activation"], gene["aggregation"]
    unit["first_wire"], unit["end_wire"] = visit["first_wire"], visit["end_wire"]


@inline
def _widest_fan_in(units: Array) -> int:
    widest = 0
    for unit in units:
        if unit["aggregation"] != SUM:
            widest = max(widest, int(np.int64(unit["end_wire"] - unit["first_wire"])))
    return widest


@helper
def _aggregate(code: int, wires: Array, values: Array, room: int) -> float:
    terms = values[room : room + len(wires)]
    for index in range(len(wires)):
        terms[index] = values[wires[index]["slot"]] * wires[index]["weight"]
    return apply_aggregation(code, terms)  # type: ignore[arg-type]


@inline
def net_input(networks: Networks, unit: Record, values: Array) -> float:
    """What a unit's activation function is given."""
    wires = networks.wires
    if unit["aggregation"] == SUM:
        total = 0.0
        at = np.uint64(unit["first_wire"])
        while at < unit["end_wire"]:
            total += values[wires[at]["slot"]] * wires[at]["weight"]
            at += np.uint64(1)
    else:
        own = wires[unit["first_wire"] : unit["end_wire"]]
        total = _aggregate(unit["aggregation"], own, values, networks.terms)
    return unit["bias"] + unit["response"] * total


@inline
def propagate(networks: Networks, network: int, values: Array, recurrent: bool, skip: int) -> None:
    """Compute one network's nodes from the inputs at the start of `values`.

    If the last node's activation is `skip`, which may be SKIP_NONE, it is left out.
    """
    units = networks.units
    delay = np.uint64(networks.delay if recurrent else 0)
    first, end = networks.starts[np.uint64(network)], networks.starts[np.uint64(network + 1)]
    index = first
    while index < end:
        unit = units[index]
        z = net_input(networks, unit, values)
        index += np.uint64(1)
        if index < end or unit["activation"] != skip:
            z = apply_activation(unit["activation"], z)
        values[unit["slot"] + delay] = z
    if recurrent:
        for index in range(first, end):
            values[units[index]["slot"]] = values[units[index]["slot"] + delay]
