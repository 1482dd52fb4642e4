"""Networks of fixed topology: dense tanh layers of any sizes."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field

from botcade.core.bot import Bot, Diagram, Interface
from botcade.core.documents import Model, validate
from botcade.core.episodes import Turn
from botcade.core.errors import InputError
from botcade.core.jit import inline, template
from botcade.core.layers import forward_pass, layers_of, parameter_count
from botcade.core.spaces import CONTINUOUS, decode, is_legal
from botcade.core.types import Array, Kernel
from botcade.learn.policy import Policy

MAX_PARAMETERS = 2_000_000

Layers = Annotated[
    tuple[Annotated[int, Field(ge=1, le=1024)], ...],
    Field(max_length=8),
    BeforeValidator(lambda sizes: [sizes] if isinstance(sizes, int) else sizes),
]


class DenseShape(Model):
    hidden: Layers = (10,)
    every: Annotated[int, Field(ge=1, le=10_000)] = 1  # steps from one decision to the next


def layout(sizes: Sequence[int]) -> tuple[Array, Array]:
    """The `neurons` and `spread` of a policy that is layers of these sizes."""
    neurons, spread, first = [], [], 0
    for inputs, units in pairwise(sizes):
        neurons.append(np.tile(np.arange(first, first + units, dtype=np.int32), inputs + 1))
        # LeCun's rule, by which a neuron's sum varies about as much as one of its inputs.
        spread.append(np.full((inputs + 1) * units, (inputs + 1) ** -0.5, np.float32))
        first += units
    return np.concatenate(neurons), np.concatenate(spread)


@inline
def holds_action(every: int, memory: Array, countdown: int, turn: Turn, action: Array) -> bool:
    """Whether the last action stands. memory[countdown] has the steps until the next decision."""
    if every > 1:
        if memory[countdown] > 0.0 and is_legal(turn.legal, action[0]):
            memory[countdown] -= 1.0
            return True
        memory[countdown] = every - 1
    return False


@template(inline)
def _actor(sizes: tuple[int, ...], kind: int, every: int) -> Kernel:
    # Choices and buttons need only the outputs' order and sign, which tanh would not change.
    forward = forward_pass(sizes, kind == CONTINUOUS)
    inputs, outputs, countdown = sizes[0], sizes[-1], sum(sizes)

    def act(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
        vectors, bounds = params
        if holds_action(every, memory, countdown, turn, action):
            return
        for index in range(inputs):
            memory[index] = turn.obs[index]
        forward(vectors[brain], memory)
        decode(kind, bounds, memory, countdown - outputs, outputs, 0.0, turn.legal, action)

    return act


class DenseNetwork(Policy):
    """Its vector is laid out as `core.layers` says."""

    kind = "dense"
    Shape = DenseShape

    def __init__(self, interface: Interface, shape: Any, source: str) -> None:
        super().__init__(interface, shape, source)
        self.sizes = (len(interface.features), *shape.hidden, interface.actions.outputs)
        if parameter_count(self.sizes) > MAX_PARAMETERS:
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

    def population(self, vectors: Array, **extras: Any) -> Bot:
        kind, bounds = self.interface.actions.compiled()
        params = (vectors, bounds)
        act, observation = _actor(self.sizes, kind, self.shape.every), self.interface.observation
        memory = sum(self.sizes) + 1
        bot = Bot(act, params, observation, memory, len(vectors), every=self.shape.every, **extras)
        return bot.divided_by(
            lambda some: (self.population(vectors[some], **extras), np.arange(len(some)))
        )

    def diagram(self, vector: Array) -> Diagram:
        starts = np.cumsum((0, *self.sizes)).tolist()
        links: list[tuple[int, int, float]] = []
        for layer, weights in enumerate(self.unpack(vector)[0]):
            sources, targets = np.indices(weights.shape).reshape(2, -1)
            columns = sources + starts[layer], targets + starts[layer + 1], weights.ravel()
            links += zip(*(column.tolist() for column in columns), strict=True)
        return Diagram(list(range(starts[1])), list(range(*starts[-2:])), links)
