"""Pulling a route straight, and the straight lines down a field."""

import math

from botcade.core.jit import helper, inline, kernel
from botcade.core.types import Array
from botcade.nav.clearance import Clearance, fits_along
from botcade.nav.flood import Threat, descend
from botcade.nav.graph import NOWHERE, Graph, Metric, node_at, signed


@inline
def _passable(graph: Graph, x: int, y: int, z: int, dearest: float) -> bool:
    node = node_at(graph, x, y, z)
    return node != NOWHERE and graph.weights[node] <= dearest


@inline
def _crosses_open_cells(graph: Graph, one: Array, other: Array, dearest: float) -> bool:
    """Whether every cell that the level line between two cells' centres touches is passable."""
    x, y, z = one[0] + 0, one[1] + 0, one[2] + 0
    across, along = abs(other[0] - x), abs(other[2] - z)
    dx, dz = (1 if other[0] > x else -1), (1 if other[2] > z else -1)
    lean = across - along  # its sign tells which edge of the cell the line leaves by
    while x != other[0] or z != other[2]:
        if lean == 0 and not (
            _passable(graph, x + dx, y, z, dearest) and _passable(graph, x, y, z + dz, dearest)
        ):
            return False
        step_x, step_z = lean >= 0, lean <= 0
        x, z = x + dx * step_x, z + dz * step_z
        lean += 2 * (across * step_z - along * step_x)
        if not _passable(graph, x, y, z, dearest):
            return False
    return True


@inline
def place_of(graph: Graph, clearance: Clearance, node: int) -> tuple[float, float]:
    """Where a body stands in a grid's node."""
    return graph.cells[node, 0] + clearance.stand, graph.cells[node, 2] + clearance.stand


@helper
def in_sight(
    graph: Graph, clearance: Clearance | None, node: int, other: int, dearest: float
) -> bool:
    """Whether a level line joins two nodes, over no cell dearer than this, and clear of walls."""
    here, there = graph.cells[node], graph.cells[other]
    if here[1] != there[1] or not _crosses_open_cells(graph, here, there, dearest):
        return False
    if clearance is None:
        return True
    (x, y), (to_x, to_y) = place_of(graph, clearance, node), place_of(graph, clearance, other)
    return fits_along(clearance.walls, x, y, to_x, to_y, clearance.radius)


@helper
def next_corner(graph: Graph, clearance: Clearance | None, route: Array, start: int) -> int:
    """How far along a route a straight line from route[start] can replace it.

    A shortcut stays on one level and crosses no cell dearer than any that it replaces.
    """
    here, corner = signed(route[start]), start + 1
    dearest = graph.weights[route[corner]]
    while corner + 1 < len(route) and graph.cells[route[corner], 1] == graph.cells[here, 1]:
        dearest = min(dearest, graph.weights[route[corner + 1]])
        if not in_sight(graph, clearance, here, signed(route[corner + 1]), dearest):
            break
        corner += 1
    return corner


@kernel
def straighten(graph: Graph, clearance: Clearance | None, route: Array) -> int:
    """Keep only a route's corners, in place, and return how many there are."""
    kept, corner = 1, signed(0)
    while corner < len(route) - 1:
        corner = next_corner(graph, clearance, route, corner)
        route[kept] = route[corner]
        kept += 1
    return kept


@inline
def _last_in_sight(
    graph: Graph,
    routed: Graph,
    metric: Metric,
    clearance: Clearance,
    distances: Array,
    route: Array,
    hidden: int,
) -> int:
    """The last node in sight on the way from route[0] down to a hidden one. Fills `route`."""
    visible, last = 1, 0
    while route[last] != hidden:
        route[last + 1] = descend(routed, metric, distances, signed(route[last]), True, None)[0]
        last += 1
    while last - visible > 1:
        middle = (visible + last) // 2
        if in_sight(
            graph, clearance, signed(route[0]), signed(route[middle]), graph.weights[hidden]
        ):
            visible = middle
        else:
            last = middle
    return signed(route[visible])


@helper
def corner_ahead(
    graph: Graph,
    routed: Graph,
    metric: Metric,
    clearance: Clearance,
    distances: Array,
    corners: Array,
    stack: Array,
    node: int,
) -> int:
    """The node to head straight for, down a field; the node itself where the field ends.

    A node takes over the corner of the next one if it can see that, as in Theta* (Nash, Daniel,
    Koenig and Felner, 2007). corners[node] keeps the answers, and is NOWHERE until it has one.
    The field was filled on `routed`, whose weights may add tolls that a straight line ignores.
    """
    depth = 0
    while corners[node] == NOWHERE:
        below, _ = descend(routed, metric, distances, node, True, None)
        if below == NOWHERE:
            corners[node] = node
        else:
            stack[depth], depth, node = node, depth + 1, signed(below)
    for at in range(depth - 1, -1, -1):
        below, corner, node = node, signed(corners[node]), signed(stack[at])
        weight = graph.weights[below]
        if graph.weights[corner] != weight:
            corner = below
        elif not in_sight(graph, clearance, node, corner, weight):
            corner = _last_in_sight(graph, routed, metric, clearance, distances, stack[at:], corner)
        corners[node] = corner
    return signed(corners[node])


@inline
def _towards(
    graph: Graph, clearance: Clearance, x: float, y: float, node: int
) -> tuple[float, float, bool]:
    """The direction from a point to a node, and whether the first few cells are clear."""
    to_x, to_y = place_of(graph, clearance, node)
    distance = max(math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2), 1e-12)
    dx, dy, ahead = (to_x - x) / distance, (to_y - y) / distance, min(distance, 4.0)
    return (
        dx,
        dy,
        fits_along(clearance.walls, x, y, x + dx * ahead, y + dy * ahead, clearance.radius),
    )


@helper
def nearest_node(graph: Graph, clearance: Clearance, x: float, y: float, reach: int) -> int:
    """The grid's open node nearest to a point, up to `reach` cells from its own, or NOWHERE."""
    row, column = math.floor(x + 0.5 - clearance.stand), math.floor(y + 0.5 - clearance.stand)
    best, least = NOWHERE, math.inf
    for ring in range(reach + 1):
        if least <= max(ring - 0.5, 0.0) ** 2:
            break
        for down in range(-ring, ring + 1):
            for across in range(-ring, ring + 1, 1 if abs(down) == ring else 2 * ring):
                node = node_at(graph, row + down, 0, column + across)
                if node != NOWHERE:
                    to_x, to_y = place_of(graph, clearance, node)
                    square = (to_x - x) ** 2 + (to_y - y) ** 2
                    if square < least:
                        best, least = node, square
    return best


@kernel
def read_directions(
    graph: Graph,
    metric: Metric,
    clearance: Clearance,
    values: Array,
    threat: Threat | None,
    corners: Array,
    stack: Array,
    points: Array,
    directions: Array,
) -> None:
    """Fill directions[mob] with the unit vector down a grid's field from points[mob], or zero."""
    # Lines are laid for a body that fills its cell, so that they serve most points of it.
    roomy = Clearance(clearance.walls, max(clearance.radius, 0.5), clearance.stand)
    for mob in range(len(points)):
        x, y = points[mob, 0], points[mob, 1]
        dx, dy, clear = 0.0, 0.0, False
        node = node_at(graph, math.floor(x), 0, math.floor(y))
        if node == NOWHERE:
            node = nearest_node(graph, clearance, x, y, int(clearance.radius) + 2)
            if node != NOWHERE:
                dx, dy, _ = _towards(graph, clearance, x, y, node)
        else:
            below, _ = descend(graph, metric, values, node, True, threat)
            corner = signed(below)
            if threat is None:
                corner = corner_ahead(graph, graph, metric, roomy, values, corners, stack, node)
            for aim in (corner, signed(below), node):
                if below != NOWHERE and not clear:
                    dx, dy, clear = _towards(graph, clearance, x, y, aim)
        directions[mob, 0], directions[mob, 1] = dx, dy
