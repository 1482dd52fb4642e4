"""What the explorer is told of a game: its moves, and which parts of a state matter."""

import itertools
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from botcade.core.batch import Batch
from botcade.core.bot import Bot
from botcade.core.episodes import Turn
from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.jit import inline
from botcade.core.spaces import Actions
from botcade.core.types import Array, Kernel

MOST_MOVES = 10_000


@dataclass(frozen=True, eq=False)
class StateSpace:
    """A game for one player, with whatever is known about it. Only `game` is needed."""

    game: Game
    # Fields of a state that cannot change whether it leads to a win, such as a count of steps.
    ignored: Collection[str] = ()
    dice: Collection[str] = ()  # the fields that hold its random state
    uses_chance: bool | None = None  # None: whenever two seeds give different first states
    timed: bool = False  # whether `succeeded` depends on the number of steps
    rewarded: bool | None = None  # and on the reward. None: whether it is seen to look
    # Kernels (rules, state). States that give the same tuple of numbers are merged.
    merge_key: Kernel | None = None
    distance: Kernel | None = None  # a guess at how far a win is; less is nearer
    # A game that is not compiled needs these two: a state as bytes, which are equal only for states
    # that differ in nothing but what is ignored; and its own fields by name.
    snapshot: Callable[[Array], bytes] | None = None
    fields: Callable[[Array], Mapping[str, Any]] | None = None
    # The actions to try, as [move, :], and a kernel like `legal` that leaves out useless ones.
    actions: Array | None = None
    useful: Kernel | None = None

    @cached_property
    def moves(self) -> Array:
        return _all_moves(self.game.actions) if self.actions is None else self.actions

    @property
    def has_every_move(self) -> bool:
        """Whether `moves` leaves none out, as a proof needs."""
        return self.game.actions.kind != "continuous"

    def start(self, seed: int) -> Array:
        return self.play(seed, self.moves[:0]).episodes.states[0]

    def play(self, seed: int, actions: Array) -> Batch:
        """An episode after `actions[step, :]`, in the loop that plays every other episode."""
        batch = Batch(self.game, tape_bot(actions), [seed])
        if len(actions):
            batch.advance(len(actions))
        return batch


def _all_moves(actions: Actions) -> Array:
    """Every action; of continuous ones, each number's two bounds and its middle."""
    if actions.kind == "continuous":
        values: Any = [sorted({low, (low + high) / 2, high}) for low, high in actions.bounds]
    else:
        values = [range(int(high) + 1) for _, high in actions.bounds]
    moves = list(itertools.islice(itertools.product(*values), MOST_MOVES + 1))
    if len(moves) > MOST_MOVES:
        raise InputError(
            f"the game's actions make more than {MOST_MOVES:,} different moves, which is too many "
            "to check; list the useful ones in ACTIONS"
        )
    return np.array(moves, np.float64)


@inline
def _play_tape(tape: Array, brain: int, memory: Array, turn: Turn, action: Array) -> None:
    step = min(int(memory[0]), len(tape) - 1)
    for index in range(len(action)):
        action[index] = tape[step, index]
    memory[0] += 1


def tape_bot(actions: Array) -> Bot:
    """A bot that takes `actions[step, :]`, and then repeats the last."""
    return Bot(_play_tape, np.ascontiguousarray(actions, np.float64), memory_size=1)
