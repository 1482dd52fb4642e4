"""The training loop: gather experience, score the candidates, validate the best, and breed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Annotated

import numpy as np
from pydantic import Field

from botcade.core.bot import Bot, BotFile
from botcade.core.documents import Model
from botcade.core.types import Array
from botcade.core.workers import ALONE
from botcade.learn.evaluators import Round, ranked_by_luck
from botcade.learn.league import Standings
from botcade.learn.methods import revive
from botcade.learn.stages import Setup, Stage
from botcade.learn.validation import Results, Validator

SLIGHT = 0.01  # of all that a run has gained: a smaller gain does not keep it going


@dataclass(frozen=True)
class Generation:
    """How one generation did."""

    generation: int  # from 1
    best: float
    mean: float
    stdev: float
    episode_steps: int  # where its episodes were cut off
    steps: int  # player-steps since training began, validation included
    validation_passed: int  # episodes in which the last champion validated succeeded
    validation_reward: float  # its mean, over as many episodes as it took to judge it
    species: dict[int, int] = field(default_factory=dict)
    rating: float | None = None  # in a competitive game, the Elo of the best so far


class Progress(Model):
    """All that training has found so far, apart from the learner's own state."""

    episode_steps: Annotated[int, Field(ge=1, le=2**62)]
    extra_episodes: Annotated[int, Field(ge=0, le=10_000)] = 0  # for noisy scores
    steps: int = 0
    solved: bool = False
    plateau: bool = False  # whether the last review found no gain
    reviewed_at: Annotated[int, Field(ge=0)] = 0  # a generation
    reviewed_results: Results = Field(default_factory=Results)  # its champion's
    champion: BotFile | None = None  # the best so far
    champion_results: Results = Field(default_factory=Results)
    rating: float | None = None  # the champion's
    standings: Standings = Field(default_factory=Standings)
    history: list[Generation] = []  # noqa: RUF012


class Trainer:
    """To resume, give it the `progress` and its `champion`, and then restore its `learner`."""

    def __init__(
        self,
        setup: Setup,
        stages: Sequence[Stage],
        seed: int,
        progress: Progress | None = None,
        champion: Bot | None = None,
    ) -> None:
        self.setup, self.seed, self.champion, self.workers = setup, seed, champion, ALONE
        first_steps = setup.training.first_steps or setup.game.max_steps
        self.progress = progress or Progress(episode_steps=first_steps)
        *self._starts, self.generations = accumulate((it.generations for it in stages), initial=0)
        self._stages, self._stage = stages, 0
        self.learner = stages[0].learner(None)
        self._enter_stage()
        if setup.league:
            setup.league.open(self.progress.standings, self.learner.candidate(0))

    def _enter_stage(self) -> None:
        for start in self._starts[self._stage + 1 :]:
            if start <= len(self.progress.history):
                self._stage += 1
                self.learner = self._stages[self._stage].learner(self.learner)

    @property
    def round(self) -> Round:
        progress = self.progress
        episodes = self.setup.training.episodes + progress.extra_episodes
        length = progress.episode_steps / self.setup.game.max_steps
        return Round(self.seed, len(progress.history), episodes, length, self.workers)

    def step(self) -> Generation:
        """Run one generation."""
        progress, learner, now = self.progress, self.learner, self.round
        stage, number = self._stages[self._stage], now.generation + 1
        done = (now.generation - self._starts[self._stage]) / max(1, stage.generations)
        for experience, steps in stage.experience(learner, now):
            learner.learn(experience, min(done, 1.0))
            progress.steps += steps
        fitness, succeeded, steps, rewards = stage.evaluator(learner.ask(), now)
        progress.steps += steps

        best, every = int(fitness.argmax()), self.setup.training.validation.every
        # Powers of two at first, so that a short run's champion is not its first generation's.
        if number % every == 0 or (number < every and number.bit_count() == 1):
            passed, reward = self.validate(learner.candidate(best))
        else:
            last = progress.history[-1]
            passed, reward = last.validation_passed, last.validation_reward
        # A long run gains slowly, so it is given longer.
        wait = max(stage.patience, progress.reviewed_at // 4)
        if stage.patience and number >= progress.reviewed_at + wait and not progress.solved:
            self._review(number)
        record = Generation(
            number, float(fitness[best]), float(fitness.mean()), float(fitness.std()),
            progress.episode_steps, progress.steps, passed, reward, dict(learner.species()),
            progress.rating,
        )  # fmt: skip
        progress.history.append(record)

        if succeeded[best]:
            # Episodes this short no longer tell a good candidate from a perfect one.
            progress.episode_steps = min(2 * progress.episode_steps, self.setup.game.max_steps)
        if rewards is not None and self._needs_more_episodes(rewards):
            most = self.setup.training.most_episodes
            progress.extra_episodes += min(now.episodes // 8 + 1, most - now.episodes)
        learner.tell(fitness)
        self._enter_stage()
        return record

    def _needs_more_episodes(self, rewards: Array) -> bool:
        if self.round.episodes >= self.setup.training.most_episodes:
            return False
        if rewards.shape[1] > 1:
            return ranked_by_luck(rewards)
        if self._is_self_play:
            return True
        return bool(np.ptp(self.progress.champion_results.table()[:, 1]))

    @property
    def _is_self_play(self) -> bool:
        return self.setup.league is not None and self.setup.league.rival is None

    def _validator(self) -> Validator:
        games = [self.setup.game, *self.setup.variants]
        return Validator(
            self.setup.training.validation, games, self.seed, self.workers, self.setup.league
        )

    def _review(self, number: int) -> None:
        """See whether the champion is any better than that of the last review."""
        progress, validator, results = (
            self.progress,
            self._validator(),
            self.progress.champion_results,
        )
        assert self.champion is not None
        validator.complete(self.champion, results)
        if self._is_self_play:
            standings = progress.standings
            if standings.reviewed:  # The pool has changed since, so it plays again.
                earlier = Results()
                validator.complete(revive(standings.reviewed, "the pool"), earlier)
                progress.plateau = not results.gains_on(earlier, 0.0)
            standings.reviewed = progress.champion
        elif progress.reviewed_results.episodes:
            gained = results.table()[:, 1].mean() - progress.history[0].validation_reward
            progress.plateau = not results.gains_on(progress.reviewed_results, SLIGHT * gained)
        progress.reviewed_at, progress.reviewed_results = number, results.model_copy(deep=True)
        progress.steps += validator.steps

    def validate(self, bot: Bot) -> tuple[int, float]:
        """Keep the bot if it is the best so far. Returns its successes and its mean reward."""
        progress, validator = self.progress, self._validator()
        unchanged = bot.saved == progress.champion
        results = progress.champion_results if unchanged else Results()
        progress.solved = validator.solves(bot, results)
        if (
            progress.solved
            or self.champion is None
            or validator.beats(bot, results, self.champion, progress.champion_results)
        ):
            self.champion, progress.champion, progress.champion_results = bot, bot.saved, results
            if league := self.setup.league:
                validator.complete(bot, results)
                progress.rating = league.rating(results.table()[:, 1])
                if self._is_self_play:
                    league.admit(bot, progress.rating)
                    progress.champion_results = Results()  # They were against the old pool.
        progress.steps += validator.steps
        successes, rewards = results.table().T
        return int(successes.sum()), float(rewards.mean())
