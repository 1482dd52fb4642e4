"""Checks on the arrays and numbers that callers give, before any kernel sees them."""

import math
from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.nav.graph import MAX_CELLS, MAX_SIDE

LEAST_COST, GREATEST_COST = 1e-3, 1e6
AVOID_FACTOR = 1000.0


def numeric(name: str, values: Any) -> Array:
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} has rows of different lengths") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold numbers or booleans, not {values!r:.60}")
    return array


def check_size(name: str, shape: tuple[int, ...]) -> None:
    size = " x ".join(map(str, shape))
    if min(shape) < 1:
        raise InputError(f"{name}: a size of {size} holds no cells")
    if max(shape) > MAX_SIDE or math.prod(shape) > MAX_CELLS:
        raise InputError(
            f"{name}: {size} is past the limit of {MAX_CELLS:,} cells, and {MAX_SIDE:,} a side"
        )


def layout(name: str, values: Any, axes: str) -> Array:
    """The array that gives a grid or a terrain its shape."""
    array = numeric(name, values)
    if array.ndim != axes.count(",") + 1:
        raise InputError(f"{name} must be an array indexed {axes}, but has shape {array.shape}")
    check_size(name, array.shape)
    return as_mask(name, array)


def as_mask(name: str, array: Array) -> Array:
    if array.dtype.kind == "f" and np.isnan(array).any():
        raise InputError(f"{name} holds NaN")
    return array.astype(bool, copy=False)


def shaped(name: str, values: Any, shape: tuple[int, ...]) -> Array:
    """An array of this shape, from one or from a single value."""
    array = numeric(name, values)
    if array.ndim and array.shape != shape:
        raise InputError(f"{name} must have shape {shape}, not {array.shape}")
    return np.broadcast_to(array, shape)


def weights(costs: Any, avoid: Any, shape: tuple[int, ...]) -> Array:
    """Checked costs as a new array, raised in the zones to avoid."""
    found = shaped("costs", 1.0 if costs is None else costs, shape).astype(np.float64, order="C")
    if costs is not None:
        for cost in (found.min(initial=1.0), found.max(initial=1.0, where=found != np.inf)):
            if not LEAST_COST <= cost <= GREATEST_COST:
                raise InputError(
                    f"costs must be from {LEAST_COST} to {GREATEST_COST:,.0f}, "
                    f"or inf to forbid a cell; found {cost}"
                )
    if avoid is not None:
        zone = as_mask("avoid", shaped("avoid", avoid, shape)) & (found < np.inf)
        found[zone] = np.minimum(found[zone] * AVOID_FACTOR, GREATEST_COST)
    return found


def distance(name: str, value: Any) -> float:
    if not isinstance(value, float | int | np.floating | np.integer) or not value >= 0:
        raise InputError(f"{name} must be a distance of 0 or more, not {value!r:.60}")
    return float(min(value, 1e15))


def cells(name: str, values: Any, bounds: tuple[int, ...]) -> tuple[Array, bool]:
    """One cell or several as rows of x, y, z, and whether it was one."""
    axes = len(bounds)
    if type(values) is tuple and len(values) == axes:
        # The usual case, without NumPy's overhead, which is most of a short search.
        for value, bound in zip(values, bounds, strict=True):
            if type(value) is not int or not 0 <= value < bound:
                break
        else:
            return np.array([values if axes == 3 else (values[0], 0, values[1])], np.int64), True
    array = numeric(name, list(values) if isinstance(values, set | frozenset) else values)
    if array.shape == (0,):
        array = array.reshape(0, axes)
    if array.ndim not in (1, 2) or array.shape[-1] != axes or array.dtype.kind == "b":
        raise InputError(
            f"{name} must be a cell of {axes} whole numbers, or a list of cells, not {values!r:.60}"
        )
    rows = array.reshape(-1, axes)
    if array.dtype.kind == "f" and (broken := rows != np.floor(rows)).any():
        cell = tuple(rows[broken.any(1)][0].tolist())
        raise InputError(f"{name} {cell} is not a cell; round it down to whole numbers")
    if (outside := (rows < 0) | (rows >= bounds)).any():
        cell, last = tuple(rows[outside.any(1)][0].tolist()), tuple(side - 1 for side in bounds)
        raise InputError(f"{name} {cell} is out of range; cells go from {(0,) * axes} to {last}")
    points = np.zeros((len(rows), 3), np.int64)
    points[:, :: 1 if axes == 3 else 2] = rows
    return points, array.ndim == 1
