"""A fast program's window: which frames are shown, its events, and the key for real speed."""

import sys
from time import perf_counter_ns
from typing import Any

import pygame

from botcade.show.fast.clocks import Clock, Timers, take_over_clocks
from botcade.show.fast.draw_log import DrawLog
from botcade.show.fast.drawing import take_over_drawing
from botcade.show.fast.patching import Function, replace
from botcade.show.fast.timeline import MILLISECOND, SECOND, Timeline

SPEED_KEY = pygame.K_F9
SHORTEST_GAP = SECOND // 30  # between the frames that are shown
GAP_PER_SHOWING = 15  # so that showing frames takes at most a sixteenth of the time
VSYNC_RATE = 60


class FastWindow:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._timers, self._log = timeline, Timers(timeline), DrawLog()
        self._flip, self._get_events = pygame.display.flip, pygame.event.get
        self._is_visible = self._has_named_key = self._events_were_read = False
        self._next_showing = 0
        self._vsync: Clock | None = None

    def take_over_pygame(self) -> None:
        take_over_clocks(self._timeline, self._timers)
        take_over_drawing(self._log)
        replace(pygame.display, "set_mode", self._opening)
        replace(pygame.display, "quit", self._closing)
        replace(pygame, "quit", self._closing)
        for name in ("flip", "update"):
            replace(pygame.display, name, self._ending_frame)
        for name in ("get", "poll", "peek", "pump", "clear"):
            replace(pygame.event, name, self._reading_events)
        replace(pygame.event, "wait", self._awaiting_event)

    def _opening(self, real: Function) -> Function:
        def set_mode(*arguments: Any, **keywords: Any) -> Any:
            self._log.draw()
            screen = real(*arguments, **keywords)
            self._log.follow(screen)
            vsync = arguments[4] if len(arguments) > 4 else keywords.get("vsync")
            self._vsync = Clock() if vsync else None
            self._is_visible = pygame.display.get_driver() not in ("dummy", "offscreen")
            if self._is_visible and not self._has_named_key:
                self._has_named_key = True
                print("botcade: F9 switches between fast and real speed", file=sys.stderr)
            return screen

        return set_mode

    def _closing(self, real: Function) -> Function:
        def close() -> None:
            self._log.follow(None)
            self._timers.clear()
            real()

        return close

    def _ending_frame(self, real: Function) -> Function:
        def end_frame(*arguments: Any, **keywords: Any) -> None:
            if not self._timeline.fast or pygame.display.get_surface() is None:
                self._log.draw()
                real(*arguments, **keywords)
                self._look_for_key()
            elif self._is_visible and perf_counter_ns() >= self._next_showing:
                self._show()
                self._look_for_key()
            if self._vsync and self._timeline.fast:
                self._vsync.tick(VSYNC_RATE)
            self._log.end_frame(defer=self._timeline.fast)

        return end_frame

    def _show(self) -> None:
        start = perf_counter_ns()
        self._log.draw()
        self._flip()
        spent = perf_counter_ns() - start
        self._next_showing = start + max(SHORTEST_GAP, GAP_PER_SHOWING * spent)
        self._timeline.skipped -= spent  # or this frame would seem longer than the others

    def _reading_events(self, real: Function) -> Function:
        def read(*arguments: Any, **keywords: Any) -> Any:
            self._timers.post_due()
            result = real(*arguments, **keywords)
            if isinstance(result, list):
                self._events_were_read = True
                return [event for event in result if not self._takes(event)]
            if real.__name__ == "poll":
                self._events_were_read = True
                return read() if self._takes(result) else result
            return result

        return read

    def _awaiting_event(self, real: Function) -> Function:
        def wait(timeout: int = 0) -> Any:
            timeline = self._timeline
            deadline = timeline.now() + timeout * MILLISECOND if timeout > 0 else None
            while (event := pygame.event.poll()).type == pygame.NOEVENT:
                if deadline is not None and timeline.now() >= deadline:
                    break
                if ends := [end for end in (deadline, self._timers.next_due()) if end is not None]:
                    timeline.wait(min(min(ends) - timeline.now(), 10 * MILLISECOND))
                    continue
                # Only a person can end this wait, and needs to see the last frame.
                if pygame.display.get_surface() is not None:
                    self._show()
                if not self._takes(event := real()):
                    break
            return event

        return wait

    def _look_for_key(self) -> None:
        """For programs that never take their events."""
        if not self._events_were_read:
            for event in self._get_events(pygame.KEYDOWN):
                if not self._takes(event):
                    pygame.event.post(event)
        self._events_were_read = False

    def _takes(self, event: pygame.event.Event) -> bool:
        if event.type != pygame.KEYDOWN or getattr(event, "key", None) != SPEED_KEY:
            return False
        self._timeline.fast = not self._timeline.fast
        return True
