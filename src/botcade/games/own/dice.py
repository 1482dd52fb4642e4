"""The `rng` that a compiled game's functions are given, with the habits of NumPy's `Generator`."""

import inspect
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload, overload_method

from botcade.core import rng
from botcade.core.jit import inline
from botcade.core.types import Array

_WIDEST = 2**32


@inline
def between(generator: Array, low: Any, high: Any) -> Any:
    if high <= low:
        raise ValueError("rng was asked to choose among nothing: high must be above low")
    if high - low >= _WIDEST:
        return low + np.int64(rng.bits(generator) % np.uint64(high - low))
    return low + rng.below(generator, high - low)


def _option(options: Any, generator: Array) -> Any:
    if isinstance(options, int | np.integer):
        return between(generator, 0, options)
    return options[between(generator, 0, len(options))]


@overload(_option)
def _option_compiled(options, generator):  # type: ignore[no-untyped-def]
    if isinstance(options, types.Integer):
        return lambda options, generator: between(generator, 0, options)
    return lambda options, generator: options[between(generator, 0, len(options))]


class Random(NamedTuple):
    """Its state is part of the game's."""

    generator: Array

    def random(self) -> float:
        return rng.uniform(self.generator)

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        return low + (high - low) * rng.uniform(self.generator)

    def normal(self, mean: float = 0.0, stdev: float = 1.0) -> float:
        return mean + stdev * rng.normal(self.generator)

    def integers(self, low: int, high: int | None = None) -> int:
        """From `low` up to, but not including, `high`; or from 0 up to `low`."""
        if high is None:
            return between(self.generator, 0, low)
        return between(self.generator, low, high)

    def choice(self, options: Any) -> Any:
        """One of a tuple, list or array, or a whole number below `options`."""
        return _option(options, self.generator)

    def shuffle(self, items: Any) -> None:
        for last in range(len(items) - 1, 0, -1):
            other = rng.below(self.generator, last + 1)
            items[last], items[other] = items[other], items[last]


def _compile_method(method: Any) -> None:
    def choose(self: Any, *arguments: Any, **keywords: Any) -> Any:
        return method if self.instance_class is Random else None

    choose.__signature__ = inspect.signature(method)  # type: ignore[attr-defined]
    overload_method(types.NamedUniTuple, method.__name__, strict=False)(choose)


for _name in ("random", "uniform", "normal", "integers", "choice", "shuffle"):
    _compile_method(getattr(Random, _name))
