"""Projects from LDtk (https://ldtk.io/json/)."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from botcade.core.errors import InputError, unknown
from botcade.core.files import parse_json, read_text
from botcade.core.types import Array
from botcade.nav.maps.pieces import (
    FILE_LIMIT,
    Allowance,
    Piece,
    Sprite,
    as_text,
    boxes_at,
    by_value,
)
from botcade.nav.maps.tile_map import TileMap
from botcade.nav.maps.tilesets import beside

JOINER = "+"  # between the names of levels that are read as one
_Level = dict[str, Any]


def _levels(project: dict[str, Any]) -> dict[str, tuple[_Level, dict[str, Any]]]:
    """Each level by name, with its world."""
    worlds = project.get("worlds") or [project]
    prefixes = [f"{world['identifier']}." if len(worlds) > 1 else "" for world in worlds]
    return {
        prefix + level["identifier"]: (level, world)
        for prefix, world in zip(prefixes, worlds, strict=True)
        for level in world["levels"]
    }


def _box(level: _Level) -> Array:
    return np.array([level.get(it, 0) for it in ("worldX", "worldY", "pxWid", "pxHei")], float)


def joined_levels(project: dict[str, Any]) -> list[list[str]]:
    """The names in each set of levels that share edges. In a linear layout none do."""
    levels, sets = _levels(project), []
    names = list(levels)
    boxes = np.array([_box(level) for level, _ in levels.values()]).reshape(-1, 4)
    planes = np.array([(id(it), level.get("worldDepth", 0)) for level, it in levels.values()])
    is_free = np.array(
        [it.get("worldLayout") in ("Free", "GridVania") for _, it in levels.values()]
    )
    is_left = np.ones(len(names), bool)
    for first in range(len(names)):
        members = [first] if is_left[first] else []
        for member in members:
            is_left[member], box = False, boxes[member]
            ends = np.minimum(boxes[:, :2] + boxes[:, 2:], box[:2] + box[2:])
            shared = ends - np.maximum(boxes[:, :2], box[:2])
            touches = (shared >= 0).all(1) & shared.any(1) & (planes == planes[member]).all(1)
            met = np.flatnonzero(touches & is_left & is_free)
            is_left[met] = False
            members += met.tolist()
        if members:
            sets.append([names[member] for member in sorted(members)])
    return sets


def read_ldtk(project: dict[str, Any], path: Path, chosen: str = "") -> TileMap:
    """The levels whose names `chosen` joins with +, or else the project's only set of them."""
    levels, names = _levels(project), chosen.split(JOINER)
    if not chosen:
        sets = joined_levels(project)
        if not sets:
            raise InputError(f"{path}: has no levels")
        if len(sets) > 1:
            raise InputError(
                f"{path}: holds {len(sets)} separate levels; name one, as in "
                f"{path.name}#{JOINER.join(sets[0])}"
            )
        names = sets[0]
    for name in names:
        if name not in levels:
            raise InputError(f"{path}: {unknown('level', name, levels)}")
    boxes = np.array([_box(levels[name][0]) for name in names])
    boxes[:, :2] -= boxes[:, :2].min(0)
    reader = _Reader(project["defs"], path)
    for name, box in zip(names, boxes, strict=True):
        reader.add_level(levels[name][0], box[:2])
    side = min(reader.sides["IntGrid"] or reader.sides["Tiles"] or [project["defaultGridSize"]])
    columns, rows = (
        np.ceil((boxes[:, :2] + boxes[:, 2:]).max(0) / max(side, 1)).astype(int).tolist()
    )
    rooms = dict(zip(names, map(tuple, boxes.tolist()), strict=True)) if len(names) > 1 else {}
    source = f"{path}#{chosen}" if chosen else str(path)
    return TileMap(source, columns, rows, (side, side), reader.pieces, reader.sprites, rooms=rooms)


class _Reader:
    def __init__(self, definitions: dict[str, Any], path: Path) -> None:
        self._path, self._allowance = path, Allowance(path)
        self._layers = {layer["uid"]: layer for layer in definitions["layers"]}
        self._tilesets = {tileset["uid"]: tileset for tileset in definitions["tilesets"]}
        self.pieces: list[Piece] = []
        self.sprites: list[Sprite] = []
        self.sides: dict[str, list[float]] = defaultdict(list)  # of cells, for each type of layer

    def add_level(self, level: _Level, corner: Array) -> None:
        if level.get("layerInstances") is None:
            path = beside(self._path, level["externalRelPath"], "level")
            level = parse_json(read_text(path, FILE_LIMIT), path)
        for layer in reversed(level["layerInstances"]):  # The file has the front one first.
            kind = layer["__type"]
            offset = corner + [layer.get(f"__pxTotalOffset{axis}", 0) for axis in "XY"]
            if kind not in ("IntGrid", "Entities", "Tiles", "AutoLayer"):
                raise InputError(
                    f"{self._path}: the layer {layer['__identifier']!r} is of the unknown type "
                    f"{kind!r:.30}"
                )
            self.sides[kind].append(float(layer["__gridSize"]))
            self._add_tiles(layer, offset)
            if kind == "IntGrid":
                self._add_values(layer, offset)
            self._allowance.take_tiles(len(layer["entityInstances"]))
            for entity in layer["entityInstances"]:
                self._add_entity(entity, layer["__identifier"], offset)

    def _add_values(self, layer: dict[str, Any], offset: Array) -> None:
        name, side, columns = layer["__identifier"], layer["__gridSize"], layer["__cWid"]
        self._allowance.take_cells(columns, layer["__cHei"])
        if "intGridCsv" not in layer:
            raise InputError(f"{self._path}: is from before LDtk 0.8; save it with a newer one")
        values = np.array(layer["intGridCsv"], np.int64)
        if values.shape != (columns * layer["__cHei"],):
            raise InputError(f"{self._path}: the layer {name!r} has the wrong number of cells")
        definition, filled = self._layers[layer["layerDefUid"]], np.flatnonzero(values)
        self._allowance.take_tiles(len(filled))
        known = {it["value"]: it for it in definition["intGridValues"]}
        groups = {it["uid"]: it["identifier"] for it in definition.get("intGridValuesGroups", ())}
        for value, indexes in by_value(values[filled], self._path):
            row, column = np.divmod(filled[indexes], columns)
            boxes = boxes_at(offset[0] + column * side, offset[1] + row * side, side, side)
            about = known.get(value, {})
            group = groups.get(about.get("groupUid"))
            properties = {"group": group} if group else {}
            word = about.get("identifier") or ""
            self.pieces.append(Piece(boxes, name, number=value, name=word, properties=properties))

    def _add_tiles(self, layer: dict[str, Any], offset: Array) -> None:
        """An IntGrid's tiles are only how its values look."""
        tiles = [*layer["gridTiles"], *layer["autoLayerTiles"]]
        if not tiles:
            return
        self._allowance.take_tiles(len(tiles))
        tileset = self._tilesets.get(layer.get("__tilesetDefUid"), {})
        side = tileset.get("tileGridSize") or layer["__gridSize"]
        lefts, tops = (np.array([tile["px"] for tile in tiles]) + offset).T
        boxes = boxes_at(lefts, tops, side, side)
        looks = np.array([4 * tile["t"] + tile["f"] for tile in tiles])
        for look, indexes in by_value(looks, self._path):
            number, (left, top) = look // 4, tiles[indexes[0]]["src"]
            if tileset.get("relPath") and layer.get("visible", True):
                image, area = self._path.parent / tileset["relPath"], (left, top, side, side)
                piece = None if layer["__type"] == "IntGrid" else len(self.pieces)
                flips = False, bool(look & 1), bool(look & 2)
                self.sprites.append(Sprite(image, area, boxes[indexes], piece, flips))
            if layer["__type"] != "IntGrid":
                tags = tileset.get("enumTags") or ()
                classes = tuple(it["enumValueId"] for it in tags if number in it["tileIds"])
                self.pieces.append(
                    Piece(
                        boxes[indexes], layer["__identifier"], (), number,
                        tileset.get("identifier", ""), classes,
                    )
                )  # fmt: skip

    def _add_entity(self, entity: dict[str, Any], layer: str, offset: Array) -> None:
        size = np.array([entity["width"], entity["height"]], float)
        box = np.array([[*(offset + entity["px"] - size * entity["__pivot"]), *size]])
        fields = {
            it["__identifier"]: as_text(it["__value"])
            for it in entity["fieldInstances"]
            if it["__value"] not in (None, [])
        }
        tags = tuple(entity.get("__tags", ()))
        name = entity["__identifier"]
        self.pieces.append(Piece(box, layer, classes=(name, *tags), properties=fields))
        look = entity.get("__tile") or {}
        if "w" in look and (image := self._tilesets.get(look["tilesetUid"], {}).get("relPath")):
            area = look["x"], look["y"], look["w"], look["h"]
            self.sprites.append(Sprite(self._path.parent / image, area, box, len(self.pieces) - 1))
