"""Deciding whether rules can be won, by the cheapest argument that is certain.

Solving for every obstacle and everything on screen is exact but slow, so two bounds come first.
An adversary held to a few of the obstacles is weaker than the real one: if it wins, the game is
lost. A player who heeds two pipes, and flies a run of neighbouring heights alike, is weaker than
the real one: if that player wins, the game is won.
"""

import contextlib
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from botcade.core.types import Array
from botcade.games.flappy.board import BeyondReach, make_board, options, with_lateness
from botcade.games.flappy.rules import Rules
from botcade.games.flappy.solver import Budget, Solution, Solver, fits
from botcade.games.flappy.timeline import Timeline, timeline

DEFAULT_BUDGET = 4_000_000_000
FINENESS = (0, 1, 3, 8)  # of the runs on each try; see `_run_edges`
MOST_SAMPLES = 10_000  # combinations of obstacles in a try at a quick refutation


class Prover:
    """Proofs about one set of rules, for any lateness. They raise `BeyondReach` if unsure."""

    def __init__(self, rules: Rules, budget: Budget, screen: Timeline | None = None) -> None:
        self.rules, self.budget = rules, budget
        self._board = make_board(rules)
        self.screen = screen or timeline(rules)
        self._heights = int(rules.numbers[0]["top_choices"])
        self._beats_extremes: dict[int, bool] = {}

    @cached_property
    def _two_pipes(self) -> Timeline:
        return self.screen if self.screen.sight <= 2 else timeline(self.rules, 2)

    def _menu(self, heights: Array, counts: Array | int = 1) -> Array:
        """Options for these heights, or for the runs that begin at them, of every shape."""
        firsts = np.arange(len(self.rules.hits))[:, None] * self._heights + heights
        counts = np.broadcast_to(counts, firsts.shape)
        return options(self.rules, self._board, firsts.ravel(), counts.ravel())

    def _solver(self, lateness: int, in_view: Timeline, menu: Array) -> Solver:
        return Solver(self.rules, with_lateness(self._board, lateness), in_view, menu, self.budget)

    def _against_extremes(self, lateness: int) -> Solver:
        menu = self._menu(np.unique([0, self._heights - 1]))
        affordable = fits(with_lateness(self._board, lateness), self.screen, len(menu))
        return self._solver(lateness, self.screen, menu if affordable else menu[:1])

    def _against_all(self, lateness: int) -> Iterator[Solver]:
        """The game against every obstacle, for a player who heeds more pipes each time."""
        menu = self._menu(np.arange(self._heights))
        yield self._solver(lateness, self._two_pipes, menu)
        for sight in range(3, self.screen.sight + 1):
            in_view = timeline(self.rules, sight)
            if not fits(with_lateness(self._board, lateness), in_view, len(menu)):
                raise BeyondReach(
                    f"a player who heeds {sight - 1} obstacles at once loses, and the "
                    f"{self.screen.sight} on the screen have too many combinations to solve"
                )
            yield self._solver(lateness, in_view, menu)

    def beats_extremes(self, lateness: int) -> bool:
        """Whether the highest and lowest obstacles can be survived. If not, the game is lost."""
        if lateness not in self._beats_extremes:
            self._beats_extremes[lateness] = self._against_extremes(lateness).wins()
        return self._beats_extremes[lateness]

    def _decide(self, lateness: int) -> tuple[bool, Solver]:
        """Whether the game is won, and the solver that settled it."""
        if not self.beats_extremes(lateness):
            return False, self._against_extremes(lateness)
        for fineness in FINENESS:
            edges = _run_edges(self._heights, fineness)
            if 2 * len(edges) > self._heights:
                break
            runs = self._solver(lateness, self._two_pipes, self._menu(edges[:-1], np.diff(edges)))
            if runs.wins():
                return True, runs
            menu = self._menu(edges[:-1])
            if len(menu) ** self.screen.sight <= MOST_SAMPLES:
                samples = self._solver(lateness, self.screen, menu)
                if not samples.wins():
                    return False, samples
        for solver in self._against_all(lateness):
            if solver.wins():
                return True, solver
        return False, solver

    def winnable(self, lateness: int) -> bool:
        return self._decide(lateness)[0]

    def defence(self, lateness: int) -> Solution:
        """What a bird needs to survive for ever or, failing that, the obstacles in sight."""
        if self.winnable(lateness):
            solutions = (solver.solution() for solver in self._against_all(lateness))
            return next(solution for solution in solutions if solution.won)
        return next(self._against_all(lateness)).hopeful()

    def attack(self, lateness: int) -> Solution:
        """What an adversary needs to kill any bird or, failing that, to punish a mistake."""
        with contextlib.suppress(BeyondReach):
            won, solver = self._decide(lateness)
            if not won:
                return solver.solution()
        return self._against_extremes(lateness).solution()


def _run_edges(heights: int, fineness: int) -> Array:
    """Cut the heights into runs, shortest near the extremes, where the hardest courses are.

    A run is no longer than its distance from an extreme divided by `fineness`.
    """
    longest, half = heights // 6 + 1, [0, 1]
    while 2 * half[-1] < heights:
        length = min(longest, max(1, half[-1] // fineness)) if fineness else longest
        half.append(min(half[-1] + length, (heights + 1) // 2))
    return np.unique([*half, *(heights - edge for edge in half[:-1])])


def first_true(test: Callable[[int], bool], low: int, high: int, step: int = 1) -> int:
    """The least number from `low` to `high` that passes, or `high` + 1. Those above it pass too.

    It strides up from `low`, first by `step`, and then bisects.
    """
    high += 1
    while low < high:
        probe = min(low + step - 1, (low + high) // 2)
        if test(probe):
            high = probe
        else:
            low, step = probe + 1, 2 * step
    return low
