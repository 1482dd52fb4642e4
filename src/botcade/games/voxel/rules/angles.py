"""Sines, cosines and bearings that agree to the bit on every machine, which libm's do not.

Each starts from the nearest whole degree, whose sine and cosine are worked out in whole numbers.
"""

import math

import numpy as np

from botcade.core.jit import inline

DEGREE = math.pi / 180


def _table_row(angle: float) -> list[float]:
    """The cosine and the sine by Taylor's series, each as its first 32 bits and the rest."""
    one, sums = 1 << 128, [0, 0]
    term, power = one, 0
    while term:
        sums[power % 2] += -term if power & 2 else term
        power += 1
        term = term * int(angle * one) // (power * one)
    heads = [(total + (1 << 95)) >> 96 << 96 for total in sums]
    return [part / one for part in (heads[0], sums[0] - heads[0], heads[1], sums[1] - heads[1])]


_TABLE = np.array([_table_row(degrees * DEGREE) for degrees in range(361)])


@inline
def sin_cos(angle: float) -> tuple[float, float]:
    size = abs(angle) % math.tau
    degrees = int(size / DEGREE + 0.5)
    cos, cos_rest, sin, sin_rest = _TABLE[degrees]
    extra = size - degrees * DEGREE
    square = extra * extra
    sin_extra = extra - extra * square * (1 / 6 - square * (1 / 120 - square / 5040))
    versine = square * (1 / 2 - square * (1 / 24 - square / 720))  # 1 - cos(extra)
    sine = sin + (sin_rest + (cos + cos_rest) * sin_extra - (sin + sin_rest) * versine)
    cosine = cos + (cos_rest - (sin + sin_rest) * sin_extra - (cos + cos_rest) * versine)
    return -sine if angle < 0 else sine, cosine


@inline
def bearing(east: int, north: int) -> float:
    """Radians clockwise from north, from -pi to pi."""
    degrees = 0
    while degrees < 180 and abs(east) * _TABLE[degrees + 1, 0] > north * _TABLE[degrees + 1, 2]:
        degrees += 1
    cos, cos_rest, sin, sin_rest = _TABLE[degrees]
    across = (abs(east) * cos - north * sin) + (abs(east) * cos_rest - north * sin_rest)
    along = north * (cos + cos_rest) + abs(east) * (sin + sin_rest)
    slope = across / along if along else 0.0
    square = slope * slope
    extra = slope - slope * square * (1 / 3 - square * (1 / 5 - square * (1 / 7 - square / 9)))
    return math.copysign(degrees * DEGREE + extra, east)
