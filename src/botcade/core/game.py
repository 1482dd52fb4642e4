"""What a game is: immutable rules, a state, and compiled reset, observe and step."""

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from pydantic import ConfigDict

from botcade.core.bot import Bot, BotFile, random_bot
from botcade.core.documents import Model, validate
from botcade.core.errors import InputError, unknown
from botcade.core.match import Match
from botcade.core.spaces import Actions
from botcade.core.types import Array, Kernel

if TYPE_CHECKING:
    from botcade.core.verdict import Verdict
    from botcade.show.view import View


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
    """One way to see a game. `observe(rules, state, scratch, seen)` fills seen[player, feature]."""

    observe: Kernel
    features: Mapping[str, tuple[float, float]]  # name -> (low, high)

    @property
    def size(self) -> int:
        return len(self.features)


@dataclass(frozen=True)
class Training:
    """How a game is best trained when the user does not say."""

    method: str = "neat"
    generations: int = 300
    episodes: int = 1  # for each candidate, each generation
    # An episode's length at first. It doubles, up to the game's `max_steps`, whenever a champion
    # that `succeeded` in it fails the exam. None: `max_steps` from the start.
    first_steps: int | None = None
    exam_episodes: int = 10  # unseen episodes on which champions are compared
    whole_exam: bool = False  # a champion sits all of it, even after failing an episode
    incidental: tuple[str, ...] = ()  # settings in which a demonstration may differ from the run
    exam_every: int = 1  # generations between exams, before the first, powers of two have one
    # Sets of settings under which the game's rare hard moments are common. Candidates
    # play as many episodes again with them, and a champion's exam begins with them too.
    drills: Sequence[Mapping[str, Any]] = ()
    # Settings that make the candidates' episodes cheaper, such as longer steps. Exams ignore them.
    practice: Mapping[str, Any] = field(default_factory=dict)
    watched_method: str | None = None  # the default with `--watch`, if another is the better show
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # method -> its options


class Game:
    """A game with its settings fixed. Subclass it, and set the attributes in `__init__`.

    The kernels, which training, search, the window and every adapter share:

        reset(rules, state, seed)
        step(rules, state, scratch, actions, rewards, alive) -> whether the episode is over

    `state` is a 1-D array, zeroed before reset, that holds everything that changes, random state
    included, so that a copy is a clone. `scratch` is working space, shared between episodes,
    that holds nothing from one call to the next. Step reads actions[player, :] and sets
    rewards[player] and alive[player]. A player who is not alive is not asked to act, and its bot
    forgets its memory.
    """

    name: ClassVar[str]
    summary: ClassVar[str] = ""
    settings_type: ClassVar[type[Settings]] = Settings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {"default": {}}  # the first is the default
    bots: ClassVar[Mapping[str, str]] = {"random": "acts at random"}  # name -> what it does
    featured_bot: ClassVar[str] = "random"  # the one that `watch` shows when none is named
    level_suffixes: ClassVar[tuple[str, ...]] = ()  # of level files; none if it takes no levels
    count_setting: ClassVar[str | None] = None  # the number of players, which `--count` sets
    # Observation -> the `learn.policy.Policy` that ga and cma tune on it, if not a dense network.
    policies: ClassVar[Mapping[str, Any]] = {}
    teacher: ClassVar[Any] = None  # the `learn.correction.Teacher` that `hybrid` asks for advice
    compiled: ClassVar[bool] = True  # if not, it holds the GIL, and threads would only slow it

    rules: Any  # a NamedTuple of numbers and arrays, passed to every kernel
    reset: Kernel
    step: Kernel
    observations: Mapping[str, Observation]  # the first is the default
    actions: Actions
    state_dtype: np.dtype[Any]
    state_size: int = 1
    players: int = 1
    births: int = 0  # ample for how many times in one episode a player's place is taken by another
    max_steps: int  # where an episode is cut off unless the user says otherwise
    episodes: int = 100  # that an evaluation plays unless the user says otherwise
    training: Training = Training()
    levels: Sequence["Game"] = ()  # set when it is given a folder: the episodes take these in turn

    def __init__(self, settings: Any, level: Any = None) -> None:
        """`level` is what `read_level` returned, or a replay's copy of it: check it here."""
        self.settings = settings
        self.level = level

    @classmethod
    def read_level(cls, source: Any, settings: Any) -> Any:
        """A level as JSON values, from a file's Path or from whatever else the user gave."""
        raise InputError(f"{cls.name} takes no level")

    def for_episode(self, index: int, seed: int) -> "Game":
        """The game that an episode is played on: another, if each has its own level."""
        return self.levels[index % len(self.levels)] if self.levels else self

    def start(self, bot: Bot, seeds: Any, brains: Any = None, bot_seeds: Any = None) -> Match:
        """Begin an episode for each seed."""
        return Match(self, bot, seeds, brains, bot_seeds)

    def new_states(self, count: int) -> Array:
        return np.zeros((count, self.state_size), self.state_dtype)

    def new_scratch(self) -> Any:
        return np.empty(0)

    def metrics(self, states: Array) -> dict[str, Array]:
        """Each metric's value in each of the final states[episode, :]."""
        return {}

    def info(self, states: Array) -> dict[str, Array]:
        """What an environment reports after each step, for each of states[episode, :]."""
        return self.metrics(states)

    def succeeded(self, metrics: Mapping[str, Array]) -> Array | None:
        """Which episodes were played as well as can be asked; None if more is always better."""
        return None

    def observation(self, name: str) -> Observation:
        if name not in self.observations:
            raise InputError(unknown(f"{self.name} observation", name, self.observations))
        return self.observations[name]

    def make_bot(self, name: str) -> Bot:
        """The built-in bot of a name that is in `bots`."""
        return random_bot(self.actions)

    def shipped_bot(self, name: str) -> Path | None:
        """The file of a built-in bot that was trained, not written."""
        return None

    @classmethod
    def load_bot(cls, saved: BotFile, source: str) -> Bot:
        """A saved bot of a kind that this game brought with it."""
        raise InputError(f"{source}: unknown kind of bot {saved.kind!r}; upgrade botcade")

    def shielded(self, bot: Bot) -> Bot:
        """`bot` with a guard that overrules its fatal moves."""
        raise InputError(f"{self.name} has no shield; leave out --shield")

    def for_play(self) -> tuple["Game", Bot | None]:
        """The game in which a person is player 0, and the bot for any other players."""
        return self, None

    def view(self) -> "View | None":
        """Import the drawing here, so that the rules load without it."""
        return None

    def check(self, nodes: int | None, seed: int) -> "Verdict":
        """Can this game be won? `nodes` is the budget for searching, if the user gave one."""
        raise InputError(f"{self.name} has nothing to check")

    @classmethod
    def write_check_report(cls, verdicts: list["Verdict"], path: Path) -> None:
        raise InputError(f"{cls.name} has no report for its checks")

    def with_settings(self, **changes: Any) -> Self:
        settings = self.settings_type(**(self.settings.model_dump() | changes))
        changed = type(self)(settings, self.level)
        if self.levels:
            changed.levels = [level.with_settings(**changes) for level in self.levels]
        return changed

    def __reduce__(self) -> tuple[Any, ...]:
        return _remade, (type(self), self.settings.model_dump_json(), json.dumps(self.level))


@functools.lru_cache(maxsize=16)
def _remade(kind: type[Game], settings: str, level: str) -> Game:
    """A worker is sent the same game with every job, and should build its tables once."""
    return kind(kind.settings_type(**json.loads(settings)), json.loads(level))
