"""The `rng` that a compiled game's functions are given, with the habits of NumPy's `Generator`."""

import inspect
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import overload, overload_method, register_jitable

from botcade.core import rng
from botcade.core.jit import inline
from botcade.core.types import Array

_WIDEST = 2**32
_WHOLE, _NONE = (int, np.integer, types.Integer), (type(None), types.NoneType, types.Omitted)


@inline
def between(generator: Array, low: Any, high: Any) -> Any:
    if high <= low:
        raise ValueError("rng was asked to choose among nothing: high must be above low")
    if high - low >= _WIDEST:
        return low + np.int64(rng.bits(generator) % np.uint64(high - low))
    return low + rng.below(generator, high - low)


@inline
def _uniform(generator: Array, low: float, high: float) -> float:
    return low + (high - low) * rng.uniform(generator)


@inline
def _normal(generator: Array, mean: float, stdev: float) -> float:
    return mean + stdev * rng.normal(generator)


@register_jitable
def _weighted(chances: Any, generator: Array, count: int) -> int:
    total = 0.0
    for chance in chances:
        total += chance if chance >= 0 else np.inf
    if len(chances) != count or not abs(total - 1) < 1e-6:
        raise ValueError("p must have a chance for each option, and they must add up to 1")
    left = total * rng.uniform(generator)
    for place, chance in enumerate(chances):
        left -= chance
        if left < 0:
            return place
    return count - 1


def _by_kind(kinds: tuple[type, ...], if_so: Any, if_not: Any) -> Any:
    """One of two functions, by the type of the first argument; from Python and from kernels."""

    def plain(first: Any, *more: Any) -> Any:
        return (if_so if isinstance(first, kinds) else if_not)(first, *more)

    def compiled(first: Any, *more: Any) -> Any:
        return if_so if isinstance(first, kinds) else if_not

    compiled.__signature__ = inspect.signature(if_so)  # type: ignore[attr-defined]
    overload(plain, strict=False, jit_options={"forceinline": True})(compiled)
    return plain


def _one_or_many(draw: Any, dtype: type) -> Any:
    def one(size: Any, generator: Array, first: Any, second: Any) -> Any:
        return draw(generator, first, second)

    def many(size: Any, generator: Array, first: Any, second: Any) -> Any:
        numbers: Array = np.empty(size, dtype)
        for index in range(numbers.size):
            numbers.flat[index] = draw(generator, first, second)
        return numbers

    return _by_kind(_NONE, one, many)


# A row is a view, which a swap would overwrite.
_kept = _by_kind((np.ndarray, types.Array), lambda item: item.copy(), lambda item: item)
_integers = _one_or_many(between, np.int64)
_uniforms, _normals = _one_or_many(_uniform, np.float64), _one_or_many(_normal, np.float64)
_place = _by_kind(_NONE, lambda chances, generator, count: between(generator, 0, count), _weighted)
# A whole number stands for those below it.
_count = _by_kind(_WHOLE, lambda options: options, lambda options: len(options))
_option = _by_kind(_WHOLE, lambda options, at: at, lambda options, at: options[at])
_options = _by_kind(_WHOLE, lambda options, at: at, lambda options, at: np.asarray(options)[at])


class Random(NamedTuple):
    """Its state is part of the game's."""

    generator: Array

    def random(self, size: Any = None) -> Any:
        return _uniforms(size, self.generator, 0.0, 1.0)

    def uniform(self, low: float = 0.0, high: float = 1.0, size: Any = None) -> Any:
        return _uniforms(size, self.generator, low, high)

    def normal(self, loc: float = 0.0, scale: float = 1.0, size: Any = None) -> Any:
        return _normals(size, self.generator, loc, scale)

    def integers(self, low: int, high: int | None = None, size: Any = None) -> Any:
        """From `low` up to, but not including, `high`; or from 0 up to `low`."""
        if high is None:
            return _integers(size, self.generator, 0, low)
        return _integers(size, self.generator, low, high)

    def choice(self, options: Any, size: None = None, p: Any = None) -> Any:
        """One of a tuple, list or array, or a whole number below `options`."""
        if size is not None:
            raise ValueError("rng.choice picks one at a time; for several, use rng.permutation")
        return _option(options, _place(p, self.generator, _count(options)))

    def permutation(self, options: Any) -> Any:
        order = np.arange(_count(options))
        self.shuffle(order)
        return _options(options, order)

    def shuffle(self, items: Any) -> None:
        for last in range(len(items) - 1, 0, -1):
            other = rng.below(self.generator, last + 1)
            items[last], items[other] = items[other], _kept(items[last])


def _compile_method(method: Any) -> None:
    def choose(self: Any, *arguments: Any, **keywords: Any) -> Any:
        return method if self.instance_class is Random else None

    choose.__signature__ = inspect.signature(method)  # type: ignore[attr-defined]
    choose.__name__ = method.__name__  # for Numba's messages
    overload_method(types.NamedUniTuple, method.__name__, strict=False)(choose)


for _name in ("random", "uniform", "normal", "integers", "choice", "permutation", "shuffle"):
    _compile_method(getattr(Random, _name))
