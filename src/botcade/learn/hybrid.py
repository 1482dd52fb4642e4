"""The hybrid: a network fitted to demonstrations, corrected, left to practise, and evolved."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from botcade.core.bot import Bot
from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.types import Array
from botcade.core.workers import Workers
from botcade.learn.breeding import breeding_of, draw, found
from botcade.learn.correction import correct
from botcade.learn.demonstrations import Demonstration, pooled
from botcade.learn.dense import DenseNetwork
from botcade.learn.fitting import BATCH, fit, signs
from botcade.learn.ga import GeneticLearner, GeneticOptions
from botcade.learn.practice import Regime, practise
from botcade.learn.tuner import Sigma

FEWEST_BATCHES = 100
LAST_RATE = 0.1  # of the first round's


class HybridOptions(GeneticOptions):
    population: Annotated[int, Field(ge=2, le=1_000_000)] = 32
    sigma: Sigma = 0.2
    corrections: Annotated[int, Field(ge=0, le=100_000)] = 39  # rounds, of one generation each
    lessons: Annotated[int, Field(ge=1, le=100_000)] = 64  # episodes corrected in a round
    memory: Annotated[int, Field(ge=1, le=2_000_000)] = 100_000  # the latest examples are kept
    passes: Annotated[float, Field(gt=0, le=1000)] = 16  # how often an example is learned from
    rate: Annotated[float, Field(gt=0, le=1)] = 0.002  # Adam's
    practice: Annotated[int, Field(ge=0, le=100_000)] = 0  # rounds, of one generation each
    updates: Annotated[int, Field(ge=1, le=100_000)] = 500  # in a round of practice
    practice_rate: Annotated[float, Field(gt=0, le=1)] = 0.003
    peril: Annotated[float, Field(ge=1e-6, le=1e9)] = 100  # the reward that is worth a lost episode
    evolution: Annotated[int, Field(ge=0, le=10**8)] = 10  # generations, unless others are asked


class HybridLearner(GeneticLearner):
    """Until its lessons are over it has one candidate, which is in every row of `vectors`."""

    Options = HybridOptions
    policy: DenseNetwork

    def begin(self) -> None:
        if not isinstance(self.policy, DenseNetwork):
            raise InputError(f"{self.source}: hybrid needs an observation for dense networks")
        self._how = breeding_of(self.policy, self.options)
        self.vectors = self.blank_vectors(self.options.population)
        draw(self.policy.spread, self.vectors[:1], self.generator())
        self.vectors[:] = self.vectors[0] if self.start is None else self.start
        self._critic = np.zeros(self.policy.sizes[-2] + 1, np.float32)
        self._forget()

    def _forget(self) -> None:
        self._seen = np.zeros((0, self.policy.sizes[0]), np.float16)
        self._stakes = np.zeros((0, self.policy.sizes[-1]), np.float32)

    def prepare(self, game: Game, demonstrations: Sequence[Demonstration]) -> int:
        self._shown = pooled(demonstrations)
        self._rounds = self.options.corrections if game.teacher else 0
        self._last_lesson = self._rounds + self.options.practice
        return 1 + self._last_lesson + self.options.evolution

    def study(self, game: Game, workers: Workers) -> int:
        if self.generation == 0:
            self._learn(self._shown.seen, signs(game.actions, self._shown.actions))
            return len(self._shown.seen)
        if self.generation <= self._rounds:
            return self._be_corrected(game, workers)
        return self._practise(game, workers) if self.generation <= self._last_lesson else 0

    def _practise(self, game: Game, workers: Workers) -> int:
        self._forget()
        options, left = self.options, 1 + self._last_lesson - self.generation
        rate = options.practice_rate * left / options.practice
        regime = Regime(options.updates, rate, options.peril)
        seed = int(self.generator()[0])
        self.vectors[:], self._critic, steps = practise(
            game, self.policy, self.vectors[0], self._critic, regime, seed, workers.count
        )
        return steps

    def _be_corrected(self, game: Game, workers: Workers) -> int:
        count = self.options.lessons
        seeds = np.random.default_rng(self.generator()).integers(2**63, size=count).tolist()
        # A level is played once in a round, however often its turn comes.
        levels = {
            game.for_episode(self.generation * count + index, seed): seed
            for index, seed in enumerate(seeds)
        }
        jobs = [(level, self.ask(), seed) for level, seed in levels.items()]
        seen, stakes, steps = zip(*workers.map(correct, jobs), strict=True)
        self._learn(np.concatenate(seen), np.concatenate(stakes))
        return sum(steps)

    def _learn(self, seen: Array, stakes: Array) -> None:
        options = self.options
        self._seen = np.concatenate([self._seen, seen], dtype=np.float16)[-options.memory :]
        self._stakes = np.concatenate([self._stakes, stakes])[-options.memory :]
        batches = max(FEWEST_BATCHES, int(options.passes * len(seen) / BATCH))
        rate = options.rate * (1 - (1 - LAST_RATE) * self.generation / max(1, self._rounds))
        seed = int(self.generator()[0])
        self.vectors[:] = fit(
            self.policy, self.vectors[0], self._seen, self._stakes, batches, rate, seed
        )

    def ask(self) -> Bot:
        learning = self.generation <= self._last_lesson
        return self.policy.flock(self.vectors[:1] if learning else self.vectors)

    def tell(self, fitness: Array) -> None:
        if self.generation > self._last_lesson:
            super().tell(fitness)
            return
        self.generation += 1
        if self.generation > self._last_lesson:
            found(self._how, self.vectors[0].copy(), self.vectors, self.generator())
            self._forget()

    def arrays(self) -> dict[str, Array]:
        own = {"seen": self._seen, "stakes": self._stakes, "critic": self._critic}
        return super().arrays() | own

    def restore(self, values: Any, arrays: dict[str, Array], source: str) -> None:
        # Of all that is saved, only the number of examples does not follow from the options.
        count = min(np.size(arrays.get("stakes", ())) // self.policy.sizes[-1], self.options.memory)
        self._seen, self._stakes = (
            np.zeros((count, like.shape[1]), like.dtype) for like in (self._seen, self._stakes)
        )
        super().restore(values, arrays, source)

    def take(self, arrays: dict[str, Array]) -> None:
        super().take(arrays)
        self._seen, self._stakes, self._critic = arrays["seen"], arrays["stakes"], arrays["critic"]
