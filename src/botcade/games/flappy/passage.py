"""Moving a set of birds through one stage of the course, backwards or forwards."""

from typing import NamedTuple

import numpy as np

from botcade.core.jit import helper, inline
from botcade.core.types import Array, Record
from botcade.games.flappy.board import ALL, Board, from_bit, shifted, word


class _Room(NamedTuple):
    """The parts of a working space of `room` words."""

    birds: Array  # a set
    lasting: Array  # a copy of its last two phases, which lead to themselves
    free: Array  # a row: the heights at which a bird is alive on this frame
    tapping: Array  # a row: the heights at which a tap on this frame matters


@inline
def _room_in(board: Board, work: Array) -> _Room:
    size = board.sizes[0]
    rows_at, end = size["room"] - 2 * size["words"], size["room"]
    free, tapping = work[rows_at : end - size["words"]], work[end - size["words"] : end]
    return _Room(work[: size["set"]], work[size["set"] : rows_at], free, tapping)


@inline
def _glide(board: Board, row: int, frame: int) -> int:
    """The move of a bird in this row that does not tap on this frame."""
    untapped = board.sizes[0]["rows"] - 1
    if row == untapped:
        return board.moves[min(untapped + frame + 1, len(board.moves) - 1)]
    return board.moves[np.uint64(min(row + 1, untapped - 1))]


@inline
def _free(board: Board, stage: Record, option: Record, frame: int, at: int) -> np.uint64:
    """Word `at` of the row of heights at which a bird is alive, `frame` frames into a stage."""
    size = board.sizes[0]
    column = stage["column"] - frame * size["speed"]
    free = from_bit(size["first"], at) & ~from_bit(size["last"] - option["span"] + 1, at)
    if 0 <= column < board.clear.shape[1]:
        free &= shifted(board.clear[option["shape"], column], at, option["lift"])
    return free


@inline
def _mark_heights(
    board: Board, stage: Record, option: Record, frame: int, room: _Room, start: int, stop: int
) -> tuple[int, int]:
    """Fill words `start` to `stop` of `free`, and of `tapping` with where a tap lands and wins.

    Returns the first and the last word with a free height.
    """
    first_free, last_free = board.sizes[0]["words"], -1
    for at in range(start, stop):
        free = _free(board, stage, option, frame, at)
        tapped = shifted(room.birds, at, board.moves[0]) & from_bit(board.sizes[0]["first_tap"], at)
        room.free[np.uint64(at)], room.tapping[np.uint64(at)] = free, tapped & free
        if free:
            first_free, last_free = min(first_free, at), at
    return first_free, last_free


@inline
def _step_phase_back(
    board: Board, room: _Room, row: int, move: int, after: Array, after_at: int,
    start: int, stop: int,
) -> None:  # fmt: skip
    """Make words `start` to `stop` of a phase from the one that follows it, at after[after_at].

    A bird wins if it can glide to a winner, or press: a tap on its way must win if it lands now,
    and if it is a frame later still.
    """
    size = board.sizes[0]
    words, phase_words = size["words"], size["layers"] * size["words"]
    here, ready = row * phase_words, ALL if row >= size["ready_row"] else np.uint64(0)
    at = start
    while at < stop:  # A `for` would be vectorised, which slows a loop this short.
        landing = word(room.tapping, at) & ready
        pressed, layer = landing, words
        while layer < phase_words:
            room.birds[np.uint64(here + layer + at)] = pressed
            pressed = landing & shifted(after, after_at + layer + at, move)
            layer += words
        glided = shifted(after, after_at + at, move) & word(room.free, at)
        room.birds[np.uint64(here + at)] = glided | pressed
        at += 1


@inline
def _step_back(board: Board, room: _Room, frame: int, rows: int, start: int, stop: int) -> None:
    """Turn the first `rows` phases into the winners a frame earlier, in place."""
    size = board.sizes[0]
    phase_words, passing = size["layers"] * size["words"], size["rows"] - 2
    for at in range(len(room.lasting)):
        room.lasting[np.uint64(at)] = word(room.birds, passing * phase_words + at)
    for row in range(min(rows, passing)):
        move, after_at = board.moves[np.uint64(row + 1)], (row + 1) * phase_words
        _step_phase_back(board, room, row, move, room.birds, after_at, start, stop)
    for row in range(passing, rows):
        move, after_at = _glide(board, row, frame), (row - passing) * phase_words
        _step_phase_back(board, room, row, move, room.lasting, after_at, start, stop)


@helper
def rewind(
    board: Board, stage: Record, option: Record, work: Array, since: int, landings: Array,
    landings_only: bool,
) -> int:  # fmt: skip
    """Turn the birds that win at a stage's end into those that win `since` frames into it.

    The set is at the start of `work`. If `landings` has room, it gets a row for each frame: the
    heights at which a tap may land. `landings_only` is quicker, and leaves the set unfinished.
    Returns the number of words worked on.
    """
    size, room = board.sizes[0], _room_in(board, work)
    rows, words, effort = size["rows"], size["words"], size["set"]
    # All winners lie between these heights, and so in these words; the rest are left alone.
    high, low = size["first"], size["last"]
    begin, end = high >> 6, (low >> 6) + 1
    for at in range(begin, end):
        free = _free(board, stage, option, stage["frames"], at)
        for row in range(rows * size["layers"]):
            work[np.uint64(row * words + at)] &= free

    for frame in range(stage["frames"] - 1, since - 1, -1):
        high = max(high - size["most_down"], size["first"])
        low = min(low + size["most_up"], size["last"])
        first_free, last_free = _mark_heights(
            board, stage, option, frame, room, min(begin, high >> 6), max(end, (low >> 6) + 1)
        )
        high, low = max(high, 64 * first_free), min(low, 64 * last_free + 63)
        if high > low:
            high = low = 64 * begin
        # What the last frame left outside the new bounds has to be cleared as well.
        start, stop = min(begin, high >> 6), max(end, (low >> 6) + 1)
        begin, end = high >> 6, (low >> 6) + 1
        for at in range(words if len(landings) else 0):
            landings[frame * words + at] = room.tapping[at] if start <= at < stop else np.uint64(0)
        # No landing depends on a bird whose last tap came before the stage began.
        needed = min(rows - 1, frame) if landings_only else rows
        _step_back(board, room, stage["frame"] + frame, needed, start, stop)
        effort += rows * size["layers"] * (stop - start + 1)
    return effort


@helper
def survivors(board: Board, stage: Record, option: Record, alive: Array, work: Array) -> None:
    """Fill `alive`, a row for each phase, with every bird that can be alive at a stage's end."""
    size, room = board.sizes[0], _room_in(board, work)
    rows, words = size["rows"], size["words"]
    begin, end = size["first"] >> 6, (size["last"] >> 6) + 1
    for at in range(words):
        free = _free(board, stage, option, 0, at)
        for row in range(rows):
            alive[row * words + at] = free
        room.tapping[at] = 0
    for frame in range(stage["frames"]):
        for at in range(begin, end):
            anywhere = np.uint64(0)
            for row in range(rows):
                anywhere |= word(alive, row * words + at)
            room.tapping[at], room.free[at] = anywhere, _free(board, stage, option, frame + 1, at)
        for at in range(2 * words):
            room.lasting[at] = alive[(rows - 2) * words + at]
        for row in range(rows - 1, -1, -1):  # Each phase is made from the one before, in place.
            move = -_glide(board, row - (row < rows - 1), stage["frame"] + frame)
            for at in range(begin, end):
                if row == rows - 1:
                    came = shifted(room.lasting, words + at, move)
                elif row == 0:
                    came = shifted(room.tapping, at, -board.moves[0])
                else:
                    came = shifted(alive, (row - 1) * words + at, move)
                    if row == rows - 2:
                        came |= shifted(room.lasting, at, move)
                alive[np.uint64(row * words + at)] = came & word(room.free, at)
