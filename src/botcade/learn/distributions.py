"""The distributions from which a network's actions are drawn while it trains.

Each takes the network's outputs[decision, :]. A draw is a move's index, a 0 or 1 for each button,
or a number for each control before tanh squashes it into its bounds.
"""

from typing import NamedTuple

import numpy as np

from botcade.core.spaces import Actions
from botcade.core.types import Array

RULED_OUT = np.float32(-1e4)  # the logit of an illegal move

SATURATED = 2.5  # where tanh is 0.99


class Likelihood(NamedTuple):
    """Gradients are with respect to the outputs, unless they are named otherwise."""

    log_probs: Array  # [decision], up to a constant
    log_prob_gradient: Array
    entropy_gradient: Array
    log_std_gradient: Array | None = None  # of the log-probability


def categorical(outputs: Array, draws: Array, legal: Array) -> Likelihood:
    """`legal[decision, move]` has no columns if all moves are."""
    # Moves go down the first axis, along which NumPy sums short rows several times as fast.
    logits = np.ascontiguousarray(
        (np.where(legal, outputs, RULED_OUT) if legal.size else outputs).T
    )
    logits = logits - logits.max(0)
    logs = logits - np.log(np.exp(logits).sum(0))
    probs, taken = np.exp(logs), np.arange(len(logs))[:, None] == draws.T
    entropy_gradient = probs * ((probs * logs).sum(0) - logs)
    return Likelihood((logs * taken).sum(0), (taken - probs).T, entropy_gradient.T)


def bernoulli(outputs: Array, draws: Array, legal: Array) -> Likelihood:
    """Buttons, or the one output that chooses between two moves if both are `legal`."""
    free = legal.all(1, keepdims=True)
    probs = 0.5 + 0.5 * np.tanh(0.5 * outputs)
    logs = draws * outputs - np.maximum(outputs, 0) - np.log1p(np.exp(-np.abs(outputs)))
    entropy_gradient = outputs * probs * (probs - 1)
    return Likelihood((free * logs).sum(1), free * (draws - probs), free * entropy_gradient)


def gaussian(outputs: Array, draws: Array, log_std: Array) -> Likelihood:
    std = np.exp(log_std)
    noise = (draws - outputs) / std
    logs = -0.5 * noise * noise - log_std
    # Squashing leaves a mean that is far out with no variety, which counts against its entropy.
    beyond = outputs - outputs.clip(-SATURATED, SATURATED)
    return Likelihood(logs.sum(1), noise / std, -beyond, noise * noise - 1)


def likelihood(
    space: Actions, outputs: Array, log_std: Array, draws: Array, legal: Array
) -> Likelihood:
    if space.kind == "continuous":
        return gaussian(outputs, draws, log_std)
    one_of_many = space.kind == "choice" and space.outputs > 1
    return (categorical if one_of_many else bernoulli)(outputs, draws, legal)
