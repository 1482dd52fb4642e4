"""The kernels of the game contract as plain functions, around an uncompiled game's own."""

import math
import struct
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from botcade.core.episodes import Episodes
from botcade.core.jit import holding_gil
from botcade.core.spaces import Actions
from botcade.core.types import Array, Kernel
from botcade.games.own.chance import playing
from botcade.games.own.names import parameters
from botcade.games.own.objects import Episode, Program
from botcade.games.own.rehearsal import wrong_result

_UNEVEN = "observe must always return as many numbers"
_BAD_OBSERVATION, _BAD_REWARD = (
    "one of its numbers is NaN or infinite",
    "its reward is NaN or infinite",
)


def interrupted(error: Exception) -> tuple[str, int] | None:
    """The user's function that an error came from, and its episode's steps so far."""
    found = None
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename == __file__ and "episode" in frame.f_locals:
            found = frame.f_code.co_name.removesuffix("_all"), frame.f_locals["episode"].steps
    return found


def resetter(own: Callable[..., Any], program: Program) -> Kernel:
    def reset(rules: Any, state: Array, seed: np.uint64) -> None:
        state[0] = episode = Episode(program, seed)
        playing.dice = episode.dice
        own(rules, episode.state, episode.dice)

    return reset


def observer(own: Callable[..., Any], size: int, players: int) -> Kernel:
    seats = [(0, ())] if players == 1 else [(seat, (seat,)) for seat in range(players)]

    def observe(rules: Any, state: Array, scratch: None, obs: Array) -> None:
        episode = state[0]
        playing.dice = episode.noise
        for seat, player in seats:
            values = own(rules, episode.state, *player)
            if len(values) != size:
                raise TypeError(_UNEVEN)
            obs[seat] = values
            if not math.isfinite(math.fsum(values)):
                raise ValueError(_BAD_OBSERVATION)

    return observe


def turn_taker(own: Callable[..., Any], players: int) -> Kernel:
    seats = range(players)

    def turn(rules: Any, state: Array) -> int:
        episode = state[0]
        mover = own(rules, episode.state)
        if mover not in seats:
            raise ValueError(
                f"turn must return a player's number, from 0 to {players - 1}, not {mover!r:.60}"
            )
        return int(mover)

    return turn


def move_checker(own: Callable[..., Any]) -> Kernel:
    seated = len(parameters(own)) == 4

    def legal(rules: Any, state: Array, seat: int, move: int) -> Any:
        episode = state[0]
        return own(rules, episode.state, move, seat) if seated else own(rules, episode.state, move)

    return legal


def masker(own: Callable[..., Any], turn: Kernel | None, moves: int) -> Kernel:
    seated = len(parameters(own)) == 4

    def legal(rules: Any, state: Array, scratch: None, mask: Array) -> None:
        episode = state[0]
        for seat in [turn(rules, state)] if turn else range(len(mask)):
            player = (seat,) * seated
            mask[seat] = [bool(own(rules, episode.state, move, *player)) for move in range(moves)]

    return legal


def stepper(own: Callable[..., Any], turn: Kernel | None, space: Actions, players: int) -> Kernel:
    number = int if space.kind == "choice" else float

    def action_of(actions: Array, seat: int) -> Any:
        return number(actions[seat, 0]) if space.width == 1 else actions[seat].copy()

    def step(
        rules: Any, state: Array, scratch: None, actions: Array, rewards: Array, alive: Array
    ) -> bool:
        episode = state[0]
        if players == 1 or turn:
            action = action_of(actions, turn(rules, state) if turn else 0)
        else:
            action = tuple(action_of(actions, seat) for seat in range(players))
        playing.dice = dice = episode.dice
        result = own(rules, episode.state, action, dice)
        try:
            reward, over = result
            if players == 1:
                rewards[0] = total = float(reward)
            else:
                rewards[:], total = np.reshape(reward, players), math.fsum(reward)
        except (TypeError, ValueError):
            raise wrong_result(result, players) from None
        if not math.isfinite(total):
            raise ValueError(_BAD_REWARD)
        episode.steps += 1
        return bool(over)

    return step


@holding_gil
def _hand_out(rows: Array, active: Array, obs: Array) -> int:
    """Copy the active episodes' rows. Returns an episode with a NaN or an infinity, or -1."""
    size = obs.shape[2]
    for index, number in enumerate(rows):
        obs[active[index // size], 0, index % size] = number
        if not math.isfinite(number):
            return int(active[index // size])
    return -1


def solo_observe_phase(own: Callable[..., Any], run: Episodes) -> Kernel:
    """`observer` for all the active episodes of a game for one, with far less overhead."""
    episodes, pack = run.states[:, 0].tolist, struct.Struct(f"{run.obs.shape[2]}d").pack

    def observe_all(rules: Any, scratch: None, views: Episodes, count: int) -> None:
        now, each, rows = vars(playing), episodes(), []
        for at in views.active[:count]:
            episode = each[at]
            now["dice"] = episode.noise
            try:
                rows.append(pack(*own(rules, episode.state)))
            except struct.error:
                raise TypeError(_UNEVEN) from None
        if (at := _hand_out(np.frombuffer(b"".join(rows)), run.active, run.obs)) >= 0:
            episode = each[at]
            raise ValueError(_BAD_OBSERVATION)

    return observe_all


def solo_step_phase(own: Callable[..., Any], space: Actions, run: Episodes) -> Kernel:
    """The same for `stepper`."""
    episodes, isfinite = run.states[:, 0].tolist, math.isfinite
    rewards, returns = run.rewards.reshape(-1).data, run.returns.reshape(-1).data
    kind = int if space.kind == "choice" else float
    numbers = run.actions[:, 0, 0] if space.width == 1 else run.actions[:, 0]

    def step_all(rules: Any, scratch: None, views: Episodes, count: int, until: int) -> int:
        now, each, active, steps, going = vars(playing), episodes(), views.active, views.steps, 0
        actions = numbers.astype(kind).data if space.width == 1 else numbers.copy()
        for at in active[:count]:
            episode = each[at]
            now["dice"] = dice = episode.dice
            result = own(rules, episode.state, actions[at], dice)
            try:
                rewards[at], over = result
            except (TypeError, ValueError):
                raise wrong_result(result, 1) from None
            if reward := rewards[at]:
                if not isfinite(reward):
                    raise ValueError(_BAD_REWARD)
                returns[at] += reward
            episode.steps += 1
            steps[at] = played = steps[at] + 1
            if over:
                views.done[at] = True
            elif played < until:
                active[going] = at
                going += 1
        return going

    return step_all
