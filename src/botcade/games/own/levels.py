"""What a user's `read_level` returns, as the JSON values that replays and checkpoints keep."""

import base64
import functools
import json
import math
import zlib
from collections import namedtuple
from keyword import iskeyword
from types import SimpleNamespace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from botcade.core.documents import Model, validate
from botcade.core.errors import InputError

MOST_CELLS = 100_000_000


class _Packed(Model):
    dtype: Annotated[str, Field(pattern=r"^[<|]([biuf][1248]|U\d{1,3})$")]
    shape: Annotated[list[Annotated[int, Field(ge=0)]], Field(max_length=8)]
    cells: str  # compressed, in base 64


def packed(level: Any, compiled: bool, source: object) -> dict[str, Any]:
    if isinstance(level, SimpleNamespace) or hasattr(level, "_asdict"):
        parts = vars(level) if isinstance(level, SimpleNamespace) else level._asdict()
        return {"parts": {name: _packed(part, compiled, source) for name, part in parts.items()}}
    return _packed(level, compiled, source)


def _packed(level: Any, compiled: bool, source: object) -> dict[str, Any]:
    if compiled or isinstance(level, np.ndarray | np.generic):
        return _packed_array(level, "biuf" if compiled else "biufU", source)
    try:
        return {"values": json.loads(json.dumps(level, allow_nan=False))}
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{source}: read_level must return an array, or lists and dicts of numbers and text, "
            f"as replays keep it: {error}"
        ) from None


def _packed_array(level: Any, kinds: str, source: object) -> dict[str, Any]:
    try:
        cells = np.asarray(level)
    except ValueError:
        raise InputError(
            f"{source}: read_level returned rows of different lengths; pad the short ones"
        ) from None
    if cells.dtype.kind not in kinds:
        several = isinstance(level, dict | None)
        cure = "for several, a SimpleNamespace" if several else "turn letters into numbers with ord"
        raise InputError(
            f"{source}: read_level must return an array of numbers, not "
            f"{' '.join(repr(level).split()):.40}; {cure}"
        )
    if not 0 < cells.size <= MOST_CELLS:
        raise InputError(
            f"{source}: a level has from 1 to {MOST_CELLS:,} cells, not {cells.size:,}"
        )
    cells = cells.astype(cells.dtype.newbyteorder("<"))
    text = base64.b64encode(zlib.compress(cells.tobytes())).decode()
    return {"dtype": cells.dtype.str, "shape": list(cells.shape), "cells": text}


@functools.cache
def named(kind: str, names: tuple[str, ...]) -> Any:
    """The one class of named tuples with these fields."""
    return namedtuple(kind, names)


def unpacked(level: Any, compiled: bool) -> Any:
    """Arrays are read-only, as all episodes share them."""
    parts = level.get("parts") if isinstance(level, dict) else None
    if not (parts and isinstance(parts, dict)):
        return _unpacked(level, compiled)
    if not all(name.isidentifier() and name[0] != "_" and not iskeyword(name) for name in parts):
        raise InputError("the level: its parts must have plain names")
    return named("level", tuple(parts))(*(_unpacked(part, compiled) for part in parts.values()))


def _unpacked(level: Any, compiled: bool) -> Any:
    if not compiled and isinstance(level, dict) and level.keys() == {"values"}:
        return level["values"]
    saved = validate(_Packed, level, "the level")
    try:
        size = min(math.prod(saved.shape), MOST_CELLS) * np.dtype(saved.dtype).itemsize
        cells = zlib.decompressobj().decompress(base64.b64decode(saved.cells), size + 1)
        array = np.frombuffer(cells, saved.dtype).reshape(saved.shape)
        return array if array.ndim else array.item()
    except (TypeError, ValueError, zlib.error):
        raise InputError("the level: its cells are damaged") from None
