"""How forgiving a level is: runs by a player who knows what to do but is often late doing it."""

import random
from statistics import mode
from typing import Any

import numpy as np

from botcade.core.intervals import interval
from botcade.core.types import Array
from botcade.games.platformer import search
from botcade.games.platformer.best_first import Space, make_space
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.state import LOST, RUNNING, WON, players, worlds

SLIP_CHANCE = 0.1  # that a change of buttons comes late
LATEST = 2  # ticks
REACTION = 5  # ticks from a slip until the player makes up for it
FORESIGHT = 12 * t.TILE
GLANCE, STUDY = 800, 8000  # nodes for a plan, and for a second try if that finds none
CAREFUL = search.QUICK._replace(crowding=6.0, caution=25)
PATIENCE = 12  # plans in a row that gain no ground


def _played(plan: Array, chance: Any) -> Array:
    """What is pressed of a plan before the next is made: up to a slip, and a little after it."""
    for change in (np.flatnonzero(plan[1:] != plan[:-1]) + 1).tolist():
        if chance() < SLIP_CHANCE:
            delay = 1 + int(chance() * LATEST)
            late = plan[change - 1 : change].repeat(delay)
            return np.concatenate([plan[:change], late, plan[change : change + REACTION - delay]])
    return plan


def _run(rules: t.Rules, state: Array, glance: Space, seed: int) -> None:
    chance, stalled, number = random.Random(seed).random, 0, seed << 20
    world, player = worlds(state), players(state)
    while world["status"] == RUNNING and stalled < PATIENCE:
        furthest, number = float(world["furthest"]), number + 1
        goal = float(player["x"]) + FORESIGHT
        route = search.attempt(rules, state, glance, CAREFUL, number, goal)
        if not route.arrives and route.nodes == GLANCE:
            study = make_space(rules, state, STUDY)
            route = search.attempt(rules, state, study, search.THOROUGH[0], number, goal)
            if not route.arrives and route.nodes == STUDY:
                return  # It sees no way on.
        # A plan's last part is blind to what comes after it, so it is never played.
        plan = route.buttons[: max(CAREFUL.hold, 2 * len(route.buttons) // 3)]
        if not len(plan):  # Nothing can save it.
            plan = np.zeros(REACTION, np.uint8)
        search.follow(rules, state, _played(plan, chance))
        stalled = 0 if world["furthest"] > furthest else stalled + 1


def forgiveness(rules: t.Rules, trials: int, seed: int) -> tuple[dict[str, Any], str]:
    """The share of `trials` that are won, and where and how the others end; and that in words."""
    start = search.first_state(rules)
    glance, deaths = make_space(rules, start, GLANCE), []
    for trial in range(trials):
        state = start.copy()
        _run(rules, state, glance, seed * trials + trial)
        status, player = int(worlds(state)["status"]), players(state)
        if status != WON:
            column, row = int(player["x"]) // t.TILE, int(player["y"]) // t.TILE
            rows = rules.cells.shape[1]
            cause = {LOST: "pit" if row >= rows else "enemy", RUNNING: "stuck"}.get(status, "clock")
            deaths.append({"column": column, "row": min(max(row, 0), rows - 1), "cause": cause})
    deaths.sort(key=lambda death: death["column"])
    share = (trials - len(deaths)) / trials
    low, high = interval(np.arange(trials) >= len(deaths))
    words = f"A sloppy player wins {share:.0%} of runs ({low:.0%} to {high:.0%})"
    if deaths:
        words += f", and most often fails at column {mode(it['column'] for it in deaths)}"
    details = {"forgiveness": share, "forgiveness_interval": [low, high], "deaths": deaths}
    return details, f"{words}."
