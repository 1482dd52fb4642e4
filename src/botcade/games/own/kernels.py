"""Compiling a user's plain functions into the kernels of the game contract.

A compiled game's `rules` are a pair: its starting state, and the values of the user's `rules`.
"""

import functools
import math
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from botcade.core.cache import digest, source_stamp
from botcade.core.episodes import Turn
from botcade.core.internals import compiling
from botcade.core.internals.memory import borrowed
from botcade.core.jit import Origin, linked, template
from botcade.core.spaces import Actions, is_legal
from botcade.core.types import Array, Kernel
from botcade.games.own.dice import Random
from botcade.games.own.filling import store
from botcade.games.own.functions import cache_stamp, copied
from botcade.games.own.levels import named
from botcade.games.own.rewriting import MOST_TURNS_COMPILED
from botcade.games.own.state import array_fields

# Unlike our own kernels, a user's may make arrays, and a bad index or a division by zero raises.
_CHECKS = compiling.options(counts_references=True, boundscheck=True, error_model="python")
_checked = register_jitable(forceinline=True, **_CHECKS)
_glue = register_jitable(forceinline=True, **compiling.options(counts_references=True))
# An edit to one function leaves the others' kernels as they were.
_kept = functools.partial(linked, counts_references=True)
# What a state's `_running` stands for.
RUNNING = ("", "reset", "observe", "step", "turn", "legal", "a bot")
_RESET, _OBSERVE, _STEP, _TURN, _LEGAL, _BOT = range(1, len(RUNNING))
_compilable: dict[Any, Kernel] = {}


def compilable(function: Any, state: np.dtype[Any], rules: object) -> Kernel:
    """A copy of a user's function for kernels to call; the same one while nothing in it changes.

    It will be compiled for this state, and for rules with these names.
    """
    code = getattr(function, "py_func", function).__code__
    stamp = digest(cache_stamp(function), state.descr, rules, source_stamp(Path(__file__)))

    def prepare(copy: FunctionType, was_jitted: bool) -> Any:
        name = f"own.{digest(code.co_filename)}.{copy.__name__}"
        copy.origin = Origin(name, stamp)  # type: ignore[attr-defined]
        # Symbols in machine code are named after this, and must differ between versions.
        copy.__qualname__ = f"{copy.__name__}_{stamp}"
        return numba.njit(**_CHECKS)(copy) if was_jitted else _checked(copy)

    key = stamp, code.co_filename, code.co_firstlineno
    if key not in _compilable:
        _compilable[key] = copied(function, array_fields(state), MOST_TURNS_COMPILED, prepare)
    return _compilable[key]


@template(_glue)
def rules_reader(names: tuple[str, ...], level_parts: tuple[str, ...]) -> Kernel:
    """The classes stay out of kernels' signatures, which must be the same in the next process."""
    kind, level, has_parts = named("rules", names), named("level", level_parts), bool(level_parts)

    def read(rules: Any) -> Any:
        values = rules[1]
        return kind(*values[:-1], level(*values[-1])) if has_parts else kind(*values)

    return read


@_glue
def _move(action: Array) -> Any:
    return np.int64(action[0])


@_glue
def _number(action: Array) -> Any:
    return action[0]


@_glue
def _numbers(action: Array) -> Any:
    return action


def unpacker(actions: Actions) -> Kernel:
    """From a row of floats to the action that a user's step is given."""
    return _move if actions.kind == "choice" else _number if actions.width == 1 else _numbers


@template(_glue)
def each_action(unpack: Kernel, first: int, end: int) -> Kernel:
    """A tuple of the actions of these seats."""
    middle = (first + end) // 2
    if end - first == 1:
        return lambda actions: (unpack(actions[first]),)
    before, after = each_action(unpack, first, middle), each_action(unpack, middle, end)
    return lambda actions: before(actions) + after(actions)


@_glue
def _all_finite(numbers: Array) -> bool:
    finite = True
    for index in range(len(numbers)):
        finite &= math.isfinite(numbers[index])
    return finite


@template(_kept)
def resetter(own: Kernel, read: Kernel) -> Kernel:
    def reset(rules: Any, state: Array, seed: np.uint64) -> None:
        rules, state = borrowed((rules, state))
        state[0] = rules[0][0]
        state[0]["_rng"][0], state[0]["_running"] = seed, _RESET
        own(read(rules), state[0], Random(state[0]["_rng"]))
        state[0]["_running"] = 0

    return reset


@template(_kept)
def observer(own: Kernel, read: Kernel, players: int) -> Kernel:
    solo = players == 1

    def observe(rules: Any, state: Array, scratch: Any, obs: Array) -> None:
        rules, state, obs = borrowed((rules, state, obs))
        state[0]["_running"] = _OBSERVE
        for seat in range(players):
            values = own(read(rules), state[0]) if solo else own(read(rules), state[0], seat)
            if not store(values, obs[seat]):
                raise TypeError("observe must always return as many numbers")
            if not _all_finite(obs[seat]):
                raise ValueError("one of its numbers is NaN or infinite")
        state[0]["_running"] = 0

    return observe


@template(_glue)
def query(own: Kernel, read: Kernel) -> Kernel:
    def ask(rules: Any, state: Array) -> Any:
        rules, state = borrowed((rules, state))
        return own(read(rules), state[0])

    return ask


@template(_glue)
def turn_taker(own: Kernel, read: Kernel, players: int) -> Kernel:
    message = f"turn must return a player's number, from 0 to {players - 1}"

    def turn(rules: Any, state: Array) -> Any:
        rules, state = borrowed((rules, state))
        state[0]["_running"] = _TURN
        mover = own(read(rules), state[0])
        if not (0 <= mover < players and mover == np.int64(mover)):
            raise ValueError(message)
        state[0]["_running"] = 0
        return np.int64(mover)

    return turn


@template(_glue)
def move_checker(own: Kernel, read: Kernel, seated: bool) -> Kernel:
    def allows(rules: Any, state: Array, seat: int, move: int) -> bool:
        rules, state = borrowed((rules, state))
        state[0]["_running"] = _LEGAL
        if seated:
            allowed = bool(own(read(rules), state[0], move, seat))
        else:
            allowed = bool(own(read(rules), state[0], move))
        state[0]["_running"] = 0
        return allowed

    return allows


@template(_kept)
def masker(allows: Kernel, turn: Kernel | None, moves: int) -> Kernel:
    by_turns = turn is not None

    def legal(rules: Any, state: Array, scratch: Any, mask: Array) -> None:
        rules, state, mask = borrowed((rules, state, mask))
        first = turn(rules, state) if by_turns else 0  # type: ignore[misc]
        for seat in range(first, first + 1 if by_turns else len(mask)):
            for move in range(moves):
                mask[seat, move] = allows(rules, state, seat, move)

    return legal


@template(_kept)
def stepper(own: Kernel, read: Kernel, turn: Kernel | None, unpack: Kernel, players: int) -> Kernel:
    by_turns, at_once = turn is not None, turn is None and players > 1
    together = each_action(unpack, 0, players) if at_once else None
    message = f"step must return {players} reward(s), one for each player"

    def step(
        rules: Any, state: Array, scratch: Any, actions: Array, rewards: Array, alive: Array
    ) -> bool:
        rules, state, actions, rewards = borrowed((rules, state, actions, rewards))
        mover = turn(rules, state) if by_turns else 0  # type: ignore[misc]
        action = together(actions) if at_once else unpack(actions[mover])  # type: ignore[misc]
        state[0]["_running"] = _STEP
        reward, over = own(read(rules), state[0], action, Random(state[0]["_rng"]))
        if not store(reward, rewards[:players]):
            raise TypeError(message)
        if not _all_finite(rewards[:players]):
            raise ValueError("its reward is NaN or infinite")
        state[0]["_steps"] += 1
        state[0]["_running"] = 0
        return bool(over)

    return step


@template(_kept)
def actor(own: Kernel, read: Kernel, solo: bool, takes_dice: bool, whole: bool) -> Kernel:
    """A hand-written bot's `act`. Its parameters are the bounds of an action."""

    def act(bounds: Array, brain: int, memory: Array, turn: Turn, action: Array) -> None:
        bounds, turn, action = borrowed((bounds, turn, action))
        rules, state, dice = read(turn.rules), turn.state[0], Random(turn.rng)
        state["_running"] = _BOT
        if takes_dice:
            chosen = own(rules, state, dice) if solo else own(rules, state, dice, turn.player)
        else:
            chosen = own(rules, state) if solo else own(rules, state, turn.player)
        fits = store(chosen, action)
        for index in range(len(action)):
            number = action[index]
            action[index] = min(max(number, bounds[index, 0]), bounds[index, 1])
            fits &= number == np.floor(action[index]) if whole else not math.isnan(number)
        if not fits:
            raise ValueError("what it returned is not one of ACTIONS")
        if not is_legal(turn.legal, action[0]):
            raise ValueError("it chose a move that is not legal, or had none to choose")
        state["_running"] = 0

    return act
