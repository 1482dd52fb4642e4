"""Small pictures, such as pixel observations. Each pixel is the mean of the area that it covers."""

import functools
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pygame

from botcade.core.jit import inline, kernel
from botcade.core.types import Array, Record

PHASES = 8  # a sprite is placed to an eighth of a small pixel
MOST_SPRITES, MOST_PIXELS = 4000, 4_000_000  # beyond these, a miniature starts its cache again
_SMALL_SPRITE = np.dtype([("start", np.int64), ("width", np.int32), ("height", np.int32)])
_NONE_MISSING = (-1, -1, -1)
# A pixel is worked on as four 16-bit numbers in one word.
_LOW_BYTES, _HALVES = np.uint64(0x00FF_00FF_00FF_00FF), np.uint64(0x0080_0080_0080_0080)
_BYTE, _ALPHA = np.uint64(8), np.uint64(48)  # shifts


class _Taps(NamedTuple):
    """Along one axis, small pixel i sums the large ones from first[i] on, by weights[i] / 256."""

    first: Array
    weights: Array


@functools.lru_cache(maxsize=4096)
def _taps(length: int, large: int, small: int, phase: int) -> _Taps:
    """For `length` pixels at a scale of small / large, moved on by `phase` eighths of a pixel."""
    scale, shift = small / large, phase / PHASES
    pixels = np.arange(math.ceil(length * small / large + shift))[:, None]
    count = min(length, math.ceil(1 / scale) + 1)
    first = np.clip(np.floor((pixels - shift) / scale), 0, length - count)
    covered = np.clip((first + np.arange(count + 1)) * scale + shift - pixels, 0, 1)
    # Rounding the running total keeps the sum of a whole pixel's weights at 256.
    weights = np.diff(np.rint(256 * covered))
    return _Taps(first.astype(np.uint64).ravel(), weights.astype(np.uint16))


@kernel
def _shrink(
    rows: Array, across: _Taps, down: _Taps, sums: Array, pixels: Array, out: Array
) -> None:
    """From the bytes rows[y, :] to out[y, x, byte].

    `sums` is room for a row in 16-bit numbers. `pixels` is the same room in 64-bit words, so that
    one product serves the four bytes of a pixel.
    """
    for y in range(len(out)):
        sums[:] = 128
        for tap in range(down.weights.shape[1]):
            row, weight = rows[down.first[y] + np.uint64(tap)], down.weights[y, tap]
            for index in range(len(sums) if weight else 0):
                sums[index] += np.uint16(row[index]) * weight
        for index in range(len(sums)):
            sums[index] >>= 8
        for x in range(out.shape[1]):
            total = _HALVES
            for tap in range(across.weights.shape[1]):
                total += pixels[across.first[x] + np.uint64(tap)] * across.weights[x, tap]
            for byte in range(4):
                out[y, x, byte] = total >> np.uint64(16 * byte + 8)


def _bytes_of(surface: pygame.Surface) -> Array:
    return np.frombuffer(surface.get_buffer(), np.uint8).reshape(surface.height, -1)  # type: ignore[call-overload]


def _shrunk(rows: Array, across: _Taps, down: _Taps) -> Array:
    out = np.empty((len(down.first), len(across.first), 4), np.uint8)
    sums = np.empty(rows.shape[1], np.uint16)
    _shrink(rows, across, down, sums, sums.view(np.uint64), out)
    return out


def shrunk(surface: pygame.Surface, size: tuple[int, int]) -> pygame.Surface:
    """A 32-bit surface at a smaller size, several times as fast as `smoothscale` makes it."""
    across, down = (
        _taps(large, large, small, 0) for large, small in zip(surface.size, size, strict=True)
    )
    order: Any = "BGRA" if surface.get_shifts()[0] else "RGBA"
    return pygame.image.frombuffer(_shrunk(_bytes_of(surface), across, down).data, size, order)


@inline
def _cover(atlas: Array, small: Record, left: int, top: int, sums: Array) -> None:
    """Add a small sprite to only as much of each pixel as is still uncovered.

    Laying one sprite over another would let the background through the seam between two tiles.
    """
    height, width = sums.shape
    for y in range(max(top, 0), min(top + small["height"], height)):
        row = small["start"] + (y - top) * small["width"] - left
        for x in range(max(left, 0), min(left + small["width"], width)):
            pixel, total = atlas[np.uint64(row + x)], sums[np.uint64(y), np.uint64(x)]
            alpha, free = pixel >> _ALPHA, np.uint64(255) - (total >> _ALPHA)
            if alpha > free:
                share = np.uint64(np.uint32(free << _BYTE) // np.uint32(alpha))
                pixel = (pixel * share + _HALVES) >> _BYTE & _LOW_BYTES
            sums[np.uint64(y), np.uint64(x)] = total + pixel


@kernel
def _compose(
    atlas: Array, shrunk: Array, blits: Array, scale: Array, sums: Array, out: Array
) -> tuple[int, int, int]:
    """Draw blits[n], each a sprite's number and its x and y, from shrunk[sprite, phase, phase].

    Returns the index of one that has yet to be shrunk, or _NONE_MISSING when the picture is made.
    """
    sums[:] = 0
    for sprite, x, y in blits[::-1]:
        x, y = math.floor(x * scale[0] + 0.5), math.floor(y * scale[1] + 0.5)
        small = shrunk[sprite, x % PHASES, y % PHASES]
        if small["width"] == 0:
            return sprite, x % PHASES, y % PHASES
        _cover(atlas, small, x // PHASES, y // PHASES, sums)
    totals, colours = sums.reshape(-1), out.reshape(-1)
    for index in range(len(totals)):
        for colour in range(3):
            level = np.uint16(totals[index] >> np.uint64(16 * colour))
            colours[3 * index + colour] = min(level, 255)
    return _NONE_MISSING


class Miniature:
    """Stands in for a surface of `size` on which sprites are blitted, and gives a `small` picture.

    Each sprite is shrunk only once for each place within a pixel, so it must never change.
    """

    def __init__(self, size: tuple[int, int], small: tuple[int, int]) -> None:
        self.size, self._small, (self.width, self.height) = size, small, size
        self._scale = PHASES * np.divide(small, size)
        self._blits: list[int] = []  # a sprite's number, x and y for each
        self._sums = np.empty(small[::-1], np.uint64)
        self._forget_sprites()

    def _forget_sprites(self) -> None:
        self._sprites: list[pygame.Surface] = []
        self._numbers: dict[pygame.Surface, int] = {}
        self._shrunk = np.zeros((1, PHASES, PHASES), _SMALL_SPRITE)
        self._atlas, self._filled = np.empty(0, np.uint64), 0

    def blit(self, sprite: pygame.Surface, place: Any) -> pygame.Rect:
        self.fblits([(sprite, place)])
        return pygame.Rect(place[0], place[1], sprite.width, sprite.height)

    def fblits(self, blits: Iterable[tuple[pygame.Surface, Any]]) -> None:
        numbers, listed = self._numbers, self._blits
        for sprite, place in blits:
            if sprite not in numbers:
                numbers[sprite] = len(numbers)
                self._sprites.append(sprite)
            listed += numbers[sprite], place[0], place[1]

    def _shrink(self, number: int, *phases: int) -> None:
        sprite = self._sprites[number]
        axes = zip(sprite.size, self.size, self._small, phases, strict=True)
        small = _shrunk(_premultiplied(sprite), *(_taps(*axis) for axis in axes))
        start, self._filled = self._filled, self._filled + small.size // 4
        if self._filled > len(self._atlas):
            self._atlas = np.concatenate([self._atlas, np.empty(self._filled, np.uint64)])
        self._atlas[start : self._filled].view(np.uint16)[:] = small.ravel()
        self._shrunk[number, *phases] = start, small.shape[1], small.shape[0]

    def picture(self) -> Array:
        """What has been blitted since the last call, as a new array [y, x, rgb]."""
        while len(self._shrunk) < len(self._sprites):
            self._shrunk = np.concatenate([self._shrunk, np.zeros_like(self._shrunk)])
        blits = np.fromiter(self._blits, np.int64, len(self._blits)).reshape(-1, 3)
        self._blits.clear()
        out = np.empty((*self._sums.shape, 3), np.uint8)
        while True:
            missing = _compose(self._atlas, self._shrunk, blits, self._scale, self._sums, out)
            if missing == _NONE_MISSING:
                break
            self._shrink(*missing)
        if len(self._sprites) > MOST_SPRITES or self._filled > MOST_PIXELS:
            self._forget_sprites()
        return out


@functools.lru_cache(maxsize=128)
def _premultiplied(sprite: pygame.Surface) -> Array:
    """Its bytes [y, :] as red, green, blue and alpha, with the colours scaled by the alpha."""
    rows = np.zeros((sprite.height, 4 * sprite.width), np.uint8)
    clear = pygame.image.frombuffer(rows.data, sprite.size, "RGBA")
    clear.blit(sprite, (0, 0))
    return _bytes_of(clear.premul_alpha()).copy()
