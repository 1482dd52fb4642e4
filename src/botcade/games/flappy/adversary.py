"""The adversary: it picks each obstacle as it appears, and how late each tap lands.

It plays the solver's answer, so it kills any bot under rules that cannot be won. Under rules
that can, it serves the extreme obstacles, and a fatal one whenever a bird leaves itself open.
"""

from typing import Any, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.jit import helper, inline, kernel
from botcade.core.types import Array, Record
from botcade.games.flappy import rules as game
from botcade.games.flappy.board import holds, row_of
from botcade.games.flappy.plan import (
    Plan,
    combination,
    first_pipe,
    goal_of,
    locate,
    look_ahead,
    make_plan,
)
from botcade.games.flappy.rules import Rules, can_tap, obstacle, pick, with_late_taps
from botcade.games.flappy.solver import Solution

SURPRISE = 4  # one harmless pick in this many is left to chance


class Contest(NamedTuple):
    """`Rules`, and what the adversary knows."""

    numbers: Array
    moves: Array
    following: Array
    hits: Array
    spacings: Array
    guides: Array
    plan: Plan
    first_picks: Array  # the choices for the pipes that are on screen from the start


def make_contest(rules: Rules, solution: Solution) -> Contest:
    plan = make_plan(rules, solution)
    contest = Contest(*rules, plan, np.empty(0, np.int32))
    state = np.zeros(1, game.STATE)
    _open(contest, state, new_scratch(contest))
    picks = state[0]["picks"]
    return contest._replace(first_picks=picks[picks > 0] - 1)


def new_scratch(contest: Contest) -> Array:
    size = contest.plan.board.sizes[0]
    return np.zeros(size["room"] + contest.plan.stages["frames"].max() * size["words"], np.uint64)


@kernel
def _open(contest: Any, state: Array, work: Array) -> None:
    game.reset(contest, state, np.uint64(0))
    _pick_what_appears(contest, state[0], work)


@helper
def _pick_what_appears(contest: Any, bird: Record, work: Array) -> None:
    plan = contest.plan
    last, laps, into = locate(plan, bird["frame"])
    if into:
        return
    # Stages with no frames may begin now too, and the first of them in the lap before.
    if laps and plan.stages[last]["frame"] == plan.cycle[0]["frame"]:
        _pick_in_stages(contest, bird, work, len(plan.stages) - 1, laps - 1)
    _pick_in_stages(contest, bird, work, last, laps)


@helper
def _pick_in_stages(contest: Any, bird: Record, work: Array, last: int, laps: int) -> None:
    plan = contest.plan
    frame = bird["frame"] - laps * plan.cycle[0]["frames"]
    first = last + 1
    while first > 0 and plan.stages[first - 1]["frame"] == frame:
        first -= 1
    for stage in range(first, last + 1):
        repeats = plan.stages[stage]["pipe"] >= plan.stages[-1]["pipe"] + 1 - plan.cycle[0]["pipes"]
        if plan.stages[stage]["reveals"] and (repeats or laps == 0):
            _pick(contest, bird, work, stage, laps)


@helper
def _pick(contest: Any, bird: Record, work: Array, stage: int, laps: int) -> None:
    plan, board = contest.plan, contest.plan.board
    oldest, before = first_pipe(plan, stage, laps), plan.stages[stage]["known"] - 1
    pipe, count = oldest + before, len(plan.options)
    known = combination(plan, contest, bird, oldest, before)
    _, last_top = obstacle(contest, game.choice_of(contest, bird, max(0, pipe - 1)))
    luck = rng.derive(bird["seed"], pipe)
    by_distance = (luck & np.uint64(SURPRISE - 1)) != 0
    layer = board.sizes[0]["layers"] - bird["waited"] if bird["waited"] else 0
    own_row, gliding_row = row_of(board, bird["phase"], layer), row_of(board, bird["phase"], 0)
    beyond_harm = holds(
        board, plan.goals[goal_of(plan, stage - 1, laps, known)], own_row, bird["y"]
    )
    best, most = 0, -1
    for turn in range(count):
        new, harm = (turn + rng.scale(luck, count)) % count, 0
        if not beyond_harm:
            look_ahead(plan, stage, laps, known * count + new, 0, work, work[:0], False)
            # A tap on its way may yet be ignored, and then it matters that gliding loses too.
            harm = 2 * (not holds(board, work, own_row, bird["y"]))
            harm += not holds(board, work, gliding_row, bird["y"])
        _, top = obstacle(contest, plan.options[new]["choice"])
        appeal = (harm << 32) + by_distance * abs(top - last_top)
        if appeal > most:
            best, most = new, appeal
    pick(contest, bird, pipe, plan.options[best]["choice"])


@helper
def _lands_badly(contest: Any, bird: Record, work: Array) -> bool:
    plan, size = contest.plan, contest.plan.board.sizes[0]
    stage, laps, into = locate(plan, bird["frame"])
    pipes = plan.stages[stage]["known"]
    known = combination(plan, contest, bird, first_pipe(plan, stage, laps), pipes)
    landings = work[size["room"] :]
    look_ahead(plan, stage, laps, known, into, work, landings, False)
    if can_tap(contest, bird["phase"], bird["y"]):
        return not holds(plan.board, landings, into * size["words"], bird["y"])
    return not holds(plan.board, work, row_of(plan.board, bird["phase"], 0), bird["y"])


@inline
def _is_due(contest: Any, bird: Record, work: Array) -> bool:
    return bird["waited"] == contest.numbers[0]["lateness"] or _lands_badly(contest, bird, work)


_fly = with_late_taps(_is_due)


@inline
def reset(contest: Any, state: Array, seed: np.uint64) -> None:
    game.reset(contest, state, seed)
    for pipe in range(len(contest.first_picks)):
        pick(contest, state[0], pipe, contest.first_picks[pipe])


@inline
def step(
    contest: Any, state: Array, work: Array, actions: Array, rewards: Array, alive: Array
) -> bool:
    over = _fly(contest, state, work, actions, rewards, alive)
    if not over:
        _pick_what_appears(contest, state[0], work)
    return over
