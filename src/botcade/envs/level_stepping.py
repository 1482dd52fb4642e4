"""Stepping episodes that each have a level of their own, still with one call."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from botcade.core import rng
from botcade.core.game import Game
from botcade.core.internals.memory import pack, words_for
from botcade.core.jit import compiled_for, holding_gil, template
from botcade.core.types import Array, Kernel
from botcade.envs.stepping import NEXT_STEP, SAME_STEP, Level, Results, Stepper


@template(holding_gil)
def _packer(step: Kernel) -> Kernel:
    """One for each game, as its types may be defined in a user's file."""

    def put(table: Array, at: int, level: Level, like: Level) -> int:
        """Returns the words that a row needs, and fills it if it has them."""
        if table.shape[1] >= words_for(like):
            pack(table[at], level, like)
        return words_for(like)

    return put


def are_alike(game: Game) -> bool:
    """Whether the same compiled code can step each of a game's levels."""
    kinds = {
        (level.step, level.state_dtype, level.players, numba.typeof(Level.of(level, 1)))
        for level in game.levels
    }
    return len(kinds) <= 1


class LevelStepper(Stepper):
    """Python makes each episode's level between two calls, so the kernel never resets at once."""

    def __init__(
        self, game: Game, observation: str, count: int, limit_of: Callable[[Game], int], mode: int
    ) -> None:
        super().__init__(game, observation, count, limit_of(game), NEXT_STEP)
        self._made_with = game, observation, count, limit_of, mode
        self._limit_of, self._at_once = limit_of, mode == SAME_STEP

    def _bind(self, run: Any, table: Array | None = None) -> None:
        if table is None:
            like, no_room = self._level, np.zeros((0, 0), np.uint64)
            self._put = compiled_for(_packer(self.game.step), no_room, 0, like, like)
            self._table = table = np.zeros(
                (self.count, self._put(no_room, 0, like, like)), np.uint64
            )
            self._put(table, 0, like, like)
            table[1:] = table[0]
            # The table points into these.
            self._in_use = [(self.game, like)] * self.count
        super()._bind(run, table)

    def episode(self, at: int) -> tuple[Game, Array]:
        game = self._in_use[at][0]
        return game, self.states[at, : game.state_size]

    def _take_levels(self, slots: Array, back: int) -> None:
        """Put in these slots the levels of their next episodes, or of those `back` before."""
        indexes = self.slots["episodes"][slots] - back
        with np.errstate(over="ignore"):
            seeds: Any = rng.derive(self.slots["seed"][slots], indexes)  # type: ignore[arg-type]
        for at, index, seed in zip(slots.tolist(), indexes.tolist(), seeds.tolist(), strict=True):
            game = self.game.for_episode(index, seed)
            level = Level.of(game, self._limit_of(game))
            if level.state_size > self.states.shape[1]:
                self._widen(level.state_size + level.state_size // 4)
            self._put(self._table, at, level, self._level)
            self._in_use[at] = game, level

    def _widen(self, size: int) -> None:
        states = np.zeros((self.count + 1, size), self.states.dtype)
        kept = min(size, self.states.shape[1])
        states[:-1, :kept] = self.states[:, :kept]
        self._bind(self.episodes._replace(states=states), self._table)

    def step(self, out: Results, acting: bool) -> Results:
        if len(due := self.slots["due"].nonzero()[0]):
            self._take_levels(due, 0)
        super().step(out, acting)
        if not (self._at_once and acting and self.slots["due"].any()):
            return out
        ended = self.slots["due"] != 0
        last_states = np.zeros(self.states.shape, self.states.dtype)
        last_states[ended] = self.states[ended]
        fresh = self.step(self.new_results(), False)
        return out._replace(obs=fresh.obs, last_obs=out.obs, last_states=last_states)

    def load(self, saved: list[Array]) -> None:
        self._widen(saved[1].shape[1])
        super().load(saved)
        self._take_levels(self.slots["episodes"].nonzero()[0], 1)

    __setstate__ = load
