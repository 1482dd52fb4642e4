"""Seeded random numbers for kernels: SplitMix64 (Steele, Lea and Flood, 2014).

A generator is a uint64 array of length one, so it can live in a state and be cloned with it.
"""

import enum
import math

import numpy as np

from botcade.core.errors import whole_number
from botcade.core.jit import helper, inline, kernel
from botcade.core.types import Array

# The field for a generator inside a structured dtype: ("rng", GENERATOR).
GENERATOR = np.dtype((np.uint64, (1,)))

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)


class Stream(enum.IntEnum):
    """Unrelated families of seeds, so that reported scores never come from training's seeds."""

    TRAINING = 1
    VALIDATION = 2
    EVALUATION = 3
    LEARNER = 4
    BOTS = 5


@inline
def _scramble(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * _MIX_1
    word = (word ^ (word >> np.uint64(27))) * _MIX_2
    return word ^ (word >> np.uint64(31))


@inline
def derive(seed: int | np.uint64, index: int) -> np.uint64:
    """The `index`th of an endless list of seeds that follows from `seed`."""
    return _scramble(_scramble(np.uint64(seed) + _GOLDEN) + np.uint64(index) * _GOLDEN)


@inline
def bits(rng: Array) -> np.uint64:
    rng[0] += _GOLDEN
    return _scramble(rng[0])


@inline
def scale(word: np.uint64, count: int) -> int:
    """Turn 64 random bits into a whole number from 0 to `count` - 1, for a count below 2**32."""
    return np.int64(((word >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32))  # type: ignore[return-value]


@inline
def below(rng: Array, count: int) -> int:
    return scale(bits(rng), count)


@inline
def uniform(rng: Array) -> float:
    """A number from 0 up to, but not including, 1."""
    return float(np.int64(bits(rng) >> np.uint64(11))) * 2.0**-53


def _ziggurat() -> Array:
    """Right edges of 256 layers of equal area under the bell curve (Marsaglia and Tsang, 2000)."""
    tail = 3.6541528853610088
    height = math.exp(-0.5 * tail * tail)
    area = tail * height + math.sqrt(math.pi / 2) * math.erfc(tail / math.sqrt(2))
    edges = [area / height, tail]
    while len(edges) < 256:
        edges.append(math.sqrt(-2 * math.log(area / edges[-1] + math.exp(-0.5 * edges[-1] ** 2))))
    return np.array([*edges, 0.0])


_EDGES = _ziggurat()
_HEIGHTS = np.exp(-0.5 * _EDGES**2)


@inline
def _ziggurat_point(rng: Array) -> tuple[int, float]:
    word = bits(rng)
    layer = int(np.int64(word & np.uint64(255)))
    return layer, float(np.int64(word) >> 11) * 2.0**-52 * _EDGES[layer]


@helper
def _normal_near_edge(rng: Array, layer: int, x: float) -> float:
    while abs(x) >= _EDGES[layer + 1]:
        if layer == 0:
            while True:
                beyond = -math.log(1.0 - uniform(rng)) / _EDGES[1]
                if -2.0 * math.log(1.0 - uniform(rng)) > beyond * beyond:
                    return math.copysign(_EDGES[1] + beyond, x)
        height = _HEIGHTS[layer] + uniform(rng) * (_HEIGHTS[layer + 1] - _HEIGHTS[layer])
        if height < math.exp(-0.5 * x * x):
            break
        layer, x = _ziggurat_point(rng)
    return x


@inline
def normal(rng: Array) -> float:
    """A standard normal number."""
    layer, x = _ziggurat_point(rng)
    if abs(x) < _EDGES[layer + 1]:
        return x
    return _normal_near_edge(rng, layer, x)


def check_seed(seed: object) -> int:
    return whole_number("seed", seed, 0, 2**64 - 1)


@kernel
def _fill_seeds(seed: np.uint64, stream: int, first: int, out: Array) -> None:
    for index in range(len(out)):
        out[index] = derive(derive(seed, stream), first + index)


def seeds(seed: int, stream: Stream, count: int, first: int = 0) -> Array:
    """`count` uint64 seeds of a stream, from its `first` on."""
    out = np.empty(count, np.uint64)
    _fill_seeds(np.uint64(seed), int(stream), first, out)
    return out
