"""Finding a game by name, and making it with a user's settings and levels."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from botcade.api.catalogue import GAMES
from botcade.core.errors import InputError
from botcade.core.files import PathLike
from botcade.core.game import Game, Settings
from botcade.core.settings import parse_assignments, resolve_settings

GameSpec = PathLike | type[Game]
Changes = Mapping[str, Any] | Iterable[str] | None  # settings by name, or KEY=VALUE strings


def find_game(game: GameSpec) -> type[Game]:
    """A built-in game by name, a user's by the path of its .py file, or a Gymnasium id."""
    if isinstance(game, type) and issubclass(game, Game):
        return game
    name = os.fspath(game)
    if name.lower() in GAMES:
        return resolve_name(GAMES[name.lower()])
    if name.endswith(".py"):
        from botcade.api.own_game import load_game

        return load_game(name)
    from botcade.api.gymnasium_game import gymnasium_game

    return gymnasium_game(name)


def merge_changes(changes: Changes, more: Mapping[str, Any]) -> dict[str, Any]:
    if isinstance(changes, Mapping):
        return {**changes, **more}
    return {**parse_assignments([changes] if isinstance(changes, str) else changes or ()), **more}


def level_sources(kind: type[Game], level: Any) -> list[Any]:
    """A folder's level files in natural order, a file's Path, or anything else as it is."""
    if not kind.level_suffixes:
        raise InputError(f"{kind.name} takes no level")
    # os.path, unlike Path, answers False for a level's own text, however long it is.
    if not isinstance(level, str | os.PathLike):
        return [level]
    if not os.path.isdir(level):  # noqa: PTH112
        return [Path(level) if os.path.exists(level) else level]  # noqa: PTH110
    files = [
        path
        for path in Path(level).rglob("*")
        if path.suffix.lower() in kind.level_suffixes
        and path.is_file()
        and not path.name.startswith(".")
    ]
    if not files:
        raise InputError(f"{level}: holds no level files ({', '.join(kind.level_suffixes)})")
    return sorted(files, key=_natural_order)


def _natural_order(path: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), str(path)), str(path)


def assemble(kind: type[Game], settings: Settings, levels: Sequence[Any]) -> Game:
    """The game whose episodes take these levels, already read, in turn."""
    game = kind(settings, levels[0] if levels else None)
    if len(levels) > 1:
        game.levels = [kind(settings, level) for level in levels]
    return game


def make_game(
    game: GameSpec,
    *,
    rules: PathLike | None = None,
    set: Changes = None,
    level: Any = None,
    **settings: Any,
) -> Game:
    """A game ready to play.

    `rules` is a preset's name or a TOML file. `set`, or any further keyword, changes one setting.
    `level` is a file, a folder whose levels the episodes take in turn, or whatever else the game
    reads as a level.
    """
    kind = find_game(game)
    chosen = resolve_settings(kind, rules, merge_changes(set, settings))
    sources = [] if level is None else level_sources(kind, level)
    return assemble(kind, chosen, [kind.read_level(source, chosen) for source in sources])
