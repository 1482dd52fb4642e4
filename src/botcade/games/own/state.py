"""From STATE to the record that a compiled game keeps, and that record as plain Python sees it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from botcade.core import rng
from botcade.core.errors import InputError
from botcade.core.types import Array, Record
from botcade.games.own.rewriting import Arrays

MOST_NUMBERS = 10_000_000
_WORD = 8
_CURE = (
    "write int, bool, float or an array such as np.zeros((8, 8), int); or remove STATE to keep "
    "any Python objects in the state, uncompiled"
)


def starting_state(declared: list[str] | Mapping[str, Any], path: str) -> Array:
    """One record: the user's fields, packed, and then a word each for the dice and the steps.

    `_running` is the function that was called and has not returned, if any.
    """
    listed = declared if isinstance(declared, Mapping) else dict.fromkeys(declared, float)
    starts = {name: _start(kind, f"{path}: STATE[{name!r}]") for name, kind in listed.items()}
    widest_first = sorted(starts, key=lambda name: -starts[name].itemsize)
    fields = [(name, starts[name].dtype, starts[name].shape) for name in widest_first]
    ours = [("_running", np.uint8), ("_rng", rng.GENERATOR), ("_steps", np.int64)]
    state = np.zeros(1, np.dtype([*fields, *ours], align=True))
    for name, start in starts.items():
        state[name] = start
    return state


def _start(kind: Any, place: str) -> Array:
    shape = (kind,) if type(kind) is int else kind
    if isinstance(shape, tuple | list) and all(isinstance(size, int) for size in shape):
        if min(shape, default=0) < 0 or math.prod(shape) > MOST_NUMBERS:
            raise InputError(f"{place}: an array has from 1 to {MOST_NUMBERS:,} numbers")
        return np.zeros(() if kind == 0 else shape)
    if isinstance(kind, np.dtype) or (isinstance(kind, type) and np.dtype(kind).kind in "biuf"):
        start = np.zeros((), kind)
    else:
        start = np.asarray(
            kind if isinstance(kind, np.ndarray | np.generic | int | float) else None
        )
    if start.dtype.kind not in "biuf" or start.dtype == np.float16 or start.itemsize > _WORD:
        raise InputError(f"{place} is {' '.join(repr(kind).split()):.40}; {_CURE}")
    if not 0 < start.size <= MOST_NUMBERS:
        raise InputError(f"{place}: an array has from 1 to {MOST_NUMBERS:,} numbers")
    return start


def array_fields(state: np.dtype[Any]) -> Arrays:
    return tuple((name, state[name].ndim) for name in state.names or () if state[name].shape)


def widened(numbers: Any) -> Any:
    """A copy whose small integers do not overflow in arithmetic, as they do not when compiled."""
    small = numbers.dtype.kind in "iu" and numbers.itemsize < _WORD
    return numbers.astype(np.int64 if small else numbers.dtype)


class Fields:
    """A copy of a state for plain Python, on which no name of NumPy's own hides a field."""

    def __init__(self, record: Record) -> None:
        for name in record.dtype.names:
            vars(self)[name] = _plain(widened(record[name]))

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"{name!r} is not in STATE")

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        held = getattr(self, name)
        if np.asarray(value).dtype.kind not in "biuf":
            raise TypeError(
                f"state.{name} holds numbers, not {type(value).__name__} objects; keep numbers and "
                "arrays in it, or remove STATE to run the game as ordinary Python"
            )
        if isinstance(held, np.ndarray):
            held[...] = value
        elif np.ndim(value):
            raise TypeError(f"state.{name} is one number; make it an array in STATE")
        elif type(held) is int and value != int(value):
            raise TypeError(f"state.{name} is an int and cannot hold {value}; make it a float")
        else:
            vars(self)[name] = type(held)(value)

    __setitem__ = __setattr__


def _plain(numbers: Any) -> Any:
    return numbers.item() if numbers.ndim == 0 and numbers.dtype.kind != "f" else numbers
