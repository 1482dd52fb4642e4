"""A compiled game's states as the explorer holds them: rows of 64-bit words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numba import literal_unroll
from numpy.lib.recfunctions import structured_to_unstructured

from botcade.core import rng
from botcade.core.internals.memory import copy_words, trailing_zeros, word_comparer
from botcade.core.jit import inline, kernel, template
from botcade.core.types import Array, Kernel
from botcade.search.explorer.expansion import Grain, Workspace, compiled_expansion
from botcade.search.explorer.space import StateSpace

_FLOAT64, _FLOAT32, _WHOLE = range(3)
_ODD = np.uint64(0xD6E8FEB86659FD93)
# A number that is merged with its neighbours: where it is in the words, and cells to its unit.
_ROUNDED = np.dtype(
    [("word", np.int64), ("shift", np.int64), ("bits", np.int64), ("kind", np.int64),
     ("scale", np.float64)]
)  # fmt: skip


class _Number(NamedTuple):
    field: str
    offset: int  # in bytes
    dtype: np.dtype[Any]


def _numbers_in(dtype: np.dtype[Any], offset: int = 0, field: str = "") -> Iterator[_Number]:
    if dtype.subdtype:
        for index in range(int(np.prod(dtype.shape))):
            yield from _numbers_in(dtype.base, offset + index * dtype.base.itemsize, field)
    elif dtype.fields:
        for name in dtype.names or ():
            part, start = dtype.fields[name][:2]
            yield from _numbers_in(part, offset + start, field or name)
    else:
        yield _Number(field, offset, dtype)


@template(inline)
def _copier(words: int) -> Kernel:
    def copy(source: Array, source_row: int, target: Array, target_row: int) -> None:
        copy_words(source[np.uint64(source_row)], target[np.uint64(target_row)], words)

    return copy


@kernel
def _take(rows: Array, indexes: Array, out: Array) -> None:
    for at in range(len(indexes)):
        copy_words(rows[indexes[at]], out[at], rows.shape[1])


@inline
def _halves(word: np.uint64, key: np.uint64) -> tuple[np.uint64, np.uint64]:
    """What a word adds to each half of the fingerprint. Each place in a state has its own key."""
    low = (word ^ key ^ (word >> np.uint64(32))) * _ODD
    low = (low ^ (low >> np.uint64(32))) * _ODD
    low ^= low >> np.uint64(32)
    high = low * _ODD
    return low, high ^ (high >> np.uint64(32))


@template(inline)
def _exact(words: int) -> Kernel:
    """Each half is a sum over the words, so only those that a move has changed are hashed."""
    span = _span(words)
    differing = word_comparer(span)

    def fingerprint(
        rules: Any, values: Any, work: Workspace, parents: Array, index: int, low: Any, high: Any
    ) -> Any:
        before, after, (masks, keys, counted) = parents[np.uint64(index)], work.stored[0], values
        for first in range(0, words, span):
            changed = differing(before, after, first) & counted[first // span]
            while changed:
                at = np.uint64(first) + trailing_zeros(changed)
                changed &= changed - np.uint64(1)
                old = _halves(before[at] & masks[at], keys[at])
                new = _halves(after[at] & masks[at], keys[at])
                low, high = low + new[0] - old[0], high + new[1] - old[1]
        return low, high

    return fingerprint


def _span(words: int) -> int:
    """How many words to compare at once. The last span may reach into the rest of their row."""
    spans = -(-words // 32)
    return -(-words // (2 * spans)) * 2 if spans <= 4 else 8


@inline
def _rounded(
    rules: Any, values: Any, work: Workspace, parents: Array, index: int, low: Any, high: Any
) -> Any:
    mask, rounded = values
    total = np.uint64(0)
    for word in range(len(mask)):
        if mask[word]:
            total += rng.derive(word, work.stored[0, word] & mask[word])
    for place in range(len(rounded)):
        number = rounded[place]
        bits = work.stored[0, number.word] >> np.uint64(number.shift)
        if number.kind == _FLOAT64:
            value = np.uint64(bits).view(np.float64)
        elif number.kind == _FLOAT32:
            value = np.float64(np.uint32(bits).view(np.float32))
        else:
            value = np.float64(np.int64(bits) << (64 - number.bits) >> (64 - number.bits))
        cell = np.float64(np.floor(value * number.scale) + 0.0).view(np.uint64)
        total += rng.derive(len(mask) + place, cell)  # type: ignore[arg-type]
    return total, np.uint64(0)


@template(inline)
def _keyed(merge_key: Kernel) -> Kernel:
    def fingerprint(
        rules: Any, values: Any, work: Workspace, parents: Array, index: int, low: Any, high: Any
    ) -> Any:
        total = _hash_of(merge_key(rules, work.state))
        return total, np.uint64(0)

    return fingerprint


@kernel
def _hash_of(numbers: tuple[Any, ...]) -> np.uint64:
    total = np.uint64(0)
    for number in literal_unroll(numbers):
        total = rng.derive(total, np.float64(number + 0.0).view(np.uint64))  # type: ignore[arg-type]
    return total


@template(kernel)
def _lone(fingerprint: Kernel) -> Kernel:
    def fingerprint_of(rules: Any, values: Any, work: Workspace) -> Any:
        return fingerprint(rules, values, work, work.stored, 0, np.uint64(0), np.uint64(0))

    return fingerprint_of


@template(kernel)
def _measurer(distance: Kernel) -> Kernel:
    def measure(rules: Any, states: Array, out: Array) -> None:
        for index in range(len(states)):
            out[index] = distance(rules, states[index])

    return measure


class Records:
    """How to copy, compare and merge the states of one compiled game."""

    BATCH = 1 << 16  # the most moves to try in one call

    def __init__(self, space: StateSpace) -> None:
        game = space.game
        self._state = np.dtype((game.state_dtype, (game.state_size,)))
        self.words = -(-self._state.itemsize // 8)
        self._ignored, self._dice = space.ignored, space.dice
        self._numbers = list(_numbers_in(self._state))

    def row_dtype(self, others: list[Any]) -> np.dtype[Any]:
        padding = "padding", np.uint8, (8 * self.words - self._state.itemsize,)
        return np.dtype([("state", self._state), padding, *others])

    def stored(self, rows: Array) -> Array:
        """The states of `rows`, as `copy` takes them."""
        return rows.view(np.uint64).reshape(len(rows), rows.itemsize // 8)

    def take(self, rows: Array, indexes: Array, out: Array) -> None:
        """Copy some rows to the front of `out`."""
        _take(self.stored(rows), indexes, self.stored(out))

    def expansion(self, step: Kernel, allow: Kernel, grain: Grain) -> Kernel:
        copy = _copier(self.words)
        return compiled_expansion(step, allow, copy, grain.fingerprint, grain.longest_hold > 1)

    def fingerprint(self, grain: Grain, rules: Any, work: Workspace) -> tuple[int, int]:
        return _lone(grain.fingerprint)(rules, grain.values, work)

    def distances(self, distance: Kernel, rules: Any, states: Array) -> Array:
        out = np.empty(len(states))
        _measurer(distance)(rules, states, out)
        return out

    def _mask(self, numbers: list[_Number]) -> Array:
        mask = np.zeros(8 * self.words, np.uint8)
        for number in numbers:
            mask[number.offset : number.offset + number.dtype.itemsize] = 255
        return mask.view(np.uint64)

    def exact(self) -> Grain:
        kept = [number for number in self._numbers if number.field not in self._ignored]
        masks, span = self._mask(kept), _span(self.words)
        counted = np.zeros(-(-self.words // span), np.uint64)  # a bit for each word of each span
        for word in np.flatnonzero(masks).tolist():
            counted[word // span] |= np.uint64(1 << word % span)
        keys = np.random.default_rng(0).integers(2**64, size=self.words, dtype=np.uint64)
        return Grain(_exact(self.words), (masks, keys, counted))

    def keyed(self, merge_key: Kernel) -> Grain:
        return Grain(_keyed(merge_key), 0)

    def numbers(self, states: Array) -> Array:
        """Every number of states[state, :], as floats, and 0 for those that never count."""
        if states.dtype.names:
            states = structured_to_unstructured(states, np.float64)
        numbers = states.reshape(len(states), -1).astype(np.float64)
        numbers[:, ~self._counted()] = 0
        return numbers

    def _counted(self) -> Array:
        left_out = {*self._ignored, *self._dice}
        return np.array([number.field not in left_out for number in self._numbers])

    def rounded(self, widths: Array) -> Grain:
        """A cell's width for each of `numbers`: 0 keeps every value apart, and infinity none."""
        kept, rounded = [], []
        for number, width, counts in zip(self._numbers, widths, self._counted(), strict=True):
            word, byte = divmod(number.offset, 8)
            size = number.dtype.itemsize
            if not counts or np.isinf(width):
                continue
            if width == 0 or byte + size > 8:
                kept.append(number)
            else:
                kind = {"f8": _FLOAT64, "f4": _FLOAT32}.get(number.dtype.str[1:], _WHOLE)
                rounded.append((word, 8 * byte, 8 * size, kind, 1 / width))
        return Grain(_rounded, (self._mask(kept), np.array(rounded, _ROUNDED)))
