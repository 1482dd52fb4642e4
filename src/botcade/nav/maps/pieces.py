"""What every reader makes of a map: pieces that a legend can name, and sprites to draw."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from botcade.core.errors import InputError
from botcade.core.files import MEGABYTE
from botcade.core.types import Array

FILE_LIMIT = 128 * MEGABYTE
MOST_CELLS = 4_194_304  # of a map: 2,048 by 2,048
MOST_LAYER_CELLS = 8 * MOST_CELLS  # of all its layers together, once decompressed
MOST_TILES = MOST_CELLS  # that are not empty
MOST_KINDS = 20_000  # of tile in one layer


@dataclass(frozen=True, eq=False)
class Piece:
    """All the tiles or objects of one kind in one layer."""

    boxes: Array  # [box, (left, top, width, height)], in pixels
    layer: str = ""
    groups: tuple[str, ...] = ()  # that the layer is in, the outermost first
    number: int | None = None  # a tile's, as the editor shows it, or an IntGrid value
    tileset: str = ""
    classes: tuple[str, ...] = ()
    name: str = ""
    properties: Mapping[str, str] = field(default_factory=dict)
    shape: str = ""  # what it is, such as "polygon", if the boxes are only its bounds
    tile_boxes: Array | None = None  # the whole tiles, if `boxes` are their collision shapes
    is_blank: bool = False  # it stands for empty space, so it needs no role


class Sprite(NamedTuple):
    """One part of an image, and the places [place, (left, top, width, height)] where it shows."""

    image: Path
    area: tuple[int, int, int, int]
    places: Array
    piece: int | None  # that it shows, counted among the map's; None if it follows an IntGrid
    # Whether it is flipped along its diagonal, then left to right, then top to bottom.
    flips: tuple[bool, bool, bool] = (False, False, False)


class Allowance:
    """Counts what a map unpacks to, and refuses it before it is unpacked if that is too much."""

    def __init__(self, source: object) -> None:
        self._source, self._cells, self._tiles = source, 0, 0

    def take_cells(self, columns: int, rows: int) -> None:
        check_size(columns, rows, self._source)
        self._cells += columns * rows
        if self._cells > MOST_LAYER_CELLS:
            raise InputError(
                f"{self._source}: its layers have more than the limit of {MOST_LAYER_CELLS:,} cells"
            )

    def take_tiles(self, count: int) -> None:
        self._tiles += count
        if self._tiles > MOST_TILES:
            raise InputError(f"{self._source}: has more than the limit of {MOST_TILES:,} tiles")


def check_size(columns: int, rows: int, source: object) -> None:
    if min(columns, rows) < 1:
        raise InputError(f"{source}: has no cells")
    if columns * rows > MOST_CELLS:
        raise InputError(
            f"{source}: is {columns:,} by {rows:,} cells, more than the limit of {MOST_CELLS:,}"
        )


def by_value(values: Array, source: object) -> Iterator[tuple[Any, Array]]:
    """Each different value, with the indexes at which it stands."""
    order = np.argsort(values, kind="stable")
    different, firsts = np.unique(values[order], return_index=True)
    if len(different) > MOST_KINDS:
        raise InputError(f"{source}: a layer has more than {MOST_KINDS:,} different tiles")
    return zip(different.tolist(), np.split(order, firsts[1:]), strict=False)


def boxes_at(lefts: Any, tops: Any, width: float, height: float) -> Array:
    return np.column_stack(np.broadcast_arrays(lefts, tops, width, height)).astype(np.float64)


def boxes_of(pieces: Iterable[Piece]) -> Array:
    return np.concatenate([np.zeros((0, 4)), *(piece.boxes for piece in pieces)])


def as_text(value: Any) -> str:
    """A property's value as a legend spells it."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).lower() if isinstance(value, bool) else str(value)
