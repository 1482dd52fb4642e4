"""A generous bound on where the body can get to. What lies outside it is proved out of reach.

The places of the body's corner are cut into cells. From every stretch of floor, ladder, spring or
wall that has been reached, a flood fills the free cells under the best flight that the physics
allows. The flood may turn any corner, and ignores momentum, one-way platforms and hazards in the
air, so it covers every real flight.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from botcade.core.jit import inline, kernel
from botcade.core.types import Array
from botcade.games.tilemap import terrain as t
from botcade.games.tilemap.rules import bit, fall, has_key_for
from botcade.games.tilemap.terrain import Physics, Rules

CELLS_A_TILE, MOST_CELLS = 4, 8_000_000  # along a side, and in all
LONGEST_FLIGHT = 5000  # steps; after these it is taken to fall no further
FLOODS_A_CELL = 200  # on average, before giving up
_JUMP, _SPRING = 0, 1
_CELL = np.dtype(
    [
        ("ceiling", float), ("floor", float),  # the body's corner is free only between these
        # Where a flight may start in it, if anywhere: the highest such place, and the lowest.
        ("highest", float), ("lowest", float), ("flight", np.int8),
        ("launched", bool), ("flood", np.int32),  # the last to fill it, counted from 1
    ],
    align=True,
)  # fmt: skip


class _Grid(NamedTuple):
    cells: Array  # [row, column]; row 0 stands for all that is above it too
    side: float
    top: float


@inline
def _row(grid: _Grid, y: float) -> int:
    return min(max(math.floor((y - grid.top) / grid.side), 0), len(grid.cells) - 1)


@inline
def _column(grid: _Grid, x: float) -> int:
    return min(max(math.floor(x / grid.side), 0), grid.cells.shape[1] - 1)


@inline
def _is_shut(box: Any, doors_open: np.uint64) -> bool:
    return box.role == t.SOLID or (box.role == t.DOOR and not doors_open & bit(box.number))


@kernel
def _mark_solids(rules: Rules, grid: _Grid, doors_open: np.uint64) -> None:
    """Only a box that spans a cell's whole width narrows it."""
    for box in rules.boxes:
        if not _is_shut(box, doors_open):
            continue
        for row in range(_row(grid, box.top), _row(grid, box.bottom) + 1):
            top = grid.top + row * grid.side
            for column in range(_column(grid, box.left), _column(grid, box.right) + 1):
                cell = grid.cells[row, column]
                if box.left < column * grid.side and (column + 1) * grid.side <= box.right:
                    if box.top < top:
                        cell.ceiling = max(cell.ceiling, box.bottom)
                    if box.bottom >= top + grid.side:
                        cell.floor = min(cell.floor, box.top)


@inline
def _is_covered(rules: Rules, floor: Any, left: float, right: float, doors_open: Any) -> bool:
    """Whether all of a floor from `left` to `right` is inside one solid or hazard."""
    start, end, y = max(left, floor.left), min(right, floor.right), floor.top
    row, column = t.row_of(rules, y), t.column_of(rules, (start + end) / 2)
    for half in (t.BLOCKING, t.TOUCHED):
        first, last = t.entries_at(rules, half, row, column)
        for entry in range(first, last):
            box = rules.boxes[rules.entries[entry]]
            spans = (box.left < left or box.left <= floor.left) and box.right >= end
            stops = box.role == t.HAZARD or _is_shut(box, doors_open)
            if stops and spans and box.top < y < box.bottom:
                return True
    return False


@inline
def _mark_area(grid: _Grid, box: Any, left: float, right: float, lift: float, flight: int) -> None:
    for row in range(_row(grid, box.top), _row(grid, box.bottom) + 1):
        for column in range(_column(grid, left), _column(grid, right) + 1):
            cell = grid.cells[row, column]
            cell.highest = min(cell.highest, max(grid.top + row * grid.side, box.top) - lift)
            cell.lowest, cell.flight = np.inf, max(cell.flight, flight)


@kernel
def _mark_launches(rules: Rules, grid: _Grid, doors_open: np.uint64) -> None:
    physics = rules.physics
    # A wall jump comes a step after the touch.
    lift = max(
        physics.jump_speed, physics.air_jump_speed, physics.spring_speed, physics.climb_speed
    )
    for box in rules.boxes:
        if box.role <= t.LADDER_TOP:  # Doors count as floors and walls, even if they may be open.
            for column in range(_column(grid, box.left), _column(grid, box.right) + 1):
                left, cell = column * grid.side, grid.cells[_row(grid, box.top), column]
                if left < box.right and not _is_covered(
                    rules, box, left, left + grid.side, doors_open
                ):
                    cell.highest, cell.lowest = (
                        min(cell.highest, box.top),
                        max(cell.lowest, box.top),
                    )
        if box.role <= t.DOOR and physics.wall_jump:
            _mark_area(grid, box, box.left, box.left, lift, _JUMP)
            _mark_area(grid, box, box.right, box.right, lift, _JUMP)
        elif box.role == t.LADDER:
            _mark_area(grid, box, box.left, box.right, physics.climb_speed, _JUMP)
        elif box.role == t.SPRING:
            _mark_area(grid, box, box.left, box.right, 0.0, _SPRING)


@inline
def _launches_alike(cell: Any, other: Any) -> bool:
    is_free = cell.ceiling <= cell.floor
    return is_free and cell.highest == other.highest and cell.flight == other.flight


@kernel
def _flood(grid: _Grid, drops: Array, first: int, launches: Array, queue: Array) -> bool:
    """Fill all that can be reached from one cell. Returns False if it gave up."""
    cells, (rows, columns) = grid.cells, grid.cells.shape
    launches[0], waiting, floods, work = first, 1, 0, 0
    while waiting:
        waiting -= 1
        row, left = divmod(launches[waiting], columns)
        origin, right = cells[row, left], left
        if origin.launched:
            continue
        while left > 0 and _launches_alike(cells[row, left - 1], origin):
            left -= 1
        while right + 1 < columns and _launches_alike(cells[row, right + 1], origin):
            right += 1
        floods, count = floods + 1, 0
        for column in range(left, right + 1):
            cells[row, column].launched, cells[row, column].flood = True, floods
            queue[count], count = row * columns + column, count + 1
        while count:
            count, work = count - 1, work + 1
            row, column = divmod(queue[count], columns)
            for down, along in ((0, 1), (0, -1), (1, 0), (-1, 0)):
                to = row + down, column + along
                if not (0 <= to[0] < rows and 0 <= to[1] < columns) or cells[to].flood == floods:
                    continue
                cell, gap = cells[to], max(0, left - to[1] - 1, to[1] - right - 1)
                highest = origin.highest + drops[origin.flight, gap]
                if max(highest, cell.ceiling) <= cell.floor:
                    cell.flood = floods
                    queue[count], count = to[0] * columns + to[1], count + 1
                    if highest <= cell.lowest and not cell.launched:
                        cell.lowest = -np.inf  # so that it is listed once
                        launches[waiting], waiting = to[0] * columns + to[1], waiting + 1
        if work > FLOODS_A_CELL * rows * columns:
            return False
    return True


def _drops(physics: Physics, speed: float, distances: Array) -> Array:
    """How far below its start a flight must be, at least, once it has gone each distance."""
    speed = max(speed, physics.jump_speed, physics.air_jump_speed * (physics.air_jumps > 0))
    across = max(physics.run_speed, physics.wall_jump_push * physics.wall_jump)
    # A step moves across before it falls. Coyote time and a dash put off the fall.
    steps = (distances - physics.dash_speed * physics.dash_steps) / across
    steps -= physics.coyote_steps + 1
    falls, vy = [0.0], -speed
    while len(falls) < LONGEST_FLIGHT and (vy <= 0 or len(falls) <= steps[-1]):
        distance, vy = fall(physics, vy)
        falls.append(falls[-1] + distance)
    if vy <= 0:
        return np.full(len(distances), -np.inf)
    # Each air jump or dash starts a new arc. Arcs are convex, so equal ones stay highest.
    arcs = 1 + physics.air_jumps + (physics.dash_steps > 0)
    from_top = np.minimum.accumulate(falls[::-1])[::-1]
    drops = arcs * np.interp(steps / arcs, np.arange(len(falls)), from_top)
    return np.maximum(drops, (1 + physics.air_jumps) * from_top[0]) - 1e-6  # for rounding


class Bound:
    """From a body at rest, or else at the start or in a loop of springs."""

    def __init__(self, rules: Rules, body: Any, is_flying: bool = False) -> None:
        self._rules = rules
        doors_open, before = np.uint64(body["doors_open"]), None
        while doors_open != before:  # A door counts as open once a key for it may be had.
            self._fill(body, is_flying, doors_open)
            before, keys = doors_open, np.uint64(body["keys_taken"])
            for key in np.flatnonzero(self.touches(t.KEY)).tolist():
                keys |= bit(key)
            for door in range(len(rules.locks)):
                if has_key_for(rules, door, keys, np.uint64(body["doors_open"])):
                    doors_open |= bit(door)

    def _fill(self, body: Any, is_flying: bool, doors_open: np.uint64) -> None:
        rules, physics = self._rules, self._rules.physics
        top = min(rules.boxes["top"].min(initial=0), body["y"])
        side = 1 / max(rules.columns_a_pixel, rules.rows_a_pixel) / CELLS_A_TILE
        while (rules.furthest_x / side + 1) * ((rules.deadly_y - top) / side + 3) > MOST_CELLS:
            side *= 2
        top = side * (math.floor(top / side) - 1)
        rows, columns = int((rules.deadly_y - top) / side) + 1, int(rules.furthest_x / side) + 1
        cells = np.zeros((rows, columns), _CELL)
        edges = top + side * np.arange(rows + 1)[:, None]
        cells["ceiling"], cells["floor"] = edges[:-1], edges[1:]
        cells["highest"], cells["lowest"] = np.inf, -np.inf
        self._grid = grid = _Grid(cells, side, top)
        _mark_solids(rules, grid, doors_open)
        _mark_launches(rules, grid, doors_open)
        row, column = _row(grid, body["y"]), _column(grid, body["x"])
        cells["highest"][row, column] = min(cells["highest"][row, column], body["y"])
        cells["flight"][row, column] |= _SPRING * is_flying
        distances = side * np.arange(columns)
        drops = np.array([_drops(physics, it, distances) for it in (0, physics.spring_speed)])
        lists = np.empty((2, cells.size + 1), np.int32)
        finished = _flood(grid, drops, row * columns + column, *lists)
        self._reached = (cells["flood"] > 0) | (not finished)

    def covers(self, x: float, y: float) -> bool:
        return bool(self._reached[_row(self._grid, y), _column(self._grid, x)])

    def touches(self, role: int) -> Array:
        """Whether each box of a role may be touched."""
        grid, boxes = self._grid, self._rules.boxes
        rims = boxes[boxes["role"] == role][["left", "top", "right", "bottom"]].tolist()
        areas = (
            np.s_[
                _row(grid, top) : _row(grid, bottom - 1e-9) + 1,
                _column(grid, left) : _column(grid, right - 1e-9) + 1,
            ]
            for left, top, right, bottom in rims
        )
        return np.array([self._reached[area].any() for area in areas], bool)

    @property
    def may_die(self) -> bool:
        bottom = self._grid.cells[-1][self._reached[-1]]
        return bool((bottom["floor"] > self._rules.deadly_y).any() or self.touches(t.HAZARD).any())
