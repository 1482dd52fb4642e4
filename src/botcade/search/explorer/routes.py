"""Looking for a way to win, by three searches that share one budget.

The exact search covers every state, and so gives a shortest route or a proof that there is none.
The merged search covers cells of near states, finer each time. The beam follows only the states
that are nearest the goal, best rewarded or newest, more of them each time.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.search.explorer.expansion import Grain
from botcade.search.explorer.merging import COARSEST, SAMPLE, Novelty, Survey
from botcade.search.explorer.space import StateSpace
from botcade.search.explorer.walk import Walk, storage_for

EXACT_SHARE = 0.75  # of the budget goes first to the exact search, if it has a hope
PROBE_MOVES = 100_000  # are tried first even if it has not
LONGEST_HOLD = 8  # steps of one move, at most, to leave a cell
FINEST = 12  # halvings of the coarsest cell
FIRST_BEAM, BEAM_GROWTH, BEAM_GRAIN = 16, 4, 2
# What a state of each counts for, beside one of the merged search, once they take turns.
EXACT_COST, BEAM_COST = 3, 4


@dataclass
class Outcome:
    actions: Array | None = None  # [step, :] of a route that wins
    states: int = 0
    exact: bool = False  # the route is a shortest one, or else there is none
    exhausted: bool = False  # a search ran out of states
    grains: int = 0  # how many were covered whole by the merged search
    out_of_steps: bool = False  # the exact search met the limit on an episode's steps
    out_of_memory: bool = False


class _ReadsReward(dict[str, Array]):
    """Metrics that note whether anything looks at the reward."""

    was_read = False

    def __getitem__(self, name: str) -> Array:
        self.was_read |= name == "reward"
        return super().__getitem__(name)

    def get(self, name: Any, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


class RouteSearch:
    def __init__(self, space: StateSpace, start: Array, nodes: int) -> None:
        self._space, self._start, self._nodes = space, start, nodes
        self._storage = storage_for(space)
        self._survey = Survey(self._storage.numbers)
        self._outcome, self._is_settled = Outcome(), False
        self._by_steps = space.timed
        metrics = _ReadsReward(space.game.metrics(start[None]), reward=np.zeros(1))
        if space.game.succeeded(metrics) is None:
            raise InputError(
                f"{space.game.name} does not say what a win is, so there is nothing to check; "
                "a game file does with a function succeeded(metrics)"
            )
        self._by_reward = metrics.was_read if space.rewarded is None else space.rewarded
        # Whether some state would count as a win if only the episode ended there.
        self._may_win_by_waiting = False

    def run(self) -> Outcome:
        exact, outcome = self._exact(), self._outcome
        probe = PROBE_MOVES if self._space.game.compiled else PROBE_MOVES / 20
        self._follow(exact, min(probe / len(self._space.moves), self._nodes / 4))
        if not self._is_settled and self._has_hope():
            self._follow(exact, EXACT_SHARE * self._nodes)
        # Each search yields the states that it has just visited; the one with fewest goes next.
        spent = {self._merged(): 0, self._beams(): 0, exact: EXACT_COST * outcome.states}
        while spent and not self._is_settled and outcome.states < self._nodes:
            search = min(spent, key=spent.__getitem__)
            try:
                spent[search] += next(search)
            except StopIteration:
                del spent[search]
        return outcome

    def _follow(self, search: Iterator[int], states: float) -> None:
        for _ in search:
            if self._is_settled or self._outcome.states >= states:
                break

    def _has_hope(self) -> bool:
        """Whether the exact search is likely to finish, or to be the first to find a route."""
        space = self._space
        is_guided = space.merge_key or space.distance or not space.has_every_move
        is_timed = self._by_steps or self._may_win_by_waiting
        return not (is_guided or is_timed or self._survey.has_fractions())

    def _walk(self, grain: Grain, by_steps: bool) -> Walk:
        self._outcome.states += self._outcome.states < self._nodes
        return Walk(
            self._space, self._storage, grain, self._start, self._space.game.max_steps,
            by_steps=by_steps, by_reward=self._by_reward,
        )  # fmt: skip

    def _wins(self, rows: Array) -> Array:
        game = self._space.game
        wins = game.succeeded(game.metrics(rows["state"]) | {"reward": rows["earned"]})
        return np.flatnonzero(wins)  # type: ignore[arg-type]

    def _advance(self, walk: Walk) -> tuple[int, bool]:
        """Take one layer. Returns the states visited, and whether an episode ran out of steps."""
        outcome, before, out_of_steps = self._outcome, walk.visited.count, False
        for endings in walk.advance(before + self._nodes - outcome.states):
            out_of_steps |= int(endings["steps"].max()) >= self._space.game.max_steps
            if len(wins := self._wins(endings)):
                outcome.actions, self._is_settled = walk.actions_to(endings[wins[0]]), True
                break
        outcome.states += walk.visited.count - before
        return walk.visited.count - before, out_of_steps

    def _exact(self) -> Iterator[int]:
        outcome, storage, by_steps = self._outcome, self._storage, self._by_steps
        walk = self._walk(storage.exact(), by_steps)
        while len(walk.layer):
            parents = walk.layer
            if not (by_steps or self._may_win_by_waiting):
                self._may_win_by_waiting = bool(len(self._wins(parents)))
            visited, out_of_steps = self._advance(walk)
            outcome.out_of_steps |= out_of_steps
            if self._is_settled:
                outcome.exact = self._space.has_every_move
            elif len(walk.layer) and not self._survey.is_complete:
                sample = walk.layer[:: -(-len(walk.layer) // SAMPLE)]
                origins = parents["state"][sample["parent"] - parents["node"][0]]
                self._survey.add(origins, sample["state"])
            if walk.is_exhausted and self._may_win_by_waiting and not by_steps:
                walk, by_steps = self._walk(storage.exact(), True), True
            elif walk.is_exhausted and not self._is_settled:
                outcome.exhausted = self._is_settled = True
                outcome.exact = self._space.has_every_move
            outcome.out_of_memory = walk.was_cut and outcome.states < self._nodes
            yield EXACT_COST * visited

    def _grains(self) -> Iterator[Grain]:
        if self._space.merge_key:
            yield self._storage.keyed(self._space.merge_key)._replace(longest_hold=LONGEST_HOLD)
        widths = self._survey.widths()
        if widths is not None and (widths.any() or self._space.uses_chance):
            for halvings in range(FINEST if np.isfinite(widths[widths > 0]).any() else 1):
                yield self._rounded(widths, halvings)

    def _rounded(self, widths: Array, halvings: int) -> Grain:
        has_cells = np.isfinite(widths[widths > 0]).any()
        hold = max(1, COARSEST >> halvings) if has_cells else 1
        grain = self._storage.rounded(widths / 2**halvings)
        return grain._replace(hold=hold, longest_hold=LONGEST_HOLD)

    def _merged(self) -> Iterator[int]:
        for grain in self._grains():
            walk = self._walk(grain, self._by_steps)
            while len(walk.layer):
                yield self._advance(walk)[0]
            if walk.was_cut:
                return
            self._outcome.grains += 1

    def _beams(self) -> Iterator[int]:
        widths, storage = self._survey.widths(), self._storage
        if widths is None:
            return
        grain = storage.exact()
        if np.isfinite(widths[widths > 0]).any():
            grain = self._rounded(widths, BEAM_GRAIN)
        for number in itertools.count():
            walk = self._walk(grain, self._by_steps or self._may_win_by_waiting)
            width, novelty, dropped = FIRST_BEAM * BEAM_GROWTH**number, Novelty(widths), False
            while len(walk.layer):
                visited, _ = self._advance(walk)
                if len(walk.layer) > width:
                    walk.layer, dropped = walk.layer[self._best(walk.layer, novelty, width)], True
                yield BEAM_COST * visited
            if walk.was_cut or not dropped:
                return

    def _best(self, rows: Array, novelty: Novelty, width: int) -> Array:
        """Half by their distance or else their reward, and the rest by their novelty."""
        space, states = self._space, rows["state"]
        common, behind = -novelty.of(self._storage.numbers(states)), -rows["earned"]
        if space.distance:
            try:
                behind = self._storage.distances(space.distance, space.game.rules, states)
            except Exception as error:
                raise space.game.explain(error, states) from None
        common[np.lexsort((common, behind))[: width // 2]] = -np.inf
        return np.sort(np.argsort(common, kind="stable")[:width])
