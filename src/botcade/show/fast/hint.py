"""Without `--fast`: noticing that a program mostly waits, and saying so once."""

import functools
import sys
import threading
import time
from time import perf_counter
from typing import Any

from botcade.show.fast.patching import Function, after_import, replace
from botcade.show.fast.timeline import called_by_program

LEAST_SECONDS = 2.0  # of waiting, before it is worth a word


class WaitMeter:
    def __init__(self) -> None:
        self._first_wait: float | None = None
        self._waited = 0.0
        self._has_spoken = False

    def start(self) -> None:
        replace(time, "sleep", functools.partial(self._timed, own_calls_only=True))
        after_import("pygame", self._watch_pygame)

    def _watch_pygame(self, pygame: Any) -> None:
        for name in ("wait", "delay"):
            replace(pygame.time, name, self._timed)
        for name in ("tick", "tick_busy_loop"):
            replace(type(pygame.time.Clock()), name, self._timed)

    def _timed(self, real: Function, own_calls_only: bool = False) -> Function:
        def wait(*arguments: Any, **keywords: Any) -> Any:
            start = perf_counter()
            result = real(*arguments, **keywords)
            if not self._has_spoken and (not own_calls_only or called_by_program()):
                self._count(start, perf_counter())
            return result

        return wait

    def _count(self, start: float, end: float) -> None:
        if threading.current_thread() is not threading.main_thread():
            return
        self._first_wait = self._first_wait or start
        self._waited += end - start
        share = self._waited / (end - self._first_wait or 1.0)
        if self._waited >= LEAST_SECONDS and share > 0.5:
            self._has_spoken = True
            print(
                f"botcade: this program spends {share:.0%} of its time waiting for the clock; "
                "`botcade run --fast` skips that",
                file=sys.stderr,
            )
