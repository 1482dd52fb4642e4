"""Compiling a user's plain functions into the kernels of the game contract."""

import inspect
import math
from types import FunctionType
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import literal_unroll, types
from numba.extending import overload, overload_method, register_jitable

from botcade.core import internals, rng
from botcade.core.cache import digest
from botcade.core.jit import Origin, template
from botcade.core.spaces import Actions
from botcade.core.types import Array, Kernel
from botcade.games.own.functions import cache_stamp, copied

# Unlike our own kernels, a user's may make arrays, and a bad index or a division by zero raises.
_CHECKS = internals.options(counts_references=True, boundscheck=True, error_model="python")
_checked = register_jitable(forceinline=True, **_CHECKS)
# A state's own fields. `_running` is the function that was called and has not returned, if any.
BOOKKEEPING = [("_rng", rng.GENERATOR), ("_steps", np.int64), ("_running", np.int64)]
FUNCTIONS = ("", "reset", "observe", "step")
_RESET, _OBSERVE, _STEP = 1, 2, 3
_compilable: dict[Any, Kernel] = {}


class Random(NamedTuple):
    """The `rng` that a user's functions are given. Its state is part of the game's."""

    generator: Array

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        return low + (high - low) * rng.uniform(self.generator)

    def normal(self, mean: float = 0.0, stdev: float = 1.0) -> float:
        return mean + stdev * rng.normal(self.generator)

    def integers(self, low: int, high: int) -> int:
        """From `low` up to, but not including, `high`."""
        return low + rng.below(self.generator, high - low)


def _compile_method(method: Any) -> None:
    def choose(self: Any, *arguments: Any) -> Any:
        return method if self.instance_class is Random else None

    choose.__signature__ = inspect.signature(method)  # type: ignore[attr-defined]
    overload_method(types.NamedUniTuple, method.__name__, strict=False)(choose)


for _method in (Random.uniform, Random.normal, Random.integers):
    _compile_method(_method)


@overload(float)
def _float_of_truth(value):  # type: ignore[no-untyped-def]
    """Numba lacks `float(True)`, which is how people write a reward."""
    return (lambda value: 1.0 * value) if isinstance(value, types.Boolean) else None


def compilable(function: Any) -> Kernel:
    """A copy of a user's function for kernels to call; the same one while nothing in it changes."""
    code, stamp = getattr(function, "py_func", function).__code__, cache_stamp(function)

    def prepare(copy: FunctionType, was_jitted: bool) -> Any:
        name = f"own.{digest(code.co_filename)}.{copy.__name__}"
        copy.origin = Origin(name, stamp)  # type: ignore[attr-defined]
        # Symbols in machine code are named after this, and must differ between versions.
        copy.__qualname__ = f"{copy.__name__}_{stamp}"
        return numba.njit(**_CHECKS)(copy) if was_jitted else _checked(copy)

    key = stamp, code.co_filename, code.co_firstlineno
    if key not in _compilable:
        _compilable[key] = copied(function, prepare)
    return _compilable[key]


@_checked
def _move(action: Array) -> Any:
    return np.int64(action[0])


@_checked
def _number(action: Array) -> Any:
    return action[0]


@_checked
def _numbers(action: Array) -> Any:
    return action


def unpacker(actions: Actions) -> Kernel:
    """From a row of floats to the action that a user's step is given."""
    return _move if actions.kind == "choice" else _number if actions.width == 1 else _numbers


def _store(values: Any, out: Array) -> None:
    raise NotImplementedError


@overload(_store, jit_options={"forceinline": True})
def _store_compiled(values, out):  # type: ignore[no-untyped-def]
    def mixed(values, out):  # type: ignore[no-untyped-def]
        at = 0
        for value in literal_unroll(values):
            out[at] = value
            at += 1  # noqa: SIM113

    def alike(values, out):  # type: ignore[no-untyped-def]
        for at in range(len(out)):
            out[at] = values[at]

    return mixed if isinstance(values, types.Tuple) else alike


@template(_checked)
def resetter(own: Kernel) -> Kernel:
    def reset(rules: Array, state: Array, seed: np.uint64) -> None:
        state[0]["_rng"][0], state[0]["_running"] = seed, _RESET
        own(rules[0], state[0], Random(state[0]["_rng"]))
        state[0]["_running"] = 0

    return reset


@template(_checked)
def observer(own: Kernel) -> Kernel:
    def observe(rules: Array, state: Array, scratch: Any, obs: Array) -> None:
        state[0]["_running"] = _OBSERVE
        values = own(rules[0], state[0])
        if len(values) != obs.shape[1]:
            raise TypeError("observe must always return as many numbers")
        _store(values, obs[0])
        total = 0.0
        for index in range(len(values)):
            total += obs[0, index]
        if not math.isfinite(total):
            raise ValueError("one of its numbers is NaN or infinite")
        state[0]["_running"] = 0

    return observe


@template(_checked)
def stepper(own: Kernel, unpack: Kernel) -> Kernel:
    def step(
        rules: Array, state: Array, scratch: Any, actions: Array, rewards: Array, alive: Array
    ) -> bool:
        state[0]["_running"] = _STEP
        reward, over = own(rules[0], state[0], unpack(actions[0]), Random(state[0]["_rng"]))
        rewards[0] = reward
        if not math.isfinite(rewards[0]):
            raise ValueError("its reward is NaN or infinite")
        state[0]["_steps"] += 1
        state[0]["_running"] = 0
        return bool(over)

    return step
