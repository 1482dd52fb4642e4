"""The shield, which overrules only a move that could lose, and the `safe` bot that wears it.

For the stage that a bird is in, the shield has a map of the frames and heights at which a tap may
land. A tap is safe if it lands on the map however late it is. A glide is safe if the bird, left
alone, comes to a safe tap or to the stage's goal.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.bot import Bot
from botcade.core.episodes import Turn
from botcade.core.jit import helper, holding_gil, inline, kernel, template
from botcade.core.types import Array, Kernel, Record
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
from botcade.games.flappy.rules import FLYING, Rules, can_tap, fate_at
from botcade.games.flappy.solver import Solution

MOST_MAP_WORDS = 1 << 21  # maps are drawn beforehand up to 16 MB; the rest as a bird needs them
# The shield's memory. After these come a map and the room to draw it in.
STEPPED_IN, STAGE, KNOWN, STAGE_BEGAN, STAGE_ENDS, MAY_GLIDE_UNTIL, MAP = range(7)


class Shield(NamedTuple):
    plan: Plan
    maps: Array
    first_map: Array  # where each stage's begin in `maps`; -1 if they were too many
    map_words: int  # in the longest map that a bird must draw for itself
    certified: bool  # whether the rules are won, and so no bird under this shield can die

    @property
    def memory_size(self) -> int:
        room = int(self.plan.board.sizes[0]["room"])
        return MAP + (self.map_words + room if self.map_words else 0)


def make_shield(rules: Rules, solution: Solution) -> Shield:
    plan = make_plan(rules, solution)
    stages, size = plan.stages, plan.board.sizes[0]
    each = stages["frames"] * size["words"]
    counts = len(plan.options) ** (stages["known"] - (stages["pipe"] < 0))
    first_map, total = np.full(len(stages), -1), 0
    for stage in reversed(range(len(stages))):
        if total + counts[stage] * each[stage] <= MOST_MAP_WORDS:
            first_map[stage], total = total, total + counts[stage] * each[stage]
    maps = np.empty(total, np.uint64)
    _draw_maps(plan, counts, first_map, maps, np.zeros(size["room"], np.uint64))
    return Shield(plan, maps, first_map, int(each[first_map < 0].max(initial=0)), solution.won)


@kernel
def _draw_maps(plan: Plan, counts: Array, first_map: Array, maps: Array, work: Array) -> None:
    for stage in range(len(counts)):
        words = plan.stages[stage]["frames"] * plan.board.sizes[0]["words"]
        for known in range(counts[stage] if first_map[stage] >= 0 else 0):
            landings = maps[first_map[stage] + known * words :]
            look_ahead(plan, stage, 0, known, 0, work, landings, landings_only=True)


@helper
def _enter_stage(shield: Shield, rules: Rules, bird: Record, memory: Array) -> None:
    plan = shield.plan
    stage, laps, into = locate(plan, bird["frame"])
    pipes = plan.stages[stage]["known"]
    known = combination(plan, rules, bird, first_pipe(plan, stage, laps), pipes)
    drawn = memory[STAGE] == stage + 1 and memory[KNOWN] == known
    if shield.first_map[stage] < 0 and not drawn:
        own = memory[MAP:].view(np.uint64)
        look_ahead(plan, stage, 0, known, 0, own[shield.map_words :], own, landings_only=True)
    memory[STAGE], memory[KNOWN] = stage + 1, known
    memory[STAGE_BEGAN] = bird["frame"] - into
    memory[STAGE_ENDS] = bird["frame"] - into + plan.stages[stage]["frames"]
    memory[MAY_GLIDE_UNTIL] = 0


@helper
def _wait_to_tap(
    shield: Shield, rules: Rules, bird: Record, memory: Array, least: int, most: int
) -> int:
    """The fewest frames, from `least` to `most`, that a bird can glide and then be safe.

    That is, safe to tap or at the stage's goal. -1 if there is no such number.
    """
    plan, board = shield.plan, shield.plan.board
    size, stage, known = board.sizes[0], int(memory[STAGE]) - 1, int(memory[KNOWN])
    into, frames = bird["frame"] - int(memory[STAGE_BEGAN]), plan.stages[stage]["frames"]
    landings, at = memory[MAP:].view(np.uint64), into * size["words"]
    if shield.first_map[stage] >= 0:
        landings = shield.maps
        at += shield.first_map[stage] + known * frames * size["words"]
    y, phase, x = bird["y"], bird["phase"], bird["x"]
    top, shape = bird["top"], bird["shape"]
    run = 0  # frames in a row on which a tap may land
    for waited in range(frames - into):
        lands = waited >= least and phase >= size["ready_row"] and holds(board, landings, at, y)
        run = run + 1 if lands else 0
        if run == size["layers"]:
            return waited + 1 - run
        if waited + 1 - run > most:
            return -1
        phase = rules.following[phase]
        y, x, at = y + rules.moves[phase], x - size["speed"], at + size["words"]
        if fate_at(rules, y, x, top, shape) != FLYING:
            return -1
    goal = plan.goals[goal_of(plan, stage, 0, known)]
    if run and holds(board, goal, row_of(board, phase, size["layers"] - run), y):
        return frames - into - run
    reached = frames - into <= most and holds(board, goal, row_of(board, phase, 0), y)
    return frames - into if reached else -1


@inline
def guard(shield: Shield, rules: Rules, bird: Record, memory: Array, tap: bool) -> bool:
    """The action to take in place of `tap`. A bird that is lost either way has its wish."""
    if bird["waited"]:
        return tap
    if bird["frame"] >= memory[STAGE_ENDS]:
        _enter_stage(shield, rules, bird, memory)
    if tap and _wait_to_tap(shield, rules, bird, memory, 0, 0) == 0:
        memory[MAY_GLIDE_UNTIL] = 0
        return True
    if bird["frame"] >= memory[MAY_GLIDE_UNTIL]:
        wait = _wait_to_tap(shield, rules, bird, memory, 1, 2**62)
        if wait < 0:
            forced = not tap and _wait_to_tap(shield, rules, bird, memory, 0, 0) == 0
            memory[STEPPED_IN] += forced
            return tap or forced
        memory[MAY_GLIDE_UNTIL] = bird["frame"] + wait
    # A tap that the game ignores is a glide already.
    memory[STEPPED_IN] += tap and can_tap(rules, bird["phase"], bird["y"])
    return False


@holding_gil
def guard_one(shield: Shield, rules: Rules, state: Array, memory: Array, tap: bool) -> bool:
    """`guard` for Python to call, on a state that need not follow from the last."""
    memory[STAGE_ENDS] = 0
    return guard(shield, rules, state[0], memory, tap)


@template(inline)
def _guarded(act: Kernel) -> Kernel:
    def act_safely(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
        own, size, shield = params
        act(own, brain, memory[:size], turn, action)
        action[0] = guard(shield, turn.rules, turn.state[0], memory[size:], action[0] != 0.0)

    return act_safely


def shielded(bot: Bot, shield: Shield) -> Bot:
    return replace(
        bot,
        act=_guarded(bot.act),
        params=(bot.params, bot.memory_size, shield),
        memory_size=bot.memory_size + shield.memory_size,
        counters={**bot.counters, "interventions": bot.memory_size + STEPPED_IN},
    )


@inline
def _tap_at_random(rates: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
    if memory[0] == 0.0:
        least, most = rates
        memory[0] = least * (most / least) ** rng.uniform(turn.rng)
    action[0] = rng.uniform(turn.rng) < memory[0]


def safe_bot(shield: Shield) -> Bot:
    """Each bird draws its own chance of tapping, from once in 200 frames to every other frame."""
    return replace(shielded(Bot(_tap_at_random, (0.005, 0.5), memory_size=1), shield), counters={})
