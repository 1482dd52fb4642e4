"""The arrays of a batch of episodes, and the one loop that advances them.

The loop has three phases: observe, act and step. Each goes through the episodes that are listed
in `active[:count]`, so that the processor overlaps their work. For a game that is not compiled
the same code runs as Python, around a compiled `act` phase. An environment, whose actions come
from outside, takes `one_step` on the same arrays.
"""

from typing import Any, NamedTuple

import numpy as np

from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.jit import inline, kernel, linked, template
from botcade.core.spaces import is_legal
from botcade.core.types import Array, Kernel

# One episode alone waits on the latency of each step; the processor overlaps this many.
LOCKSTEP = 32
BAD_TURN = "turn must return the number of a player, from 0 to one less than the number of players"
NO_MOVE = (
    "a player has no legal move, but the game is not over; end it in step, or add a move that "
    "passes"
)


class Turn(NamedTuple):
    """All that a bot may look at when it acts."""

    obs: Array  # this player's observation
    legal: Any  # which moves are; None if all
    rng: Array  # this player's own generator
    earned: float  # this seat's rewards so far
    player: int
    rules: Any  # rules and state are for planners, which must not change them
    state: Any


class Episodes(NamedTuple):
    """The first axis is the episode and the second, if any, the seat. What is unused is None."""

    states: Array
    steps: Array
    actions: Array
    rewards: Array
    returns: Array
    alive: Array
    turns: Any = None  # the seat that acts now
    legal: Any = None
    # For the loop and its bots:
    done: Any = None
    active: Any = None  # the episodes that it is playing
    player_steps: Any = None
    brains: Any = None
    memory: Any = None
    generators: Any = None
    obs: Any = None

    @classmethod
    def blank(cls, game: Game, count: int) -> "Episodes":
        seats = count, game.players
        return cls(
            states=game.new_states(count),
            steps=np.zeros(count, np.int64),
            actions=np.zeros((*seats, game.actions.width)),
            rewards=np.zeros(seats),
            returns=np.zeros(seats),
            alive=np.ones(seats, np.bool_),
            turns=np.zeros(count, np.int64) if game.turn else None,
            legal=np.ones((*seats, len(game.actions.names)), np.bool_) if game.legal else None,
        )


@inline
def nothing(*arguments: Any) -> None:
    """Stands in for a phase or a kernel that is not needed."""


@inline
def checked_turn(seat: int, players: int) -> int:
    if not 0 <= seat < players:
        raise InputError(BAD_TURN)
    return seat


@inline
def refuse_move(legal: Any) -> None:
    if legal is not None:
        for allowed in legal:
            if allowed:
                raise InputError("a bot chose an illegal move")
    raise InputError(NO_MOVE)


@template(inline)
def observe_phase(
    observe: Kernel | None, turn: Kernel | None, legal: Kernel | None, every: int
) -> Kernel:
    observes, by_turns, masked = observe is not None, turn is not None, legal is not None
    always = every == 1 or by_turns or masked

    def observe_all(rules: Any, scratch: Any, run: Episodes, count: int) -> None:
        for place in range(count):
            at = run.active[place]
            if observes and (always or run.steps[at] % every == 0):
                observe(rules, run.states[at], scratch, run.obs[at])  # type: ignore[misc]
            if by_turns:
                seat = turn(rules, run.states[at])  # type: ignore[misc]
                run.turns[at] = checked_turn(seat, run.alive.shape[1])
            if masked:
                legal(rules, run.states[at], scratch, run.legal[at])  # type: ignore[misc]

    return observe_all


@template(linked)
def act_phase(act: Kernel, solo: bool, by_turns: bool, masked: bool) -> Kernel:
    def act_all(rules: Any, params: Any, run: Episodes, count: int) -> None:
        for place in range(count):
            at, acting = run.active[place], 0
            for seat in range(1 if solo else run.alive.shape[1]):
                memory, action = run.memory[at, seat], run.actions[at, seat]
                if not (solo or run.alive[at, seat]):
                    for index in range(len(memory)):
                        memory[index] = 0.0
                    continue
                if by_turns:  # noqa: SIM102 (Numba drops a branch only on a lone constant)
                    if run.turns[at] != seat:
                        continue
                legal = run.legal[at, seat] if masked else None
                turn = Turn(
                    run.obs[at, seat], legal, run.generators[at, seat], run.returns[at, seat],
                    seat, rules, run.states[at],
                )  # fmt: skip
                act(params, run.brains[at, seat], memory, turn, action)
                if not is_legal(legal, action[0]):
                    refuse_move(legal)
                acting += 1
            if not solo:
                run.player_steps[at] += acting

    return act_all


@template(inline)
def one_step(step: Kernel, solo: bool) -> Kernel:
    def step_one(rules: Any, scratch: Any, run: Episodes, at: int, state: Array) -> bool:
        rewards = run.rewards[at]
        over = step(rules, state, scratch, run.actions[at], rewards, run.alive[at])
        run.steps[at] += 1
        for seat in range(1 if solo else len(rewards)):
            run.returns[at, seat] += rewards[seat]
        return over

    return step_one


@template(inline)
def step_phase(step_one: Kernel) -> Kernel:
    def step_all(rules: Any, scratch: Any, run: Episodes, count: int, until: int) -> int:
        """Returns how many episodes stay active."""
        going = 0
        for place in range(count):
            at = run.active[place]
            if step_one(rules, scratch, run, at, run.states[at]):
                run.done[at] = True
            elif run.steps[at] < until:
                run.active[going] = at
                going += 1
        return going

    return step_all


def episode_loop(observe_all: Kernel, act_all: Kernel, step_all: Kernel) -> Kernel:
    def advance(rules: Any, params: Any, scratch: Any, run: Episodes, until: int) -> None:
        """Play each episode until it is done, or has had `until` steps."""
        count = waiting = 0
        while True:
            while count < len(run.active) and waiting < len(run.done):
                if not run.done[waiting] and run.steps[waiting] < until:
                    run.active[count] = waiting
                    count += 1
                waiting += 1
            if count == 0:
                return
            observe_all(rules, scratch, run, count)
            act_all(rules, params, run, count)
            count = step_all(rules, scratch, run, count, until)

    return advance


compiled_loop = template(kernel)(episode_loop)
