"""Proof that a level cannot be won: a generous bound on where the player can ever be.

The bound is a set of tiles that holds every tile the player's feet can touch. From each place
where a flight can begin (a floor, or an enemy to bounce off) it spreads through open tiles, never
higher than the best possible jump at that distance. Enemies are bounded the same way, from where
they can first be met, and taken to be harmless, immortal, and everywhere that they could ever be.

It leans on one fact of the rules: feet enter a new column, or a lower row, only at a tile that is
not solid. Everything doubtful is granted:

- A soft tile can be passed through, stood on, and jumped from inside. Soft are hidden blocks and
  the top row, into which a body can sink. A brick that could be broken is both there and gone.
- A body whose head is stuck in a ceiling can jump up through it. That is granted to the player
  wherever it could grow or stop ducking, and to koopas everywhere.
- A body that falls past the side of a platform lands in it for a tick, and then falls afresh.

That fact has one exception. With `wall_slip`, being stopped by a wall in a column whose number is
a power of two can put a body inside it, so those columns are then taken to be open.
"""

from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from botcade.core.types import Array
from botcade.games.platformer.flights import NEVER, Airspace, Motion, arc_of, spread
from botcade.games.platformer.rules import moves as m
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.contact import SHELL_POP
from botcade.games.platformer.rules.motion import JOLT_SPEED
from botcade.games.platformer.rules.tick import DEPTH
from botcade.games.platformer.waking import first_meetings

ABOVE, BELOW = 12, 3  # rows added to the level: more than any body can rise, or fall and live
SIGHT = 19  # columns from the player within which an enemy may wake, or a cannon fire
ROUNDS = 30  # of letting in what has come within reach; after them, everything is let in
TALL_HEIGHT = 24
MOST_COUNTED_CANNONS = 8  # of more, the bullets are taken to be without number

_LIFTS = tuple(float(m.LIFT) * lift for lift in (m.JUMP_TICKS, *range(m.JUMP_TICKS, 0, -1)))
JUMP = Motion(m.TOP_SPEED, _LIFTS, float(m.FALL_DRAG), float(m.GRAVITY))
FALL = JUMP._replace(speeds=(0.0, 0.0))
WALK = Motion(float(m.WALKER_SPEED), (0.0,), float(m.FALL_DRAG), float(m.ENEMY_GRAVITY))
HOP = Motion(WALK.pace, (float(m.HOP),), float(m.GLIDE_DRAG), float(m.WING_GRAVITY))
# A shell or a mushroom is granted the top of a hop at once, for as long as the way up would take.
HOVER = WALK._replace(speeds=(0.0,) * 5)


class Bound(NamedTuple):
    reached: Array  # [column, row] within the level
    column: int  # the last that can be touched, at any height


class _Admitted(NamedTuple):
    """What the player is taken to have set going."""

    furthest: int  # column, which decides the enemies, cannons and power-ups in sight
    stomped: Array  # [column, row]: where koopas leave shells
    headed: Array  # the blocks that its head hits
    shelled: Array  # and those that shells hit
    tall: bool

    def equals(self, other: "_Admitted") -> bool:
        return all(np.all(one == two) for one, two in zip(self, other, strict=True))


def _widened(heights: Array, rows: tuple[int, ...]) -> Array:
    """Each tile's value passed on to the tiles these many rows below it, and those beside them."""
    column = np.minimum.reduce([np.roll(heights, by, 1) for by in rows])
    wide = column.copy()
    np.minimum(wide[1:], column[:-1], out=wide[1:])
    np.minimum(wide[:-1], column[1:], out=wide[:-1])
    return wide


def _beside(tiles: Array) -> Array:
    """These tiles and those to either side."""
    return _widened(np.where(tiles, 0, NEVER), (0,)) == 0


class _Ground:
    """The level with rows added, and the least y of everything else in each of its tiles."""

    def __init__(self, rules: t.Rules, admitted: _Admitted) -> None:
        self.rules, self.admitted = rules, admitted
        self.tiles = tiles = np.pad(t.tiles_of(rules), ((0, 0), (ABOVE, BELOW)))
        self.in_sight = np.arange(len(tiles))[:, None] < admitted.furthest + SIGHT
        self.markers = t.markers_of(rules) * self.in_sight
        self.start = rules.start_column, rules.start_row + ABOVE

        firm = t.among(tiles, t.SOLID)
        firm[:, ABOVE] = firm[self.start] = False
        if rules.wall_slip:
            firm[1 << np.arange((len(firm) - 1).bit_length())] = False
        self.firm = firm
        breakable = (tiles == t.BRICK) & (admitted.shelled | admitted.headed & admitted.tall)
        solid, platforms = firm & ~breakable, tiles == t.PLATFORM
        platforms[:, : ABOVE + 2] = False  # A tall body can sink as far as the second row.
        self.bottoms = t.TILE * np.arange(tiles.shape[1], dtype=np.float32) + 15
        self.on_floors = np.roll(t.among(tiles, t.CEILING | t.FLOOR), -1, 1)
        self.standing = self.at_rest(self.on_floors | t.among(tiles, t.CEILING))
        depth = float(t.TILE * (tiles.shape[1] - BELOW) + DEPTH)
        self.air = Airspace(solid, solid | platforms, solid, self.standing, depth)
        # A body inside a platform lands there for one tick: enough for wings, but not for a jump.
        self.in_platforms = self.at_rest(tiles == t.PLATFORM)
        self.perching = np.minimum(self.standing, self.in_platforms)

        kinds = self.markers % t.WINGED
        self.goombas = self.walkers(kinds == t.GOOMBA, tall=False)
        self.koopas = self.walkers((kinds == t.GREEN_KOOPA) | (kinds == t.RED_KOOPA), tall=True)
        stomped = np.where(admitted.stomped, self.koopas, NEVER)
        self.shells = self.jolted(stomped, float(m.SHELL_SPEED), float(SHELL_POP))

    def at_rest(self, where: Array) -> Array:
        """The y of a body at the bottom of each of these tiles."""
        return np.where(where, self.bottoms, NEVER)

    def spread(self, top: Array, launch: Array, motion: Motion, pierces: bool = False) -> Array:
        """For a body that does not jump."""
        air = self.air._replace(ceiling=self.air.ceiling & (not pierces))
        return spread(air, top, np.minimum(launch, self.perching), arc_of(motion, top.shape[1]))[0]

    def walkers(self, where: Array, tall: bool) -> Array:
        """Enemies whose markers are `where`, with and without their wings."""
        winged = self.at_rest(np.pad(where & (self.markers > t.WINGED), ((0, 0), (ABOVE, BELOW))))
        top = self.spread(winged, winged, HOP, pierces=tall)
        for column, y in first_meetings(self.rules, self.markers * where, self.admitted.furthest):
            if (row := int(y // t.TILE) + ABOVE) < top.shape[1]:
                top[column, row] = min(top[column, row], y + t.TILE * ABOVE)
        return self.spread(top, top, WALK)

    def jolted(self, top: Array, pace: float, pop: float) -> Array:
        """Shells or mushrooms, which hop at the speed `pop` as they appear, and when jolted."""
        first, later = (min(WALK._replace(speeds=(v,)).drops(0)) for v in (pop, float(JOLT_SPEED)))
        # A jolt catches a body anywhere in the tile above the block, or a pixel lower.
        on_blocks = self.at_rest(np.roll(self.tiles >= t.BRICK, -1, 1))
        jolts = _widened(on_blocks, (0, 1)) + np.float32(later - t.TILE)
        hops = np.minimum(top + np.float32(first), jolts)
        return self.spread(top, hops, HOVER._replace(pace=pace))

    def bounces(self, bullets: Array) -> Array:
        """For a player in each tile, the least y from which a bounce can begin."""
        low = np.minimum.reduce([self.goombas, self.shells, self.at_rest(bullets)])
        # A bounce begins halfway up the enemy, or on a floor that is in the way to there.
        halfway = np.minimum(low - 6, self.koopas - 12)
        begins = _widened(np.where(halfway > self.air.depth, NEVER, halfway), (0, -1, -2))
        begins = np.where(begins < NEVER, np.minimum(begins, self.players_air.standing), NEVER)
        return begins + m.LIFT  # Its first tick is stronger than a jump's.

    @cached_property
    def power_ups(self) -> Array:
        """The tiles in which the player can touch one."""
        struck = self.admitted.headed | self.admitted.shelled
        struck &= np.isin(self.tiles, (t.POWER_BLOCK, t.POWER_BRICK))
        emerging = _beside(struck) & ~struck  # touched from beside the block, not from below
        items = self.jolted(self.at_rest(np.roll(struck, -1, 1)) - 1, WALK.pace, 0.0)
        return (_widened(items, (-1, 0, 1)) < NEVER) | np.roll(emerging, 1, 1)

    @cached_property
    def grown_into(self) -> Array:
        """The firm tiles that the player's head can be stuck in."""
        stuck, room = np.zeros_like(self.firm), ~self.air.solid
        if not self.admitted.tall:
            return stuck
        growing = self.power_ups & room
        grown = np.roll(growing, -1, 1) | np.roll(growing, -2, 1)
        landings = self.on_floors & room | (self.perching < NEVER) & ~self.firm
        while True:  # It stops ducking wherever it lands, even by a heel in a tile it was stuck in.
            unducked = _beside(landings | stuck) & room
            before, stuck = stuck, (grown | np.roll(unducked, -1, 1)) & self.firm
            if np.array_equal(before, stuck):
                return stuck

    @cached_property
    def players_air(self) -> Airspace:
        standing = np.where(self.firm & ~self.on_floors, NEVER, self.standing)
        return self.air._replace(ceiling=self.air.solid & ~self.grown_into, standing=standing)

    def admitting(self, top: Array) -> _Admitted:
        """What is admitted, and all that a player within `top` can set going."""
        (furthest, stomped, headed, shelled, tall), feet = self.admitted, top < NEVER
        blocks = np.isin(self.tiles, (t.BRICK, t.POWER_BLOCK, t.POWER_BRICK))
        heads = feet | np.roll(feet, -1, 1) & (tall | ~self.air.solid)
        heads |= np.roll(heads, -1, 1) & tall
        return _Admitted(
            max(furthest, _last_column(top)),
            stomped | (_widened(top, (0, 1, 2)) < NEVER) & (self.koopas < NEVER),
            headed | blocks & (heads | np.roll(heads, -1, 1)),
            shelled | blocks & (_widened(self.shells, (0, -1)) < NEVER),
            tall or bool((self.power_ups & feet).any()),
        )


def _last_column(top: Array) -> int:
    return int(np.flatnonzero((top < NEVER).any(1))[-1])


def _hanging_shortfall() -> float:
    """How far below the top of a full jump the player must be, to jump again from inside a tile.

    That takes two landings in a row, and so a fall of less than a pixel in the second. Only some
    jumps that were cut short turn as gently as that.
    """
    peaks = []
    for held in range(1, len(JUMP.speeds) + 1):
        drops = np.array(list(JUMP._replace(speeds=JUMP.speeds[:held]).drops(0)))
        if JUMP.drag * np.diff(drops)[drops.argmin()] < 1.01:
            peaks.append(drops.min())
    return min(peaks) - min(JUMP.drops(0))


def _moved_on(ground: _Ground, top: Array, bullets: Array) -> Array:
    """`top` after any number of jumps, bounces and falls."""
    air, rows = ground.players_air, top.shape[1]
    jump, fall = arc_of(JUMP, rows, can_be_cut_short=True), arc_of(FALL, rows)
    launch = np.minimum(ground.bounces(bullets), air.standing)
    inside = ground.at_rest(ground.grown_into)
    perches, hanging = np.minimum(ground.in_platforms, inside), inside + 1 - _hanging_shortfall()
    # A stuck head that bumps into the next tile is pulled up to it.
    hoisted = np.where(air.solid, NEVER, np.roll(inside, 1, 1) + (TALL_HEIGHT - 15))
    perches = np.minimum(perches, hoisted)
    while True:
        jumped, falls = spread(air, top, launch, jump)
        falls = np.minimum(falls, np.where(jumped < NEVER, perches, NEVER))
        falls = np.minimum(falls, np.where(np.roll(jumped < NEVER, -1, 1), hoisted, NEVER))
        top = np.minimum(jumped, spread(air, falls, np.minimum(falls, perches), fall)[0])
        launch[jumped < NEVER] = NEVER  # those flights have been made
        hung = (top < hanging) & (hanging < NEVER)
        launch[hung], hanging[hung] = inside[hung], NEVER
        if not (launch[top < NEVER] < NEVER).any():
            return top


def _reached(ground: _Ground) -> Array:
    """The player's least y in each tile.

    Bullets never run out within sight of a cannon. Beyond it there are only those that were on
    their way, one from each cannon at most, as two are further apart than the view is wide.
    """
    cannons = (ground.tiles == t.CANNON) & ground.in_sight
    # A cannon in an edge column also fires from the columns in view beyond that edge.
    bullets = int(cannons.sum() + 2 * cannons[[0, -1]].sum())
    in_sight = np.convolve(cannons.any(1), np.ones(2 * SIGHT + 1))[SIGHT:-SIGHT, None] > 0
    lanes, in_sight = cannons.any(0), in_sight | (bullets > MOST_COUNTED_CANNONS)

    start = np.full(cannons.shape, NEVER)
    start[ground.start] = ground.bottoms[ground.start[1]]
    top = _moved_on(ground, ground.spread(start, start, FALL), lanes & in_sight)
    while not in_sight.all() and bullets:
        before = top < NEVER
        for _ in range(bullets):
            met = _widened(top, (0, 1, 2)) < NEVER
            top = _moved_on(ground, top, lanes & (in_sight | met))
        if not ((top < NEVER) & ~before & in_sight).any():
            break
    return top


def blocked(rules: t.Rules) -> Bound | None:
    """A bound that stops short of the exit, if there is one.

    What lies out of sight of the bound is never woken, a koopa out of its reach never leaves a
    shell, and a block out of its reach is never struck. So they are left out, and let in as the
    bound grows, until it stops.
    """
    width, height = rules.cells.shape
    nowhere = np.zeros((width, ABOVE + height + BELOW), bool)
    admitted = _Admitted(rules.start_column, nowhere, nowhere, nowhere, rules.mode > 0)
    for turn in count(1):
        ground = _Ground(rules, admitted)
        top = _reached(ground)
        if _last_column(top) >= rules.exit_column:
            return None
        admitted = ground.admitting(top)
        if admitted.equals(ground.admitted):
            break
        if turn >= ROUNDS:
            admitted = _Admitted(width, ~nowhere, ~nowhere, ~nowhere, admitted.tall)
    return Bound(top[:, ABOVE:-BELOW] < NEVER, _last_column(top))
