"""A bot that draws a dense network's actions at random, and records its decisions."""

import math
from typing import Any, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.bot import Bot, Interface
from botcade.core.episodes import Turn
from botcade.core.jit import inline, template
from botcade.core.layers import forward_pass
from botcade.core.spaces import CHOICE, CONTINUOUS, decode, is_legal
from botcade.core.types import Array, Kernel
from botcade.learn.dense import holds_action


class Decisions(NamedTuple):
    """A row for each, in the order in which they were made."""

    obs: Array
    legal: Array  # has no columns if all moves are
    draws: Array  # as `learn.distributions` takes them
    earned: Array  # the seat's rewards before it
    trajectory: Array  # the number of the seat and episode that made it
    age: Array  # how many that player had made before, since its birth

    @classmethod
    def blank(cls, interface: Interface, masked: bool, rows: int) -> "Decisions":
        return cls(
            np.empty((rows, len(interface.features)), np.float32),
            np.empty((rows, len(interface.actions.names) * masked), np.bool_),
            np.empty((rows, interface.actions.width), np.float32),
            np.empty(rows),
            np.empty(rows, np.uint32),
            np.empty(rows, np.uint32),
        )


class Behaviour(NamedTuple):
    """A network as it is now, with its randomness."""

    interface: Interface
    sizes: tuple[int, ...]
    every: int
    weights: Array
    std: Array  # of each continuous action's draw


@inline
def _noise(kind: int, outputs: int, generator: Array) -> float:
    """Added to each output, it makes the best action a draw from the right distribution."""
    if kind == CONTINUOUS:
        return rng.normal(generator)
    luck = max(rng.uniform(generator), 1e-17)
    return -math.log(-math.log(luck) if kind == CHOICE and outputs > 1 else 1 / luck - 1)


@template(inline)
def _sampler(sizes: tuple[int, ...], kind: int, every: int) -> Kernel:
    forward, inputs, outputs = forward_pass(sizes, False), sizes[0], sizes[-1]
    first, countdown = sum(sizes[:-1]), sum(sizes)
    age, noise = countdown + 1, countdown + 2

    def act(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
        weights, std, bounds, noise_holds, decisions, count = params
        if holds_action(every, memory, countdown, turn, action):
            return
        row, made = count[0], np.uint32(memory[age])
        count[0] += 1
        memory[age] += 1
        for index in range(inputs):
            memory[index] = decisions.obs[row, index] = turn.obs[index]
        forward(weights, memory)
        renews = made % noise_holds[brain] == 0
        for index in range(outputs):
            if renews:
                memory[noise + index] = _noise(kind, outputs, turn.rng)
            memory[first + index] += std[index] * memory[noise + index]
            if kind == CONTINUOUS:
                decisions.draws[row, index] = memory[first + index]
                memory[first + index] = math.tanh(memory[first + index])
        decode(kind, bounds, memory, first, outputs, 0.0, turn.legal, action)
        if kind != CONTINUOUS:
            for index in range(len(action)):
                decisions.draws[row, index] = action[index]
        for move in range(decisions.legal.shape[1]):
            decisions.legal[row, move] = is_legal(turn.legal, move)
        decisions.earned[row] = turn.earned
        decisions.trajectory[row], decisions.age[row] = brain, made

    return act


def sampler(behaviour: Behaviour, noise_holds: Array, decisions: Decisions, count: Array) -> Bot:
    """Has a brain for each trajectory, which keeps its noise for noise_holds[brain] decisions.

    It writes row count[0] of `decisions` next. The caller must see that there is room.
    """
    interface, sizes, every, weights, std = behaviour
    kind, bounds = interface.actions.compiled()
    params = weights, std, bounds, noise_holds.astype(np.uint32), decisions, count
    act, memory = _sampler(sizes, kind, every), sum(sizes) + 2 + sizes[-1]
    return Bot(act, params, interface.observation, memory, len(noise_holds), every)
