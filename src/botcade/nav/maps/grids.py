"""Maps that are only a grid: of characters in text, or of values in CSV or an array."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.nav.maps.pieces import Piece, as_text, boxes_at, by_value, check_size
from botcade.nav.maps.tile_map import TileMap

_SEPARATORS = ",;\t"
_WHOLE_NUMBER = re.compile(r"-?\d{1,12}")
_NUMBER = re.compile(r"[+-]?\d{1,12}(\.\d*)?([eE][+-]\d\d)?")


def read_text_grid(text: str, source: str, side: float) -> TileMap:
    """A space is empty, and so is "." or "-" if it is the commonest of the three."""
    lines = text.rstrip().split("\n")
    if re.fullmatch(r"[-\d\s,;]*\d *[,;\t] *-?\d[-\d\s,;]*", lines[0]):
        return read_csv_grid(text, source, side)
    lines = [line.rstrip() for line in lines]
    for number, line in enumerate(lines, 1):
        if "\t" in line:
            raise InputError(
                f"{source}, line {number}: has a tab, whose width is unknown; use spaces"
            )
    columns = max(map(len, lines))
    check_size(columns, len(lines), source)
    blank = max(" .-", key=lambda letter: sum(line.count(letter) for line in lines))
    letters = np.array([line.ljust(columns) for line in lines]).view("U1").reshape(len(lines), -1)
    return _from_words(letters, source, side, {" ", blank})


def read_csv_grid(text: str, source: str, side: float) -> TileMap:
    text = re.sub(r"\Asep=.\n", "", text).rstrip("\n")
    separator = max(_SEPARATORS, key=text.count)
    check_size(text.count(separator) // (text.count("\n") + 1) or 1, text.count("\n") + 1, source)
    try:
        rows = list(csv.reader(text.split("\n"), delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"{source}: not CSV ({error})") from None
    return read_rows(rows, source, side)


def read_rows(rows: Sequence[Sequence[Any]], source: str, side: float) -> TileMap:
    """Nothing is empty. So is -1, as Tiled exports it, or 0 where there is no -1."""
    check_size(max(map(len, rows), default=0), len(rows), source)
    spellings = {cell: _word(cell) for row in rows for cell in set(row)}
    words = [[spellings[cell] for cell in row] for row in rows]
    counts = Counter(word for row in words for word in row)
    if max(map(len, counts)) > 64:
        raise InputError(f"{source}: a cell holds more than 64 characters, so it is not a grid")
    blank = "-1" if "-1" in counts else "0" if "0" in counts else max(".-", key=counts.__getitem__)
    has_holes = any(cell and not before for row in words for before, cell in pairwise(row))
    if counts[blank] > counts[""] * has_holes:  # Then cells with nothing only pad the rows.
        words = _trimmed(words, source)
    columns = max(map(len, words))
    grid = np.array([row + [""] * (columns - len(row)) for row in words])
    return _from_words(grid, source, side, {"", blank})


def _word(cell: Any) -> str:
    """A whole number has one spelling, however a spreadsheet or NumPy wrote it."""
    word = as_text(cell).strip()
    return as_text(float(word)) if _NUMBER.fullmatch(word) else word


def _trimmed(rows: list[list[str]], source: str) -> list[list[str]]:
    for row in rows:
        while row and not row[-1]:
            row.pop()
    lengths = Counter(len(row) for row in rows if row)
    usual = lengths.most_common(1)[0][0]
    for number, row in enumerate(rows, 1):
        if row and len(row) != usual:
            raise InputError(f"{source}, line {number}: has {len(row)} cells, and others {usual}")
    return [row for row in rows if row]


def _from_words(words: Any, source: str, side: float, blanks: set[str]) -> TileMap:
    pieces = []
    for word, indexes in by_value(words.ravel(), source):
        if word:
            row, column = np.divmod(indexes, words.shape[1])
            number = int(word) if _WHOLE_NUMBER.fullmatch(word) else None
            boxes = boxes_at(column * side, row * side, side, side)
            pieces.append(Piece(boxes, number=number, name=word, is_blank=word in blanks))
    return TileMap(source, words.shape[1], len(words), (side, side), pieces)
