"""Showing each unit its way over a grid: the next corner to aim at, and the place to stop.

The units that are sent to one cell share a field, if there are enough of them. Any other has a path
of its own.
"""

import math
from typing import NamedTuple

from botcade.core.jit import helper, inline, kernel
from botcade.core.types import Array, Record
from botcade.nav.clearance import Clearance, fits_at
from botcade.nav.crowds.senses import wall_distance
from botcade.nav.crowds.units import CORNERS, CURRENT, OUTDATED, UNPLANNED
from botcade.nav.flood import enqueue, spread
from botcade.nav.graph import NOWHERE, Graph, Metric, node_at, signed
from botcade.nav.search import Atlas, Workspace, find_route
from botcade.nav.smoothing import corner_ahead, in_sight, nearest_node, next_corner, place_of


class Ways(NamedTuple):
    """All that the units of one size find their way by."""

    atlas: Atlas
    tolled: Graph  # the atlas's, with the queues of the crowd added to its weights
    metric: Metric
    clearance: Clearance
    distances: Array  # [field, node]; infinite in any part of the map that nobody has asked about
    corners: Array  # [field, node]; see `corner_ahead`
    wiped: Array  # [field]: false if its rows are still those of another goal, or an older map
    goal: Array  # room for one cell, as `find_route` takes it


@inline
def _goal_cell(ways: Ways, unit: Record) -> tuple[int, int]:
    (rows, columns), shift = ways.clearance.walls.shape, 0.5 - ways.clearance.stand
    row, column = math.floor(unit["goal"][0] + shift), math.floor(unit["goal"][1] + shift)
    return min(max(row, 0), rows - 1), min(max(column, 0), columns - 1)


@helper
def _search(ways: Ways, work: Workspace, unit: Record, node: int) -> int:
    """Leave in `work.listed`, end first, the route to as near the goal as can be; and count it."""
    ways.goal[0, 0], ways.goal[0, 2] = _goal_cell(ways, unit)
    cell = ways.atlas.graph.cells[node]
    return find_route(
        ways.atlas, work, signed(cell[0]), signed(0), signed(cell[2]), ways.goal, 0.0
    )[0]


@helper
def _set_target(ways: Ways, unit: Record, end: int) -> None:
    """Choose the spot, at the `end` of its way, that is as near to its goal as it fits."""
    walls, radius = ways.clearance.walls, wall_distance(unit["radius"])
    x, y = place_of(ways.atlas.graph, ways.clearance, end)
    dx, dy = unit["goal"][0] - x, unit["goal"][1] - y
    if max(abs(dx), abs(dy)) <= 0.5 and fits_at(walls, x + dx, y + dy, radius):
        x, y = unit["goal"][0], unit["goal"][1]
    else:
        dx, dy = min(max(dx, -1.0), 1.0), min(max(dy, -1.0), 1.0)
        for _ in range(8):
            dx, dy = dx / 2, dy / 2
            x += dx * fits_at(walls, x + dx, y, radius)
            y += dy * fits_at(walls, x, y + dy, radius)
    if abs(x - unit["target"][0]) + abs(y - unit["target"][1]) > unit["radius"]:
        unit["arrived"], unit["waited"] = False, 0.0
    unit["target"][0], unit["target"][1] = x, y
    # A goal that is only too near a wall for its body is still reached.
    unit["cut_off"] = not fits_at(walls, unit["goal"][0], unit["goal"][1], 1e-9) or (
        (unit["goal"][0] - x) ** 2 + (unit["goal"][1] - y) ** 2 > (1.5 * radius + 0.5) ** 2
    )


@helper
def _follow_field(ways: Ways, work: Workspace, unit: Record, node: int) -> tuple[int, int]:
    """The node to aim at, and the next after it, which at the end is the same."""
    graph, field = ways.tolled, unit["field"]
    distances, corners = ways.distances[field], ways.corners[field]
    if not ways.wiped[field]:
        distances[:], corners[:], ways.wiped[field] = math.inf, NOWHERE, True
    if distances[node] == math.inf:
        # Each part of the map that walls cut off has an end of its own.
        _search(ways, work, unit, node)
        distances[work.listed[0]] = 0.0
        enqueue(work.frontier, ways.metric, work.listed[0], 0.0)
        spread(graph, ways.metric, work.frontier, distances, True, math.inf, math.inf, None)
    corner = corner_ahead(
        ways.atlas.graph, graph, ways.metric, ways.clearance, distances, corners, work.touched, node
    )
    if unit["plan"] != CURRENT:
        end = corner
        while corners[end] != end:
            end = signed(corners[end])
        _set_target(ways, unit, end)
        unit["plan"] = CURRENT
    return corner, signed(corners[corner])


@helper
def _plan_path(ways: Ways, work: Workspace, unit: Record, node: int) -> None:
    graph, clearance, corners = ways.atlas.graph, ways.clearance, unit["corners"]
    row, column = _goal_cell(ways, unit)
    end, count, whole = node_at(graph, row, 0, column), 1, True
    cheapest = ways.metric.cheapest  # the least weight, as the shortest move is 1 long
    if end != NOWHERE and in_sight(graph, clearance, node, end, cheapest):
        corners[0] = end
    else:
        route = work.listed[: _search(ways, work, unit, node)]
        for at in range(len(route) // 2):
            route[at], route[-1 - at] = route[-1 - at], route[at]
        end, corner, count = signed(route[-1]), signed(0), 0
        while count == 0 or (count < CORNERS and corner < len(route) - 1):
            corner = next_corner(graph, clearance, route, corner) if len(route) > 1 else corner
            corners[count] = route[corner]
            count += 1
        whole = corner == len(route) - 1
    unit["corners_left"], unit["whole_path"], unit["plan"] = count, whole, CURRENT
    _set_target(ways, unit, end)


@inline
def _pass_corners(graph: Graph, clearance: Clearance, unit: Record, node: int) -> bool:
    """Drop the corners that it has no more need of. False if it needs a new path."""
    corners = unit["corners"]
    while unit["corners_left"] > 1:
        dearest = min(graph.weights[corners[0]], graph.weights[corners[1]])
        if node != corners[0] and not in_sight(graph, clearance, node, signed(corners[1]), dearest):
            break
        unit["corners_left"] -= 1
        for at in range(unit["corners_left"]):
            corners[at] = corners[at + 1]
    enough = unit["whole_path"] or unit["corners_left"] > 1
    return enough and in_sight(graph, None, node, signed(corners[0]), math.inf)


@kernel
def guide(ways: Ways, work: Workspace, units: Array, size: int, searches: int) -> None:
    """Bring up to date the `aim` of each unit of one size that has changed cell, or its plan.

    Only so many `searches` go to paths that an edit has outdated but not blocked. The rest wait.
    """
    graph, clearance = ways.atlas.graph, ways.clearance
    (rows, columns), shift = clearance.walls.shape, 0.5 - clearance.stand
    for index in range(len(units)):
        unit = units[index]
        hopeful = unit["cut_off"] and unit["plan"] != CURRENT  # an edit may have opened a way
        if unit["size"] != size or (unit["arrived"] and not (unit["in_wall"] or hopeful)):
            continue
        x, y = unit["position"][0], unit["position"][1]
        cell = math.floor(x + shift) * columns + math.floor(y + shift)
        if unit["plan"] == OUTDATED and (searches > 0 or unit["field"] != NOWHERE):
            unit["plan"] = UNPLANNED
            searches -= unit["field"] == NOWHERE
        if cell == unit["cell"] and unit["plan"] != UNPLANNED:
            continue
        node = nearest_node(graph, clearance, x, y, max(rows, columns))
        if node == NOWHERE:
            continue
        inside = graph.cells[node, 0] * columns + graph.cells[node, 2] == cell
        unit["cell"] = cell if inside or unit["in_wall"] else NOWHERE
        if unit["in_wall"]:
            corner = following = node
        elif unit["field"] != NOWHERE:
            corner, following = _follow_field(ways, work, unit, node)
        else:
            if unit["plan"] == UNPLANNED or not _pass_corners(graph, clearance, unit, node):
                _plan_path(ways, work, unit, node)
            corner = signed(unit["corners"][0])
            following = signed(unit["corners"][min(unit["corners_left"] - 1, 1)])
        last = corner == following and not unit["in_wall"]
        unit["beyond"][0], unit["beyond"][1] = place_of(graph, clearance, following)
        aim_x, aim_y = place_of(graph, clearance, corner)
        unit["aim"][0] = unit["target"][0] if last else aim_x
        unit["aim"][1] = unit["target"][1] if last else aim_y
        unit["last_leg"] = last
