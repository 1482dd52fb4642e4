"""A course as stages, in each of which the player knows the same obstacles.

A stage ends when an obstacle appears or when the oldest known one is behind the bird. After an
opening, the stages repeat for ever.
"""

import math
from typing import NamedTuple

import numpy as np

from botcade.core.types import Array
from botcade.games.flappy.rules import Rules, spacing_after

STAGE = np.dtype(
    [
        ("frame", np.int64),  # its first
        ("frames", np.int64),  # may be 0
        ("pipe", np.int64),  # the oldest known, and the only one that can be hit; -1 is no pipe
        ("column", np.int64),  # of that pipe in the collision table, on the first frame
        ("known", np.int64),  # how many pipes are known, that one included
        ("reveals", np.int64),  # 1 if the last of them appears as the stage begins
    ]
)
_APPEARS, _PASSED = range(2)


class Timeline(NamedTuple):
    stages: Array
    opening: int  # how many of the stages are played only once
    sight: int  # the most pipes that are known at once


def timeline(rules: Rules, sight: int | None = None) -> Timeline:
    """The stages for a player who sees the whole screen, or heeds at most `sight` pipes on it."""
    numbers = rules.numbers[0]
    speed, once = int(numbers["speed"]), int(numbers["opening_pipes"])
    left, edge = int(numbers["hits_left"]), int(numbers["width"])
    spacings = rules.spacings[once:]
    period = len(spacings) * speed // math.gcd(int(spacings.sum()), speed)
    settled = len(rules.moves) - int(numbers["start_phase"])  # the opening fall is steady by then
    xs = [int(numbers["first_x"])]

    def x_of(pipe: int) -> int:
        while len(xs) <= pipe:
            xs.append(xs[-1] + int(spacing_after(rules, len(xs) - 1)))
        return xs[pipe] if pipe >= 0 else left - 1

    def behind(pipe: int) -> int:
        return (x_of(pipe) - left) // speed + 1

    def appears(pipe: int) -> int:
        frame = max(0, -((edge - x_of(pipe)) // speed))
        return frame if sight is None or pipe < sight else max(frame, behind(pipe - sight))

    stages = []
    frame, oldest, newest, began = 0, -1, -1, _PASSED
    opening = last = None
    while oldest != last:
        # The oldest is kept until the next is known, so that there always is one.
        if newest == oldest or appears(newest + 1) < behind(oldest):
            end, event = appears(newest + 1), _APPEARS
        else:
            end, event = max(frame, behind(oldest)), _PASSED
        column = x_of(oldest) - left - speed * frame
        stages.append((frame, end - frame, oldest, column, newest - oldest + 1, began == _APPEARS))
        frame, began = end, event
        if event == _APPEARS:
            newest += 1
        else:
            oldest += 1
            if opening is None and oldest > once and frame >= settled:
                opening, last = len(stages), oldest + period
    assert opening is not None
    table = np.array(stages, STAGE)
    return Timeline(table, opening, int(table["known"].max()))
