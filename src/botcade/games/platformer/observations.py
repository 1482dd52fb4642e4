"""What a bot sees of the side-scroller. Every number is from -1 to 1."""

from typing import Any

from botcade.core.game import Observation
from botcade.core.jit import inline
from botcade.core.types import Array, Record
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.moves import BOUNCE_TICKS, SHELL_SPEED
from botcade.games.platformer.rules.state import FIRE, body_at, cell_of, tile_at, world_of

FASTEST_FALL = 20
AHEAD = 8  # tiles that `features` looks ahead, and the unit of its distances
TALLEST = 6  # tiles, the unit of its heights
ENEMIES = 2
GRID_COLUMNS, GRID_ROWS = range(-2, 10), range(-5, 6)  # tiles from the player's own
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
    | {"enemy_dx": SIGNED, "enemy_dy": SIGNED}
    | {f"tile_{column}_{row}": SIGNED for column in GRID_COLUMNS for row in GRID_ROWS}
)


@inline
def _clip(value: float) -> float:
    return max(-1.0, min(value, 1.0))


@inline
def _distance(player: Record, column: int) -> float:
    return max(0.0, min((t.TILE * column - player["x"]) / (AHEAD * t.TILE), 1.0))


@inline
def _see_self(state: Array, seen: Array) -> None:
    world, player = world_of(state), body_at(state, 0)
    seen[0], seen[1] = _clip(player["vx"] / SHELL_SPEED), _clip(player["vy"] / FASTEST_FALL)
    seen[2], seen[3] = player["on_ground"], player["on_ground"] & world["may_jump"]
    seen[4], seen[5] = world["jump"] / BOUNCE_TICKS, world["mode"] / FIRE
    seen[6], seen[7] = player["x"] / t.TILE % 1.0, player["y"] / t.TILE % 1.0


@inline
def _run(cells: Array, state: Array, column: int, row: int, way: int, tiles: int) -> int:
    """How many tiles in a row, going up (-1) or down (1), are among `tiles`."""
    length = 0
    while length < TALLEST and (tiles >> tile_at(cells, state, column, row)) & 1:
        length += 1
        row += way
    return length


@inline
def _is_pit(cells: Array, state: Array, column: int, row: int) -> bool:
    for below in range(max(0, row), cells.shape[1]):
        if (t.FLOOR >> tile_at(cells, state, column, below)) & 1:
            return False
    return True


@inline
def _nearest_enemy(state: Array, skipped: int) -> int:
    """Its index, or 0 if there is none. Those more than a tile behind the player do not count."""
    player, nearest, least = body_at(state, 0), 0, 1e9
    for index in range(1, world_of(state)["bodies"]):
        body = body_at(state, index)
        dx, dy = body["x"] - player["x"], body["y"] - player["y"]
        counts = index != skipped and body["kind"] < t.MUSHROOM and dx > -t.TILE
        if counts and abs(dx) + abs(dy) < least:
            nearest, least = index, abs(dx) + abs(dy)
    return nearest


@inline
def _see_place(state: Array, index: int, seen: Array, at: int) -> None:
    player, body = body_at(state, 0), body_at(state, index)
    seen[at] = _clip((body["x"] - player["x"]) / (AHEAD * t.TILE)) if index else 1.0
    seen[at + 1] = _clip((body["y"] - player["y"]) / (TALLEST * t.TILE))


@inline
def _features(rules: t.Rules, state: Array, scratch: Any, out: Array) -> None:
    """The next wall, pit and enemies. A distance of 1 means that none is in sight."""
    cells, seen, player = rules.cells, out[0], body_at(state, 0)
    _see_self(state, seen)
    column, row = cell_of(player["x"]), cell_of(player["y"])
    wall_distance, wall_height, pit_distance, pit_width = 1.0, 0, 1.0, 0
    for ahead in range(column + AHEAD, column - 1, -1):
        height = _run(cells, state, ahead, row, -1, t.SOLID)
        if height:
            wall_distance, wall_height = _distance(player, ahead), height
    for ahead in range(column, column + 2 * AHEAD):
        if _is_pit(cells, state, ahead, row):
            if pit_width == 0:
                pit_distance = _distance(player, ahead)
            pit_width += 1
        elif pit_width or ahead >= column + AHEAD:
            break
    seen[_SELF], seen[_SELF + 1] = wall_distance, wall_height / TALLEST
    seen[_SELF + 2], seen[_SELF + 3] = pit_distance, min(pit_width / AHEAD, 1.0)
    seen[_SELF + 4] = _run(cells, state, column, row - 1, -1, ~t.SOLID) / TALLEST
    seen[_SELF + 5] = _run(cells, state, column, row + 1, 1, ~t.FLOOR) / TALLEST

    index = 0
    for rank in range(ENEMIES):
        index, at = _nearest_enemy(state, index), _ENEMY + 4 * rank
        body = body_at(state, index)
        _see_place(state, index, seen, at)
        seen[at + 2] = body["facing"] if index else 0
        seen[at + 3] = body["kind"] == t.SPIKY or body["kind"] == t.PLANT


@inline
def _grid(rules: t.Rules, state: Array, scratch: Any, out: Array) -> None:
    """The tiles nearby: 1 solid, 0.5 a platform, -0.5 an enemy to stomp, -1 any other."""
    seen, player, first = out[0], body_at(state, 0), _SELF + 2
    _see_self(state, seen)
    _see_place(state, _nearest_enemy(state, 0), seen, _SELF)
    left, top = cell_of(player["x"]) + _LEFT, cell_of(player["y"]) + _TOP
    for across in range(_WIDE):
        for down in range(_HIGH):
            tile = tile_at(rules.cells, state, left + across, top + down)
            firmness = ((t.SOLID >> tile) & 1) + ((t.FLOOR >> tile) & 1)
            seen[first + across * _HIGH + down] = 0.5 * firmness
    for index in range(1, world_of(state)["bodies"]):
        body = body_at(state, index)
        across, down = cell_of(body["x"]) - left, cell_of(body["y"]) - top
        if body["kind"] < t.MUSHROOM and 0 <= across < _WIDE and 0 <= down < _HIGH:
            spiked = body["kind"] == t.SPIKY or body["kind"] == t.PLANT
            seen[first + across * _HIGH + down] = -1.0 if spiked else -0.5


OBSERVATIONS = {"features": Observation(_features, FEATURES), "grid": Observation(_grid, GRID)}
