"""Levels as people have them, turned into rows of the Mario AI Framework's characters."""

import os
import re
import textwrap
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from botcade.core.documents import Model
from botcade.core.errors import InputError, unknown
from botcade.core.files import MEGABYTE, parse_json, read_text
from botcade.games.platformer import dialects
from botcade.games.platformer.dialects import GBEA, PADDING, PATH_MARK, VGLC
from botcade.games.platformer.rules.terrain import CHARACTERS, place_of
from botcade.games.platformer.settings import Dialect

MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 256, 100_000, 2_000_000
FILE_LIMIT = 16 * MEGABYTE
BUILT_IN = {
    path.stem.partition("-")[2]: path
    for path in sorted(Path(__file__).with_name("levels").glob("*.txt"))
}

VGLC_ROWS = 14
_FOOTING = set(CHARACTERS) - set("-MFgEGkKrRyY|o12")
_KNOWN = CHARACTERS.encode()
_LISTED = 8  # unknown characters that a message names


class Level(Model):
    rows: list[str]
    warnings: list[str] = Field(default_factory=list)


def read_level(source: Any, dialect: Dialect = "auto") -> Level:
    """From a file's path, a built-in level's name or number, text, rows of text or a grid."""
    source = _built_in(source) or source
    if isinstance(source, os.PathLike):
        return _from_text(read_text(source, FILE_LIMIT), str(source), dialect)
    if not isinstance(source, str):
        return _from_grid(source, "the level", dialect)
    if len(source) > FILE_LIMIT:
        raise InputError(f"the level is larger than the limit of {FILE_LIMIT // MEGABYTE} MB")
    source = source.removeprefix("\ufeff")
    if "\n" in source or "\r" in source or _is_json(source):
        return _from_text(source, "the level", dialect)
    if Path(source).suffix or os.sep in source:
        raise InputError(f"{source:.200}: there is no such file or folder")
    raise InputError(f"{unknown('level', source[:60], BUILT_IN)}; or give a file or a folder")


def check_rows(rows: list[str], name: str = "the level") -> None:
    """Refuse rows that the rules cannot be made from."""
    _check_shape(list(enumerate(rows, 1)), name)
    text = "".join(rows)
    if not text.isascii() or text.encode().translate(None, _KNOWN):
        raise InputError(f"{name}: may hold only the characters {CHARACTERS}")


def _built_in(source: Any) -> Path | None:
    if not isinstance(source, str | int):
        return None
    numbered = {str(number): path for number, path in enumerate(BUILT_IN.values(), 1)}
    return (BUILT_IN | numbered).get(str(source).lower())


def _is_json(text: str) -> bool:
    # A row of a level may begin with "[" too, as the side of a pipe.
    return re.match(r'\s*(\[\s*){1,3}(-?[\d.]+\s*,|"|$)', text) is not None


def _from_text(text: str, name: str, dialect: Dialect) -> Level:
    if editor := dialects.editor_of(text):
        raise InputError(
            f"{name}: is {editor}, and platformer reads levels of Mario's tiles only; write it as "
            "text, with - for air, X for ground, M for the start and F for the exit"
        )
    if _is_json(text) or name.lower().endswith(".json"):
        return _from_grid(parse_json(text, name), name, dialect)
    return _from_rows(text, name, dialect)


def _from_rows(text: str, name: str, dialect: Dialect) -> Level:
    lines = [line.rstrip() for line in re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))]
    lines = textwrap.dedent("\n".join(lines)).split("\n")
    return _from_lines([(at, line) for at, line in enumerate(lines, 1) if line], name, dialect)


def _from_grid(source: Any, name: str, dialect: Dialect) -> Level:
    """Rows of text, a grid of characters, or MarioGAN's numbers: one grid or a list to join."""
    try:
        grid = np.asarray(source)
    except ValueError:
        raise InputError(f"{name}: {_uneven(source)}") from None
    if grid.ndim > 1 and grid.dtype.kind == "U" and np.char.isdecimal(grid).all():
        grid = grid.astype(float)  # tile numbers in quotes
    if grid.ndim in (1, 2) and grid.size and all(isinstance(it, str | bytes) for it in grid.flat):
        rows = np.char.decode(grid, "latin-1") if grid.dtype.kind == "S" else grid.astype(str)
        return _from_rows("\n".join(map("".join, rows.tolist())), name, dialect)
    if grid.dtype.kind not in "iuf" or grid.ndim not in (2, 3) or not grid.size:
        raise InputError(
            f"{name}: must be text, rows of text, or a grid [row][column] of characters or of "
            "MarioGAN's tile numbers"
        )
    grid = np.hstack(list(grid)) if grid.ndim == 3 else grid
    wrong = ~np.isin(grid, range(len(VGLC)))
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        raise InputError(
            f"{name}, row {row + 1}, column {column + 1}: {grid[row, column]} is not one of "
            f"MarioGAN's tile numbers, 0 to {len(VGLC) - 1}"
        )
    grid = grid.astype(int)
    if dialect == "auto" and (doubt := dialects.numbering_doubt(grid)):
        raise InputError(f"{name}: {doubt}")
    alphabet, dialect = (GBEA, dialect) if dialect == "gbea" else (VGLC, "vglc")
    letters = np.frombuffer(alphabet.encode(), np.uint8)[grid]
    return _from_lines(
        [(at, row.tobytes().decode()) for at, row in enumerate(letters, 1)], name, dialect
    )


def _uneven(rows: Any) -> str:
    lengths = [len(row) if isinstance(row, list | tuple | np.ndarray) else 1 for row in rows]
    for row, length in enumerate(lengths, 1):
        if length != lengths[0]:
            column = min(length, lengths[0]) + 1
            return f"row {row}, column {column}: has {length} tiles, but row 1 has {lengths[0]}"
    return "its rows must all have the same length, and hold one tile in each place"


def _check_shape(lines: list[tuple[int, str]], name: str) -> None:
    if len(lines) < 2:
        raise InputError(f"{name}: a level needs at least two rows, one to a line")
    width = Counter(len(line) for _, line in lines).most_common(1)[0][0]
    if len(lines) > MOST_ROWS or not 0 < width <= min(MOST_COLUMNS, MOST_CELLS // len(lines)):
        raise InputError(
            f"{name}: has {len(lines):,} rows of {width:,} tiles; the limits are {MOST_ROWS} rows, "
            f"{MOST_COLUMNS:,} columns and {MOST_CELLS:,} tiles"
        )
    for number, line in lines:
        if len(line) != width:
            raise InputError(
                f"{name}, line {number}, column {min(len(line), width) + 1}: this row has "
                f"{len(line)} tiles and others have {width}; make them all the same length"
            )


def _from_lines(lines: list[tuple[int, str]], name: str, dialect: Dialect) -> Level:
    """`lines` are numbered as in the user's file, so that messages can point into it."""
    _check_shape(lines, name)
    used = set("".join(line for _, line in lines))
    guessed = dialect == "auto"
    if guessed:
        dialect = _guess_dialect(lines, used, name)
    known = {"framework": CHARACTERS, "gbea": GBEA}.get(dialect, VGLC)
    blank, margin = "" if dialect == "gbea" else PATH_MARK, 0
    if dialect == "mariogpt":
        blank += PADDING
        lines = [(number, line) for number, line in lines if line.strip(PADDING)]
        margin = min((len(line) - len(line.lstrip(PADDING)) for _, line in lines), default=0)
        end = max((len(line.rstrip(PADDING)) for _, line in lines), default=0)
        lines = [(number, line[margin:end]) for number, line in lines]
        _check_shape(lines, name)

    rows, warnings = [line for _, line in lines], []
    if strangers := used - set(known + blank):
        named = (f"{it!r} ({_first(lines, it, margin)})" for it in sorted(strangers)[:_LISTED])
        listed = ", ".join(named) + f" and {len(strangers) - _LISTED} more" * (
            len(strangers) > _LISTED
        )
        if guessed or dialect != "framework":
            cure = "read them as MarioGAN's gbea branch does with dialect=gbea, " * (
                used <= set(GBEA)
            )
            raise InputError(
                f"{name}: has characters that mean nothing here: {listed}. Replace them, {cure}"
                "or count them as air with dialect=framework"
            )
        warnings.append(f"{name}: unknown characters count as empty: {listed}")
    if guessed and (sign := next(dialects.signs_of_another_game(rows), None)):
        raise InputError(
            f"{name}: looks like a level of another game: {sign}. Rewrite it in the Mario AI "
            "Framework's characters, or if it is in them, set dialect=framework"
        )
    if dialect == "gbea":
        rows = dialects.from_gbea(rows)
    elif used - set(known):
        emptied = dict.fromkeys(map(ord, [*strangers, *blank]), "-")
        rows = [row.translate(emptied) for row in rows]

    column, row = place_of(rows, "M", 0)
    if place_of(rows, "F", len(rows[0]) - 1)[0] <= column:
        raise InputError(
            f"{name}: the exit is not to the right of the start, and the game is won by being "
            "right of the exit; mirror the level, or move its M or F"
        )
    if not any(line[column] in _FOOTING for line in rows[row + 1 :]):
        place = f"line {lines[row][0]}, column {margin + column + 1}"
        warnings.append(f"{name}, {place}: the start has no floor, so the player begins by falling")
    return Level.model_construct(rows=rows, warnings=warnings)


def _first(lines: list[tuple[int, str]], character: str, margin: int = 0) -> str:
    number, line = next((number, line) for number, line in lines if character in line)
    return f"line {number}, column {margin + line.index(character) + 1}"


def _guess_dialect(lines: list[tuple[int, str]], used: set[str], name: str) -> Dialect:
    """The dialects agree on all but Y: a winged spiky to the framework, padding to MarioGPT."""
    if not used <= set(VGLC + PATH_MARK + PADDING):
        return "framework"
    if PATH_MARK in used or "N" in used:
        return "mariogpt"
    if "Y" in used and len(lines) == VGLC_ROWS:
        raise InputError(
            f"{name}, {_first(lines, 'Y')}: Y is an enemy to the Mario AI Framework but padding "
            "to MarioGPT; set dialect=framework or dialect=mariogpt"
        )
    return "framework"
