"""Choosing which states are near enough to merge, from a sample of a game's own steps."""

from collections.abc import Callable

import numpy as np

from botcade.core.types import Array

SAMPLE = 256  # steps from each layer
ENOUGH = 8192  # steps in all
COARSEST = 4  # steps that a move is held at the first grain, whose cells are so many steps wide
FEW_VALUES = 32  # a whole number that ranges over no more is never merged
_COUNTERS = 1 << 16


class Survey:
    """How each number of a state changes from one step to the next."""

    def __init__(self, numbers: Callable[[Array], Array]) -> None:
        """`numbers` turns states into [state, :]. An exact search may never need them."""
        self._numbers = lambda states: np.nan_to_num(numbers(states), posinf=0, neginf=0)
        self._before: list[Array] = []
        self._after: list[Array] = []

    @property
    def is_complete(self) -> bool:
        return sum(map(len, self._after)) >= ENOUGH

    def add(self, before: Array, after: Array) -> None:
        """The states on each side of some steps."""
        self._before.append(before)
        self._after.append(after.copy())

    def has_fractions(self) -> bool:
        """Fractions, but for halves and quarters, rarely add up to the same state twice."""
        return bool(self._after) and bool((4 * self._numbers(self._after[-1]) % 1).any())

    def widths(self) -> Array | None:
        """Each number's coarsest cell: 0 where it is kept exactly, infinity for a clock."""
        if not self._after:
            return None
        before, after = (self._numbers(np.concatenate(it)) for it in (self._before, self._after))
        changes, spreads = after - before, np.ptp(after, axis=0)
        widths = np.zeros(after.shape[1])
        for column in np.flatnonzero((after % 1).any(0) | (spreads > FEW_VALUES)):
            sizes = np.abs(changes[:, column])
            if sizes.any() and spreads[column]:
                usual = np.median(sizes[sizes > 0])
                widths[column] = min(COARSEST * usual, spreads[column] / 2)
        widths[(changes[0] != 0) & np.isclose(changes, changes[0]).all(0)] = np.inf
        return widths


class Novelty:
    """Counts how often each value of each number has been seen, as width-based search does."""

    def __init__(self, widths: Array) -> None:
        self._counted = ~np.isinf(widths)
        self._widths = np.where(widths > 0, widths, 1.0)[self._counted]
        self._salts = np.random.default_rng(0).integers(1, 2**62, len(self._widths)) | 1
        self._counts = np.zeros(_COUNTERS)

    def of(self, numbers: Array) -> Array:
        """How rare the values of each of numbers[state, :] are, alone and all together."""
        cells = np.nan_to_num(numbers[:, self._counted] / self._widths).clip(-1e15, 1e15)
        hashes = (np.floor(cells).astype(np.int64) + self._salts) * self._salts
        counters = np.column_stack([hashes, hashes.sum(1)]) >> 40 & _COUNTERS - 1
        np.add.at(self._counts, counters, 1.0)
        return (1 / self._counts[counters]).sum(1)
