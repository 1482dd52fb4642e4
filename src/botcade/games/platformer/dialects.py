"""Whose characters or numbers a level is written in, and the signs that it is another game's."""

import re
from collections.abc import Iterator

import numpy as np

from botcade.core.types import Array

VGLC = "XS-?QE<>[]oBb"  # in the order in which MarioGAN numbers them
GBEA = "Xx-qQotpbgkrs"  # the characters of MarioGAN's gbea branch, in its own order
PATH_MARK, PADDING = "x", "YN"  # MarioGPT's additions to VGLC's
AIR = 2  # in both numberings
SCREEN_ROWS, MOST_UNMARKED_ROWS = 16, 32
_FROM_GBEA = str.maketrans("xqQpbs", "SQ?TBy")

_EDITORS = {
    "a Tiled map": r'\A\s*(<\?xml[^>]*>\s*)?(<!DOCTYPE[^>]*>\s*)?<map\s|"(tiledversion|tilewidth)"',
    "an LDtk project": r'"(__header__|jsonVersion|layerInstances)"',
}


def editor_of(text: str) -> str | None:
    """What a file is, if it is a level editor's own."""
    return next((name for name, sign in _EDITORS.items() if re.search(sign, text)), None)


def numbering_doubt(grid: Array) -> str | None:
    """Why tile numbers [row, column] do not look like MarioGAN's first numbering."""
    counts = np.bincount(grid.ravel(), minlength=len(VGLC))
    if counts[AIR] < counts.max():
        return (
            f"most of its tiles are {counts.argmax()}, but in MarioGAN's numbers air is {AIR}, "
            "ground 0 and a brick 1. Write the level as text, with - for air and X for ground; or "
            "if these are MarioGAN's numbers, set dialect=mariogan"
        )
    left, right = grid[:, :-1], grid[:, 1:]
    paired = 2 * np.count_nonzero(np.isin(left, (6, 8)) & (right == left + 1))
    afloat = grid[:-1][np.isin(grid[1:], (AIR, 5, 10))]
    enemies, coins = (np.count_nonzero(afloat == tile) for tile in (5, 10))
    stray_bases = np.count_nonzero((grid[1:] == 12) & (grid[:-1] < 11))
    if pipe_halves := counts[6:10].sum():
        odd = "its pipes lack their other halves" * int(2 * paired < pipe_halves)
    elif stray_bases:
        odd = "a cannon's base has no cannon on it"
    else:
        misplaced = enemies + counts[10] - coins
        odd = "its enemies float or its coins lie" * int(2 * misplaced > counts[5] + counts[10])
    if not odd:
        return None
    return (
        f"MarioGAN numbers tiles in two ways, and by the first {odd}. Set dialect=gbea if 9 is a "
        "goomba and 5 a coin, or dialect=mariogan if 9 is half a pipe and 5 an enemy"
    )


def from_gbea(rows: list[str]) -> list[str]:
    """That branch marks only the top left of a pipe or a cannon, and gives wings to the afloat."""
    grid = np.array([list(row.translate(_FROM_GBEA) + "-") for row in rows])
    air = grid == "-"
    for row, column in np.argwhere(~air).tolist():
        letter = rows[row][column]
        if letter in "gkrs" and air[row + 1 :, column][:1].any():
            grid[row, column] = grid[row, column].upper()
        elif letter in "tpb":
            columns = slice(column, min(column + 1 + (letter != "b"), len(rows[0])))
            depth = np.append(air[row + 1 :, columns].any(axis=1), False).argmin()
            grid[row, columns] = grid[row, column]
            grid[row + 1 : row + 1 + depth, columns] = "b" if letter == "b" else "t"
    return ["".join(row[:-1]) for row in grid.tolist()]


def signs_of_another_game(rows: list[str]) -> Iterator[str]:
    """Why rows that hold only the framework's characters may still mean something else by them."""
    text = "".join(rows)
    for marker, meaning in (("M", "start"), ("F", "exit")):
        if text.count(marker) > 1:
            yield f"it has {text.count(marker)} of {marker}, which here marks the one {meaning}"
    if text.count("@") > max(20, len(text) // 10):
        yield "it is filled with @, which here is a block that holds a power-up"
    if "F" in text:
        return
    if len(rows) > min(MOST_UNMARKED_ROWS, max(SCREEN_ROWS, len(rows[0]))):
        yield f"it is {len(rows)} rows tall with no F, and here the exit is then the right edge"
    if set(text) <= set(GBEA) and "x" in text and set(text) & set("gkrt"):
        yield "its x may be a path mark, which is air, or a brick, as with dialect=gbea"
    if "TT" in text and not set(text) & set("Xt"):
        yield "it has T but no X or t, and here T is a pipe with a plant, not a platform"
