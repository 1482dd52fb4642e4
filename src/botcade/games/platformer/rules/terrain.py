"""From a level's rows of text to the tiles, markers and numbers that the kernels read."""

from typing import NamedTuple

import numpy as np

from botcade.core.types import Array

TILE = 16  # pixels
TICK_MS = 30

# From COIN on, a tile can change once: coins and bricks vanish, and blocks become USED.
(
    EMPTY, BACKDROP, PLATFORM, GROUND, STAIR, USED, PIPE, CANNON, CANNON_BASE,
    COIN, BRICK, COIN_BLOCK, COIN_BRICK, POWER_BLOCK, POWER_BRICK, LIFE_BRICK,
    HIDDEN_COIN, HIDDEN_LIFE,
) = range(18)  # fmt: skip

# Sets of tiles, one bit each: what stops a probe to the side, upwards and downwards.
SOLID = sum(1 << tile for tile in range(GROUND, HIDDEN_COIN) if tile != COIN)
CEILING = SOLID | 1 << HIDDEN_COIN | 1 << HIDDEN_LIFE
FLOOR = SOLID | 1 << PLATFORM

(
    PLAYER, GOOMBA, GREEN_KOOPA, RED_KOOPA, SPIKY, PLANT, SHELL, BULLET,
    MUSHROOM, LIFE_MUSHROOM, FLOWER, FIREBALL,
) = range(12)  # fmt: skip
WINGED = 8  # added to a walker's kind in a marker

# A cell holds its tile, then its enemy marker, then the number of its bit among the edits.
TILE_MASK, MARKER_SHIFT, MARKER_MASK, EDIT_SHIFT = 31, 5, 15, 9

_TILES = {
    "-MFgEGkKrRyY": EMPTY, "|": BACKDROP, "%": PLATFORM, "X": GROUND, "#": STAIR,
    "D": USED, "<>[]tT": PIPE, "B*": CANNON, "b": CANNON_BASE, "o": COIN, "S": BRICK,
    "Q!": COIN_BLOCK, "C": COIN_BRICK, "?@": POWER_BLOCK, "U": POWER_BRICK, "L": LIFE_BRICK,
    "2": HIDDEN_COIN, "1": HIDDEN_LIFE,
}  # fmt: skip
_MARKERS = {
    "gE": GOOMBA, "k": GREEN_KOOPA, "r": RED_KOOPA, "y": SPIKY, "G": GOOMBA + WINGED,
    "K": GREEN_KOOPA + WINGED, "R": RED_KOOPA + WINGED, "Y": SPIKY + WINGED,
}  # fmt: skip
CHARACTERS = "".join(_TILES)
_FLOOR_CHARACTERS = "X#@!BCQ<>[]?SUD%tT"  # those on which an unmarked start or exit is put
_FLAGPOLE_ROWS = 11
_CROWD_COLUMNS = 96  # four times the width in which bodies stay alive


def _table(values: dict[str, int]) -> Array:
    table = np.zeros(256, np.int32)
    for characters, value in values.items():
        table[list(characters.encode())] = value
    return table


_CELL_OF = _table(_TILES) | _table(_MARKERS) << MARKER_SHIFT
# The most bodies that one character accounts for: a koopa and its shell briefly coexist.
_BODIES_OF = _table({"gEGyYT?@UL1": 1, "kKrR": 2, "B*": 3})


class Rules(NamedTuple):
    cells: Array  # [column, row]
    start_column: int
    start_row: int
    exit_column: int
    exit_row: int
    mode: int
    milliseconds: int  # on the clock at the start; 0 for no clock
    capacity: int  # bodies at once, the player included
    edit_words: int
    patience: int  # steps without new ground that end an episode; 0 for no limit
    wall_slip: bool


def place_of(rows: list[str], marker: str, column: int) -> tuple[int, int]:
    """The cell of the last `marker`, or else the one on the lowest floor of `column`."""
    for row in reversed(range(len(rows))):
        if marker in rows[row]:
            return rows[row].rindex(marker), row
    on_floor = False
    for row in reversed(range(len(rows))):
        if rows[row][column] in _FLOOR_CHARACTERS:
            on_floor = True
        elif on_floor:
            return column, row
    return column, -1


def flagpole_top(exit_row: int) -> int:
    return max(1, exit_row - _FLAGPOLE_ROWS)


def _is_left_half(line: str, column: int) -> bool:
    """Whether a pipe letter is the left half of a pipe two tiles wide."""
    first = len(line[:column].rstrip("tT"))
    if first == column and 0 < column < len(line) - 1 and line[column + 1] not in "tT":
        return False
    paired_with_bracket = first > 0 and line[first - 1] in "<["
    return (column - first + paired_with_bracket) % 2 == 0


def _capacity(letters: Array) -> int:
    """Room for all that a level holds or, in a long one, for all in its most crowded stretch."""
    bodies = _BODIES_OF.take(letters).sum(1)
    # A cannon in an edge column also fires from each column in view beyond that edge.
    bodies[0] *= 2
    bodies[-1] *= max(3, 19 - len(bodies))
    total = np.cumsum(bodies)
    total[_CROWD_COLUMNS:] -= total[:-_CROWD_COLUMNS].copy()
    return int(total.max()) + 16


def make_rules(
    rows: list[str], mode: int, seconds: float, patience: int = 0, wall_slip: bool = False
) -> Rules:
    """`rows` are equally long, and hold only CHARACTERS."""
    letters = np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), -1).T.copy()
    cells = _CELL_OF.take(letters)
    if (stars := letters == ord("*")).any():
        for rise in (1, 2):
            cells[:, rise:][stars[:, rise:] & stars[:, :-rise]] = CANNON_BASE
    for place in np.flatnonzero(letters == ord("T")).tolist():
        column, row = divmod(place, len(rows))
        if (row == 0 or rows[row - 1][column] not in "tT") and _is_left_half(rows[row], column):
            cells[column, row] |= PLANT << MARKER_SHIFT

    exit_column, exit_row = place_of(rows, "F", len(cells) - 1)
    top = flagpole_top(exit_row)
    cells[exit_column, top : max(top, exit_row) + 1] &= ~TILE_MASK

    changeable = np.flatnonzero(cells & TILE_MASK >= COIN)
    cells.reshape(-1)[changeable] |= np.arange(len(changeable), dtype=np.int32) << EDIT_SHIFT
    milliseconds = max(1, round(1000 * seconds)) if seconds else 0
    return Rules(
        cells, *place_of(rows, "M", 0), exit_column, exit_row, mode, milliseconds,
        _capacity(letters), -(-len(changeable) // 64), patience, wall_slip,
    )  # fmt: skip


def tiles_of(rules: Rules) -> Array:
    """The tile in each [column, row] at the start."""
    return rules.cells & TILE_MASK


def markers_of(rules: Rules) -> Array:
    return rules.cells >> MARKER_SHIFT & MARKER_MASK


def among(tiles: Array, chosen: int) -> Array:
    """Which tiles are in a set such as SOLID."""
    return chosen >> tiles & 1 == 1
