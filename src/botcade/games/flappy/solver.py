"""The exact solver: which birds survive for ever, whatever obstacles come?

The answer is a greatest fixed point. Start from every bird, step backwards through the stages,
and keep a bird only if it wins whichever obstacle appears, until nothing changes.

A stage has a set for each combination of known obstacles, numbered with the oldest as the most
significant digit.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from botcade.core.jit import helper, inline, kernel
from botcade.core.types import Array, Record
from botcade.games.flappy.board import ALL, BeyondReach, Board, holds, row_of, shifted, word
from botcade.games.flappy.passage import rewind, survivors
from botcade.games.flappy.rules import PICKS, Rules
from botcade.games.flappy.timeline import Timeline

MOST_WORDS = 1 << 25  # in all the sets that one solution keeps: 256 MB
HARDEST = 8  # how many goals wait, in case a harder one makes them needless
STAGE_EFFORT = 20_000  # what a call from Python is worth, in words


@dataclass
class Budget:
    """Words of bits that may still be worked on. Each takes about a nanosecond."""

    left: int

    def spend(self, effort: int) -> None:
        self.left -= effort
        if self.left < 0:
            raise BeyondReach("the search's budget of nodes ran out")


class Solution(NamedTuple):
    won: bool
    board: Board
    timeline: Timeline
    options: Array
    # goals[lap][stage]: the winners at that stage's end. If the game is lost there are several
    # laps of the repeating stages, and a bird outside these sets does not outlive the last.
    goals: list[list[Array]]


class _Space(NamedTuple):
    """The solver's working memory."""

    work: Array  # for moving a set through a stage
    alive: Array  # the birds that can be alive at the stage's end, a row for each phase
    waiting: Array  # up to HARDEST goals, cut down to the words in which birds are alive


@inline
def _within(goals: Array, inner: int, outer: int, length: int) -> bool:
    at = 0
    while at < length and not word(goals, inner + at) & ~word(goals, outer + at):
        at += 1
    return at == length


@helper
def _erode(board: Board, goal: Array, span: int, eroded: Array) -> None:
    """Keep the birds that would also be in the goal any number of steps lower, up to `span`."""
    size = board.sizes[0]
    words, done = size["words"], 0
    for at in range(size["set"]):
        eroded[at] = goal[at]
    while done < span:
        by = min(done + size["top_step"], span - done)
        inside = max(0, words - 1 - (by >> 6))
        for row_at in range(0, size["set"], words):
            for at in range(words):
                lower = shifted(eroded, row_at + at, by) if at < inside else np.uint64(0)
                eroded[np.uint64(row_at + at)] &= lower
        done += by


@helper
def _trim(
    board: Board, goal: Array, by: int, alive: Array, begin: int, end: int, trimmed: Array
) -> None:
    """Write words `begin` to `end` of each row of a goal, moved `by` bits, if they are `alive`."""
    size = board.sizes[0]
    words, out = size["words"], 0
    first, last = max(begin, -(by >> 6)), min(end, words - 1 - (by >> 6))
    for row in range(size["rows"]):
        for layer in range(size["layers"]):
            row_at = (row * size["layers"] + layer) * words
            at = begin
            while at < end:
                moved = shifted(goal, row_at + at, by) if first <= at < last else np.uint64(0)
                trimmed[np.uint64(out)] = moved & word(alive, row * words + at)
                at, out = at + 1, out + 1


@helper
def _meet(
    board: Board, stage: Record, option: Record, trimmed: Array, begin: int, end: int,
    work: Array, winners: Array,
) -> int:  # fmt: skip
    """Keep only those `winners` that can reach a trimmed goal."""
    words = board.sizes[0]["words"]
    for at in range(len(winners)):
        work[at] = 0
    for row in range(len(winners) // words):
        for at in range(begin, end):
            work[row * words + at] = trimmed[row * (end - begin) + at - begin]
    effort = rewind(board, stage, option, work, 0, work[:0], False)
    for at in range(len(winners)):
        winners[at] &= work[at]
    return effort


@helper
def _band(board: Board, alive: Array) -> tuple[int, int]:
    """The range of words in which any row has a bird."""
    size = board.sizes[0]
    begin, end = (size["last"] >> 6) + 1, size["first"] >> 6
    for at in range(size["first"] >> 6, (size["last"] >> 6) + 1):
        for row in range(size["rows"]):
            if alive[row * size["words"] + at]:
                begin, end = min(begin, at), at + 1
    return begin, max(begin, end)


@helper
def _enqueue(waiting: Array, count: int, length: int) -> int:
    """Take in the goal that follows `count` others, and return how many there then are.

    A bird that can reach a goal can reach any that contains it, so only the hardest are kept.
    """
    fresh, kept = count * length, 0
    for other in range(count):
        if _within(waiting, other * length, fresh, length):
            return count
    for other in range(count + 1):
        if other == count or not _within(waiting, fresh, other * length, length):
            for at in range(length if kept < other else 0):
                waiting[np.uint64(kept * length + at)] = word(waiting, other * length + at)
            kept += 1
    return kept


@inline
def _win_whatever_appears(
    board: Board, stage: Record, option: Record, options: Array, goals: Array, space: _Space,
    winners: Array,
) -> int:  # fmt: skip
    """Fill `winners` with the birds that can pass `option` and reach each one of `goals`.

    There is a goal for each of the `options` that may appear, or one for them all.
    """
    size = board.sizes[0]
    for at in range(size["set"]):
        winners[at] = space.alive[at] = ALL
    if len(goals) > 2:  # Goals that differ only in birds that cannot be alive are then one.
        survivors(board, stage, option, space.alive, space.work)
    begin, end = _band(board, space.alive)
    length, count, effort = size["rows"] * size["layers"] * (end - begin), 0, 0
    for new in range(len(goals)):
        goal, span = goals[new], options[new]["span"] if stage["reveals"] else 0
        # From one run of heights to the next, the bird must do for every offset between them.
        if stage["reveals"] and span + option["span"]:
            _erode(board, goal, span + option["span"], space.work)
            goal = space.work
        _trim(board, goal, -span, space.alive, begin, end, space.waiting[count * length :])
        count = _enqueue(space.waiting, count, length)
        effort += 2 * length + 16
        while count == HARDEST or (count and new == len(goals) - 1):
            count -= 1
            hard_goal = space.waiting[count * length :]
            effort += _meet(board, stage, option, hard_goal, begin, end, space.work, winners)
    return effort


@inline
def _is_empty(birds: Array) -> bool:
    anyone = np.uint64(0)
    for at in range(len(birds)):
        anyone |= birds[at]
    return not anyone


@kernel
def _solve_stage(
    board: Board, stages: Array, index: int, options: Array, goals: Array, winners: Array,
    space: _Space, budget: int, stop_if_lost: bool,
) -> tuple[int, bool]:  # fmt: skip
    """Fill `winners`, the sets from before a stage's obstacle appears.

    Returns the effort, and whether it stopped at obstacles that no bird survives.
    """
    stage, effort = stages[index], 0
    appearing = len(options) if stage["reveals"] else 1
    for known in range(len(winners)):
        # What appears is the last digit of the goal's number, and what is passed is the first.
        passed = options[known * appearing // len(options) ** (stage["known"] - 1)]
        first = known * appearing % len(goals)
        effort += _win_whatever_appears(
            board, stage, passed, options, goals[first : first + appearing], space, winners[known]
        )
        if effort > budget or (stop_if_lost and _is_empty(winners[known])):
            return effort, True
    return effort, False


def _set_counts(timeline: Timeline, options: int) -> list[int]:
    """How many sets each stage begins with, before its obstacle appears."""
    stages = timeline.stages
    digits = stages["known"] - stages["reveals"] - (stages["pipe"] < 0)
    return [options**digit for digit in digits.tolist()]


def fits(board: Board, timeline: Timeline, options: int) -> bool:
    """Whether the sets for this many options are few enough to keep."""
    if options > 1 and timeline.sight >= PICKS - 1:
        return False
    return 2 * sum(_set_counts(timeline, options)) * int(board.sizes[0]["set"]) <= MOST_WORDS


class _Lost(Exception):
    pass


@dataclass
class Solver:
    """Solves the game in which each obstacle is one of `options`.

    Options with a span need a timeline whose sight is 2 at most.
    """

    rules: Rules
    board: Board
    timeline: Timeline
    options: Array
    budget: Budget

    def __post_init__(self) -> None:
        if not fits(self.board, self.timeline, len(self.options)):
            raise BeyondReach("there are too many combinations of obstacles and heights")
        size = self.board.sizes[0]
        if size["set"] * self.timeline.stages["frames"].max() > self.budget.left:
            self.budget.spend(self.budget.left + 1)  # a kernel cannot stop within one stage
        self._counts = _set_counts(self.timeline, len(self.options))
        self._space = _Space(
            *(np.zeros(sets * size["room"], np.uint64) for sets in (1, 1, HARDEST))
        )
        self._everyone = np.full((1, size["set"]), ALL)

    def wins(self) -> bool:
        try:
            return self.solution(stop_if_lost=True).won
        except _Lost:
            return False

    def solution(self, stop_if_lost: bool = False) -> Solution:
        laps, winners = self._laps(stop_if_lost)
        once: list[Array] = []
        for stage in reversed(range(self.timeline.opening)):
            once.insert(0, winners)
            winners = self._before(stage, winners, stop_if_lost)
        numbers = self.rules.numbers[0]
        start = row_of(self.board, numbers["start_phase"], 0)
        won = holds(self.board, winners[0], start, numbers["start_y"])
        goals = [once + lap for lap in (laps[:1] if won else laps)]
        return Solution(won, self.board, self.timeline, self.options, goals)

    def hopeful(self) -> Solution:
        """For a game that is not won: goals that heed the obstacles in sight and no others."""
        stages, goals = self.timeline.stages, [self._everyone]
        for stage in reversed(range(1, len(stages))):
            in_view = not stages[stage]["reveals"]
            goals.insert(0, self._before(stage, goals[0], False) if in_view else self._everyone)
        goals[-1] = goals[self.timeline.opening - 1]  # both lead to the start of a lap
        return Solution(False, self.board, self.timeline, self.options, [goals])

    def _laps(self, stop_if_lost: bool) -> tuple[list[list[Array]], Array]:
        """The goals of each lap, earliest first, and the birds that survive them all."""
        opening, laps = self.timeline.opening, list[list[Array]]()
        winners, kept = self._everyone, 0
        while kept < 2 * MOST_WORDS:
            lap: list[Array] = []
            after_lap = winners
            for stage in reversed(range(opening, len(self.timeline.stages))):
                if laps and np.array_equal(winners, laps[0][stage - opening]):
                    # From here back, this lap would only repeat the last.
                    return [laps[0][: stage - opening + 1] + lap, *laps], after_lap
                lap.insert(0, winners)
                winners = self._before(stage, winners, stop_if_lost)
                kept += winners.size
            laps.insert(0, lap)
        raise BeyondReach("the sets of winning birds settle too slowly")

    def _before(self, stage: int, goals: Array, stop_if_lost: bool) -> Array:
        winners = np.empty((self._counts[stage], goals.shape[1]), np.uint64)
        effort, lost = _solve_stage(
            self.board, self.timeline.stages, stage, self.options, goals, winners,
            self._space, self.budget.left, stop_if_lost,
        )  # fmt: skip
        self.budget.spend(effort + STAGE_EFFORT)
        if lost:
            raise _Lost
        return winners
