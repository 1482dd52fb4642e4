"""The dense network that every bot and learner runs, in SIMD arithmetic.

Its weights are one float32 vector, which holds each layer in turn: the weights as
[input, neuron], then the biases.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from botcade.core.internals.memory import trailing_zeros
from botcade.core.internals.simd import (
    Vector,
    at_least,
    at_most,
    element,
    load_vector,
    multiply_add,
    store_vector,
)
from botcade.core.jit import inline, kernel, template
from botcade.core.types import Array, Kernel

BLOCK = 64  # neurons summed at once: about as many as vector registers hold
HELD = 16  # neurons: a layer no larger stays in registers for the next
SPARSE_FROM = 24  # inputs; from here on, finding the zeros costs less than multiplying by them
TANH_LIMIT = 4.97  # where the fraction in `tanh` reaches 1


def parameter_count(sizes: Sequence[int]) -> int:
    return sum((inputs + 1) * units for inputs, units in pairwise(sizes))


def layers_of(sizes: Sequence[int], vector: Array) -> list[Array]:
    """Views of each layer's weights[input, neuron], with the biases as their last row."""
    ends = np.cumsum([(inputs + 1) * units for inputs, units in pairwise(sizes)])
    parts = zip(np.split(vector, ends[:-1]), sizes[1:], strict=True)
    return [part.reshape(-1, units) for part, units in parts]


@inline
def tanh(x: Vector) -> Vector:
    """Lambert's continued fraction, cut off where it is within 0.0001 of tanh everywhere."""
    x = at_most(at_least(x, -TANH_LIMIT), TANH_LIMIT)
    square = x * x
    above = multiply_add(square, multiply_add(square, square + 378.0, 17325.0), 135135.0)
    below = multiply_add(square, multiply_add(square, 28.0, 3150.0), 62370.0)
    return x * above / multiply_add(square, below, 135135.0)


@template(inline)
def weighted_sums(
    inputs: int, units: int, width: int, held: bool, halved: bool = False, sparse: bool = False
) -> Kernel:
    """Sums `width` of a layer's `units`, from the one whose first weight is at `first`.

    Its inputs are fed[start:], which is a SIMD vector if they are `held`. A `halved` sum is kept in
    two parts that the processor overlaps, and a `sparse` one skips the inputs that are zero.
    """

    def sums(weights: Array, first: int, fed: Any, start: int) -> Vector:
        total = load_vector(weights, first + inputs * units, width)
        if sparse:
            # A bit for each input that is not zero: a test for each would be mispredicted.
            for base in range(0, inputs, 64):
                present = np.uint64(0)
                for bit in range(min(64, inputs - base)):
                    present |= np.uint64(fed[start + base + bit] != 0.0) << np.uint64(bit)
                while present:
                    index = base + np.int64(trailing_zeros(present))
                    present &= present - np.uint64(1)
                    row = load_vector(weights, first + index * units, width)
                    total = multiply_add(fed[np.uint64(start + index)], row, total)
            return total
        other = (element(fed, 0) if held else fed[start]) * load_vector(weights, first, width)
        for at in range(1 if halved else 0, inputs):
            row = load_vector(weights, first + at * units, width)
            total = multiply_add(element(fed, at) if held else fed[start + at], row, total)
            if halved:
                total, other = other, total
        return total + other if halved else total

    return sums


@inline
def _no_layers(weights: Array, values: Array) -> None:
    pass


@template(inline)
def forward_pass(sizes: tuple[int, ...], squash: bool) -> Kernel:
    """Fills `values`, which begins with the inputs, with each layer's neurons in turn.

    Hidden layers are tanh, and so is the last with `squash`.
    """
    earlier = forward_pass(sizes[:-1], True) if len(sizes) > 2 else _no_layers
    inputs, units = sizes[-2:]
    first, source, width = parameter_count(sizes[:-1]), sum(sizes[:-2]), min(units, BLOCK)
    sparse, held = len(sizes) == 2 and inputs >= SPARSE_FROM, len(sizes) > 2 and inputs <= HELD
    sums = weighted_sums(inputs, units, width, held, False, sparse)

    def forward(weights: Array, values: Array) -> Vector:
        fed = earlier(weights, values)
        for start in range(0, units, width):
            unit = min(start, units - width)  # the last block may overlap the one before
            if held:
                made = sums(weights, first + unit, fed, 0)
            else:
                made = sums(weights, first + unit, values, source)
            made = tanh(made) if squash else made
            store_vector(values, source + inputs + unit, made)
        return made

    return forward


@template(kernel)
def batched_forward_pass(sizes: tuple[int, ...]) -> Kernel:
    """`forward_pass` on each of values[example, :]."""
    forward = forward_pass(sizes, False)

    def forward_all(weights: Array, values: Array) -> None:
        for example in range(len(values)):
            forward(weights, values[example])

    return forward_all
