"""Fitting a dense network to examples, by Adam (Kingma and Ba, 2015).

An example gives each output a signed stake: which side of zero it should be on, and how much that
matters. scikit-learn's networks can weigh only whole examples, so they cannot be used here.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from botcade.core.spaces import Actions
from botcade.core.types import Array
from botcade.learn.dense import DenseNetwork, layers_of

BATCH = 256
MOMENTUM, SMOOTHING = 0.9, 0.99
LEAST_SPREAD = 0.15  # of an input, so that one that hardly varies is not blown up


def signs(space: Actions, actions: Array) -> Array:
    """[action, output]: 1 where an output must be high to give that action, and -1 elsewhere."""
    if space.kind == "choice" and space.outputs > 1:
        actions = actions == np.arange(space.outputs)
    return np.where(actions, 1, -1).astype(np.float32)


def backpropagate(layers: list[Array], values: list[Array], error: Array) -> list[Array]:
    """Each layer's gradient, from the values[example, :] fed to each and the outputs' `error`."""
    slopes: list[Array] = []
    for layer, fed in zip(reversed(layers), reversed(values), strict=True):
        slopes.insert(0, np.vstack([fed.T @ error, error.sum(0)]))
        if fed is not values[0]:
            error = error @ layer[:-1].T * (1 - fed * fed)
    return slopes


def gradient(network: DenseNetwork, vector: Array, seen: Array, stakes: Array) -> Array:
    """Of the logistic loss, with each output of each example weighed by its stake."""
    layers, values = layers_of(network.sizes, vector), [seen]
    for layer in layers[:-1]:
        values.append(np.tanh(values[-1] @ layer[:-1] + layer[-1]))
    leaning = np.tanh(0.5 * (values[-1] @ layers[-1][:-1] + layers[-1][-1]))
    error = (np.abs(stakes) * leaning - stakes) / (2 * len(seen))
    return np.concatenate(backpropagate(layers, values, error), axis=None)


def fit(
    network: DenseNetwork,
    start: Array,
    seen: Array,
    stakes: Array,
    batches: int,
    rate: float,
    seed: int,
) -> Array:
    """The vector after `batches` steps from `start`, on seen[example, :] and stakes[example, :]."""
    chance, vector = np.random.default_rng(seed), start.copy()
    sample = seen[chance.integers(len(seen), size=16 * BATCH)].astype(np.float32)
    centre, spread = sample.mean(0), np.maximum(sample.std(0), LEAST_SPREAD)
    first, bias = (part[0] for part in network.unpack(vector))  # views of `vector`
    mean, square = np.zeros_like(vector), np.zeros_like(vector)
    # Threaded linear algebra rounds differently for each number of cores.
    with threadpool_limits(1, "blas"):
        # It learns from standardised inputs, which the first layer takes back in afterwards.
        bias += centre @ first
        first *= spread[:, None]
        for step in range(1, batches + 1):
            rows = chance.integers(len(seen), size=BATCH)
            slope = gradient(network, vector, (seen[rows] - centre) / spread, stakes[rows])
            mean += (1 - MOMENTUM) * (slope - mean)
            square += (1 - SMOOTHING) * (slope * slope - square)
            pace = rate * (1 - (step - 1) / batches) * (1 - SMOOTHING**step) ** 0.5
            vector -= pace * mean / (np.sqrt(square) + 1e-8)
        first /= spread[:, None]
        bias -= centre @ first
    return vector
