"""A program's time: the real clock, plus all the waiting that it was spared."""

import functools
import sys
import threading
import time
from time import perf_counter_ns, sleep
from typing import Any

from botcade.neat.own_code import is_own_file
from botcade.show.fast.patching import Function, replace

SECOND, MILLISECOND = 10**9, 10**6  # all times are whole nanoseconds


class Timeline:
    def __init__(self) -> None:
        self.fast = True
        self.skipped = 0

    def now(self) -> int:
        return perf_counter_ns() + self.skipped

    def wait(self, duration: int) -> None:
        if self.fast:
            self.skipped += max(0, duration)
        else:
            sleep(max(0, duration) / SECOND)

    def take_over_time_module(self) -> None:
        """For the program's own files. A library that sleeps is waiting for something real."""
        for name in ("time", "monotonic", "perf_counter"):
            replace(time, name, functools.partial(self._clock, per_nanosecond=1 / SECOND))
            replace(time, f"{name}_ns", functools.partial(self._clock, per_nanosecond=1))
        replace(time, "sleep", self._sleep)

    def _clock(self, real: Function, per_nanosecond: float) -> Function:
        def read() -> Any:
            return real() + self.skipped * per_nanosecond if called_by_program() else real()

        return read

    def _sleep(self, real: Function) -> Function:
        def skip(seconds: float) -> None:
            if not called_by_program() or not seconds > 0:
                real(seconds)
            elif threading.current_thread() is threading.main_thread():
                self.wait(round(seconds * SECOND))
            else:
                # Another thread's sleep is a timer: it ends when the game has got that far.
                due = self.now() + seconds * SECOND
                while (left := due - self.now()) > 0:
                    real(min(left, MILLISECOND) / SECOND)

        return skip


def called_by_program() -> bool:
    """Whether the function that asks was called from one of the program's own files."""
    caller = sys._getframe(1).f_back
    return caller is not None and is_own_file(caller.f_code.co_filename)
