"""Tolls on the cells where units queue, so that a crowd's fields use a second door."""

import math

import numpy as np

from botcade.core.types import Array

TOLL = 6.0  # times its cost, for a cell that is full of units that stand still
TOLL_FREE = 0.15  # of a cell; or the fields would flip from side to side at each passing hitch
KEPT = 0.7  # the share of the last count in the next
QUEUE = 8  # units; fewer are not worth going round
PERIOD = 3.0  # cells of travel at top speed between two counts
# New tolls mean filling every field again. These bound the cells of all the fields together.
MOST_CELLS = 1 << 17  # or that step would be late
CELLS_PER_UNIT = 50  # beyond which the counts are less frequent


class Tolls:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._queues: Array | None = None  # [node] -> how full it has lately been of held-up units
        self._travelled = 0.0

    def added_to(self, weights: Array) -> Array:
        if self._queues is None:
            return weights
        return np.asarray(weights * (1 + TOLL * np.maximum(self._queues - TOLL_FREE, 0)))

    def update(self, units: Array, travel: float, fields: int) -> bool:
        """Count the queues if that is due, after a step this long. Whether the tolls changed."""
        nodes, before = math.prod(self._shape), self._queues
        self._travelled += travel
        if self._travelled < PERIOD * max(1, fields * nodes / (CELLS_PER_UNIT * len(units))):
            return False
        self._travelled, self._queues = 0.0, None
        if 0 < fields * nodes <= MOST_CELLS:
            headway = np.einsum("ij,ij->i", units["velocity"], units["intent"]) / units["speed"]
            held_up = np.clip(1 - 1.5 * headway, 0, 1) * ~units["arrived"]
            cells = np.ravel_multi_index(
                tuple(units["position"].astype(int).T), self._shape, "clip"
            )
            queues = (1 - KEPT) * np.bincount(cells, held_up * 4 * units["radius"] ** 2, nodes)
            if before is not None:
                queues += KEPT * before
            if np.count_nonzero(queues > TOLL_FREE) >= QUEUE:
                self._queues = queues
        return before is not None or self._queues is not None
