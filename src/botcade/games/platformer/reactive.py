"""The `reactive` bot: a few rules, and an eye for where a jump comes down. It never searches."""

from typing import Any

from botcade.core.bot import Bot
from botcade.core.episodes import Turn
from botcade.core.jit import helper, inline
from botcade.core.types import Array
from botcade.games.platformer.observations import is_pit
from botcade.games.platformer.reckoning import HARM, SAFE, enemy_at, flight, tile_is
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.state import (
    JUMP,
    LEFT,
    RIGHT,
    SPEED,
    body_at,
    cell_of,
    world_of,
)

# Its memory: ticks left of backing off, of climbing and of a run-up; ticks waited; ways tried.
RETREAT, CLIMB, RUN_UP, WAITED, TRIES = range(5)
RETREAT_TICKS, CLIMB_TICKS, RUN_UP_TICKS, PATIENCE = 14, 10, 30, 45
LOW_CEILING = 2  # tiles of headroom or fewer, which is too little to jump an enemy in comfort
# The ways to fly, the most liked first: each is a direction, with jump held or let go.
WAYS = (RIGHT, RIGHT | SPEED, 0, LEFT, LEFT | SPEED)
STEERING = tuple(way | jump for jump in (JUMP, 0) for way in WAYS)


@helper
def _way_to_land(cells: Array, state: Array, past: float) -> int:
    """The safest way to fly that comes down past an x, or -1. From the ground, it jumps."""
    best, safest = -1, HARM
    for buttons in STEERING:
        if safest < SAFE and (buttons & JUMP or not body_at(state, 0)["on_ground"]):
            ending, x, _, _ = flight(cells, state, buttons)
            if ending > safest and x > past:
                best, safest = buttons, ending
    return best


@inline
def _ceiling_is_low(cells: Array, state: Array) -> bool:
    player, low = body_at(state, 0), False
    for height in range(1, LOW_CEILING + 1):
        for ahead in (0.0, 1.0 * t.TILE):
            low |= tile_is(
                t.SOLID, cells, state, player["x"] + ahead, player["y"] - t.TILE * height
            )
    return low


@inline
def _in_the_air(cells: Array, state: Array, memory: Array) -> int:
    """Come down on safe ground, further on if it can; with none in reach, go as far as it can."""
    if memory[CLIMB]:
        memory[CLIMB] -= 1
        if flight(cells, state, JUMP + 0)[0] != HARM:
            return JUMP
    buttons = _way_to_land(cells, state, body_at(state, 0)["x"] + 1.0)
    if buttons < 0:
        buttons = _way_to_land(cells, state, -1e9)
    if buttons < 0:
        buttons = RIGHT | SPEED | JUMP
    rising = world_of(state)["jump"] > 0 and body_at(state, 0)["vy"] < 0
    return buttons if rising else buttons & ~JUMP


@inline
def _when_stuck(memory: Array, wall: bool, may_jump: bool) -> int:
    """Wait for a plant or a crowd to go. If that does not help, back off, further each time:
    for a run-up, or to find a step up behind a wall. Now and then, trust to luck.
    """
    memory[WAITED] += 1
    if memory[WAITED] < PATIENCE or not may_jump:
        return 0
    memory[WAITED], memory[TRIES] = 0, memory[TRIES] + 1
    if memory[TRIES] % 5 == 0:
        return RIGHT | SPEED | JUMP
    memory[RETREAT] = 6 + 5 * (memory[TRIES] % 5)
    if wall and memory[TRIES] % 2:
        memory[CLIMB] = CLIMB_TICKS
    else:
        memory[RUN_UP] = RUN_UP_TICKS
    return 0


@inline
def _on_the_ground(cells: Array, state: Array, memory: Array) -> int:
    player, may_jump = body_at(state, 0), world_of(state)["may_jump"]
    x, y, vx = player["x"] + 0.0, player["y"] + 0.0, player["vx"] + 0.0
    pace = max(vx, 0.0)
    wall = tile_is(t.SOLID, cells, state, x + 8 + 4 * pace, y) or tile_is(
        t.SOLID, cells, state, x + 8, y
    )
    wall |= tile_is(t.SOLID, cells, state, x + 8, y - player["height"])
    brink = not tile_is(t.FLOOR, cells, state, x + 1 + 1.5 * pace, y + t.TILE)
    pit = is_pit(cells, state, cell_of(x + 6 + 1.5 * pace), cell_of(y))
    enemy = enemy_at(state, x + 16 + 2 * pace, y, 2.0, 20.0) != 0
    chased = enemy_at(state, x - 16, y, 2.0, 12.0) != 0
    room_behind = not (
        chased or is_pit(cells, state, cell_of(x - 6 + 4 * min(vx, 0.0)), cell_of(y))
    )

    # Backing off lasts a fixed time, unless there is no more room for it.
    memory[RETREAT] = max(0.0, memory[RETREAT] - 1) * room_behind
    if memory[RETREAT]:
        return LEFT
    if memory[CLIMB] == CLIMB_TICKS and room_behind:
        return JUMP * may_jump
    memory[CLIMB], memory[RUN_UP] = 0, max(0.0, memory[RUN_UP] - 1)
    # An enemy under a low ceiling cannot be jumped: back off, to draw it out into the open.
    if enemy and room_behind and _ceiling_is_low(cells, state):
        memory[RETREAT] = RETREAT_TICKS
        return LEFT | SPEED
    # With the way clear, walk on.
    if not (wall or brink or enemy or (chased and pace < 2)):
        return RIGHT | SPEED if memory[RUN_UP] else RIGHT
    # Jump a pipe, block, pit or enemy, if some jump comes down safely beyond it.
    buttons = _way_to_land(cells, state, x + 10)
    if buttons >= 0 and may_jump:
        return buttons
    if pace > 1.5 and (brink or enemy):
        return LEFT | SPEED
    if buttons >= 0:
        return 0
    # If none does, hop an enemy on the spot, or give way to it.
    if enemy or chased:
        buttons = _way_to_land(cells, state, -1e9)
        return buttons if buttons >= 0 and may_jump else LEFT if room_behind else JUMP * may_jump
    if brink and not (wall or pit):  # a step down, with no room to jump
        return RIGHT
    return _when_stuck(memory, wall, may_jump)


@inline
def _act(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
    cells, state = turn.rules.cells, turn.state
    if body_at(state, 0)["on_ground"]:
        buttons = _on_the_ground(cells, state, memory)
    else:
        buttons = _in_the_air(cells, state, memory)
    for button in range(len(action)):
        action[button] = buttons >> button & 1


REACTIVE_BOT = Bot(_act, 0, memory_size=5)
