"""The `search` bot: it finds a route from where it stands, and plays it from memory."""

from functools import partial
from typing import Any

import numpy as np

from botcade.core.bot import Bot, Situation
from botcade.core.episodes import Turn
from botcade.core.jit import inline
from botcade.core.types import Array
from botcade.games.platformer.rules.state import RIGHT, SPEED
from botcade.games.platformer.search import default_nodes, search

TAPE = 2048  # ticks of a route that it remembers; on a longer one it searches again


@inline
def _play_tape(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
    """memory[0] counts the ticks played of the tape that follows it."""
    memory[0] = min(memory[0] + 1, TAPE)
    for button in range(len(action)):
        action[button] = int(memory[int(memory[0])]) >> button & 1


def _plan(nodes: int | None, batch: Situation) -> int:
    rules, run, routes = batch.game.rules, batch.episodes, {}
    for episode in np.flatnonzero(~run.done):
        state = run.states[episode]
        if state.tobytes() not in routes:
            route = search(rules, state, nodes or default_nodes(rules))
            routes[state.tobytes()] = route.buttons[:TAPE]
        buttons, memory = routes[state.tobytes()], run.memory[episode, 0]
        memory[0], memory[1:] = 0, RIGHT | SPEED
        memory[1 : 1 + len(buttons)] = buttons
    return TAPE


def route_finder(nodes: int | None = None) -> Bot:
    """`nodes` is the budget for each route."""
    return Bot(_play_tape, 0, memory_size=1 + TAPE, plan=partial(_plan, nodes))
