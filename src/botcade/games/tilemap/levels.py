"""A level: the boxes of each role, from a map and its legend."""

import re
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from botcade.core.documents import Model
from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.games.tilemap.drafts import no_legend, spaced
from botcade.games.tilemap.settings import LOCKS, ROLES, TilemapSettings, plain_role
from botcade.nav.maps import legends
from botcade.nav.maps.pieces import MOST_CELLS, Piece, boxes_at, boxes_of
from botcade.nav.maps.tile_map import FURTHEST, LARGEST_TILE, TileMap, cells_under

FLOORS = ("solid", "one_way", "door")
_CELL = r" *(-?\d{1,9}) *, *(-?\d{1,9}) *"
_AREA = re.compile(f"@{_CELL}(?::{_CELL})?")
_SLOPE = re.compile(r"\b(slopes?|sloped|ramps?)\b")
_MOVER = re.compile(r"\b(moving|mover|movable|elevators?|lifts?)\b")
_MOTION = re.compile(r"\b(speed|velocity|path|patrol|waypoints?|dx|dy|moves?|change [xy])\b")

_NO_START = 'name it in the legend, or give its column and row, as in start = ["@3,10"]'

_Pixels = Annotated[float, Field(gt=-FURTHEST, lt=FURTHEST)]
_Length = Annotated[float, Field(ge=0, lt=FURTHEST)]
_Side = Annotated[float, Field(ge=1, le=LARGEST_TILE)]
_Count = Annotated[int, Field(ge=1, le=MOST_CELLS)]
_Box = tuple[_Pixels, _Pixels, _Length, _Length]  # left, top, width, height


class Level(Model):
    """As replays and checkpoints keep it."""

    columns: _Count
    rows: _Count
    tile_size: tuple[_Side, _Side]
    boxes: dict[str, list[_Box]]
    kinds: dict[str, list[str]] = {}  # of each key and each door  # noqa: RUF012
    first_cell: tuple[int, int] = (0, 0)
    rooms: dict[str, _Box] = {}  # noqa: RUF012
    source: str = ""  # the map, if it has pictures to draw the level with

    def of(self, role: str) -> Array:
        return np.array(self.boxes.get(role, ()), np.float64).reshape(-1, 4)

    def kinds_of(self, role: str) -> list[str]:
        """Of each key or door. The plain kind has no name."""
        count = len(self.boxes.get(role, ()))
        return [*self.kinds.get(role, ()), *[""] * count][:count]

    def cells_of(self, role: str) -> Array:
        """Whether a role's boxes cover some of each [row, column]."""
        return cells_under(self.of(role), self.tile_size, self.columns, self.rows)

    def place(self, x: float, y: float) -> dict[str, Any]:
        """The cell that holds a point, as the editor counts."""
        column, row = (np.floor_divide((x, y), self.tile_size) + self.first_cell).tolist()
        rooms = [
            name
            for name, (left, top, width, height) in self.rooms.items()
            if left <= x < left + width and top <= y < top + height
        ]
        return {"column": int(column), "row": int(row)} | ({"room": rooms[0]} if rooms else {})


def level_from(tile_map: TileMap, settings: TilemapSettings) -> dict[str, Any]:
    if not settings.legend:
        raise no_legend(tile_map.source, tile_map.pieces)
    things = tile_map.pieces if settings.tile_shapes else list(map(_whole, tile_map.pieces))
    assigned = legends.assign(things, settings.legend, tile_map.source)
    for name, entries in settings.legend.items():
        assigned[name] += [_area(it, tile_map) for it in map(_AREA.fullmatch, entries) if it]
    outside = _around_rooms(tile_map, boxes_of(assigned.get("solid", ()))) if tile_map.rooms else {}
    boxes = dict.fromkeys(ROLES, boxes_of(()))
    kinds: dict[str, list[str]] = {role: [] for role in LOCKS}
    for name in sorted({*assigned, *outside} - {"ignore"}):
        role, pieces = plain_role(name), assigned.get(name, [])
        for piece in pieces:
            _refuse_unsupported(piece, role, tile_map.source)
        each = np.concatenate([boxes_of(pieces), outside.get(name, boxes_of(()))])
        each = np.unique(each.round(4), axis=0)  # in the order of their left edges
        each = each if role in ("coin", "key") else _joined(each, role)
        boxes[role] = np.concatenate([boxes[role], each])
        if role in LOCKS:
            kinds[role] += [name.partition("_")[2]] * len(each)
    boxes["start"] = _one_start(boxes["start"], settings, tile_map)
    level = Level.model_construct(
        columns=tile_map.columns, rows=tile_map.rows, tile_size=tile_map.tile_size,
        boxes={role: each.tolist() for role, each in boxes.items() if len(each)},
        kinds=kinds, first_cell=tile_map.first_cell, rooms=tile_map.rooms,
        source=tile_map.source if tile_map.sprites else "",
    )  # fmt: skip
    return dict(level)


def _whole(piece: Piece) -> Piece:
    return piece if piece.tile_boxes is None else replace(piece, boxes=piece.tile_boxes, shape="")


def _area(entry: re.Match[str], tile_map: TileMap) -> Piece:
    """The cells that an entry such as @3,10 or @90,0:91,19 gives, for what a game's code places."""
    numbers = [int(number) for number in entry.groups() if number]
    corners = np.reshape(numbers, (-1, 2)) - tile_map.first_cell
    if corners.min() < 0 or (corners >= (tile_map.columns, tile_map.rows)).any():
        raise InputError(
            f"{tile_map.source}: {entry[0]!r} is outside its {tile_map.columns} columns and "
            f"{tile_map.rows} rows, which count from its top left"
        )
    box = np.array([corners.min(0), np.ptp(corners, axis=0) + 1]) * tile_map.tile_size
    return Piece(box.reshape(1, 4).astype(np.float64))


def _refuse_unsupported(piece: Piece, role: str, source: str) -> None:
    if role not in FLOORS:
        return
    properties = {
        name: value for name, value in piece.properties.items() if value not in ("", "0", "false")
    }
    names = spaced(" ".join([*piece.groups, piece.layer, piece.name, *piece.classes, *properties]))
    is_object = piece.number is None or len(piece.boxes) == 1
    if piece.shape or _SLOPE.search(names):
        what = f"has the shape of a {piece.shape}" if piece.shape else "is a slope by its name"
        what += "; slopes and curves"
    elif role != "door" and (
        _MOVER.search(names) or (is_object and _MOTION.search(spaced(" ".join(properties))))
    ):
        what = "moves, by its name or properties; moving platforms"
    else:
        return
    raise InputError(
        f"{source}: {legends.narrow_entry_for(piece)!r} {what} are not supported. Replace it with "
        "upright boxes that stay still, or list it under ignore"
        + "; if your game collides with whole tiles, set tile_shapes = false"
        * bool(piece.shape and piece.tile_boxes is not None)
    )


def _around_rooms(tile_map: TileMap, solids: Array) -> dict[str, Array]:
    """What lies outside joined levels is solid, but to fall out of the bottom of one kills."""
    inside, solid = (
        cells_under(boxes, tile_map.tile_size, tile_map.columns, tile_map.rows)
        for boxes in (np.array(list(tile_map.rooms.values())), solids)
    )
    below = np.zeros_like(inside)
    below[1:] = inside[:-1] & ~solid[:-1] & ~inside[1:]
    width, height = tile_map.tile_size
    cells = {"hazard": np.nonzero(below), "solid": np.nonzero(~inside & ~below)}
    return {
        role: boxes_at(columns * width, rows * height, width, height)
        for role, (rows, columns) in cells.items()
    }


def _joined(boxes: Array, role: str) -> Array:
    """The same area in fewer boxes. Each one-way platform keeps its top."""
    for along in {"one_way": (0,), "ladder": (1,)}.get(role, (0, 1)):
        if len(boxes):
            across = 1 - along
            boxes = boxes[np.lexsort(boxes[:, [along, 2 + across, across]].T)]
            starts, ends = boxes[:, along], boxes[:, along] + boxes[:, 2 + along]
            in_line = (np.diff(boxes[:, [across, 2 + across]], axis=0) == 0).all(1)
            firsts = np.flatnonzero([True, *~(in_line & (starts[1:] <= ends[:-1]))])
            boxes = boxes[firsts]
            boxes[:, 2 + along] = np.maximum.reduceat(ends, firsts) - boxes[:, along]
    return np.unique(boxes, axis=0)


def _one_start(starts: Array, settings: TilemapSettings, tile_map: TileMap) -> Array:
    number = settings.start_number or 1
    if not len(starts):
        entries = settings.legend.get("start")
        cure = f"nothing in it is {legends.listed(entries)}" if entries else _NO_START
        raise InputError(f"{tile_map.source}: has no start; {cure}")
    if number > len(starts) or (len(starts) > 1 and settings.start_number is None):
        raise InputError(
            f"{tile_map.source}: has {len(starts)} start{'s' * (len(starts) > 1)}; choose one with "
            "start_number, which counts from 1, left to right"
        )
    return starts[number - 1 : number]
