"""Maps from Tiled (https://doc.mapeditor.org/en/stable/reference/tmx-map-format/)."""

import base64
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.nav.maps.pieces import Allowance, Piece, Sprite, boxes_at, boxes_of, by_value
from botcade.nav.maps.tile_map import TileMap
from botcade.nav.maps.tilesets import (
    ID_BITS,
    Tile,
    Tileset,
    beside,
    bounds,
    class_of,
    find_tile,
    numbers,
    properties_of,
)
from botcade.nav.maps.tmx import read_values

MOST_OBJECTS = 50_000
_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS


class _Layer(NamedTuple):
    """A layer's own values, with what it takes over from the groups around it."""

    name: str = ""
    groups: tuple[str, ...] = ()
    offset: Any = 0.0
    is_shown: bool = True
    properties: dict[str, str] = {}  # noqa: RUF012

    def child(self, values: dict[str, Any]) -> "_Layer":
        return _Layer(
            str(values.get("name") or f"layer {values.get('id', '')}".strip()),
            (*self.groups, self.name) if self.name else (),
            self.offset + np.array(numbers(values, "offsetx", "offsety")),
            self.is_shown and _is_true(values.get("visible", True)),
            self.properties | properties_of(values),
        )


def _is_true(value: Any) -> bool:
    return value not in (False, "0", "false")


def read_tiled(values: dict[str, Any], path: Path) -> TileMap:
    if (orientation := values.get("orientation", "orthogonal")) != "orthogonal":
        raise InputError(f"{path}: is {orientation!s:.30}, and only orthogonal maps can be read")
    return _Reader(values, path).tile_map()


class _Reader:
    def __init__(self, values: dict[str, Any], path: Path) -> None:
        self._values, self._path, self._allowance = values, path, Allowance(path)
        self._cell = np.array([float(values["tilewidth"]), float(values["tileheight"])])
        self._is_infinite = _is_true(values.get("infinite", False))
        self._tilesets = [Tileset(it, path) for it in values.get("tilesets", ())]
        self._templates: dict[str, tuple[dict[str, Any], list[Tileset]]] = {}
        self._pieces: list[Piece] = []
        self._sprites: list[Sprite] = []
        self._objects = 0

    def tile_map(self) -> TileMap:
        self._add_layers(self._values["layers"], _Layer())
        pieces, sprites, first = self._pieces, self._sprites, np.zeros(2)
        size: Any = self._values["width"], self._values["height"]
        if self._is_infinite and pieces:  # It is as large as what is in it.
            boxes = boxes_of(pieces)
            first = np.floor(boxes[:, :2].min(0) / self._cell)
            size = (np.ceil((boxes[:, :2] + boxes[:, 2:]).max(0) / self._cell) - first).clip(1)
            shift = np.array([*first * self._cell, 0, 0])
            pieces = [replace(piece, boxes=piece.boxes - shift) for piece in pieces]
            sprites = [sprite._replace(places=sprite.places - shift) for sprite in sprites]
        return TileMap(
            str(self._path), int(size[0]), int(size[1]), tuple(self._cell.tolist()), pieces,
            sprites, (int(first[0]), int(first[1])),
        )  # fmt: skip

    def _add_layers(self, layers: list[dict[str, Any]], parent: _Layer) -> None:
        for values in layers:
            layer, kind = parent.child(values), values["type"]
            if kind == "group":
                self._add_layers(values.get("layers", ()), layer)
            elif kind == "tilelayer":
                self._add_tiles(values, layer)
            elif kind == "objectgroup":
                for each in values.get("objects", ()):
                    self._add_object(each, layer)
            elif kind != "imagelayer":
                raise InputError(
                    f"{self._path}: the layer {layer.name!r} is of the unknown type {kind!r:.30}"
                )

    def _gids(self, chunk: dict[str, Any], values: dict[str, Any], name: str) -> Array:
        """A chunk's or a whole layer's tiles, as [row, column]."""
        columns, rows, data = int(chunk["width"]), int(chunk["height"]), chunk["data"]
        self._allowance.take_cells(columns, rows)
        place, compression = f"{self._path}: the layer {name!r}", values.get("compression") or ""
        if compression not in ("", "zlib", "gzip"):
            raise InputError(
                f"{place} is compressed with {compression!s:.20}; in Tiled's Map Properties, set "
                "the Tile Layer Format to CSV or zlib, and save the map again"
            )
        try:
            if values.get("encoding") == "base64":
                data = base64.b64decode(data)
                if compression:
                    data = zlib.decompressobj(_ZLIB_OR_GZIP).decompress(
                        data, 4 * columns * rows + 4
                    )
                gids = np.frombuffer(data, "<u4")
            else:
                gids = np.array(data.split(",") if isinstance(data, str) else data, np.uint32)
        except (ValueError, OverflowError, zlib.error):
            raise InputError(f"{place} has damaged tile data") from None
        if gids.size != columns * rows:
            raise InputError(f"{place} should have {columns} by {rows} tiles, and does not")
        return gids.reshape(rows, columns)

    def _add_tiles(self, values: dict[str, Any], layer: _Layer) -> None:
        gids: list[Array] = [np.zeros(0, np.uint32)]
        cells: list[Array] = [np.zeros((0, 2))]
        for chunk in values.get("chunks", ()) if self._is_infinite else [values]:
            grid = self._gids(chunk, values, layer.name)
            rows, columns = np.nonzero(grid & ID_BITS)
            self._allowance.take_tiles(len(rows))
            gids.append(grid[rows, columns])
            cells.append(np.column_stack([columns, rows]) + numbers(chunk, "x", "y"))
        corners = np.concatenate(cells) * self._cell + layer.offset
        for gid, indexes in by_value(np.concatenate(gids), self._path):
            tile = find_tile(self._tilesets, gid, self._path)
            places = boxes_at(*corners[indexes].T, *self._cell)
            size = tile.size[::-1] if tile.flips[0] else tile.size
            if tile.tileset.values.get("tilerendersize") == "grid":
                size = self._cell
            # A tile of another size than its cell stands on the cell's bottom left corner.
            shift = tile.tileset.offset + np.array([0, self._cell[1] - size[1]])
            self._add(layer, places, boxes_at(*(corners[indexes] + shift).T, *size), tile, {})

    def _add_object(self, values: dict[str, Any], layer: _Layer) -> None:
        self._objects += 1
        if self._objects > MOST_OBJECTS:
            raise InputError(f"{self._path}: has more than the limit of {MOST_OBJECTS:,} objects")
        tilesets = self._tilesets
        if "template" in values:
            template, its_tilesets = self._template(values["template"])
            tilesets = tilesets if "gid" in values else its_tilesets
            properties = properties_of(template) | properties_of(values)
            values = template | values | {"properties": properties}
        tile, corner = None, np.zeros(2)
        if int(values.get("gid", 0)):
            tile = find_tile(tilesets, int(values["gid"]), self._path)
            size = np.array(numbers(values, "width", "height"))
            size = size if size.all() else tile.size
            values = values | {"width": size[0], "height": size[1]}
            corner = (tile.tileset.offset / tile.size - tile.tileset.anchor) * size
        box, shape = bounds(values, corner)
        box[:2] += layer.offset
        if tile and numbers(values, "rotation")[0] % 360 and tile.collision()[0] is not None:
            shape = "rotated tile"
        self._add(layer, box[None], box[None], tile, values, shape)

    def _template(self, name: str) -> tuple[dict[str, Any], list[Tileset]]:
        if name not in self._templates:
            path = beside(self._path, name, "template")
            values = read_values(path)
            tilesets = [Tileset(values["tileset"], path)] if "tileset" in values else []
            self._templates[name] = values["object"], tilesets
        return self._templates[name]

    def _add(
        self, layer: _Layer, boxes: Array, drawn: Array, tile: Tile | None, own: dict[str, Any],
        shape: str = "",
    ) -> None:  # fmt: skip
        """Tiles or an object. A tile's collision shapes, within `drawn`, replace `boxes`."""
        inherited, tile_boxes = tile.values if tile else {}, None
        if tile is not None:
            self._sprites += tile.sprites(drawn, len(self._pieces)) if layer.is_shown else []
            shares, tile_shape = tile.collision()
            if shares is not None and not shape:
                self._allowance.take_tiles(len(drawn) * (len(shares) - 1))
                tile_boxes, boxes = boxes, np.tile(drawn[:, None, 2:], 2) * shares
                boxes[..., :2] += drawn[:, None, :2]
                boxes, shape = boxes.reshape(-1, 4).round(4), tile_shape
        self._pieces.append(
            Piece(
                boxes, layer.name, layer.groups, tile.number if tile else None,
                tile.tileset.name if tile else "", class_of(own) or class_of(inherited),
                str(own.get("name") or ""),
                layer.properties | properties_of(inherited) | properties_of(own), shape, tile_boxes,
            )
        )  # fmt: skip
