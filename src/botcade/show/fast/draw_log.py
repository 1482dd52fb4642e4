"""Drawing on the screen, put off until its pixels are needed. By then most of it is hidden."""

import functools
from collections.abc import Callable
from typing import Any

import pygame
from pygame import Rect, Surface
from pygame.mask import Mask, from_surface

from botcade.show.fast.patching import Function

MOST_CALLS = 4000
MOST_PIXELS = 32_000_000  # in the images that the log keeps alive

# A function and its arguments after the screen; the area that it changes, if that is known; and
# what it covers the area with: an image, a solid colour (True) or neither (False).
Call = tuple[Function, tuple[Any, ...], Rect | None, Surface | bool]


class DrawLog:
    """The calls that have yet to reach the screen. Whoever reads or changes a surface asks here."""

    def __init__(self) -> None:
        self.screen: Surface | None = None
        self.deferred: Surface | None = None  # the screen, while drawing on it is being put off
        self._calls: list[Call] = []
        self._images: set[Surface] = set()  # that calls will read; for a subsurface, its parent
        self._pixels = 0
        self._was_needed = False

    def follow(self, screen: Surface | None) -> None:
        """Forget what was logged, and log for this screen, if any."""
        self._keep([])
        self.screen = self.deferred = screen

    def end_frame(self, defer: bool) -> None:
        """A program that needed one frame's pixels will likely need the next one's."""
        if self.screen is not None and defer and not (self._was_needed or self.screen.get_locked()):
            self.deferred = self.screen
        else:
            self.before_reading_screen()
        self._was_needed = False

    def before_reading_screen(self) -> None:
        self.draw()
        self.deferred, self._was_needed = None, True

    def before_changing(self, surface: Surface) -> None:
        if surface is self.screen:
            self.before_reading_screen()
        elif self._images and surface.get_abs_parent() in self._images:
            self._drop_hidden()
            if surface.get_abs_parent() in self._images:
                self.before_reading_screen()

    def can_wait_for(self, image: Surface) -> bool:
        """Whether the image cannot change without `before_changing` being called."""
        parent = image.get_abs_parent()
        if parent in self._images:
            return True
        shares_memory = parent.get_flags() & pygame.PREALLOC
        if parent is self.screen or shares_memory or parent.get_locked():
            return False
        self._hold(parent)
        return True

    def add(self, call: Call) -> None:
        self._calls.append(call)
        if len(self._calls) > MOST_CALLS or self._pixels > MOST_PIXELS:
            self._drop_hidden()
            if len(self._calls) > MOST_CALLS // 2 or self._pixels > MOST_PIXELS // 2:
                self.draw()

    def draw(self) -> None:
        """Bring the screen up to date."""
        if self._calls:
            self._drop_hidden()
            for function, arguments, _, _ in self._calls:
                function(self.screen, *arguments)
        self._keep([])

    def _hold(self, image: Surface) -> None:
        self._images.add(image)
        self._pixels += image.get_width() * image.get_height()

    def _keep(self, calls: list[Call]) -> None:
        self._calls, self._images, self._pixels = calls, set(), 0
        drawn = (arguments[0] for _, arguments, _, _ in calls)
        for image in {first.get_abs_parent() for first in drawn if isinstance(first, Surface)}:
            self._hold(image)

    def _drop_hidden(self) -> None:
        """Going back from the last call, drop those that later, opaque ones cover."""
        assert self.screen is not None
        width, height = self.screen.get_size()
        uncovered, left = Mask((width, height), fill=True), width * height
        is_opaque: Callable[[Any], bool] = functools.cache(_is_opaque)
        visible = []
        for call in reversed(self._calls):
            _, _, area, cover = call
            if area is not None:
                shape = Mask(area.size, fill=True)
                if not (showing := uncovered.overlap_area(shape, area.topleft)):
                    continue
                if is_opaque(cover):
                    uncovered.erase(shape, area.topleft)
                    left -= showing
            visible.append(call)
            if not left:
                break
        self._keep(visible[::-1])


def _is_opaque(cover: Surface | bool) -> bool:
    if isinstance(cover, bool):
        return cover
    if cover.get_colorkey() is not None or cover.get_alpha() not in (None, 255):
        return False
    if not cover.get_flags() & pygame.SRCALPHA:
        return True
    return from_surface(cover, 254).count() == cover.get_width() * cover.get_height()
