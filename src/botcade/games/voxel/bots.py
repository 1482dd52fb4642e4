"""The mobs' built-in bots."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from botcade.core.bot import Bot, Turn, keep_action
from botcade.core.jit import inline
from botcade.core.match import Match
from botcade.core.types import Array
from botcade.games.voxel.routes import Router
from botcade.games.voxel.rules import layout as at
from botcade.games.voxel.rules.state import FLEEING, FOLLOWING, MOVE_OF, MOVE_TICKS, mob_at

CLOSE_ENOUGH, TOO_CLOSE = 1.25, 3.0


@inline
def _greedy_step(mode: float, offset: float) -> int:
    """The step along one axis, on which the player is `offset` further."""
    towards = int(offset > 0) - int(offset < 0)
    if mode == FOLLOWING and abs(offset) > CLOSE_ENOUGH:
        return towards
    return -towards if mode == FLEEING and abs(offset) < TOO_CLOSE else 0


@inline
def _act_greedily(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
    state = turn.state
    mob = mob_at(max(turn.player - turn.rules.first_mob, 0))
    dx = _greedy_step(state[at.MODE], state[at.X] - state[mob + at.MOB_X] - 0.5)
    dz = _greedy_step(state[at.MODE], state[at.Z] - state[mob + at.MOB_Z] - 0.5)
    action[0] = MOVE_OF[dx + 1, dz + 1]


GREEDY = Bot(_act_greedily, 0)


class _Planner:
    """Before each of the mobs' moves, writes the first step of each one's route as its action."""

    def __init__(self, mode: int | None) -> None:
        self._mode = mode
        self._routers: WeakKeyDictionary[Match, Router] = WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Planner, (self._mode,)

    def __call__(self, match: Match) -> int:
        game: Any = match.game
        if match not in self._routers:
            self._routers[match] = Router(game)
        router, run, wait = self._routers[match], match.episodes, MOVE_TICKS
        for episode in np.flatnonzero(~run.done).tolist():
            state = run.states[episode]
            since = int(state[at.TICK]) % MOVE_TICKS
            wait = min(wait, MOVE_TICKS - since)
            if since == 0:
                routes = router.routes(state, self._mode or int(state[at.MODE]), 1)
                steps = routes[:, 1] - routes[:, 0] + 1
                actions = run.actions[episode, game.rules.first_mob :]
                actions[: len(steps), 0] = MOVE_OF[steps[:, 0], steps[:, 2]]
        return wait // game.rules.ticks_per_step


def route_finder(mode: int | None) -> Bot:
    """Mobs that find routes to follow or flee or, with no `mode`, do as the person orders."""
    return Bot(keep_action, 0, plan=_Planner(mode))
