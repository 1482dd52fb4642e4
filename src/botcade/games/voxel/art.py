"""Textures and icons, all painted here."""

import numpy as np
import pygame

from botcade.core.types import Array
from botcade.games.voxel.rules.state import BRICK, FIRST_OWN_KIND, GRASS, SAND, STONE
from botcade.show.paint import SHADOW, Colour

TEXELS = 16
TOP, SIDE, FRONT = range(3)  # faces; a block's underside looks like its sides
# The textures of bodies follow those of blocks. The mobs' go by their mode.
MOB, HEAD, TRUNK, LEGS = 256, 259, 260, 261
MOB_COLOURS = ((150, 140, 220), (226, 62, 88), (64, 200, 228))
_ROWS, _COLUMNS = np.indices((TEXELS, TEXELS))
_RIM = (np.minimum(_ROWS, _COLUMNS) == 0) | (np.maximum(_ROWS, _COLUMNS) == TEXELS - 1)


def _grain(colour: Colour, roughness: float, seed: int) -> Array:
    """A face of speckled colour, as [row, column, rgb]."""
    random = np.random.default_rng(seed)
    patches = np.kron(random.uniform(-1, 1, (8, 8)), np.ones((2, 2)))
    speckle = patches + random.uniform(-1, 1, (TEXELS, TEXELS))
    return (1 + roughness * speckle - 0.06 * _RIM)[..., None] * colour


def _masonry(colour: Colour, mortar: Colour, course: int, seed: int) -> Array:
    face = _grain(colour, 0.05, seed)
    stagger = _ROWS // course % 2 * course
    face[(_ROWS % course == course - 1) | ((_COLUMNS + stagger) % (2 * course) == 1)] = mortar
    return face


def _with_face(skin: Array, mouth: Colour, brows: bool = False) -> Array:
    face = skin.copy()
    for left, pupil in ((2, 4), (10, 10)):
        face[5:9, left : left + 4] = 250
        face[6:9, pupil : pupil + 2] = SHADOW
    if brows:
        face[4, 2:5] = face[5, 4:7] = face[4, 11:14] = face[5, 9:12] = SHADOW
    face[11:13, 5:11] = mouth
    return face


def textures(own_colours: tuple[int, ...]) -> Array:
    """Colours 0xRRGGBB as [kind, face, row, column]."""
    faces = np.zeros((LEGS + 1, 3, TEXELS, TEXELS, 3))
    turf = _grain((98, 170, 66), 0.06, 1)
    faces[GRASS] = _grain((134, 96, 64), 0.08, 2)
    fringe = np.random.default_rng(3).integers(3, 6, TEXELS) > _ROWS
    faces[GRASS, TOP], faces[GRASS, SIDE][fringe] = turf, turf[fringe]
    faces[SAND] = _grain((226, 208, 148), 0.03, 4)
    faces[BRICK] = _masonry((172, 84, 62), (196, 178, 160), 4, 5)
    faces[BRICK, TOP] = _masonry((186, 98, 74), (160, 84, 66), 8, 5)
    faces[STONE] = _masonry((138, 140, 146), (98, 100, 108), 8, 6)
    plain = _grain((1, 1, 1), 0.025, 7)
    for kind, colour in enumerate(own_colours, FIRST_OWN_KIND):
        faces[kind] = plain * tuple(colour.to_bytes(3))
    for mode, hue in enumerate(MOB_COLOURS):
        faces[MOB + mode] = skin = _grain(hue, 0.04, 8) * (1 - 0.3 * _RIM)[..., None]
        faces[MOB + mode, FRONT] = _with_face(skin, SHADOW, brows=mode == 1)
    faces[HEAD] = plain * (72, 48, 32)
    faces[HEAD, SIDE, 8:] = faces[HEAD, FRONT, 3:] = (230, 180, 140)
    faces[HEAD, FRONT] = _with_face(faces[HEAD, FRONT], (170, 100, 84))
    faces[TRUNK], faces[LEGS] = plain * (255, 200, 48), plain * (58, 70, 150)
    faces[LEGS, SIDE:, 4:, 7:9] *= 0.5
    return (faces.clip(0, 255).astype(np.int32) << (16, 8, 0)).sum(-1, dtype=np.int32)


def icon(texture: Array, side: int) -> pygame.Surface:
    channels = (texture.T[..., None] >> (16, 8, 0)) & 255
    return pygame.transform.scale(pygame.surfarray.make_surface(channels), (side, side))


def heart(colour: Colour) -> pygame.Surface:
    picture = pygame.Surface((15, 14), pygame.SRCALPHA)
    outline = [(7, 3), (4, 0), (2, 0), (0, 2), (0, 6), (7, 13), (14, 6), (14, 2), (12, 0), (10, 0)]
    pygame.draw.polygon(picture, colour, outline)
    pygame.draw.polygon(picture, SHADOW, outline, 1)
    return picture
