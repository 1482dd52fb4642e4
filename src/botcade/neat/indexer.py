"""Counters of keys, that can also be read without moving and moved in one step."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from botcade.core.types import Array


class Indexer(Iterator[int]):
    def __init__(self, upcoming: int = 1) -> None:
        self.upcoming = upcoming

    def __next__(self) -> int:
        self.upcoming += 1
        return self.upcoming - 1


def take(indexer: Iterator[int], count: int, least: int = 0) -> Array:
    """The next `count` keys. Ours first skips to `least`; a program's own is left to itself."""
    if not isinstance(indexer, Indexer):
        return np.fromiter(islice(indexer, count), np.int64, count)
    first = max(indexer.upcoming, least)
    indexer.upcoming = first + count
    return np.arange(first, first + count)
