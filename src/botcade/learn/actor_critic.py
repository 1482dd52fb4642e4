"""An actor-critic policy gradient, with generalised advantages (Schulman and others, 2016).

The critic is one more output of the same network.
"""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field
from threadpoolctl import threadpool_limits

from botcade.core import rng
from botcade.core.batch import Batch
from botcade.core.bot import Bot
from botcade.core.episodes import Turn
from botcade.core.game import Game
from botcade.core.jit import inline, kernel, template
from botcade.core.layers import forward_pass, layers_of
from botcade.core.spaces import decode
from botcade.core.types import Array, Kernel
from botcade.learn.dense import DenseNetwork
from botcade.learn.evaluators import Round
from botcade.learn.fitting import backpropagate, by_layer, signs
from botcade.learn.soap import Soap
from botcade.learn.tuner import Tuner, TunerOptions

EPISODES = 32  # for each update
POOL, RENEWED = 128, 3  # levels to pick episodes from, and how many are replaced for each update
LONGEST = 800  # decisions in an episode
GAMMA, LAMBDA = 0.98, 0.8  # for each decision
CRITIC_WEIGHT = 2.0
DECAY = 0.02  # of the weights, at a rate of 1: it keeps the network unsure enough to explore
WARM_UP = 10  # updates, while the optimiser takes the gradients' measure


class ActorCriticOptions(TunerOptions):
    policy_rate: Annotated[float, Field(gt=0, le=1)] = 0.003
    failure_cost: Annotated[float, Field(ge=1e-6, le=1e9)] = 100  # of a lost episode, in reward


class RolloutBuffer(NamedTuple):
    """A row for each decision."""

    neurons: Array  # the inputs, and then each layer
    actions: Array
    advantages: Array  # while an episode is being played, the rewards before each decision


@template(inline)
def _sampler(sizes: tuple[int, ...], every: int, kind: int, one_of_many: bool) -> Kernel:
    forward, inputs = forward_pass(sizes, False), sizes[0]
    first, outputs, clock = sum(sizes[:-1]), sizes[-1] - 1, sum(sizes)

    def act(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
        """Draws an action, and writes the decision to the buffer."""
        vector, bounds, buffer = params
        row, wait = divmod(int(memory[clock]), every)
        memory[clock] += 1
        if wait:
            return
        for index in range(inputs):
            memory[index] = turn.obs[index]
        forward(vector, memory)
        for index in range(clock):
            buffer.neurons[row, index] = memory[index]
        # With this noise, an action is drawn with the chance that `_chances` gives it.
        for index in range(first, first + outputs):
            luck = rng.uniform(turn.rng)
            memory[index] -= math.log(-math.log(luck) if one_of_many else 1 / luck - 1)
        decode(kind, bounds, memory, first, outputs, 0.0, turn.legal, action)
        for index in range(len(bounds)):
            buffer.actions[row, index] = action[index]
        buffer.advantages[row] = turn.earned

    return act


@kernel
def find_advantages(earned: Array, values: Array, lost: bool, failure_cost: float) -> None:
    """Turn the rewards before each of an episode's decisions into advantages, in place.

    A loss counts as -1. Any other ending counts as play that goes on, since the network cannot see
    one coming.
    """
    later, advantage, after = -1.0 if lost else values[-1], 0.0, earned[-1]
    for row in range(len(earned) - 1, -1, -1):
        delta = (after - earned[row]) / failure_cost + GAMMA * later - values[row]
        advantage = delta + GAMMA * LAMBDA * advantage
        after, earned[row], later = earned[row], advantage, values[row]


def _chances(outputs: Array, one_of_many: bool) -> Array:
    if not one_of_many:
        return 0.5 + 0.5 * np.tanh(0.5 * outputs)
    odds = np.exp(outputs - outputs.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


class ActorCritic(Tuner):
    """One dense network from a `start`, which takes a step with each `RolloutBuffer`."""

    Options = ActorCriticOptions
    policy: DenseNetwork

    def begin(self) -> None:
        assert self.start is not None
        *hidden, outputs = self.policy.sizes
        self.sizes, self._space = (*hidden, outputs + 1), self.policy.interface.actions
        self._one_of_many = self._space.kind == "choice" and outputs > 1
        self.take({"network": self.start[None], "critic": np.zeros(hidden[-1] + 1, np.float32)})

    def take(self, arrays: dict[str, Array]) -> None:
        *hidden, last = layers_of(self.policy.sizes, arrays["network"][0])
        last = np.column_stack([last, arrays["critic"]])
        self._weights = np.concatenate([*hidden, last], axis=None)
        self._layers = layers_of(self.sizes, self._weights)
        self._optimisers, self._updates = [Soap(layer) for layer in self._layers], 0
        self.vectors = arrays["network"].copy()

    def arrays(self) -> dict[str, Array]:
        return {"network": self.vectors, "critic": self._layers[-1][:, -1].copy()}

    def tell(self, fitness: Array) -> None:
        """The optimisers start afresh in each generation, so that they need not be saved."""
        super().tell(fitness)
        self.take(self.arrays())

    def sampler(self) -> Bot:
        """The network as it is now. Its params lack the buffer to write to."""
        (kind, bounds), every = self._space.compiled(), self.policy.shape.every
        act, name = _sampler(self.sizes, every, kind, self._one_of_many), self.policy.interface[0]
        return Bot(act, (self._weights.copy(), bounds), name, sum(self.sizes) + 1, every=every)

    def learn(self, experience: RolloutBuffer, progress: float) -> None:
        self._updates += 1
        rate = self.options.policy_rate * (1 - progress) * min(1, self._updates / WARM_UP)
        *values, outputs = by_layer(self.sizes, experience.neurons)
        chances = _chances(outputs[:, :-1], self._one_of_many)
        scores = signs(self._space, experience.actions).clip(0) - chances
        advantages = experience.advantages[:, None] / (experience.advantages.std() + 1e-6)
        error = np.hstack([scores * (advantages - advantages.mean()), CRITIC_WEIGHT * advantages])
        gradients = backpropagate(self._layers, values, error / len(error))
        for layer, soap, gradient in zip(self._layers, self._optimisers, gradients, strict=True):
            layer += rate * (soap.direction(gradient) - DECAY * layer)
        *hidden, last = self._layers
        self.vectors[0] = np.concatenate([*hidden, last[:, :-1]], axis=None)


def collect(
    sampler: Bot, levels: Sequence[Game], seeds: Array, failure_cost: float
) -> tuple[RolloutBuffer, int]:
    """An episode on each level, and the steps that they took."""
    rows = len(levels) * LONGEST
    shapes = (rows, sampler.memory_size - 1), (rows, levels[0].actions.width), rows
    buffer, at, steps = RolloutBuffer(*(np.empty(shape, np.float32) for shape in shapes)), 0, 0
    for level, seed in zip(levels, seeds, strict=True):
        free = RolloutBuffer(*(column[at:] for column in buffer))
        batch = Batch(level, replace(sampler, params=(*sampler.params, free)), [seed])
        batch.advance(LONGEST * sampler.every)
        played, won = int(batch.episodes.steps[0]), level.succeeded(batch.metrics())
        count, lost = -(-played // sampler.every), batch.over and (won is None or not won[0])
        find_advantages(free.advantages[:count], free.neurons[:count, -1], lost, failure_cost)
        at, steps = at + count, steps + played
    return RolloutBuffer(*(column[:at] for column in buffer)), steps


@dataclass(frozen=True)
class Rollouts:
    """A source of experience: this many buffers in each generation."""

    game: Game
    updates: int

    def __call__(self, learner: ActorCritic, now: Round) -> Iterator[tuple[RolloutBuffer, int]]:
        chance, pool = np.random.default_rng(learner.generator()), list[Game]()

        def next_buffer(sampler: Bot) -> tuple[RolloutBuffer, int]:
            # A level costs more to make than to play, so it recurs.
            fresh = chance.integers(2**62, size=RENEWED if pool else EPISODES).tolist()
            pool[:] = [*pool, *(self.game.for_episode(each, each) for each in fresh)][-POOL:]
            levels = [pool[index] for index in chance.choice(len(pool), EPISODES, replace=False)]
            seeds = chance.integers(2**62, size=EPISODES)
            return collect(sampler, levels, seeds, learner.options.failure_cost)

        with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as player:
            played = next_buffer(learner.sampler())
            for _ in range(self.updates - 1):
                # It plays the next episodes, as it was, while it learns from the last.
                coming = player.submit(next_buffer, learner.sampler())
                if now.workers.count == 1:
                    coming.result()
                yield played
                played = coming.result()
            yield played
