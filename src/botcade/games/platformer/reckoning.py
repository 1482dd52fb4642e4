"""An eye for where a jump comes down: a rough arc, among enemies that keep their speed."""

from botcade.core.jit import helper, inline
from botcade.core.types import Array
from botcade.games.platformer.observations import is_spiked
from botcade.games.platformer.rules import moves as m
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.state import (
    FLYING,
    JUMP,
    LEFT,
    RIGHT,
    SPEED,
    body_at,
    cell_of,
    tile_at,
    world_of,
)

LONGEST_FLIGHT = 40  # ticks
SAFE, TIGHT, HARM = 2, 1, 0  # how a flight ends; a tight landing leaves no room to stop


@helper
def tile_is(tiles: int, cells: Array, state: Array, x: float, y: float) -> bool:
    return (tiles >> tile_at(cells, state, cell_of(x), cell_of(y))) & 1 == 1


@helper
def enemy_at(state: Array, x: float, y: float, ticks: float, reach: float) -> int:
    """The enemy that will be within `reach` of a place in so many ticks, or 0 for none."""
    for index in range(1, world_of(state)["bodies"]):
        body = body_at(state, index)
        speed = m.BULLET_SPEED * body["facing"] if body["kind"] == t.BULLET else body["vx"]
        below = body["y"] - y
        if body["wings"] == FLYING:
            below += min(ticks, 12.0) * (0.8 * body["vy"] + 0.25 * min(ticks, 12.0))
        elif body["kind"] == t.PLANT and body["vy"] < 0 and body["timer"] == 0:
            below -= min(ticks, 10.0)
        level = -body_at(state, 0)["height"] - 2 < below < body["height"] + 2
        if body["kind"] < t.MUSHROOM and level and abs(body["x"] + ticks * speed - x) < reach:
            return index
    return 0


@inline
def _footing(cells: Array, state: Array, x: float, y: float, vx: float, ticks: float) -> int:
    """How good a place to land this is, at this speed and after so many ticks."""
    if enemy_at(state, x + vx, y, ticks + 1, 16.0) != 0:
        return HARM
    crowded = enemy_at(state, x + 3 * vx, y, ticks + 4, 22.0) != 0
    firm = tile_is(t.FLOOR, cells, state, x, y + 2) and tile_is(
        t.FLOOR, cells, state, x + 2 * vx, y + 2
    )
    return SAFE if firm and not crowded else TIGHT


@helper
def flight(cells: Array, state: Array, buttons: int) -> tuple[int, float, float, int]:
    """Roughly how, at what x and y, and after how many ticks it comes down with these buttons."""
    player = body_at(state, 0)
    x, y, vx, vy = player["x"] + 0.0, player["y"] + 0.0, player["vx"] + 0.0, player["vy"] + 0.0
    lift = m.JUMP_TICKS + 1 if player["on_ground"] else world_of(state)["jump"]
    push = m.RUN_PUSH if buttons & SPEED else m.WALK_PUSH
    push *= 1 if buttons & RIGHT else -1 if buttons & LEFT else 0
    for tick in range(1, LONGEST_FLIGHT):
        if buttons & JUMP and tick <= lift:
            vy = m.LIFT * min(lift + 1 - tick, m.JUMP_TICKS)
        vx += push
        front, head = x + vx + (4 if vx > 0 else -4), y - player["height"]
        if tile_is(t.SOLID, cells, state, front, y) or tile_is(t.SOLID, cells, state, front, head):
            x, vx = t.TILE * cell_of(front) + (-5.0 if vx > 0 else t.TILE + 4.0), 0.0
        x += vx
        drop = min(vy, 1.0 * t.TILE)
        tiles = t.FLOOR if vy > 0 else t.SOLID
        edge = y + drop + 1 if vy > 0 else head + drop
        met = tile_is(tiles, cells, state, x - 3.9, edge) or tile_is(
            tiles, cells, state, x + 3.9, edge
        )
        if met and vy > 0 and cell_of(edge) != cell_of(y):
            floor = t.TILE * cell_of(edge) - 1.0
            ending = _footing(cells, state, x, floor, vx, tick + 0.0)
            if push and not vx and floor >= player["y"]:  # The foot of a wall is no gain.
                x = min(x, player["x"] + 0.0)
            return ending, x, floor, tick
        if met and vy < 0:
            vy, drop, lift = 0.0, t.TILE * cell_of(head) - head, 0
        y += drop
        enemy = enemy_at(state, x, y, tick + 0.0, 14.0)
        if enemy != 0:
            stomps = (vy > 3) & (not is_spiked(body_at(state, enemy)))
            return (TIGHT if stomps else HARM), x, y, tick
        vx, vy = vx * m.DRAG, vy * m.FALL_DRAG + m.GRAVITY
    return HARM, x, y, LONGEST_FLIGHT
