"""What a game is: immutable rules, a state, and reset, observe and step."""

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import ConfigDict

from botcade.core.documents import Model, validate
from botcade.core.errors import InputError, unknown
from botcade.core.spaces import Actions
from botcade.core.types import Array, Kernel


class NotARule:
    """Annotates a setting that does not change which moves are good on a given level."""


class Settings(Model):
    """A game's settings. Field descriptions are shown by `botcade list GAME`."""

    model_config = ConfigDict(frozen=True)

    # For a setting that is newer than some saved files: the value under which they were made.
    FORMERLY: ClassVar[Mapping[str, Any]] = {}

    @classmethod
    def from_saved(cls, values: Mapping[str, Any], source: str) -> Self:
        return validate(cls, {**cls.FORMERLY, **values}, source)


@dataclass(frozen=True)
class Observation:
    """One way to see a game. `observe(rules, state, scratch, obs)` fills obs[seat, feature]."""

    observe: Kernel
    features: Mapping[str, tuple[float, float]]  # name -> (low, high)

    @property
    def size(self) -> int:
        return len(self.features)


class Game:
    """A simulation with its settings fixed. Subclass it, and set the attributes in `__init__`.

    Its kernels, which training, search, the window and every adapter share:

        reset(rules, state, seed)
        step(rules, state, scratch, actions, rewards, alive) -> whether the episode is over
        turn(rules, state) -> the one seat that acts now; without it, all do
        legal(rules, state, scratch, mask) sets mask[seat, move]; without it, all moves are
        allows(rules, state, seat, move), if given too, says the same of one move, for playouts

    `state` is a 1-D array, zeroed before reset, that holds everything that changes, random state
    included, so that a copy is a clone. `scratch` is working space, shared between episodes,
    that holds nothing from one call to the next. Step reads actions[seat, :] and sets
    rewards[seat] and alive[seat]. A player who is not alive is not asked to act, and its bot
    forgets its memory. If a state holds Python objects, the kernels are plain Python functions.

    Keep the random state in fields of type `rng.GENERATOR`, which a search reseeds in its copies.
    """

    name: ClassVar[str]
    settings_type: ClassVar[type[Settings]] = Settings
    # For a class that cannot be imported: a function, and the arguments for which it returns it.
    made_by: ClassVar[tuple[Any, ...]] = ()

    rules: Any  # a NamedTuple of numbers and arrays, passed to every kernel
    reset: Kernel
    step: Kernel
    turn: Kernel | None = None
    legal: Kernel | None = None
    allows: Kernel | None = None
    observations: Mapping[str, Observation]  # the first is the default
    actions: Actions
    state_dtype: np.dtype[Any]
    state_size: int = 1
    players: int = 1
    respawns: bool = False  # whether a new player may take a dead one's seat
    max_steps: int  # where an episode is cut off unless the user says otherwise
    levels: Sequence[Self] = ()  # if it was given several: the episodes take these in turn
    # For a game that its user can edit, a hash of each part: "rules", "observations" and "goal".
    fingerprints: Mapping[str, str] = {}

    def __init__(self, settings: Any, level: Any = None) -> None:
        """`level` is JSON values, perhaps from a saved file: check it here."""
        self.settings = settings
        self.level = level

    @classmethod
    def on_levels(cls, settings: Settings, levels: Sequence[Any]) -> Self:
        game = cls(settings, levels[0] if levels else None)
        if len(levels) > 1:
            game.levels = [cls(settings, level) for level in levels]
        return game

    @property
    def given_levels(self) -> list[Any]:
        games: Sequence[Game] = self.levels or [self]
        return [game.level for game in games if game.level is not None]

    def with_settings(self, **changes: Any) -> Self:
        settings = self.settings_type(**(self.settings.model_dump() | changes))
        return self.on_levels(settings, self.given_levels)

    def altered(self, **attributes: Any) -> Self:
        """A twin that shares all else. `copy.copy` would give a cached game that others use."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), **attributes)
        return twin

    def for_episode(self, index: int, seed: int) -> Self:
        """The game that an episode is played on: another, if each has its own level."""
        return self.levels[index % len(self.levels)] if self.levels else self

    @property
    def compiled(self) -> bool:
        return not self.state_dtype.hasobject

    def new_states(self, count: int) -> Array:
        return np.zeros((count, self.state_size), self.state_dtype)

    def new_scratch(self) -> Any:
        return None

    def observation(self, name: str) -> Observation:
        if name not in self.observations:
            raise InputError(unknown(f"{self.name} observation", name, self.observations))
        return self.observations[name]

    def metrics(self, states: Array) -> dict[str, Array]:
        """Each metric's value in each of the final states[episode, :]."""
        return {}

    def info(self, states: Array) -> dict[str, Array]:
        """What an environment reports after each step, for each of states[episode, :]."""
        return self.metrics(states)

    def succeeded(self, metrics: Mapping[str, Array]) -> Array | None:
        """Which episodes were played as well as can be asked; None if more is always better."""
        return None

    def truncated(self, states: Array) -> Array:
        """Which of these ended episodes were only cut off, as by a time limit, and could go on."""
        return np.zeros(len(states), bool)

    def explain(self, error: Exception, states: Array) -> Exception:
        """What to raise in place of an error from one of the kernels."""
        return error

    def __reduce__(self) -> tuple[Any, ...]:
        levels = json.dumps(self.given_levels)
        return _remade, (self.made_by or type(self), self.settings.model_dump_json(), levels)


def class_made_by(recipe: Any) -> Any:
    """The class from its `made_by`, or from itself."""
    return recipe[0](*recipe[1:]) if isinstance(recipe, tuple) else recipe


@functools.lru_cache(maxsize=16)
def _remade(kind: Any, settings: str, levels: str) -> Game:
    """A worker is sent the same game with every job, and should build its tables once."""
    kind = class_made_by(kind)
    return kind.on_levels(kind.settings_type(**json.loads(settings)), json.loads(levels))
