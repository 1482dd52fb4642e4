"""A user's game that has no STATE, and so runs as ordinary Python."""

import pickle
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial, wraps
from itertools import zip_longest
from typing import Any, ClassVar

import numpy as np

from botcade.core.bot import Bot, keep_action
from botcade.core.errors import InputError
from botcade.core.types import Array, Kernel
from botcade.games.own import plain_kernels, rehearsal
from botcade.games.own.chance import Dice, global_random_state, playing, seeded_globally
from botcade.games.own.game import OwnGame, doing
from botcade.games.own.levels import named
from botcade.games.own.objects import Episode, Program
from botcade.games.own.source import blamed_on, explain


def _flattening(observe: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *given: rehearsal.flattened(observe(*given))


class PlainGame(OwnGame):
    program: ClassVar[Program]
    state_dtype = np.dtype(object)
    compiled = False  # known of the class, before there is a level to make a game with

    def _build(self, values: dict[str, Any]) -> Mapping[str, int]:
        self.rules = self.user_rules = named("rules", tuple(values))(**values)
        if not self.program.rehearsed:
            self._find_global_draws()
        sizes = self._rehearse(1 if self.program.rehearsed else rehearsal.STEPS)
        self.program.rehearsed = True

        self.reset = plain_kernels.resetter(self._seeded(self.hook("reset")), self.program)
        if self.hook("turn"):
            self.turn = plain_kernels.turn_taker(self.hook("turn"), self.players)
        if self.hook("legal"):
            self.allows = plain_kernels.move_checker(self.hook("legal"))
            self.legal = plain_kernels.masker(
                self.hook("legal"), self.turn, len(self.actions.names)
            )
        step = self._seeded(self.hook("step"))
        self.step = plain_kernels.stepper(step, self.turn, self.actions, self.players)
        if self.players == 1:
            vars(self.step)["phase"] = partial(plain_kernels.solo_step_phase, step, self.actions)
        return sizes

    def _seeded(self, function: Callable[..., Any]) -> Callable[..., Any]:
        if not self.program.draws_globally:
            return function

        @wraps(function)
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
        self._nested = [self.hook(name) for name in trials[0].nested]
        return trials[0].sizes

    def user_state(self, state: Array) -> Any:
        playing.dice = Dice.seeded(state[0].steps)  # for sparks that `draw` scatters
        return state[0].state

    def query(self, name: str) -> Kernel | None:
        own = self.hook(name)
        return own and (lambda rules, state: own(rules, state[0].state))

    def _observer(self, function: Callable[..., Any], size: int) -> Kernel:
        own = self._seeded(_flattening(function) if function in self._nested else function)
        observe = plain_kernels.observer(own, size, self.players)
        if self.players == 1 and self.legal is None:
            vars(observe)["phase"] = partial(plain_kernels.solo_observe_phase, own)
        return observe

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
        call = plain_kernels.interrupted(error)
        return explain(error, self.path, doing(*call) if call else "")

    def metrics(self, states: Array) -> dict[str, Array]:
        episodes = states[:, 0].tolist()
        with blamed_on(self.path):
            own = {
                name: np.array([getattr(episode.state, name) for episode in episodes], float)
                for name in self.constants.METRICS
            }
        return self._checked_metrics(np.array([episode.steps for episode in episodes]), own)
