"""Tiled's tilesets, and the shapes of its objects."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.nav.maps.pieces import Sprite, as_text
from botcade.nav.maps.tmx import read_values

ID_BITS = (1 << 28) - 1  # of a gid; the others flip its tile
_FLIPS = 1 << 29, 1 << 31, 1 << 30  # in the order in which they apply


def properties_of(values: dict[str, Any]) -> dict[str, str]:
    """Before Tiled 1.2 they were a mapping. One that points to an object is marked as doing so."""
    given = values.get("properties") or {}
    if isinstance(given, list):
        given = {
            it["name"]: f"object {it['value']}" if it.get("type") == "object" else it.get("value")
            for it in given
        }
    return {str(name): as_text(value) for name, value in given.items()}


def class_of(values: dict[str, Any]) -> tuple[str, ...]:
    """Only Tiled 1.9 calls it a class."""
    name = values.get("type") or values.get("class")
    return (str(name),) if name else ()


def numbers(values: dict[str, Any], *names: str) -> list[float]:
    return [float(values.get(name, 0)) for name in names]


def bounds(values: dict[str, Any], corner: Any = (0, 0)) -> tuple[Array, str]:
    """An object's box, and its shape if that is not the box. `corner` is counted from its place."""
    width, height = numbers(values, "width", "height")
    kinds = ("polygon", "polyline", "ellipse", "capsule")
    shape = next((kind for kind in kinds if values.get(kind)), "")
    points = np.array([(0, 0), (width, 0), (width, height), (0, height)]) + corner
    if shape.startswith("poly"):
        points = np.array([numbers(point, "x", "y") for point in values[shape]])
    angle = math.radians(*numbers(values, "rotation"))
    turn = np.array([(math.cos(angle), math.sin(angle)), (-math.sin(angle), math.cos(angle))])
    points = (points @ turn + numbers(values, "x", "y")).round(4)
    low, high = points.min(0), points.max(0)
    is_upright = ((points == low) | (points == high)).all()
    is_level = (points == np.roll(points, 1, axis=0)).any(1).all()
    if shape in ("", "polygon") or (shape == "polyline" and len(points) == 2):
        shape = "" if is_upright and is_level else shape or "rotated rectangle"
    return np.array([*low, *(high - low)]), shape


def flips_of(gid: int) -> tuple[bool, bool, bool]:
    diagonal, across, upward = (bool(gid & bit) for bit in _FLIPS)
    return diagonal, across, upward


class Tile(NamedTuple):
    tileset: "Tileset"
    number: int
    flips: tuple[bool, bool, bool]

    @property
    def values(self) -> dict[str, Any]:
        return self.tileset.tiles.get(self.number, {})

    @property
    def size(self) -> Array:
        """Of its image, before it is flipped."""
        values = self.values
        sides = [
            values.get(side) or values.get(f"image{side}") or self.tileset.values[f"tile{side}"]
            for side in ("width", "height")
        ]
        return np.array(sides, np.float64)

    def collision(self) -> tuple[Array | None, str]:
        """The boxes of its collision shapes, as shares of its size once flipped, if it has any."""
        shapes = [bounds(it) for it in (self.values.get("objectgroup") or {}).get("objects", ())]
        shapes = [(box, shape) for box, shape in shapes if box[2:].any()]  # Points only mark.
        if not shapes:
            return None, ""
        boxes = np.array([box for box, _ in shapes]) / np.tile(self.size, 2)
        if self.flips[0]:
            boxes = boxes[:, [1, 0, 3, 2]]
        for axis in np.flatnonzero(self.flips[1:]):
            boxes[:, axis] = 1 - boxes[:, axis] - boxes[:, axis + 2]
        return boxes, max(shape for _, shape in shapes)

    def sprites(self, places: Array, piece: int) -> list[Sprite]:
        own, sheet, (width, height) = self.values, self.tileset.values, self.size.astype(int)
        if own.get("image"):
            left, top = numbers(own, "x", "y")
        elif sheet.get("image"):
            margin, spacing, columns, whole = numbers(
                sheet, "margin", "spacing", "columns", "imagewidth"
            )
            columns = columns or max(1, (whole - margin + spacing) // (width + spacing))
            row, column = divmod(self.number, columns)
            left, top = margin + column * (width + spacing), margin + row * (height + spacing)
        else:
            return []
        image = self.tileset.folder / (own.get("image") or sheet["image"])
        area = int(left), int(top), int(width), int(height)
        return [Sprite(image, area, places, piece, self.flips)]


class Tileset:
    def __init__(self, reference: dict[str, Any], user: Path) -> None:
        """From its entry in a map or a template, whose file is `user`."""
        self.first_gid, self.values, path = int(reference["firstgid"]), reference, user
        if "source" in reference:
            path = beside(user, reference["source"], "tileset")
            self.values = read_values(path)
        self.folder, self.name = path.parent, str(self.values.get("name") or path.stem)
        tiles = self.values.get("tiles") or []
        if isinstance(tiles, dict):  # as before Tiled 1.2
            tiles = [values | {"id": number} for number, values in tiles.items()]
        self.tiles: dict[int, dict[str, Any]] = {int(tile["id"]): tile for tile in tiles}
        for number, properties in self.values.get("tileproperties", {}).items():
            self.tiles.setdefault(int(number), {})["properties"] = properties
        self.offset = np.array(numbers(self.values.get("tileoffset", {}), "x", "y"))

    @property
    def anchor(self) -> Array:
        """Where on one of its tiles an object's place is, as shares of its size."""
        word = self.values.get("objectalignment", "unspecified").replace(
            "unspecified", "bottomleft"
        )
        across = 0 if "left" in word else 1 if "right" in word else 0.5
        return np.array([across, 0 if "top" in word else 1 if "bottom" in word else 0.5])


def beside(user: Path, name: str, what: str) -> Path:
    """A file that another names."""
    path = user.parent / name.replace("\\", "/")
    if not path.is_file():
        raise InputError(f"{user}: its {what} {name!r} is missing; it should be at {path}")
    return path


def find_tile(tilesets: list[Tileset], gid: int, source: Path) -> Tile:
    earlier = [it for it in tilesets if it.first_gid <= gid & ID_BITS]
    if not earlier:
        raise InputError(f"{source}: tile {gid & ID_BITS} is in none of its tilesets")
    tileset = max(earlier, key=lambda it: it.first_gid)
    return Tile(tileset, (gid & ID_BITS) - tileset.first_gid, flips_of(gid))
