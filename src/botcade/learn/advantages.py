"""How much better each decision turned out than the critic expected."""

from typing import NamedTuple

import numpy as np

from botcade.core.jit import kernel, template
from botcade.core.layers import forward_pass
from botcade.core.types import Array, Kernel
from botcade.learn.sampling import Decisions

CONTEXT = 1  # inputs that the critic has after the observation: the rewards so far
LEAST_PRIORITY = 0.25  # of a decision that went as expected; an average surprise adds 1


class Critic(NamedTuple):
    sizes: tuple[int, ...]
    weights: Array

    def values(self, obs: Array, earned: Array) -> Array:
        values, neurons = np.empty(len(obs), np.float32), np.empty(sum(self.sizes), np.float32)
        _evaluator(self.sizes)(self.weights, obs, earned, neurons, values)
        return values


@template(kernel)
def _evaluator(sizes: tuple[int, ...]) -> Kernel:
    forward, features = forward_pass(sizes, False), sizes[0] - CONTEXT

    def evaluate(weights: Array, obs: Array, earned: Array, neurons: Array, values: Array) -> None:
        for row in range(len(obs)):
            for index in range(features):
                neurons[index] = obs[row, index]
            neurons[features] = earned[row]
            forward(weights, neurons)
            values[row] = neurons[-1]

    return evaluate


class _Later(NamedTuple):
    """For each trajectory, what came after the decision that has been reached, going backwards."""

    earned: Array
    value: Array
    advantage: Array


@kernel
def _fill_advantages(
    decisions: Decisions, values: Array, later: _Later, gamma: float, decay: float, out: Array
) -> None:
    for row in range(len(out) - 1, -1, -1):
        own, goes_back = decisions.trajectory[row], decisions.age[row] > 0
        reward = later.earned[own] - decisions.earned[row]
        delta = reward + gamma * later.value[own] - values[row]
        out[row] = advantage = delta + decay * later.advantage[own]
        later.earned[own] = decisions.earned[row]
        # Whoever had this seat before a player's birth died.
        later.value[own] = values[row] if goes_back else 0.0
        later.advantage[own] = advantage if goes_back else 0.0


def generalised_advantages(
    decisions: Decisions,
    values: Array,
    returns: Array,
    final_values: Array,
    gamma: float,
    gae_lambda: float,
) -> Array:
    """GAE (Schulman and others, 2016), given each trajectory's rewards in all and its last value.

    A decision's reward is all that its seat earned until its next one, on others' turns too.
    """
    later = _Later(returns.astype(float), final_values.astype(float), np.zeros(len(returns)))
    advantages = np.empty(len(values), np.float32)
    _fill_advantages(decisions, values, later, gamma, gamma * gae_lambda, advantages)
    return advantages


@kernel
def _sample_systematically(trajectory: Array, chances: Array, credit: Array, kept: Array) -> None:
    for row in range(len(kept)):
        credit[trajectory[row]] += chances[row]
        kept[row] = credit[trajectory[row]] >= 1.0
        credit[trajectory[row]] -= kept[row]


def thinned(trajectory: Array, surprise: Array, share: float, luck: Array) -> tuple[Array, Array]:
    """About a `share` of the rows, by trajectory, and for how many rows each stands.

    Most decisions go as expected and teach little, so the chance of keeping one grows with its
    `surprise`, which averages about 1. `luck` is a uniform number for each trajectory.
    """
    priority = (surprise + LEAST_PRIORITY) / (1 + LEAST_PRIORITY)
    chances = np.minimum(share * priority, 1) if share < 1 else np.ones_like(priority)
    kept = np.empty(len(trajectory), np.bool_)
    _sample_systematically(trajectory, chances, luck.copy(), kept)
    rows = np.flatnonzero(kept)
    rows = rows[np.argsort(trajectory[rows], kind="stable")]
    return rows, 1 / chances[rows]
