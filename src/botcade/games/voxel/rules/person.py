"""The player that a person controls: walking, jumping, flying, building and giving orders."""

import math
from typing import Any

from botcade.core.jit import helper, inline, kernel
from botcade.core.spaces import Actions
from botcade.core.types import Array
from botcade.games.voxel.rules.angles import sin_cos
from botcade.games.voxel.rules.mobs import add_mob, holds_mob, landing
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
    world_of,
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


@helper
def gaze(yaw: float, pitch: float) -> tuple[float, float, float]:
    (east, north), (up, level) = sin_cos(yaw), sin_cos(pitch)
    return east * level, up, -north * level


@inline
def _cells_across(middle: float) -> range:
    return range(math.floor(middle - HALF_WIDTH), math.floor(middle + HALF_WIDTH) + 1)


@helper
def _collides(rules: Rules, state: Array) -> bool:
    feet = world_of(state)["feet"]
    for x in _cells_across(feet[0]):
        for z in _cells_across(feet[2]):
            for y in range(math.floor(feet[1]), math.floor(feet[1] + TALL) + 1):
                if block_at(rules, state, x, y, z) != AIR:
                    return True
    return False


@inline
def _slide(rules: Rules, state: Array, axis: int, by: float) -> bool:
    """Move along an axis, unless something is in the way."""
    feet = world_of(state)["feet"]
    before = feet[axis]
    feet[axis] += by
    blocked = _collides(rules, state)
    if blocked:
        feet[axis] = before
    return blocked


@inline
def _walk(rules: Rules, state: Array, action: Array) -> None:
    world, feet = world_of(state), world_of(state)["feet"]
    right, back = MOVES[int(action[MOVE])]
    speed = FLYING_SPEED if world["flying"] else rules.speed
    speed /= math.sqrt(2 if right and back else 1)
    east, up, south = gaze(world["yaw"], world["pitch"] if world["flying"] else 0.0)
    sin_yaw, cos_yaw = sin_cos(world["yaw"])
    _slide(rules, state, 0, speed * (right * cos_yaw - back * east))
    _slide(rules, state, 2, speed * (right * sin_yaw - back * south))
    if world["flying"]:
        world["rise"] = 0.0
        lift = FLYING_SPEED * action[JUMP] - speed * back * up
        _slide(rules, state, 1, min(lift, rules.blocks.shape[1] + SKY - feet[1]))
        return
    rise = max(world["rise"] - GRAVITY / TICKS_A_SECOND, -TERMINAL_SPEED)
    if _slide(rules, state, 1, rise / TICKS_A_SECOND):
        if rise < -SAFE_LANDING:
            world["hearts"] += rise / SPEED_A_HEART
            world["hurt_at"] = world["tick"]
        if rise < 0:
            feet[1] = math.floor(feet[1])
        rise = JUMP_SPEED if rise < 0 and action[JUMP] else 0.0
    world["rise"] = rise


@inline
def _next_face(cell: int, eye: float, direction: float) -> float:
    return (cell + (direction > 0) - eye) / direction if direction else math.inf


@kernel
def aimed_at(rules: Rules, state: Array) -> tuple[int, tuple[int, int, int], tuple[int, int, int]]:
    """The kind of block in the sights (air if none is in reach), its cell, and the cell before."""
    world, feet = world_of(state), world_of(state)["feet"]
    east, up, south = gaze(world["yaw"], world["pitch"])
    x, y, z = math.floor(feet[0]), math.floor(feet[1] + EYES), math.floor(feet[2])
    while True:
        before = x, y, z
        to_x, to_z = _next_face(x, feet[0], east), _next_face(z, feet[2], south)
        to_y = _next_face(y, feet[1] + EYES, up)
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
    world, feet = world_of(state), world_of(state)["feet"]
    x, y, z = target if hand == BREAK else before
    beside = max(abs(x + 0.5 - feet[0]), abs(z + 0.5 - feet[2])) > 0.5 + HALF_WIDTH + 1e-9
    in_player = not beside and feet[1] - 1 < y <= feet[1] + TALL
    if hand == PLACE and (in_player or holds_mob(state, x, y, z)):
        return
    set_block(rules, state, x, y, z, AIR if hand == BREAK else world["held"])
    for index in range(world["mobs"]):
        cell = mob_at(state, index)["cell"]
        cell[1] = landing(rules, state, cell[0], cell[1], cell[2])


@helper
def _summon(rules: Rules, state: Array) -> None:
    feet, (east, _, south) = world_of(state)["feet"], gaze(world_of(state)["yaw"], 0.0)
    x = min(max(int(feet[0] + NEW_MOB_AHEAD * east), 1), rules.blocks.shape[0] - 2)
    z = min(max(int(feet[2] + NEW_MOB_AHEAD * south), 1), rules.blocks.shape[2] - 2)
    y = int(feet[1])
    while block_at(rules, state, x, y, z) != AIR:
        y += 1
    add_mob(state, (x, landing(rules, state, x, y, z), z))


@inline
def obey(rules: Rules, state: Array, scratch: Any, action: Array) -> None:
    """A tick of the person's player."""
    world = world_of(state)
    world["yaw"] = (world["yaw"] + action[TURN]) % math.tau
    world["pitch"] = min(max(world["pitch"] + action[TILT], -math.pi / 2), math.pi / 2)
    if action[FLY]:
        world["flying"] = not world["flying"]
    if action[HOLD] >= GRASS:
        world["held"] = int(action[HOLD])
    if action[ORDER] >= 1:
        world["mode"] = int(action[ORDER]) - 1
    if action[SUMMON] and world["mobs"] < rules.mob_room:
        _summon(rules, state)
    if action[HAND] >= BREAK:
        _use_hand(rules, state, int(action[HAND]))
    _walk(rules, state, action)
