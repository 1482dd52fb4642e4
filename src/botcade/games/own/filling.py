"""Assigning to the arrays of a compiled state, and mixing them with tuples, as NumPy does.

Numba's own way takes seconds to compile, refuses a tuple of mixed numbers, and would copy the
wrong bytes for `state.board = np.rot90(state.board)`.
"""

from typing import Any

import numpy as np
from numba import literal_unroll, types
from numba.extending import overload

from botcade.core.types import Array

_NUMBER = types.Number | types.Boolean
_INLINE = {"jit_options": {"forceinline": True}}


def store(values: Any, out: Array) -> bool:
    """Copy a number or several into a row. False if they are not as many as it holds."""
    raise NotImplementedError


@overload(store, **_INLINE)
def _store(values, out):  # type: ignore[no-untyped-def]
    def one(values, out):  # type: ignore[no-untyped-def]
        out[0] = values
        return len(out) == 1

    def mixed(values, out):  # type: ignore[no-untyped-def]
        if len(values) != len(out):
            return False
        at = 0
        for value in literal_unroll(values):
            out[at] = value
            at += 1  # noqa: SIM113
        return True

    def alike(values, out):  # type: ignore[no-untyped-def]
        if len(values) != len(out):
            return False
        for at in range(len(values)):
            out[at] = values[at]
        return True

    if isinstance(values, _NUMBER):
        return one
    if _is_nested(values):
        return lambda values, out: spread(values, out, np.int64(0)) == len(out)
    return mixed if isinstance(values, types.Tuple) else alike


def spread(values: Any, out: Array, at: int) -> int:
    """Flatten numbers, however nested, into a row from `at`. Returns where they end, or would."""
    raise NotImplementedError


@overload(spread)
def _spread(values, out, at):  # type: ignore[no-untyped-def]
    def one(values, out, at):  # type: ignore[no-untyped-def]
        if at < len(out):
            out[at] = values
        return at + 1

    def mixed(values, out, at):  # type: ignore[no-untyped-def]
        for value in literal_unroll(values):
            at = spread(value, out, at)
        return at

    def alike(values, out, at):  # type: ignore[no-untyped-def]
        for index in range(len(values)):
            at = spread(values[index], out, at)
        return at

    if isinstance(values, _NUMBER):
        return one
    return mixed if isinstance(values, types.Tuple) else alike


def _is_nested(values: Any) -> bool:
    items = tuple(values) if isinstance(values, types.BaseTuple) else (values.dtype,)
    return getattr(values, "ndim", 1) > 1 or not all(isinstance(it, _NUMBER) for it in items)


def fill(array: Array, values: Any) -> None:
    array[...] = values


@overload(fill, **_INLINE)
def _fill(array, values):  # type: ignore[no-untyped-def]
    def from_row(array, values):  # type: ignore[no-untyped-def]
        if not store(values, array):
            raise ValueError("an array was given the wrong count of numbers")

    def from_array(array, values):  # type: ignore[no-untyped-def]
        if values.shape != array.shape:
            raise ValueError("an array was given another of a different shape")
        source = values.copy()  # It may be a view of `array`.
        for index in np.ndindex(array.shape):
            array[index] = source[index]

    def as_numba_does(array, values):  # type: ignore[no-untyped-def]
        array[...] = values

    if isinstance(values, types.BaseTuple | types.List):
        first = values[0] if isinstance(values, types.BaseTuple) else values.dtype
        if array.ndim == 1 and isinstance(first, _NUMBER):
            return from_row
        return lambda array, values: fill(array, np.array(values))
    return from_array if getattr(values, "ndim", 0) == array.ndim else as_numba_does


def put(array: Array, index: Any, values: Any) -> None:
    array[index] = values


@overload(put, **_INLINE)
def _put(array, index, values):  # type: ignore[no-untyped-def]
    def as_numba_does(array, index, values):  # type: ignore[no-untyped-def]
        array[index] = values

    parts = tuple(index) if isinstance(index, types.BaseTuple) else (index,)
    picks = sum(isinstance(part, types.Integer) for part in parts)
    is_view = all(isinstance(part, types.Integer | types.SliceType) for part in parts)
    if is_view and picks < array.ndim:
        return lambda array, index, values: fill(array[index], values)
    return as_numba_does


def apart(values: Any) -> Any:
    """What no later assignment to an array can change."""
    return np.array(values)


@overload(apart, **_INLINE)
def _apart(values):  # type: ignore[no-untyped-def]
    if isinstance(values, types.Array):
        return lambda values: values.copy()
    return lambda values: values


def operand(values: Any) -> Any:
    """A tuple or a list as an array, for arithmetic with one; anything else as it is."""
    return values


@overload(operand, **_INLINE)
def _operand(values):  # type: ignore[no-untyped-def]
    if isinstance(values, types.BaseTuple | types.List):
        return lambda values: np.array(values)
    return lambda values: values
