"""The training loop: score a generation, examine its champion on unseen episodes, breed."""

from typing import Annotated

import numpy as np
from pydantic import Field

from botcade.core import rng
from botcade.core.bot import Bot, BotFile
from botcade.core.documents import Model
from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.rollout import rollout
from botcade.core.types import Array
from botcade.core.workers import ALONE, Workers
from botcade.learn.learner import Generation, Learner

# An exam is sat in rounds that grow by this factor, so that a weak champion costs little.
FIRST_ROUND, ROUND_GROWTH = 4, 4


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

    def training_seeds(self) -> Array:
        """This generation's episodes: the same for all its candidates, and never used again."""
        count = self.game.training.episodes
        return rng.seeds(self.seed, rng.Stream.TRAINING, count, len(self.progress.history) * count)

    def step(self) -> Generation:
        """Run one generation."""
        game, progress = self.game, self.progress
        outcome = rollout(
            game,
            self.learner.ask(),
            self.training_seeds(),
            each_brain=True,
            max_steps=progress.episode_steps,
            first_episode=len(progress.history) * game.training.episodes,
            workers=self.workers,
        )
        fitness = outcome.metrics["reward"].mean(axis=1)
        if not np.isfinite(fitness).all():
            raise InputError(f"{game.name} gave a reward that is NaN or infinite; check its step")
        progress.steps += outcome.steps

        best = int(fitness.argmax())
        champion = self.learner.candidate(best)
        succeeded = game.succeeded(outcome.metrics)
        marks = self._examine(champion, can_fail=succeeded is not None)
        if progress.champion is None or marks > progress.champion_marks:
            progress.champion, progress.champion_marks = champion.saved, marks
        record = Generation(
            generation=len(progress.history) + 1,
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
        if succeeded is not None and succeeded[best].all():
            # Episodes this short no longer tell a good candidate from a perfect one.
            progress.episode_steps = min(2 * progress.episode_steps, game.max_steps)
        self.learner.tell(fitness)
        return record

    def _examine(self, champion: Bot, can_fail: bool) -> tuple[int, float]:
        """Its marks: the episodes in the rounds that it never failed, and its last mean reward."""
        total = self.game.training.exam_episodes
        passed, size = 0, FIRST_ROUND if can_fail else total
        while True:
            seeds = rng.seeds(self.seed, rng.Stream.EXAM, min(size, total - passed), passed)
            sat = rollout(self.game, champion, seeds, first_episode=passed, workers=self.workers)
            self.progress.steps += sat.steps
            succeeded = self.game.succeeded(sat.metrics)
            perfect = succeeded is not None and succeeded.all()
            if perfect:
                passed, size = passed + len(seeds), size * ROUND_GROWTH
            if not perfect or passed == total:
                return passed, sat.means()["reward"]
