"""How the side-scroller's bots are trained, and the search as their expert."""

from functools import cache
from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.games.platformer import search
from botcade.games.platformer.best_first import LONGEST_HOLD, make_space
from botcade.games.platformer.game import Platformer
from botcade.games.platformer.landings import STUCK_PERIOD
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.state import DOWN, JUMP, LEFT, RIGHT, SPEED, players
from botcade.games.platformer.sloppy import CAREFUL
from botcade.learn.dagger import Expert
from botcade.learn.defaults import MethodDefaults, Training
from botcade.learn.validation import Validation

MOVES = [SPEED | way | jump for way in (RIGHT, 0, LEFT) for jump in (0, JUMP)]
FORESIGHT = 8 * t.TILE  # no further than the network sees
GLANCE, STUDY = 300, 1200  # nodes for a plan, and for a second try if that finds none
SMALL_NETWORK = MethodDefaults({"hidden": [16, 16], "every": 3}, "grid")
HYBRID = {
    "hidden": [128, 64], "every": 3, "corrections": 7, "lessons": 96, "evolution": 0,
    "policy_gradient": 102, "updates": 30, "batch": 32_768, "kept": 10_000, "epochs": 1,
    "minibatches": 6, "learning_rate": 0.004, "gamma": 0.99, "gae_lambda": 0.8, "failure_cost": 100,
}  # fmt: skip
METHODS = {
    "ga": SMALL_NETWORK,
    "cma": SMALL_NETWORK,
    "mimic": MethodDefaults({"prior": 0}, "nearest"),
}


def _advise(game: Platformer, states: Array, every: int) -> tuple[Array, int]:
    """The first move of a careful route on the network's rhythm, from each state."""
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


EXPERT = Expert(np.array(MOVES)[:, None] >> np.arange(5) & 1, _advise, trust=1.0)


@cache
def training_on(levels: int) -> Training:
    """For this many given levels, which play the same every time; 0 for generated ones."""
    patient: dict[str, Any] = {"shortcuts": {"patience": STUCK_PERIOD}}
    if not levels:
        patient["validation"] = Validation(1000, every=5)
    hybrid = MethodDefaults(HYBRID, "landings", {"difficulty": "mixed"}, patient)
    return Training(
        method="ga",
        generations=3000 if levels == 1 else 300,
        episodes=min(levels or 8, 8),
        validation=Validation(levels or 200, every=1 if levels == 1 else 5),
        shortcuts={"patience": 90},
        methods=METHODS | {"hybrid": hybrid},
        expert=EXPERT,
    )
