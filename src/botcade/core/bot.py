"""What a bot is: parameters, memory, and a compiled function from an observation to an action."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from botcade.core import rng
from botcade.core.documents import Document
from botcade.core.episodes import Episodes, Turn
from botcade.core.errors import InputError
from botcade.core.files import PathLike
from botcade.core.game import Game
from botcade.core.jit import Portable, holding_gil, inline, template
from botcade.core.spaces import CONTINUOUS, Actions
from botcade.core.types import Array, Kernel


class Situation(Protocol):
    """A batch of episodes, as a planner sees it."""

    game: Any
    episodes: Episodes
    tick: int
    planned_seats: Array  # [episode, seat]: those that are this planner's

    def observe(self, name: str | None = None) -> Array: ...

    def acting(self) -> Array: ...

    def legal(self) -> Array | None: ...


class Interface(NamedTuple):
    """All that a learner needs to know of a game."""

    observation: str
    features: tuple[str, ...]
    actions: Actions

    @classmethod
    def of(cls, game: Game, observation: str | None = None) -> "Interface":
        name = observation or next(iter(game.observations))
        return cls(name, tuple(game.observation(name).features), game.actions)


class BotFile(Document):
    """A saved bot. What `brain` holds depends on `kind`."""

    FORMAT: ClassVar[str] = "bot"
    VERSION: ClassVar[int] = 2

    kind: str
    observation: str
    features: tuple[str, ...]
    actions: Actions
    brain: dict[str, Any]
    game: str = ""
    fingerprints: dict[str, str] = {}  # noqa: RUF012  # of that game
    trained: dict[str, Any] = {}  # noqa: RUF012  # how it was made, for people to read

    @classmethod
    def of(cls, kind: str, interface: Interface, brain: dict[str, Any]) -> "BotFile":
        return cls(kind=kind, brain=brain, **interface._asdict())

    @property
    def interface(self) -> Interface:
        return Interface(self.observation, self.features, self.actions)


class Diagram(NamedTuple):
    """A network's shape, for drawing. Nodes are numbered by their place in the bot's memory."""

    inputs: list[int]
    outputs: list[int]
    links: list[tuple[int, int, float]]  # source, target, weight


@dataclass(frozen=True, eq=False)
class Bot:
    """A policy with one or more brains, such as a generation's networks.

    `act(params, brain, memory, turn, action)` writes one player's action. `memory` is that
    player's row of floats, zero at the start of an episode. `action` still holds the player's
    last action.
    """

    act: Kernel
    params: Any
    observation: str | None = None  # the set that `turn.obs` holds; None if it needs none
    memory_size: int = 0
    brains: int = 1
    every: int = 1  # `turn.obs` is brought up to date only on every so many steps
    # A planner's Python half. It is called before the first step, may read the batch and write
    # its memory or actions, and returns the number of steps until it should be called again.
    plan: Callable[[Situation], int] | None = None
    counters: Mapping[str, int] = field(default_factory=dict)  # metric -> its place in memory
    saved: BotFile | None = None
    diagram: Diagram | None = None
    # Whether it must play one episode at a time, on the caller's thread, as a user's function must.
    solitary: bool = False
    seating: tuple[int, ...] = ()  # each seat's brain, if they are not taken in turn

    def remade_by(self, make: Callable[..., "Bot"], *arguments: Any) -> "Bot":
        """Have other processes get this bot from `make(*arguments)`, not from its parts."""
        twin = replace(self)
        vars(twin)["_recipe"] = make, arguments
        return twin

    def divided_by(self, pick: Callable[[Array], tuple["Bot", Array]]) -> "Bot":
        """Have `share` call `pick`, which is given brains in rising order, none of them twice."""
        vars(self)["_pick"] = pick  # not a field, as it would not suit what `replace` makes
        return self

    def share(self, brains: Array) -> tuple["Bot", Array]:
        """A bot to send to another process, with at least these brains; and their numbers in it."""
        if "_pick" not in vars(self) or self.brains == 1:
            return self, brains
        wanted, places = np.unique(brains, return_inverse=True)
        bot, numbers = vars(self)["_pick"](wanted if len(wanted) else np.zeros(1, int))
        return bot, numbers[places].reshape(brains.shape)

    def __reduce__(self) -> tuple[Any, ...]:
        rest = (getattr(self, each.name) for each in fields(self)[1:])
        return vars(self).get("_recipe") or (Bot, (Portable(self.act), *rest))

    def save(self, path: PathLike) -> None:
        if self.saved is None:
            raise InputError("only a trained bot can be saved")
        self.saved.save(path)

    def reset(self) -> None:
        """Forget what calls so far have left in the bot's memory."""
        self.__dict__.pop("_mind", None)

    @cached_property
    def _mind(self) -> tuple[Array, Array, Array]:
        assert self.saved is not None
        return (
            np.zeros(self.memory_size),
            np.zeros(1, np.uint64),
            np.zeros(self.saved.actions.width),
        )

    def __call__(self, observation: Any) -> Any:
        """A trained bot's action for one observation, for use outside botcade."""
        if self.saved is None:
            raise InputError("only a trained bot can act on a bare observation")
        obs = np.array(observation, np.float64)
        if obs.shape != (len(self.saved.features),):
            names = ", ".join(self.saved.features)
            raise InputError(f"the bot takes one number each for {names}; got shape {obs.shape}")
        memory, generator, action = self._mind
        _decider(self.act)(self.params, 0, memory, obs, generator, action)
        return self.saved.actions.plain(action)


@template(holding_gil)
def _decider(act: Kernel) -> Kernel:
    """A bot's `act` for Python to call, with no game behind it."""

    def decide(
        params: Any, brain: int, memory: Array, obs: Array, generator: Array, action: Array
    ) -> None:
        act(params, brain, memory, Turn(obs, None, generator, 0.0, 0, None, None), action)

    return decide


@inline
def random_move(legal: Any, moves: int, generator: Array) -> int:
    if legal is None:
        return rng.below(generator, moves)
    count = 0
    for move in range(moves):
        count += legal[move]
    skipped = rng.below(generator, count)
    for move in range(moves):
        skipped -= legal[move]
        if skipped < 0:
            return move
    return 0


@inline
def _act_at_random(space: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
    kind, bounds = space
    for index in range(len(action)):
        low, high = bounds[index, 0], bounds[index, 1]
        if kind == CONTINUOUS:
            action[index] = low + (high - low) * rng.uniform(turn.rng)
        else:
            action[index] = random_move(turn.legal, int(high) + 1, turn.rng)


def random_bot(actions: Actions) -> Bot:
    return Bot(_act_at_random, actions.compiled())


@inline
def keep_action(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
    """The `act` of a player whose action Python writes into the batch."""


PUPPET = Bot(keep_action, 0)
