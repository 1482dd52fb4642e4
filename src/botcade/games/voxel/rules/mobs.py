"""A mob is one block. It climbs one, falls any distance, and never enters a block."""

import math

from botcade.core.jit import helper, inline
from botcade.core.types import Array
from botcade.games.voxel.rules import layout as at
from botcade.games.voxel.rules.state import AIR, MOVE_TICKS, MOVES, Rules, block_at, mob_at


@inline
def cell_of(state: Array, mob: int) -> tuple[int, int, int]:
    return int(state[mob + at.MOB_X]), int(state[mob + at.MOB_Y]), int(state[mob + at.MOB_Z])


@inline
def level_after(rules: Rules, state: Array, x: int, y: int, z: int, dx: int, dz: int) -> int:
    """The level at which a mob enters the next column, or -1 if it cannot."""
    if block_at(rules, state, x + dx, y, z + dz) == AIR:
        return y
    above = block_at(rules, state, x, y + 1, z) | block_at(rules, state, x + dx, y + 1, z + dz)
    return y + 1 if above == AIR else -1


@inline
def landing(rules: Rules, state: Array, x: int, y: int, z: int) -> int:
    while block_at(rules, state, x, y - 1, z) == AIR:
        y -= 1
    return y


@helper
def move_mob(rules: Rules, state: Array, mob: int, move: int) -> None:
    """Along x and then along z, each if it can, so that it slides along a wall; then it falls."""
    x, y, z = cell_of(state, mob)
    state[mob + at.WAS_X], state[mob + at.WAS_Y], state[mob + at.WAS_Z] = x, y, z
    for axis in range(2):
        dx, dz = MOVES[move, 0] * (1 - axis), MOVES[move, 1] * axis
        level = level_after(rules, state, x, y, z, dx, dz)
        if level >= 0:
            x, y, z = x + dx, level, z + dz
    state[mob + at.MOB_X], state[mob + at.MOB_Y], state[mob + at.MOB_Z] = (
        x,
        landing(rules, state, x, y, z),
        z,
    )


@inline
def share_moved(tick: float) -> float:
    """How far the mobs have slid from the cell that they were in to the one that they hold."""
    return ((int(tick) - 1) % MOVE_TICKS + 1) / MOVE_TICKS


@inline
def distance_to_player(state: Array, mob: int) -> float:
    """From the mob's middle to the nearest point between the middles of the player's blocks."""
    behind = 1.0 - share_moved(state[at.TICK])
    dx = (
        state[mob + at.MOB_X]
        + behind * (state[mob + at.WAS_X] - state[mob + at.MOB_X])
        + 0.5
        - state[at.X]
    )
    dz = (
        state[mob + at.MOB_Z]
        + behind * (state[mob + at.WAS_Z] - state[mob + at.MOB_Z])
        + 0.5
        - state[at.Z]
    )
    dy = max(state[at.Y] - state[mob + at.MOB_Y], state[mob + at.MOB_Y] - state[at.Y] - 1.0, 0.0)
    return math.sqrt(dx * dx + dy * dy + dz * dz)


@inline
def add_mob(state: Array, x: int, y: int, z: int) -> None:
    mob = mob_at(int(state[at.MOBS]))
    state[mob + at.MOB_X], state[mob + at.MOB_Y], state[mob + at.MOB_Z] = x, y, z
    state[mob + at.WAS_X], state[mob + at.WAS_Y], state[mob + at.WAS_Z] = x, y, z
    state[mob + at.DISTANCE] = distance_to_player(state, mob)
    state[at.MOBS] += 1


@inline
def holds_mob(state: Array, x: int, y: int, z: int) -> bool:
    for index in range(int(state[at.MOBS])):  # noqa: SIM110 (Numba has no generators)
        if cell_of(state, mob_at(index)) == (x, y, z):
            return True
    return False
