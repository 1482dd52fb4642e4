"""The rules' constants, and reading and changing the world in a state."""

from typing import NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.jit import inline
from botcade.core.types import Array
from botcade.games.voxel.rules import layout as at
from botcade.nav.search import Atlas

TICKS_A_SECOND = 60
MOVE_TICKS = 16  # a mob moves on every tick that is a multiple of this
FULL_HEALTH = 10.0

AIR, STONE, GRASS, SAND, BRICK, FIRST_OWN_KIND = range(6)
IDLE, FOLLOWING, FLEEING = range(3)  # modes
STANDS, WANDERS, BUILDS = range(3)  # what a scripted player does, if it does not chase

MOVE_NAMES = (
    "stay", "north", "north_east", "east", "south_east",
    "south", "south_west", "west", "north_west",
)  # fmt: skip
MOVES = np.array([(0, 0), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)])
# Each move's number, at [dx + 1, dz + 1].
MOVE_OF = np.zeros((3, 3), np.int64)
MOVE_OF[MOVES[:, 0] + 1, MOVES[:, 1] + 1] = np.arange(len(MOVES))


class Rules(NamedTuple):
    blocks: Array  # [x, y, z]
    walkways: Atlas  # of the scripted player
    player_starts: Array
    mob_starts: Array
    mode: int
    script: int
    speed: float  # blocks a tick
    distance: float
    mobs: int  # at the start
    mob_room: int
    edit_slots: int  # a power of two, or none
    ticks_per_step: int
    first_mob: int  # its number among the players: 1 if a person is player 0


def state_size(rules: Rules) -> int:
    return at.HEADER + rules.mob_room * at.MOB_SIZE + rules.edit_slots


def mob_table(state: Array) -> Array:
    """The mobs that there are, as a view [mob, field]."""
    return state[at.HEADER : at.HEADER + int(state[at.MOBS]) * at.MOB_SIZE].reshape(-1, at.MOB_SIZE)


@inline
def mob_at(index: int) -> int:
    """Where a mob's numbers start."""
    return at.HEADER + index * at.MOB_SIZE


@inline
def draw(state: Array, count: int) -> int:
    """A random whole number below `count`."""
    state[at.DRAWS] += 1
    return rng.scale(rng.derive(int(state[at.SEED]), int(state[at.DRAWS])), count)


def edit_table(rules: Rules, state: Array) -> Array:
    """Each slot is 0, or 256 times (a cell's flat index + 1), plus its kind of block."""
    return state[len(state) - rules.edit_slots :]


@inline
def _slot(rules: Rules, state: Array, x: int, y: int, z: int) -> tuple[int, int]:
    """The slot that holds a cell or else the free one that would, and the cell's key."""
    key = (x * rules.blocks.shape[1] + y) * rules.blocks.shape[2] + z + 1
    first, last = len(state) - rules.edit_slots, rules.edit_slots - 1
    slot = (key * 0x9E3779B1 >> 16) & last
    while state[first + slot] != 0 and int(state[first + slot]) >> 8 != key:
        slot = (slot + 1) & last
    return first + slot, key


@inline
def block_at(rules: Rules, state: Array, x: int, y: int, z: int) -> int:
    """Above the world is air; beside and below it is stone."""
    across, tall, along = rules.blocks.shape
    if not (0 <= x < across and y >= 0 and 0 <= z < along):
        return STONE
    if y >= tall:
        return AIR
    if state[at.EDITS]:
        entry = state[_slot(rules, state, x, y, z)[0]]
        if entry:
            return int(entry) & 255
    return rules.blocks[x, y, z]


@inline
def has_room_for_edits(rules: Rules, state: Array) -> bool:
    return 2 * state[at.EDITS] < rules.edit_slots


@inline
def set_block(rules: Rules, state: Array, x: int, y: int, z: int, kind: int) -> None:
    """Change a block of the world, unless the table is full. The view says when it is."""
    if y >= rules.blocks.shape[1] or rules.edit_slots == 0:
        return
    slot, key = _slot(rules, state, x, y, z)
    if state[slot] != 0 or has_room_for_edits(rules, state):
        state[at.EDITS] += state[slot] == 0
        state[slot] = key * 256 + kind
