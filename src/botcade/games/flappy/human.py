"""A model of a person's play, after Isaksen, Gopstein and Nealen (2015).

It means to tap as the bird sinks to a line above the lower obstacle, misses that moment by a
normally distributed error, and cannot tap faster than a finger can.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from botcade.core import rng
from botcade.core.bot import Bot
from botcade.core.episodes import Turn
from botcade.core.jit import inline
from botcade.core.types import Array
from botcade.games.flappy.motion import SUBPIXELS, fall_curve
from botcade.games.flappy.rules import Rules
from botcade.games.flappy.settings import FlappySettings
from botcade.games.flappy.shapes import corridor

TAPS_A_SECOND = 7.7
ERROR, DRAWN, OVERDUE, RESTING = range(4)  # its memory; all but DRAWN count frames


class Habits(NamedTuple):
    lines: Array  # [shape, column]: the y to tap at, in half pixels from the gap's top
    lowest: float  # the line above the ground
    error: float  # in frames
    rest: int  # frames from one tap to the next


def human_bot(settings: FlappySettings, rules: Rules) -> Bot:
    numbers = rules.numbers[0]
    fall = fall_curve(rules.moves, numbers["start_phase"], numbers["start_phase"] + 1)
    rise, ahead = -fall.min(), (int(fall.argmin()) // 2 + 1) * settings.pipe_speed
    lines = []
    for roof, floor in zip(*corridor(settings), strict=True):
        solid = np.flatnonzero(np.isfinite(floor))
        if not len(solid):
            solid, floor = np.zeros(1, int), np.full(len(floor), np.inf)
        floor = np.interp(np.arange(len(floor)), solid, floor[solid])
        # The line leaves as much room under the arc as over it, and rises before the floor does.
        room = min((floor - roof).min(), 2 * settings.gap)
        soon = sliding_window_view(np.pad(floor, (ahead, 0), "edge"), ahead + 1).min(axis=1)
        lines.append(soon - max(0.0, room - rise) / 2)
    error = settings.human_error_ms * settings.fps / 1000
    lowest = float(numbers["lowest"] - 4 * error * max(0, rules.moves.max()))
    rest = settings.frames_between(min(settings.max_tap_rate or np.inf, TAPS_A_SECOND))
    return Bot(_act, Habits(np.array(lines) * SUBPIXELS, lowest, error, rest), memory_size=4)


@inline
def _act(habits: Habits, brain: int, memory: Array, turn: Turn, action: Array) -> None:
    rules, bird = turn.rules, turn.state[0]
    numbers = rules.numbers[0]
    if not memory[DRAWN]:
        memory[ERROR], memory[DRAWN] = np.rint(habits.error * rng.normal(turn.rng)), 1.0
    line = float(numbers["start_y"])
    if bird["x"] <= numbers["width"]:
        column = min(bird["x"] - numbers["hits_left"], habits.lines.shape[1] - 1)
        line = bird["top"] * SUBPIXELS + habits.lines[bird["shape"], column]

    y, phase = np.int64(bird["y"]), bird["phase"]
    for _ in range(1 + max(0, -int(memory[ERROR]))):  # to be early is to look too far ahead
        phase = rules.following[phase]
        y += rules.moves[phase]
    memory[OVERDUE] = memory[OVERDUE] + 1 if y > min(line, habits.lowest) else 0
    memory[RESTING] -= 1
    action[0] = memory[OVERDUE] > max(0.0, memory[ERROR]) and memory[RESTING] <= 0
    if action[0]:
        memory[DRAWN], memory[OVERDUE], memory[RESTING] = 0.0, 0.0, habits.rest
