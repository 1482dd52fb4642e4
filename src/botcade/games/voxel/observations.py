"""What a mob sees."""

import math
from itertools import product
from typing import Any

from botcade.core.game import Observation
from botcade.core.jit import inline
from botcade.core.types import Array
from botcade.games.voxel.rules.mobs import level_after
from botcade.games.voxel.rules.state import (
    AIR,
    MOVE_TICKS,
    MOVES,
    Rules,
    block_at,
    mob_at,
    world_of,
)

FAR, HIGH = 32.0, 8.0  # blocks: distances and heights beyond these look the same
AROUND, RELIEF = 3, 3  # blocks: how far the ground is seen to each side, and up and down

_SIDES = ("north", "east", "south", "west")
COMPASS = {
    "player_east": (-1.0, 1.0),  # with the next, the direction to the player, of length 1
    "player_south": (-1.0, 1.0),
    "player_above": (-1.0, 1.0),
    "player_distance": (0.0, 1.0),
    **{f"blocked_{side}": (0.0, 1.0) for side in _SIDES},
    "wait": (0.0, 1.0),  # until the next move; 0 when this step's action counts
}
_FIRST_HEIGHT = len(COMPASS)
SURROUNDINGS = COMPASS | {
    f"ground_{dx}_{dz}": (-1.0, 1.0) for dx, dz in product(range(-AROUND, AROUND + 1), repeat=2)
}


@inline
def _see_compass(rules: Rules, state: Array, scratch: Any, obs: Array) -> None:
    world, feet = world_of(state), world_of(state)["feet"]
    for index in range(world["mobs"]):
        row = obs[index + rules.first_mob]
        x, y, z = mob_at(state, index)["cell"]
        east, south = feet[0] - x - 0.5, feet[2] - z - 0.5
        distance = math.sqrt(east * east + south * south)
        row[0], row[1] = east / (distance + 1e-9), south / (distance + 1e-9)
        row[2], row[3] = min(max((feet[1] - y) / HIGH, -1.0), 1.0), min(distance / FAR, 1.0)
        for side in range(len(_SIDES)):
            dx, dz = MOVES[1 + 2 * side, 0], MOVES[1 + 2 * side, 1]
            row[4 + side] = level_after(rules, state, x, y, z, dx, dz) < 0
        row[8] = -world["tick"] % MOVE_TICKS / MOVE_TICKS


@inline
def _ground(rules: Rules, state: Array, x: int, y: int, z: int) -> int:
    """How far above level y the nearest ground in a column is."""
    rise = 0
    while rise < RELIEF and block_at(rules, state, x, y + rise, z) != AIR:
        rise += 1
    while -RELIEF < rise <= 0 and block_at(rules, state, x, y + rise - 1, z) == AIR:
        rise -= 1
    return rise


@inline
def _see_surroundings(rules: Rules, state: Array, scratch: Any, obs: Array) -> None:
    _see_compass(rules, state, scratch, obs)
    for index in range(world_of(state)["mobs"]):
        row, feature = obs[index + rules.first_mob], _FIRST_HEIGHT
        x, y, z = mob_at(state, index)["cell"]
        for dx in range(-AROUND, AROUND + 1):
            for dz in range(-AROUND, AROUND + 1):
                row[feature] = _ground(rules, state, x + dx, y, z + dz) / RELIEF
                feature += 1


OBSERVATIONS = {
    "compass": Observation(_see_compass, COMPASS),
    "surroundings": Observation(_see_surroundings, SURROUNDINGS),
}
