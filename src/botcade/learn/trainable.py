"""A dense network that learns by gradient ascent, in standard units."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from botcade.core.layers import layers_of, parameter_count
from botcade.core.types import Array
from botcade.learn.backpropagation import backpropagate, propagate
from botcade.learn.soap import Soap

FURTHEST = 5  # standard units: a scale is wide enough that no number seen so far lies beyond
STEADY = 1e-6  # of a number's size: one that varies less is a constant, but for rounding


class Moments:
    """The running mean and spread of each column of the rows that it is shown.

    No scale is less than `finest` times one more than the mean's size.
    """

    def __init__(self, columns: int, finest: float = 0.0) -> None:
        self._finest = finest
        self._count, self._variance = np.zeros(()), np.zeros(columns)
        self._low, self._high = np.zeros((2, columns))
        self.mean, self.scale = np.zeros(columns), np.ones(columns)

    @property
    def is_empty(self) -> bool:
        return not self._count

    def add(self, rows: Array, weights: Array, least_share: float = 0.0) -> None:
        """The new rows count for at least `least_share` of all, so that older ones fade."""
        if self.is_empty:
            self._low[:] = self._high[:] = self.mean[:] = rows[0]
        total = weights.sum(dtype=float)
        self._count += total
        share, offsets = max(least_share, total / self._count), rows - self.mean.astype(rows.dtype)
        shift = share * (weights @ offsets) / total
        squares = np.square(offsets, dtype=float)
        self._variance += share * (weights @ squares / total - self._variance) - shift**2
        self.mean += shift
        np.minimum(self._low, rows.min(0), out=self._low)
        np.maximum(self._high, rows.max(0), out=self._high)
        reach = np.maximum(self._high - self.mean, self.mean - self._low)
        scale = np.maximum(np.sqrt(self._variance.clip(0)), reach / FURTHEST)
        size = np.abs(self.mean)
        scale = np.where(scale > STEADY * (size + STEADY), scale, np.maximum(size, 1))
        self.scale[:] = np.maximum(scale, self._finest * (1 + size))

    def standardised(self, rows: Array) -> Array:
        return (rows - self.mean.astype(np.float32)) / self.scale.astype(np.float32)

    def arrays(self) -> dict[str, Array]:
        sums = {"count": self._count, "variance": self._variance, "mean": self.mean}
        return sums | {"low": self._low, "high": self._high, "scale": self.scale}


class Trainable:
    """Its `vector` is laid out as `core.layers` says. Its outputs start at zero."""

    def __init__(self, sizes: tuple[int, ...], chance: np.random.Generator) -> None:
        self.sizes, self.vector = sizes, np.zeros(parameter_count(sizes), np.float32)
        self._layers = layers_of(sizes, self.vector)
        for layer in self._layers[:-1]:
            layer[:] = chance.normal(0, len(layer) ** -0.5, layer.shape)
        self._optimisers = [Soap(layer) for layer in self._layers]

    def forward(self, inputs: Array) -> tuple[Array, Array]:
        return propagate(self.sizes, self.vector, inputs)

    def ascend(self, neurons: Array, error: Array, rate: float) -> None:
        """Step up an objective whose gradient at the outputs is `error`, after `forward`."""
        gradients = backpropagate(self._layers, neurons, error)
        for layer, soap, gradient in zip(self._layers, self._optimisers, gradients, strict=True):
            layer += rate * soap.direction(gradient)

    def folded(self, inputs: Moments, outputs: Moments | None = None) -> Array:
        """The vector of a network that takes raw inputs, and perhaps gives raw outputs."""
        vector, count = self.vector.copy(), self.sizes[0]
        layers = layers_of(self.sizes, vector)
        layers[0][:-1] /= inputs.scale[:count, None]
        layers[0][-1] -= (inputs.mean[:count, None] * layers[0][:-1]).sum(0)
        if outputs:
            layers[-1] *= outputs.scale
            layers[-1][-1] += outputs.mean
        return vector

    def unfold(self, vector: Array, inputs: Moments) -> None:
        """Become the network that takes raw inputs with this vector."""
        self.vector[:], first, count = vector, self._layers[0], self.sizes[0]
        first[-1] += (inputs.mean[:count, None] * first[:-1]).sum(0)
        first[:-1] *= inputs.scale[:count, None]

    @contextmanager
    def keeping_outputs(self, outputs: Moments) -> Iterator[None]:
        """While its outputs' units change: PopArt (van Hasselt and others, 2016)."""
        mean, scale, was_empty = outputs.mean.copy(), outputs.scale.copy(), outputs.is_empty
        yield
        if not was_empty:
            self._layers[-1] *= scale / outputs.scale
            self._layers[-1][-1] += (mean - outputs.mean) / outputs.scale

    def arrays(self) -> dict[str, Array]:
        return {"vector": self.vector} | {
            f"{layer}.{name}": array
            for layer, soap in enumerate(self._optimisers)
            for name, array in soap.arrays().items()
        }
