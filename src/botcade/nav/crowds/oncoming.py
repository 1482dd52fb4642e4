"""Warning units of a stream that is coming the other way, long before they meet it.

Each enters the next two legs of its way in a coarse map of flows, and then looks along them for
others. Two columns that learn of each other only on meeting have filled their passage, and lock.
"""

import math

import numpy as np

from botcade.core.jit import inline, kernel
from botcade.core.types import Array, Record
from botcade.nav.crowds.rule import length

BLOCK = 4.0  # the side of the map's blocks, in a usual unit's diameters
LOOKS = 7  # blocks ahead
PERIOD = 2.0  # diameters of travel between two warnings
STREAM = 8.0  # units, from which a warning is at its strongest
_MIXED = -1

# For each of eight directions, how many units will cross a block, and their group if they have one.
FLOWS = np.dtype([("count", np.float32, (8,)), ("group", np.int32, (8,))])


def new_flows(units: int) -> Array:
    """The map. Its blocks wrap round this table, as the bins do."""
    return np.empty(1 << max(12, units.bit_length()), FLOWS)


@inline
def _octant(x: float, y: float) -> int:
    """The nearest of eight directions, counted round from +x."""
    if abs(y) < 0.414 * abs(x):
        return 0 if x > 0 else 4
    if abs(x) < 0.414 * abs(y):
        return 2 if y > 0 else 6
    return (1 if x > 0 else 3) if y > 0 else (7 if x > 0 else 5)


@inline
def _block_at(flows: Array, x: float, y: float, per_length: float) -> Record:
    columns = int(1.13 * math.sqrt(len(flows))) | 1
    return flows[
        (math.floor(x * per_length) * columns + math.floor(y * per_length)) & (len(flows) - 1)
    ]


@inline
def _mark(block: Record, direction: int, group: int) -> None:
    alone = block["count"][direction] == 0 or block["group"][direction] == group
    block["group"][direction] = group if alone else _MIXED
    block["count"][direction] += 1


@inline
def _against(block: Record, direction: int, group: int) -> float:
    """The units that will come against a direction, less as many as a random milling would send."""
    against = 0.0
    for turn in range(2, 7):
        other = (direction + turn) & 7
        if block["group"][other] != group:
            against += block["count"][other] * (-1.5 if turn in (2, 6) else 1.0)
    return against


@inline
def _walk_ahead(flows: Array, unit: Record, side: float, marking: bool) -> float:
    """Mark a unit's way, or else find the most that will come against it on that way."""
    x, y, looks, most = unit["position"][0], unit["position"][1], LOOKS, 0.0
    for end in (unit["aim"], unit["beyond"]):
        dx, dy = end[0] - x, end[1] - y
        distance, direction = length(dx, dy), _octant(dx, dy)
        blocks = min(int(distance / side + 0.7), looks)
        dx, dy = dx * side / distance, dy * side / distance
        for at in range(blocks):
            ahead_x, ahead_y = x + (at + 0.3) * dx, y + (at + 0.3) * dy
            if marking:  # two blocks wide, or streams on either side of an edge would miss
                for aside in (-0.5, 0.5):
                    block = _block_at(flows, ahead_x - aside * dy, ahead_y + aside * dx, 1 / side)
                    _mark(block, direction, unit["group"])
            else:
                block = _block_at(flows, ahead_x, ahead_y, 1 / side)
                most = max(most, _against(block, direction, unit["group"]))
        x, y, looks = end[0], end[1], looks - blocks
    return most


@kernel
def warn(units: Array, flows: Array, diameter: float) -> None:
    """Bring each unit's `wariness` nearer to what its way now calls for."""
    for at in range(len(flows)):
        for direction in range(8):
            flows[at]["count"][direction] = 0
    for marking in (True, False):
        for index in range(len(units)):
            unit = units[index]
            against = (
                0.0 if unit["arrived"] else _walk_ahead(flows, unit, BLOCK * diameter, marking)
            )
            if not marking:
                wariness = min(max(against - 1, 0.0) / STREAM, 1.0)
                unit["wariness"] += (0.4 if wariness > unit["wariness"] else 0.2) * (
                    wariness - unit["wariness"]
                )
