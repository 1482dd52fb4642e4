"""A user's game that has a STATE, and so is compiled."""

import functools
import pickle
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from botcade.core.bot import Bot
from botcade.core.types import Array, Kernel
from botcade.games.own import kernels, rehearsal
from botcade.games.own.dice import Random
from botcade.games.own.functions import copied
from botcade.games.own.game import OwnGame, doing
from botcade.games.own.levels import named
from botcade.games.own.names import parameters
from botcade.games.own.rewriting import MOST_TURNS_IN_PYTHON
from botcade.games.own.source import explain
from botcade.games.own.state import Fields, array_fields, widened


class CompiledGame(OwnGame):
    starting_state: ClassVar[Array]
    kernels_made: ClassVar[dict[Any, Kernel]]  # by the user's function, for all levels

    def _build(self, values: dict[str, Any]) -> Mapping[str, int]:
        values = values or {"unset": 0}  # Numba has no empty named tuple.
        self.state_dtype = self.starting_state.dtype
        plain = (tuple(it) if isinstance(it, tuple) else it for it in values.values())
        self.rules, self._values = (self.starting_state, tuple(plain)), values
        self._names = tuple(values), getattr(values.get("level"), "_fields", ())
        self._read = kernels.rules_reader(*self._names)
        sizes = self._rehearse()

        read, players, legal = self._read, self.players, self.hook("legal")
        self.reset = kernels.resetter(self._compilable(self.hook("reset")), read)
        if self.hook("turn"):
            self.turn = kernels.turn_taker(self._compilable(self.hook("turn")), read, players)
        if legal:
            moves, seated = len(self.actions.names), len(parameters(legal)) == 4
            self.allows = kernels.move_checker(self._compilable(legal), read, seated)
            self.legal = kernels.masker(self.allows, self.turn, moves)
        step, unpack = self._compilable(self.hook("step")), kernels.unpacker(self.actions)
        self.step = kernels.stepper(step, read, self.turn, unpack, players)
        return sizes

    def _compilable(self, function: Callable[..., Any]) -> Kernel:
        if function not in self.kernels_made:
            made = kernels.compilable(function, self.state_dtype, self._names)
            self.kernels_made[function] = made
        return self.kernels_made[function]

    def _rehearse(self) -> Mapping[str, int]:
        """At length for the first level; the others need only their sizes."""
        steps = 1 if self.kernels_made else rehearsal.STEPS
        arrays = array_fields(self.state_dtype)
        functions = {
            name: copied(function, arrays, MOST_TURNS_IN_PYTHON, lambda copy, was_jitted: copy)
            for name, function in self.declared.functions.items()
            if name.partition("_")[0] in rehearsal.CALLED
        }
        trial = rehearsal.Rehearsal(
            self.declared, functions, self.user_rules, lambda state: pickle.dumps(vars(state))
        )
        with np.errstate(all="ignore"):
            list(trial.play(Fields(self.starting_state[0]), Random(np.zeros(1, np.uint64)), steps))
        return trial.sizes

    @functools.cached_property
    def user_rules(self) -> Any:
        return _for_python(named("rules", tuple(self._values))(**self._values))

    def user_state(self, state: Array) -> Fields:
        return Fields(state[0])

    def _observer(self, function: Callable[..., Any], size: int) -> Kernel:
        return kernels.observer(self._compilable(function), self._read, self.players)

    def query(self, name: str) -> Kernel | None:
        function = self.hook(name)
        return function and kernels.query(self._compilable(function), self._read)

    def _bot(self, function: Callable[..., Any]) -> Bot:
        solo, whole = self.players == 1, self.actions.kind != "continuous"
        takes_dice = rehearsal.takes_dice(function, self.players)
        act = kernels.actor(self._compilable(function), self._read, solo, takes_dice, whole)
        return Bot(act, self.actions.compiled()[1])

    def explain(self, error: Exception, states: Array) -> Exception:
        place = ""
        for state in states[states["_running"] > 0][:1]:
            place = doing(kernels.RUNNING[state["_running"]], state["_steps"])
        states["_running"] = 0
        return explain(error, self.path, place)

    def metrics(self, states: Array) -> dict[str, Array]:
        own = {name: widened(states[name][:, 0]) for name in self.constants.METRICS}
        return self._checked_metrics(states["_steps"][:, 0], own)


def _for_python(rules: Any) -> Any:
    if isinstance(rules, tuple):
        return type(rules)(*map(_for_python, rules))
    if isinstance(rules, np.ndarray):
        rules = widened(rules)
        rules.flags.writeable = False
    return rules
