"""What a bot sees: its own motion, the way to its goal, and the cells around it."""

from typing import Any

import numpy as np

from botcade.core.game import Observation
from botcade.core.jit import inline, kernel
from botcade.core.types import Array
from botcade.games.tilemap.rules import BODY_WORDS, bit, body_at, can_jump
from botcade.games.tilemap.terrain import Rules, column_of, row_of

ACROSS, DOWN = 3, 2  # cells seen on each side
LOOKAHEAD = 6  # cells along the way to the exit
_OWN = ("vx", "vy", "can jump", "has key", "goal across", "goal down", "cell x", "cell y")
_FIRST_CELL = len(_OWN)


@inline
def _way_to_exit(rules: Rules, row: int, column: int) -> tuple[float, float]:
    here = row, column
    for _ in range(LOOKAHEAD):
        for down, along in ((0, 1), (0, -1), (1, 0), (-1, 0)):
            to = here[0] + down, here[1] + along
            if 0 <= to[0] < rules.rows and 0 <= to[1] < rules.columns:  # noqa: SIM102
                if 0 <= rules.distances[to] < rules.distances[here]:
                    here = to
                    break
    return float(here[1] - column), float(here[0] - row)


@inline
def _way_to_coin(rules: Rules, state: Array) -> tuple[float, float]:
    body, least, way = body_at(state, 0), np.inf, (0.0, 0.0)
    for number in range(rules.coins):
        box = rules.boxes[rules.first_coin + number]
        across = ((box.left + box.right) / 2 - body.x) * rules.columns_a_pixel
        down = ((box.top + box.bottom) / 2 - body.y) * rules.rows_a_pixel
        if across**2 + down**2 < least and not state[BODY_WORDS + number // 64] & bit(number):
            least, way = across**2 + down**2, (across, down)
    return way


@inline
def _unit(value: float) -> float:
    return min(max(value, -1.0), 1.0)


@kernel
def observe(rules: Rules, state: Array, scratch: Any, obs: Array) -> None:
    body, physics, own = body_at(state, 0), rules.physics, obs[0]
    x, y = body.x + rules.width / 2, body.y + rules.height / 2
    row, column = row_of(rules, y), column_of(rules, x)
    way = _way_to_exit(rules, row, column) if rules.has_exit else _way_to_coin(rules, state)
    own[0] = _unit(body.vx / physics.run_speed)
    own[1] = _unit(body.vy / max(physics.jump_speed, physics.run_speed))
    own[2], own[3] = can_jump(body), body.keys > 0
    own[4], own[5] = _unit(way[0] / LOOKAHEAD), _unit(way[1] / LOOKAHEAD)
    own[6] = _unit(2 * (x * rules.columns_a_pixel - column) - 1)
    own[7] = _unit(2 * (y * rules.rows_a_pixel - row) - 1)
    feature = _FIRST_CELL
    for near_row in range(row - DOWN, row + DOWN + 1):
        for near_column in range(column - ACROSS, column + ACROSS + 1):
            if not 0 <= near_column < rules.columns:
                own[feature] = 1.0
            elif 0 <= near_row < rules.rows:
                own[feature] = rules.looks[near_row, near_column]
            else:
                own[feature] = -1.0 if near_row > 0 else 0.0
            feature += 1


_CELLS = [
    f"cell {across:+} {down:+}"
    for down in range(-DOWN, DOWN + 1)
    for across in range(-ACROSS, ACROSS + 1)
]
OBSERVATIONS = {"default": Observation(observe, dict.fromkeys((*_OWN, *_CELLS), (-1.0, 1.0)))}
