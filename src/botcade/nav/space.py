"""What grids and terrains have in common: paths, fields, and sharing among threads."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from botcade.core.errors import InputError, whole_number
from botcade.core.types import Array
from botcade.nav import checks, landmarks
from botcade.nav.clearance import Clearance
from botcade.nav.descent import mark_dead_ends
from botcade.nav.fields import Field, Flight
from botcade.nav.frontier import new_frontier
from botcade.nav.graph import (
    DIAGONAL,
    MAX_SIDE,
    STRAIGHT,
    Graph,
    Metric,
    true_lengths,
    whole_lengths,
)
from botcade.nav.search import Atlas, Workspace, find_route, new_workspace
from botcade.nav.smoothing import straighten

MAX_LANDMARKS = 32
# A landmark takes a search of the whole graph, and a second if ways differ by direction. Past this
# many nodes, set-up is held to eight such searches.
_SMALL = 100_000


@dataclass(frozen=True, eq=False)
class Path:
    cells: Array  # [step, axis], from the start to the end, both included
    cost: float
    reached: bool  # if not, it ends in the reachable cell nearest to a goal


class Space:
    """A graph to search. Any number of threads may query it; an edit waits for them to finish."""

    atlas: Atlas  # for kernels of your own, which may call `search.find_route`
    true_metric: Metric
    clearance: Clearance | None = None  # a grid's walls, and the body that goes among them
    revision = 0  # goes up with each edit

    def __init__(self, bounds: tuple[int, ...], landmarks: int | None, diagonals: bool) -> None:
        self._bounds = bounds
        if landmarks is not None:
            landmarks = whole_number("landmarks", landmarks, 0, MAX_LANDMARKS)
        self._landmarks = landmarks
        self._diagonals = diagonals
        self._open_for_threads()

    def _open_for_threads(self) -> None:
        self._turn, self._writer = threading.Condition(threading.Lock()), threading.Lock()
        self._readers = 0
        self._idle: list[Workspace] = []
        self._dead_ends: tuple[int, Array] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in _NOT_COPIED}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._open_for_threads()

    def path(self, start: Any, goal: Any, *, within: float = 0, smooth: bool = False) -> Path:
        """The cheapest path to `goal`, or to any of a list of goals.

        It may end anywhere `within` that straight-line distance of a goal. With `smooth`, its
        cells are only the corners, joined by straight level lines or single moves; its cost stays
        that of the path before smoothing.
        """
        starts, single = self.checked_cells("start", start)
        if not single:
            raise InputError("start must be one cell; for many, use field_to")
        x, y, z = starts[0].tolist()
        goals, within = self.checked_goals("goal", goal), self._radius(within)
        work = self._begin_reading()
        try:
            graph = self.atlas.graph
            count, cost, reached = find_route(self.atlas, work, x, y, z, goals, within)
            if count == 0:
                cell = tuple(self.public(starts[0]).tolist())
                raise InputError(f"start {cell} {self._why_not_standing(x, y, z)}")
            route = work.listed[count - 1 :: -1].copy()
            if smooth:
                body = self.clearance if self.clearance and self.clearance.radius else None
                route = route[: straighten(graph, body, route)]
            return Path(self.public(graph.cells.take(route, 0)).astype(np.int64), cost, reached)
        finally:
            self._end_reading(work)

    def field_to(self, target: Any, *, within: float = 0, limit: float | None = None) -> Field:
        """A field that leads `within` a distance of the nearest of one or more targets.

        Only mobs up to `limit` away, on foot, are steered. A target that cannot be stood in, such
        as a player in mid-jump, stands for the nearest cell that can.
        """
        return Field(self, target, self._radius(within), limit, None)

    def field_from(
        self, threat: Any, *, berth: float = 2, limit: float | None = None, by_turns: bool = False
    ) -> Field:
        """A field that leads away from one or more threats, by their walking distance.

        Mobs go round a threat to reach a better refuge, but within `berth` of it never move
        nearer. They stop `limit` away. Say `by_turns` if each of a mob's moves takes as long as any
        other, and it will gain ground with diagonals and steps.
        """
        return Field(self, threat, 0.0, limit, Flight(checks.distance("berth", berth), by_turns))

    def standing_cells(self) -> Array:
        """Every cell that can be stood in, as [cell, axis]."""
        with self.reading():
            cells = self.atlas.graph.cells
            return self.public(cells[self._in_use()]).astype(np.int64)

    # For fields and subclasses.

    def checked_cells(self, name: str, cells: Any) -> tuple[Array, bool]:
        return checks.cells(name, cells, self._bounds)

    def checked_goals(self, name: str, cells: Any) -> Array:
        goals, _ = self.checked_cells(name, cells)
        if len(goals) == 0:
            raise InputError(f"give at least one {name}")
        return goals

    def public(self, points: Array) -> Array:
        """Rows of x, y, z as the caller's kind of cell."""
        return points if len(self._bounds) == 3 else points[..., ::2]

    def dead_ends(self) -> Array:
        known = self._dead_ends
        if known is None or known[0] != self.revision:
            known = self.revision, np.empty(len(self.atlas.graph.cells), np.bool_)
            mark_dead_ends(self.atlas.graph, known[1])
            self._dead_ends = known
        return known[1]

    def new_workspace(self) -> Workspace:
        return new_workspace(len(self.atlas.graph.cells), self.atlas.landmarks.shape[2])

    @contextmanager
    def reading(self) -> Iterator[Workspace]:
        work = self._begin_reading()
        try:
            yield work
        finally:
            self._end_reading(work)

    def _begin_reading(self) -> Workspace:
        with self._writer, self._turn:
            work = self._idle.pop() if self._idle else self.new_workspace()
            self._readers += 1
        return work

    def _end_reading(self, work: Workspace) -> None:
        with self._turn:
            self._idle.append(work)
            self._readers -= 1
            if self._writer.locked():
                self._turn.notify()

    @contextmanager
    def _editing(self) -> Iterator[None]:
        with self._writer, self._turn:
            while self._readers:
                self._turn.wait()
            self.revision += 1
            yield

    def _radius(self, within: float) -> float:
        return min(checks.distance("within", within), 2.0 * MAX_SIDE)

    def _adopt(self, graph: Graph, longest: int, ways: int) -> None:
        """Take a newly built graph, whose links are up to `longest`, and place its landmarks."""
        self.atlas = Atlas(graph, Metric(np.empty(0), 0.0, 0.0), np.empty(0))
        weights = graph.weights[self._in_use()]
        least, usual = (weights.min(), np.median(weights[::17])) if len(weights) else (1.0, 1.0)
        # A power of two keeps ties exact, and the landmarks' 32 bits in range whatever the costs.
        lengths = whole_lengths(longest) * 2.0 ** -math.floor(math.log2(usual))
        self.true_metric = self._metric(true_lengths(longest), least)
        metric, frontier = self._metric(lengths, least), new_frontier(len(graph.cells))
        count = self._landmarks
        if count is None:
            count = 8 if len(weights) <= _SMALL else 8 // ways
        self.atlas = Atlas(graph, metric, landmarks.survey(graph, metric, frontier, count, ways))
        self._idle = [new_workspace(len(graph.cells), count, frontier)]

    def _metric(self, lengths: Array, least_weight: float) -> Metric:
        straight = lengths[STRAIGHT]
        slant = lengths[DIAGONAL] - straight if self._diagonals else straight
        return Metric(lengths, float(straight * least_weight), float(slant * least_weight))

    def _relinked(self, nodes: Array, least_weight: float) -> None:
        """Catch up with new links out of `nodes`, and with new weights."""
        if least_weight < self.true_metric.cheapest:
            self.true_metric = self._metric(self.true_metric.lengths, least_weight)
            metric = self._metric(self.atlas.metric.lengths, least_weight)
            self.atlas = self.atlas._replace(metric=metric)
        graph, metric, table = self.atlas
        landmarks.repair(graph, metric, self._spare_workspace().frontier, table, nodes)

    def _spare_workspace(self) -> Workspace:
        """One to use while editing, when no search holds any."""
        if not self._idle:
            self._idle.append(self.new_workspace())
        return self._idle[-1]

    def _in_use(self) -> Array:
        """A mask of the nodes that can be stood in."""
        raise NotImplementedError

    def _why_not_standing(self, x: int, y: int, z: int) -> str:
        raise NotImplementedError


_NOT_COPIED = ("_turn", "_writer", "_readers", "_idle", "_dead_ends")
