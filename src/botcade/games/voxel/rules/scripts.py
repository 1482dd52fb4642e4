"""The scripted player, who strides from cell to cell as `nav.Terrain`'s walker does."""

import math
from typing import Any, NamedTuple

from botcade.core.jit import helper, inline
from botcade.core.types import Array, Record
from botcade.games.voxel.rules.angles import DEGREE, sin_cos
from botcade.games.voxel.rules.mobs import holds_mob, landing
from botcade.games.voxel.rules.state import (
    BRICK,
    BUILDS,
    TICKS_A_SECOND,
    WANDERS,
    Rules,
    draw,
    mob_at,
    put,
    set_block,
    world_of,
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
def _arrived(rules: Rules, world: Record) -> bool:
    """Go on with the stride, and say whether it is time to choose another."""
    world["progress"] += rules.speed
    share = world["progress"] / world["stride"] if world["progress"] < world["stride"] else 1.0
    (x, y, z), (to_x, to_y, to_z) = world["left"], world["bound"]
    # Up before going over a step, and down after leaving a ledge.
    lift = min(3.0 * share, 1.0) if to_y > y else max(3.0 * share - 2.0, 0.0)
    east, south = x + share * (to_x - x) + 0.5, z + share * (to_z - z) + 0.5
    put(world["feet"], (east, y + lift * (to_y - y), south))
    if share < 1.0:
        return False
    world["progress"], world["stride"] = min(world["progress"] - world["stride"], rules.speed), 0.0
    put(world["left"], (to_x, to_y, to_z))
    return True


@inline
def _stride_to(world: Record, cell: Array) -> None:
    x, y, z = world["left"]
    dx, rise, dz = cell[0] - x, cell[1] - y, cell[2] - z
    put(world["bound"], cell)
    world["stride"] = math.sqrt(dx * dx + dz * dz) + max(rise, -0.5 * rise)


@inline
def _nearest_mob(state: Array) -> Record:
    nearest, least = 0, math.inf
    for index in range(world_of(state)["mobs"]):
        mob = mob_at(state, index)
        if not mob["caught"] and mob["distance"] < least:
            nearest, least = index, mob["distance"]
    return mob_at(state, nearest)


@helper
def _wander(rules: Rules, world: Record) -> None:
    """Take the stride that best keeps the heading, or rest and choose a new one."""
    graph, (x, y, z) = rules.walkways.graph, world["bound"]
    node, (east, north) = node_at(graph, x, y, z), sin_cos(world["yaw"])
    best, most = node, 0.1
    for index in link_range(graph.leaving, node):
        other, _ = link_at(graph, node, index)
        dx, dz = graph.cells[other, 0] - x, graph.cells[other, 2] - z
        along = (dx * east - dz * north) / math.sqrt(dx * dx + dz * dz)
        if along > most:
            best, most = other, along
    if best == node or draw(world, STRIDES_A_WALK) == 0:
        world["rest"], world["yaw"] = draw(world, LONGEST_REST), draw(world, 360) * DEGREE
    else:
        _stride_to(world, graph.cells[best])


@helper
def _build_wall(rules: Rules, state: Array) -> None:
    """Once a mob comes near, put a wall two high across its way."""
    mob, here = _nearest_mob(state), world_of(state)["bound"]
    if mob["distance"] > BUILD_WITHIN:
        return
    east, south = mob["cell"][0] - here[0], mob["cell"][2] - here[2]
    dx = int(math.copysign(1, east)) if abs(east) >= abs(south) else 0
    dz = 0 if dx else int(math.copysign(1, south))
    across, tall, along = rules.blocks.shape
    for offset in range(-WALL_ARM, WALL_ARM + 1):
        x = here[0] + WALL_AHEAD * dx + offset * dz
        z = here[2] + WALL_AHEAD * dz + offset * dx
        if 0 <= x < across and 0 <= z < along:
            y = landing(rules, state, x, tall, z)
            for level in range(y, y if holds_mob(state, x, y, z) else y + 2):
                set_block(rules, state, x, level, z, BRICK)


@inline
def potter(rules: Rules, state: Array, scratch: Any, action: Array) -> None:
    """A tick of a player who stands, wanders or builds."""
    world = world_of(state)
    if rules.script == BUILDS and world["edits"] == 0:
        _build_wall(rules, state)
    elif world["rest"] > 0:
        world["rest"] -= 1
    elif rules.script == WANDERS and _arrived(rules, world):
        _wander(rules, world)


@inline
def chase(rules: Rules, state: Array, hunt: Hunt, action: Array) -> None:
    """A tick of a player who takes the shortest route to the nearest mob."""
    world = world_of(state)
    if world["rest"] > 0:
        world["rest"] -= 1
    elif _arrived(rules, world):
        put(hunt.prey[0], _nearest_mob(state)["cell"])
        x, y, z = world["bound"]
        count, _, _ = find_route(rules.walkways, hunt.work, x, y, z, hunt.prey, 0.0)
        if count > 1:
            _stride_to(world, rules.walkways.graph.cells[hunt.work.listed[count - 2]])
        else:
            world["rest"] = TICKS_A_SECOND // 4  # there is no getting nearer
