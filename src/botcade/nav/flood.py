"""Dijkstra's algorithm from any number of sources, and the way back down what it leaves."""

import math
from typing import NamedTuple

from botcade.core.jit import helper, inline
from botcade.core.types import Array
from botcade.nav.frontier import Frontier, clear, pop, push
from botcade.nav.graph import NOWHERE, Graph, Metric, link_at, link_range, unsigned

# A move towards a threat costs double when it ends this far outside the berth.
CAUTION = 4.0
_TIE = 1 + 1e-13


class Threat(NamedTuple):
    distances: Array  # [node] -> the threat's walking distance to it
    berth: float  # within this distance, no move may lead nearer


@inline
def _wariness(threat: Threat | None, source: int, target: int) -> float:
    """The factor by which a threat raises a move's cost."""
    if threat is None:
        return 1.0
    before, after = threat.distances[source], threat.distances[target]
    if after >= before:
        return 1.0
    if after <= threat.berth or before == math.inf:
        return math.inf
    return 1.0 + CAUTION / (after - threat.berth)


@inline
def enqueue(frontier: Frontier, metric: Metric, node: int, value: float) -> None:
    # No move is shorter than a bucket is wide, so the order within one is free (Dinitz, 1978).
    push(frontier, unsigned(node), int(value * (1.0 / metric.cheapest)))


@helper
def spread(
    graph: Graph,
    metric: Metric,
    frontier: Frontier,
    values: Array,
    backward: bool,
    limit: float,
    ceiling: float,
    threat: Threat | None,
) -> None:
    """Lower values[node] to the cost from the queued nodes or, `backward`, to them.

    A cost above `ceiling` counts as that, and one above `limit` as no way at all.
    """
    spans = graph.entering if backward else graph.leaving
    while True:
        popped = pop(frontier)
        if popped == NOWHERE:
            break
        node = unsigned(popped)
        so_far = float(values[node])
        for index in link_range(spans, popped):
            other, code = link_at(graph, popped, index)
            cost = metric.lengths[code] * graph.weights[node if backward else other]
            value = min(so_far + cost * _wariness(threat, other, popped), ceiling)
            if value < values[other] and value <= limit:
                values[other] = value
                enqueue(frontier, metric, other, value)
    clear(frontier)


@helper
def descend(
    graph: Graph, metric: Metric, values: Array, node: int, backward: bool, threat: Threat | None
) -> tuple[int, int]:
    """The node from which `node` got its value and the link's code, or NOWHERE at a source."""
    best, best_code, least = NOWHERE, 0, values[node]
    for index in link_range(graph.leaving if backward else graph.entering, node):
        other, code = link_at(graph, node, index)
        cost = metric.lengths[code] * graph.weights[other if backward else node]
        value = values[other] + cost * _wariness(threat, node, other)
        # Ties go to the last link, not to rounding, or routes would zigzag.
        if value <= least * _TIE and values[other] < values[node] < math.inf:
            best, best_code, least = other, code, value
    return best, best_code
