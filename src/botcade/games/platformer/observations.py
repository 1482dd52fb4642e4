"""What a bot sees of the side-scroller. Every number is from -1 to 1."""

import math
from typing import Any

from botcade.core.game import Observation
from botcade.core.jit import helper, inline
from botcade.core.types import Array, Record
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.moves import BOUNCE_TICKS, SHELL_SPEED
from botcade.games.platformer.rules.state import FIRE, body_at, cell_of, tile_at, world_of

FASTEST_FALL = 20
AHEAD = 8  # tiles that `features` looks ahead, and the unit of its distances
TALLEST = 6  # tiles, the unit of its heights
ENEMIES, GRID_ENEMIES = 2, 3
CLOSE = 4 * t.TILE
GRID_COLUMNS, GRID_ROWS = range(-1, 10), range(-4, 5)  # tiles from the player's own
_LEFT, _WIDE, _TOP, _HIGH = GRID_COLUMNS[0], len(GRID_COLUMNS), GRID_ROWS[0], len(GRID_ROWS)

SIGNED, SHARE = (-1.0, 1.0), (0.0, 1.0)
SELF = {"vx": SIGNED, "vy": SIGNED} | dict.fromkeys(
    ("on_ground", "may_jump", "lift", "mode", "x_in_tile", "y_in_tile"), SHARE
)
_SELF = len(SELF)
TERRAIN = ("wall_distance", "wall_height", "pit_distance", "pit_width", "headroom", "drop")
FEATURES = (
    SELF
    | dict.fromkeys(TERRAIN, SHARE)
    | {
        f"enemy_{rank + 1}_{name}": SIGNED
        for rank in range(ENEMIES)
        for name in ("dx", "dy", "facing", "spiked")
    }
)
_ENEMY = _SELF + len(TERRAIN)
GRID = (
    SELF
    | dict.fromkeys(TERRAIN, SHARE)
    | {
        f"enemy_{rank + 1}_{name}": SIGNED
        for rank in range(GRID_ENEMIES)
        for name in ("dx", "dy", "facing", "spiked", "vy", "closeness")
    }
    | {f"pit_{column}": SHARE for column in GRID_COLUMNS}
    | {f"tile_{column}_{row}": SIGNED for column in GRID_COLUMNS for row in GRID_ROWS}
)
_PITS = _ENEMY + 6 * GRID_ENEMIES
_TILES = _PITS + _WIDE
NEAREST = dict.fromkeys(("footing", "pipe", "block", "pit", "slime", "snail", "spiked"), SHARE)


@inline
def clip(value: float) -> float:
    return max(-1.0, min(value, 1.0))


@inline
def _distance(player: Record, column: int) -> float:
    return max(0.0, min((t.TILE * column - player["x"]) / (AHEAD * t.TILE), 1.0))


@inline
def _see_self(state: Array, obs: Array) -> None:
    world, player = world_of(state), body_at(state, 0)
    obs[0], obs[1] = clip(player["vx"] / SHELL_SPEED), clip(player["vy"] / FASTEST_FALL)
    obs[2], obs[3] = player["on_ground"], player["on_ground"] & world["may_jump"]
    obs[4], obs[5] = world["jump"] / BOUNCE_TICKS, world["mode"] / FIRE
    obs[6], obs[7] = player["x"] / t.TILE % 1.0, player["y"] / t.TILE % 1.0


@inline
def _run(cells: Array, state: Array, column: int, row: int, way: int, tiles: int) -> int:
    """How many tiles in a row, going up (-1) or down (1), are among `tiles`."""
    length = 0
    while length < TALLEST and (tiles >> tile_at(cells, state, column, row)) & 1:
        length += 1
        row += way
    return length


@inline
def is_pit(cells: Array, state: Array, column: int, row: int) -> bool:
    for below in range(max(0, row), cells.shape[1]):
        if (t.FLOOR >> tile_at(cells, state, column, below)) & 1:
            return False
    return True


@helper
def _next_enemy(state: Array, last: int, beyond: float) -> tuple[int, float]:
    """The index and distance of the nearest after the `last`, or index 0 if there is none.

    Those more than a tile behind the player do not count.
    """
    player, nearest, least = body_at(state, 0), 0, 1e9
    for index in range(1, world_of(state)["bodies"]):
        body = body_at(state, index)
        dx, dy = body["x"] - player["x"], body["y"] - player["y"]
        apart = abs(dx) + abs(dy)
        later = apart > beyond or (apart == beyond and index > last)
        if later and apart < least and body["kind"] < t.MUSHROOM and dx > -t.TILE:
            nearest, least = index, apart
    return nearest, least


@inline
def is_spiked(body: Record) -> bool:
    return bool(body["kind"] == t.SPIKY or body["kind"] == t.PLANT)


@inline
def _see_enemy(state: Array, index: int, obs: Array, at: int) -> None:
    player, body = body_at(state, 0), body_at(state, index)
    obs[at] = clip((body["x"] - player["x"]) / (AHEAD * t.TILE)) if index else 1.0
    obs[at + 1] = clip((body["y"] - player["y"]) / (TALLEST * t.TILE))
    obs[at + 2], obs[at + 3] = body["facing"] if index else 0, is_spiked(body)


@helper
def _see_terrain(cells: Array, state: Array, obs: Array) -> None:
    player = body_at(state, 0)
    column, row = cell_of(player["x"]), cell_of(player["y"])
    wall_distance, wall_height, pit_distance, pit_width = 1.0, 0, 1.0, 0
    for ahead in range(column + AHEAD, column - 1, -1):
        height = _run(cells, state, ahead, row, -1, t.SOLID)
        if height:
            wall_distance, wall_height = _distance(player, ahead), height
    for ahead in range(column, column + 2 * AHEAD):
        if is_pit(cells, state, ahead, row):
            if pit_width == 0:
                pit_distance = _distance(player, ahead)
            pit_width += 1
        elif pit_width or ahead >= column + AHEAD:
            break
    obs[_SELF], obs[_SELF + 1] = wall_distance, wall_height / TALLEST
    obs[_SELF + 2], obs[_SELF + 3] = pit_distance, min(pit_width / AHEAD, 1.0)
    obs[_SELF + 4] = _run(cells, state, column, row - 1, -1, ~t.SOLID) / TALLEST
    obs[_SELF + 5] = _run(cells, state, column, row + 1, 1, ~t.FLOOR) / TALLEST


@inline
def _features(rules: t.Rules, state: Array, scratch: Any, out: Array) -> None:
    """The next wall, pit and enemies. A distance of 1 means that none is in sight."""
    obs, index, beyond = out[0], 0, -1.0
    _see_self(state, obs)
    _see_terrain(rules.cells, state, obs)
    for rank in range(ENEMIES):
        index, beyond = _next_enemy(state, index, beyond)
        _see_enemy(state, index, obs, _ENEMY + 4 * rank)


@inline
def _see_tiles(cells: Array, state: Array, obs: Array) -> None:
    """The grid slides with the player, so a column blends two of the level's."""
    player = body_at(state, 0)
    left = player["x"] / t.TILE - 0.5 + _LEFT
    first, top = math.floor(left), cell_of(player["y"]) + _TOP
    share = left - first
    for across in range(_WIDE + 1):
        for down in range(_HIGH + 1):
            if down == _HIGH:
                at, stride = _PITS + across, 1
                value = 1.0 * is_pit(cells, state, first + across, top - _TOP)
            else:
                at, stride = _TILES + across * _HIGH + down, _HIGH
                tile = tile_at(cells, state, first + across, top + down)
                value = 0.5 * (((t.SOLID >> tile) & 1) + ((t.FLOOR >> tile) & 1))
            if across:
                obs[at - stride] += share * (value - obs[at - stride])
            if across < _WIDE:
                obs[at] = value
    for index in range(1, world_of(state)["bodies"]):
        body = body_at(state, index)
        place, down = (body["x"] - player["x"]) / t.TILE - _LEFT, cell_of(body["y"]) - top
        if body["kind"] < t.MUSHROOM and 0 <= down < _HIGH:
            for across in range(max(0, math.floor(place)), min(math.floor(place) + 2, _WIDE)):
                at = _TILES + across * _HIGH + down
                obs[at] = clip(obs[at] - 1 + abs(place - across))


@inline
def _grid(rules: t.Rules, state: Array, scratch: Any, out: Array) -> None:
    """The features, and the tiles nearby: 1 solid, 0.5 a platform, -1 an enemy."""
    obs, index, beyond = out[0], 0, -1.0
    _see_self(state, obs)
    _see_terrain(rules.cells, state, obs)
    for rank in range(GRID_ENEMIES):
        index, beyond = _next_enemy(state, index, beyond)
        at = _ENEMY + 6 * rank
        _see_enemy(state, index, obs, at)
        obs[at + 4] = clip(body_at(state, index)["vy"] / SHELL_SPEED) if index else 0.0
        obs[at + 5] = max(0.0, 1 - beyond / CLOSE)
    _see_tiles(rules.cells, state, obs)


@inline
def _nearest(rules: t.Rules, state: Array, scratch: Any, out: Array) -> None:
    """How far ahead the nearest of each kind is; and whether jump would start or prolong one."""
    cells, obs, world, player = rules.cells, out[0], world_of(state), body_at(state, 0)
    obs[0] = 1.0 if player["on_ground"] and world["may_jump"] else 0.5 * (world["jump"] > 0)
    for kind in range(1, len(obs)):
        obs[kind] = 1.0
    column, row = cell_of(player["x"]), cell_of(player["y"])
    for ahead in range(column + AHEAD, column - 1, -1):
        tile = tile_at(cells, state, ahead, row)
        if (t.SOLID >> tile) & 1:
            obs[1 if tile == t.PIPE else 2] = _distance(player, ahead)
        elif is_pit(cells, state, ahead, row):
            obs[3] = _distance(player, ahead)
    for index in range(1, world["bodies"]):
        body = body_at(state, index)
        kind = 6 if is_spiked(body) else 4 if body["kind"] == t.GOOMBA else 5
        if body["kind"] < t.MUSHROOM and body["x"] > player["x"]:
            apart = math.hypot(body["x"] - player["x"], body["y"] - player["y"])
            obs[kind] = min(obs[kind], apart / (AHEAD * t.TILE))


OBSERVATIONS = {
    "features": Observation(_features, FEATURES),
    "grid": Observation(_grid, GRID),
    "nearest": Observation(_nearest, NEAREST),
}
