"""SOAP (Vyas and others, 2024): Adam, along the axes on which a layer's gradients are unrelated.

Neighbouring tiles and features say much the same, which plain Adam is slow to untangle.
"""

import numpy as np

from botcade.core.types import Array

MOMENTUM, SMOOTHING, AXES_SMOOTHING = 0.9, 0.99, 0.98
NEW_AXES_EVERY = 20  # steps


class Soap:
    """What is remembered of one matrix's gradients."""

    def __init__(self, like: Array) -> None:
        self._steps = 0
        self._mean, self._square = np.zeros_like(like), np.zeros_like(like)
        self._products = [np.zeros((size, size), like.dtype) for size in like.shape]
        self._axes = [np.eye(size, dtype=like.dtype) for size in like.shape]

    def direction(self, gradient: Array) -> Array:
        """The step to take up this gradient, at a rate of 1."""
        for product, side in zip(self._products, (gradient, gradient.T), strict=True):
            product += (1 - AXES_SMOOTHING) * (side @ side.T - product)
        if self._steps % NEW_AXES_EVERY == 0:
            self._turn_axes()
        self._steps += 1
        rows, columns = self._axes
        self._mean += (1 - MOMENTUM) * (gradient - self._mean)
        self._square += (1 - SMOOTHING) * ((rows.T @ gradient @ columns) ** 2 - self._square)
        spread = np.sqrt(self._square / (1 - SMOOTHING**self._steps)) + 1e-8
        return rows @ (rows.T @ self._mean @ columns / spread) @ columns.T

    def _turn_axes(self) -> None:
        axes = [np.linalg.eigh(product)[1] for product in self._products]
        rows, columns = ((new.T @ old) ** 2 for new, old in zip(axes, self._axes, strict=True))
        self._square, self._axes = rows @ self._square @ columns.T, axes
