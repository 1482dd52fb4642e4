"""Pulling a route straight."""

from botcade.core.jit import inline, kernel
from botcade.core.types import Array
from botcade.nav.graph import NOWHERE, Graph, node_at


@inline
def _passable(graph: Graph, x: int, y: int, z: int, dearest: float) -> bool:
    node = node_at(graph, x, y, z)
    return node != NOWHERE and graph.weights[node] <= dearest


@inline
def _in_sight(graph: Graph, one: Array, other: Array, dearest: float) -> bool:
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


@kernel
def straighten(graph: Graph, route: Array) -> int:
    """Keep only a route's corners, in place, and return how many there are.

    A shortcut stays on one level and crosses no cell dearer than any that it replaces.
    """
    kept, anchor = 1, 0
    while anchor < len(route) - 1:
        here, corner = graph.cells[route[anchor]], anchor + 1
        dearest = graph.weights[route[corner]]
        while corner + 1 < len(route) and graph.cells[route[corner], 1] == here[1]:
            there = graph.cells[route[corner + 1]]
            dearest = min(dearest, graph.weights[route[corner + 1]])
            if there[1] != here[1] or not _in_sight(graph, here, there, dearest):
                break
            corner += 1
        route[kept], anchor = route[corner], corner
        kept += 1
    return kept
