"""Episodes that someone else steps: the arrays and the kernel under every environment."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.game import Game
from botcade.core.jit import compiled_for, kernel, template
from botcade.core.spaces import first_unfit
from botcade.core.types import Array, Kernel

# What becomes of an episode that ends: nothing, a reset on the next step, or one at once.
KEEP, NEXT_STEP, SAME_STEP = range(3)

SLOT = np.dtype(
    [
        ("seed", np.uint64),  # from which each of its episodes' seeds follows
        ("episodes", np.int64),  # begun since it was seeded
        ("steps", np.int64),
        ("due", np.int64),  # whether it is waiting to be reset
    ]
)


class Results(NamedTuple):
    """What a step gives. Observations are [slot, player, feature]."""

    seen: Array
    rewards: Array  # the players' mean
    terminated: Array
    truncated: Array
    last_seen: Array  # with SAME_STEP, the observation and the state in which an episode ended
    last_states: Array


class Arrays(NamedTuple):
    slots: Array
    states: Array
    actions: Array
    rewards: Array
    alive: Array


@template(kernel)
def _stepper(
    reset: Kernel, observe: Kernel, step: Kernel, solo: bool, kind: int, width: int
) -> Kernel:
    def step_all(
        rules: Any,
        scratch: Any,
        bounds: Array,
        run: Arrays,
        limit: int,
        mode: int,
        out: Results,
        acting: bool,
    ) -> int:
        """Step each slot if `acting`, reset those that are due, and observe.

        If an action is not one, nothing is stepped and its row is returned; otherwise -1.
        """
        players = 1 if solo else run.alive.shape[1]
        count = np.uint64(len(run.slots))  # unsigned, so that no index needs a test for its sign
        for at in range(count if acting else np.uint64(0)):
            if first_unfit(kind, bounds, run.actions[at], players, width) >= 0:
                return np.int64(at)  # type: ignore[return-value]
        for at in range(count):
            slot, state = run.slots[at], run.states[at]
            total, over, cut_off, restart = 0.0, False, False, slot["due"] != 0
            if acting and not restart:
                over = step(rules, state, scratch, run.actions[at], run.rewards[at], run.alive[at])
                for player in range(players):
                    total += run.rewards[at, player]
                slot["steps"] += 1
                cut_off = slot["steps"] >= limit
                if over or cut_off:
                    slot["due"], restart = mode == NEXT_STEP, mode == SAME_STEP
                    if restart:
                        observe(rules, state, scratch, out.last_seen[at])
                        for index in range(len(state)):
                            out.last_states[at, index] = state[index]
            if restart:
                for index in range(len(state)):
                    state[index] = run.states[len(run.slots), index]
                for player in range(players):
                    run.alive[at, player] = True
                reset(rules, state, rng.derive(slot["seed"], slot["episodes"]))
                slot["episodes"] += 1
                slot["steps"] = slot["due"] = 0
            out.rewards[at] = total if solo else total / players
            out.terminated[at], out.truncated[at] = over, cut_off
            observe(rules, state, scratch, out.seen[at])
        return -1

    return step_all


def next_episode(slot: Any) -> tuple[int, int]:
    """The number and the seed of the episode that a slot will begin next."""
    with np.errstate(over="ignore"):
        return int(slot["episodes"]), int(rng.derive(slot["seed"], slot["episodes"]))


class Slots:
    """`count` episodes of one game. Write `actions`, then `run`."""

    def __init__(self, game: Game, observation: str, count: int, limit: int, mode: int) -> None:
        self.game, self.count, self._mode = game, count, mode
        sight = game.observation(observation)
        self._seen_shape = (count, game.players, sight.size)
        self.arrays = Arrays(
            slots=np.zeros(count, SLOT),
            states=game.new_states(count + 1),  # the last stays blank, to clear the others with
            actions=np.zeros((count, game.players, game.actions.width)),
            rewards=np.zeros((count, game.players)),
            alive=np.ones((count, game.players), np.bool_),
        )
        self.states = self.arrays.states[:count]
        kind, bounds = game.actions.compiled()
        fixed = (game.rules, game.new_scratch(), bounds, self.arrays, limit, mode)
        stepper = _stepper(
            game.reset, sight.observe, game.step, game.players == 1, kind, len(bounds)
        )
        # step(results, acting) returns what to pass to `refuse`.
        self.step = partial(compiled_for(stepper, *fixed, self.new_results(), True), *fixed)

    def new_results(self) -> Results:
        count, lasts = self.count, self.count if self._mode == SAME_STEP else 0
        return Results(
            np.empty(self._seen_shape, np.float32),
            np.empty(count),
            np.empty(count, np.bool_),
            np.empty(count, np.bool_),
            np.zeros((lasts, *self._seen_shape[1:]), np.float32),
            self.game.new_states(lasts),
        )

    def run(self, acting: bool) -> Results:
        """Results in new arrays."""
        out = self.new_results()
        self.refuse(self.step(out, acting))
        return out

    def refuse(self, row: int) -> None:
        if row >= 0:
            raise self.game.actions.refusal(self.arrays.actions[row].squeeze().tolist())
