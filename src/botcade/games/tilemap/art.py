"""Drawing a level: with its map's own tiles if their images are there, or else as plain shapes."""

import functools
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pygame

from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.games.tilemap.game import Tilemap
from botcade.games.tilemap.levels import level_from
from botcade.games.tilemap.settings import LOCKS, plain_role
from botcade.nav.maps.legends import assign
from botcade.nav.maps.pieces import Sprite
from botcade.nav.maps.reading import read_map
from botcade.show.paint import SHADOW, WHITE, Colour, blend

LARGEST_IMAGE = 4096  # pixels along a side
SKY = (222, 234, 246)
COLOURS = {
    "solid": (84, 92, 112), "one_way": (168, 124, 76), "ladder": (196, 150, 70),
    "hazard": (214, 60, 60), "spring": (226, 96, 200), "exit": (36, 168, 96),
    "door": (124, 84, 184), "key": (150, 104, 220), "coin": (250, 196, 40),
}  # fmt: skip
ITEMS = ("door", "key", "coin")  # these may be taken away during an episode
SCENERY = tuple(role for role in COLOURS if role not in ITEMS)


def colour_of(role: str, kind: str = "") -> Colour:
    """A key or door whose kind is a colour's name has that colour."""
    red, green, blue, *_ = pygame.color.THECOLORS.get(kind, COLOURS[role])
    return red, green, blue


def draw_shape(
    surface: pygame.Surface, role: str, colour: Colour, area: pygame.Rect, tile: int
) -> None:
    line = max(1, tile // 10)
    dark = blend(colour, SHADOW, 0.5)
    visible = area.clip(surface.get_rect().inflate(2 * tile, 2 * tile))
    if role == "solid":
        surface.fill(colour, area.clip(surface.get_rect()))
    elif role == "one_way":
        pygame.draw.rect(surface, colour, (area.topleft, (area.width, max(2, tile // 4))))
    elif role == "ladder":
        rails, pitch = area.inflate(-area.width // 3, 0), max(2, tile // 3)
        for x in (rails.left, rails.right):
            pygame.draw.line(surface, colour, (x, area.top), (x, area.bottom - 1), line)
        for y in range(visible.top + (area.top - visible.top) % pitch, visible.bottom, pitch):
            pygame.draw.line(surface, colour, (rails.left, y), (rails.right, y), line)
    elif role == "hazard":
        pitch, foot = max(2, tile // 2), min(area.bottom, area.top + tile) - 1
        pygame.draw.rect(surface, colour, (area.left, foot, area.width, area.bottom - foot))
        for x in range(visible.left + (area.left - visible.left) % pitch, visible.right - 1, pitch):
            spike = (x, foot), (x + pitch // 2, area.top), (min(x + pitch, area.right), foot)
            pygame.draw.polygon(surface, colour, spike)
    elif role == "coin":
        radius = max(2, min(*area.size, tile) * 0.36)
        pygame.draw.circle(surface, dark, area.center, radius + 1)
        pygame.draw.circle(surface, colour, area.center, radius)
    elif role == "key":
        (x, y), radius = area.center, max(2, tile // 4)
        pygame.draw.circle(surface, colour, (x - radius, y), radius, 1 + line)
        teeth = (x, y), (x + 2 * radius, y), (x + 2 * radius, y + radius)
        pygame.draw.lines(surface, colour, False, teeth, 1 + line)
    else:
        pygame.draw.rect(surface, colour, area, border_radius=tile // 4)
        pygame.draw.rect(surface, dark, area, line, border_radius=tile // 4)


def draw_player(surface: pygame.Surface, area: pygame.Rect, colour: Colour, facing: int) -> None:
    side = min(area.size)
    pygame.draw.rect(surface, colour, area, border_radius=side // 3)
    pygame.draw.rect(surface, SHADOW, area, max(1, side // 10), border_radius=side // 3)
    for shift in (-0.04, 0.24):
        eye = area.centerx + facing * shift * area.width, area.top + 0.4 * side
        pygame.draw.circle(surface, WHITE, eye, side / 6)
        pygame.draw.circle(surface, SHADOW, (eye[0] + facing * side / 20, eye[1]), side / 12)


class _Image(NamedTuple):
    surface: pygame.Surface
    places: Array
    role: str
    numbers: Array  # for a role in ITEMS, the item that each place shows


def _own_images(game: Tilemap) -> list[_Image]:
    """None unless the map is still the one that the level was read from."""
    if not game.layout.source:
        return []
    try:
        tile_map = read_map(game.layout.source)
        boxes = level_from(tile_map, game.settings)["boxes"]
    except InputError:
        return []
    if not all(
        np.array_equal(boxes.get(it, np.zeros((0, 4))), game.layout.of(it)) for it in COLOURS
    ):
        return []
    assigned = assign(tile_map.pieces, game.settings.legend, tile_map.source)
    roles = {piece: plain_role(role) for role, pieces in assigned.items() for piece in pieces}
    load, images = functools.cache(pygame.image.load), []
    for sprite in tile_map.sprites:
        role = roles[tile_map.pieces[sprite.piece]] if sprite.piece is not None else "solid"
        with suppress(OSError, pygame.error):  # What has no image is drawn as a shape.
            numbers = (
                _nearest(game.layout.of(role), sprite.places) if role in ITEMS else np.zeros(0)
            )
            images.append(_Image(_cut(load(sprite.image), sprite), sprite.places, role, numbers))
    return [image for image in images if image.role != "start"]


def _nearest(boxes: Array, places: Array) -> Array:
    """For each place, the box that its middle is least far outside."""
    middles = places[:, :2] + places[:, 2:] / 2
    outside = (abs(boxes[:, :2] + boxes[:, 2:] / 2 - it) - boxes[:, 2:] / 2 for it in middles)
    return np.array([each.max(1).argmin() for each in outside], np.intp)


def _cut(sheet: pygame.Surface, sprite: Sprite) -> pygame.Surface:
    area = pygame.Rect(sprite.area)
    image = pygame.Surface(area.clip(sheet.get_rect()).size, pygame.SRCALPHA, 32)
    image.blit(sheet, (0, 0), area)
    diagonal, across, upward = sprite.flips
    if diagonal:
        image = pygame.transform.flip(pygame.transform.rotate(image, 90), False, True)
    return pygame.transform.flip(image, across, upward)


class Painter:
    """Draws any part of one level, at `tile` pixels to a cell's width."""

    def __init__(self, game: Tilemap, tile: int) -> None:
        self.tile, self.scale = tile, tile / game.layout.tile_size[0]
        self._boxes = {role: game.layout.of(role) for role in COLOURS}
        self.kinds = {role: game.layout.kinds_of(role) for role in LOCKS}
        self._images, self._scaled = _own_images(game), dict[Any, pygame.Surface]()
        drawn = {image.role for image in self._images}
        self.shapes = [role for role in COLOURS if role not in drawn and len(self._boxes[role])]

    def rect(self, box: Any, corner: tuple[int, int]) -> pygame.Rect:
        """A box of the level, on a surface whose top left is at `corner` of the whole picture."""
        left, top, right, bottom = (
            round(it * self.scale) for it in (box[0], box[1], box[0] + box[2], box[1] + box[3])
        )
        return pygame.Rect(
            left - corner[0], top - corner[1], max(1, right - left), max(1, bottom - top)
        )

    def _in_sight(
        self, surface: pygame.Surface, boxes: Array, corner: tuple[int, int]
    ) -> Iterator[tuple[int, pygame.Rect]]:
        lows = boxes[:, :2] * self.scale - corner
        highs = lows + boxes[:, 2:] * self.scale
        is_visible = ((highs > -self.tile) & (lows < np.add(surface.size, self.tile))).all(1)
        return ((at, self.rect(boxes[at], corner)) for at in np.flatnonzero(is_visible).tolist())

    def scenery(self, surface: pygame.Surface, corner: tuple[int, int]) -> None:
        surface.fill(SKY)
        self._draw(surface, corner, ("ignore", *SCENERY), {})

    def fittings(self, surface: pygame.Surface, corner: tuple[int, int]) -> None:
        """The scenery that the body can be within, to draw again over a report's shading."""
        self._draw(surface, corner, [role for role in SCENERY if role != "solid"], {})

    def items(self, surface: pygame.Surface, corner: tuple[int, int], gone: dict[str, Any]) -> None:
        """`gone` says, for a role, whether each of its items is."""
        self._draw(surface, corner, ITEMS, gone)

    def _draw(
        self, surface: pygame.Surface, corner: tuple[int, int], roles: Any, gone: dict[str, Any]
    ) -> None:
        for number, (image, places, role, items) in enumerate(self._images):
            for at, area in self._in_sight(surface, places, corner) if role in roles else ():
                if role in gone and gone[role][items[at]]:
                    continue
                if (number, area.size) not in self._scaled:
                    size = np.minimum(area.size, LARGEST_IMAGE).tolist()
                    self._scaled[number, area.size] = pygame.transform.scale(image, size)
                surface.blit(self._scaled[number, area.size], area)
        for role in filter(roles.__contains__, self.shapes):
            for at, area in self._in_sight(surface, self._boxes[role], corner):
                if role not in gone or not gone[role][at]:
                    kind = self.kinds[role][at] if role in LOCKS else ""
                    draw_shape(surface, role, colour_of(role, kind), area, self.tile)
