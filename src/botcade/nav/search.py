"""A* to a set of goals, guided by the straight line and by landmarks."""

import math
from typing import NamedTuple

import numpy as np

from botcade.core.jit import helper, inline, kernel
from botcade.core.types import Array
from botcade.nav.flood import descend
from botcade.nav.frontier import Frontier, clear, last_key, new_frontier, pop, push
from botcade.nav.graph import (
    DIAGONAL,
    NOWHERE,
    Graph,
    Metric,
    link_at,
    link_range,
    node_at,
    signed,
    squared_distance,
    unsigned,
)
from botcade.nav.landmarks import FAR

# Buckets to the cheapest move. A node found again by a better way is simply searched again, so
# the width changes the work and never the answer.
RESOLUTION = 16.0
_ROOT_2 = math.sqrt(2)


class Atlas(NamedTuple):
    """All that a search reads."""

    graph: Graph
    metric: Metric
    landmarks: Array


class Workspace(NamedTuple):
    """All that a search writes. It leaves nothing there that the next one reads."""

    frontier: Frontier
    costs: Array  # [node], infinite between searches
    wanted: Array  # [node], false between searches
    touched: Array
    listed: Array  # the goals during a search, and the route, end first, after it
    box: Array  # the goals' least and greatest x, y and z
    reference: Array  # [way, landmark]: the goals' entries that give the weakest bounds


def new_workspace(nodes: int, landmarks: int, frontier: Frontier | None = None) -> Workspace:
    return Workspace(
        frontier or new_frontier(nodes),
        costs=np.full(nodes, np.inf),
        wanted=np.zeros(nodes, np.bool_),
        touched=np.empty(nodes, np.uint32),
        listed=np.empty(nodes, np.uint32),
        box=np.empty((2, 3), np.int64),
        reference=np.empty((2, landmarks), np.int32),
    )


@helper
def _list_within(atlas: Atlas, work: Workspace, goals: Array, squared: float, start: int) -> int:
    """List and mark as wanted the nodes whose squared distance from a goal is at most this."""
    graph, table = atlas.graph, atlas.landmarks
    # What a landmark cannot reach, nothing that it reaches can.
    screened = start != NOWHERE and table.shape[2] > 0 and table[start, 0, 0] < FAR
    count, reach = 0, int(math.sqrt(squared))
    width, depth = graph.columns.shape
    for at in range(len(goals)):
        goal = goals[at]
        for x in range(max(goal[0] - reach, 0), min(goal[0] + reach + 1, width)):
            for z in range(max(goal[2] - reach, 0), min(goal[2] + reach + 1, depth)):
                node = graph.columns[x, z]
                while node != NOWHERE:
                    skipped = work.wanted[node] or (screened and table[node, 0, 0] == FAR)
                    if not skipped and squared_distance(graph, node, goal) <= squared:
                        work.wanted[node], work.listed[count] = True, node
                        count += 1
                    node = graph.stacked[node]
    return count


@helper
def _miss(graph: Graph, node: int, goals: Array) -> int:
    """A node's squared distance from the nearest goal."""
    least = 1 << 62
    for at in range(len(goals)):
        least = min(least, squared_distance(graph, node, goals[at]))
    return least


@helper
def list_goals(atlas: Atlas, work: Workspace, goals: Array, within: float, start: int) -> int:
    """List and mark the nodes `within` a distance of a goal or, if there are none, the nearest.

    Given a `start`, it passes over those that are known to be out of reach.
    """
    squared = within * within + 1e-9
    count = _list_within(atlas, work, goals, squared, start)
    if count:
        return count
    while count == 0 and squared < 2.0**33:
        squared = 2.0 * squared + 1.0
        count = _list_within(atlas, work, goals, squared, start)
    for node in work.listed[:count]:
        work.wanted[node] = False
        squared = min(squared, _miss(atlas.graph, signed(node), goals))
    return _list_within(atlas, work, goals, squared, start)


@inline
def _aim(atlas: Atlas, work: Workspace, goals: Array) -> None:
    box, reference, table = work.box, work.reference, atlas.landmarks
    for axis in range(3):
        box[0, axis], box[1, axis] = FAR, 0
    for landmark in range(table.shape[2]):
        reference[0, landmark], reference[1, landmark] = FAR, 0
    for node in goals:
        for axis in range(3):
            box[0, axis] = min(box[0, axis], atlas.graph.cells[node, axis])
            box[1, axis] = max(box[1, axis], atlas.graph.cells[node, axis])
        for landmark in range(table.shape[2]):
            reference[0, landmark] = min(reference[0, landmark], table[node, 0, landmark])
            reference[1, landmark] = max(reference[1, landmark], table[node, -1, landmark])


@inline
def _bound(atlas: Atlas, work: Workspace, node: int) -> float:
    """No way from a node to a goal costs less than this."""
    cell, box, table = atlas.graph.cells[node], work.box, atlas.landmarks
    across = max(box[0, 0] - cell[0], cell[0] - box[1, 0], 0)
    along = max(box[0, 2] - cell[2], cell[2] - box[1, 2], 0)
    # In half blocks: a block up adds at least 1 to a move, and a block down at least a half.
    climb = max(2 * (box[0, 1] - cell[1]), cell[1] - box[1, 1], 0)
    straight = (max(across, along) + 0.5 * climb) * atlas.metric.cheapest
    straight += min(across, along) * atlas.metric.slant
    there, back, most = table[node, 0], table[node, table.shape[1] - 1], np.int32(0)
    for landmark in range(table.shape[2]):
        ahead = np.int32(work.reference[0, landmark] - there[landmark])
        behind = np.int32(back[landmark] - work.reference[1, landmark])
        most = max(most, max(ahead, behind))
    return max(straight, float(most))


@inline
def _explore(atlas: Atlas, work: Workspace, start: int) -> tuple[int, int]:
    """The cheapest wanted node or NOWHERE, and how many nodes were touched."""
    graph, frontier, costs = atlas.graph, work.frontier, work.costs
    scale = RESOLUTION / atlas.metric.cheapest
    costs[start], work.touched[0], touched = 0.0, start, 1
    push(frontier, unsigned(start), 0)
    end, best = NOWHERE, math.inf
    while True:
        popped = pop(frontier)
        if popped == NOWHERE:
            break
        node = unsigned(popped)
        so_far = costs[node]
        if end != NOWHERE:
            # The goal's own bucket may still hold something slightly better.
            if last_key(frontier) > best * scale:
                break
            if so_far + _bound(atlas, work, node) >= best:
                continue
        if work.wanted[node]:
            if so_far < best:
                end, best = popped, so_far
            continue
        for index in link_range(graph.leaving, popped):
            other, code = link_at(graph, popped, index)
            cost = so_far + atlas.metric.lengths[code] * graph.weights[other]
            if cost < costs[other]:
                if costs[other] == math.inf:
                    work.touched[touched] = other
                    touched += 1
                costs[other] = cost
                push(frontier, other, int((cost + _bound(atlas, work, unsigned(other))) * scale))
    clear(frontier)
    return end, touched


@inline
def _nearest(graph: Graph, work: Workspace, touched: int, goals: Array) -> int:
    """Of the touched nodes nearest to a goal, the cheapest to reach."""
    best, least = NOWHERE, 1 << 62
    for at in range(touched):
        node = signed(work.touched[at])
        miss = _miss(graph, node, goals)
        if miss < least or (miss == least and work.costs[node] < work.costs[best]):
            best, least = node, miss
    return best


@kernel
def find_route(
    atlas: Atlas, work: Workspace, x: int, y: int, z: int, goals: Array, within: float
) -> tuple[int, float, bool]:
    """Leave in `work.listed`, end first, the cheapest route to or as near as can be to a goal.

    Returns its number of nodes (0 if the start cannot be stood in), its cost, and whether it ends
    `within` that distance of a goal.
    """
    graph = atlas.graph
    start = node_at(graph, x, y, z)
    if start == NOWHERE:
        return 0, 0.0, False
    listed = work.listed[: list_goals(atlas, work, goals, within, start)]
    _aim(atlas, work, listed)
    node, touched = _explore(atlas, work, start)
    for goal in listed:
        work.wanted[goal] = False
    if node == NOWHERE:
        node = _nearest(graph, work, touched, goals)
    reached = _miss(graph, node, goals) <= within * within + 1e-9

    count, cost = 0, 0.0
    while node != NOWHERE:
        work.listed[count] = node
        count += 1
        weight = graph.weights[node]
        node, code = descend(graph, atlas.metric, work.costs, node, False, None)
        if node != NOWHERE:
            cost += weight * (_ROOT_2 if code == DIAGONAL else code / 2)
    for visited in work.touched[:touched]:
        work.costs[visited] = math.inf
    return count, cost, reached
