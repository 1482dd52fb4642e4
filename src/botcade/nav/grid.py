"""Paths on a 2D map."""

import math
from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.jit import inline, kernel
from botcade.core.types import Array
from botcade.nav import checks
from botcade.nav.clearance import MAX_RADIUS, Clearance, blocked_cells
from botcade.nav.graph import DIAGONAL, LINK, NOWHERE, SPAN, STRAIGHT, Graph
from botcade.nav.space import Space

_MOVES = np.array([(0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)])
# Beyond this share of the cells, an edit is quicker made by starting again.
_REBUILD_SHARE = 0.02


def _patterns(columns: int) -> Array:
    """Eight places of links for each set of open moves, which is numbered by its bits."""
    links = np.zeros((256, 8), LINK)
    order = np.argsort(-((np.arange(256)[:, None] >> np.arange(8)) & 1), axis=1, kind="stable")
    links["offset"] = (_MOVES @ (columns, 1))[order]
    links["code"] = np.where(order < 4, STRAIGHT, DIAGONAL)
    return links.ravel()


@inline
def _is_open(graph: Graph, row: int, column: int) -> bool:
    rows, columns = graph.columns.shape
    return 0 <= row < rows and 0 <= column < columns and graph.columns[row, column] != NOWHERE


@kernel
def _link(graph: Graph, directions: int, nodes: Array) -> None:
    for node in nodes:
        row, column = graph.cells[node, 0] + 0, graph.cells[node, 2] + 0
        pattern = count = 0
        for move in range(directions if _is_open(graph, row, column) else 0):
            to_row, to_column = row + _MOVES[move, 0], column + _MOVES[move, 1]
            clear = (
                _is_open(graph, to_row, to_column)
                & _is_open(graph, to_row, column)
                & _is_open(graph, row, to_column)
            )
            pattern, count = pattern | (clear << move), count + clear
        graph.leaving[node]["first"], graph.leaving[node]["count"] = 8 * pattern, count


class Grid(Space):
    """A map whose cells are (row, column), as NumPy indexes `walkable`. It keeps its own copy.

    A move costs its length, 1 or the square root of 2, times the `costs` of the cell that it
    enters; a cost of inf is a wall. Cells in the mask `avoid` cost a thousand times more. With
    8 `directions`, diagonals never cut a corner. `landmarks` trade memory and set-up for speed.
    With a `radius`, in cells, paths and fields use only the cells in whose middle a round body of
    that size is clear of the walls and of the map's edge, and smoothing keeps it clear.
    """

    clearance: Clearance
    _stand = 0.5

    def __init__(
        self,
        walkable: Any,
        *,
        costs: Any = None,
        avoid: Any = None,
        directions: int = 8,
        landmarks: int | None = None,
        radius: float = 0,
    ) -> None:
        walkable = checks.layout("walkable", walkable, "[row, column]")
        if directions not in (4, 8):
            raise InputError(f"directions must be 4 or 8, not {directions!r}")
        self.radius = checks.distance("radius", radius)
        if self.radius > MAX_RADIUS:
            raise InputError(f"radius is in cells, and at most {MAX_RADIUS:g}, not {radius!r}")
        super().__init__(walkable.shape, landmarks, directions == 8)
        self.shape, self.directions = walkable.shape, int(directions)
        self._walkable = walkable.flatten()
        weights = checks.weights(costs, avoid, self.shape).ravel()
        nodes = np.arange(walkable.size, dtype=np.uint32)
        cells = np.zeros((*self.shape, 3), np.int16)
        cells[..., 0], cells[..., 2] = np.indices(self.shape, sparse=True)
        walls = ~self._walkable | (weights == np.inf)
        self.clearance = Clearance(walls.reshape(self.shape), self.radius, self._stand)
        if self.radius > 0.5:
            walls = blocked_cells(self.clearance, slice(None), slice(None)).ravel()
        columns = np.where(walls, NOWHERE, nodes.view(np.int32))
        spans = np.zeros(walkable.size, SPAN)
        graph = Graph(
            cells.reshape(-1, 3), columns.reshape(self.shape), np.full_like(columns, NOWHERE),
            spans, spans, _patterns(self.shape[1]), weights,
        )  # fmt: skip
        _link(graph, self.directions, nodes)
        self._survey(graph)

    def _survey(self, graph: Graph) -> None:
        weights = graph.weights[graph.weights < np.inf]
        self._adopt(graph, 1, ways=1 if (weights == weights[:1]).all() else 2)

    def edit(self, cells: Any, *, walkable: Any = None, costs: Any = None) -> None:
        """Change one cell or several. Give one value for all, or one for each."""
        points, _ = self.checked_cells("cell", cells)
        if walkable is None and costs is None:
            raise InputError("say what to change: walkable, costs or both")
        rows, columns = points[:, 0], points[:, 2]
        nodes = rows * self.shape[1] + columns
        if walkable is not None:
            walkable = checks.as_mask("walkable", checks.shaped("walkable", walkable, nodes.shape))
        if costs is not None:
            costs = checks.weights(costs, None, nodes.shape)
        with self._editing():
            graph, _, table = self.atlas
            if walkable is not None:
                self._walkable[nodes] = walkable
            if costs is not None:
                graph.weights[nodes] = costs
            walls = ~self._walkable[nodes] | (graph.weights[nodes] == np.inf)
            self.clearance.walls[rows, columns] = walls
            if self.radius > 0.5 and len(nodes):
                nodes = np.append(nodes, self._refit(rows, columns))
            else:
                graph.columns[rows, columns] = np.where(walls, NOWHERE, nodes)
            weights = graph.weights[nodes]
            # Past an edge these are other cells or repeats, and linking those again is harmless.
            around = np.append(nodes, nodes[:, None] + graph.links["offset"][-8:])
            around = (around % len(graph.cells)).astype(np.uint32)
            _link(graph, self.directions, around)
            if costs is not None and table.shape[1] == 1:
                self._adopt(graph, 1, ways=2)  # a route may now cost more one way than the other
            elif len(nodes) > 100 + _REBUILD_SHARE * len(graph.cells):
                self._survey(graph)
            else:
                self._relinked(around, weights.min(initial=np.inf))

    def _refit(self, rows: Array, columns: Array) -> Array:
        """Find again where the body fits, around these cells. Returns the nodes that changed."""
        reach, in_use = math.ceil(self.radius) + 1, self.atlas.graph.columns
        window = tuple(
            slice(max(at.min() - reach, 0), at.max() + reach + 1) for at in (rows, columns)
        )
        changed = np.argwhere(blocked_cells(self.clearance, *window) != (in_use[window] == NOWHERE))
        nodes = (changed + np.array([part.start for part in window])) @ (self.shape[1], 1)
        in_use.flat[nodes] = np.where(in_use.flat[nodes] == NOWHERE, nodes, NOWHERE)
        return nodes

    def _in_use(self) -> Array:
        return self.atlas.graph.columns.ravel() != NOWHERE

    def _why_not_standing(self, x: int, y: int, z: int) -> str:
        if not self.clearance.walls[x, z]:
            return f"is too near a wall or the map's edge for a radius of {self.radius:g}"
        return "is inside a wall; start from a walkable cell"
