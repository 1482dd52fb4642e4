"""The states of a game that is not compiled, as the explorer holds them: Python objects."""

import copy
import hashlib
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.types import Array, Kernel
from botcade.search.explorer.expansion import Grain, Workspace, expansion
from botcade.search.explorer.space import StateSpace

NUMBERS = 256  # of a state that merging tells apart; further ones share their columns
DEEPEST = 6  # objects within objects, when looking for numbers
_LOW_ONLY = np.array([1, 0], np.uint64)


def _copy(source: Array, source_row: int, target: Array, target_row: int) -> None:
    target[target_row, 0] = copy.deepcopy(source[source_row, 0])


def _halves(data: bytes) -> Array:
    return np.frombuffer(hashlib.blake2b(data, digest_size=16).digest(), np.uint64)


def _leaves(value: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[Any, float]]:
    """Each number within a value, with the way to it. Other plain values count as flags."""
    if isinstance(value, Real | np.bool_):
        yield path, float(value)
    elif len(path) < DEEPEST:
        if isinstance(value, Mapping) or hasattr(value, "__dict__"):
            parts: Any = (value if isinstance(value, Mapping) else vars(value)).items()
        elif isinstance(value, set | frozenset):
            parts = ((member, 1) for member in sorted(map(repr, value)))
        elif hasattr(value, "__len__") and not isinstance(value, str):
            parts = enumerate(value)
        else:
            parts = [(value, 1)] if isinstance(value, str) else []
        for name, part in parts:
            yield from _leaves(part, (*path, name))


class Objects:
    """How to copy, compare and merge the states of one such game. It mirrors `Records`."""

    BATCH = 1 << 10

    def __init__(self, space: StateSpace) -> None:
        if space.fields is None or space.snapshot is None:
            raise InputError(f"{space.game.name} cannot be checked, as its states cannot be copied")
        self._snapshot, self._fields, self._ignored = space.snapshot, space.fields, space.ignored
        self._columns: dict[Any, int] = {}

    def row_dtype(self, others: list[Any]) -> np.dtype[Any]:
        return np.dtype([("state", object, (1,)), *others])

    def stored(self, rows: Array) -> Array:
        return rows["state"]

    def take(self, rows: Array, indexes: Array, out: Array) -> None:
        out[: len(indexes)] = rows[indexes]

    def expansion(self, step: Kernel, allow: Kernel, grain: Grain) -> Kernel:
        return expansion(step, allow, _copy, grain.fingerprint, grain.longest_hold > 1)

    def fingerprint(self, grain: Grain, rules: Any, work: Workspace) -> tuple[int, int]:
        return grain.fingerprint(rules, grain.values, work)

    def distances(self, distance: Kernel, rules: Any, states: Array) -> Array:
        return np.array([distance(rules, state) for state in states], np.float64)

    def exact(self) -> Grain:
        def fingerprint(rules: Any, values: Any, work: Workspace, *parent: Any) -> Array:
            return _halves(self._snapshot(work.state))

        return Grain(fingerprint, None)

    def keyed(self, merge_key: Kernel) -> Grain:
        def fingerprint(rules: Any, values: Any, work: Workspace, *parent: Any) -> Array:
            return _halves(repr(merge_key(rules, work.state)).encode()) * _LOW_ONLY

        return Grain(fingerprint, None)

    def numbers(self, states: Array) -> Array:
        numbers, columns = np.zeros((len(states), NUMBERS)), self._columns
        for row, state in zip(numbers, states, strict=True):
            for name, value in self._fields(state).items():
                if name not in self._ignored:
                    for path, number in _leaves(value, (name,)):
                        row[columns.setdefault(path, len(columns) % NUMBERS)] += number
        return numbers

    def rounded(self, widths: Array) -> Grain:
        merged = widths > 0

        def fingerprint(rules: Any, values: Any, work: Workspace, *parent: Any) -> Array:
            numbers = self.numbers(work.state[None])[0]
            numbers[merged] = np.floor(numbers[merged] / widths[merged]) + 0.0
            return _halves(numbers.tobytes()) * _LOW_ONLY

        return Grain(fingerprint, None)
