"""Supervised learning: fitting a dense network to examples, by Adam (Kingma and Ba, 2015).

An example gives each output a signed weight: which side of zero it should be on, and how much that
matters. scikit-learn's networks can weigh only whole examples, so they cannot be used here.
"""

from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from botcade.core.errors import InputError
from botcade.core.layers import layers_of
from botcade.core.spaces import Actions
from botcade.core.types import Array
from botcade.learn.backpropagation import backpropagate, propagate
from botcade.learn.blas import one_blas_thread
from botcade.learn.breeding import draw
from botcade.learn.dense import DenseNetwork
from botcade.learn.tuner import Tuner, TunerOptions

MINIBATCH, FEWEST_UPDATES = 256, 100
MOMENTUM, SMOOTHING = 0.9, 0.99
LEAST_SPREAD = 0.15  # of an input, so that one that hardly varies is not blown up
LAST_RATE = 0.1  # of the first, at the end of a stage


class Examples(NamedTuple):
    obs: Array  # [example, feature]
    targets: Array  # [example, output]: signed weights


def signs(space: Actions, actions: Array) -> Array:
    """[action, output]: 1 where an output must be high to give that action, and -1 elsewhere."""
    if space.kind == "choice" and space.outputs > 1:
        actions = actions == np.arange(space.outputs)
    return np.where(actions, 1, -1).astype(np.float32)


def loss_gradient(sizes: tuple[int, ...], vector: Array, obs: Array, targets: Array) -> Array:
    """Of the logistic loss, with each output of each example weighed by its target."""
    neurons, outputs = propagate(sizes, vector, obs)
    error = (np.abs(targets) * np.tanh(0.5 * outputs) - targets) / (2 * len(obs))
    return np.concatenate(backpropagate(layers_of(sizes, vector), neurons, error), axis=None)


def fit(
    network: DenseNetwork, start: Array, examples: Examples, updates: int, rate: float, seed: int
) -> Array:
    """The vector after `updates` steps from `start`."""
    (obs, targets), chance, vector = examples, np.random.default_rng(seed), start.copy()
    sample = obs[chance.integers(len(obs), size=16 * MINIBATCH)].astype(np.float32)
    centre, spread = sample.mean(0), np.maximum(sample.std(0), LEAST_SPREAD)
    first, bias = (part[0] for part in network.unpack(vector))  # views of `vector`
    mean, square = np.zeros_like(vector), np.zeros_like(vector)
    with one_blas_thread():
        # It learns from standardised inputs, which the first layer takes back in afterwards.
        bias += centre @ first
        first *= spread[:, None]
        for step in range(1, updates + 1):
            rows = chance.integers(len(obs), size=MINIBATCH)
            inputs = (obs[rows] - centre) / spread
            gradient = loss_gradient(network.sizes, vector, inputs, targets[rows])
            mean += (1 - MOMENTUM) * (gradient - mean)
            square += (1 - SMOOTHING) * (gradient * gradient - square)
            pace = rate * (1 - (step - 1) / updates) * (1 - SMOOTHING**step) ** 0.5
            vector -= pace * mean / (np.sqrt(square) + 1e-8)
        first /= spread[:, None]
        bias -= centre @ first
    return vector


class FittingOptions(TunerOptions):
    memory: Annotated[int, Field(ge=1, le=2_000_000)] = 100_000  # the latest examples are kept
    passes: Annotated[float, Field(gt=0, le=1000)] = 16  # how often an example is learned from
    rate: Annotated[float, Field(gt=0, le=1)] = 0.002  # Adam's


class SupervisedLearner(Tuner):
    """One dense network, which is fitted again to all that it remembers with each `Examples`."""

    Options = FittingOptions
    policy: DenseNetwork

    def begin(self) -> None:
        if not isinstance(self.policy, DenseNetwork):
            raise InputError(f"{self.source}: this method needs an observation for dense networks")
        self.vectors = self.blank_vectors(1)
        draw(self.policy.spread, self.vectors, self.generator())
        self.vectors[0] = self.vectors[0] if self.start is None else self.start
        self._kept = self._blank_examples(0)

    def _blank_examples(self, count: int) -> Examples:
        inputs, *_, outputs = self.policy.sizes
        return Examples(np.zeros((count, inputs), np.float16), np.zeros((count, outputs), "f4"))

    def learn(self, experience: Examples, progress: float) -> None:
        options, pairs = self.options, zip(self._kept, experience, strict=True)
        joined = (np.concatenate(pair, dtype=pair[0].dtype) for pair in pairs)
        self._kept = Examples(*(column[-options.memory :] for column in joined))
        updates = max(FEWEST_UPDATES, int(options.passes * len(experience.obs) / MINIBATCH))
        rate, seed = options.rate * (1 - (1 - LAST_RATE) * progress), int(self.generator()[0])
        self.vectors[0] = fit(self.policy, self.vectors[0], self._kept, updates, rate, seed)

    def arrays(self) -> dict[str, Array]:
        return {"network": self.vectors} | self._kept._asdict()

    def restore(self, values: Any, arrays: dict[str, Array], source: str) -> None:
        # Of all that is saved, only the number of examples does not follow from the options.
        count = np.size(arrays.get("targets", ())) // self.policy.sizes[-1]
        self._kept = self._blank_examples(min(count, self.options.memory))
        super().restore(values, arrays, source)

    def take(self, arrays: dict[str, Array]) -> None:
        self.vectors, self._kept = arrays["network"], Examples(arrays["obs"], arrays["targets"])
