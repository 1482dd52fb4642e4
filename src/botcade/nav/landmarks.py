"""Landmarks: distances to and from a few far-flung nodes (Goldberg and Harrelson, 2005).

By the triangle inequality they give A* lower bounds that know about walls. The table is
[node, way, landmark], where way 0 is from the landmark and the last way is to it; a graph that
is the same both ways has only one. The bounds hold as long as no link leads to a node whose entry
is higher by more than the link's cost. Taking links away keeps that true, and `repair` restores
it around new ones.
"""

import numpy as np

from botcade.core.jit import helper, kernel
from botcade.core.types import Array
from botcade.nav.flood import enqueue, spread
from botcade.nav.frontier import Frontier
from botcade.nav.graph import Graph, Metric, link_at, link_range

FAR = 1 << 30  # the entry of a node that is out of reach
_CEILING = FAR - 1.0
_PROBES = 12


@helper
def _lower_beyond(
    graph: Graph, metric: Metric, frontier: Frontier, values: Array, nodes: Array, backward: bool
) -> None:
    """Lower whatever the links that leave these nodes show to be too high."""
    for source in nodes:
        for index in link_range(graph.leaving, source):
            target, code = link_at(graph, source, index)
            near, far = (target, source) if backward else (source, target)
            value = values[near] + metric.lengths[code] * graph.weights[target]
            value = min(value, _CEILING)
            if value < values[far] and values[near] < FAR:
                values[far] = value
                enqueue(frontier, metric, far, value)
    spread(graph, metric, frontier, values, backward, np.inf, _CEILING, None)


@kernel
def repair(graph: Graph, metric: Metric, frontier: Frontier, table: Array, nodes: Array) -> None:
    """Make the table hold again after a change to the links that leave `nodes`."""
    for way in range(table.shape[1]):
        for landmark in range(table.shape[2]):
            _lower_beyond(graph, metric, frontier, table[:, way, landmark], nodes, way == 1)


def _measure(graph: Graph, metric: Metric, frontier: Frontier, node: int, ways: int) -> Array:
    """One landmark's entries, as [node, way]."""
    table = np.full((len(graph.cells), ways, 1), FAR, np.int32)
    table[node] = 0
    span = graph.entering[node]
    offsets = graph.links["offset"][span["first"] : span["first"] + span["count"]]
    repair(graph, metric, frontier, table, np.append(node + offsets, node).astype(np.uint32))
    return table[:, :, 0]


def _round_trips(entries: Array) -> Array:
    """Each node's distance there and back, or -1 if it has no way there or none back."""
    there, back = entries[:, 0], entries[:, -1]
    return np.where(np.maximum(there, back) < FAR, there + back, -1)


def survey(graph: Graph, metric: Metric, frontier: Frontier, count: int, ways: int) -> Array:
    """The table for landmarks in the largest connected part, each far from those before it."""
    table = np.zeros((len(graph.cells), ways, count), np.int32)
    linked = np.flatnonzero(graph.leaving["count"])
    if count == 0 or len(linked) == 0:
        return table
    apart, most = np.empty(0), 0
    tried = np.zeros(len(graph.cells), bool)
    for probe in np.random.default_rng(0).choice(linked, _PROBES):
        if not tried[probe] and most < len(linked) - np.count_nonzero(tried):
            trips = _round_trips(_measure(graph, metric, frontier, probe, ways))
            tried |= trips >= 0
            if (size := int(np.count_nonzero(trips >= 0))) > most:
                apart, most = trips, size
    for landmark in range(count):
        entries = _measure(graph, metric, frontier, int(apart.argmax()), ways)
        table[:, :, landmark] = entries
        trips = _round_trips(entries)
        apart = np.minimum(apart, trips) if landmark else trips
    return table
