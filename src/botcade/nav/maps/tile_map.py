"""A map, whichever editor made it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from botcade.core.errors import InputError, unknown
from botcade.core.types import Array
from botcade.nav.maps import legends
from botcade.nav.maps.pieces import Piece, Sprite, boxes_of, check_size

LARGEST_TILE, FURTHEST = 4096, 1e9  # pixels


@dataclass(frozen=True, eq=False)
class TileMap:
    """Places are in pixels from the top left corner. Arrays are [row, column]."""

    source: str
    columns: int
    rows: int
    tile_size: tuple[float, float]  # width and height
    pieces: Sequence[Piece] = field(repr=False)
    sprites: Sequence[Sprite] = field(default=(), repr=False)  # from back to front
    # What the editor calls the top left cell, which in an infinite map need not be (0, 0).
    first_cell: tuple[int, int] = (0, 0)  # column and row
    # The (left, top, width, height) of each level, if several were joined.
    rooms: dict[str, tuple[float, float, float, float]] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        check_size(self.columns, self.rows, self.source)
        if not all(1 <= side <= LARGEST_TILE for side in self.tile_size):
            raise InputError(f"{self.source}: a tile's side is from 1 to {LARGEST_TILE} pixels")
        for piece in self.pieces:
            if not (abs(piece.boxes) < FURTHEST).all() or (piece.boxes[:, 2:] < 0).any():
                name = legends.narrow_entry_for(piece)
                raise InputError(f"{self.source}: {name!r} has an impossible place or size")

    @property
    def names(self) -> list[str]:
        """An entry for each layer, class and name in the map."""
        layers = (piece.layer for piece in self.pieces if piece.layer)
        return list(dict.fromkeys([*layers, *map(legends.entry_for, self.pieces)]))

    def mask(self, *entries: str) -> Array:
        """Whether anything that the entries name covers some of each cell."""
        return self._cells(self._named(entries))

    def places(self, *entries: str) -> Array:
        """The (row, column) of the middle of each thing that the entries name."""
        boxes = boxes_of(self._named(entries))
        return ((boxes[:, :2] + boxes[:, 2:] / 2) // self.tile_size)[:, ::-1].astype(np.int64)

    def grid(self, legend: legends.Legend) -> Array:
        """For each cell, 0 if it is empty, or else its role's place in `legend`, from 1.

        Everything in the map must have a role, or be under "ignore", which is not counted. Where
        roles overlap, the later one shows.
        """
        legend = {it: [one] if isinstance(one, str) else one for it, one in legend.items()}
        assigned = legends.assign(self.pieces, legend, self.source)
        grid = np.zeros((self.rows, self.columns), np.int8 if len(legend) < 128 else np.int32)
        for number, role in enumerate((it for it in legend if it != "ignore"), 1):
            grid[self._cells(assigned[role])] = number
        return grid

    def _named(self, entries: Sequence[str]) -> list[Piece]:
        named = [piece for piece in self.pieces if legends.ranks(entries, piece)]
        if not named:
            raise InputError(
                f"{self.source}: {unknown('name', str([*entries, ''][0]), self.names)}"
            )
        return named

    def _cells(self, pieces: Iterable[Piece]) -> Array:
        return cells_under(boxes_of(pieces), self.tile_size, self.columns, self.rows)


def cells_under(boxes: Array, tile_size: tuple[float, float], columns: int, rows: int) -> Array:
    """Whether one of the boxes covers some of each [row, column]."""
    firsts = np.floor(boxes[:, :2] / tile_size)
    ends = np.maximum(np.ceil((boxes[:, :2] + boxes[:, 2:]) / tile_size), firsts + 1)
    (left, top), (right, bottom) = (
        it.clip(0, (columns, rows)).astype(np.intp).T for it in (firsts, ends)
    )
    # Each box adds one at two of its corners and takes one at the others.
    corners = np.zeros((rows + 1, columns + 1), np.int32)
    np.add.at(corners, ([top, bottom], [left, right]), np.int32(1))
    np.add.at(corners, ([top, bottom], [right, left]), np.int32(-1))
    return corners.cumsum(0, np.int32).cumsum(1, np.int32)[:-1, :-1] > 0
