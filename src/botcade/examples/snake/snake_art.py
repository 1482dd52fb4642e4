"""The picture that both Snakes share."""

import functools

import pygame
from pygame import Color, Vector2

LAWN = Color(24, 34, 40), Color(28, 40, 47)
HEAD, TAIL = Color(130, 230, 110), Color(30, 140, 130)
APPLE, INK = Color(238, 78, 72), Color(14, 20, 24)


@functools.cache
def lawn(size, side):
    picture, cell = pygame.Surface(size), size[0] // side
    picture.fill(INK)
    for x in range(side):
        for y in range(side):
            picture.fill(LAWN[(x + y) % 2], (x * cell, y * cell, cell, cell))
    return picture


def draw_apple(surface, centre, radius):
    pygame.draw.aacircle(surface, APPLE, centre, radius)
    pygame.draw.aacircle(surface, (255, 170, 160), centre - Vector2(radius * 0.35), radius * 0.22)
    leaf = centre + Vector2(0, -1.3 * radius), (0.8 * radius, 0.45 * radius)
    pygame.draw.ellipse(surface, HEAD, leaf)


def draw_snake(surface, side, cells, way, apple, apples):
    """`cells` run from the head, which faces `way`. The score goes under the square lawn."""
    width, height = surface.get_size()
    cell, facing = width // side, Vector2(way)
    surface.blit(lawn((width, height), side), (0, 0))
    *centres, fruit = [Vector2(x + 0.5, y + 0.5) * cell for x, y in [*cells, apple]]
    draw_apple(surface, fruit, 0.34 * cell)

    for at in range(len(centres) - 1, 0, -1):
        share = at / len(centres)
        colour, radius = HEAD.lerp(TAIL, share), round(cell * (0.4 - 0.12 * share))
        ends = [pygame.Rect(end, (0, 0)) for end in centres[at - 1 : at + 1]]
        link = ends[0].union(ends[1]).inflate(2 * radius, 2 * radius)
        pygame.draw.rect(surface, colour, link, border_radius=radius)
    pygame.draw.aacircle(surface, HEAD, centres[0], 0.45 * cell)
    for angle in (-55, 55):
        eye = centres[0] + facing.rotate(angle) * 0.26 * cell
        pygame.draw.aacircle(surface, "white", eye, 0.13 * cell)
        pygame.draw.aacircle(surface, INK, eye + facing * 0.04 * cell, 0.07 * cell)

    middle = (width + height) // 2
    draw_apple(surface, Vector2(24, middle + 2), 10)
    score = pygame.font.Font(None, 32).render(str(apples), True, "white")
    surface.blit(score, score.get_rect(midleft=(44, middle + 2)))
