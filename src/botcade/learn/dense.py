"""Networks of fixed topology: dense tanh layers of any sizes."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Annotated, Any, Self

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from pydantic import BeforeValidator, Field

from botcade.core.bot import Bot, Diagram, Interface, Turn
from botcade.core.documents import Model, validate
from botcade.core.errors import InputError
from botcade.core.jit import inline, template
from botcade.core.spaces import CONTINUOUS, decode
from botcade.core.types import Array, Kernel
from botcade.learn import lanes
from botcade.learn.policy import Policy

MAX_PARAMETERS = 2_000_000
BLOCK = 64  # neurons summed at once: about as many as vector registers hold
HELD = 16  # neurons: a layer no larger stays in registers for the next
SPARSE_FROM = 24  # inputs; from here on, finding the zeros costs less than multiplying by them

Layers = Annotated[
    tuple[Annotated[int, Field(ge=1, le=1024)], ...],
    Field(max_length=8),
    BeforeValidator(lambda sizes: [sizes] if isinstance(sizes, int) else sizes),
]


class DenseShape(Model):
    hidden: Layers = (10,)
    every: Annotated[int, Field(ge=1, le=10_000)] = 1  # steps from one decision to the next


def _parameters(sizes: Sequence[int]) -> int:
    return sum((inputs + 1) * units for inputs, units in pairwise(sizes))


def layers_of(sizes: Sequence[int], vector: Array) -> list[Array]:
    """Views of each layer's weights[input, neuron], with the biases as their last row."""
    ends = np.cumsum([(inputs + 1) * units for inputs, units in pairwise(sizes)])
    parts = zip(np.split(vector, ends[:-1]), sizes[1:], strict=True)
    return [part.reshape(-1, units) for part, units in parts]


def layout(sizes: Sequence[int]) -> tuple[Array, Array]:
    """The `neurons` and `spread` of a policy that is layers of these sizes."""
    neurons, spread, first = [], [], 0
    for inputs, units in pairwise(sizes):
        neurons.append(np.tile(np.arange(first, first + units, dtype=np.int32), inputs + 1))
        # LeCun's rule, by which a neuron's sum varies about as much as one of its inputs.
        spread.append(np.full((inputs + 1) * units, (inputs + 1) ** -0.5, np.float32))
        first += units
    return np.concatenate(neurons), np.concatenate(spread)


@template(inline)
def _block(inputs: int, units: int, width: int, sparse: bool, held: bool, squash: bool) -> Kernel:
    """Computes `width` of a layer's `units`, from the one whose first weight is at `first`.

    If its inputs are `held`, they are all still in the lanes `fed`, and need not be read back.
    """

    def block(weights: Array, first: int, values: Array, source: int, target: int, fed: Any) -> Any:
        total = lanes.load(weights, first + inputs * units, width)
        if sparse:
            # A bit for each input that is not zero: a test for each would be mispredicted.
            for base in range(0, inputs, 64):
                present = np.uint64(0)
                for bit in range(min(64, inputs - base)):
                    present |= np.uint64(values[source + base + bit] != 0.0) << np.uint64(bit)
                while present:
                    index = base + np.int64(trailing_zeros(present))
                    present &= present - np.uint64(1)
                    row = lanes.load(weights, first + index * units, width)
                    total = lanes.multiply_add(values[np.uint64(source + index)], row, total)
        else:
            for at in range(inputs):
                row = lanes.load(weights, first + at * units, width)
                value = lanes.lane(fed, at) if held else values[source + at]
                total = lanes.multiply_add(value, row, total)
        total = lanes.tanh(total) if squash else total
        lanes.store(values, target, total)
        return total

    return block


@inline
def _no_layers(weights: Array, values: Array) -> None:
    pass


@template(inline)
def forward_pass(sizes: tuple[int, ...], squash: bool) -> Kernel:
    """Fills `values`, which begins with the inputs, with each layer's neurons in turn."""
    earlier = forward_pass(sizes[:-1], True) if len(sizes) > 2 else _no_layers
    inputs, units = sizes[-2:]
    first = _parameters(sizes[:-1])
    source, width = sum(sizes[:-2]), min(units, BLOCK)
    sparse, held = len(sizes) == 2 and inputs >= SPARSE_FROM, len(sizes) > 2 and inputs <= HELD
    block = _block(inputs, units, width, sparse, held, squash)

    def forward(weights: Array, values: Array) -> Any:
        fed = earlier(weights, values)
        for start in range(0, units, width):
            unit = min(start, units - width)  # the last block may overlap the one before
            made = block(weights, first + unit, values, source, source + inputs + unit, fed)
        return made

    return forward


@template(inline)
def _actor(sizes: tuple[int, ...], kind: int, every: int) -> Kernel:
    # Choices and buttons need only the outputs' order and sign, which tanh would not change.
    forward = forward_pass(sizes, kind == CONTINUOUS)
    inputs, outputs, countdown = sizes[0], sizes[-1], sum(sizes)

    def act(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
        vectors, bounds = params
        if every > 1:
            if memory[countdown] > 0.0:
                memory[countdown] -= 1.0
                return
            memory[countdown] = every - 1
        for index in range(inputs):
            memory[index] = turn.seen[index]
        forward(vectors[brain], memory)
        decode(kind, bounds, memory, countdown - outputs, outputs, 0.0, action)

    return act


class DenseNetwork(Policy):
    """Its vector holds each layer in turn: the weights as [input, neuron], then the biases."""

    kind = "dense"
    Shape = DenseShape

    def __init__(self, interface: Interface, shape: Any, source: str) -> None:
        super().__init__(interface, shape, source)
        self.sizes = (len(interface.features), *shape.hidden, interface.actions.outputs)
        if _parameters(self.sizes) > MAX_PARAMETERS:
            raise InputError(
                f"{source}: hidden = {list(shape.hidden)} needs more than the limit of "
                f"{MAX_PARAMETERS:,} parameters"
            )
        self.neurons, self.spread = layout(self.sizes)

    @classmethod
    def of(cls, interface: Interface, options: Mapping[str, Any], source: str = "config") -> Self:
        """The networks with these `hidden` and `every` options."""
        return cls(interface, validate(DenseShape, options, source), source)

    def pack(self, weights: Sequence[Array], biases: Sequence[Array]) -> Array:
        """A vector from each layer's weights[input, neuron] and biases, as in scikit-learn."""
        layers = [np.vstack(pair) for pair in zip(weights, biases, strict=True)]
        wanted = [(inputs + 1, units) for inputs, units in pairwise(self.sizes)]
        if [layer.shape for layer in layers] != wanted:
            raise InputError(f"the weights and biases do not make a network of sizes {self.sizes}")
        return self.checked(np.concatenate([layer.ravel() for layer in layers]), "the weights")

    def unpack(self, vector: Array) -> tuple[list[Array], list[Array]]:
        """The inverse of `pack`."""
        layers = layers_of(self.sizes, vector)
        return [layer[:-1] for layer in layers], [layer[-1] for layer in layers]

    def flock(self, vectors: Array, **extras: Any) -> Bot:
        kind, bounds = self.interface.actions.compiled()
        params = (vectors, bounds)
        act, observation = _actor(self.sizes, kind, self.shape.every), self.interface.observation
        memory = sum(self.sizes) + 1
        return Bot(act, params, observation, memory, len(vectors), every=self.shape.every, **extras)

    def diagram(self, vector: Array) -> Diagram:
        starts = np.cumsum((0, *self.sizes)).tolist()
        links: list[tuple[int, int, float]] = []
        for layer, weights in enumerate(self.unpack(vector)[0]):
            sources, targets = np.indices(weights.shape).reshape(2, -1)
            columns = sources + starts[layer], targets + starts[layer + 1], weights.ravel()
            links += zip(*(column.tolist() for column in columns), strict=True)
        return Diagram(list(range(starts[1])), list(range(*starts[-2:])), links)
