"""The swarm's pictures."""

import functools

import numpy as np
import pygame

from botcade.show.paint import WHITE, Colour, blend, gradient

NIGHT, DUSK, PANEL = (12, 14, 36), (34, 24, 66), (20, 18, 40)
HEALTHY, HURT, STUBBORN, CHOSEN = (104, 222, 170), (255, 96, 84), (255, 150, 60), (255, 214, 72)
FAINT, GLASS = (52, 56, 104), (176, 226, 255)
DETAIL = 4  # sprites are drawn this many times too large, and shrunk to smooth their edges


@functools.lru_cache(maxsize=256)
def saucer(diameter: int, hull: Colour) -> pygame.Surface:
    """A UFO from above: a hull with a ring of lamps, and a glass dome."""
    radius = diameter * DETAIL / 2
    sprite = pygame.Surface((diameter * DETAIL,) * 2, pygame.SRCALPHA)
    sprite.fill((*hull, 0))
    centre = pygame.Vector2(radius, radius)
    pygame.draw.circle(sprite, blend(hull, NIGHT, 0.45), centre, radius)
    pygame.draw.circle(sprite, hull, centre, 0.88 * radius)
    for lamp in range(8):
        place = centre + pygame.Vector2(0.68 * radius, 0).rotate(45 * lamp)
        pygame.draw.circle(sprite, blend(hull, WHITE, 0.85), place, 0.09 * radius)
    pygame.draw.circle(sprite, blend(hull, NIGHT, 0.6), centre, 0.5 * radius)
    pygame.draw.circle(sprite, GLASS, centre, 0.42 * radius)
    pygame.draw.circle(sprite, WHITE, centre * 0.86, 0.13 * radius)
    return pygame.transform.smoothscale(sprite, (diameter, diameter))


def sky(size: tuple[int, int], inside: pygame.Rect, deadly: bool) -> pygame.Surface:
    """Stars, with the margin's edge drawn around `inside`."""
    surface, draws = gradient(size, NIGHT, DUSK), np.random.default_rng(0)
    for x, y, glow in draws.random((size[0] * size[1] // 3000, 3)).tolist():
        surface.set_at((int(x * size[0]), int(y * size[1])), blend(DUSK, WHITE, 0.2 + 0.6 * glow))
    pygame.draw.rect(surface, blend(DUSK, HURT, 0.55) if deadly else FAINT, inside, 2)
    return surface
