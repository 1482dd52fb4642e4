"""Small drawing tools that every view uses."""

import functools
from typing import Any

import numpy as np
import pygame

from botcade.core.jit import kernel
from botcade.core.types import Array

Colour = tuple[int, int, int]
WHITE, SHADOW, BACKDROP = (255, 255, 255), (44, 38, 58), (24, 22, 38)
PALETTE = (
    (255, 200, 48), (120, 186, 255), (255, 130, 110), (104, 222, 170),
    (206, 146, 250), (255, 150, 196), (240, 240, 244),
)  # fmt: skip


def blend(one: Colour, other: Colour, share: float) -> Colour:
    """`one` moved `share` of the way to `other`."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(one, other, strict=True))
    return red, green, blue


def surface_of(pixels: Array, opaque: Array | None = None) -> pygame.Surface:
    """A surface from colours [x, y, rgb] and, for a sprite, the mask [x, y] of its pixels."""
    surface = pygame.Surface(pixels.shape[:2], 0 if opaque is None else pygame.SRCALPHA, 32)
    pygame.surfarray.pixels3d(surface)[:] = np.clip(pixels, 0, 255)
    if opaque is not None:
        pygame.surfarray.pixels_alpha(surface)[:] = opaque * np.uint8(255)
    return surface


def pixels_of(surface: pygame.Surface) -> Array:
    """A 32-bit surface as a new array [y, x, rgb]."""
    words = np.asarray(surface.get_view("2")).T
    pixels = np.empty((*words.shape, 3), np.uint8)
    _split_colours(
        np.ascontiguousarray(words).reshape(-1), *surface.get_shifts()[:3], pixels.reshape(-1)
    )
    return pixels


@kernel
def _split_colours(words: Array, red: int, green: int, blue: int, out: Array) -> None:
    # Several times as fast as pygame's own conversions, which go a pixel at a time.
    for index in range(len(words)):
        out[3 * index] = words[index] >> np.uint32(red & 31)
        out[3 * index + 1] = words[index] >> np.uint32(green & 31)
        out[3 * index + 2] = words[index] >> np.uint32(blue & 31)


def gradient(size: tuple[int, int], top: Colour, bottom: Colour) -> pygame.Surface:
    return surface_of(np.broadcast_to(np.linspace(top, bottom, size[1]), (*size, 3)))


@functools.cache
def font(size: int) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(None, size)


@functools.lru_cache(maxsize=2048)
def _lettering(text: str, size: int, colour: Colour) -> pygame.Surface:
    face, edge = (font(size).render(text, True, ink) for ink in (colour, SHADOW))
    line = max(1, size // 22)
    surface = pygame.Surface(
        (face.get_width() + 2 * line, face.get_height() + 2 * line), pygame.SRCALPHA
    )
    for x in (0, line, 2 * line):
        for y in (0, line, 2 * line):
            surface.blit(edge, (x, y))
    surface.blit(face, (line, line))
    return surface


def text_width(text: str, size: int) -> int:
    return _lettering(text, size, WHITE).width


def write(
    surface: pygame.Surface, text: str, size: int, colour: Colour = WHITE, **place: Any
) -> pygame.Rect:
    """Outlined text, placed by a Rect attribute such as `topleft=(0, 0)`."""
    lettering = _lettering(text, size, colour)
    return surface.blit(lettering, lettering.get_rect(**place))
