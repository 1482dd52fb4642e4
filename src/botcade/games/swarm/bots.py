"""The swarm's written bots."""

from dataclasses import replace
from typing import Any

import numpy as np

from botcade.core import rng
from botcade.core.bot import Bot, Interface
from botcade.core.episodes import Turn
from botcade.core.jit import inline, template
from botcade.core.types import Array, Kernel
from botcade.games.swarm import observations as sees
from botcade.learn.breeding import draw
from botcade.learn.dense import DenseNetwork
from botcade.nav.crowds.rule import length

PUSH, SIDESTEP = 3.0, 1.0  # from a neighbour that touches; both fade to nothing at two diameters
BRAINS = 4096  # of `random`


@inline
def _repel(strength: float, brain: int, memory: Array, turn: Turn, action: Array) -> None:
    obs = turn.obs
    vx, vy = obs[sees.GOAL_X], obs[sees.GOAL_Y]
    for slot in range(int(obs[sees.IN_SIGHT])):
        at = sees.FIRST_NEIGHBOUR + sees.PER_NEIGHBOUR * slot
        x, y = obs[at], obs[at + 1]
        weight = strength * max(2 - obs[at + sees.DISTANCE], 0.0)
        vx -= weight * (PUSH * x - SIDESTEP * y)
        vy -= weight * (PUSH * y + SIDESTEP * x)
    scale = 1 / max(length(vx, vy), 1.0)
    action[0], action[1] = vx * scale, vy * scale


def repelling(strength: float) -> Bot:
    """Flies at its goal, pushed back and to one side by each neighbour."""
    return Bot(_repel, strength, "neighbours")


@template(inline)
def _with_any_brain(act: Kernel, chosen: int) -> Kernel:
    def act_by_lot(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
        if memory[chosen] == 0.0:
            memory[chosen] = 1 + rng.below(turn.rng, BRAINS)
        act(params, np.uint32(memory[chosen] - 1), memory, turn, action)

    return act_by_lot


def untrained(interface: Interface) -> Bot:
    """Each UFO is born with a network drawn from thousands of random ones."""
    network = DenseNetwork.of(interface, {})
    vectors = np.empty((BRAINS, network.size), np.float32)
    draw(network.spread, vectors, np.zeros(1, np.uint64))
    population = network.population(vectors)
    act = _with_any_brain(population.act, population.memory_size)
    return replace(population, act=act, memory_size=population.memory_size + 1, brains=1)
