"""A user's own game: one file of plain functions, put on the game contract."""

import functools
import inspect
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
from numba.core.errors import NumbaError
from pydantic import Field, StrictBool, StrictInt, create_model

from botcade.api import own_kernels
from botcade.core import rng
from botcade.core.bot import Bot
from botcade.core.cache import digest
from botcade.core.documents import Model, validate
from botcade.core.errors import InputError
from botcade.core.files import PathLike, read_text
from botcade.core.game import Game, Observation, Settings, Training
from botcade.core.match import Match
from botcade.core.spaces import Actions
from botcade.core.types import Array

if TYPE_CHECKING:
    from botcade.show.view import View

REHEARSAL_STEPS = 100
SIGNATURES = {
    "reset": "rules, state, rng",
    "observe": "rules, state",
    "step": "rules, state, action, rng",
}
Name = Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")]
Positive = Annotated[int, Field(ge=1, le=2**40)]
Size = Annotated[int, Field(ge=0, le=1_000_000)]


class _Constants(Model):
    """The names in capitals that a game file may set."""

    STATE: Annotated[list[Name] | dict[Name, Size | tuple[Size, ...]], Field(min_length=1)]
    ACTIONS: Actions
    SETTINGS: dict[Name, StrictBool | StrictInt | float] = {}  # noqa: RUF012
    FEATURES: list[str] = []  # noqa: RUF012
    METRICS: list[Name] = []  # noqa: RUF012
    MAX_STEPS: Positive = 1000
    GENERATIONS: Positive = 300
    EPISODES: Annotated[int, Field(ge=1, le=10_000)] = 1
    NEAT: dict[str, Any] = {}  # noqa: RUF012
    SIZE: tuple[Annotated[int, Field(ge=16, le=4096)], Annotated[int, Field(ge=16, le=4096)]] = (
        640,
        360,
    )
    FPS: Annotated[int, Field(ge=1, le=240)] = 50


def load_game(path: PathLike) -> type[Game]:
    return _game_from(read_text(path), str(Path(path).resolve()))


@contextmanager
def _blamed_on(path: str) -> Iterator[None]:
    """Turn whatever a user's code raises into one message that says where."""
    try:
        yield
    except InputError:
        raise
    except NumbaError as error:
        raise InputError(own_kernels.explain(error, path)) from None
    except Exception as error:
        lines = [
            frame.lineno
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename == path
        ]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        reason = error.msg if isinstance(error, SyntaxError) else error
        raise InputError(
            f"{path}{f', line {line}' if line else ''}: {type(error).__name__}: {reason}"
        ) from None


@functools.cache
def _game_from(source: str, path: str) -> type[Game]:
    module = ModuleType(f"botcade_game_{digest(source, path)}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    if str(Path(path).parent) not in sys.path:
        sys.path.append(str(Path(path).parent))
    with _blamed_on(path):
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))

    def reduce(game: Game) -> tuple[Any, ...]:
        return _remake, (source, path, game.settings.model_dump(), game.level)

    for value in vars(module).values():
        if (
            inspect.isclass(value)
            and issubclass(value, Game)
            and value.__module__ == module.__name__
        ):
            return type(value.__name__, (value,), {"__reduce__": reduce, "name": Path(path).name})

    given = {
        name: getattr(module, name) for name in _Constants.model_fields if hasattr(module, name)
    }
    if isinstance(given.get("ACTIONS"), list | tuple):
        with _blamed_on(path):
            given["ACTIONS"] = Actions.choice(*given["ACTIONS"])
    constants = validate(_Constants, given, path)
    for name in ("reset", "step", *_observers(module).values()):
        wanted, function = SIGNATURES[name.partition("_")[0]], getattr(module, name, None)
        function = getattr(function, "py_func", function)
        if not inspect.isfunction(function) or function.__code__.co_argcount != len(wanted.split()):
            raise InputError(f"{path}: needs a function {name}({wanted})")
    with _blamed_on(path):
        fields: Any = {name: (type(value), value) for name, value in constants.SETTINGS.items()}
        settings_type = create_model("Settings", __base__=Settings, **fields)
    own_kernels.make_compilable(module, source)
    attributes = {
        "name": Path(path).name,
        "summary": (module.__doc__ or "").strip().partition("\n")[0],
        "settings_type": settings_type,
        "module": module,
        "constants": constants,
        "__reduce__": reduce,
    }
    return type("OwnGame", (_OwnGame,), attributes)


def _remake(source: str, path: str, settings: dict[str, Any], level: Any) -> Game:
    kind = _game_from(source, path)
    return kind(kind.settings_type(**settings), level)


def _observers(module: ModuleType) -> dict[str, str]:
    """Each observation's name, and its function's."""
    others = [name for name in vars(module) if name.startswith("observe_")]
    return {"default": "observe"} | {name.removeprefix("observe_"): name for name in others}


class _OwnGame(Game):
    module: ClassVar[Any]
    constants: ClassVar[_Constants]

    def __init__(self, settings: Settings, level: None = None) -> None:
        super().__init__(settings)
        module, constants, values = self.module, self.constants, settings.model_dump()
        shapes = (
            constants.STATE
            if isinstance(constants.STATE, dict)
            else dict.fromkeys(constants.STATE, 0)
        )
        for metric in constants.METRICS:
            if shapes.get(metric) != 0:
                raise InputError(
                    f"{module.__file__}: the metric {metric!r} must be one number of STATE"
                )
        self.actions, self.max_steps = constants.ACTIONS, constants.MAX_STEPS
        with _blamed_on(module.__file__):
            fields = [(name, np.float64, shape or ()) for name, shape in shapes.items()]
            self.state_dtype = np.dtype([*fields, ("_rng", rng.GENERATOR), ("_steps", np.int64)])
            types = [(name, type(value)) for name, value in constants.SETTINGS.items()]
            self.rules = np.array([(*values.values(), 0)], [*types, ("_", np.int8)])
            sizes = self._rehearse()

        self.reset = own_kernels.resetter(module.reset)
        self.step = own_kernels.stepper(module.step, own_kernels.unpacker(self.actions))
        self.observations = {}
        for name, function in _observers(module).items():
            named = constants.FEATURES if len(constants.FEATURES) == sizes[name] else None
            features = named or [f"input {index}" for index in range(sizes[name])]
            observe = own_kernels.observer(getattr(module, function))
            self.observations[name] = Observation(
                observe, dict.fromkeys(features, (-np.inf, np.inf))
            )
        self.training = Training(
            generations=constants.GENERATIONS,
            episodes=constants.EPISODES,
            exam_episodes=20,
            options={"neat": constants.NEAT},
        )

    def _rehearse(self) -> dict[str, int]:
        """Play a little uncompiled, where mistakes have line numbers; get observation sizes."""
        module, rules = self.module, self.rules.view(np.recarray)[0]
        sizes: dict[str, int] = {}
        state = self.new_states(1).view(np.recarray)[0, 0]
        random, moves = own_kernels.Random(state["_rng"]), np.random.default_rng(0)
        low, high = np.array(self.actions.bounds).T
        with np.errstate(all="ignore"):
            module.reset(rules, state, random)
            for _ in range(REHEARSAL_STEPS):
                for name, function in _observers(module).items():
                    seen = getattr(module, function)(rules, state)
                    if (
                        seen is None
                        or np.ndim(seen) != 1
                        or not 0 < sizes.setdefault(name, len(seen)) == len(seen)
                    ):
                        raise TypeError(
                            f"{function} must return a fixed tuple of numbers, not {seen!r:.60}"
                        )
                action = moves.uniform(low, high)
                action = action if self.actions.kind == "continuous" else np.round(action)
                result = module.step(
                    rules, state, own_kernels.unpacker(self.actions)(action), random
                )
                if not isinstance(result, tuple) or np.shape(result) != (2,):
                    raise TypeError(f"step must return (reward, over), not {result!r:.60}")
                if result[1]:
                    break
        return sizes

    def start(self, bot: Bot, seeds: Any, brains: Any = None, bot_seeds: Any = None) -> Match:
        with _blamed_on(self.module.__file__):
            return _OwnMatch(self, bot, seeds, brains, bot_seeds)

    def metrics(self, states: Array) -> dict[str, Array]:
        own = {name: states[name][:, 0] for name in self.constants.METRICS}
        return {"length": states["_steps"][:, 0]} | own

    def succeeded(self, metrics: Mapping[str, Array]) -> Array | None:
        if not hasattr(self.module, "succeeded"):
            return None
        with _blamed_on(self.module.__file__):
            return np.broadcast_to(self.module.succeeded(metrics), metrics["length"].shape).astype(
                bool
            )

    def view(self) -> "View | None":
        if not hasattr(self.module, "draw"):
            return None
        from botcade.show.function_view import FunctionView

        def draw(surface: Any, state: Any) -> None:
            with _blamed_on(self.module.__file__):
                self.module.draw(surface, self.rules.copy().view(np.recarray)[0], state)

        return FunctionView(draw, self.constants.SIZE, self.constants.FPS, self.actions)


class _OwnMatch(Match):
    game: _OwnGame

    def _run_until(self, tick: int) -> None:
        with _blamed_on(self.game.module.__file__):
            super()._run_until(tick)
