"""Evaluators, which turn a generation's candidates into scores by playing them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.bot import Bot
from botcade.core.game import Game
from botcade.core.rollout import Outcome, rollout
from botcade.core.seats import combined, leads
from botcade.core.types import Array
from botcade.core.workers import ALONE, Workers

LASTING_LEAD = 0.2  # the share of it that must show in other episodes too


class Round(NamedTuple):
    """Where a run has got to, for those who play its episodes."""

    seed: int
    generation: int  # from 0
    episodes: int  # for each candidate
    length: float  # of an episode, as a share of the game's `max_steps`
    workers: Workers

    def seeds(self) -> Array:
        """This generation's episodes: the same for all its candidates, and never used again."""
        first = self.generation * self.episodes
        return rng.seeds(self.seed, rng.Stream.TRAINING, self.episodes, first)

    def play(self, game: Game, bot: Bot, lineups: Array | None, by_seat: bool = False) -> Outcome:
        return rollout(
            game,
            bot,
            self.seeds(),
            lineups,
            by_seat=by_seat,
            max_steps=max(1, int(self.length * game.max_steps + 1e-6)),
            first_episode=self.generation * self.episodes,
            workers=self.workers,
        )


class Scores(NamedTuple):
    fitness: Array  # [candidate]
    succeeded: Array  # [candidate]: whether it did in all its episodes
    steps: int
    rewards: Array | None = None  # [candidate, episode], if it can tell how noisy `fitness` is


Evaluator = Callable[[Bot, Round], Scores]


def ranked_by_luck(rewards: Array) -> bool:
    """Whether the candidates that lead in half of the episodes lose their lead in the others."""
    halves = rewards[:, ::2].mean(axis=1), rewards[:, 1::2].mean(axis=1)
    apparent = real = 0.0
    for ranking, check in (halves, halves[::-1]):
        good = np.argsort(-ranking, kind="stable")[: len(ranking) // 2 + 1]
        best = good[: len(good) // 4 + 1]
        apparent += ranking[best].mean() - ranking[good].mean()
        real += check[best].mean() - check[good].mean()
    return bool(apparent > 0 and real < LASTING_LEAD * apparent)


def _always_succeeded(game: Game, outcome: Outcome) -> Array:
    succeeded = game.succeeded(outcome.metrics)
    if succeeded is None:
        return np.zeros(len(outcome.metrics["reward"]), bool)
    return np.asarray(succeeded.all(axis=1))


def each_alone(games: Sequence[Game]) -> Evaluator:
    """Each candidate plays the same episodes of each game, with itself in every seat."""

    def evaluate(candidates: Bot, now: Round) -> Scores:
        outcomes = [now.play(game, candidates, np.arange(candidates.brains)) for game in games]
        rewards = np.hstack([outcome.metrics["reward"] for outcome in outcomes])
        return Scores(
            rewards.mean(axis=1),
            np.all(list(map(_always_succeeded, games, outcomes)), axis=0),
            sum(outcome.steps for outcome in outcomes),
            rewards,
        )

    return evaluate


def all_together(game: Game) -> Evaluator:
    """The candidates take a seat each in one episode. It is played here, and may change them."""

    def evaluate(candidates: Bot, now: Round) -> Scores:
        outcome = now._replace(episodes=1, workers=ALONE).play(game, candidates, None, True)
        assert outcome.returns is not None
        succeeded = _always_succeeded(game, outcome).repeat(game.players)
        return Scores(outcome.returns[0, 0], succeeded, outcome.steps)

    return evaluate


def against(game: Game, opponents: Callable[[Round], Sequence[Bot]]) -> Evaluator:
    """Each candidate plays each of a generation's opponents from each seat, and scores its lead."""

    def evaluate(candidates: Bot, now: Round) -> Scores:
        count, seats = candidates.brains, np.arange(game.players)
        own, seat = np.indices((count, game.players)).reshape(2, -1, 1)
        lineups, rivals = np.where(seats == seat, own, count), opponents(now)
        scores, steps = [], 0
        for index, rival in enumerate(rivals):
            apart = now._replace(generation=now.generation * len(rivals) + index)
            outcome = apart.play(game, combined(game, candidates, rival), lineups, True)
            assert outcome.returns is not None
            scores.append(leads(outcome.returns)[np.arange(len(seat)), :, seat[:, 0]])
            steps += outcome.steps
        rewards = np.hstack(scores).reshape(count, game.players, -1).mean(axis=1)
        return Scores(rewards.mean(axis=1), np.zeros(count, bool), steps, rewards)

    return evaluate
