"""The grid and the fields that a crowd keeps for its units of one size."""

import math

import numpy as np

from botcade.core.types import Array
from botcade.nav.crowds.guidance import Ways, guide
from botcade.nav.crowds.tolls import Tolls
from botcade.nav.crowds.units import CURRENT, OUTDATED, UNPLANNED
from botcade.nav.graph import NOWHERE
from botcade.nav.grid import Grid

PER_CELL = 4  # sizes
SHARING = 8  # units with one goal, from which a field repays its cost
FIELD_BYTES = 128 << 20  # for all the fields of one size; groups beyond it get paths
SEARCHES = 8  # a step, and one more for each hundred units, to bring paths up to date after an edit


def sizes_of(radii: Array) -> Array:
    """Any body up to a cell wide fits wherever a cell is open, so those are all one size."""
    return np.maximum(np.ceil(radii * PER_CELL - 1e-9), PER_CELL // 2)


class _CornerGrid(Grid):
    """For a body that is an even number of cells wide, and so stands on their corners."""

    _stand = 1.0


class Guide:
    """Leads the units of one `size` over the user's grid, or over a copy that is fit for them."""

    def __init__(self, source: Grid, size: int) -> None:
        self._source, self._size, self._radius = source, size, size / PER_CELL
        self._grid, self._revision = source, source.revision
        if max(self._radius, source.radius) > 0.5:
            kind = Grid if math.ceil(2 * self._radius) % 2 else _CornerGrid
            self._grid = kind(np.ones(source.shape, bool), costs=self._costs(), radius=self._radius)
        self._fields: dict[int, int] = {}  # the goal's cell -> its row of these:
        self._distances = np.empty((0, math.prod(source.shape)))
        self._corners = np.empty(self._distances.shape, np.int32)
        self._wiped = np.empty(0, bool)
        self._tolls = Tolls(source.shape)
        self._ways: Ways | None = None

    def _costs(self) -> Array:
        source = self._source
        weights = source.atlas.graph.weights.reshape(source.shape)
        return np.where(source.clearance.walls, np.inf, weights)

    def share_fields(self, units: Array) -> None:
        """Set the `field` of its units. A goal that had one keeps it, and what it has found."""
        (own,), shape = np.nonzero((units["size"] == self._size) & units["sent"]), self._grid.shape
        cells = np.floor(units["goal"][own] + (0.5 - self._grid.clearance.stand)).astype(np.int64)
        flat = np.ravel_multi_index(tuple(cells.T), shape, mode="clip")
        goals, goal_of, members = np.unique(flat, return_inverse=True, return_counts=True)
        most = max(FIELD_BYTES // (12 * math.prod(shape)), 1)
        shared = np.argsort(-members, kind="stable")[: min(most, (members >= SHARING).sum())]
        wanted = goals[shared].tolist()
        if len(wanted) > len(self._wiped):
            added = min(max(len(wanted), 2 * len(self._wiped)), most) - len(self._wiped)
            self._distances = np.pad(self._distances, ((0, added), (0, 0)))
            self._corners = np.pad(self._corners, ((0, added), (0, 0)))
            self._wiped, self._ways = np.pad(self._wiped, (0, added)), None
        self._fields = {goal: self._fields[goal] for goal in wanted if goal in self._fields}
        free = sorted(set(range(len(self._wiped))) - set(self._fields.values()))
        for goal in wanted:
            if goal not in self._fields:
                self._fields[goal] = free.pop()
                self._wiped[self._fields[goal]] = False
        fields = np.full(len(goals), NOWHERE)
        fields[shared] = [self._fields[goal] for goal in wanted]
        units["plan"][own[units["field"][own] != fields[goal_of]]] = UNPLANNED
        units["field"][own] = fields[goal_of]

    def lead(self, units: Array, travel: float) -> None:
        """Give its units their next aims. `travel` is the length of a usual unit's step."""
        grid = self._grid
        if self._revision != self._source.revision:
            self._catch_up(units)
        if self._tolls.update(units, travel, len(self._fields)):
            self._wiped[:], self._ways = False, None
            units["cell"][(units["size"] == self._size) & (units["field"] != NOWHERE)] = NOWHERE
        with grid.reading() as work:
            if self._ways is None:
                graph = grid.atlas.graph
                tolled = graph._replace(weights=self._tolls.added_to(graph.weights))
                clearance = grid.clearance._replace(radius=self._radius)
                self._ways = Ways(
                    grid.atlas, tolled, grid.true_metric, clearance,
                    self._distances, self._corners, self._wiped, np.zeros((1, 3), np.int64),
                )  # fmt: skip
            guide(self._ways, work, units, self._size, SEARCHES + len(units) // 100)

    def _catch_up(self, units: Array) -> None:
        grid, self._revision = self._grid, self._source.revision
        if grid is not self._source:
            costs = self._costs()
            changed = costs != grid.atlas.graph.weights.reshape(grid.shape)
            if changed.any():
                grid.edit(np.argwhere(changed), costs=costs[changed])
        self._wiped[:], self._ways = False, None
        own = units["size"] == self._size
        units["plan"][own & (units["plan"] == CURRENT)] = OUTDATED
        units["cell"][own] = NOWHERE
