"""Many episodes in one picture, from a function that can draw only one.

Each episode is drawn by itself. Wherever its picture differs from the leader's, one of the two
shows a player and the other the scenery, and the scenery's colour is the commoner in the picture.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pygame

from botcade.core.types import Array
from botcade.show.paint import BACKDROP
from botcade.show.view import Scene

Draw = Callable[[pygame.Surface, Any], None]

OPACITY, DOUBTFUL_OPACITY = 0.7, 0.35
# Shares of the picture. Where more differs, in all or in the mean episode, no scene is common.
CROWDED, UNLIKE = 0.4, 0.12
SMALLEST_CELL = 60  # pixels along a grid cell's longer side
GAP = 3  # pixels around a grid cell
ENDED_SHADE = (110, 110, 110)
_RGB = 0xFFFFFF


def _blacken(surface: pygame.Surface) -> None:
    pygame.surfarray.pixels2d(surface).T[:] = 0  # several times as fast as `fill`


class _Sheet(pygame.Surface):
    """Notes the rows in which text is written, or leaves out the text in rows already `taken`."""

    # Also for the copies and subsurfaces that pygame makes of one.
    text_rows = _taken = frozenset[int]()

    def clear(self, taken: frozenset[int] = frozenset()) -> None:
        self.set_clip(None)
        _blacken(self)
        self.text_rows, self._taken = frozenset(), taken

    def blit(self, source: Any, dest: Any = (0, 0), *more: Any, **named: Any) -> pygame.Rect:
        if isinstance(dest[1], int | float) and _is_text(source):
            self.text_rows |= {int(dest[1])}
            if int(dest[1]) in self._taken:
                return source.get_rect(topleft=dest[:2])
        return super().blit(source, dest, *more, **named)


def _is_text(source: pygame.Surface) -> bool:
    """A font gives one colour throughout, and draws the letters in shades of alpha."""
    if not (source.get_flags() & pygame.SRCALPHA and source.width and 0 < source.height < 200):
        return False
    if source.get_at((0, 0))[:3] != source.get_at(source.get_rect().center)[:3]:
        return False
    colours, alpha = pygame.surfarray.pixels3d(source), pygame.surfarray.pixels_alpha(source)
    return bool((colours == colours[0, 0]).all() and np.count_nonzero(np.bincount(alpha.flat)) > 2)


def _words(surface: pygame.Surface) -> Array:
    """The pixels of a 32-bit surface, which cannot be drawn on while this array lives."""
    return np.frombuffer(surface.get_buffer(), np.uint32)  # type: ignore[call-overload]


def _colour_bins(words: Array) -> Array:
    return (words >> 12 & 0xF00) | (words >> 8 & 0xF0) | (words >> 4 & 0xF)


class Painter:
    """`layout` is "overlay" or "grid". Without one, episodes are overlaid while they look alike."""

    def __init__(self, draw: Draw, size: tuple[int, int], layout: str | None, most: int) -> None:
        self._draw, self._size, self._layout, self._most = draw, size, layout, most
        self._front, self._back = _Sheet(size, depth=32), _Sheet(size, depth=32)

    def paint(self, surface: pygame.Surface, scene: Scene) -> None:
        if len(scene.states) == 1 or not self._paint_all(surface, scene):
            _blacken(surface)
            self._draw(surface, scene.states[scene.leader])

    def _paint_all(self, surface: pygame.Surface, scene: Scene) -> bool:
        """False if it is best to show the leader alone."""
        ended = np.broadcast_to(scene.ended, len(scene.states))
        # An episode that has ended would leave its moving scenery standing in the picture.
        others = np.flatnonzero(~ended | ended.all())
        others = others[others != scene.leader][: self._most]
        if self._layout != "grid" and len(others):
            alike = self._overlay(surface, scene.states[scene.leader], scene.states[others])
            if alike or self._layout == "overlay":
                return True
            if not ended.all():
                self._layout = "grid"
        if self._layout == "grid":
            self._grid(surface, scene.states[: self._most], ended & ~ended.all())
        return self._layout == "grid"

    def _overlay(self, surface: pygame.Surface, leader: Array, others: Array) -> bool:
        """Draw the others as ghosts in the leader's picture. Returns whether they look alike."""
        front, back = self._front, self._back
        front.clear()
        self._draw(front, leader)
        picture, rows = _words(front) & _RGB, front.text_rows
        commonness = np.bincount(_colour_bins(picture[::7]), minlength=1 << 12)
        ghosts, rarer = picture.copy(), np.zeros(len(picture), bool)
        commoner = np.zeros(len(picture), np.uint8)  # how many show scenery, it seems
        changed = 0
        for state in others:
            back.clear(rows)
            self._draw(back, state)
            own = _words(back) & _RGB
            at = np.flatnonzero(own != picture)
            changed += len(at)
            is_rarer = commonness[_colour_bins(own[at])] <= commonness[_colour_bins(picture[at])]
            rarer[at[is_rarer]] = True
            commoner[at[~is_rarer]] += 1
            shown = at[is_rarer | ~rarer[at]]
            ghosts[shown] = own[shown]
        differing = np.flatnonzero(ghosts != picture)
        # Where most show scenery the leader stands, and stays in front.
        at = differing[commoner[differing] <= len(others) // 2]
        share = np.where(rarer[at], OPACITY, DOUBTFUL_OPACITY)[:, None]
        ours, theirs = (words[at].view(np.uint8).reshape(-1, 4) for words in (picture, ghosts))
        _words(front)[at] = (
            (ours * (1 - share) + theirs * share).astype(np.uint8).view(np.uint32)[:, 0]
        )
        surface.blit(front, (0, 0))
        return max(len(differing) / CROWDED, changed / len(others) / UNLIKE) <= len(picture)

    def _grid(self, surface: pygame.Surface, states: Array, ended: Array) -> None:
        """Draw each episode small, or as many as fit. Those that have ended are dimmed."""
        across = max(2, min(math.isqrt(len(states) - 1) + 1, max(self._size) // SMALLEST_CELL))
        shown = min(len(states), across * across)
        width, height = (side // across for side in self._size)
        top = (across - math.ceil(shown / across)) * height // 2
        surface.fill(BACKDROP)
        for index in range(shown):
            self._back.clear()
            self._draw(self._back, states[index])
            cell = pygame.transform.smoothscale(self._back, (width - 2 * GAP, height - 2 * GAP))
            if ended[index]:
                cell.fill(ENDED_SHADE, special_flags=pygame.BLEND_RGB_MULT)
            surface.blit(cell, (GAP + index % across * width, GAP + top + index // across * height))
