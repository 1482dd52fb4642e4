"""Compiling a user's plain functions into the kernels of the game contract."""

import inspect
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numba import literal_unroll, types
from numba.extending import overload, overload_method, register_jitable

from botcade.core import rng
from botcade.core.cache import digest
from botcade.core.errors import InputError
from botcade.core.jit import Origin, template
from botcade.core.spaces import Actions
from botcade.core.types import Array, Kernel

# Unlike our own kernels, a user's may make arrays, and gets an error for a bad index.
_checked = register_jitable(_nrt=True, boundscheck=True, forceinline=True, error_model="numpy")
_STEADY_MODULES = {"botcade", "numba", "numpy", "pygame", *sys.stdlib_module_names}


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


def make_compilable(module: ModuleType, source: str) -> None:
    """Let kernels call every function of the file, and stamp them for the disk cache."""
    values, functions, cacheable = [], [], True
    for name, value in vars(module).items():
        home = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
        if inspect.isfunction(value) and home == module.__name__:
            functions.append(value)
        elif inspect.ismodule(value) or callable(value):
            # Code from the user's other files can change without this one changing.
            cacheable &= str(home).partition(".")[0] in {*_STEADY_MODULES, module.__name__, "None"}
        elif not name.startswith("__"):
            values.append(_contents(value))
    for function in functions:
        used = function.__code__.co_names
        if function.__name__ not in ("draw", "succeeded") and _uses_global_random(module, used):
            raise InputError(
                f"{module.__file__}, line {function.__code__.co_firstlineno}: {function.__name__} "
                "draws random numbers that no seed controls; use rng.uniform, rng.normal or "
                "rng.integers"
            )
        name = f"own.{digest(module.__file__)}.{function.__name__}"
        function.origin = Origin(name, digest(source, values) if cacheable else None)  # type: ignore[attr-defined]
        _checked(function)


def _uses_global_random(module: ModuleType, names: tuple[str, ...]) -> bool:
    for name in names:
        value = vars(module).get(name)
        home = (
            value.__name__
            if inspect.ismodule(value)
            else type(getattr(value, "__self__", None)).__module__
        )
        if (
            home == "random"
            or home.startswith("numpy.random")
            or (value is np and "random" in names)
        ):
            return True
    return False


def _contents(value: Any) -> Any:
    """A constant in a form whose repr leaves nothing out, as a long array's does."""
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype, value.tobytes()
    return [_contents(item) for item in value] if isinstance(value, tuple) else value


def explain(error: Exception, path: str) -> str:
    """The heart of one of Numba's long messages, and the user's line that it is about."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    place = re.search(rf'{re.escape(Path(path).name)}(?:", line | \()(\d+)', text)
    causes = re.findall(r"(?:Failed in nopython mode pipeline.*\n)+\s*(.+)", text)
    ours = [cause for cause in causes if "Function(<function" not in cause]
    cause = (ours or causes or text.strip().splitlines())[0]
    cause = re.sub(r"Record\(.*?;\d+;\w+\)", "the state or rules", cause)
    return (
        f"{path}{f', line {place[1]}' if place else ''}: cannot be compiled: {cause.strip():.200}. "
        "Game functions may use numbers, tuples, NumPy arrays, math and each other."
    )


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
        state[0]["_rng"][0] = seed
        own(rules[0], state[0], Random(state[0]["_rng"]))

    return reset


@template(_checked)
def observer(own: Kernel) -> Kernel:
    def observe(rules: Array, state: Array, scratch: Any, seen: Array) -> None:
        values = own(rules[0], state[0])
        if len(values) != seen.shape[1]:
            raise TypeError("observe must always return as many numbers")
        _store(values, seen[0])

    return observe


@template(_checked)
def stepper(own: Kernel, unpack: Kernel) -> Kernel:
    def step(
        rules: Array, state: Array, scratch: Any, actions: Array, rewards: Array, alive: Array
    ) -> bool:
        reward, over = own(rules[0], state[0], unpack(actions[0]), Random(state[0]["_rng"]))
        state[0]["_steps"] += 1
        rewards[0] = reward
        return bool(over)

    return step
