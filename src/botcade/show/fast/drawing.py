"""pygame's ways to draw and to read pixels, made to go through a log."""

import copy
import functools
import importlib
import numbers
from typing import Any

import pygame
from pygame import Rect, Surface

from botcade.show.fast.draw_log import DrawLog
from botcade.show.fast.patching import Function, replace

_READING_METHODS = (
    "get_at_mapped", "copy", "__copy__", "__deepcopy__", "convert", "convert_alpha",
    "get_bounding_rect", "premul_alpha",
)  # fmt: skip
_CHANGING_METHODS = (
    "set_at", "scroll", "set_alpha", "set_colorkey", "set_palette", "set_palette_at", "set_clip",
    "premul_alpha_ip", "lock", "get_view", "get_buffer",
)  # fmt: skip
_FILL, _SET_CLIP = Surface.fill, Surface.set_clip  # as they are before being replaced
_IMMUTABLE = frozenset((int, float, bool, str, type(None)))


def take_over_drawing(log: DrawLog) -> None:
    hooks = _Hooks(log)
    for name in _READING_METHODS:
        replace(Surface, name, hooks.reading_method)
    for name in _CHANGING_METHODS:
        replace(Surface, name, hooks.changing)
    for name in ("get_at", "subsurface", "blit", "blits", "fblits", "fill"):
        replace(Surface, name, getattr(hooks, name))
    replace(pygame.mask.Mask, "to_surface", hooks.changing)
    replace(importlib.import_module("pygame._freetype").Font, "render_to", hooks.changing)
    for module_name, hook in (
        ("draw", hooks.shape),
        ("gfxdraw", hooks.shape),
        ("image", hooks.reading_first),
        ("mask", hooks.reading_first),
        ("transform", hooks.reading_first),
        ("surfarray", hooks.changing),
        ("pixelcopy", hooks.changing),
    ):
        module = importlib.import_module(f"pygame.{module_name}")
        for name in dir(module):
            member = getattr(module, name)
            if callable(member) and not isinstance(member, type) and not name.startswith("_"):
                replace(module, name, hooks.rect if member is pygame.draw.rect else hook)
    replace(pygame.transform, "threshold", hooks.changing)  # the one that writes to its first

    class PixelArray(pygame.PixelArray):
        def __new__(cls, surface: Surface) -> Any:
            log.before_changing(surface)
            return super().__new__(cls, surface)

    vars(pygame)["PixelArray"] = vars(pygame.pixelarray)["PixelArray"] = PixelArray


class _Hooks:
    """Each method takes one of pygame's functions, and returns what stands in for it."""

    def __init__(self, log: DrawLog) -> None:
        self._log = log

    def reading_method(self, real: Function) -> Function:
        log = self._log

        def read(surface: Surface, *arguments: Any, **keywords: Any) -> Any:
            if surface is log.screen:
                log.before_reading_screen()
            return real(surface, *arguments, **keywords)

        return read

    def get_at(self, real: Function) -> Function:
        """As `reading_method`, but quicker: sensors call it for every pixel of a ray."""
        log = self._log

        def get_at(surface: Surface, position: Any, /) -> Any:
            if surface is log.screen:
                log.before_reading_screen()
            return real(surface, position)

        return get_at

    def changing(self, real: Function) -> Function:
        """For a function that may change any surface that it is given."""

        def change(*arguments: Any, **keywords: Any) -> Any:
            self._before_changing(*arguments, *keywords.values())
            return real(*arguments, **keywords)

        return change

    def reading_first(self, real: Function) -> Function:
        """For a function that reads its first argument, and may write to another."""
        log = self._log

        def read(*arguments: Any, **keywords: Any) -> Any:
            if arguments and arguments[0] is log.screen:
                log.before_reading_screen()
            elif arguments and type(arguments[0]) in (list, tuple):
                self._before_changing(*arguments[0])
            self._before_changing(*arguments[1:], *keywords.values())
            return real(*arguments, **keywords)

        return read

    def _before_changing(self, *values: Any) -> None:
        for value in values:
            if isinstance(value, Surface):
                self._log.before_changing(value)

    def subsurface(self, real: Function) -> Function:
        log = self._log

        def subsurface(surface: Surface, *arguments: Any) -> Any:
            if surface is log.screen:  # its pixels can now be read under another name
                log.draw()
                log.follow(None)
            return real(surface, *arguments)

        return subsurface

    def blit(self, real: Function) -> Function:
        log = self._log

        def blit(
            surface: Surface,
            source: Surface,
            dest: Any = (0, 0),
            area: Any = None,
            special_flags: int = 0,
        ) -> Any:
            if surface is log.deferred and (target := _blit_target(source, dest, area)) is not None:
                changed = target.clip(surface.get_clip())
                if not changed:  # it draws nothing, so its turn does not matter
                    return real(surface, source, dest, area, special_flags)
                if log.can_wait_for(source):
                    arguments = source, target, area and Rect(area), special_flags
                    log.add((real, arguments, changed, not special_flags and source))
                    return changed.copy()
            log.before_changing(surface)
            if source is log.screen:
                log.before_reading_screen()
            return real(surface, source, dest, area, special_flags)

        return blit

    def blits(self, real: Function) -> Function:
        def blits(surface: Surface, blit_sequence: Any, doreturn: Any = True) -> Any:
            changed = [Surface.blit(surface, *item) for item in blit_sequence]
            return changed if doreturn else None

        return blits

    def fblits(self, real: Function) -> Function:
        def fblits(surface: Surface, blit_sequence: Any, special_flags: int = 0, /) -> None:
            for source, dest in blit_sequence:
                Surface.blit(surface, source, dest, None, special_flags)

        return fblits

    def fill(self, real: Function) -> Function:
        log, as_shape = self._log, self.shape(real)

        def fill(surface: Surface, color: Any, rect: Any = None, special_flags: int = 0) -> Any:
            if surface is log.deferred and not special_flags:
                area = self._log_solid(surface, color, surface.get_rect() if rect is None else rect)
                if area:
                    return area
            return as_shape(surface, color, rect, special_flags)

        return fill

    def rect(self, real: Function) -> Function:
        log, as_shape = self._log, self.shape(real)

        def draw_rect(surface: Surface, color: Any, rect: Any, *style: Any, **more: Any) -> Any:
            is_plain = surface is log.deferred and style in ((), (0,)) and not more
            area = is_plain and self._log_solid(surface, color, rect)
            return area or as_shape(surface, color, rect, *style, **more)

        return draw_rect

    def _log_solid(self, screen: Surface, color: Any, rect: Any) -> Rect | None:
        """Log the filling of a rectangle, if it lies wholly on the screen."""
        try:
            area, color = Rect(rect), _snapshot(color)
            _FILL(_spare((1, 1)), color)  # to refuse a bad colour now
        except (TypeError, ValueError):
            return None
        if area.w <= 0 or area.h <= 0 or not screen.get_clip().contains(area):
            return None
        self._log.add((_FILL, (color, area), area, True))
        return area.copy()

    def shape(self, real: Function) -> Function:
        """Only drawing a shape tells its bounds, so it is drawn on a spare surface for now."""
        log = self._log

        def draw(surface: Surface, *arguments: Any, **keywords: Any) -> Any:
            if surface is log.deferred:
                try:
                    kept = _snapshot(arguments)
                    named = {name: _snapshot(value) for name, value in keywords.items()}
                except TypeError:
                    kept = None
                if kept:
                    spare = _spare(surface.get_size())
                    _SET_CLIP(spare, surface.get_clip())
                    bounds = real(spare, *kept, **named)
                    later = functools.partial(real, **named) if named else real
                    log.add((later, kept, None, False))
                    return bounds
            self._before_changing(surface, *arguments)
            return real(surface, *arguments, **keywords)

        return draw


@functools.lru_cache(maxsize=2)
def _spare(size: tuple[int, int]) -> Surface:
    return Surface(size)


def _blit_target(source: Any, dest: Any, area: Any) -> Rect | None:
    """Where a blit would land, or None if its arguments are out of the ordinary."""
    try:
        part = Surface.get_rect(source)
        if area is not None:
            whole, part = part, Rect(area)
            if part.w <= 0 or part.h <= 0 or not whole.contains(part):
                return None
        part.topleft = dest if len(dest) == 2 else Rect(dest).topleft
    except TypeError:
        return None
    return part


def _snapshot(value: Any) -> Any:
    """An argument as it is now, which the program may go on to change."""
    kind = type(value)
    if kind is tuple or kind is list:
        if _IMMUTABLE.issuperset(map(type, value)):
            return tuple(value)
        return tuple([part if type(part) in _IMMUTABLE else _snapshot(part) for part in value])
    if kind in _IMMUTABLE or isinstance(value, numbers.Number):
        return value
    if kind.__module__.startswith(("pygame", "numpy")) and hasattr(value, "__len__"):
        return tuple(value) if kind in (Rect, pygame.Vector2) else copy.deepcopy(value)
    raise TypeError(f"cannot keep a {kind.__name__}")
