"""What the game that a user's functions make is like, whether it is compiled or not."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from botcade.core.bot import Bot
from botcade.core.errors import InputError
from botcade.core.game import Observation, Settings
from botcade.core.types import Array, Kernel
from botcade.games.entry import Entry
from botcade.games.own import levels
from botcade.games.own.exploring import state_space_of
from botcade.games.own.functions import fingerprint
from botcade.games.own.names import Constants, Declared
from botcade.games.own.source import blamed_on
from botcade.games.own.view import view_of
from botcade.learn.defaults import MethodDefaults, Training
from botcade.learn.validation import Validation
from botcade.search.explorer.space import StateSpace

if TYPE_CHECKING:
    from botcade.show.view import View


class OwnGame(Entry):
    """A subclass makes the kernels."""

    path: ClassVar[str]
    declared: ClassVar[Declared]
    constants: ClassVar[Constants]

    user_rules: Any  # the `rules` that the user's functions take in plain Python

    def __init__(self, settings: Settings, level: Any = None) -> None:
        super().__init__(settings, level)
        constants, values = self.constants, settings.model_dump()
        self.actions, self.players = constants.ACTIONS, constants.PLAYERS
        self.max_steps = constants.MAX_STEPS
        if self.hook("legal") and self.actions.kind != "choice":
            raise InputError(f"{self.path}: legal needs ACTIONS to be a list of moves")
        if self.hook("read_level"):
            if level is None:
                raise InputError(
                    f"{self.path}: has read_level, so it needs a level; give a file or a folder "
                    'with --level, or set DEFAULT_LEVEL = "its name" in the file'
                )
            values["level"] = levels.unpacked(level, constants.STATE is not None)
        with blamed_on(self.path):
            sizes = self._build(values)
        self.observations = {}
        for name, function in self.declared.observers.items():
            size = sizes["observe" if name == "default" else f"observe_{name}"]
            named = constants.FEATURES if len(constants.FEATURES) == size else None
            features = named or [f"input {index}" for index in range(size)]
            bounds = dict.fromkeys(features, (-np.inf, np.inf))
            self.observations[name] = Observation(self._observer(function, size), bounds)
        self.featured_bot = next(iter(self.declared.family("bot")), self.featured_bot).lower()
        self.training = Training(
            method="neat" if "NEAT" in constants.model_fields_set else "ppo",
            generations=constants.GENERATIONS,
            episodes=constants.EPISODES,
            most_episodes=0 if "EPISODES" in constants.model_fields_set else 32,
            stops_early="GENERATIONS" not in constants.model_fields_set,
            patience=75,
            validation=Validation(20, compared_on=200),
            methods={"neat": MethodDefaults(constants.NEAT)},
        )

    def _build(self, values: dict[str, Any]) -> Mapping[str, int]:
        """Set the rules and the kernels, and rehearse. Returns each observing function's size."""
        raise NotImplementedError

    def _observer(self, function: Callable[..., Any], size: int) -> Kernel:
        raise NotImplementedError

    def _bot(self, function: Callable[..., Any]) -> Bot:
        raise NotImplementedError

    def user_state(self, state: Array) -> Any:
        """One episode's state as the user's functions take it in plain Python."""
        raise NotImplementedError

    def query(self, name: str) -> Kernel | None:
        """The file's function NAME(rules, state), if any, taking what the game's kernels take."""
        raise NotImplementedError

    @classmethod
    def hook(cls, name: str) -> Any:
        """The file's function of a name that `names.SIGNATURES` lists, if it has one."""
        return cls.declared.functions.get(name)

    @classmethod
    def read_level(cls, source: Any, settings: Any) -> Any:
        if isinstance(source, str):
            raise InputError(f"{source:.200}: there is no such level file or folder")
        is_file = isinstance(source, Path)
        with blamed_on(cls.path, f", reading {source}" if is_file else ""):
            level = cls.hook("read_level")(source) if is_file else source
        compiled = cls.constants.STATE is not None
        return levels.packed(level, compiled, source if is_file else "the level")

    @classmethod
    def on_levels(cls, settings: Settings, levels: Sequence[Any]) -> Self:
        game = super().on_levels(settings, levels)
        for number, level in enumerate(game.levels, 1):
            for name, sight in level.observations.items():
                if sight.size != game.observations[name].size:
                    raise InputError(
                        f"{cls.path}: observe returns {game.observations[name].size} numbers on "
                        f"the first level and {sight.size} on level {number}; it must return as "
                        "many on all, so pad the levels or look at a window around the player"
                    )
        # A champion has not solved the game until it has played every level.
        plan = game.training.validation
        episodes = max(plan.episodes, len(levels))
        plan = replace(plan, episodes=episodes, compared_on=max(plan.compared_on, episodes))
        game.training = replace(game.training, validation=plan)
        return game

    def evaluation_episodes(self, seats: int = 1) -> int:
        """Where chance plays a part, one episode says little about a level."""
        one_round = super().evaluation_episodes(seats)
        chancy = self.levels and self.state_space().uses_chance
        return one_round * (math.ceil(self.episodes / one_round) if chancy else 1)

    def make_bot(self, name: str) -> Bot:
        own = {it.lower(): function for it, function in self.declared.family("bot").items()}
        return self._bot(own[name]) if name in own else super().make_bot(name)

    def succeeded(self, metrics: Mapping[str, Array]) -> Array | None:
        judge, shape = self.hook("succeeded"), metrics["length"].shape
        if judge is None:
            return None
        with blamed_on(self.path):
            try:
                verdicts = judge(metrics)
            except (ValueError, TypeError):  # `and`, `if` and `int` take one episode at a time
                each = zip(*(values.ravel().tolist() for values in metrics.values()), strict=True)
                verdicts = [judge(dict(zip(metrics, values, strict=True))) for values in each]
                verdicts = np.reshape(verdicts, shape)
            return np.broadcast_to(verdicts, shape).astype(bool)

    def _checked_metrics(self, steps: Array, own: dict[str, Array]) -> dict[str, Array]:
        for name, values in own.items():
            if np.isnan(values).any():
                step = steps[np.isnan(values).argmax()]
                raise InputError(
                    f"{self.path}: step has made the metric {name} NaN by step {step:,}"
                )
        return {"length": steps} | own

    def state_space(self) -> StateSpace:
        return state_space_of(self)

    def view(self) -> "View | None":
        return view_of(self)


def fingerprints_of(declared: Declared, start: Array | None) -> dict[str, str]:
    """Take them before the game is played, which may fill its caches."""
    own, constants = declared.functions, declared.constants
    moves = [own.get(name) for name in ("reset", "step", "turn", "legal")]
    fields = {} if start is None else {name: start[name] for name in constants.STATE or ()}
    # A new field of plain floats, such as one to draw with, changes nothing by itself.
    typed = sorted(name for name, field in fields.items() if field.dtype != float or field.any())
    return {
        "rules": fingerprint(
            moves, constants.ACTIONS.model_dump(), constants.PLAYERS, [fields[it] for it in typed]
        ),
        "observations": fingerprint(list(declared.observers.values())),
        "goal": fingerprint(own.get("succeeded"), constants.MAX_STEPS),
    }


def doing(function: str, steps: int) -> str:
    """Where in an episode a fault came, for its message."""
    when = f"on step {steps + 1:,}" if function == "step" else f"after {steps:,} steps"
    return f", in {function} {when} of an episode"
