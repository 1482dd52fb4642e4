"""The `reactive` bot: a few rules, and an eye for where a jump comes down. It never searches."""

from typing import Any

from botcade.core.bot import Bot, Turn
from botcade.core.jit import helper, inline
from botcade.core.types import Array
from botcade.games.platformer.observations import is_pit, is_spiked
from botcade.games.platformer.rules import moves as m
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.state import (
    JUMP,
    LEFT,
    RIGHT,
    SPEED,
    body_at,
    cell_of,
    tile_at,
    world_of,
)

# Its memory: the ticks left of backing off and of climbing, and those spent waiting.
RETREAT, CLIMB, WAITED = range(3)
RETREAT_TICKS, CLIMB_TICKS, PATIENCE = 14, 10, 70
LOW_CEILING = 2  # tiles of headroom or fewer, which is too little to jump an enemy in comfort
LONGEST_FLIGHT = 40  # ticks
HARM = -1.0  # where a flight ends that ends badly
# The ways to fly, the most liked first: each is a direction, with jump held or let go.
STEERING = tuple(way | jump for jump in (JUMP, 0) for way in (RIGHT, RIGHT | SPEED, 0, LEFT))


@helper
def _is(tiles: int, cells: Array, state: Array, x: float, y: float) -> bool:
    return (tiles >> tile_at(cells, state, cell_of(x), cell_of(y))) & 1 == 1


@helper
def _enemy_at(state: Array, x: float, y: float, ticks: float, reach: float) -> int:
    """The enemy that will be within `reach` of a place in so many ticks, or 0 for none."""
    for index in range(1, world_of(state)["bodies"]):
        body = body_at(state, index)
        speed = m.BULLET_SPEED * body["facing"] if body["kind"] == t.BULLET else body["vx"]
        above = body["y"] - y
        level = -body_at(state, 0)["height"] - 2 < above < body["height"] + 2
        if body["kind"] < t.MUSHROOM and level and abs(body["x"] + ticks * speed - x) < reach:
            return index
    return 0


@helper
def _landing(cells: Array, state: Array, buttons: int) -> float:
    """Roughly the x at which it comes down with these buttons held, or HARM."""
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
        if _is(t.SOLID, cells, state, front, y) or _is(t.SOLID, cells, state, front, head):
            vx = 0.0
        x += vx
        drop = min(vy, 1.0 * t.TILE)
        tiles = t.FLOOR if vy > 0 else t.SOLID
        edge = y + drop + 1 if vy > 0 else head + drop
        met = _is(tiles, cells, state, x - 3, edge) or _is(tiles, cells, state, x + 3, edge)
        if met and vy > 0 and cell_of(edge) != cell_of(y):
            floor = t.TILE * cell_of(edge) - 1.0
            if _enemy_at(state, x + 2 * vx, floor, tick + 2.0, 20.0) != 0:
                return HARM
            return min(x, player["x"] + 0.0) if push and not vx else x  # a wall gains it nothing
        if met and vy < 0:
            vy, drop, lift = 0.0, 0.0, 0
        y += drop
        enemy = _enemy_at(state, x, y, tick + 0.0, 14.0)
        if enemy != 0:
            stomps = (vy > 3) & (not is_spiked(body_at(state, enemy)))
            return x if stomps else HARM
        vx, vy = vx * m.DRAG, vy * m.FALL_DRAG + m.GRAVITY
    return HARM


@helper
def _way_to_land(cells: Array, state: Array, past: float) -> int:
    """The first way to fly that comes down safely past an x, or -1. From the ground, it jumps."""
    for buttons in STEERING:
        possible = buttons & JUMP or not body_at(state, 0)["on_ground"]
        if possible and _landing(cells, state, buttons) > past:
            return buttons
    return -1


@inline
def _ceiling_is_low(cells: Array, state: Array) -> bool:
    player, low = body_at(state, 0), False
    for height in range(1, LOW_CEILING + 1):
        for ahead in (0.0, 1.0 * t.TILE):
            low |= _is(t.SOLID, cells, state, player["x"] + ahead, player["y"] - t.TILE * height)
    return low


@inline
def _in_the_air(cells: Array, state: Array) -> int:
    """Come down on safe ground, further on if it can; with none in reach, go as far as it can."""
    buttons = _way_to_land(cells, state, body_at(state, 0)["x"] + 4.0)
    if buttons < 0:
        buttons = _way_to_land(cells, state, 0.0)
    if buttons < 0:
        buttons = RIGHT | SPEED | JUMP
    return (
        buttons if world_of(state)["jump"] > 0 and body_at(state, 0)["vy"] < 0 else buttons & ~JUMP
    )


@inline
def _on_the_ground(cells: Array, state: Array, memory: Array) -> int:
    player, may_jump = body_at(state, 0), world_of(state)["may_jump"]
    x, y, pace = player["x"] + 0.0, player["y"] + 0.0, max(player["vx"] + 0.0, 0.0)
    wall = _is(t.SOLID, cells, state, x + 8 + 4 * pace, y) or _is(t.SOLID, cells, state, x + 8, y)
    wall |= _is(t.SOLID, cells, state, x + 8, y - player["height"])
    brink = not _is(t.FLOOR, cells, state, x + 2 + pace, y + t.TILE)
    pit = is_pit(cells, state, cell_of(x + 2 + pace), cell_of(y))
    enemy = _enemy_at(state, x + 16 + 2 * pace, y, 2.0, 20.0) != 0
    chased = _enemy_at(state, x - 16, y, 2.0, 12.0) != 0
    room_behind = not (chased or is_pit(cells, state, cell_of(x - 24), cell_of(y)))

    # Backing off lasts a fixed time, unless there is no more room for it.
    memory[RETREAT] = max(0.0, memory[RETREAT] - 1) * room_behind
    if memory[RETREAT]:
        return LEFT
    if memory[CLIMB]:
        return JUMP * may_jump
    # An enemy under a low ceiling cannot be jumped: back off, to draw it out into the open.
    if enemy and room_behind and _ceiling_is_low(cells, state):
        memory[RETREAT] = RETREAT_TICKS
        return LEFT
    # With the way clear, walk on. That includes stepping down from a ledge onto empty ground.
    below = _enemy_at(state, x + 32, y + 2 * t.TILE, 6.0, 32.0) != 0
    across = _is(t.SOLID, cells, state, x + 3 * t.TILE, y)
    if not (wall or pit or enemy or (brink and (below or across))):
        return RIGHT
    # Jump a pipe, block, pit or enemy, if some jump comes down safely beyond it.
    buttons = _way_to_land(cells, state, x + 10)
    if buttons >= 0:
        return buttons if may_jump else 0
    if brink and not (wall or pit or enemy or below):
        return RIGHT
    # If none does, hop an enemy on the spot, or give way to it.
    if enemy or chased:
        buttons = _way_to_land(cells, state, 0.0)
        return buttons if buttons >= 0 and may_jump else LEFT if room_behind else JUMP * may_jump
    # Wait for a plant or a crowd to go. If that does not help, back off from a wall to find a
    # step up behind it; and at a pit, trust to luck.
    memory[WAITED] += 1
    if memory[WAITED] > PATIENCE and may_jump:
        memory[WAITED] = 0
        if wall and room_behind:
            memory[RETREAT], memory[CLIMB] = RETREAT_TICKS - 3, CLIMB_TICKS
            return LEFT
        return RIGHT | SPEED | JUMP
    return LEFT | SPEED if pace > 1 and not wall else 0


@inline
def _act(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
    cells, state = turn.rules.cells, turn.state
    if body_at(state, 0)["on_ground"]:
        buttons = _on_the_ground(cells, state, memory)
    elif memory[CLIMB]:
        memory[CLIMB] -= 1
        buttons = JUMP
    else:
        buttons = _in_the_air(cells, state)
    for button in range(len(action)):
        action[button] = buttons >> button & 1


REACTIVE_BOT = Bot(_act, 0, memory_size=3)
