"""Timing work apart from the compiling that it may set off."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from botcade.core.internals.compiling import time_compiling


@dataclass
class Lap:
    seconds: float = 0.0


@contextmanager
def stopwatch() -> Iterator[Lap]:
    """Sets `seconds` when the block ends, leaving out time spent compiling or loading kernels."""
    lap = Lap()
    with time_compiling() as compiling:
        start = time.perf_counter()
        yield lap
        lap.seconds = time.perf_counter() - start
    if compiling.done:
        lap.seconds = max(0.0, lap.seconds - compiling.duration)
