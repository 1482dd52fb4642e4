"""The player that a person controls: walking, jumping, flying, building and giving orders."""

import math
from typing import Any

from botcade.core.jit import helper, inline
from botcade.core.spaces import Actions
from botcade.core.types import Array
from botcade.games.voxel.rules import layout as at
from botcade.games.voxel.rules.mobs import add_mob, cell_of, holds_mob, landing
from botcade.games.voxel.rules.state import (
    AIR,
    BRICK,
    FLEEING,
    GRASS,
    MOVES,
    STONE,
    TICKS_A_SECOND,
    Rules,
    block_at,
    mob_at,
    set_block,
)

FLYING_SPEED = 15.0 / TICKS_A_SECOND
GRAVITY, TERMINAL_SPEED = 20.0, 50.0  # under a block a tick, so that no floor is skipped
JUMP_SPEED = math.sqrt(2 * GRAVITY * 1.15)  # a little over one block, to get onto one
SAFE_LANDING, SPEED_A_HEART = 12.0, 9.0
HALF_WIDTH, TALL, EYES = 0.3, 1.8, 1.62
REACH = 8.0
SKY = 16  # how far above the world one can fly
NEW_MOB_AHEAD = 5.0

BREAK, PLACE = 1, 2
# A mob uses `move` alone, by the compass; for the person, north is straight ahead.
# `mode` is the mobs' new mode plus one, and like `hold` it is 0 for no change.
ACTIONS = Actions.continuous(
    move=(0, len(MOVES) - 1), jump=(0, 1), turn=(-math.pi, math.pi), tilt=(-math.pi, math.pi),
    hand=(0, PLACE), hold=(0, BRICK), fly=(0, 1), summon=(0, 1), mode=(0, FLEEING + 1),
)  # fmt: skip
MOVE, JUMP, TURN, TILT, HAND, HOLD, FLY, SUMMON, ORDER = range(ACTIONS.width)


@inline
def gaze(yaw: float, pitch: float) -> tuple[float, float, float]:
    return math.sin(yaw) * math.cos(pitch), math.sin(pitch), -math.cos(yaw) * math.cos(pitch)


@inline
def _cells_across(middle: float) -> range:
    return range(math.floor(middle - HALF_WIDTH), math.floor(middle + HALF_WIDTH) + 1)


@helper
def _collides(rules: Rules, state: Array) -> bool:
    for x in _cells_across(state[at.X]):
        for z in _cells_across(state[at.Z]):
            for y in range(math.floor(state[at.Y]), math.floor(state[at.Y] + TALL) + 1):
                if block_at(rules, state, x, y, z) != AIR:
                    return True
    return False


@inline
def _slide(rules: Rules, state: Array, axis: int, by: float) -> bool:
    """Move along an axis, unless something is in the way."""
    before = state[at.X + axis]
    state[at.X + axis] += by
    blocked = _collides(rules, state)
    if blocked:
        state[at.X + axis] = before
    return blocked


@inline
def _walk(rules: Rules, state: Array, action: Array) -> None:
    right, back = MOVES[int(action[MOVE]), 0], MOVES[int(action[MOVE]), 1]
    speed = (FLYING_SPEED if state[at.FLYING] else rules.speed) / max(math.hypot(right, back), 1.0)
    east, up, south = gaze(state[at.YAW], state[at.PITCH] if state[at.FLYING] else 0.0)
    _slide(rules, state, 0, speed * (right * math.cos(state[at.YAW]) - back * east))
    _slide(rules, state, 2, speed * (right * math.sin(state[at.YAW]) - back * south))
    if state[at.FLYING]:
        state[at.RISE] = 0.0
        lift = FLYING_SPEED * action[JUMP] - speed * back * up
        _slide(rules, state, 1, min(lift, rules.blocks.shape[1] + SKY - state[at.Y]))
        return
    rise = max(state[at.RISE] - GRAVITY / TICKS_A_SECOND, -TERMINAL_SPEED)
    if _slide(rules, state, 1, rise / TICKS_A_SECOND):
        if rise < -SAFE_LANDING:
            state[at.HEARTS], state[at.HURT_AT] = (
                state[at.HEARTS] + rise / SPEED_A_HEART,
                state[at.TICK],
            )
        if rise < 0:
            state[at.Y] = math.floor(state[at.Y])
        rise = JUMP_SPEED if rise < 0 and action[JUMP] else 0.0
    state[at.RISE] = rise


@inline
def _next_face(cell: int, eye: float, direction: float) -> float:
    return (cell + (direction > 0) - eye) / direction if direction else math.inf


@helper
def aimed_at(rules: Rules, state: Array) -> tuple[int, tuple[int, int, int], tuple[int, int, int]]:
    """The kind of block in the sights (air if none is in reach), its cell, and the cell before."""
    east, up, south = gaze(state[at.YAW], state[at.PITCH])
    x, y, z = math.floor(state[at.X]), math.floor(state[at.Y] + EYES), math.floor(state[at.Z])
    while True:
        before = x, y, z
        to_x, to_z = _next_face(x, state[at.X], east), _next_face(z, state[at.Z], south)
        to_y = _next_face(y, state[at.Y] + EYES, up)
        if min(to_x, to_y, to_z) > REACH:
            return AIR, before, before
        if to_x <= min(to_y, to_z):
            x += 1 if east > 0 else -1
        elif to_y <= to_z:
            y += 1 if up > 0 else -1
        else:
            z += 1 if south > 0 else -1
        if not (0 <= x < rules.blocks.shape[0] and 0 <= z < rules.blocks.shape[2]):
            return AIR, before, before
        kind = block_at(rules, state, x, y, z)
        if kind != AIR:
            return kind, (x, y, z), before


@helper
def _use_hand(rules: Rules, state: Array, hand: int) -> None:
    kind, target, before = aimed_at(rules, state)
    if kind == AIR or (hand == BREAK and kind == STONE):
        return
    x, y, z = target if hand == BREAK else before
    beside = max(abs(x + 0.5 - state[at.X]), abs(z + 0.5 - state[at.Z])) > 0.5 + HALF_WIDTH + 1e-9
    in_player = not beside and state[at.Y] - 1 < y <= state[at.Y] + TALL
    if hand == PLACE and (in_player or holds_mob(state, x, y, z)):
        return
    set_block(rules, state, x, y, z, AIR if hand == BREAK else int(state[at.HELD]))
    for index in range(int(state[at.MOBS])):
        mob = mob_at(index)
        x, y, z = cell_of(state, mob)
        state[mob + at.MOB_Y] = landing(rules, state, x, y, z)


@helper
def _summon(rules: Rules, state: Array) -> None:
    east, _, south = gaze(state[at.YAW], 0.0)
    x = min(max(int(state[at.X] + NEW_MOB_AHEAD * east), 1), rules.blocks.shape[0] - 2)
    z = min(max(int(state[at.Z] + NEW_MOB_AHEAD * south), 1), rules.blocks.shape[2] - 2)
    y = int(state[at.Y])
    while block_at(rules, state, x, y, z) != AIR:
        y += 1
    add_mob(state, x, landing(rules, state, x, y, z), z)


@inline
def obey(rules: Rules, state: Array, scratch: Any, action: Array) -> None:
    """A tick of the person's player."""
    state[at.YAW] = (state[at.YAW] + action[TURN]) % math.tau
    state[at.PITCH] = min(max(state[at.PITCH] + action[TILT], -math.pi / 2), math.pi / 2)
    if action[FLY]:
        state[at.FLYING] = not state[at.FLYING]
    if action[HOLD] >= GRASS:
        state[at.HELD] = int(action[HOLD])
    if action[ORDER] >= 1:
        state[at.MODE] = int(action[ORDER]) - 1
    if action[SUMMON] and state[at.MOBS] < rules.mob_room:
        _summon(rules, state)
    if action[HAND] >= BREAK:
        _use_hand(rules, state, int(action[HAND]))
    _walk(rules, state, action)
