"""How the side-scroller's bots are trained, and the search as their teacher."""

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.game import Training
from botcade.core.types import Array
from botcade.games.platformer import search
from botcade.games.platformer.best_first import LONGEST_HOLD, make_space
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.state import DOWN, JUMP, LEFT, RIGHT, SPEED, players
from botcade.games.platformer.sloppy import CAREFUL
from botcade.learn.correction import Teacher

if TYPE_CHECKING:
    from botcade.games.platformer.game import Platformer

MOVES = [SPEED | way | jump for way in (RIGHT, 0, LEFT) for jump in (0, JUMP)]
FORESIGHT = 8 * t.TILE  # no further than the pupil sees
GLANCE, STUDY = 300, 1200  # nodes for a plan, and for a second try if that finds none
NETWORK = {"observation": "grid", "every": 3}
OPTIONS: dict[str, dict[str, Any]] = {
    "ga": NETWORK | {"hidden": [16, 16]},
    "cma": NETWORK | {"hidden": [16, 16]},
    "mimic": {"observation": "nearest", "prior": 0},
    "hybrid": NETWORK
    | {"hidden": [64, 64], "lessons": 128, "memory": 300_000, "practice": 100}
    | {"settings": {"difficulty": "mixed"}},
}


def _advise(game: "Platformer", states: Array, every: int) -> tuple[Array, int]:
    """The first move of a careful route on the pupil's rhythm, from each state."""
    if every > LONGEST_HOLD:
        raise InputError(f"the search corrects only networks with every = {LONGEST_HOLD} or less")
    tries = [
        (make_space(game.rules, states[0], nodes), style._replace(hold=every, steady=True))
        for nodes, style in ((GLANCE, CAREFUL), (STUDY, search.THOROUGH[2]))
    ]
    advice, nodes = np.zeros(len(states), int), 0
    for case, goal in enumerate((players(states)["x"] + FORESIGHT).tolist()):
        for space, style in tries:
            route = search.attempt(game.rules, states[case], space, style, case, goal)
            nodes += route.nodes
            if route.arrives or route.nodes < GLANCE:
                break
        if len(route.buttons):
            advice[case] = MOVES.index(int(route.buttons[0]) & ~DOWN | SPEED)
    return advice, nodes * every


TEACHER = Teacher(np.array(MOVES)[:, None] >> np.arange(5) & 1, _advise, trust=1.0)


@cache
def training_on(levels: int) -> Training:
    """For this many given levels, which play the same every time; 0 for generated ones."""
    return Training(
        method="ga",
        generations=3000 if levels == 1 else 300,
        episodes=min(levels or 8, 8),
        exam_episodes=levels or 200,
        exam_every=1 if levels == 1 else 5,
        whole_exam=True,
        practice={"patience": 90},
        incidental=("difficulty", "columns", "dialect", "trials", "patience", "wall_slip"),
        options=OPTIONS,
    )
