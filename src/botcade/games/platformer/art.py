"""The side-scroller's pictures: a robot among slimes, snails, urchins, snappers and darts.

Each is drawn on a grid of the game's pixels, enlarged, and then smoothed down to the size asked.
"""

import functools
import math
from collections.abc import Sequence

import pygame

from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.state import FIRE, SMALL
from botcade.show.paint import SHADOW, WHITE, Colour, blend, gradient

SKY_TOP, SKY_LOW = (104, 170, 232), (214, 236, 246)
SOIL, GRASS, STONE, CLAY = (134, 96, 72), (104, 190, 96), (150, 156, 176), (196, 112, 84)
COPPER, IRON, GOLD, WOOD = (52, 158, 164), (74, 78, 102), (255, 208, 64), (206, 158, 96)
VIOLET, RED, FLAME = (150, 96, 210), (226, 72, 76), (255, 132, 48)
SPRITE = 32  # pixels each way, with the feet at the middle of the bottom edge
_FINE = 4
Box = tuple[float, float, float, float]


class _Pen:
    def __init__(self, width: int, height: int | None = None) -> None:
        self.surface = pygame.Surface((width * _FINE, (height or width) * _FINE), pygame.SRCALPHA)

    def box(self, colour: Colour, box: Box, corner: float = 0, edged: bool = False) -> None:
        rect, radius = pygame.Rect([side * _FINE for side in box]), int(corner * _FINE)
        pygame.draw.rect(self.surface, colour, rect, border_radius=radius)
        if edged:
            pygame.draw.rect(self.surface, blend(colour, SHADOW, 0.6), rect, 3, radius)

    def disc(self, colour: Colour, x: float, y: float, radius: float, edged: bool = False) -> None:
        self.box(colour, (x - radius, y - radius, 2 * radius, 2 * radius), radius, edged)

    def shape(self, colour: Colour, corners: Sequence[tuple[float, float]]) -> None:
        pygame.draw.polygon(self.surface, colour, [(x * _FINE, y * _FINE) for x, y in corners])

    def star(self, colour: Colour, x: float, y: float, radius: float, points: int) -> None:
        turns = [
            (math.pi * at / points, radius * (0.55 if at % 2 else 1)) for at in range(2 * points)
        ]
        self.shape(colour, [(x + far * math.sin(a), y - far * math.cos(a)) for a, far in turns])

    def eye(self, x: float, y: float) -> None:
        self.disc(WHITE, x, y, 2)
        self.disc(SHADOW, x + 0.5, y, 1)

    def finished(self, scale: int, facing: int = 1) -> pygame.Surface:
        size = [side * scale // _FINE for side in self.surface.size]
        picture = pygame.transform.smoothscale(self.surface, size)
        return pygame.transform.flip(picture, facing < 0, False)


@functools.cache
def tile(kind: int, topmost: bool, scale: int) -> pygame.Surface:
    """`topmost` says that the tile above is of another kind. Hidden blocks are outlines."""
    pen, whole = _Pen(t.TILE), (0, 0, 16, 16)
    if kind == t.GROUND:
        pen.box(SOIL, whole)
        for x, y in ((3, 9), (11, 13), (12, 6)):
            pen.box(blend(SOIL, SHADOW, 0.2), (x, y, 2.5, 1.5), 1)
        if topmost:
            pen.box(GRASS, (0, 0, 16, 3))
            for x in (2, 6, 10, 14):
                pen.disc(GRASS, x, 3, 2)
    elif kind == t.BACKDROP:
        pen.box(blend(WOOD, SKY_LOW, 0.5), (6, 0, 4, 16))
    elif kind == t.PLATFORM:
        pen.box(blend(WOOD, SKY_LOW, 0.5), (6, 0, 4, 16))
        pen.box(WOOD, (0, 0, 16, 5), 1, edged=True)
    elif kind in (t.STAIR, t.USED):
        colour = STONE if kind == t.STAIR else blend(GOLD, SHADOW, 0.55)
        pen.box(colour, whole, 1, edged=True)
        pen.box(blend(colour, WHITE, 0.25), (2, 2, 12, 3), 1)
    elif kind == t.PIPE:
        pen.box(COPPER, whole)
        for x in (2, 10):
            pen.box(blend(COPPER, WHITE, 0.2), (x, 0, 3, 16))
        pen.box(blend(COPPER, SHADOW, 0.35), (0, 0, 16, 4 if topmost else 1))
    elif kind in (t.CANNON, t.CANNON_BASE):
        pen.box(IRON, whole if kind == t.CANNON else (2, 0, 12, 16), 2, edged=True)
        pen.disc(RED if kind == t.CANNON else STONE, 8, 8, 3 if kind == t.CANNON else 1.5)
    elif kind == t.COIN:
        pen.disc(GOLD, 8, 8, 5, edged=True)
        pen.box(WHITE, (6, 5.5, 1.5, 4), 1)
    elif kind in (t.COIN_BLOCK, t.POWER_BLOCK):
        pen.box(GOLD, whole, 2, edged=True)
        pen.star(blend(FLAME, SHADOW, 0.2), 8, 8, 6, 4)
    elif kind >= t.HIDDEN_COIN:
        pygame.draw.rect(pen.surface, WHITE, pen.surface.get_rect(), 4, 8)
    elif kind != t.EMPTY:
        pen.box(blend(CLAY, SHADOW, 0.5), whole)
        for brick in ((0.5, 0.5, 15, 7), (0, 8.5, 7.5, 7), (8.5, 8.5, 7.5, 7)):
            pen.box(CLAY, brick, 0.5)
    return pen.finished(scale)


@functools.cache
def robot(
    colour: Colour, mode: int, low: bool, stride: int, facing: int, scale: int, ghost: bool = False
) -> pygame.Surface:
    """The player. `low` is small or ducking; `stride` is -1, 0 or 1."""
    pen, top = _Pen(SPRITE), 18 if low else 6
    for side in (-1, 1):
        pen.box(IRON, (14 + side * (2.5 + 1.5 * stride), 28, 4, 4), 1)
    if not low:
        pen.box(blend(colour, SHADOW, 0.15), (11, 16, 10, 13), 2, edged=True)
        pen.disc(FLAME if mode == FIRE else WHITE, 17, 22, 2)
    pen.box(IRON, (15.5, top - 3, 1, 3))
    pen.disc(FLAME if mode == FIRE else WHITE, 16, top - 3, 1.2 if mode == SMALL else 2)
    pen.box(colour, (10, top, 12, 11), 3, edged=True)
    pen.box(SHADOW, (13, top + 3, 8.5, 4.5), 2)
    for x in (15.5, 19):
        pen.disc((150, 255, 240), x, top + 5.2, 1)
    picture = pen.finished(scale, facing)
    picture.set_alpha(150 if ghost else 255)
    return picture


@functools.cache
def body(kind: int, winged: bool, stride: int, facing: int, scale: int) -> pygame.Surface:
    """An enemy or an item; `stride` is 0 or 1."""
    pen = _Pen(SPRITE)
    if winged:
        pen.shape(WHITE, [(13, 23), (3, 13 + 5 * stride), (4, 23), (9, 26)])
    if kind == t.GOOMBA:
        pen.box(VIOLET, (9 - stride / 2, 19 + stride, 14 + stride, 13 - stride), 5, edged=True)
        pen.eye(15, 24 + stride)
        pen.eye(19.5, 24 + stride)
    elif kind in (t.GREEN_KOOPA, t.RED_KOOPA, t.SHELL):
        if kind != t.SHELL:
            pen.box((250, 224, 160), (8 + stride, 28, 15, 4), 2, edged=True)
            pen.box((250, 224, 160), (17, 8 + stride, 6.5, 23), 3, edged=True)
            pen.eye(21, 12 + stride)
        colour = {t.GREEN_KOOPA: GRASS, t.RED_KOOPA: RED, t.SHELL: WOOD}[kind]
        x, y = (16, 25.5) if kind == t.SHELL else (13, 23)
        for radius in (6.5, 4, 1.8):
            pen.disc(colour, x + (6.5 - radius) * (stride - 0.5) / 2, y, radius, edged=True)
    elif kind == t.SPIKY:
        pen.star(SHADOW, 16, 24.5, 9, 10 + stride)
        pen.disc(RED, 16, 25, 5)
        pen.eye(18, 24.5)
    elif kind == t.PLANT:
        pen.box(GRASS, (15, 22, 2, 10))
        pen.star(WHITE, 16, 19, 7.5, 7 + stride)
        pen.disc((232, 84, 160), 16, 19, 5.2, edged=True)
        pen.eye(16, 19)
    elif kind == t.BULLET:
        pen.shape(FLAME, [(4 + 2 * stride, 25), (10, 22), (10, 28)])
        pen.shape(RED, [(19, 20), (26, 25), (19, 30)])
        pen.box(IRON, (9, 20, 11, 10), 1.5, edged=True)
    elif kind == t.FIREBALL:
        pen.star(FLAME, 16, 28, 4.5, 5 + stride)
        pen.disc(GOLD, 16, 28, 2)
    else:  # A battery, in the colour of what it gives.
        colour = {t.MUSHROOM: GOLD, t.LIFE_MUSHROOM: GRASS, t.FLOWER: FLAME}[kind]
        pen.box(IRON, (14, 17, 4, 3), 1)
        pen.box(colour, (11, 19, 10, 13), 2, edged=True)
        pen.shape(WHITE, [(17.5, 21), (13, 26), (15.5, 26), (14.5, 30), (19, 25), (16.5, 25)])
    return pen.finished(scale, facing)


@functools.cache
def flag(rows: int, scale: int) -> pygame.Surface:
    pen = _Pen(2 * t.TILE, rows * t.TILE)
    pen.box(WHITE, (1, 0, 2.5, rows * t.TILE), 1, edged=True)
    for square in range(12):
        across, down = divmod(square, 3)
        pen.box(SHADOW if (across + down) % 2 else WHITE, (3.5 + 4 * across, 1 + 4 * down, 4, 4))
    return pen.finished(scale)


@functools.cache
def hills(side: int) -> pygame.Surface:
    """A square of sky, clouds and hills whose left and right edges join."""
    surface = gradient((side, side), SKY_TOP, SKY_LOW)
    for x, y in ((0.15, 0.2), (0.62, 0.32), (0.8, 0.12)):
        for dx, dy, radius in ((0, 0, 0.03), (0.04, -0.015, 0.04), (0.085, 0, 0.03)):
            centre = side * (x + dx), side * (y + dy)
            pygame.draw.aacircle(surface, (236, 244, 252), centre, side * radius)
    for waves, level, haze in ((2, 0.68, 0.75), (3, 0.78, 0.55)):
        ridge = [
            (x, side * (level + 0.05 * math.sin(math.tau * waves * x / side + waves)))
            for x in range(side + 1)
        ]
        pygame.draw.polygon(
            surface, blend(COPPER, SKY_LOW, haze), [*ridge, (side, side), (0, side)]
        )
    return surface
