"""Checks on the float positions, and the numbers for each, that callers give."""

from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.nav.checks import numeric

FARTHEST = 1e9  # from the origin; beyond it, 64-bit floats are too coarse for small steps


def checked_points(
    name: str,
    values: Any,
    count: int | None = None,
    *,
    inside: tuple[int, ...] | None = None,
) -> Array:
    """One point or several as a new array of rows. Given a `count`, one point serves for all."""
    array = numeric(name, values)
    shape = (0, 2) if array.shape == (0,) else (1, 2) if array.shape == (2,) else array.shape
    if shape[1:] != (2,) or (count not in (None, shape[0]) and array.shape != (2,)):
        wanted = f"({'n' if count is None else count}, 2)"
        raise InputError(f"{name} must be one point or have shape {wanted}, not {array.shape}")
    points = np.array(array.reshape(shape), np.float64, order="C")
    if not np.abs(points).max(initial=0) <= FARTHEST:
        at = int((np.abs(points) <= FARTHEST).all(axis=1).argmin())
        cause = "too large" if np.isfinite(points[at]).all() else "NaN or infinite"
        raise InputError(f"{name}[{at}] is {points[at].tolist()}, which is {cause}")
    if inside and (outside := (points < 0) | (points > inside)).any():
        at = int(outside.any(axis=1).argmax())
        raise InputError(
            f"{name}[{at}] is {points[at].tolist()}, which is off the map of {inside[0]} by "
            f"{inside[1]} cells; positions are in cells, in the order that indexes the grid"
        )
    return points if count in (None, len(points)) else points.repeat(count, axis=0)


def checked_amounts(name: str, values: Any, count: int, least: float, most: float) -> Array:
    """One number for each of `count` units, from that or from one for all."""
    array = numeric(name, values)
    if array.shape not in ((), (count,)):
        raise InputError(f"{name} must be one number or {count} of them, not shape {array.shape}")
    if not (fits := (array >= least) & (array <= most)).all():
        raise InputError(f"{name} must be from {least:g} to {most:g}, not {array[~fits].flat[0]}")
    return np.broadcast_to(array.astype(np.float64), count)
