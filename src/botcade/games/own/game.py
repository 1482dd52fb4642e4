"""The game that a user's plain functions make."""

from collections.abc import Mapping
from functools import cached_property
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, StrictBool, StrictInt

from botcade.core.documents import Model
from botcade.core.errors import InputError
from botcade.core.game import Observation, Settings
from botcade.core.spaces import Actions
from botcade.core.types import Array, Record
from botcade.games.entry import Entry
from botcade.games.own import kernels
from botcade.games.own.functions import copied, fingerprint
from botcade.games.own.source import blamed_on, explain
from botcade.learn.defaults import MethodDefaults, Training
from botcade.learn.validation import Validation

if TYPE_CHECKING:
    from botcade.show.view import View

REHEARSAL_STEPS = 100
Name = Annotated[str, Field(pattern=r"^[A-Za-z]\w*$")]
Positive = Annotated[int, Field(ge=1, le=2**40)]
Size = Annotated[int, Field(ge=0, le=1_000_000)]


class Constants(Model):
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


def observers(module: ModuleType) -> dict[str, str]:
    """Each observation's name, and its function's."""
    others = [name for name in vars(module) if name.startswith("observe_")]
    return {"default": "observe"} | {name.removeprefix("observe_"): name for name in others}


class Fields:
    """A record for plain Python, on which no name of NumPy's own hides a field."""

    _record: Record

    def __init__(self, record: Record) -> None:
        object.__setattr__(self, "_record", record)

    def __getitem__(self, name: str) -> Any:
        if name not in self._record.dtype.names:
            raise AttributeError(f"{name!r} is in neither STATE nor SETTINGS")
        return self._record[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self[name]
        self._record[name] = value

    __getattr__, __setattr__ = __getitem__, __setitem__


class OwnGame(Entry):
    module: ClassVar[Any]
    constants: ClassVar[Constants]

    def __init__(self, settings: Settings, level: None = None) -> None:
        super().__init__(settings)
        module, constants, values = self.module, self.constants, settings.model_dump()
        listed = constants.STATE
        shapes = listed if isinstance(listed, dict) else dict.fromkeys(listed, 0)
        for metric in constants.METRICS:
            if shapes.get(metric) != 0:
                raise InputError(
                    f"{module.__file__}: the metric {metric!r} must be one number of STATE"
                )
        self.actions, self.max_steps = constants.ACTIONS, constants.MAX_STEPS
        with blamed_on(module.__file__):
            fields = [(name, np.float64, shape or ()) for name, shape in shapes.items()]
            self.state_dtype = np.dtype([*fields, *kernels.BOOKKEEPING])
            types = [(name, type(value)) for name, value in constants.SETTINGS.items()]
            self.rules = np.array([(*values.values(), 0)], [*types, ("_", np.int8)])
            sizes = self._rehearse()

        self.reset = kernels.resetter(kernels.compilable(module.reset))
        self.step = kernels.stepper(kernels.compilable(module.step), kernels.unpacker(self.actions))
        self.observations = {}
        for name, function in observers(module).items():
            named = constants.FEATURES if len(constants.FEATURES) == sizes[name] else None
            features = named or [f"input {index}" for index in range(sizes[name])]
            observe = kernels.observer(kernels.compilable(getattr(module, function)))
            self.observations[name] = Observation(
                observe, dict.fromkeys(features, (-np.inf, np.inf))
            )
        self.training = Training(
            generations=constants.GENERATIONS,
            episodes=constants.EPISODES,
            validation=Validation(20, compared_on=200),
            methods={"neat": MethodDefaults(constants.NEAT)},
        )

    @cached_property
    def fingerprints(self) -> Mapping[str, str]:  # type: ignore[override]
        module = self.module
        return {
            "rules": fingerprint(module.reset, module.step, self.actions.model_dump()),
            "observations": fingerprint([vars(module)[it] for it in observers(module).values()]),
            "goal": fingerprint(getattr(module, "succeeded", None), self.max_steps),
        }

    def _rehearse(self) -> dict[str, int]:
        """Play a little uncompiled, where mistakes have line numbers; get observation sizes."""
        names = observers(self.module)
        reset, step, *looks = (
            copied(getattr(self.module, name), lambda copy, was_jitted: copy)
            for name in ("reset", "step", *names.values())
        )
        rules, state = Fields(self.rules.copy()[0]), Fields(self.new_states(1)[0, 0])
        random, moves = kernels.Random(state["_rng"]), np.random.default_rng(0)
        low, high = np.array(self.actions.bounds).T
        sizes: dict[str, int] = {}
        with np.errstate(all="ignore"):
            reset(rules, state, random)
            for _ in range(REHEARSAL_STEPS):
                for name, observe in zip(names, looks, strict=True):
                    obs = observe(rules, state)
                    if np.ndim(obs) != 1 or not 0 < sizes.setdefault(name, len(obs)) == len(obs):
                        raise TypeError(
                            f"{names[name]} must return a fixed tuple of numbers, not {obs!r:.60}"
                        )
                action = moves.uniform(low, high)
                action = action if self.actions.kind == "continuous" else np.round(action)
                result = step(rules, state, kernels.unpacker(self.actions)(action), random)
                if not isinstance(result, tuple) or np.shape(result) != (2,):
                    raise TypeError(f"step must return (reward, over), not {result!r:.60}")
                if result[1]:
                    break
        return sizes

    def explain(self, error: Exception, states: Array) -> Exception:
        doing = ""
        for state in states[states["_running"] > 0][:1]:
            function, steps = kernels.FUNCTIONS[state["_running"]], state["_steps"]
            when = f"on step {steps + 1:,}" if function == "step" else f"after {steps:,} steps"
            doing = f", in {function} {when} of an episode"
        states["_running"] = 0
        return explain(error, self.module.__file__, doing)

    def metrics(self, states: Array) -> dict[str, Array]:
        own = {name: states[name][:, 0] for name in self.constants.METRICS}
        for name, values in own.items():
            if np.isnan(values).any():
                steps = states["_steps"][np.isnan(values).argmax(), 0]
                raise InputError(
                    f"{self.module.__file__}: step has made the metric {name} NaN by step {steps:,}"
                )
        return {"length": states["_steps"][:, 0]} | own

    def succeeded(self, metrics: Mapping[str, Array]) -> Array | None:
        if not hasattr(self.module, "succeeded"):
            return None
        with blamed_on(self.module.__file__):
            verdicts = self.module.succeeded(metrics)
            return np.broadcast_to(verdicts, metrics["length"].shape).astype(bool)

    def view(self) -> "View | None":
        if not hasattr(self.module, "draw"):
            return None
        from botcade.show.function_view import FunctionView

        def draw(surface: Any, state: Array) -> None:
            with blamed_on(self.module.__file__):
                self.module.draw(surface, Fields(self.rules.copy()[0]), Fields(state.copy()[0]))

        return FunctionView(draw, self.constants.SIZE, self.constants.FPS, self.actions)
