"""Bodies among tiles: making them, sliding them, and what striking a tile does."""

import numpy as np

from botcade.core.jit import helper, inline
from botcade.core.types import Array, Record
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.state import (
    SMALL,
    F,
    body_at,
    cell_of,
    tile_at,
    use_up,
    world_of,
)

HALF_WIDTH = F(4)
LONGEST_STEP = F(8)
JOLT_SPEED = F(-10)
COINS_FOR_A_LIFE = 100
WALL = t.SOLID | 1 << 40  # the same tiles, marked as met from the side, where shells strike them


@inline
def create(state: Array, kind: int, x: float, y: float, facing: int) -> Record:
    """A new body, which joins the list when the tick ends.

    With no room left it takes the last slot, and the tick ends in an error.
    """
    world = world_of(state)
    body = body_at(state, min(world["bodies"] + world["newcomers"], world["capacity"] - 1))
    world["newcomers"] += 1
    body["kind"], body["x"], body["y"], body["facing"] = kind, x, y, facing
    body["alive"] = True
    tall = kind == t.GREEN_KOOPA or kind == t.RED_KOOPA
    body["height"] = 24 if tall else 8 if kind == t.FIREBALL else 12
    return body


@inline
def gain_coin(state: Array) -> None:
    if body_at(state, 0)["alive"]:
        world = world_of(state)
        world["coins"] += 1
        world["lives"] += world["coins"] % COINS_FOR_A_LIFE == 0


@inline
def defeat(state: Array, enemy: Record) -> None:
    enemy["alive"] = False
    world_of(state)["kills"] += 1


@helper
def strike(cells: Array, state: Array, column: int, row: int, breaks: bool) -> None:
    """Hit a tile: jolt whatever is on it, then break it or take what it holds."""
    tile, world = tile_at(cells, state, column, row), world_of(state)
    if tile < t.BRICK:
        return
    if tile_at(cells, state, column, row - 1) == t.COIN:
        gain_coin(state)
        use_up(cells, state, column, row - 1)
    left, top = t.TILE * column, t.TILE * row
    for index in range(1, world["bodies"]):
        body = body_at(state, index)
        kind = body["kind"]
        half = F(2) if kind == t.PLANT else HALF_WIDTH
        over = body["x"] + half > left and body["x"] - half < left + t.TILE
        if body["alive"] and over and cell_of(body["y"] - F(1)) == row - 1:
            if kind <= t.PLANT:
                defeat(state, body)
            elif kind == t.SHELL or kind == t.MUSHROOM or kind == t.LIFE_MUSHROOM:
                body["facing"], body["vy"] = -body_at(state, 0)["facing"], JOLT_SPEED

    if tile != t.BRICK or breaks:
        use_up(cells, state, column, row)
    world["revealed"] += tile >= t.HIDDEN_COIN
    if tile == t.COIN_BLOCK or tile == t.COIN_BRICK or tile == t.HIDDEN_COIN:
        gain_coin(state)
    elif tile != t.BRICK:
        item = t.MUSHROOM if world["mode"] == SMALL else t.FLOWER
        if tile >= t.LIFE_BRICK:
            item = t.LIFE_MUSHROOM
        create(state, item, F(left + 9), F(top + 7), 1)["timer"] = 1  # it has risen one pixel


@inline
def probe(cells: Array, state: Array, body: Record, x: float, y: float, stops: int) -> bool:
    """Whether the point (x, y) is in one of the tiles `stops`. Takes coins and strikes tiles."""
    column, row = cell_of(x), cell_of(y)
    tile = tile_at(cells, state, column, row)
    if tile == t.EMPTY or (column == cell_of(body["x"]) and row == cell_of(body["y"])):
        return False
    blocked = (stops >> tile) & 1 == 1
    if tile >= t.COIN:
        if body["kind"] == t.PLAYER:
            if tile == t.COIN:
                gain_coin(state)
                use_up(cells, state, column, row)
            elif stops == t.CEILING:
                strike(cells, state, column, row, world_of(state)["mode"] != SMALL)
        elif body["kind"] == t.SHELL and blocked and stops == WALL:
            strike(cells, state, column, row, blocked)
    return blocked


@inline
def _next_edge(state: Array, coordinate: float) -> int:
    """The far edge of the tile that holds a coordinate.

    The framework adds in 32 bits, which just short of a power of two rounds up to the tile after.
    """
    tiles, world = coordinate / F(16), world_of(state)
    exact, rounded = int(np.float64(tiles) + 1.0), int(tiles + F(1))
    world["diverged"] |= exact != rounded
    return t.TILE * (rounded if world["wall_slip"] else exact)


@helper
def hits_ceiling(cells: Array, state: Array, body: Record, y: float) -> bool:
    for side in (0, -1, 1):
        if probe(cells, state, body, body["x"] + F(side) * HALF_WIDTH, y, t.CEILING):
            return True
    return False


@helper
def slide_across(cells: Array, state: Array, body: Record, distance: float) -> bool:
    """Move sideways in short steps. Returns whether a wall, or a red koopa's ledge, stopped it."""
    while distance != 0:
        step = max(-LONGEST_STEP, min(distance, LONGEST_STEP))
        distance -= step
        x, y = body["x"], body["y"]
        front = x + step + (HALF_WIDTH if step > 0 else -HALF_WIDTH)
        blocked = False
        for share in (F(1), F(0.5), F(0)):
            blocked |= probe(cells, state, body, front, y - share * body["height"], WALL)
        if body["kind"] == t.RED_KOOPA and body["on_ground"]:
            below = tile_at(cells, state, cell_of(front), int(y / F(16) + F(1)))
            blocked |= (t.FLOOR >> below) & 1 == 0
        if blocked:
            if step > 0:
                body["x"] = _next_edge(state, x + HALF_WIDTH) - HALF_WIDTH - 1
            else:
                body["x"] = t.TILE * cell_of(x - HALF_WIDTH) + HALF_WIDTH
            body["vx"] = 0
            return True
        body["x"] = x + step
    return False


@helper
def slide_down(cells: Array, state: Array, body: Record, distance: float) -> None:
    """Move down, or up if `distance` is negative, in short steps. Landing leaves vy as it is."""
    is_player = body["kind"] == t.PLAYER
    while distance != 0:
        step = max(-LONGEST_STEP, min(distance, LONGEST_STEP))
        distance -= step
        y, height = body["y"], body["height"]
        if step < 0:
            if hits_ceiling(cells, state, body, y + step - height):
                body["y"], body["vy"] = t.TILE * cell_of(y - height) + height, 0
                if is_player:
                    world_of(state)["jump"] = 0
                return
        else:
            for corner in range(4):
                x = body["x"] + (HALF_WIDTH if corner & 1 else -HALF_WIDTH)
                stops = t.FLOOR if corner >> 1 else t.SOLID
                if probe(cells, state, body, x, y + step + F(corner >> 1), stops):
                    body["y"] = _next_edge(state, y - F(is_player)) - 1
                    body["on_ground"] = True
                    return
        body["y"] = y + step
