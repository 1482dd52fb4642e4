"""SOAP (Vyas and others, 2024): Adam, along the axes on which a layer's gradients are unrelated.

Neighbouring tiles and features say much the same, which plain Adam is slow to untangle.
"""

import numpy as np

from botcade.core.jit import kernel
from botcade.core.types import Array

MOMENTUM, SMOOTHING, AXES_SMOOTHING = 0.9, 0.99, 0.98
NEW_AXES_EVERY, FIRST_TURNS = 32, (1, 2, 8)  # steps
WIDEST = 512  # A side that is longer keeps its own axes, as finding better ones would cost more.


@kernel
def _adam(gradient: Array, mean: Array, square: Array, filled: float, step: Array) -> None:
    """`filled` is the share of `square` that gradients have replaced so far."""
    for row in range(step.shape[0]):
        for column in range(step.shape[1]):
            at, latest = (row, column), gradient[row, column]
            mean[at] += np.float32(1 - MOMENTUM) * (latest - mean[at])
            square[at] += np.float32(1 - SMOOTHING) * (latest * latest - square[at])
            step[at] = mean[at] / (np.sqrt(abs(square[at]) / np.float32(filled)) + np.float32(1e-8))


class Soap:
    """What is remembered of one matrix's gradients. Its moments are along its own axes."""

    def __init__(self, like: Array) -> None:
        self._steps = np.zeros((), np.uint64)
        self._mean, self._square = np.zeros_like(like), np.zeros_like(like)
        sides = {side: size for side, size in enumerate(like.shape) if 1 < size <= WIDEST}
        self._axes = {side: np.eye(size, dtype=like.dtype) for side, size in sides.items()}
        self._products = {side: np.zeros_like(axes) for side, axes in self._axes.items()}

    def direction(self, gradient: Array) -> Array:
        """The step to take up this gradient, at a rate of 1."""
        for side, product in self._products.items():
            product *= AXES_SMOOTHING
            product += gradient.T @ gradient if side else gradient @ gradient.T
        steps = int(self._steps) + 1
        self._steps[...] = steps
        if steps % NEW_AXES_EVERY == 0 or steps in FIRST_TURNS:
            self._turn_axes()
        for side, axes in self._axes.items():
            gradient = gradient @ axes if side else axes.T @ gradient
        step = np.empty_like(self._mean)
        _adam(gradient, self._mean, self._square, 1 - SMOOTHING**steps, step)
        for side, axes in self._axes.items():
            step = step @ axes.T if side else axes @ step
        return step

    def _turn_axes(self) -> None:
        for side, old in self._axes.items():
            new = np.linalg.eigh(self._products[side])[1]
            turn = old.T @ new
            for moment, mix in ((self._mean, turn), (self._square, turn * turn)):
                moment[:] = moment @ mix if side else mix.T @ moment
            old[:] = new

    def arrays(self) -> dict[str, Array]:
        """All that it remembers. Writing into these restores it."""
        arrays = {"steps": self._steps, "mean": self._mean, "square": self._square}
        for side in self._axes:
            arrays |= {f"axes.{side}": self._axes[side], f"product.{side}": self._products[side]}
        return arrays
