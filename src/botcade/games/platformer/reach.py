"""Proof that a level cannot be won: a generous bound on where the player can ever be.

The bound is a set of tiles that holds every tile the player's feet can touch. From each place
where a flight can begin (a floor, or an enemy to bounce off) it spreads through open tiles, never
higher than the best possible jump at that distance. Enemies are bounded the same way, and taken
to be harmless, immortal, and everywhere that they could ever be.

It leans on one fact of the rules: feet enter a new column, or a lower row, only at a tile that is
not solid. Everything doubtful is granted:

- A soft tile can be passed through, stood on, and jumped from inside. Soft are hidden blocks,
  bricks once anything could break them, and the top row, into which a body can sink.
- A tall body whose head is stuck in a ceiling can jump up through it, so tall bodies that can
  jump may rise through anything.

That fact has one exception. With `wall_slip`, being stopped by a wall in a column whose number is
a power of two can put a body inside it, so those columns are then taken to be open.
"""

import functools
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from botcade.core.jit import kernel
from botcade.core.types import Array
from botcade.games.platformer.rules import moves as m
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.contact import SHELL_POP
from botcade.games.platformer.rules.motion import HALF_WIDTH, JOLT_SPEED

ABOVE, BELOW = 12, 3  # rows added to the level: more than any body can rise, or fall and live
NEVER = np.float32(np.inf)
LEEWAY = 1.01  # pixels: feet that fall one short of a platform's top are lifted onto it
SIGHT = 19  # columns from the player within which an enemy may wake
ROUNDS = 12  # of letting in what has come within reach; after them, everything is let in


class Bound(NamedTuple):
    reached: Array  # [column, row] within the level
    column: int  # the last that can be touched, at any height


def _flight(speeds: list[float], drag: float, gravity: float, depth: int) -> Iterator[float]:
    """How far below its start a body is after each tick: at these `speeds`, then left to fall."""
    y, speed = 0.0, 0.0
    for turn in count():
        yield y
        if y > depth:
            return
        speed = speeds[turn] if turn < len(speeds) else speed * drag + gravity
        y += speed


@functools.cache
def _arc(pace: float, speeds: tuple[float, ...], drag: float, gravity: float, rows: int) -> Array:
    """For each number of columns crossed, the least drop in pixels from then on."""
    drops = np.array(list(_flight(list(speeds), drag, gravity, t.TILE * rows)))
    least = np.minimum.accumulate(drops[::-1])[::-1]
    # A body may start with only its heel in the first column, and arrives with only its toe.
    pixels = np.arange(0, pace * len(least), t.TILE) - (t.TILE + 2 * HALF_WIDTH)
    # A tick moves it across first, at the height where the tick before left it.
    ticks = np.maximum(0, np.ceil(pixels / (pace + 0.01)) - 1).astype(int)
    return (least[ticks] - LEEWAY).astype(np.float32)


@kernel
def _spread(
    solid: Array, launch: Array, arc: Array, pierces: bool, top: Array, queue: Array, stamps: Array
) -> None:
    """Lower `top`, the least y in each tile, by a flight from each tile that it has reached.

    All are [column, row]. A flight from a tile begins at y = `launch` there, if that is finite.
    `stamps` starts as zeros; `queue` has two rows, of waiting launches and of the flight's front.
    """
    width, height = solid.shape
    waiting = flight = 0
    for column in range(width):
        for row in range(height):
            if top[column, row] < NEVER and launch[column, row] < NEVER:
                queue[0, waiting] = column * height + row
                waiting += 1
    while waiting:
        waiting -= 1
        flight += 1
        home, home_row = divmod(queue[0, waiting], height)
        queue[1, 0], first, last = queue[0, waiting], 0, 1
        for crossed in range(len(arc)):
            highest, end = launch[home, home_row] + arc[crossed], last
            for entry in range(first, end):
                beside, entered = divmod(queue[1, entry], height)
                if crossed and t.TILE * (entered + 1) <= highest:
                    continue
                for column in range(max(0, beside - 1), min(beside + 2, width)):
                    if (column == beside) != (crossed == 0) or stamps[column, entered] == flight:
                        continue
                    if crossed and solid[column, entered]:
                        continue
                    row = entered
                    # Once below where it began, a body is falling and cannot rise again.
                    while 0 < row <= home_row and t.TILE * row > highest:
                        if solid[column, row - 1] and not pierces:
                            break
                        row -= 1
                    while row < height and (row <= entered or not solid[column, row]):
                        if stamps[column, row] != flight:
                            stamps[column, row] = flight
                            queue[1, last] = column * height + row
                            last += 1
                            if top[column, row] == NEVER and launch[column, row] < NEVER:
                                queue[0, waiting] = column * height + row
                                waiting += 1
                            top[column, row] = min(top[column, row], max(highest, t.TILE * row))
                        row += 1
            first = end


class _Ground:
    """The level with rows added, given the enemies, cannons and power-ups left of `horizon`.

    Koopas leave shells in the tiles `stomped`.
    """

    def __init__(self, rules: t.Rules, horizon: int, stomped: Array) -> None:
        self.tiles = np.pad(t.tiles_of(rules), ((0, 0), (ABOVE, BELOW)))
        self.markers = np.pad(t.markers_of(rules), ((0, 0), (ABOVE, BELOW)))
        self.markers[horizon:] = 0
        near, kinds = self.tiles[:horizon], self.markers % t.WINGED
        self.cannon_rows = (near == t.CANNON).any(0)
        self.tall = rules.mode > 0 or bool(np.isin(near, (t.POWER_BLOCK, t.POWER_BRICK)).any())
        self.goombas = kinds == t.GOOMBA
        self.start = rules.start_column, rules.start_row + ABOVE

        self.solid = t.among(self.tiles, t.SOLID)
        floors = np.roll(t.among(self.tiles, t.CEILING | t.FLOOR), -1, 1)
        self.solid[:, ABOVE] = self.solid[self.start] = False
        if rules.wall_slip:
            self.solid[1 << np.arange((len(self.solid) - 1).bit_length())] = False
        if self.tall or stomped.any():
            self.solid &= self.tiles != t.BRICK
        self.bottoms = np.broadcast_to(
            t.TILE * np.arange(floors.shape[1], dtype=np.float32) + 15, floors.shape
        )
        self.standing = self.at_rest(floors | t.among(self.tiles, t.CEILING))
        # A body inside a platform lands there for one tick: enough for wings, but not for a jump.
        self.perching = np.minimum(self.standing, self.at_rest(self.tiles == t.PLATFORM))
        self.koopa_top = self.walkers((kinds == t.GREEN_KOOPA) | (kinds == t.RED_KOOPA), tall=True)
        self.shell_top = self.shells(np.where(stomped, self.koopa_top, NEVER))

    def at_rest(self, where: Array) -> Array:
        """The y of a body at the bottom of each of these tiles."""
        return np.where(where, self.bottoms, NEVER)

    def spread(self, top: Array, launch: Array, *flight: object, pierces: bool = False) -> Array:
        top, arc = top.copy(), _arc(*flight, top.shape[1])
        if top.min() < NEVER:
            queue, stamps = np.empty((2, top.size + 1), np.int64), np.zeros(top.shape, np.int32)
            _spread(self.solid, np.minimum(launch, self.standing), arc, pierces, top, queue, stamps)
        return top

    def walkers(self, where: Array, tall: bool) -> Array:
        """The least y in each tile of enemies that start `where`, with and without their wings."""
        winged = self.at_rest(where & (self.markers > t.WINGED))
        hop = float(m.WALKER_SPEED), (float(m.HOP),), float(m.GLIDE_DRAG), float(m.WING_GRAVITY)
        top = np.minimum(
            self.spread(winged, np.minimum(winged, self.perching), *hop, pierces=tall),
            self.at_rest(where),
        )
        return self.spread(
            top, np.minimum(top, self.perching), float(m.WALKER_SPEED), (0.0,), *_ENEMY_FALL
        )

    def shells(self, koopas: Array) -> Array:
        """The same for the shells of `koopas`, which hop when they are made and when jolted."""
        pop, jolt = (min(_flight([float(v)], *_ENEMY_FALL, 0)) for v in (SHELL_POP, JOLT_SPEED))
        # A jolt catches a shell anywhere in the tile above the block, or a pixel lower.
        on_blocks = self.at_rest(np.roll(self.tiles >= t.BRICK, -1, 1))
        jolted = _widened(on_blocks, (0, 1)) + np.float32(jolt - t.TILE)
        hop = np.minimum.reduce([koopas + np.float32(pop), jolted, self.perching])
        # It is granted the top of its hop at once, and for as long as the way up would take.
        return self.spread(koopas, hop, float(m.SHELL_SPEED), (0.0,) * 5, *_ENEMY_FALL)

    def bounces(self) -> Array:
        """For a player in each tile, the least y from which a bounce can begin."""
        low = np.minimum(self.walkers(self.goombas, tall=False), self.shell_top)
        low = np.minimum(low, self.at_rest(self.cannon_rows))
        # A bounce begins halfway up the enemy, and its first tick is stronger than a jump's.
        return _widened(np.minimum(low - 6, self.koopa_top - 12) + m.LIFT, (0, -1, -2))


_ENEMY_FALL = float(m.FALL_DRAG), float(m.ENEMY_GRAVITY)
_JUMP = tuple(float(m.LIFT) * lift for lift in (m.JUMP_TICKS, *range(m.JUMP_TICKS, 0, -1)))


def _widened(heights: Array, rows: tuple[int, ...]) -> Array:
    """Each tile's value passed on to the tiles these many rows below it, and those beside them."""
    column = np.minimum.reduce([np.roll(heights, by, 1) for by in rows])
    wide = column.copy()
    np.minimum(wide[1:], column[:-1], out=wide[1:])
    np.minimum(wide[:-1], column[1:], out=wide[:-1])
    return wide


def _reached(ground: _Ground) -> Array:
    fall = float(m.FALL_DRAG), float(m.GRAVITY)
    start = np.full(ground.solid.shape, NEVER)
    start[ground.start] = ground.bottoms[ground.start]
    top = ground.spread(start, start, m.TOP_SPEED, (0.0, 0.0), *fall)
    return ground.spread(top, ground.bounces(), m.TOP_SPEED, _JUMP, *fall, pierces=ground.tall)


def blocked(rules: t.Rules) -> Bound | None:
    """A bound that stops short of the exit, if there is one.

    What lies out of sight of the bound is never woken or struck, and a koopa out of its reach
    never leaves a shell. So they are left out, and let in as the bound grows, until it stops.
    """
    horizon = rules.start_column + SIGHT
    stomped = np.zeros((len(rules.cells), ABOVE + rules.cells.shape[1] + BELOW), bool)
    for turn in count(1):
        ground = _Ground(rules, horizon, stomped)
        top = _reached(ground)
        column = int(np.flatnonzero((top < NEVER).any(1))[-1])
        if column >= rules.exit_column:
            return None
        touched = (_widened(top, (0, 1, 2)) < NEVER) & (ground.koopa_top < NEVER)
        if column + SIGHT <= horizon and not (touched & ~stomped).any():
            break
        horizon, stomped = max(horizon, column + SIGHT), stomped | touched
        if turn == ROUNDS:
            horizon, stomped = len(stomped) + SIGHT, np.ones_like(stomped)
    return Bound(top[:, ABOVE:-BELOW] < NEVER, column)
