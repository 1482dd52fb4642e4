"""The picture of the track and the car."""

import functools
import math

import numpy as np
import pygame
from pygame import Vector2

GRASS, MOWN, ASPHALT = (52, 112, 68), (58, 122, 74), (52, 55, 64)
WHITE, KERB, RAY = (236, 236, 230), (208, 58, 52), (120, 128, 142)
_sceneries = {}  # by the id of a track, with the track


def scenery(track):
    if id(track) not in _sceneries:
        x, y = np.indices(track.clearance.shape)
        picture = np.where(((x + y) // 40 % 2)[..., None], GRASS, MOWN)
        picture[track.clearance > 0] = ASPHALT
        kerb = (track.clearance > 0) & (track.clearance <= 3)
        picture[kerb] = np.where((track.progress[kerb] // 16 % 2)[:, None], KERB, WHITE)
        picture[track.line & ((x // 4 + y // 4) % 2 == 0)] = WHITE
        _sceneries[id(track)] = pygame.surfarray.make_surface(picture), track
    return _sceneries[id(track)][0]


@functools.cache
def car(colour):
    """Four times its size, facing right."""
    picture = pygame.Surface((96, 56), pygame.SRCALPHA)
    for corner in ((12, 0), (12, 44), (62, 0), (62, 44)):
        pygame.draw.rect(picture, (16, 16, 20), (corner, (22, 12)), border_radius=4)
    pygame.draw.rect(picture, colour, (4, 8, 90, 40), 0, 8, 8, 20, 8, 20)
    pygame.draw.rect(picture, WHITE, (4, 24, 90, 8))
    pygame.draw.rect(picture, (28, 44, 66), (34, 13, 30, 30), 0, 6, 6, 14, 6, 14)
    pygame.draw.rect(picture, (16, 16, 20), (0, 6, 9, 44), border_radius=3)
    return picture


def draw_race(surface, track, state, rays):
    """`rays` are pairs of an angle from the car's heading and a length."""
    surface.blit(scenery(track), (0, 0))
    centre = Vector2(state.x, state.y)
    for angle, length in rays:
        end = centre + Vector2(length, 0).rotate_rad(state.heading + angle)
        pygame.draw.aaline(surface, RAY, centre, end)
    colour = (140, 140, 140) if state.crashed else (255, 190, 40)
    picture = pygame.transform.rotozoom(car(colour), -math.degrees(state.heading), 0.25)
    surface.blit(picture, picture.get_rect(center=centre))
    laps = pygame.font.Font(None, 30).render(f"{state.laps:.2f} laps", True, WHITE)
    surface.blit(laps, laps.get_rect(bottomright=surface.get_rect().move(-12, -8).bottomright))
