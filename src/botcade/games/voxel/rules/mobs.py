"""A mob is one block. It climbs one, falls any distance, and never enters a block."""

import math
from typing import Any

from botcade.core.jit import helper, inline
from botcade.core.types import Array, Record
from botcade.games.voxel.rules.state import (
    AIR,
    MOVE_TICKS,
    MOVES,
    Rules,
    block_at,
    mob_at,
    put,
    world_of,
)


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
def move_mob(rules: Rules, state: Array, mob: Record, move: int) -> None:
    """Along x and then along z, each if it can, so that it slides along a wall; then it falls."""
    x, y, z = mob["cell"]
    put(mob["last_cell"], (x, y, z))
    for axis in range(2):
        dx, dz = MOVES[move, 0] * (1 - axis), MOVES[move, 1] * axis
        level = level_after(rules, state, x, y, z, dx, dz)
        if level >= 0:
            x, y, z = x + dx, level, z + dz
    put(mob["cell"], (x, landing(rules, state, x, y, z), z))


@inline
def share_moved(tick: int) -> float:
    """How far the mobs have slid from the cell that they were in to the one that they hold."""
    return ((tick - 1) % MOVE_TICKS + 1) / MOVE_TICKS


@inline
def distance_to_player(world: Record, mob: Record) -> float:
    """From the mob's middle to the nearest point between the middles of the player's blocks."""
    behind = 1.0 - share_moved(world["tick"])
    (x, y, z), last, feet = mob["cell"], mob["last_cell"], world["feet"]
    dx = x + behind * (last[0] - x) + 0.5 - feet[0]
    dz = z + behind * (last[2] - z) + 0.5 - feet[2]
    dy = max(feet[1] - y, y - feet[1] - 1.0, 0.0)
    return math.sqrt(dx * dx + dy * dy + dz * dz)


@inline
def add_mob(state: Array, cell: Any) -> None:
    world = world_of(state)
    mob = mob_at(state, world["mobs"])
    put(mob["cell"], cell)
    put(mob["last_cell"], cell)
    mob["distance"] = distance_to_player(world, mob)
    world["mobs"] += 1


@inline
def holds_mob(state: Array, x: int, y: int, z: int) -> bool:
    for index in range(world_of(state)["mobs"]):
        cell = mob_at(state, index)["cell"]
        if cell[0] == x and cell[1] == y and cell[2] == z:
            return True
    return False
