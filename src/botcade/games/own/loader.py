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

from botcade.core.documents import validate
from botcade.core.errors import InputError
from botcade.core.files import PathLike, read_text
from botcade.core.game import Game, Settings
from botcade.core.spaces import Actions
from botcade.games.entry import Entry, with_entry
from botcade.games.own.functions import fingerprint
from botcade.games.own.game import Constants, OwnGame, observers
from botcade.games.own.source import blamed_on, run_file

SIGNATURES = {
    "reset": "rules, state, rng",
    "observe": "rules, state",
    "step": "rules, state, action, rng",
}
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
        kind = with_entry(OwnGame, **attributes, **_from_functions(module, path))
    _loaded[load] = kind
    return kind


def _fingerprints(game: Game) -> dict[str, str]:
    sights = [sight.observe for sight in game.observations.values()]
    return {
        "rules": fingerprint(game.reset, game.step, game.actions.model_dump()),
        "observations": fingerprint(sights),
        "goal": fingerprint(type(game).succeeded, game.max_steps),
    }


def _from_functions(module: ModuleType, path: str) -> dict[str, Any]:
    given = {name: vars(module)[name] for name in Constants.model_fields if name in vars(module)}
    if isinstance(given.get("ACTIONS"), list | tuple):
        with blamed_on(path):
            given["ACTIONS"] = Actions.choice(*given["ACTIONS"])
    constants = validate(Constants, given, path)
    for name in ("reset", "step", *observers(module).values()):
        wanted, function = SIGNATURES[name.partition("_")[0]], getattr(module, name, None)
        function = getattr(function, "py_func", function)
        if not inspect.isfunction(function) or function.__code__.co_argcount != len(wanted.split()):
            raise InputError(f"{path}: needs a function {name}({wanted})")
    fields: Any = {name: (type(value), value) for name, value in constants.SETTINGS.items()}
    with blamed_on(path), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*shadows an attribute")
        settings_type = create_model("Settings", __base__=Settings, **fields)
    summary = (module.__doc__ or "").strip().partition("\n")[0]
    return {
        "summary": summary,
        "settings_type": settings_type,
        "module": module,
        "constants": constants,
    }
