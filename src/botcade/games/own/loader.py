"""From a user's file to a game's class."""

import inspect
import re
import uuid
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any
from weakref import WeakValueDictionary

from pydantic import create_model

from botcade.core.errors import InputError
from botcade.core.files import PathLike, read_text
from botcade.core.game import Game, Settings
from botcade.games.entry import Entry, with_entry
from botcade.games.own.compiled import CompiledGame
from botcade.games.own.functions import fingerprint
from botcade.games.own.game import fingerprints_of
from botcade.games.own.names import Declared
from botcade.games.own.objects import Program
from botcade.games.own.plain import PlainGame
from botcade.games.own.source import blamed_on, run_file
from botcade.games.own.state import starting_state

_loaded: WeakValueDictionary[str, type[Entry]] = WeakValueDictionary()


def load_game(path: PathLike) -> type[Entry]:
    return _game_from(read_text(path), str(Path(path).resolve()), uuid.uuid4().hex)


def _game_from(source: str, path: str, load: str) -> type[Entry]:
    """Runs the file once in each process for each `load`."""
    if kind := _loaded.get(load):
        return kind
    module = run_file(source, path)
    named = re.findall(r"[\"']([^\"'\n]+\.\w+)[\"']", source)
    attributes = {
        "name": Path(path).name,
        "made_by": (_game_from, source, path, load),
        "inputs": [
            Path(path),
            *(it / name for name in named for it in (Path(), Path(path).parent)),
        ],
    }
    for value in vars(module).values():
        is_game = inspect.isclass(value) and issubclass(value, Game)
        if is_game and value.__module__ == module.__name__:
            kind = with_entry(value, fingerprints=property(_fingerprints), **attributes)
            break
    else:
        kind = _from_functions(module, source, attributes)
    _loaded[load] = kind
    return kind


def _fingerprints(game: Game) -> dict[str, str]:
    sights = [sight.observe for sight in game.observations.values()]
    return {
        "rules": fingerprint(game.reset, game.step, game.actions.model_dump()),
        "observations": fingerprint(sights),
        "goal": fingerprint(type(game).succeeded, game.max_steps),
    }


def _from_functions(module: ModuleType, source: str, attributes: dict[str, Any]) -> type[Entry]:
    path, declared = str(module.__file__), Declared(module, source)
    constants = declared.constants
    fields: Any = {name: (type(value), value) for name, value in constants.SETTINGS.items()}
    with blamed_on(path), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*shadows an attribute")
        settings_type = create_model("Settings", __base__=Settings, **fields)
    bots = {name.lower(): _first_line(bot) for name, bot in declared.family("bot").items()}
    start = None if constants.STATE is None else starting_state(constants.STATE, path)
    attributes |= {
        "path": path,
        "declared": declared,
        "constants": constants,
        "fingerprints": fingerprints_of(declared, start),
        "summary": _first_line(module),
        "settings_type": settings_type,
        "bots": {**Entry.bots, **bots},
    }
    if "read_level" in declared.functions:
        if "level" in constants.SETTINGS:
            raise InputError(f"{path}: rules.level is what read_level returns; rename that setting")
        attributes["level_suffixes"] = ("",)
        if constants.DEFAULT_LEVEL is not None:
            attributes["default_level"] = Path(path).parent / constants.DEFAULT_LEVEL
    if start is None:
        return with_entry(PlainGame, **attributes, program=Program(module, source))
    return with_entry(CompiledGame, **attributes, starting_state=start, kernels_made={})


def _first_line(documented: Any) -> str:
    return (documented.__doc__ or "").strip().partition("\n")[0]
