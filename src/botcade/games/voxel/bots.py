"""The mobs' built-in bots."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from botcade.core.bot import Bot, Situation, keep_action
from botcade.core.episodes import Turn
from botcade.core.jit import inline
from botcade.core.types import Array
from botcade.games.voxel.routes import Router
from botcade.games.voxel.rules.state import (
    FLEEING,
    FOLLOWING,
    MOVE_OF,
    MOVE_TICKS,
    mob_at,
    mobs_of,
    world_of,
    worlds,
)

CLOSE_ENOUGH, TOO_CLOSE = 1.25, 3.0
# A route is good for this many moves, unless the player is this near or can change the world.
AHEAD, ALERT = 4, 10.0


@inline
def _greedy_step(mode: int, offset: float) -> int:
    """The step along one axis, on which the player is `offset` further."""
    towards = int(offset > 0) - int(offset < 0)
    if mode == FOLLOWING and abs(offset) > CLOSE_ENOUGH:
        return towards
    return -towards if mode == FLEEING and abs(offset) < TOO_CLOSE else 0


@inline
def _act_greedily(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
    world = world_of(turn.state)
    cell = mob_at(turn.state, max(turn.player - turn.rules.first_mob, 0))["cell"]
    dx = _greedy_step(world["mode"], world["feet"][0] - cell[0] - 0.5)
    dz = _greedy_step(world["mode"], world["feet"][2] - cell[2] - 0.5)
    action[0] = MOVE_OF[dx + 1, dz + 1]


GREEDY = Bot(_act_greedily, 0)


class _Planner:
    """Before each of the mobs' moves, writes the next step of each one's route as its action.

    A mob's memory holds the moves that are planned for it, from 1 up, and then zeros.
    """

    def __init__(self, mode: int | None) -> None:
        self._mode = mode
        self._routers: WeakKeyDictionary[Situation, Router] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Planner, (self._mode,)

    def __call__(self, batch: Situation) -> int:
        game: Any = batch.game
        if batch not in self._routers:
            self._routers[batch] = Router(game)
        run, first = batch.episodes, game.rules.first_mob
        modes, since = worlds(run.states)["mode"], worlds(run.states)["tick"] % MOVE_TICKS
        due = np.flatnonzero(~run.done & (since == 0))
        near = mobs_of(run.states, game.rules.mobs)["distance"][due].min(1) < ALERT
        stale = near | (game.rules.edit_slots > 0) | ~run.memory[due, first:, 0].any(1)
        for episode in due[stale].tolist():
            mode = self._mode or modes[episode]
            routes = self._routers[batch].routes(run.states[episode], mode, AHEAD)
            steps = routes[:, 1:] - routes[:, :-1] + 1
            planned = run.memory[episode, first : first + len(steps)]
            planned[:] = 1 + MOVE_OF[steps[..., 0], steps[..., 2]]
        run.actions[due, first:, 0] = np.maximum(run.memory[due, first:, 0] - 1, 0)
        run.memory[due, :, :-1], run.memory[due, :, -1] = run.memory[due, :, 1:], 0
        return int(MOVE_TICKS - since[~run.done].max()) // game.rules.ticks_per_step


def route_finder(mode: int | None) -> Bot:
    """Mobs that find routes to follow or flee or, with no `mode`, do as the person orders."""
    return Bot(keep_action, 0, memory_size=AHEAD, plan=_Planner(mode))
