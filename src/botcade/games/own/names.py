"""The constants and functions that a game file may define, and finding them in one."""

import ast
import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Annotated, Any, Literal

from pydantic import Field, StrictBool, StrictInt

from botcade.core.documents import Model, validate
from botcade.core.errors import InputError, nearest
from botcade.core.spaces import Actions
from botcade.games.own.source import blamed_on

Name = Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")]
Positive = Annotated[int, Field(ge=1, le=2**40)]
Pixels = Annotated[int, Field(ge=16, le=4096)]

# `player` is there only in a game for several. What is in brackets may be left out.
SIGNATURES = {
    "reset": "rules, state, rng",
    "observe": "rules, state, player",
    "step": "rules, state, action, rng",
    "turn": "rules, state",
    "legal": "rules, state, action, [player]",
    "bot": "rules, state, [rng], player",
    "succeeded": "metrics",
    "read_level": "path",
    "draw": "surface, rules, state",
    "click": "rules, state, x, y",
    "merge_key": "rules, state",
    "distance": "rules, state",
}
REQUIRED = ("reset", "observe", "step")
FAMILIES = ("observe", "bot")  # these also come as observe_NAME and bot_NAME


class Constants(Model):
    """The names in capitals that a game file may set."""

    STATE: Annotated[list[Name] | dict[Name, Any], Field(min_length=1)] | None = None
    ACTIONS: Actions
    PLAYERS: Annotated[int, Field(ge=1, le=1000)] = 1
    SETTINGS: dict[Name, StrictBool | StrictInt | float] = {}  # noqa: RUF012
    DEFAULT_LEVEL: str | None = None
    FEATURES: list[str] = []  # noqa: RUF012
    METRICS: list[Name] = []  # noqa: RUF012
    MAX_STEPS: Positive = 1000
    GENERATIONS: Positive = 300
    EPISODES: Annotated[int, Field(ge=1, le=10_000)] = 1
    NEAT: dict[str, Any] = {}  # noqa: RUF012
    SIZE: tuple[Pixels, Pixels] = (640, 360)
    FPS: Annotated[int, Field(ge=1, le=240)] = 50
    KEYS: dict[str, Any] = {}  # noqa: RUF012
    IDLE: str | None = ""
    LAYOUT: Literal["overlay", "grid"] | None = None


def parameters(function: Any) -> list[str]:
    """The names of those that a call must fill."""
    listed = inspect.signature(getattr(function, "py_func", function)).parameters.values()
    return [each.name for each in listed if each.default is each.empty]


class Declared:
    """What a file defines for botcade, apart from what it defines for its own use."""

    def __init__(self, module: ModuleType, source: str) -> None:
        self._defined, self._path = vars(module), str(module.__file__)
        self.screen = self._defined.get("__screen__")  # what its own `set_mode` gave it
        nodes = list(ast.walk(ast.parse(source)))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        self._used = {name.id for name in names if isinstance(name.ctx, ast.Load)}
        self._used.add("distance")  # Even if unused, it is more often a helper than not.
        self._lines = {name.id: name.lineno for name in reversed(names)}
        self._lines |= {it.name: it.lineno for it in nodes if isinstance(it, ast.FunctionDef)}
        self._refuse_near_misses()
        self.constants = self._constants()
        self.functions: dict[str, Callable[..., Any]] = {}
        for name in dict.fromkeys([*REQUIRED, *self._defined]):
            if self._is_ours(name):
                self.functions[name] = self._defined[name]

    def family(self, prefix: str) -> dict[str, Callable[..., Any]]:
        """The functions PREFIX_NAME, by NAME."""
        return {
            name.removeprefix(f"{prefix}_"): function
            for name, function in self.functions.items()
            if name.startswith(f"{prefix}_")
        }

    @property
    def observers(self) -> dict[str, Callable[..., Any]]:
        return {"default": self.functions["observe"]} | self.family("observe")

    def _refuse_near_misses(self) -> None:
        known = {name.lower(): name for name in (*Constants.model_fields, *SIGNATURES)}
        for name, value in self._defined.items():
            if name in self._used or name in known.values() or name not in self._lines:
                continue
            guess = known.get(nearest(name, known) or "")
            if guess is None or guess in self._defined or guess.isupper() == callable(value):
                continue
            if _is_slip(name.lower(), guess.lower()):
                raise InputError(
                    f"{self._path}, line {self._lines[name]}: nothing uses {name}; "
                    f"did you mean {guess}?"
                )

    def _constants(self) -> Constants:
        given = {it: self._defined[it] for it in Constants.model_fields if it in self._defined}
        if isinstance(given.get("ACTIONS"), list | tuple):
            with blamed_on(self._path):
                given["ACTIONS"] = Actions.choice(*given["ACTIONS"])
        if "read_level" not in self._defined:
            given.pop("DEFAULT_LEVEL", None)
        elif given.get("DEFAULT_LEVEL") is not None:
            given["DEFAULT_LEVEL"] = str(given["DEFAULT_LEVEL"])
        if self.screen is not None and "SIZE" not in given:
            given["SIZE"] = tuple(min(max(side, 16), 4096) for side in self.screen.get_size())
        observe = self._defined.get("observe")
        if "PLAYERS" in self._used and callable(observe) and len(parameters(observe)) == 2:
            given.pop("PLAYERS", None)  # the file's own count of something
        for name in self._used & given.keys() & {"KEYS", "IDLE", "LAYOUT"}:
            try:
                validate(Constants, {"ACTIONS": Actions.choice("a"), name: given[name]}, "")
            except InputError:
                del given[name]  # the file's own, such as the layout of a maze
        return validate(Constants, given, self._path)

    def _is_ours(self, name: str) -> bool:
        """A function that the file itself calls may be a helper that happens to have the name."""
        family, _, member = name.partition("_")
        if not (family in FAMILIES and member) and (name not in SIGNATURES or name == "bot"):
            return False
        function, called = self._defined.get(name), name in self._used and name not in REQUIRED
        if name == "turn" and self.constants.PLAYERS == 1:
            if called or not callable(function):
                return False
            raise InputError(f"{self._path}: has a function turn, so it needs PLAYERS = 2 or more")
        if not callable(function) and name not in REQUIRED:
            return False
        wanted = SIGNATURES.get(name) or SIGNATURES[family]
        words = wanted.split(", ")
        if self.constants.PLAYERS == 1:
            words = [word for word in words if "player" not in word]
        needed = [word for word in words if "[" not in word]
        given = parameters(function) if callable(function) else []
        if len(needed) <= len(given) <= len(words) and self._is_like_step(given, words, called):
            return True
        if called and not self._is_like_step(given, words, called):
            return False
        if called and family != "observe":
            return False
        line = f", line {self._lines[name]}" if name in self._lines else ""
        several = self.constants.PLAYERS == 1 and "player" in given
        raise InputError(
            f"{self._path}{line}: needs a function {name}({', '.join(needed)})"
            + several * ", or PLAYERS = 2 for a game with several"
        )

    def _is_like_step(self, given: list[str], words: list[str], called: bool) -> bool:
        if not called or words[0] != "rules":
            return True
        return given[:2] == parameters(self._defined["step"])[:2]


def _is_slip(name: str, known: str) -> bool:
    """Whether one letter is added, dropped or changed, or two are swapped."""
    shorter, longer = sorted((name.replace("_", ""), known.replace("_", "")), key=len)
    cuts = [{word[:at] + word[at + 1 :] for at in range(len(word))} for word in (shorter, longer)]
    return shorter in cuts[1] or (len(shorter) > 4 and bool(cuts[0] & cuts[1])) or name == known
