"""pygame's clocks and timers, on a program's timeline."""

from collections import deque
from dataclasses import dataclass
from time import perf_counter_ns
from typing import Any

import pygame

from botcade.show.fast.patching import Function, replace
from botcade.show.fast.timeline import MILLISECOND, SECOND, Timeline

FRAMES_IN_FPS = 10  # over which pygame averages `get_fps`


class Clock:
    """Stands in for `pygame.time.Clock`."""

    timeline: Timeline

    def __init__(self) -> None:
        self._ticks = deque([self.timeline.now()], maxlen=FRAMES_IN_FPS + 1)
        self._frame_ms = self._work_ms = 0

    def tick(self, framerate: float = 0) -> int:
        last, now = self._ticks[-1], self.timeline.now()
        # pygame rounds a frame down to whole milliseconds.
        end = max(now, last + int(1000 / framerate) * MILLISECOND) if framerate > 0 else now
        self.timeline.wait(end - now)
        self._ticks.append(end)
        self._work_ms = (now - last) // MILLISECOND
        self._frame_ms = end // MILLISECOND - last // MILLISECOND
        return self._frame_ms

    tick_busy_loop = tick

    def get_time(self) -> int:
        return self._frame_ms

    def get_rawtime(self) -> int:
        return self._work_ms

    def get_fps(self) -> float:
        if len(self._ticks) <= FRAMES_IN_FPS:
            return 0.0
        return FRAMES_IN_FPS * SECOND / max(1, self._ticks[-1] - self._ticks[0])


@dataclass
class _Timer:
    event: pygame.event.Event
    period: int
    due: int
    loops: int  # still to come; from 0 down, without end


class Timers:
    """The timers of `pygame.time.set_timer`."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._by_type: dict[int, _Timer] = {}

    def set_timer(self, event: Any, millis: int, loops: int = 0) -> None:
        event = pygame.event.Event(event) if isinstance(event, int) else event
        self._by_type.pop(event.type, None)
        if (period := int(millis) * MILLISECOND) > 0:
            self._by_type[event.type] = _Timer(event, period, self._timeline.now() + period, loops)

    def clear(self) -> None:
        self._by_type.clear()

    def next_due(self) -> int | None:
        return min((timer.due for timer in self._by_type.values()), default=None)

    def post_due(self) -> None:
        """Post the events whose time has come, in the order in which it came."""
        now = self._timeline.now()
        while self._by_type:
            timer = min(self._by_type.values(), key=lambda timer: timer.due)
            if timer.due > now:
                return
            pygame.event.post(timer.event)
            timer.due += timer.period
            timer.loops -= 1
            if timer.loops == 0:
                del self._by_type[timer.event.type]


def take_over_clocks(timeline: Timeline, timers: Timers) -> None:
    def wait(milliseconds: int) -> int:
        timeline.wait(int(milliseconds) * MILLISECOND)
        return max(0, int(milliseconds))

    def ticks(real: Function) -> Function:
        origin = 0  # when pygame was initialised

        def get_ticks() -> int:
            nonlocal origin
            if not origin:
                origin = perf_counter_ns() - real() * MILLISECOND
            return max(0, timeline.now() - origin) // MILLISECOND

        return get_ticks

    Clock.timeline = timeline
    vars(pygame)["Clock"] = vars(pygame.time)["Clock"] = Clock
    vars(pygame.time).update(wait=wait, delay=wait, set_timer=timers.set_timer)
    replace(pygame.time, "get_ticks", ticks)
