"""A solution laid out for kernels, and reading it for a bird in flight."""

from typing import NamedTuple

import numpy as np

from botcade.core.jit import helper, inline
from botcade.core.types import Array, Record
from botcade.games.flappy.board import Board
from botcade.games.flappy.passage import rewind
from botcade.games.flappy.rules import Rules, choice_of
from botcade.games.flappy.solver import Solution

CYCLE = np.dtype([(name, np.int64) for name in ("frame", "frames", "pipes")])


class Plan(NamedTuple):
    board: Board
    stages: Array
    cycle: Array  # one CYCLE record: where the stages begin to repeat, and how long a lap is
    options: Array
    option_of: Array  # for each of the game's choices
    goals: Array  # [set, word]
    first_goal: Array  # [lap, stage]
    goal_count: Array  # [lap, stage]


def make_plan(rules: Rules, solution: Solution) -> Plan:
    stages, opening, _ = solution.timeline
    first, last = stages[opening], stages[-1]
    frames = last["frame"] + last["frames"] - first["frame"]
    cycle = np.array([(first["frame"], frames, last["pipe"] + 1 - first["pipe"])], CYCLE)
    option_of = np.zeros(len(rules.hits) * rules.numbers[0]["top_choices"], np.int64)
    option_of[solution.options["choice"]] = np.arange(len(solution.options))
    counts = np.array([[len(sets) for sets in lap] for lap in solution.goals])
    firsts = counts.cumsum().reshape(counts.shape) - counts
    goals = np.concatenate([sets for lap in solution.goals for sets in lap])
    return Plan(solution.board, stages, cycle, solution.options, option_of, goals, firsts, counts)


@helper
def locate(plan: Plan, frame: int) -> tuple[int, int, int]:
    """The stage in which a frame's action is chosen, the laps before it, and how far in it is."""
    cycle = plan.cycle[0]
    laps = max(0, frame - cycle["frame"]) // cycle["frames"]
    frame -= laps * cycle["frames"]
    low, high = 0, len(plan.stages)
    while high - low > 1:
        middle = (low + high) // 2
        if plan.stages[middle]["frame"] <= frame:
            low = middle
        else:
            high = middle
    return low, laps, frame - plan.stages[low]["frame"]


@inline
def first_pipe(plan: Plan, stage: int, laps: int) -> int:
    return plan.stages[stage]["pipe"] + laps * plan.cycle[0]["pipes"]


@helper
def combination(plan: Plan, rules: Rules, bird: Record, first: int, count: int) -> int:
    """The number that the solver gives to `count` pipes of a bird's course."""
    number = 0
    for pipe in range(max(0, first), first + count):
        number = number * len(plan.options) + plan.option_of[choice_of(rules, bird, pipe)]
    return number


@inline
def goal_of(plan: Plan, stage: int, laps: int, known: int) -> int:
    """Which of `goals` a bird must reach in a stage."""
    lap = laps % len(plan.first_goal)
    return plan.first_goal[lap, stage] + known % plan.goal_count[lap, stage]


@helper
def look_ahead(
    plan: Plan, stage: int, laps: int, known: int, since: int, work: Array, landings: Array,
    landings_only: bool,
) -> None:  # fmt: skip
    """`rewind` a stage from its goal, for the combination `known`."""
    goal = plan.goals[goal_of(plan, stage, laps, known)]
    for at in range(len(goal)):
        work[at] = goal[at]
    oldest = known // len(plan.options) ** (plan.stages[stage]["known"] - 1)
    option = plan.options[oldest]
    rewind(plan.board, plan.stages[stage], option, work, since, landings, landings_only)
