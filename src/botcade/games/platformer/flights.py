"""The tiles that a body can fly through, for the proof in `reach.py`.

Positions are kept as `top`: for each [column, row], the least y that a body's feet can have in
that tile, or NEVER. A flight from a tile spreads through open tiles a column at a time, never
higher than its arc allows after that many columns.
"""

import functools
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from botcade.core.jit import helper, inline, kernel
from botcade.core.types import Array
from botcade.games.platformer.rules.motion import HALF_WIDTH
from botcade.games.platformer.rules.terrain import TILE

NEVER = np.float32(np.inf)
LEEWAY = 1.01  # pixels: feet that fall one short of a platform's top are lifted onto it
SMALL_HEIGHT = 12
ROOFED_TICKS = 5  # later in a jump, its own arc is a tighter bound than a fall from a roof
PLACE = np.dtype([("column", np.int32), ("row", np.int32)])


class Motion(NamedTuple):
    """A body's best flight, in pixels a tick."""

    pace: float  # across
    speeds: tuple[float, ...]  # down, in its first ticks; then it is left to fall
    drag: float
    gravity: float

    def drops(self, depth: float) -> Iterator[float]:
        """How far below its start it is after each tick, until that is more than `depth`."""
        y, speed = 0.0, 0.0
        for turn in count():
            yield y
            if y > depth:
                return
            pushed = turn < len(self.speeds)
            speed = self.speeds[turn] if pushed else speed * self.drag + self.gravity
            y += speed


class Arc(NamedTuple):
    """A flight, by the number of columns that it has crossed."""

    drop: Array  # the least, from then on
    rise: Array  # a jump that has not risen this far by then is already falling


class Airspace(NamedTuple):
    solid: Array  # [column, row]
    floor: Array  # the tiles that cannot be entered from above
    ceiling: Array  # or from below
    standing: Array  # the y of a body at rest in each tile that has a floor; otherwise NEVER
    depth: float  # the y below which a body is gone


class _Work(NamedTuple):
    waiting: Array  # PLACEs from which a flight is still to be made
    flown: Array  # the PLACEs of the present flight, nearest columns first
    last_flight: Array  # [column, row]: the number of the last flight through each tile


@functools.cache
def arc_of(motion: Motion, rows: int, can_be_cut_short: bool = False) -> Arc:
    drops = np.array(list(motion.drops(TILE * rows)))
    least = np.minimum.accumulate(drops[::-1])[::-1]
    # A body may start with only its heel in the first column, and arrives with only its toe.
    pixels = np.arange(0, motion.pace * len(least), TILE) - (TILE + 2 * HALF_WIDTH)
    # A tick moves it across first, at the height where the tick before left it.
    ticks = np.maximum(0, np.ceil(pixels / (motion.pace + 0.01)) - 1).astype(int)
    early = ticks[ticks <= ROOFED_TICKS].tolist() if can_be_cut_short else []
    rises = [_least_rise(motion, tick) for tick in early] + [-NEVER] * (len(ticks) - len(early))
    return Arc((least[ticks] - LEEWAY).astype(np.float32), np.array(rises, np.float32))


def _least_rise(motion: Motion, tick: int) -> float:
    """How high a jump is after `tick` ticks, if it is cut as short as lets it rise again."""
    for held in range(1, len(motion.speeds) + 1):
        drops = list(motion._replace(speeds=motion.speeds[:held]).drops(0))
        if tick + 1 < len(drops) and drops[tick + 1] < drops[tick]:
            return -drops[tick] - LEEWAY
    return -np.inf


@inline
def _highest_row(ceiling: Array, column: int, row: int, highest: float) -> int:
    """The row to which a body can rise from `row`, if its y may not be less than `highest`."""
    while row > 0 and TILE * row > highest and not ceiling[column, row - 1]:
        row -= 1
    return row


@inline
def _fill_column(
    floor: Array, work: _Work, flight: int, flown: int, column: int, first: int, entered: int
) -> int:
    """Add the rows from `first` past `entered` down to the floor. Returns the tiles flown."""
    for row in range(first, floor.shape[1]):
        if row > entered and floor[column, row]:
            break
        if work.last_flight[column, row] != flight:
            work.last_flight[column, row] = flight
            work.flown[flown]["column"], work.flown[flown]["row"] = column, row
            flown += 1
    return flown


@helper
def _cross(
    air: Airspace, arc: Arc, work: _Work, flight: int, start_row: int, y: float, from_floor: bool,
    crossed: int, first: int, flown: int, falls: Array,
) -> int:  # fmt: skip
    """Go one column on, either way, from work.flown[first:flown]. Returns the tiles flown."""
    solid, ceiling, highest = air.solid, air.ceiling, y + arc.drop[crossed]
    for place in work.flown[first:flown]:
        entered = place["row"]
        if TILE * (entered + 1) <= highest:
            continue
        for column in (place["column"] - 1, place["column"] + 1):
            inside = 0 <= column < len(solid)
            if not inside or solid[column, entered] or work.last_flight[column, entered] == flight:
                continue
            row = entered
            if entered <= start_row:  # Once below where it began, a body cannot rise again.
                row = _highest_row(ceiling, column, entered, highest)
            roofed = row > 0 and ceiling[column, row - 1]
            least = TILE * row + SMALL_HEIGHT * roofed
            if from_floor and (roofed or entered > start_row) and y - least < arc.rise[crossed]:
                falls[column, entered] = max(least, TILE * entered)
                continue
            flown = _fill_column(air.floor, work, flight, flown, column, row, entered)
    return flown


@kernel
def _spread(air: Airspace, launch: Array, arc: Arc, top: Array, falls: Array, work: _Work) -> None:
    waiting = flight = 0
    for column, row in np.ndindex(top.shape):
        if top[column, row] < NEVER and launch[column, row] < NEVER:
            work.waiting[waiting]["column"], work.waiting[waiting]["row"] = column, row
            waiting += 1
    while waiting:
        waiting, flight = waiting - 1, flight + 1
        column, row = work.waiting[waiting]["column"], work.waiting[waiting]["row"]
        y = float(launch[column, row])
        from_floor = y == air.standing[column, row]  # A bounce may begin lower than its bound.
        peak = _highest_row(air.ceiling, column, row, y + arc.drop[0])
        first, flown = 0, _fill_column(air.floor, work, flight, 0, column, peak, row)
        for crossed in range(len(arc.drop)):
            if crossed:
                if y + arc.drop[crossed] > air.depth:
                    break
                first, flown = flown, _cross(
                    air, arc, work, flight, row, y, from_floor, crossed, first, flown, falls
                )  # fmt: skip
            for place in work.flown[first:flown]:
                tile = place["column"], place["row"]
                if top[tile] == NEVER and launch[tile] < NEVER:
                    work.waiting[waiting] = place
                    waiting += 1
                top[tile] = min(top[tile], max(y + arc.drop[crossed], TILE * place["row"]))


def spread(air: Airspace, top: Array, launch: Array, arc: Arc) -> tuple[Array, Array]:
    """`top` after every flight, each from y = `launch` in a tile that has been reached.

    A jump that is too low to be still rising, as under a roof, is not followed further. The
    second array has the y from which it falls.
    """
    top, falls = top.copy(), np.full(top.shape, NEVER)
    if top.min() < NEVER:
        waiting, flown = np.empty((2, top.size), PLACE)
        _spread(air, launch, arc, top, falls, _Work(waiting, flown, np.zeros(top.shape, np.int32)))
    return top, falls
