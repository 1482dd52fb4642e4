"""The kernels of fields: fill one, and read mobs' moves from it."""

import math

from botcade.core.jit import helper, inline, kernel
from botcade.core.types import Array
from botcade.nav.flood import Threat, descend, enqueue, spread
from botcade.nav.graph import NOWHERE, Graph, Metric, link_at, link_range, node_at, signed, unsigned
from botcade.nav.search import Atlas, Workspace, list_goals

# What a block of distance from the threat is worth, in blocks walked. Anything above 1 makes a mob
# run; the more it is, the further round a mob will go to end up further away.
WORTH_IN_THE_OPEN, WORTH_IN_A_DEAD_END = 3.0, 1.02


@kernel
def fill_distances(
    atlas: Atlas,
    metric: Metric,
    work: Workspace,
    distances: Array,
    targets: Array,
    within: float,
    limit: float,
    backward: bool,
) -> None:
    """Each node's walking distance from the nearest target or, `backward`, to it."""
    distances[:] = math.inf
    for node in work.listed[: list_goals(atlas, work, targets, within, signed(NOWHERE))]:
        work.wanted[node], distances[node] = False, 0.0
        enqueue(work.frontier, metric, node, 0.0)
    spread(atlas.graph, metric, work.frontier, distances, backward, limit, math.inf, None)


@helper
def _only_way_on(graph: Graph, dead: Array, node: int) -> tuple[int, int]:
    """How many of a node's links lead out of the dead ends known so far, and where one leads."""
    count, way = 0, NOWHERE
    for index in link_range(graph.leaving, node):
        other, _ = link_at(graph, node, index)
        if not dead[other]:
            count, way = count + 1, other
    return count, way


@kernel
def mark_dead_ends(graph: Graph, dead: Array) -> None:
    """Mark the passages, one cell wide, that a mob can leave only the way it came."""
    dead[:] = False
    for first in range(len(dead)):
        node = first
        while node != NOWHERE and not dead[node]:
            count, way = _only_way_on(graph, dead, node)
            if count > 1:
                break
            dead[node], node = True, way


@inline
def _refuge(distance: float, dead_end: bool) -> float:
    return -distance * (WORTH_IN_A_DEAD_END if dead_end else WORTH_IN_THE_OPEN)


@kernel
def fill_refuges(
    graph: Graph, metric: Metric, work: Workspace, values: Array, threat: Threat, dead: Array
) -> None:
    """Each node's least sum of the cost to reach some refuge and the price of staying there."""
    floor = 0.0
    for node in range(len(values)):
        values[node] = math.inf
        if threat.distances[node] < math.inf:
            values[node] = _refuge(threat.distances[node], dead[node])
            floor = min(floor, values[node])
    for node in range(len(values)):
        if values[node] < math.inf:
            values[node] -= floor
            enqueue(work.frontier, metric, unsigned(node), values[node])
    spread(graph, metric, work.frontier, values, True, math.inf, math.inf, threat)


@kernel
def read_values(graph: Graph, values: Array, cells: Array, found: Array) -> None:
    for at in range(len(cells)):
        node = node_at(graph, cells[at, 0], cells[at, 1], cells[at, 2])
        found[at] = math.inf if node == NOWHERE else values[node]


@kernel
def walk_down(
    graph: Graph, metric: Metric, values: Array, threat: Threat | None, walks: Array
) -> None:
    """Fill walks[mob, 1:] with the cells that follow walks[mob, 0], repeating the last."""
    for mob in range(len(walks)):
        node = node_at(graph, walks[mob, 0, 0], walks[mob, 0, 1], walks[mob, 0, 2])
        for at in range(1, walks.shape[1]):
            if node != NOWHERE:
                node, _ = descend(graph, metric, values, node, True, threat)
            for axis in range(3):
                stays = node == NOWHERE
                walks[mob, at, axis] = (
                    walks[mob, at - 1, axis] if stays else graph.cells[node, axis]
                )
