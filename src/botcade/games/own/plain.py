"""A user's game that has no STATE, and so runs as ordinary Python."""

import functools
import math
import pickle
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import zip_longest
from typing import Any, ClassVar

import numpy as np

from botcade.core.bot import Bot, keep_action
from botcade.core.errors import InputError
from botcade.core.spaces import Actions
from botcade.core.types import Array, Kernel
from botcade.games.own import rehearsal
from botcade.games.own.chance import Dice, global_random_state, playing, seeded_globally
from botcade.games.own.game import OwnGame, doing
from botcade.games.own.levels import named
from botcade.games.own.names import parameters
from botcade.games.own.objects import Episode, Program
from botcade.games.own.source import blamed_on, explain

_WRAPPERS = ("reset", "observe", "step", "turn", "legal")


class PlainGame(OwnGame):
    program: ClassVar[Program]
    state_dtype = np.dtype(object)

    def _build(self, values: dict[str, Any]) -> Mapping[str, int]:
        self.rules = self.user_rules = named("rules", tuple(values))(**values)
        if not self.program.rehearsed:
            self._find_global_draws()
        sizes = self._rehearse(1 if self.program.rehearsed else rehearsal.STEPS)
        self.program.rehearsed = True

        self.reset = _resetter(self._seeded(self.hook("reset")), self.program)
        if self.hook("turn"):
            self.turn = _turn_taker(self.hook("turn"), self.players)
        if self.hook("legal"):
            self.legal = _masker(self.hook("legal"), self.turn, len(self.actions.names))
        step = self._seeded(self.hook("step"))
        self.step = _stepper(step, self.turn, self.actions, self.players)
        return sizes

    def _seeded(self, function: Callable[..., Any]) -> Callable[..., Any]:
        if not self.program.draws_globally:
            return function

        @functools.wraps(function)
        def with_global_seed(*arguments: Any) -> Any:
            with seeded_globally(playing.dice.new_seed()):
                return function(*arguments)

        return with_global_seed

    def _trial(self) -> rehearsal.Rehearsal:
        functions = {name: self._seeded(own) for name, own in self.declared.functions.items()}
        return rehearsal.Rehearsal(self.declared, functions, self.rules, self._snapshot)

    def _snapshot(self, state: Any) -> bytes | None:
        episode = Episode(self.program, 0)
        episode.state = state
        with suppress(InputError):  # Only search and check need a state that can be copied.
            return episode.key()
        return None

    def _find_global_draws(self) -> None:
        episode = Episode(self.program, 0)
        playing.dice = episode.dice
        with seeded_globally(0):
            before = pickle.dumps(global_random_state())
            list(self._trial().play(episode.state, episode.dice))
            self.program.draws_globally |= pickle.dumps(global_random_state()) != before

    def _rehearse(self, steps: int) -> Mapping[str, int]:
        """Play one seed twice, by turns, as training plays many episodes side by side."""
        trials = [self._trial() for _ in range(2)]

        def play(trial: rehearsal.Rehearsal) -> Any:
            episode = Episode(self.program, 1)
            playing.dice = episode.dice
            for shown in trial.play(episode.state, episode.dice, steps):
                yield shown
                playing.dice = episode.dice

        for count, (first, second) in enumerate(zip_longest(*map(play, trials))):
            if first != second:
                raise InputError(
                    f"{self.path}: two episodes with the same seed and moves differ after "
                    f"{count // 2} step(s). Keep all that changes in `state`, not in a global or a "
                    "class attribute, and count steps in place of reading the clock"
                )
        return trials[0].sizes

    def user_state(self, state: Array) -> Any:
        playing.dice = Dice.seeded(state[0].steps)  # for sparks that `draw` scatters
        return state[0].state

    def query(self, name: str) -> Kernel | None:
        own = self.hook(name)
        return own and (lambda rules, state: own(rules, state[0].state))

    def _observer(self, function: Callable[..., Any], size: int) -> Kernel:
        return _observer(self._seeded(function), size, self.players)

    def _bot(self, function: Callable[..., Any]) -> Bot:
        own, actions = self._seeded(function), self.actions
        takes_dice, several = rehearsal.takes_dice(function, self.players), self.players > 1

        def plan(batch: Any) -> int:
            run, legal = batch.episodes, batch.legal()
            for at, seat in np.argwhere(batch.acting() & batch.planned_seats).tolist():
                if legal is not None and not legal[at, seat].any():
                    continue  # The loop says so.
                playing.dice = dice = Dice(run.generators[at, seat])
                episode, more = run.states[at, 0], (dice,) * takes_dice + (seat,) * several
                with blamed_on(self.path, doing(function.__name__, episode.steps)):
                    action = own(batch.game.rules, episode.state, *more)
                    if not rehearsal.is_action(actions, action):
                        raise ValueError(f"it must return {actions}, not {action!r:.60}")
                    if legal is not None and not legal[at, seat, int(action)]:
                        raise ValueError("it chose a move that is not legal")
                run.actions[at, seat] = actions.checked(action)[0]
            return 1

        return Bot(keep_action, 0, plan=plan)

    def explain(self, error: Exception, states: Array) -> Exception:
        place = ""
        for frame, _ in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_filename == __file__ and frame.f_code.co_name in _WRAPPERS:
                place = doing(frame.f_code.co_name, frame.f_locals["state"][0].steps)
        return explain(error, self.path, place)

    def metrics(self, states: Array) -> dict[str, Array]:
        episodes = states[:, 0].tolist()
        with blamed_on(self.path):
            own = {
                name: np.array([getattr(episode.state, name) for episode in episodes], float)
                for name in self.constants.METRICS
            }
        return self._checked_metrics(np.array([episode.steps for episode in episodes]), own)


def _resetter(own: Callable[..., Any], program: Program) -> Kernel:
    def reset(rules: Any, state: Array, seed: np.uint64) -> None:
        state[0] = episode = Episode(program, seed)
        playing.dice = episode.dice
        own(rules, episode.state, episode.dice)

    return reset


def _observer(own: Callable[..., Any], size: int, players: int) -> Kernel:
    seats = [(0, ())] if players == 1 else [(seat, (seat,)) for seat in range(players)]

    def observe(rules: Any, state: Array, scratch: None, obs: Array) -> None:
        episode = state[0]
        playing.dice = episode.noise
        for seat, player in seats:
            values = own(rules, episode.state, *player)
            if len(values) != size:
                raise TypeError("observe must always return as many numbers")
            obs[seat] = values
            if not math.isfinite(math.fsum(values)):
                raise ValueError("one of its numbers is NaN or infinite")

    return observe


def _turn_taker(own: Callable[..., Any], players: int) -> Kernel:
    seats = range(players)

    def turn(rules: Any, state: Array) -> int:
        mover = own(rules, state[0].state)
        if mover not in seats:
            raise ValueError(
                f"turn must return a player's number, from 0 to {players - 1}, not {mover!r:.60}"
            )
        return int(mover)

    return turn


def _masker(own: Callable[..., Any], turn: Kernel | None, moves: int) -> Kernel:
    seated = len(parameters(own)) == 4

    def legal(rules: Any, state: Array, scratch: None, mask: Array) -> None:
        position = state[0].state
        for seat in [turn(rules, state)] if turn else range(len(mask)):
            player = (seat,) * seated
            mask[seat] = [bool(own(rules, position, move, *player)) for move in range(moves)]

    return legal


def _stepper(own: Callable[..., Any], turn: Kernel | None, space: Actions, players: int) -> Kernel:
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
            raise rehearsal.wrong_result(result, players) from None
        if not math.isfinite(total):
            raise ValueError("its reward is NaN or infinite")
        episode.steps += 1
        return bool(over)

    return step
