"""Flappy's pictures, painted from numbers."""

import numpy as np
import pygame

from botcade.core.types import Array
from botcade.games.flappy.settings import FlappySettings, Obstacle
from botcade.games.flappy.shapes import (
    BALL,
    BEAK,
    BIRD_BOX,
    BODY,
    TAIL,
    Ellipse,
    inside,
    lift,
    obstacle_mask,
    rim_height,
    silhouette,
)
from botcade.show.paint import Colour, blend, gradient, surface_of

INK = (58, 44, 66)
SKY = (74, 170, 226), (206, 240, 240)
HURT = (232, 52, 60)
FEATHERS = (
    (255, 200, 48), (255, 146, 72), (120, 186, 255), (206, 146, 250),
    (255, 150, 196), (104, 222, 200), (240, 240, 244),
)  # fmt: skip
WINGS = (Ellipse(23, 18, 12, 8), Ellipse(22, 26, 13, 6), Ellipse(23, 32, 11, 8))  # up, level, down
SHADE_STOPS = (0, 0.18, 0.3, 0.62, 1)  # across an obstacle
PIPE_SHADES = ((88, 178, 76), (190, 240, 130), (128, 210, 88), (84, 172, 70), (46, 116, 66))
ROCK_SHADES = ((168, 132, 110), (226, 196, 160), (204, 168, 134), (170, 132, 108), (112, 86, 84))
_FINE = 4  # samples across each pixel


def bird(
    size: tuple[int, int], feathers: Colour, wing: int, hurt: bool, ball: bool = False
) -> pygame.Surface:
    """A bird whose opaque pixels are exactly its silhouette, or a ball."""
    fine = size[0] * _FINE, size[1] * _FINE
    pixels = np.empty((*fine, 3))
    pixels[:] = INK

    def paint(
        part: Ellipse, colour: Colour, outline: float = 0, within: Array | bool = True
    ) -> None:
        pixels[inside(part, *fine) & within] = INK
        pixels[inside(_shrunk(part, outline), *fine) & within] = colour

    feathers = HURT if hurt else feathers
    paint(TAIL, blend(feathers, INK, 0.2), 2)
    body = BALL if ball else BODY
    paint(body, feathers, 2.2)
    plumage = inside(_shrunk(body, 2.2), *fine)
    paint(Ellipse(36, 44, 22, 13), blend(feathers, (255, 255, 255), 0.6), within=plumage)
    paint(Ellipse(27, 7.5, 9, 3), blend(feathers, (255, 255, 255), 0.5), within=plumage)
    paint(WINGS[wing], blend(feathers, (255, 255, 255), 0.75), 1.8)
    paint(Ellipse(45, 15, 8.5, 8.5), (255, 255, 255), 1.6)
    paint(Ellipse(46, 15.5, 5, 1.3) if hurt else Ellipse(47.5, 15.5, 3.2, 3.8), INK)
    paint(BEAK, (250, 112, 56), 1.8)
    paint(Ellipse(58, 28.5, 9, 0.9), INK)
    smooth = pixels.reshape(size[0], _FINE, size[1], _FINE, 3).mean(axis=(1, 3))
    return surface_of(smooth, inside(BALL, *size) if ball else silhouette(*size))


def _shrunk(part: Ellipse, by: float) -> Ellipse:
    return part._replace(x_radius=part.x_radius - by, y_radius=part.y_radius - by)


def bird_size(settings: FlappySettings) -> tuple[int, int]:
    """A bird that collides as a narrow box is drawn with its beak and tail sticking out."""
    natural = round(settings.bird_height * BIRD_BOX[0] / BIRD_BOX[1])
    width = max(natural, settings.bird_width) if settings.bird == "box" else settings.bird_width
    return width, settings.bird_height


def obstacle(settings: FlappySettings, shape: Obstacle, rows: Array) -> pygame.Surface:
    """Pipes or rocks whose opaque pixels are exactly `obstacle_mask`."""
    mask = obstacle_mask(settings, shape, rows)
    across = np.linspace(0, 1, settings.pipe_width)
    shades = zip(*(PIPE_SHADES if shape.is_pipes else ROCK_SHADES), strict=True)
    shaft = np.stack([np.interp(across, SHADE_STOPS, channel) for channel in shades], 1)
    pixels = np.repeat(shaft[:, None], len(rows), axis=1)
    line = max(1, settings.pipe_width // 34)
    if shape.is_pipes:
        level = rows + lift(settings, shape)[:, None]
        from_rim = np.maximum(-1 - level, level - settings.gap) - rim_height(settings)
        pixels[(from_rim >= 0) & (from_rim < 3 * line)] *= 0.72
        pixels[(from_rim >= -line) & (from_rim < 0)] = INK
    else:
        strata = rows + 3 * line * np.sin(7 * across)[:, None]
        pixels[strata % (14 * line) < 2 * line] *= 0.88
    padded = np.pad(mask, line)
    shifts = [np.roll(padded, (dx, dy), (0, 1)) for dx in (-line, line) for dy in (-line, line)]
    pixels[~np.all(shifts, axis=0)[line:-line, line:-line]] = INK
    return surface_of(pixels, mask)


def pipes(settings: FlappySettings, length: int) -> pygame.Surface:
    """The first shape, from `length` above its gap to `length` below."""
    return obstacle(settings, settings.shapes[0], np.arange(-length, settings.gap + length))


def backdrop(settings: FlappySettings) -> pygame.Surface:
    """Sky, clouds, a town and bushes, as a strip whose ends meet."""
    width, horizon = settings.width, int(settings.ground)
    unit = min(width, horizon) / 500
    strip = gradient((width, horizon), *SKY)
    random = np.random.default_rng(5)

    def puff(colour: Colour, x: float, y: float, radius: float) -> None:
        for wrap in (-width, 0, width):
            pygame.draw.aacircle(strip, colour, (x + wrap, y), max(1, radius * unit))

    for cloud, height in enumerate((0.14, 0.36, 0.24)):
        for offset, rise, radius in (
            (-36, 0, 17),
            (-14, -11, 25),
            (14, -6, 22),
            (38, 2, 15),
            (0, 5, 18),
        ):
            x = (cloud + 0.4) * width / 3 + offset * unit
            puff((240, 250, 255), x, horizon * height + rise * unit, radius)
    for x in np.linspace(0, width, 9, endpoint=False):
        puff((236, 250, 248), x, horizon - random.uniform(110, 150) * unit, 52)
    strip.fill((236, 250, 248), (0, horizon - 120 * unit, width, 120 * unit + 1))
    for x in np.linspace(0, width, 12, endpoint=False):
        tower = pygame.Rect(x + 2 * unit, 0, width / 12 - 4 * unit, random.uniform(70, 140) * unit)
        tower.bottom = horizon
        strip.fill(blend((150, 204, 216), (186, 226, 226), random.random()), tower)
        for row in np.arange(tower.top + 8 * unit, horizon, 15 * unit):
            for share in (0.2, 0.6):
                strip.fill((226, 246, 242), (tower.x + share * tower.w, row, tower.w / 5, 7 * unit))
    for colour, rise in (((110, 200, 128), 22), ((82, 182, 108), 0)):
        for x in np.linspace(0, width, 11, endpoint=False):
            puff(colour, x + rise * unit, horizon - (rise + random.uniform(-8, 8)) * unit, 32)
    return strip


def ground(settings: FlappySettings) -> pygame.Surface:
    """Striped turf over soil, as a strip whose ends meet."""
    width, depth = settings.width, max(1, settings.height - int(settings.ground))
    strip = gradient((width, depth), (232, 212, 150), (208, 176, 118))
    turf = max(4, width // 26)
    strip.fill((150, 224, 92), (0, 0, width, turf))
    stripe = width / 18
    for x in np.arange(-1, 19) * stripe:
        corners = [(x, turf), (x + stripe / 2, 0), (x + stripe, 0), (x + stripe / 2, turf)]
        pygame.draw.polygon(strip, (104, 190, 70), corners)
    strip.fill(INK, (0, 0, width, max(1, turf // 6)))
    strip.fill((84, 140, 60), (0, turf, width, max(1, turf // 5)))
    random = np.random.default_rng(2)
    for x, y in random.random((26, 2)):
        pebble = (x * (width - turf), 1.6 * turf + y * depth, turf / 2, turf / 4)
        pygame.draw.ellipse(strip, (198, 166, 112), pebble)
    return strip
