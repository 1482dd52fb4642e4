"""The rules' constants, and the layout of a state, which is a row of 64-bit words:

    | WORLD | MOB 0 | MOB 1 | ... | room for more mobs | a hash table of the edited blocks |

A block or a mob fills the cell from its x, y, z to one more; y is up, x east and z south.
"""

from typing import Any, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.internals.memory import record_reader
from botcade.core.jit import inline
from botcade.core.types import Array, Record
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

WORLD = np.dtype([
    ("seed", "u8"), ("draws", "i8"), ("tick", "i8"), ("mode", "i8"),
    ("mobs", "i8"), ("edits", "i8"),  # how many there are
    ("hearts", "f8"),  # the rest is the player's
    ("safe_until", "i8"),  # the tick before which it cannot be hit again
    ("hurt_at", "i8"), ("contact_at", "i8"),  # ticks: the last harm and the first contact, or 0
    ("feet", "f8", 3),  # their middle
    ("yaw", "f8"), ("pitch", "f8"),  # radians: clockwise from north, and up
    ("rise", "f8"), ("flying", "i8"), ("held", "i8"),  # a person's: blocks a second; a kind
    ("left", "i8", 3), ("bound", "i8", 3),  # the cells at each end of a scripted player's stride
    ("stride", "f8"), ("progress", "f8"),  # its length, and how much of that is done
    ("rest", "i8"),  # ticks left standing still
])  # fmt: skip
MOB = np.dtype([("cell", "i8", 3), ("last_cell", "i8", 3), ("distance", "f8"), ("caught", "i8")])
WORLD_WORDS, MOB_WORDS = WORLD.itemsize // 8, MOB.itemsize // 8

_world_at = record_reader(WORLD)
mob_at = record_reader(MOB, WORLD_WORDS)  # mob_at(state, index) -> a MOB record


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


# Where each field is in a state, for an environment's step, which is too short for `worlds`.
WORD_OF = {name: field[1] // 8 for name, field in (WORLD.fields or {}).items()}


def state_size(rules: Rules) -> int:
    return WORLD_WORDS + rules.mob_room * MOB_WORDS + rules.edit_slots


def worlds(states: Array) -> Array:
    """For Python: the WORLD record of each of states[..., :]."""
    return states[..., :WORLD_WORDS].view(WORLD)[..., 0]


def mobs_of(states: Array, count: int = 0) -> Array:
    """For Python: the MOB records of one state's mobs, or of the first `count` in each of many."""
    end = WORLD_WORDS + MOB_WORDS * (count or int(worlds(states)["mobs"]))
    return states[..., WORLD_WORDS:end].view(MOB)


@inline
def world_of(state: Array) -> Record:
    return _world_at(state, 0)


@inline
def put(point: Array, values: Any) -> None:
    point[0], point[1], point[2] = values


@inline
def draw(world: Record, count: int) -> int:
    """A random whole number below `count`."""
    world["draws"] += 1
    return rng.scale(rng.derive(world["seed"], world["draws"]), count)


def edit_table(rules: Rules, state: Array) -> Array:
    """Each slot is 0, or 256 times (a cell's flat index + 1), plus its kind of block."""
    return state[len(state) - rules.edit_slots :]


@inline
def _slot(rules: Rules, state: Array, x: int, y: int, z: int) -> tuple[int, int]:
    """The slot that holds a cell or else the free one that would, and the cell's key."""
    key = (x * rules.blocks.shape[1] + y) * rules.blocks.shape[2] + z + 1
    first, last = len(state) - rules.edit_slots, rules.edit_slots - 1
    slot = (key * 0x9E3779B1 >> 16) & last
    while state[first + slot] != 0 and state[first + slot] >> 8 != key:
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
    if world_of(state)["edits"]:
        entry = state[_slot(rules, state, x, y, z)[0]]
        if entry:
            return entry & 255
    return rules.blocks[x, y, z]


@inline
def has_room_for_edits(rules: Rules, world: Record) -> bool:
    return 2 * world["edits"] < rules.edit_slots


@inline
def set_block(rules: Rules, state: Array, x: int, y: int, z: int, kind: int) -> None:
    """Change a block of the world, unless the table is full. The view says when it is."""
    if y >= rules.blocks.shape[1] or rules.edit_slots == 0:
        return
    slot, key = _slot(rules, state, x, y, z)
    if state[slot] != 0 or has_room_for_edits(rules, world_of(state)):
        world_of(state)["edits"] += state[slot] == 0
        state[slot] = key * 256 + kind
