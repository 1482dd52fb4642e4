"""Random numbers for a game in ordinary Python, such that the episode's seed decides them all.

Swapping the state of `random` for every step would cost more than most steps do. So the user's
modules are given stand-ins for `random` and `numpy.random`, which draw from the dice of whichever
episode is being played.
"""

import random
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy as np

from botcade.core import rng
from botcade.core.jit import holding_gil
from botcade.core.types import Array
from botcade.games.own.dice import between

_GLOBAL = threading.RLock()


@holding_gil
def _uniform(generator: Array) -> float:
    return rng.uniform(generator)


@holding_gil
def _between(generator: Array, low: int, high: int) -> int:
    return between(generator, low, high)


@holding_gil
def _normal(generator: Array) -> float:
    return rng.normal(generator)


class Dice:
    """An uncompiled game's `rng`: a compiled game's numbers, and all else that `Generator` has."""

    __slots__ = ("generator",)

    def __init__(self, generator: Array) -> None:
        self.generator = generator

    @classmethod
    def seeded(cls, seed: Any) -> "Dice":
        return cls(np.array([seed], np.uint64))

    def random(self, *more: Any, **named: Any) -> Any:
        return self._numpy().random(*more, **named) if more or named else _uniform(self.generator)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        if size is None and np.isscalar(low) and np.isscalar(high):
            return low + (high - low) * _uniform(self.generator)  # type: ignore[operator]
        return self._numpy().uniform(low, high, size)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        if size is None and np.isscalar(loc) and np.isscalar(scale):
            return loc + scale * _normal(self.generator)  # type: ignore[operator]
        return self._numpy().normal(loc, scale, size)

    def integers(self, low: Any, high: Any = None, *more: Any, **named: Any) -> Any:
        low, high = (0, low) if high is None else (low, high)
        if more or named or not (np.isscalar(low) and np.isscalar(high)):
            return self._numpy().integers(low, high, *more, **named)
        return _between(self.generator, int(low), int(high))  # type: ignore[arg-type]

    def choice(self, options: Any, *more: Any, **named: Any) -> Any:
        if more or named:
            return self._numpy().choice(options, *more, **named)
        if isinstance(options, int | np.integer):
            return self.integers(options)
        return options[_between(self.generator, 0, len(options))]

    def shuffle(self, items: Any) -> None:
        order = list(range(len(items)))
        for last in range(len(items) - 1, 0, -1):
            other = _between(self.generator, 0, last + 1)
            order[last], order[other] = order[other], order[last]
        shuffled = items[order] if isinstance(items, np.ndarray) else [items[at] for at in order]
        for at, item in enumerate(shuffled):
            items[at] = item

    def new_seed(self) -> int:
        return _between(self.generator, 0, 2**32 - 1)

    def _numpy(self) -> np.random.Generator:
        return np.random.default_rng([self.new_seed(), self.new_seed()])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.random.Generator, name):
            raise AttributeError(f"rng has no {name}; it has the methods of NumPy's Generator")
        return getattr(self._numpy(), name)


class _Playing(threading.local):
    """The dice that the stand-ins draw from, on this thread."""

    def __init__(self) -> None:
        self.dice = Dice.seeded(0)
        self.legacy = np.random.RandomState(0)


playing = _Playing()


def _seed(value: Any = None, *more: Any) -> None:
    """A game that seeds itself with a value asks for the same numbers every time."""
    if value is not None:
        playing.dice.generator[0] = zlib.crc32(repr(value).encode())


class _Random(random.Random):
    def random(self) -> float:
        return _uniform(playing.dice.generator)

    def getrandbits(self, count: int) -> int:
        if count < 32:
            return _between(playing.dice.generator, 0, 1 << count)
        return self.getrandbits(count - 31) << 31 | self.getrandbits(31)

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        """`Random`'s own keeps a number for the next call, which may be another episode's."""
        return mu + sigma * _normal(playing.dice.generator)

    def seed(self, a: Any = None, version: int = 2) -> None:
        _seed(a)


def _legacy(name: str) -> Callable[..., Any]:
    def draw(*arguments: Any, **named: Any) -> Any:
        playing.legacy.seed(playing.dice.new_seed())
        return getattr(playing.legacy, name)(*arguments, **named)

    return draw


def _seeded_by_default(make: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda seed=None: make(playing.dice.new_seed() if seed is None else seed)


def _module_like(real: ModuleType, changes: dict[str, Any]) -> ModuleType:
    module = ModuleType(real.__name__)
    vars(module).update(vars(real), __getattr__=lambda name: getattr(real, name), **changes)
    return module


class _Forwarding:
    """Stands in for a generator that a module keeps for all its episodes."""

    def __getattr__(self, name: str) -> Any:
        return getattr(playing.dice, name)


def _stand_ins() -> dict[int, Any]:
    """By the id of what each stands in for."""
    ours = _Random()
    standard = {name: getattr(ours, name) for name in random.__all__ if hasattr(ours, name)}
    legacy = {name: _legacy(name) for name in dir(np.random.RandomState) if name[0] != "_"}
    legacy = {name: draw for name, draw in legacy.items() if hasattr(np.random, name)}
    legacy |= {"seed": _seed, "default_rng": _seeded_by_default(np.random.default_rng)}
    standard["Random"] = _seeded_by_default(random.Random)
    numpy_random = _module_like(np.random, legacy)
    return {
        **{id(getattr(random, name)): function for name, function in standard.items()},
        **{id(getattr(np.random, name)): function for name, function in legacy.items()},
        id(random): _module_like(random, standard),
        id(np.random): numpy_random,
        id(np): _module_like(np, {"random": numpy_random}),
    }


def take_over_randomness(modules: list[ModuleType]) -> None:
    stand_ins = _stand_ins()
    kinds = {
        random.Random: stand_ins[id(random)],
        np.random.RandomState: stand_ins[id(np.random)],
        np.random.Generator: _Forwarding(),
    }
    for module in modules:
        for name, value in vars(module).items():
            vars(module)[name] = stand_ins.get(id(value), kinds.get(type(value), value))


def global_random_state() -> tuple[Any, Any]:
    return random.getstate(), np.random.get_state()


@contextmanager
def seeded_globally(seed: int) -> Iterator[None]:
    """The slow way, for code that no stand-in reaches, such as a library's."""
    with _GLOBAL:
        standard, legacy = global_random_state()
        random.seed(seed)
        np.random.seed(seed)
        try:
            yield
        finally:
            random.setstate(standard)
            np.random.set_state(legacy)
