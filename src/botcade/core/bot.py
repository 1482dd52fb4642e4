"""What a bot is: parameters, memory, and a compiled function from an observation to an action."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.documents import Document
from botcade.core.errors import InputError
from botcade.core.files import PathLike
from botcade.core.jit import Portable, holding_gil, inline, template
from botcade.core.spaces import CONTINUOUS, Actions
from botcade.core.types import Array, Kernel

if TYPE_CHECKING:
    from botcade.core.match import Match


class Turn(NamedTuple):
    """All that a bot may look at when it acts."""

    seen: Array  # this player's observation
    rng: Array  # this player's own generator
    player: int
    rules: Any  # rules and state are for planners, which must not change them
    state: Any


class Interface(NamedTuple):
    """All that a learner needs to know of a game."""

    observation: str
    features: tuple[str, ...]
    actions: Actions


class BotFile(Document):
    """A saved bot. What `brain` holds depends on `kind`."""

    FORMAT: ClassVar[str] = "bot"

    kind: str
    observation: str
    features: tuple[str, ...]
    actions: Actions
    brain: dict[str, Any]
    game: str = ""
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
    observation: str | None = None  # the set that `turn.seen` holds; None if it needs none
    memory_size: int = 0
    brains: int = 1
    every: int = 1  # `turn.seen` is brought up to date only on every so many steps
    # A planner's Python half. It is called before the first step, may read the match and write
    # its memory or actions, and returns the number of steps until it should be called again.
    plan: Callable[["Match"], int] | None = None
    counters: Mapping[str, int] = field(default_factory=dict)  # metric -> its place in memory
    saved: BotFile | None = None
    diagram: Diagram | None = None
    # Whether it must play one episode at a time, on the caller's thread, as a user's function must.
    solitary: bool = False

    def remade_by(self, make: Callable[..., "Bot"], *arguments: Any) -> "Bot":
        """Have other processes get this bot from `make(*arguments)`, not from its parts."""
        twin = replace(self)
        vars(twin)["_recipe"] = make, arguments
        return twin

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
        seen = np.array(observation, np.float64)
        if seen.shape != (len(self.saved.features),):
            names = ", ".join(self.saved.features)
            raise InputError(f"the bot takes one number each for {names}; got shape {seen.shape}")
        memory, generator, action = self._mind
        decider(self.act)(self.params, 0, memory, seen, generator, action)
        return self.saved.actions.plain(action)


@template(holding_gil)
def decider(act: Kernel) -> Kernel:
    """A bot's `act` for Python to call, with no game behind it."""

    def decide(
        params: Any, brain: int, memory: Array, seen: Array, generator: Array, action: Array
    ) -> None:
        act(params, brain, memory, Turn(seen, generator, 0, None, None), action)

    return decide


@inline
def _act_at_random(space: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
    kind, bounds = space
    for index in range(len(action)):
        low, high = bounds[index, 0], bounds[index, 1]
        if kind == CONTINUOUS:
            action[index] = low + (high - low) * rng.uniform(turn.rng)
        else:
            action[index] = rng.below(turn.rng, int(high) + 1)


def random_bot(actions: Actions) -> Bot:
    return Bot(_act_at_random, actions.compiled())


@inline
def keep_action(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
    """The `act` of a player whose action Python writes into the match."""


PUPPET = Bot(keep_action, 0)


@template(inline)
def _all_but_first(act: Kernel) -> Kernel:
    def act_unless_first(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
        if turn.player != 0:
            act(params, brain, memory, turn, action)

    return act_unless_first


def with_person(bot: Bot) -> Bot:
    """`bot` for every player but the first, whose action Python writes."""
    return replace(bot, act=_all_but_first(bot.act))
