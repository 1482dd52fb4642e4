"""Where a round body fits among a grid's walls. Cell (i, j) covers [i, i+1) x [j, j+1)."""

import math
from typing import NamedTuple

import numpy as np

from botcade.core.jit import helper, inline
from botcade.core.types import Array

MAX_RADIUS = 256.0  # cells
_TOUCH = 1e-9  # a body that only touches a wall fits


class Clearance(NamedTuple):
    """A body among walls. All that is off the map is wall."""

    walls: Array  # [row, column]
    radius: float
    # Where in a cell the body stands, along both axes. Only from a corner (1), not from the middle
    # (0.5), can it use the whole of a gap that is an even number of cells wide.
    stand: float


def blocked_cells(clearance: Clearance, rows: slice, columns: slice) -> Array:
    """A mask of the cells, in a part of the map, where the body would be in a wall."""
    walls, radius, stand = clearance
    reach = math.ceil(radius) + 1
    spans = [
        range(*part.indices(side)) for part, side in zip((rows, columns), walls.shape, strict=True)
    ]
    window, margins = [], []
    for span, side in zip(spans, walls.shape, strict=True):
        low, high = span.start - reach, span.stop + reach
        window.append(slice(max(low, 0), min(high, side)))
        margins.append((max(-low, 0), max(high - side, 0)))
    padded = np.pad(walls[tuple(window)], margins, constant_values=True)
    before = np.pad(padded.cumsum(axis=1, dtype=np.int32), ((0, 0), (1, 0)))  # walls to the left

    offsets = np.arange(-reach, reach + 1)
    gaps = np.maximum(np.maximum(offsets - stand, stand - offsets - 1), 0)
    covered = np.hypot(gaps[:, None], gaps) < max(radius - _TOUCH, _TOUCH)
    height, width = map(len, spans)
    blocked = np.zeros((height, width), bool)
    for row in np.flatnonzero(covered.any(axis=1)):
        first, last = np.flatnonzero(covered[row])[[0, -1]]
        band = before[row : row + height]
        blocked |= band[:, last + 1 : last + 1 + width] > band[:, first : first + width]
    return blocked


@inline
def is_wall(walls: Array, row: int, column: int) -> bool:
    if not (0 <= row < walls.shape[0] and 0 <= column < walls.shape[1]):
        return True
    return walls[np.uint64(row), np.uint64(column)]


@inline
def offset_to_cell(place: float, cell: int) -> float:
    """Along one axis, from a place to the nearest part of a cell."""
    return min(max(place, cell), cell + 1) - place


@helper
def fits_at(walls: Array, x: float, y: float, radius: float) -> bool:
    for row in range(math.floor(x - radius), math.floor(x + radius) + 1):
        for column in range(math.floor(y - radius), math.floor(y + radius) + 1):
            gap = offset_to_cell(x, row) ** 2 + offset_to_cell(y, column) ** 2
            if gap < radius * radius and is_wall(walls, row, column):
                return False
    return True


@inline
def _sweeps_cell(x: float, y: float, dx: float, dy: float, radius: float) -> bool:
    """Whether a body that moves by (dx, dy) meets the cell whose least corner is (x, y) away."""
    crosses = abs((x + 0.5) * dy - (y + 0.5) * dx) <= 0.5 * (abs(dx) + abs(dy))
    if crosses and min(dx, 0) - 1 < x < max(dx, 0) and min(dy, 0) - 1 < y < max(dy, 0):
        return True
    for corner in range(4):
        corner_x, corner_y = x + (corner & 1), y + (corner >> 1)
        share = (corner_x * dx + corner_y * dy) / (dx * dx + dy * dy)
        miss = (corner_x - share * dx) ** 2 + (corner_y - share * dy) ** 2
        if 0 < share < 1 and miss < radius * radius - _TOUCH:
            return True
    return False


@helper
def fits_along(walls: Array, x: float, y: float, to_x: float, to_y: float, radius: float) -> bool:
    """Whether a body that fits at both ends of a line fits all along it."""
    dx, dy = to_x - x, to_y - y
    if to_x < x:
        x, y, dx, dy = to_x, to_y, -dx, -dy
    per_row, reach = 1 / max(dx, _TOUCH), radius - _TOUCH
    for row in range(max(int(x - reach), 0), min(int(x + dx + reach) + 1, walls.shape[0])):
        # The stretch of the line from which the body reaches into this row.
        enters = y + dy * min(max((row - radius - x) * per_row, 0.0), 1.0)
        leaves = y + dy * min(max((row + 1 + radius - x) * per_row, 0.0), 1.0)
        first, last = int(min(enters, leaves) - reach), int(max(enters, leaves) + reach)
        for column in range(max(first, 0), min(last + 1, walls.shape[1])):
            wall = walls[np.uint64(row), np.uint64(column)]
            if wall and _sweeps_cell(row - x, column - y, dx, dy, radius):
                return False
    return True
