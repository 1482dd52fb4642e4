"""From a file, or a grid in memory, to a map."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.files import PathLike, read_text
from botcade.nav.maps import grids, ldtk, tiled, tmx
from botcade.nav.maps.pieces import FILE_LIMIT, check_size
from botcade.nav.maps.tile_map import TileMap

SUFFIXES = (".tmx", ".tmj", ".json", ".ldtk", ".txt", ".csv")
_STRUCTURED = (".tmx", ".tmj", ".json", ".ldtk", ".ldtkl", ".tsx", ".tsj", ".tx", ".tj", ".xml")
_NOT_MAPS = ("tileset", "template", "world")


def read_map(source: Any, tile_size: float = 16) -> TileMap:
    """A map from a Tiled, LDtk, text or CSV file, from a level's own text, or from its rows.

    "project.ldtk#Name" is one level of an LDtk project. `tile_size` is for grids, which have no
    pixels of their own.
    """
    if isinstance(source, str) and "\n" in source:
        return grids.read_text_grid(source.strip("\r\n"), "the level", tile_size)
    if not isinstance(source, str | os.PathLike):
        with _as_input_error("the level", "a list of rows"):
            return _from_rows(source, "the level", tile_size)
    path, chosen = _split(source)
    text = read_text(path, FILE_LIMIT)
    if path.suffix.lower() in (".csv", ".tsv"):
        return grids.read_csv_grid(text, str(path), tile_size)
    if path.suffix.lower() not in (*_STRUCTURED, ".world"):
        return grids.read_text_grid(text, str(path), tile_size)
    with _as_input_error(path, "a Tiled map or an LDtk project"):
        values = tmx.parse_values(text, path)
        if isinstance(values, list):
            return _from_rows(values, str(path), tile_size)
        if "defs" in values:
            return ldtk.read_ldtk(values, path, chosen)
        if "layerInstances" in values:
            raise InputError(
                f"{path}: is one level of an LDtk project; give the project, as in "
                f"PROJECT.ldtk#{values['identifier']}"
            )
        if _kind(values) in _NOT_MAPS:
            raise InputError(f"{path}: is a Tiled {_kind(values)}, not a map")
        return tiled.read_tiled(values, path)


def maps_in(path: PathLike) -> list[PathLike]:
    """What to give `read_map` for each map in a file.

    An LDtk project may hold many. Other JSON that lies beside maps, such as a tileset, holds none.
    """
    suffix = Path(path).suffix.lower()
    if suffix in (".ldtk", ".json"):
        with suppress(InputError), _as_input_error(path, ""):  # `read_map` will say what is wrong.
            values = tmx.read_values(Path(path))
            if suffix == ".json" and not values.keys() & {"layers", "orientation", "defs"}:
                return []
            sets = ldtk.joined_levels(values) if "defs" in values else []
            if len(sets) > 1:
                return [f"{path}#{ldtk.JOINER.join(names)}" for names in sets]
    return [path]


def _kind(values: dict[str, Any]) -> Any:
    return values.get("type", "tileset" if "tilecount" in values else None)


def _split(source: PathLike) -> tuple[Path, str]:
    file, _, chosen = os.fspath(source).rpartition("#")
    if not os.path.exists(source) and file.lower().endswith((".ldtk", ".json")):  # noqa: PTH110
        return Path(file), chosen
    return Path(source), ""


def _from_rows(rows: Any, source: str, tile_size: float) -> TileMap:
    if isinstance(rows, np.ndarray) and rows.ndim == 2:
        check_size(rows.shape[1], len(rows), source)
        rows = (rows.astype(np.int8) if rows.dtype == bool else rows).tolist()
    if all(isinstance(row, str) for row in rows):
        return grids.read_text_grid("\n".join(it.rstrip("\r\n") for it in rows), source, tile_size)
    return grids.read_rows(rows, source, tile_size)


@contextmanager
def _as_input_error(source: object, what: str) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"):  # TileMap refuses what is not finite.
            yield
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{source}: not {what}, or damaged: it lacks {error}") from None
    except (
        TypeError, ValueError, AttributeError, IndexError, ArithmeticError, RecursionError,
    ) as error:  # fmt: skip
        raise InputError(f"{source}: not {what}, or damaged ({error!s:.80})") from None
