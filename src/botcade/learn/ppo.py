"""Proximal policy optimisation (Schulman and others, 2017), with separate actor and critic.

The batch starts small and grows with each update. That needs no horizon, unlike a falling learning
rate: an easy game is solved at once, and a hard one gets ever less noisy gradients.
"""

import math
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from botcade.core import rng
from botcade.core.bot import Bot
from botcade.core.documents import Model, validate
from botcade.core.spaces import Actions
from botcade.core.types import Array
from botcade.learn.advantages import CONTEXT, Critic
from botcade.learn.backpropagation import propagate
from botcade.learn.blas import one_blas_thread
from botcade.learn.dense import DenseNetwork, Layers
from botcade.learn.distributions import likelihood
from botcade.learn.experience import Experience, Request
from botcade.learn.policy import LARGEST, saved_arrays
from botcade.learn.sampling import Behaviour
from botcade.learn.soap import Soap
from botcade.learn.stages import Setup, Stage
from botcade.learn.trainable import Moments, Trainable
from botcade.learn.tuner import Share, Tuner, TunerOptions

FIRST_BATCH = 512  # decisions
PYTHON_BATCH_GROWTH = 64  # A game that is not compiled costs more to play than to learn from.
KEPT = 512  # times the root of the update's number: the decisions that are learned from
SMALLEST_MINIBATCH = 128
LARGEST_LOG_RATIO = 2  # so that one freak decision cannot swamp a minibatch
RATE_FADES = 100  # updates, after which the learning rate falls as one over their root
# The horizon, 1 / (1 - gamma), grows with each update, but not past a few episodes' length.
FIRST_HORIZON, HORIZON_GROWTH, HORIZON_EPISODES = 100, 10, 4
# An early entropy bonus would hold a policy near chance. Later it shakes one out of a rut.
ENTROPY_PEAK = 120  # updates
# At first half the trajectories keep their noise for long stretches, to find faraway rewards.
EXPLORING, EXPLORING_UPDATES = 0.5, 20
LOG_STD_LIMITS, LOG_STD_PACE = (-4.0, 0.5), 3  # its learning rate is this many times the weights'
FINEST_INPUT = 20 / LARGEST  # so that the weights for raw inputs can still be saved
PATIENCE = 10  # generations

Entropy = Annotated[float, Field(ge=0, le=10)]


class PpoOptions(TunerOptions):
    hidden: Layers = (32, 32)
    learning_rate: Annotated[float, Field(gt=0, le=1)] = 0.01
    gamma: Share | None = None
    gae_lambda: Share = 0.9
    clip: Annotated[float, Field(gt=0, le=10)] = 0.2
    entropy: Entropy = 0.15  # the weight of its bonus, at the peak
    epochs: Annotated[int, Field(ge=1, le=100)] = 3
    minibatches: Annotated[int, Field(ge=1, le=10_000)] = 4  # in an epoch
    batch: Annotated[int, Field(ge=64, le=10**7)] = 262_144  # decisions in an update, at most
    batch_growth: Annotated[int, Field(ge=0, le=10**7)] = 256  # for each update
    kept: Annotated[int, Field(ge=64, le=10**7)] = 16_384  # of them, to learn from, at most
    updates: Annotated[int, Field(ge=1, le=100_000)] = 8  # in a generation
    failure_cost: Annotated[float, Field(ge=0, le=1e9)] | None = None


class _Tally(Model):
    generation: Annotated[int, Field(ge=0, le=2**40)]
    updates: Annotated[int, Field(ge=0, le=2**50)] = 0
    informative: Annotated[int, Field(ge=0, le=2**50)] = 0  # updates whose returns differed
    typical_advantage: Annotated[float, Field(gt=0)] = 1.0
    typical_length: Annotated[float, Field(ge=1)] = 64.0


class Samples(NamedTuple):
    """A row for each decision that is learned from, in standard units."""

    inputs: Array  # the critic's, which begin with the actor's
    legal: Array
    draws: Array
    old_log_probs: Array
    advantages: Array
    returns: Array
    weights: Array


def objective_gradients(
    space: Actions, outputs: Array, log_std: Array, samples: Samples, clip: float, entropy: float
) -> tuple[Array, Array | None]:
    """Of the clipped objective and the entropy bonus: at the actor's outputs, and at `log_std`."""
    now = likelihood(space, outputs, log_std, samples.draws, samples.legal)
    advantages = samples.advantages
    ratios = np.exp(np.minimum(now.log_probs - samples.old_log_probs, LARGEST_LOG_RATIO))
    pull = (ratios * advantages * (np.sign(advantages) * (ratios - 1) < clip))[:, None]
    share = samples.weights[:, None] / len(outputs)
    at_outputs = share * (pull * now.log_prob_gradient + entropy * now.entropy_gradient)
    if now.log_std_gradient is None:
        return at_outputs, None
    return at_outputs, share.T @ (pull * now.log_std_gradient + entropy)


class PpoLearner(Tuner):
    """Its one candidate is the actor, taking the likeliest action. It is handed `Experience`."""

    Options = PpoOptions
    policy: DenseNetwork

    def begin(self) -> None:
        sizes, chance = self.policy.sizes, np.random.default_rng(self.generator())
        self._actor = Trainable(sizes, chance)
        self._critic = Trainable((sizes[0] + CONTEXT, *(sizes[1:-1] or (64,)), 1), chance)
        self._inputs, self._returns = Moments(sizes[0] + CONTEXT, FINEST_INPUT), Moments(1)
        self._log_std = np.zeros((1, sizes[-1]), np.float32)
        self._log_std_optimiser = Soap(self._log_std)
        self._tally = _Tally(generation=0)
        self.vectors = (self._actor.vector if self.start is None else self.start)[None].copy()

    def candidate(self, brain: int) -> Bot:
        return super().candidate(0)

    def request(self) -> Request:
        options, tally, policy = self.options, self._tally, self.policy
        batch = min(FIRST_BATCH + options.batch_growth * tally.updates, options.batch)
        std = np.exp(self._log_std[0])
        longest = max(FIRST_HORIZON, HORIZON_EPISODES * tally.typical_length)
        horizon = min(FIRST_HORIZON + HORIZON_GROWTH * tally.updates, longest)
        exploring = EXPLORING * (1 - tally.informative / EXPLORING_UPDATES) * (self.start is None)
        return Request(
            Behaviour(policy.interface, policy.sizes, policy.shape.every, self.vectors[0], std),
            Critic(self._critic.sizes, self._critic.folded(self._inputs, self._returns)),
            gamma=1 - 1 / horizon if options.gamma is None else options.gamma,
            gae_lambda=options.gae_lambda,
            failure_cost=options.failure_cost,
            decisions=batch,
            kept=min(KEPT * math.sqrt(tally.updates + 2), options.kept),
            typical_advantage=tally.typical_advantage,
            typical_length=tally.typical_length,
            exploring=exploring,
            update=tally.updates,
        )

    def schedule(self, progress: float) -> tuple[float, float]:
        """The learning rate and the weight of the entropy bonus, for the next update."""
        options, updates = self.options, self._tally.updates
        rate = options.learning_rate / math.sqrt(1 + updates / RATE_FADES)
        age = updates / ENTROPY_PEAK
        return rate, options.entropy * 2 * age**2 / (1 + age**4)

    def learn(self, experience: Experience, progress: float) -> None:
        tally = self._tally
        if len(experience.obs):
            with one_blas_thread():
                self._improve(self._samples(experience), *self.schedule(progress))
            self.vectors = self._actor.folded(self._inputs).clip(-LARGEST, LARGEST)[None]
            sizes, weights = np.abs(experience.advantages), experience.weights
            tally.typical_advantage = max(float(np.average(sizes, weights=weights)), 1e-20)
            tally.typical_length = max(1.0, float(weights.sum()) / len(experience.returns))
        tally.updates += 1
        tally.informative += bool(np.ptp(experience.returns))

    def _samples(self, experience: Experience) -> Samples:
        """Brings the standard units up to date, too."""
        obs, earned, legal, draws, values, advantages, weights, *_ = experience
        _, played = propagate(self.policy.sizes, self.vectors[0], obs)
        space = self.policy.interface.actions
        old_log_probs = likelihood(space, played, self._log_std, draws, legal).log_probs
        inputs = np.column_stack([obs, earned.astype(np.float32)])
        returns, is_first = (values + advantages)[:, None], self._inputs.is_empty
        self._inputs.add(inputs, weights)
        if is_first and self.start is not None:
            self._actor.unfold(self.start, self._inputs)
        with self._critic.keeping_outputs(self._returns):
            self._returns.add(returns, weights, least_share=0.1)
        advantages = advantages - np.average(advantages, weights=weights)
        variance = np.average(np.square(advantages, dtype=float), weights=weights)
        advantages /= np.sqrt(variance) + 1e-30
        return Samples(
            self._inputs.standardised(inputs), legal, draws, old_log_probs, advantages,
            self._returns.standardised(returns), weights / weights.mean(),
        )  # fmt: skip

    def _improve(self, samples: Samples, rate: float, entropy: float) -> None:
        options, space, updates = self.options, self.policy.interface.actions, self._tally.updates
        count = len(samples.inputs)
        chance = np.random.default_rng(rng.seeds(self.seed, rng.Stream.TRAINING, 1, updates))
        minibatches = min(max(count // SMALLEST_MINIBATCH, 1), options.minibatches)
        for _ in range(options.epochs):
            for rows in np.array_split(chance.permutation(count), minibatches):
                some = Samples(*(column.take(rows, axis=0) for column in samples))
                neurons, outputs = self._actor.forward(some.inputs[:, :-CONTEXT])
                at_outputs, at_log_std = objective_gradients(
                    space, outputs, self._log_std, some, options.clip, entropy
                )
                self._actor.ascend(neurons, at_outputs, rate)
                if at_log_std is not None:
                    step = LOG_STD_PACE * rate * self._log_std_optimiser.direction(at_log_std)
                    self._log_std[:] = np.clip(self._log_std + step, *LOG_STD_LIMITS)
                neurons, values = self._critic.forward(some.inputs)
                error = (some.returns - values) * (some.weights[:, None] / len(rows))
                self._critic.ascend(neurons, error, rate)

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
    usual = {} if setup.game.compiled else {"batch_growth": PYTHON_BATCH_GROWTH}
    learner = PpoLearner(setup.interface, usual | dict(setup.options), setup.seed, setup.source)
    rollouts = setup.rollouts([setup.cheaper_game, *setup.variants], learner.options.updates)
    return [
        Stage(setup.training.generations, lambda _: learner, rollouts.scores, rollouts, PATIENCE)
    ]
