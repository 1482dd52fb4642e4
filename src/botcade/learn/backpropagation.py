"""A dense network's forward and backward passes over a batch of examples."""

import numpy as np

from botcade.core.jit import kernel
from botcade.core.layers import batched_forward_pass
from botcade.core.types import Array


def propagate(sizes: tuple[int, ...], vector: Array, inputs: Array) -> tuple[Array, Array]:
    """All the neurons[example, :], from the inputs on; and a view of the outputs among them."""
    neurons = np.empty((len(inputs), sum(sizes)), np.float32)
    neurons[:, : sizes[0]] = inputs
    batched_forward_pass(sizes)(vector, neurons)
    return neurons, neurons[:, -sizes[-1] :]


@kernel
def _back_through_tanh(neurons: Array, first: int, error: Array, totals: Array) -> None:
    """Turn the `error` at a layer's neurons into that at their sums, and add it to `totals`."""
    for example in range(len(error)):
        for unit in range(len(totals)):
            value = neurons[example, np.uint64(first + unit)]
            error[example, unit] *= np.float32(1) - value * value
            totals[unit] += error[example, unit]


def backpropagate(layers: list[Array], neurons: Array, error: Array) -> list[Array]:
    """Each layer's gradient, from the `neurons` of `propagate` and the outputs' `error`."""
    gradients = [np.zeros(layer.shape, error.dtype) for layer in layers]
    gradients[-1][-1] = error.sum(0)
    end = neurons.shape[1] - error.shape[1]
    for depth in reversed(range(len(layers))):
        weights = layers[depth][:-1]
        first = end - len(weights)
        np.matmul(neurons[:, first:end].T, error, out=gradients[depth][:-1])
        if depth:
            # With one output this is an outer product, at which `matmul` is slow.
            error = error * weights.T if weights.shape[1] == 1 else error @ weights.T
            _back_through_tanh(neurons, first, error, gradients[depth - 1][-1])
        end = first
    return gradients
