"""One step of the game: steer, jump, move across, move up or down, and touch things.

A state is 64-bit words: the body, and then a bit for each coin that has been taken. A state with
no room for those bits plays the same, but takes no coins; that is the one that `check` explores.
"""

from typing import Any

import numpy as np

from botcade.core import rng
from botcade.core.internals.memory import record_reader
from botcade.core.jit import inline, kernel
from botcade.core.types import Array
from botcade.games.tilemap import terrain as t
from botcade.games.tilemap.terrain import Physics, Rules, column_of, entries_at, row_of

BUTTONS = ("left", "right", "up", "down", "jump", "dash")
LEFT, RIGHT, UP, DOWN, JUMP, DASH = range(6)
RUNNING, WON, DEAD = range(3)
WIN_REWARD, COIN_REWARD, CELL_REWARD = 10.0, 1.0, 0.1
BODY = np.dtype(
    [
        ("x", float), ("y", float), ("vx", float), ("vy", float),
        ("keys_taken", np.uint64), ("doors_open", np.uint64),  # a bit for each
        ("touching", np.uint64),  # a hash of the coins that it overlaps, or 0
        ("steps", np.int32), ("nearest", np.int32),  # the least distance to the exit so far
        ("coins", np.int16), ("coyote", np.int16), ("dashing", np.int16), ("locked", np.int16),
        ("status", np.int8), ("keys", np.int8), ("facing", np.int8), ("air_jumps", np.int8),
        ("wall", np.int8),  # the direction in which it is pushing against one
        ("grounded", bool), ("at_ladder", bool), ("climbing", bool), ("jump_held", bool),
        ("can_cut", bool), ("can_dash", bool),
    ],
    align=True,
)  # fmt: skip
BODY_WORDS = BODY.itemsize // 8
body_at = record_reader(BODY)


def bodies(states: Array) -> Array:
    """The body of each of states[..., :]."""
    return states[..., :BODY_WORDS].view(BODY)[..., 0]


def coins_taken(state: Array, count: int) -> Array:
    words = np.ascontiguousarray(state[BODY_WORDS:], "<u8")
    return np.unpackbits(words.view(np.uint8), count=count, bitorder="little").astype(bool)


@inline
def bit(number: int) -> np.uint64:
    return np.uint64(1) << np.uint64(number & 63)


@inline
def distance_at(rules: Rules, x: float, y: float) -> int:
    return rules.distances[
        row_of(rules, y + rules.height / 2), column_of(rules, x + rules.width / 2)
    ]


@kernel
def reset(rules: Rules, state: Array, seed: np.uint64) -> None:
    body = body_at(state, 0)
    body.x, body.y, body.facing = rules.start_x, rules.start_y, 1
    body.nearest = distance_at(rules, body.x, body.y)


@inline
def fall(physics: Physics, vy: float) -> tuple[float, float]:
    """The distance fallen in a step, which is exact for a parabola, and the speed after it."""
    after = min(vy + (physics.gravity if vy < 0 else physics.fall_gravity), physics.max_fall)
    return (vy + after) / 2, after


@inline
def can_jump(body: Any) -> bool:
    """Without using a wall or an air jump."""
    return body.grounded or body.climbing or body.coyote > 0


@inline
def _steer(physics: Physics, body: Any, direction: int) -> None:
    if body.locked > 0:
        body.locked -= 1
        return
    rate = physics.acceleration if direction else physics.deceleration
    if direction * body.vx < 0:
        rate = max(rate, physics.deceleration)
    if not (body.grounded or body.climbing):
        rate *= physics.air_control
    body.vx = min(max(direction * physics.run_speed, body.vx - rate), body.vx + rate)


@inline
def _jump(physics: Physics, body: Any, pressed: bool) -> None:
    speed = -1.0
    if not pressed:
        if body.can_cut and body.vy < 0:
            body.vy *= physics.jump_cut
        body.can_cut = False
    elif can_jump(body):
        speed = physics.jump_speed
    elif physics.wall_jump and body.wall != 0 and not body.jump_held:
        speed, body.locked = physics.jump_speed, physics.wall_jump_lock
        body.vx = -body.wall * physics.wall_jump_push
    elif body.air_jumps > 0 and not body.jump_held:
        speed = physics.air_jump_speed
        body.air_jumps -= 1
    if speed >= 0:
        body.vy, body.coyote, body.climbing = -speed, 0, False
        body.can_cut = physics.jump_cut < 1


@inline
def has_key_for(rules: Rules, door: int, keys_taken: np.uint64, doors_open: np.uint64) -> bool:
    """Whether more keys of its kind have been taken than doors opened."""
    keys, doors = keys_taken & rules.locks[door, 0], doors_open & rules.locks[door, 1]
    while keys and doors:
        keys, doors = keys & (keys - np.uint64(1)), doors & (doors - np.uint64(1))
    return bool(keys)


@inline
def _stops(rules: Rules, body: Any, box: Any) -> bool:
    """Whether a solid or a door that the body has run into holds. A key opens a door."""
    if box.role == t.SOLID:
        return True
    if body.doors_open & bit(box.number):
        return False
    if not has_key_for(rules, box.number, body.keys_taken, body.doors_open):
        return True
    if rules.physics.keep_keys:
        body.doors_open |= rules.locks[box.number, 1]
    else:
        body.doors_open |= bit(box.number)
        body.keys -= 1
    return False


@inline
def _move_across(rules: Rules, body: Any) -> None:
    """Solids come first in a cell's list, so a door behind one is not opened."""
    x, y, body.wall = body.x, body.y, 0
    to, row = x + body.vx, row_of(rules, y)
    for column in range(column_of(rules, min(x, to)), column_of(rules, max(x, to)) + 1):
        first, end = entries_at(rules, t.BLOCKING, row, column)
        for entry in range(first, end):
            box = rules.boxes[rules.entries[entry]]
            if box.role <= t.DOOR and box.top < y < box.bottom:
                if x <= box.left < to and _stops(rules, body, box):
                    to, body.wall = box.left, 1
                elif to < box.right <= x and _stops(rules, body, box):
                    to, body.wall = box.right, -1
    body.x = min(max(to, 0.0), rules.furthest_x)
    if body.wall != 0 or body.x != to:
        body.vx = 0.0


@inline
def _move_down(rules: Rules, body: Any, distance: float, drops: bool) -> None:
    x, y, body.grounded = body.x, body.y, False
    to, column = y + distance, column_of(rules, x)
    for row in range(row_of(rules, min(y, to)), row_of(rules, max(y, to)) + 1):
        first, end = entries_at(rules, t.BLOCKING, row, column)
        for entry in range(first, end):
            box = rules.boxes[rules.entries[entry]]
            if not box.left < x < box.right:
                continue
            if y <= box.top <= to and distance > 0:
                is_thin = box.role == t.LADDER_TOP or rules.physics.drop_through
                if _stops(rules, body, box) if box.role <= t.DOOR else not (drops and is_thin):
                    to, body.vy, body.grounded = box.top, 0.0, True
            elif to < box.bottom <= y and box.role <= t.DOOR and _stops(rules, body, box):
                to, body.vy = box.bottom, 0.0
    body.y = to


@inline
def _take_coin(rules: Rules, state: Array, number: int) -> None:
    body, word = body_at(state, 0), BODY_WORDS + number // 64
    body.touching += rng.derive(0, number)
    if word < len(state) and not state[word] & bit(number):
        state[word] |= bit(number)
        body.coins += 1
        if body.coins == rules.coins and not rules.has_exit:
            body.status = WON


@inline
def _touch(rules: Rules, state: Array) -> None:
    """Hazards come before the exit and the coins in a cell's list, and so count first."""
    body = body_at(state, 0)
    body.at_ladder, body.touching = False, 0
    if body.y > rules.deadly_y:
        body.status = DEAD
        return
    first, end = entries_at(rules, t.TOUCHED, row_of(rules, body.y), column_of(rules, body.x))
    for entry in range(first, end):
        box = rules.boxes[rules.entries[entry]]
        if not t.contains(box, body.x, body.y):
            continue
        if box.role == t.LADDER:
            body.at_ladder = True
        elif box.role == t.HAZARD:
            body.status = DEAD
            return
        elif box.role == t.EXIT:
            body.status = WON
        elif box.role == t.COIN:
            _take_coin(rules, state, box.number)
        elif box.role == t.SPRING:
            body.vy, body.coyote, body.dashing = -rules.physics.spring_speed, 0, 0
            body.vx = min(max(body.vx, -rules.physics.run_speed), rules.physics.run_speed)
            body.grounded = body.climbing = body.can_cut = False
        elif not body.keys_taken & bit(box.number):
            body.keys_taken |= bit(box.number)
            body.keys += 1


@inline
def _act(physics: Physics, body: Any, action: Array) -> float:
    """Set the speeds from the buttons. Returns the distance to move down."""
    direction, climb = int(action[RIGHT] - action[LEFT]), action[DOWN] - action[UP]
    if direction:
        body.facing = direction
    if action[DASH] and body.can_dash:
        body.dashing, body.can_dash, body.climbing = physics.dash_steps, False, False
        body.vx, body.vy, body.can_cut = body.facing * physics.dash_speed, 0.0, False
    if body.dashing > 0:
        return 0.0
    _steer(physics, body, direction)
    if climb and body.at_ladder and not action[JUMP]:
        body.climbing = True
    _jump(physics, body, action[JUMP] != 0)
    if body.climbing:
        body.vy = 0.0
        return climb * physics.climb_speed
    distance, body.vy = fall(physics, body.vy)
    return distance


@kernel
def step(
    rules: Rules, state: Array, scratch: Any, actions: Array, rewards: Array, alive: Array
) -> bool:
    body, physics, action = body_at(state, 0), rules.physics, actions[0]
    coins = body.coins
    distance = _act(physics, body, action)
    body.jump_held = action[JUMP] != 0
    body.coyote = max(0, body.coyote - 1)
    _move_across(rules, body)
    _move_down(rules, body, distance, action[DOWN] != 0)
    if body.dashing > 0:
        body.dashing -= 1
        if body.dashing == 0:
            body.vx = min(max(body.vx, -physics.run_speed), physics.run_speed)
    if body.grounded:
        body.coyote = physics.coyote_steps + 1 if physics.coyote_steps else 0
    if body.grounded or body.climbing:
        body.air_jumps, body.can_dash = physics.air_jumps, physics.dash_steps > 0
    _touch(rules, state)
    body.climbing &= body.at_ladder and not body.grounded
    body.steps += 1

    rewards[0] = COIN_REWARD * (body.coins - coins) + WIN_REWARD * (body.status == WON)
    cells = distance_at(rules, body.x, body.y)
    if 0 <= cells < body.nearest:
        rewards[0] += CELL_REWARD * (body.nearest - cells)
        body.nearest = cells
    return body.status != RUNNING
