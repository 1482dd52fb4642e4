"""The scripted player, who strides from cell to cell as `nav.Terrain`'s walker does."""

import math
from typing import Any, NamedTuple

from botcade.core.jit import helper, inline
from botcade.core.types import Array
from botcade.games.voxel.rules import layout as at
from botcade.games.voxel.rules.mobs import cell_of, holds_mob, landing
from botcade.games.voxel.rules.state import (
    BRICK,
    BUILDS,
    TICKS_A_SECOND,
    WANDERS,
    Rules,
    draw,
    mob_at,
    set_block,
)
from botcade.nav.graph import link_at, link_range, node_at
from botcade.nav.search import Workspace, find_route

STRIDES_A_WALK = 12  # on average, before a wanderer rests and turns
LONGEST_REST = 3 * TICKS_A_SECOND
BUILD_WITHIN, WALL_AHEAD, WALL_ARM = 7.0, 3, 6
WALL_BLOCKS = 2 * (2 * WALL_ARM + 1)


class Hunt(NamedTuple):
    """A chasing player's scratch space."""

    work: Workspace
    prey: Array  # one row of x, y, z


@inline
def _arrived(rules: Rules, state: Array) -> bool:
    """Go on with the stride, and say whether it is time to choose another."""
    state[at.PROGRESS] += rules.speed
    share = state[at.PROGRESS] / state[at.STRIDE] if state[at.PROGRESS] < state[at.STRIDE] else 1.0
    # Up before going over a step, and down after leaving a ledge.
    lift = (
        min(3.0 * share, 1.0) if state[at.TO_Y] > state[at.FROM_Y] else max(3.0 * share - 2.0, 0.0)
    )
    state[at.X] = state[at.FROM_X] + share * (state[at.TO_X] - state[at.FROM_X]) + 0.5
    state[at.Y] = state[at.FROM_Y] + lift * (state[at.TO_Y] - state[at.FROM_Y])
    state[at.Z] = state[at.FROM_Z] + share * (state[at.TO_Z] - state[at.FROM_Z]) + 0.5
    if share < 1.0:
        return False
    state[at.PROGRESS], state[at.STRIDE] = (
        min(state[at.PROGRESS] - state[at.STRIDE], rules.speed),
        0.0,
    )
    state[at.FROM_X], state[at.FROM_Y], state[at.FROM_Z] = (
        state[at.TO_X],
        state[at.TO_Y],
        state[at.TO_Z],
    )
    return True


@inline
def _stride_to(state: Array, cell: Array) -> None:
    state[at.TO_X], state[at.TO_Y], state[at.TO_Z] = cell[0], cell[1], cell[2]
    rise = state[at.TO_Y] - state[at.FROM_Y]
    level = math.hypot(state[at.TO_X] - state[at.FROM_X], state[at.TO_Z] - state[at.FROM_Z])
    state[at.STRIDE] = level + max(rise, -0.5 * rise)


@inline
def _nearest_mob(state: Array) -> int:
    nearest, least = 0, math.inf
    for index in range(int(state[at.MOBS])):
        mob = mob_at(index)
        if not state[mob + at.CAUGHT] and state[mob + at.DISTANCE] < least:
            nearest, least = index, state[mob + at.DISTANCE]
    return mob_at(nearest)


@helper
def _wander(rules: Rules, state: Array) -> None:
    """Take the stride that best keeps the heading, or rest and choose a new one."""
    graph, x, z = rules.walkways.graph, int(state[at.TO_X]), int(state[at.TO_Z])
    node = node_at(graph, x, int(state[at.TO_Y]), z)
    east, south = math.sin(state[at.YAW]), -math.cos(state[at.YAW])
    best, most = node, 0.1
    for index in link_range(graph.leaving, node):
        other, _ = link_at(graph, node, index)
        dx, dz = graph.cells[other, 0] - x, graph.cells[other, 2] - z
        along = (dx * east + dz * south) / math.hypot(dx, dz)
        if along > most:
            best, most = other, along
    if best == node or draw(state, STRIDES_A_WALK) == 0:
        state[at.REST], state[at.YAW] = draw(state, LONGEST_REST), math.radians(draw(state, 360))
    else:
        _stride_to(state, graph.cells[best])


@helper
def _build_wall(rules: Rules, state: Array) -> None:
    """Once a mob comes near, put a wall two high across its way."""
    mob = _nearest_mob(state)
    if state[mob + at.DISTANCE] > BUILD_WITHIN:
        return
    east, south = state[mob + at.MOB_X] - state[at.TO_X], state[mob + at.MOB_Z] - state[at.TO_Z]
    dx = int(math.copysign(1, east)) if abs(east) >= abs(south) else 0
    dz = 0 if dx else int(math.copysign(1, south))
    across, tall, along = rules.blocks.shape
    for offset in range(-WALL_ARM, WALL_ARM + 1):
        x = int(state[at.TO_X]) + WALL_AHEAD * dx + offset * dz
        z = int(state[at.TO_Z]) + WALL_AHEAD * dz + offset * dx
        if 0 <= x < across and 0 <= z < along:
            y = landing(rules, state, x, tall, z)
            for level in range(y, y if holds_mob(state, x, y, z) else y + 2):
                set_block(rules, state, x, level, z, BRICK)


@inline
def potter(rules: Rules, state: Array, scratch: Any, action: Array) -> None:
    """A tick of a player who stands, wanders or builds."""
    if rules.script == BUILDS and state[at.EDITS] == 0:
        _build_wall(rules, state)
    elif state[at.REST] > 0:
        state[at.REST] -= 1
    elif rules.script == WANDERS and _arrived(rules, state):
        _wander(rules, state)


@inline
def chase(rules: Rules, state: Array, hunt: Hunt, action: Array) -> None:
    """A tick of a player who takes the shortest route to the nearest mob."""
    if state[at.REST] > 0:
        state[at.REST] -= 1
    elif _arrived(rules, state):
        hunt.prey[0, 0], hunt.prey[0, 1], hunt.prey[0, 2] = cell_of(state, _nearest_mob(state))
        x, y, z = int(state[at.TO_X]), int(state[at.TO_Y]), int(state[at.TO_Z])
        count, _, _ = find_route(rules.walkways, hunt.work, x, y, z, hunt.prey, 0.0)
        if count > 1:
            _stride_to(state, rules.walkways.graph.cells[hunt.work.listed[count - 2]])
        else:
            state[at.REST] = TICKS_A_SECOND // 4  # there is no getting nearer
