"""The training loop: score a generation, examine its champion on unseen episodes, breed."""

from typing import Annotated

import numpy as np
from pydantic import Field

from botcade.core import rng
from botcade.core.bot import Bot, BotFile
from botcade.core.documents import Model
from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.rollout import Outcome, rollout
from botcade.core.types import Array
from botcade.core.workers import ALONE, Workers
from botcade.learn.learner import Generation, Learner, LiveCrowd, Pupil

# An exam is sat in rounds that grow by this factor, so that a weak champion costs little.
FIRST_ROUND, ROUND_GROWTH = 4, 4
DRILL_EPISODES = 20  # the rounds that begin before this episode are sat on the drill too


class Progress(Model):
    """All that training has found so far, apart from the learner's own state."""

    episode_steps: Annotated[int, Field(ge=1, le=2**62)]
    steps: int = 0
    solved: bool = False
    champion: BotFile | None = None
    champion_marks: tuple[int, float] = (0, 0.0)  # exam episodes passed, and the mean reward
    history: list[Generation] = []  # noqa: RUF012


class Trainer:
    def __init__(self, game: Game, learner: Learner, seed: int, workers: Workers = ALONE) -> None:
        self.game, self.learner, self.seed, self.workers = game, learner, seed, workers
        self.progress = Progress(episode_steps=game.training.first_steps or game.max_steps)
        self._drills = [game.with_settings(**changes) for changes in game.training.drills]
        practice = game.training.practice
        self._practice = game.with_settings(**practice) if practice else game

    def training_seeds(self) -> Array:
        """This generation's episodes: the same for all its candidates, and never used again."""
        count = self.game.training.episodes
        return rng.seeds(self.seed, rng.Stream.TRAINING, count, len(self.progress.history) * count)

    def step(self) -> Generation:
        """Run one generation."""
        game, progress = self.game, self.progress
        if isinstance(self.learner, Pupil):
            progress.steps += self.learner.study(self._practice, self.workers)
        if isinstance(self.learner, LiveCrowd):
            outcome = self._play_live(self.learner.ask())
            fitness = self.learner.player_rewards()
        else:
            outcome = self._play(self.learner.ask())
            fitness = outcome.metrics["reward"].mean(axis=1)
        if not np.isfinite(fitness).all():
            raise InputError(f"{game.name} gave a reward that is NaN or infinite; check its step")
        progress.steps += outcome.steps

        best, number = int(fitness.argmax()), len(progress.history) + 1
        succeeded = game.succeeded(outcome.metrics)
        every = game.training.exam_every
        # Powers of two at first, so that a short run's champion is not its first generation's.
        if number % every == 0 or (number < every and number.bit_count() == 1):
            champion = self.learner.candidate(best)
            marks = self._examine(champion, can_fail=succeeded is not None)
            if progress.champion is None or marks > progress.champion_marks:
                progress.champion, progress.champion_marks = champion.saved, marks
        else:
            marks = progress.history[-1].exam_passed, progress.history[-1].exam_reward
        record = Generation(
            generation=number,
            best=float(fitness[best]),
            mean=float(fitness.mean()),
            stdev=float(fitness.std()),
            episode_steps=progress.episode_steps,
            steps=progress.steps,
            exam_passed=marks[0],
            exam_reward=marks[1],
            species=dict(self.learner.species()),
        )
        progress.history.append(record)

        progress.solved = marks[0] == game.training.exam_episodes
        if succeeded is not None and succeeded[best if len(succeeded) > 1 else 0].all():
            # Episodes this short no longer tell a good candidate from a perfect one.
            progress.episode_steps = min(2 * progress.episode_steps, game.max_steps)
        self.learner.tell(fitness)
        return record

    def _play_live(self, crowd: Bot) -> Outcome:
        """One episode, here and not on a worker, as playing it changes the learner."""
        return rollout(
            self.game,
            crowd,
            self.training_seeds()[:1],
            max_steps=self.progress.episode_steps,
            first_episode=len(self.progress.history) * self.game.training.episodes,
        )

    def _play(self, candidates: Bot) -> Outcome:
        steps = self.progress.episode_steps
        practice_steps = max(1, steps * self._practice.max_steps // self.game.max_steps)
        outcomes = [
            rollout(
                game,
                candidates,
                self.training_seeds(),
                each_brain=True,
                max_steps=practice_steps if game is self._practice else steps,
                first_episode=len(self.progress.history) * game.training.episodes,
                workers=self.workers,
            )
            for game in (self._practice, *self._drills)
        ]
        metrics = {
            name: np.hstack([outcome.metrics[name] for outcome in outcomes])
            for name in outcomes[0].metrics
        }
        return Outcome(metrics, sum(outcome.steps for outcome in outcomes))

    def _examine(self, champion: Bot, can_fail: bool) -> tuple[int, float]:
        """Its marks: the episodes in the rounds that it never failed, and its last mean reward."""
        total = self.game.training.exam_episodes
        if not can_fail:
            games = (self.game, *self._drills)
            return 0, sum(self._sit(game, champion, 0, total)[1] for game in games) / len(games)
        if self.game.training.whole_exam:
            return self._sit(self.game, champion, 0, total)
        passed, size = 0, FIRST_ROUND
        while True:
            count = min(size, total - passed)
            successes, reward = self._sit(self.game, champion, passed, count)
            perfect = successes == count
            if perfect and passed < DRILL_EPISODES:
                perfect = all(
                    self._sit(drill, champion, passed, count)[0] == count for drill in self._drills
                )
            if perfect:
                passed, size = passed + count, size * ROUND_GROWTH
            if not perfect or passed == total:
                return passed, reward

    def _sit(self, game: Game, champion: Bot, first: int, count: int) -> tuple[int, float]:
        """The episodes in which it succeeds, and its mean reward."""
        seeds = rng.seeds(self.seed, rng.Stream.EXAM, count, first)
        outcome = rollout(game, champion, seeds, first_episode=first, workers=self.workers)
        self.progress.steps += outcome.steps
        succeeded = game.succeeded(outcome.metrics)
        return 0 if succeeded is None else int(succeeded.sum()), outcome.means()["reward"]
