"""Fields: one search that steers any number of mobs."""

import math
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple, Protocol

import numpy as np

from botcade.core.errors import InputError, whole_number
from botcade.core.types import Array
from botcade.nav import descent
from botcade.nav.checks import distance
from botcade.nav.clearance import Clearance
from botcade.nav.flood import Threat
from botcade.nav.graph import NOWHERE, Metric
from botcade.nav.points import checked_points
from botcade.nav.search import Atlas, Workspace
from botcade.nav.smoothing import read_directions

MAX_STEPS = 1 << 20


class Searchable(Protocol):
    """What a field uses of its grid or terrain."""

    atlas: Atlas
    clearance: Clearance | None
    revision: int
    true_metric: Metric

    def checked_cells(self, name: str, cells: Any, /) -> tuple[Array, bool]: ...
    def checked_goals(self, name: str, goals: Any, /) -> Array: ...
    def public(self, cells: Array, /) -> Array: ...
    def reading(self) -> AbstractContextManager[Workspace]: ...
    def dead_ends(self) -> Array: ...


class Flight(NamedTuple):
    """How mobs flee; see `field_from`."""

    berth: float
    by_turns: bool


class Field:
    """The way to or from a target, from every cell. Make one with `field_to` or `field_from`.

    It follows edits to its grid or terrain, and searches only when it is read after a change.
    Each method takes one cell or an array of them. A mob that has arrived, has no way to go, is
    beyond the limit, or is in a cell that cannot be stood in, stays where it is.
    """

    def __init__(
        self,
        space: Searchable,
        target: Any,
        within: float,
        limit: float | None,
        flight: Flight | None,
    ) -> None:
        self._space = space
        self._within = within
        self._limit = math.inf if limit is None else distance("limit", limit)
        self._flight = flight
        self._lock = threading.Lock()
        self._targets = space.checked_goals("target", target)
        self._revision = -1  # of the space, when the field was filled
        self._distances = self._values = np.empty(0)
        self._threat: Threat | None = None
        self._corners: Array | None = None  # for `directions`, which fills it as it goes

    def retarget(self, target: Any) -> None:
        """Move the target, or targets."""
        targets = self._space.checked_goals("target", target)
        with self._lock:
            if not np.array_equal(targets, self._targets):
                self._targets, self._revision = targets, -1

    def distances(self, cells: Any) -> Any:
        """The walking distance to the target or, if fleeing, from it; infinite if there is none."""
        points, single = self._space.checked_cells("mob", cells)
        found = np.empty(len(points))
        with self._filled():
            descent.read_values(self._space.atlas.graph, self._distances, points, found)
        return float(found[0]) if single else found

    def next_cells(self, cells: Any) -> Array:
        """Where each mob should be after one move."""
        return self.routes(cells, 1)[..., 1, :]

    def routes(self, cells: Any, steps: int) -> Array:
        """Each mob's cell and its next `steps` cells, as [mob, step, axis]."""
        points, single = self._space.checked_cells("mob", cells)
        walks = np.empty((len(points), whole_number("steps", steps, 0, MAX_STEPS) + 1, 3), np.int64)
        walks[:, 0] = points
        with self._filled():
            graph = self._space.atlas.graph
            descent.walk_down(graph, self._mobs_metric(), self._values, self._threat, walks)
        return self._space.public(walks[0] if single else walks)

    def directions(self, positions: Any) -> Array:
        """The unit vector to move along from each float position on a grid, or zero to stay.

        Cell (i, j) covers [i, i+1) x [j, j+1). It points straight at the next corner of the way,
        at any angle, and from a cell that cannot be stood in to one nearby that can.
        """
        space, clearance = self._space, self._space.clearance
        if clearance is None:
            raise InputError("only a grid's field has directions; on a terrain, use next_cells")
        points = checked_points("positions", positions, inside=clearance.walls.shape)
        found = np.empty_like(points)
        with self._filled() as work:
            if self._corners is None:
                self._corners = np.full(len(self._values), NOWHERE, np.int32)
            read_directions(
                space.atlas.graph, self._mobs_metric(), clearance, self._values, self._threat,
                self._corners, work.touched, points, found,
            )  # fmt: skip
        return found[0] if np.shape(positions) == (2,) else found

    def _mobs_metric(self) -> Metric:
        metric = self._space.true_metric
        if self._flight and self._flight.by_turns:
            return metric._replace(lengths=np.ones_like(metric.lengths))
        return metric

    @contextmanager
    def _filled(self) -> Iterator[Workspace]:
        with self._lock, self._space.reading() as work:
            if self._revision != self._space.revision:
                self._fill(work)
                self._revision, self._corners = self._space.revision, None
            yield work

    def _fill(self, work: Workspace) -> None:
        space, graph, flight = self._space, self._space.atlas.graph, self._flight
        if len(self._distances) != len(graph.cells):
            self._distances = np.empty(len(graph.cells))
            self._values = np.empty(len(graph.cells)) if flight else self._distances
        descent.fill_distances(
            space.atlas, space.true_metric, work, self._distances, self._targets,
            self._within, self._limit, flight is None,
        )  # fmt: skip
        if flight:
            self._threat = Threat(self._distances, flight.berth)
            descent.fill_refuges(
                graph, self._mobs_metric(), work, self._values, self._threat, space.dead_ends()
            )
