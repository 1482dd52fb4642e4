"""Finding a game by name, and making it with a user's settings and levels."""

import functools
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from botcade.api.catalogue import GAMES
from botcade.core.errors import InputError, unknown
from botcade.core.files import PathLike
from botcade.core.game import Game
from botcade.core.settings import parse_assignments, resolve_settings
from botcade.games.entry import Entry, with_entry

NOTES = re.compile(r"(read[ _-]?me|licen[cs]e|copying|changelog|credits|notes)([ ._-].*)?", re.I)
GameSpec = PathLike | type[Game]
Changes = Mapping[str, Any] | Iterable[str] | None  # settings by name, or KEY=VALUE strings


def find_game(game: GameSpec) -> type[Entry]:
    """A built-in game by name, a user's by the path of its .py file, or a Gymnasium id."""
    if isinstance(game, type) and issubclass(game, Game):
        return game if issubclass(game, Entry) else _entered(game)  # type: ignore[arg-type]
    if not isinstance(game, str | os.PathLike):
        raise InputError(
            "give the game's name, file or class, with its settings as keywords, "
            f"and not this {type(game).__name__}"
        )
    name = os.fspath(game)
    if name.lower() in GAMES:
        return resolve_name(GAMES[name.lower()])
    if name.lower().endswith(".py"):
        from botcade.games.own.loader import load_game

        return load_game(name)
    from botcade.games.gymnasium_game import gymnasium_game, is_registered

    if not is_registered(name):
        cure = "or give your own game's .py file, or a Gymnasium id"
        raise InputError(f"{unknown('game', name, GAMES)}; {cure}")
    return gymnasium_game(name)


@functools.cache
def _entered(game: Any) -> type[Entry]:
    return with_entry(game, made_by=(_entered, game))


def merge_changes(changes: Changes, more: Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(changes, Mapping):
        return {**changes, **more}
    return {**parse_assignments([changes] if isinstance(changes, str) else changes or ()), **more}


def level_sources(kind: type[Entry], level: Any) -> list[Any]:
    """A folder's level files in natural order, a file's Path, or anything else as it is."""
    if not kind.level_suffixes:
        raise InputError(f"{kind.name} takes no level")
    # os.path, unlike Path, answers False for a level's own text, however long it is.
    if not isinstance(level, str | os.PathLike):
        return [level]
    if not os.path.isdir(level):  # noqa: PTH112
        source = Path(level) if os.path.exists(level) else level  # noqa: PTH110
        return kind.levels_in(source) or [source]  # Reading it will say why it holds none.
    files = [
        path
        for path in files_in(level)
        if path.name.lower().endswith(kind.level_suffixes)
        and path.suffix.lower() != ".py"
        and not NOTES.fullmatch(path.stem)
    ]
    sources = [it for path in sorted(files, key=_natural_order) for it in kind.levels_in(path)]
    if not sources:
        kinds = ", ".join(kind.level_suffixes)
        raise InputError(f"{level}: holds no level files{f' ({kinds})' if kinds else ''}")
    return sources


def files_in(folder: PathLike) -> Iterator[Path]:
    """At any depth, apart from what is hidden and what archivers and Python leave behind."""
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        yield from (Path(parent, name) for name in names if not name.startswith((".", "~$")))


def _natural_order(path: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), str(path)), str(path)


def make_game(
    game: GameSpec,
    *,
    rules: PathLike | None = None,
    set: Changes = None,
    level: Any = None,
    **settings: Any,
) -> Entry:
    """A game ready to play.

    `rules` is a preset's name or a TOML file. `set`, or any further keyword, changes one setting.
    `level` is a file, a folder whose levels the episodes take in turn, or whatever else the game
    reads as a level.
    """
    kind = find_game(game)
    chosen = resolve_settings(kind, kind.presets, rules, merge_changes(set, settings))
    level = getattr(kind, "default_level", None) if level is None else level
    sources = [] if level is None else level_sources(kind, level)
    kind.check_settings(chosen, sources)
    return kind.on_levels(chosen, [kind.read_level(source, chosen) for source in sources])
