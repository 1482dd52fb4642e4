"""The copy of a position that a tree search plays on, with dice of its own.

A compiled game's state is handled as 64-bit words. Any other game's state is an object that has
`clone()`, `key()`, `reseed(seed)` and `rolls`.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.game import Game
from botcade.core.jit import inline
from botcade.core.types import Array, Kernel

_ODD = np.uint64(0x9E3779B97F4A7C15)


class Copy(NamedTuple):
    original: Array  # the position searched from, as a state
    state: Array  # what the game's kernels are given
    # Only for a compiled game:
    original_words: Any = None  # the same memory as those two
    words: Any = None
    position_bits: Any = None  # for each word, its bits that are not a generator's
    dice_words: Any = None  # the indices of those that hold some of a generator


class Handling(NamedTuple):
    """What can be done with a `Copy`."""

    restore: Kernel  # (copy, seed): back to the original, with dice that follow from the seed
    rolls: Kernel  # (copy): a number that changes whenever dice are drawn
    key: Kernel  # (copy): a hash of the position without its dice


def _generator_offsets(dtype: np.dtype[Any], start: int) -> Iterator[int]:
    if dtype == rng.GENERATOR:
        yield start
    elif dtype.base.names:
        for first in range(start, start + dtype.itemsize, dtype.base.itemsize):
            for name in dtype.base.names:
                yield from _generator_offsets(dtype.base[name], first + dtype.base.fields[name][1])  # type: ignore[index]


def new_copy(game: Game) -> Copy:
    if not game.compiled:
        return Copy(*game.new_states(2))
    width = game.state_dtype.itemsize
    size = game.state_size * width
    words = np.zeros((3, -(-size // 8)), np.uint64)
    original, state, position = (row.view(np.uint8) for row in words)
    position[:] = 255
    for offset in _generator_offsets(game.state_dtype, 0):
        position[:size].reshape(-1, width)[:, offset : offset + 8] = 0
    original, state = (row[:size].view(game.state_dtype) for row in (original, state))
    return Copy(original, state, words[0], words[1], words[2], np.flatnonzero(~words[2]))


@inline
def _restore_words(copy: Copy, seed: int) -> None:
    for index in range(len(copy.words)):
        copy.words[index] = copy.original_words[index] & copy.position_bits[index]
    for index in copy.dice_words:
        copy.words[index] |= rng.derive(seed, index) & ~copy.position_bits[index]


@inline
def _rolls_of_words(copy: Copy) -> np.uint64:
    total = np.uint64(0)
    for index in copy.dice_words:
        total = total * _ODD + (copy.words[index] & ~copy.position_bits[index])
    return total


@inline
def _key_of_words(copy: Copy) -> np.int64:
    key = np.uint64(0)
    for index in range(len(copy.words)):
        key = (key ^ (copy.words[index] & copy.position_bits[index])) * _ODD
        key = (key ^ (key >> np.uint64(32))) * _ODD
        key ^= key >> np.uint64(29)
    return np.int64(key)


def _restore_object(copy: Copy, seed: int) -> None:
    copy.state[0] = episode = copy.original[0].clone()
    episode.reseed(seed)


WORDS = Handling(_restore_words, _rolls_of_words, _key_of_words)
OBJECTS = Handling(
    _restore_object, lambda copy: copy.state[0].rolls, lambda copy: hash(copy.state[0].key())
)
