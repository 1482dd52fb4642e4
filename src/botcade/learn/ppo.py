"""Proximal policy optimisation (Schulman and others, 2017), with separate actor and critic.

The batch starts small and grows with each update. That needs no horizon, unlike a falling learning
rate: an easy game is solved at once, and a hard one gets ever less noisy gradients.
"""

import math
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from botcade.core import rng
from botcade.core.bot import Bot
from botcade.core.documents import Model, validate
from botcade.core.types import Array
from botcade.learn.advantages import CONTEXT, Critic
from botcade.learn.dense import DenseNetwork, Layers
from botcade.learn.distributions import likelihood
from botcade.learn.experience import Experience, Request, Rollouts
from botcade.learn.policy import saved_arrays
from botcade.learn.sampling import Behaviour
from botcade.learn.soap import Soap
from botcade.learn.stages import Setup, Stage
from botcade.learn.trainable import Moments, Trainable, one_blas_thread
from botcade.learn.tuner import Share, Tuner, TunerOptions

FIRST_BATCH, BATCH_GROWTH = 512, 256  # decisions; and more for each update
KEPT = 32  # times the root of the batch: the decisions that are learned from
MINIBATCHES, SMALLEST_MINIBATCH = 4, 128
EXPLORING, EXPLORING_UPDATES = 0.5, 20
LOG_STD_LIMITS = (-4.0, 0.5)
RATE_HALVES = 100
DECAY = 0.0
HORIZON_GROWTH = 10
LENGTHS = 4
PEAK = 120
USE_CONTEXT = 1.0
CRITIC_RATE = 1.0


class PpoOptions(TunerOptions):
    hidden: Layers = (32, 32)
    learning_rate: Annotated[float, Field(gt=0, le=1)] = 0.01
    gamma: Share = 0.99
    gae_lambda: Share = 0.9
    clip: Annotated[float, Field(gt=0, le=10)] = 0.2
    entropy: Annotated[float, Field(ge=0, le=10)] = 0.15
    epochs: Annotated[int, Field(ge=1, le=100)] = 3
    batch: Annotated[int, Field(ge=64, le=10**7)] = 262_144  # decisions in an update, at most
    updates: Annotated[int, Field(ge=1, le=100_000)] = 8  # in a generation
    failure_cost: Annotated[float, Field(ge=0, le=1e9)] | None = None


class _Tally(Model):
    generation: Annotated[int, Field(ge=0, le=2**40)]
    updates: Annotated[int, Field(ge=0, le=2**50)] = 0
    informative: Annotated[int, Field(ge=0, le=2**50)] = 0  # updates whose returns differed
    typical_advantage: Annotated[float, Field(gt=0)] = 1.0
    typical_length: Annotated[float, Field(ge=1)] = 64.0


def surrogate_gradient(log_ratios: Array, advantages: Array, clip: float) -> Array:
    """Of PPO's clipped objective, with respect to each decision's log-probability."""
    ratios = np.exp(np.minimum(log_ratios, 2))  # One freak must not swamp a minibatch.
    return ratios * advantages * (np.sign(advantages) * (ratios - 1) < clip)


class PpoLearner(Tuner):
    """Its one candidate is the actor, taking the likeliest action. It is handed `Experience`."""

    Options = PpoOptions
    policy: DenseNetwork
    anneals = False

    def begin(self) -> None:
        sizes, chance = self.policy.sizes, np.random.default_rng(self.generator())
        self._actor = Trainable(sizes, chance)
        self._critic = Trainable((sizes[0] + CONTEXT, *(sizes[1:-1] or (64,)), 1), chance)
        self._inputs, self._returns = Moments(sizes[0] + CONTEXT), Moments(1)
        self._log_std = np.zeros((1, sizes[-1]), np.float32)
        self._log_std_optimiser = Soap(self._log_std)
        self._tally = _Tally(generation=0)
        self.vectors = (self._actor.vector if self.start is None else self.start)[None].copy()

    def candidate(self, brain: int) -> Bot:
        return super().candidate(0)

    def request(self) -> Request:
        options, tally, policy = self.options, self._tally, self.policy
        batch = min(FIRST_BATCH + BATCH_GROWTH * tally.updates, options.batch)
        std = np.exp(self._log_std[0])
        exploring = EXPLORING * (1 - tally.informative / EXPLORING_UPDATES) * (self.start is None)
        return Request(
            Behaviour(policy.interface, policy.sizes, policy.shape.every, self.vectors[0], std),
            Critic(self._critic.sizes, self._critic.folded(self._inputs, self._returns)),
            1 - 1 / min(100 + HORIZON_GROWTH * tally.updates, max(100, LENGTHS * tally.typical_length)), options.gae_lambda, options.failure_cost,
            batch, KEPT / math.sqrt(batch), tally.typical_advantage, tally.typical_length,
            exploring, tally.updates,
        )  # fmt: skip

    def learn(self, experience: Experience, progress: float) -> None:
        tally = self._tally
        if len(experience.obs):
            rate = self.options.learning_rate / math.sqrt(1 + tally.updates / RATE_HALVES)
            with one_blas_thread():
                self._improve(experience, rate * (1 - progress * self.anneals))
            self.vectors = self._actor.folded(self._inputs)[None]
            sizes, weights = np.abs(experience.advantages), experience.weights
            tally.typical_advantage = max(float(np.average(sizes, weights=weights)), 1e-20)
            tally.typical_length = max(1.0, float(weights.sum()) / len(experience.returns))
        tally.updates += 1
        tally.informative += bool(np.ptp(experience.returns))

    def _improve(self, experience: Experience, rate: float) -> None:
        obs, earned, legal, draws, values, advantages, weights, *_ = experience
        options, space, actor = self.options, self.policy.interface.actions, self._actor
        played = actor.forward(obs, self.vectors[0])[-1]
        old_log_probs = likelihood(space, played, self._log_std, draws, legal).log_probs
        inputs, targets = self._standardise(
            np.column_stack([obs, USE_CONTEXT * earned]).astype(np.float32),
            values + advantages,
            weights,
        )
        advantages = advantages - np.average(advantages, weights=weights)
        advantages /= np.sqrt(np.average(advantages**2, weights=weights)) + 1e-20
        weights = weights / weights.mean()

        x = self._tally.updates / PEAK
        entropy = options.entropy * 2 * x**2 / (1 + x**4)
        seed = rng.seeds(self.seed, rng.Stream.TRAINING, 1, self._tally.updates)
        chance = np.random.default_rng(seed)
        minibatches = int(np.clip(len(obs) // SMALLEST_MINIBATCH, 1, MINIBATCHES))
        for _ in range(options.epochs):
            for rows in np.array_split(chance.permutation(len(obs)), minibatches):
                fed, share = inputs[rows], weights[rows, None] / len(rows)
                *layers, outputs = actor.forward(fed[:, :-CONTEXT])
                now = likelihood(space, outputs, self._log_std, draws[rows], legal[rows])
                log_ratios = now.log_probs - old_log_probs[rows]
                pull = surrogate_gradient(log_ratios, advantages[rows], options.clip)[:, None]
                error = pull * now.log_prob_gradient + entropy * now.entropy_gradient
                actor.ascend(layers, share * error, rate, DECAY)
                if now.log_std_gradient is not None:
                    gradient = share.T @ (pull * now.log_std_gradient + entropy)
                    self._log_std += 3 * rate * self._log_std_optimiser.direction(gradient)
                    self._log_std.clip(*LOG_STD_LIMITS, out=self._log_std)
                *layers, outputs = self._critic.forward(fed)
                self._critic.ascend(
                    layers, share * (targets[rows] - outputs), rate * CRITIC_RATE, DECAY
                )

    def _standardise(self, inputs: Array, returns: Array, weights: Array) -> tuple[Array, Array]:
        """Both in standard units, once these have been brought up to date."""
        is_first = self._inputs.is_empty
        self._inputs.add(inputs, weights)
        if is_first and self.start is not None:
            self._actor.unfold(self.start, self._inputs)
        with self._critic.keeping_outputs(self._returns):
            self._returns.add(returns[:, None], weights, least_share=0.1)
        return self._inputs.standardised(inputs), self._returns.standardised(returns[:, None])

    def arrays(self) -> dict[str, Array]:
        parts: dict[str, Any] = {
            "actor": self._actor, "critic": self._critic, "inputs": self._inputs,
            "returns": self._returns, "log_std": self._log_std_optimiser,
        }  # fmt: skip
        return {"network": self.vectors, "log_std": self._log_std} | {
            f"{name}.{key}": array for name in parts for key, array in parts[name].arrays().items()
        }

    def snapshot(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return self._tally.model_dump() | {"generation": self.generation}, self.arrays()

    def restore(self, values: Any, arrays: dict[str, Array], source: str) -> None:
        self._tally = validate(_Tally, values, source)
        self.generation, own = self._tally.generation, self.arrays()
        if not self._tally.updates:  # All the rest is as it was made.
            own = {"network": self.vectors}
        for name, saved in saved_arrays(arrays, own, source).items():
            own[name][...] = saved
        if self.start is not None:
            self.start = self.vectors[0].copy()


def stages(setup: Setup) -> list[Stage]:
    learner = PpoLearner(*setup.learner_arguments)
    rollouts = Rollouts([setup.cheaper_game, *setup.variants], learner.options.updates)
    return [Stage(setup.training.generations, lambda _: learner, rollouts.scores, rollouts)]
