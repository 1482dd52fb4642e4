"""The game's movement and collision as rows of bits.

A set of birds is a row of bits, one for each height, for each phase; a frame's move is a shift.
All phases before the first tap share the last row, as the frame tells them apart. With
`lateness` a phase has further rows, its layers: layer j holds birds with a tap on its way that
will land within j frames.
"""

from typing import NamedTuple

import numpy as np

from botcade.core.jit import inline
from botcade.core.types import Array
from botcade.games.flappy.motion import SUBPIXELS
from botcade.games.flappy.rules import Rules, pixel_row

SIZES = np.dtype(
    [
        (name, np.int64)
        for name in (
            "rows", "layers", "words",
            "set",  # words in a whole set
            "room",  # words of working space for moving a set through time
            "unit", "origin",  # bit b is the height origin + b * unit, in half pixels
            "first", "last", "first_tap",  # the bits of living birds, and of those that can tap
            "ready_row", "speed", "most_up", "most_down", "top_step",
        )
    ]
)  # fmt: skip

# What may come next: one obstacle, or it and those up to `span` bits lower, solved as one.
OPTION = np.dtype([(name, np.int64) for name in ("choice", "shape", "lift", "span")])

_ONE, ALL = np.uint64(1), np.uint64(2**64 - 1)
MOST_BITS = 1 << 28


class BeyondReach(Exception):
    """These rules cannot be solved exactly. The message says why."""


class Board(NamedTuple):
    sizes: Array  # one SIZES record
    moves: Array  # the rules', in bits
    clear: Array  # [shape, column, word]: where the lowest obstacle is missed; add `lift` if higher


def make_board(rules: Rules) -> Board:
    """The board for taps that are never late."""
    numbers = rules.numbers[0]
    if numbers["hits_left"] + rules.hits.shape[1] + numbers["speed"] > numbers["width"] + 1:
        raise BeyondReach("an obstacle can hit the bird before it is on the screen")
    unit = 1 if (rules.moves % SUBPIXELS).any() else SUBPIXELS
    moves = rules.moves.astype(np.int64) // unit
    # Empty words on both sides of a row, so that no shift reads outside it.
    margin = int(np.abs(moves).max()) // 64 + 1
    origin = _highest(rules) // SUBPIXELS * SUBPIXELS - 64 * margin * unit
    last = (int(numbers["lowest"]) - origin) // unit
    words = last // 64 + 1 + margin
    spread = int(numbers["top_step"] * (numbers["top_choices"] - 1))
    heights = origin + unit * np.arange(64 * (words + 2 + spread * SUBPIXELS // unit // 64))
    if len(heights) * rules.hits[..., 0].size > MOST_BITS:
        raise BeyondReach("the field and the obstacles are too large")
    rows = pixel_row(heights) - (numbers["least_top"] + spread + numbers["hits_top"])  # type: ignore[arg-type]
    hit = np.packbits(rules.hits.take(rows, axis=2, mode="clip"), axis=2, bitorder="little")
    values = {
        "rows": numbers["start_phase"] + 1,
        "words": words,
        "unit": unit,
        "origin": origin,
        "first": (_highest(rules) - origin) // unit,
        "last": last,
        "first_tap": max(0, (numbers["highest_tap"] - origin) // unit),
        "ready_row": numbers["ready_phase"],
        "speed": numbers["speed"],
        "most_up": max(0, -moves.min()),
        "most_down": max(0, moves.max()),
        "top_step": numbers["top_step"] * SUBPIXELS // unit,
    }
    sizes = np.array([tuple(values.get(name, 0) for name in SIZES.names or ())], SIZES)
    return with_lateness(Board(sizes, moves, ~hit.view("<u8")), 0)


def _highest(rules: Rules) -> int:
    """No bird above this height has a future."""
    numbers, moves = rules.numbers[0], rules.moves
    if numbers["highest"] > numbers["highest_tap"]:
        return int(numbers["highest"])
    after_tap, opening = np.split(moves, [numbers["start_phase"]])
    rise = min(after_tap[after_tap < 0].sum(), opening[opening < 0].sum())
    if min(after_tap[-1], opening[-1]) >= 0:
        return int(numbers["highest_tap"] + rise)
    # A bird that rises for ever, too high to tap, is lost only if every obstacle is a wall there.
    walls = rules.hits[:, :, 0]
    unbroken = np.abs(np.diff(walls.astype(int), prepend=0, append=0)).sum(axis=1) == 2
    if not (unbroken.all() and walls.sum(axis=1).min() >= numbers["speed"]):
        raise BeyondReach("the bird can rise for ever; raise gravity or set above_ceiling to dies")
    clear_of_detail = (numbers["least_top"] + numbers["hits_top"]) * SUBPIXELS
    return int(min(numbers["highest_tap"], clear_of_detail) + rise)


def with_lateness(board: Board, lateness: int) -> Board:
    sizes = board.sizes.copy()
    size = sizes[0]
    size["layers"] = lateness + 1
    size["set"] = size["rows"] * size["layers"] * size["words"]
    size["room"] = size["set"] + (2 * size["layers"] + 2) * size["words"]
    return board._replace(sizes=sizes)


def options(rules: Rules, board: Board, firsts: Array, counts: Array | int = 1) -> Array:
    """An option for each run of `counts` choices, of one shape, that begins at `firsts`."""
    size, heights = board.sizes[0], rules.numbers[0]["top_choices"]
    made = np.empty(len(firsts), OPTION)
    made["choice"], made["shape"] = firsts, firsts // heights
    made["lift"] = (heights - 1 - firsts % heights) * size["top_step"]
    made["span"] = (counts - 1) * size["top_step"]
    return made


@inline
def word(words: Array, at: int) -> np.uint64:
    return words[np.uint64(at)]  # unsigned, which spares a test for a negative index


@inline
def shifted(words: Array, at: int, by: int) -> np.uint64:
    """The 64 bits that begin `by` bits after the start of words[at]."""
    at, bits = at + (by >> 6), np.uint64(by & 63)
    return (word(words, at) >> bits) | ((word(words, at + 1) << _ONE) << (np.uint64(63) - bits))


@inline
def from_bit(first: int, at: int) -> np.uint64:
    """Word `at` of a row in which every bit from `first` on is set."""
    return np.uint64(0) if first >= 64 * at + 64 else ALL << np.uint64(max(0, first - 64 * at))


@inline
def holds(board: Board, words: Array, row_at: int, y: int) -> bool:
    """Whether the row that begins at words[row_at] holds the height `y`."""
    size = board.sizes[0]
    bit = (y - size["origin"]) >> (size["unit"] - 1)
    if not size["first"] <= bit <= size["last"]:
        return False
    return bool((word(words, row_at + (bit >> 6)) >> np.uint64(bit & 63)) & _ONE)


@inline
def row_of(board: Board, phase: int, layer: int) -> int:
    """Where in a set a phase's row begins."""
    size = board.sizes[0]
    return (min(phase, size["rows"] - 1) * size["layers"] + layer) * size["words"]
