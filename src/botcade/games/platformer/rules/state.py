"""The layout of a state: 64-bit words that hold the world, the bodies and the terrain's edits.

    | WORLD | BODY 0: the player | BODY 1 | ... | room for more bodies | edits, one bit a tile |

Bodies move from the highest index down, so the newest goes first and the player last.
"""

from typing import Any

import numpy as np

from botcade.core.internals.memory import record_reader
from botcade.core.jit import inline
from botcade.core.types import Array, Record
from botcade.games.platformer.rules.terrain import (
    BRICK,
    COIN,
    EDIT_SHIFT,
    EMPTY,
    TILE_MASK,
    USED,
    Rules,
)

F: Any = np.float32

RUNNING, WON, LOST, TIMED_OUT = range(4)
SMALL, LARGE, FIRE = range(3)
LEFT, RIGHT, DOWN, SPEED, JUMP = (1 << button for button in range(5))
NO_WINGS, FLYING, CLIPPED = range(3)

WORLD = np.dtype([
    ("tick", "i4"), ("milliseconds", "i4"),
    ("bodies", "i4"),  # in the list
    ("newcomers", "i2"),  # made in this tick; they wait behind the list
    ("idle", "i2"),  # steps since it last gained ground
    ("coins", "i4"), ("kills", "i4"), ("lives", "u2"),
    ("wall_slip", "?"),  # the setting
    ("diverged", "?"),  # whether a tick so far would have gone otherwise with the other setting
    ("furthest", "f4"),  # the player's greatest x
    ("camera_x", "f4"), ("camera_y", "f4"),
    ("status", "i1"), ("mode", "i1"), ("freeze", "i1"), ("invulnerable", "i1"),
    ("jump", "i1"),  # ticks of lift left while the button stays down
    ("may_jump", "?"), ("may_shoot", "?"), ("ducking", "?"),
    ("was_on_ground", "?"), ("fireballs", "i1"),
    ("revealed", "i2"),  # hidden blocks
    ("capacity", "i4"),  # for bodies
])  # fmt: skip
BODY = np.dtype([
    ("x", "f4"), ("y", "f4"), ("vx", "f4"), ("vy", "f4"), ("height", "f4"),
    ("origin", "i4"),  # 1 + the flat index of the cell whose marker made it; otherwise 0
    ("kind", "i1"), ("facing", "i1"), ("wings", "i1"),
    ("timer", "i2"),  # a plant's wait, or how far an item has come out of its block
    ("alive", "?"), ("on_ground", "?"), ("armed", "?"),
])  # fmt: skip
WORLD_WORDS, BODY_WORDS = WORLD.itemsize // 8, BODY.itemsize // 8

_world_at = record_reader(WORLD)
body_at = record_reader(BODY, WORLD_WORDS)  # body_at(state, index) -> a BODY record


@inline
def world_of(state: Array) -> Record:
    return _world_at(state, 0)


def state_words(rules: Rules) -> int:
    return WORLD_WORDS + BODY_WORDS * rules.capacity + rules.edit_words


def worlds(states: Array) -> Array:
    """For Python: the WORLD record of each of states[..., :]."""
    return states[..., :WORLD_WORDS].view(WORLD)[..., 0]


def is_state(rules: Rules, state: Array) -> bool:
    """Whether kernels can step this array on this level and stay inside it."""
    if state.shape != (state_words(rules),) or state.dtype != np.uint64:
        return False
    world = worlds(state)
    return bool(
        0 < world["bodies"] <= world["capacity"] == rules.capacity and not world["newcomers"]
    )


def players(states: Array) -> Array:
    """For Python: the player's BODY record in each of states[..., :]."""
    return states[..., WORLD_WORDS : WORLD_WORDS + BODY_WORDS].view(BODY)[..., 0]


def others(state: Array) -> Array:
    """For Python: one state's enemies and items, in the order in which they move."""
    end = WORLD_WORDS + BODY_WORDS * int(worlds(state)["bodies"])
    return state[WORLD_WORDS:end].view(BODY)[:0:-1]


@inline
def cell_of(coordinate: float) -> int:
    """Rounds towards zero, so the first column and row also cover -16 to 0."""
    return int(coordinate * F(1 / 16))


@inline
def tile_at(cells: Array, state: Array, column: int, row: int) -> int:
    """A tile as it is now. The edge columns repeat without end; above and below is nothing."""
    if row < 0 or row >= cells.shape[1]:
        return EMPTY
    cell = int(cells[max(0, min(column, len(cells) - 1)), row])
    tile = cell & TILE_MASK
    if tile >= COIN:
        edit = cell >> EDIT_SHIFT
        if state[len(state) - 1 - (edit >> 6)] & (np.uint64(1) << np.uint64(edit & 63)):
            return EMPTY if tile <= BRICK else USED
    return tile


@inline
def use_up(cells: Array, state: Array, column: int, row: int) -> None:
    """Take a coin, break a brick or empty a block, if it is inside the level."""
    if 0 <= column < len(cells):
        edit = cells[column, row] >> EDIT_SHIFT
        state[len(state) - 1 - (edit >> 6)] |= np.uint64(1) << np.uint64(edit & 63)


def tiles_now(rules: Rules, state: Array, columns: slice) -> Array:
    """For Python: the tiles [column, row] of some columns, as they are in `state`."""
    rows = rules.cells.shape[1]
    tiles = rules.cells[columns] & TILE_MASK
    for place in np.flatnonzero(tiles >= COIN).tolist():
        column, row = divmod(place, rows)
        tiles[column, row] = tile_at(rules.cells, state, columns.start + column, row)
    return tiles
