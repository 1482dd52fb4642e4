"""A batch of episodes that someone else steps: what is under every environment."""

import copy
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.episodes import Episodes, one_step
from botcade.core.game import Game
from botcade.core.internals.memory import unpack
from botcade.core.jit import compiled_for, inline, kernel, template
from botcade.core.spaces import first_unfit
from botcade.core.types import Array, Kernel
from botcade.envs.masks import mask_updater

# What becomes of an episode that ends: nothing, a reset on the next step, or one at once.
KEEP, NEXT_STEP, SAME_STEP = range(3)

# Each environment plays one episode after another in its slot of the batch.
SLOT = np.dtype(
    [
        ("seed", np.uint64),  # from which each of its episodes' seeds follows
        ("episodes", np.int64),  # begun since it was seeded
        ("due", np.int64),  # whether it is waiting to be reset
    ]
)


class Level(NamedTuple):
    """What differs between the levels of a game."""

    rules: Any
    scratch: Any
    state_size: int
    limit: int  # steps

    @classmethod
    def of(cls, game: Game, limit: int) -> "Level":
        return cls(game.rules, game.new_scratch(), int(game.state_size), int(limit))


@inline
def _shared_level(level: Level, table: Any, at: int) -> Level:
    return level


@inline
def _own_level(level: Level, table: Array, at: int) -> Level:
    return unpack(table[at], level)


class Results(NamedTuple):
    """What a step gives. Observations are [slot, seat, feature]."""

    obs: Array
    rewards: Array  # the seats' mean
    terminated: Array
    truncated: Array
    last_obs: Any  # with SAME_STEP, the observation and the state in which an episode ended
    last_states: Any


@template(kernel)
def _stepper(
    level_of: Kernel, reset: Kernel, observe: Kernel, step_one: Kernel, update_mask: Kernel,
    solo: bool, kind: int, width: int, mode: int,
) -> Kernel:  # fmt: skip
    at_once = mode == SAME_STEP

    def step_all(
        level: Level,
        table: Any,
        bounds: Array,
        run: Episodes,
        slots: Array,
        out: Results,
        acting: bool,
    ) -> int:
        """Step each slot if `acting`, reset those that are due, and observe.

        If an action is not one, nothing is stepped and its row is returned; otherwise -1.
        """
        players = 1 if solo else run.alive.shape[1]
        for at in range(np.uint64(len(slots) * acting)):
            if first_unfit(kind, bounds, run.actions[at], players, width) >= 0:
                return np.int64(at)  # type: ignore[return-value]
        for at in range(np.uint64(len(slots))):  # unsigned, which spares tests for a sign
            rules, scratch, state_size, limit = level_of(level, table, at)
            slot, state = slots[at], run.states[at][:state_size]
            total, over, cut_off, restart = 0.0, False, False, slot["due"] != 0
            if acting and not restart:
                over = step_one(rules, scratch, run, at, state)
                for seat in range(players):
                    total += run.rewards[at, seat]
                cut_off = run.steps[at] >= limit
                if over or cut_off:
                    slot["due"], restart = mode == NEXT_STEP, at_once
                    if at_once:
                        observe(rules, state, scratch, out.last_obs[at])
                        for index in range(len(state)):
                            out.last_states[at, index] = state[index]
            if restart:
                for index in range(len(state)):
                    state[index] = run.states[len(slots), index]
                for seat in range(players):
                    run.alive[at, seat], run.returns[at, seat] = True, 0.0
                reset(rules, state, rng.derive(slot["seed"], slot["episodes"]))
                slot["episodes"] += 1
                run.steps[at] = slot["due"] = 0
            if acting or restart:
                update_mask(rules, scratch, run, at, state, bool(over) and not restart)
            out.rewards[at] = total if solo else total / players
            out.terminated[at], out.truncated[at] = over, cut_off
            observe(rules, state, scratch, out.obs[at])
        return -1

    return step_all


def next_episode(slot: Any) -> tuple[int, int]:
    """The number and the seed of the episode that a slot will begin next."""
    with np.errstate(over="ignore"):
        return int(slot["episodes"]), int(rng.derive(slot["seed"], slot["episodes"]))


class Stepper:
    """`count` environments' episodes of one game. Write `episodes.actions`, then `step`."""

    def __init__(self, game: Game, observation: str, count: int, limit: int, mode: int) -> None:
        self._made_with: tuple[Any, ...] = game, observation, count, limit, mode
        self.game, self.count, self._mode = game, count, mode
        self._sight, self._level = game.observation(observation), Level.of(game, limit)
        self._shape = (count, game.players, self._sight.size)
        self.slots = np.zeros(count, SLOT)
        # One more state, which stays blank, to clear the others with.
        self._bind(Episodes.blank(game, count)._replace(states=game.new_states(count + 1)))

    def _bind(self, run: Episodes, table: Array | None = None) -> None:
        """Step these episodes from now on, each on the level in its row of `table`, if given."""
        self.episodes, self.states = run, run.states[: self.count]
        game, solo = self.game, self.game.players == 1
        kind, bounds = game.actions.compiled()
        stepper = _stepper(
            _shared_level if table is None else _own_level, game.reset, self._sight.observe,
            one_step(game.step, solo), mask_updater(game.turn, game.legal), solo, kind, len(bounds),
            self._mode,
        )  # fmt: skip
        fixed = (self._level, table, bounds, run, self.slots)
        if not game.compiled:
            # Seeds are meant to wrap round.
            self._step = np.errstate(over="ignore")(partial(stepper.py_func, *fixed))  # type: ignore[attr-defined]
            return
        try:
            self._step = partial(compiled_for(stepper, *fixed, self.new_results(), True), *fixed)
        except Exception as error:
            raise game.explain(error, self.states) from None

    def episode(self, at: int) -> tuple[Any, Array]:
        """The game and the state in a slot."""
        return self.game, self.states[at]

    def masks(self) -> Array:
        """The legal moves, as a new array [slot, move], or [slot, seat, move] for several."""
        run, moves = self.episodes, len(self.game.actions.names)
        masks = np.ones((*run.alive.shape, moves), bool) if run.legal is None else run.legal.copy()
        return masks if self.game.players > 1 else masks[:, 0]

    def turns_and_masks(self) -> dict[str, Array]:
        """What `info` has of these, for each slot."""
        found = {}
        if self.game.turn:
            found["turn"] = self.episodes.turns.copy()
        if self.game.legal:
            found["action_mask"] = self.masks().view(np.int8)
        return found

    def new_results(self) -> Results:
        count, lasts = self.count, self._mode == SAME_STEP
        return Results(
            np.empty(self._shape, np.float32),
            np.empty(count),
            np.empty(count, np.bool_),
            np.empty(count, np.bool_),
            np.zeros(self._shape, np.float32) if lasts else None,
            self.game.new_states(count) if lasts else None,
        )

    def step(self, out: Results, acting: bool) -> Results:
        try:
            unfit = self._step(out, acting)
        except Exception as error:
            raise self.game.explain(error, self.states) from None
        if unfit >= 0:
            raise self.game.actions.refusal(self.episodes.actions[unfit].squeeze().tolist())
        return out

    def _arrays(self) -> list[Array]:
        return [array for array in (self.slots, *self.episodes) if array is not None]

    def save(self) -> list[Array]:
        return copy.deepcopy(self._arrays())

    def load(self, saved: list[Array]) -> None:
        for array, values in zip(self._arrays(), copy.deepcopy(saved), strict=True):
            array[...] = values

    __setstate__ = load

    def __reduce__(self) -> tuple[Any, ...]:
        """The kernel is bound to the arrays, so a copy must be made anew and then filled."""
        return type(self), self._made_with, self.save()
