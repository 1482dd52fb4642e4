"""One tick of the world, in order; and the game contract's `reset` and `step` on top of it."""

from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.jit import helper, inline
from botcade.core.types import Array
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.contact import attack, touch_player
from botcade.games.platformer.rules.motion import create
from botcade.games.platformer.rules.moves import move_body, move_player
from botcade.games.platformer.rules.state import (
    BODY_WORDS,
    FLYING,
    LOST,
    RUNNING,
    TIMED_OUT,
    WON,
    WORLD_WORDS,
    F,
    body_at,
    cell_of,
    world_of,
)

VIEW = 256  # pixels each way
MARGIN = 64  # beside the view, in which bodies live on
DEPTH = 32  # below the level, at which they are gone
CANNON_PERIOD = 100
LONGEST_IDLE = 30_000  # steps, after which the count starts again
COURSE_REWARD = WIN_REWARD = 100.0
COIN_REWARD, KILL_REWARD, STEP_COST, FAILURE_COST = 0.1, 0.2, 0.01, 25.0


@inline
def _camera(position: float, tiles: int) -> float:
    return max(min(position - F(VIEW // 2), F(t.TILE * tiles - VIEW)), F(0))


@inline
def _window(camera: float) -> tuple[int, int]:
    """The first and last column, or row, in which enemies appear."""
    return cell_of(camera) - 1, cell_of(camera + F(VIEW)) + 1


@inline
def _is_out(state: Array, origin: int) -> bool:
    """Whether the enemy of a marker is in the list."""
    found = False
    for index in range(1, world_of(state)["bodies"]):
        found |= body_at(state, index)["origin"] == origin
    return found


@inline
def _spawn(cells: Array, state: Array, old_x: float, old_y: float) -> None:
    """Wake the markers that have just come into the window, and fire the cannons in it."""
    world, player_x = world_of(state), body_at(state, 0)["x"]
    (left, right), (top, bottom) = _window(world["camera_x"]), _window(world["camera_y"])
    (old_left, old_right), (old_top, old_bottom) = _window(old_x), _window(old_y)
    if world["tick"] == 1:
        old_right = old_left - 1
    firing = world["tick"] % CANNON_PERIOD == 0
    if top == old_top and bottom == old_bottom and not firing:
        if left >= old_left:
            left = max(left, old_right + 1)
        elif right <= old_right:
            right = min(right, old_left - 1)

    width, height = cells.shape
    for column in range(left, right + 1):
        x = t.TILE * column + 8
        facing = -1 if x > player_x + F(16) else 1 if x < player_x - F(16) else 0
        for row in range(max(top, 0), min(bottom + 1, height)):
            cell, y = cells[max(0, min(column, width - 1)), row], t.TILE * row + 15
            marker, origin = cell >> t.MARKER_SHIFT & t.MARKER_MASK, column * height + row + 1
            if marker and 0 <= column < width:
                in_view = old_left <= column <= old_right and old_top <= row <= old_bottom
                if in_view or _is_out(state, origin):
                    continue
                body = create(state, marker % t.WINGED, F(x), F(y), facing if facing else 1)
                body["origin"], body["wings"] = origin, FLYING * (marker > t.WINGED)
                if marker == t.PLANT:
                    body["x"], body["y"], body["vy"] = x + 9, y + 3, -1
                move_body(cells, state, body)
            elif firing and facing and cell & t.TILE_MASK == t.CANNON:
                move_body(cells, state, create(state, t.BULLET, F(x + 8 * facing), F(y), facing))


@inline
def _tidy(state: Array) -> None:
    """Put the newcomers at the front of the list, and take the destroyed out of it."""
    world = world_of(state)
    total = world["bodies"] + world["newcomers"]
    for pair in range(world["newcomers"] // 2):
        one = WORLD_WORDS + BODY_WORDS * (world["bodies"] + pair)
        other = WORLD_WORDS + BODY_WORDS * (total - 1 - pair)
        for word in range(BODY_WORDS):
            state[one + word], state[other + word] = state[other + word], state[one + word]
    kept = 1
    for index in range(1, total):
        if body_at(state, index)["alive"]:
            for word in range(WORLD_WORDS, WORLD_WORDS + BODY_WORDS):
                state[word + BODY_WORDS * kept] = state[word + BODY_WORDS * index]
            kept += 1
    for word in range(WORLD_WORDS + BODY_WORDS * kept, WORLD_WORDS + BODY_WORDS * total):
        state[word] = 0
    world["bodies"], world["newcomers"] = kept, 0


@helper
def tick(rules: t.Rules, state: Array, buttons: int) -> None:
    """Advance `state` by one tick. `buttons` is a sum of LEFT, RIGHT, DOWN, SPEED and JUMP."""
    cells, world, player = rules.cells, world_of(state), body_at(state, 0)
    if world["status"] != RUNNING:
        return
    if world["freeze"] > 0:
        world["freeze"] -= 1
        return
    if rules.milliseconds:
        world["milliseconds"] -= t.TICK_MS
        if world["milliseconds"] <= 0:
            world["status"] = TIMED_OUT
            return
    world["tick"] += 1

    old_x, old_y = world["camera_x"], world["camera_y"]
    camera_x = world["camera_x"] = _camera(player["x"], cells.shape[0])
    world["camera_y"] = _camera(player["y"], cells.shape[1])
    left, right = camera_x - F(MARGIN), camera_x + F(VIEW) + F(MARGIN)
    listed, fireballs = world["bodies"], 0
    for index in range(listed):
        body = body_at(state, index)
        if body["x"] < left or body["x"] > right or body["y"] > t.TILE * cells.shape[1] + DEPTH:
            body["alive"] = False
        elif body["kind"] == t.FIREBALL:
            fireballs += 1
    world["fireballs"] = fireballs
    if not player["alive"]:
        world["status"] = LOST
    _spawn(cells, state, old_x, old_y)

    for index in range(listed - 1, 0, -1):
        if body_at(state, index)["alive"]:
            move_body(cells, state, body_at(state, index))
    if player["alive"]:
        move_player(cells, state, buttons, t.TILE * rules.exit_column)
    world["furthest"] = max(world["furthest"], player["x"])
    armed = False
    for index in range(listed - 1, 0, -1):
        if body_at(state, index)["alive"]:
            armed |= body_at(state, index)["armed"]
            touch_player(cells, state, body_at(state, index))

    total = listed + world["newcomers"]
    if total > world["capacity"]:
        raise InputError("more enemies have gathered than there is room for; spread them out")
    if armed or total > listed:
        for kind in (t.SHELL, t.FIREBALL):
            for turn in range(1, total):
                index = listed - turn if turn < listed else turn  # the order in which they moved
                if body_at(state, index)["armed"] and body_at(state, index)["kind"] == kind:
                    attack(state, index)
    _tidy(state)


@inline
def place_player(rules: t.Rules, state: Array) -> None:
    """Fill a zeroed state with the world as it is before the warm-up tick."""
    world = world_of(state)
    world["capacity"], world["mode"] = rules.capacity, rules.mode
    world["milliseconds"], world["wall_slip"] = rules.milliseconds, rules.wall_slip
    x, y = t.TILE * rules.start_column + 8, t.TILE * rules.start_row + 15
    create(state, t.PLAYER, F(x), F(y), 1)
    world["bodies"], world["newcomers"] = 1, 0


@inline
def reset(rules: t.Rules, state: Array, seed: np.uint64) -> None:
    place_player(rules, state)
    tick(rules, state, 0)


@inline
def step(
    rules: t.Rules, state: Array, scratch: Any, actions: Array, rewards: Array, alive: Array
) -> bool:
    """New ground earns its share of COURSE_REWARD. Dying, stalling and the clock are failures."""
    buttons = 0
    for button in range(5):
        buttons |= (actions[0, button] != 0.0) << button
    world = world_of(state)
    before, coins, kills = world["furthest"], world["coins"], world["kills"]
    tick(rules, state, buttons)
    if world["status"] == RUNNING:
        world["idle"] = 0 if world["furthest"] > before else world["idle"] % LONGEST_IDLE + 1
        if 0 < rules.patience <= world["idle"]:
            world["status"] = TIMED_OUT
    course = t.TILE * max(1, rules.exit_column - rules.start_column)
    rewards[0] = COURSE_REWARD * (world["furthest"] - before) / course - STEP_COST
    rewards[0] += COIN_REWARD * (world["coins"] - coins) + KILL_REWARD * (world["kills"] - kills)
    if world["status"] != RUNNING:
        rewards[0] += WIN_REWARD if world["status"] == WON else -FAILURE_COST
    alive[0] = body_at(state, 0)["alive"]
    return world["status"] != RUNNING
