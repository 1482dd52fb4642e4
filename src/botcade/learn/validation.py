"""Validation: comparing champions on episodes that no candidate trains on.

A challenger and the best so far play the same episodes, in rounds that grow until the difference
between them is clear, so that a weak challenger costs little.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from botcade.core import rng
from botcade.core.bot import Bot
from botcade.core.documents import Model
from botcade.core.game import Game
from botcade.core.matches import match
from botcade.core.rollout import rollout
from botcade.core.seats import leads
from botcade.core.seats import results as seat_results
from botcade.core.types import Array
from botcade.core.workers import Workers
from botcade.learn.league import League

ROUNDS = (4, 20, 80, 200)  # episodes played when each round ends; a last one has all the rest
FEWEST = 20  # episodes on which a challenger can win; these are played on the variants too
BEHIND, AHEAD = -1.5, 3.0  # standard errors at which a comparison is settled early
# Many champions are tried, so one may reach a target by luck. It plays on, up to each multiple of
# the episodes, until its mean is above the target by so many standard errors.
MARGINS = {1: 3.0, 2: 3.0, 4: 2.5, 10: 2.0}


@dataclass(frozen=True)
class Validation:
    episodes: int = 10  # a champion solves the game by succeeding in all of these
    target: float | None = None  # or, if this is given, by a mean reward of at least this
    compared_on: int = 0  # the most episodes for telling two champions apart; 0: `episodes`
    every: int = 1  # generations; before the first such, the powers of two


class Results(Model):
    """How a bot did in the first of the validation episodes."""

    episodes: list[tuple[bool, float]] = []  # noqa: RUF012  # whether it succeeded; its reward

    def table(self, count: int | None = None) -> Array:
        return np.array(self.episodes[:count], float).reshape(-1, 2)

    def gains_on(self, earlier: "Results", least: float) -> bool:
        """Whether these are probably better: by more successes, or by over `least` in reward."""
        count = min(len(self.episodes), len(earlier.episodes))
        successes, rewards = (self.table(count) - earlier.table(count)).T
        return bool(
            successes.mean() > _standard_error(successes)
            or rewards.mean() > max(least, _standard_error(rewards))
        )


def _standard_error(values: Array) -> float:
    return float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else 0.0


def _lead(challenger: Array, holder: Array) -> float:
    """In standard errors: of successes or, where those are level, of reward."""
    for gains in (challenger - holder).T:
        if gains.sum():
            return float(gains.mean() / max(_standard_error(gains), 1e-9 * abs(gains.mean())))
    return 0.0


@dataclass
class Validator:
    plan: Validation
    games: Sequence[Game]  # the game, and then its variants
    seed: int
    workers: Workers
    league: League | None = None  # then a reward is a lead over one of its panel
    steps: int = 0  # that it has played

    def _play_alone(self, bot: Bot, first: int, seeds: Array) -> tuple[Array, Array]:
        successes, rewards = [], []
        for game in self.games if first < FEWEST else self.games[:1]:
            outcome = rollout(game, bot, seeds, first_episode=first, workers=self.workers)
            self.steps += outcome.steps
            succeeded = game.succeeded(outcome.metrics)
            successes.append(np.zeros(len(seeds)) if succeeded is None else succeeded[0])
            rewards.append(outcome.metrics["reward"][0])
        return np.all(successes, axis=0), np.mean(rewards, axis=0)

    def _play_league(self, bot: Bot, first: int, seeds: Array) -> tuple[Array, Array]:
        """Only a given rival can be beaten for good, so in self-play no episode is a success."""
        assert self.league is not None
        game, panel, entrant = self.games[0], self.league.panel, self.league.entrant(bot)
        faced, seats = self.league.pairings(first + np.arange(len(seeds)))
        returns = np.zeros((len(seeds), game.players))
        for index in np.unique(faced):
            own = faced == index
            outcome, returns[own] = match(
                game, entrant, panel[index], seeds[own], workers=self.workers, seats=seats[own]
            )
            self.steps += outcome.steps
        won = seat_results(returns)[:, 0] > 0
        return won & (self.league.rival is not None), leads(returns)[:, 0]

    def _play(self, bot: Bot, results: Results, count: int) -> Array:
        """The first `count` results, after playing those that are missing."""
        first = len(results.episodes)
        if first < count:
            seeds = rng.seeds(self.seed, rng.Stream.VALIDATION, count - first, first)
            play = self._play_league if self.league else self._play_alone
            successes, rewards = play(bot, first, seeds)
            results.episodes += zip(successes.tolist(), rewards.tolist(), strict=True)
        return results.table(count)

    def complete(self, bot: Bot, results: Results) -> None:
        """Play all the episodes on which champions are compared."""
        for count in _rounds(self.plan.compared_on or self.plan.episodes):
            self._play(bot, results, count)

    def solves(self, bot: Bot, results: Results) -> bool:
        episodes, target = self.plan.episodes, self.plan.target
        if target is None:
            return all(self._play(bot, results, count)[:, 0].all() for count in _rounds(episodes))
        for count in _rounds(episodes)[:-1]:
            rewards = self._play(bot, results, count)[:, 1]
            if rewards.mean() + _standard_error(rewards) < target:
                return False
        for multiple, margin in MARGINS.items():
            rewards = self._play(bot, results, multiple * episodes)[:, 1]
            if rewards.mean() < target:
                return False
            if rewards.mean() - margin * _standard_error(rewards) >= target:
                return True
        return False

    def beats(self, bot: Bot, results: Results, holder: Bot, held: Results) -> bool:
        for count in _rounds(self.plan.compared_on or self.plan.episodes):
            lead = _lead(self._play(bot, results, count), self._play(holder, held, count))
            if self.league and count < FEWEST:  # too few to have met all the panel
                continue
            if lead < BEHIND or (count >= FEWEST and (lead > AHEAD or lead == 0)):
                break
        return lead > 0


def _rounds(total: int) -> list[int]:
    return [*(count for count in ROUNDS if count < total), total]
