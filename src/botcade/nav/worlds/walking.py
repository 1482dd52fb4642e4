"""Where a mob can stand among blocks of Minecraft's shapes, and how it can move."""

import math

from botcade.core.jit import helper, kernel
from botcade.nav.checks import AVOID_FACTOR, GREATEST_COST
from botcade.nav.graph import DIAGONAL, NOWHERE, STRAIGHT, Graph, node_at, signed
from botcade.nav.linking import Site, cost_of, join
from botcade.nav.moves import LADDER, SIDES, WATER, WATER_COST
from botcade.nav.worlds.contact import (
    BLOCKED,
    BURNING,
    STEP,
    Area,
    bits_in,
    fits,
    footing,
    footprint,
    highest_top,
    hurts,
    level_of,
    stretched,
)
from botcade.nav.worlds.shapes import UNITS


@helper
def weight_of(site: Site, x: int, y: int, z: int) -> float:
    """The weight of a cell, or infinity if the body cannot stay in it."""
    feet, firm = footing(site, x, y, z)
    inside = bits_in(site, x, y, z, signed(1))
    held = firm or inside & (LADDER | WATER) or bits_in(site, x, y - 1, z, signed(1)) & LADDER
    if not (held and fits(site, footprint(site, x, z), feet, feet)):
        return math.inf
    weight = cost_of(site, x, y, z)
    if weight < math.inf and hurts(site, x, z, feet, firm):
        weight = min(weight * AVOID_FACTOR, GREATEST_COST)
    return weight * WATER_COST if inside & WATER else weight


@helper
def _crossing(site: Site, area: Area, feet: int, dx: int, dz: int) -> int:
    """The least height at which a body gets into the next cell, by steps and one jump at most."""
    rise = site.body.jump
    for _ in range(3):
        ahead, over = stretched(area, dx, dz), feet
        while True:
            top = highest_top(site, ahead, over, over + site.body.height)
            if top <= BURNING:
                break
            if top - feet > rise:
                return BLOCKED
            over = top
        if over > feet and not fits(site, area, feet, over):
            return BLOCKED
        area, feet, rise = ahead, over, STEP if over - feet > STEP else rise
    return feet


@helper
def _landing(site: Site, graph: Graph, x: int, z: int, height: int) -> tuple[int, int]:
    """The node at which a fall from a height ends, or NOWHERE, and the height of the feet there."""
    found, feet, node = NOWHERE, -1, signed(graph.columns[x, z])
    while node != NOWHERE:
        y = signed(graph.cells[node, 1])
        if level_of(feet) <= y <= level_of(height):
            there, _ = footing(site, x, y, z)
            if there <= height:
                found, feet = node, there
        node = signed(graph.stacked[node])
    clear = found != NOWHERE and fits(site, footprint(site, x, z), feet, height)
    return found if clear else NOWHERE, feet


@helper
def _walk(site: Site, graph: Graph, node: int, feet: int, dx: int, dz: int) -> bool:
    """Link a node to where a move into the next column ends. Says whether that is a level walk."""
    x, y, z = graph.cells[node, 0] + dx, graph.cells[node, 1] + 0, graph.cells[node, 2] + dz
    over = _crossing(site, footprint(site, x - dx, z - dz), feet, dx, dz)
    if over == BLOCKED:
        return False
    other, there = _landing(site, graph, x, z, over)
    if other == NOWHERE:
        return False
    to_y, fall = signed(graph.cells[other, 1]), over - there
    if fall > site.body.drop:  # unless the lower half of a stair breaks it
        ledge = highest_top(site, stretched(footprint(site, x, z), -2 * dx, -2 * dz), there, over)
        fall = max(over - ledge, ledge - there) if there < ledge <= over else fall
    if fall > site.body.drop and not bits_in(site, x, to_y, z, signed(1)) & WATER:
        return False
    join(site, graph, node, x, to_y, z, STRAIGHT * (1 + level_of(over) - y) + level_of(over) - to_y)
    return to_y == y == level_of(over) and over - min(feet, there) <= STEP


@helper
def _jump_up(site: Site, graph: Graph, node: int, feet: int, dx: int, dz: int) -> None:
    """Link a node to each floor in the next column that the body could also have walked under."""
    x, y, z = graph.cells[node, 0] + 0, graph.cells[node, 1] + 0, graph.cells[node, 2] + 0
    area = footprint(site, x, z)
    over = _crossing(site, area, feet, dx, dz)
    for to_y in range(level_of(over) + 1, level_of(feet + site.body.jump) + 1):
        there, firm = footing(site, x + dx, to_y, z + dz)
        reached = firm and there - feet <= site.body.jump and fits(site, area, feet, there)
        if reached and fits(site, stretched(area, 3 * dx, 3 * dz), there, there):
            join(site, graph, node, x + dx, to_y, z + dz, STRAIGHT * (1 + to_y - y))


@helper
def _jump_gap(site: Site, graph: Graph, node: int, feet: int, dx: int, dz: int) -> None:
    x, y, z = graph.cells[node, 0] + 0, graph.cells[node, 1] + 0, graph.cells[node, 2] + 0
    for reach in range(2, site.body.gap + 2):
        to_x, to_z = x + reach * dx, z + reach * dz
        if node_at(graph, to_x, y, to_z) != NOWHERE:
            over = max(feet, footing(site, to_x, y, to_z)[0])
            flight = stretched(footprint(site, x, z), 3 * reach * dx, 3 * reach * dz)
            if fits(site, flight, over, over + UNITS):
                join(site, graph, node, to_x, y, to_z, STRAIGHT * (reach + 1))
            return


@helper
def _cut_corner(site: Site, graph: Graph, node: int, dx: int, dz: int) -> None:
    """Link a node to a diagonal neighbour, if the four cells are all but level and all open."""
    x, y, z = graph.cells[node, 0] + 0, graph.cells[node, 1] + 0, graph.cells[node, 2] + 0
    if node_at(graph, x + dx, y, z + dz) == NOWHERE:
        return
    lowest, highest = BLOCKED, 0
    for corner in range(4):
        at_x, at_z = x + dx * (corner & 1), z + dz * (corner >> 1)
        feet, firm = footing(site, at_x, y, at_z)
        lowest, highest = min(lowest, feet), max(highest, feet)
        # The body brushes the cells on each side, so they must not hurt.
        if 0 < corner < 3 and hurts(site, at_x, at_z, feet, firm):
            return
    square = stretched(footprint(site, x, z), 3 * dx, 3 * dz)
    if highest - lowest <= STEP and fits(site, square, highest, highest):
        join(site, graph, node, x + dx, y, z + dz, signed(DIAGONAL))


@helper
def link_from(site: Site, graph: Graph, node: int) -> None:
    body = site.body
    x, y, z = graph.cells[node, 0] + 0, graph.cells[node, 1] + 0, graph.cells[node, 2] + 0
    feet, firm = footing(site, x, y, z)
    walks = 0  # a bit for each side with a level walk
    for side in range(4):
        dx, dz = SIDES[side, 0], SIDES[side, 1]
        if _walk(site, graph, node, feet, dx, dz):
            walks |= 1 << side
        elif firm and body.gap:
            _jump_gap(site, graph, node, feet, dx, dz)
        if body.jump > body.height:
            _jump_up(site, graph, node, feet, dx, dz)
    for side in range(4):
        beside = (side + 1) & 3
        if (walks >> side) & (walks >> beside) & 1:
            dx, dz = SIDES[side, 0] + SIDES[beside, 0], SIDES[side, 1] + SIDES[beside, 1]
            _cut_corner(site, graph, node, dx, dz)
    if bits_in(site, x, y, z, signed(1)) & (LADDER | WATER):
        above, _ = footing(site, x, y + 1, z)
        if fits(site, footprint(site, x, z), feet, above):
            join(site, graph, node, x, y + 1, z, signed(STRAIGHT))
    if not firm:
        other, there = _landing(site, graph, x, z, feet - 1)
        if other != NOWHERE:
            to_y = signed(graph.cells[other, 1])
            held = bits_in(site, x, to_y, z, signed(1)) & WATER or to_y == y - 1
            if held or feet - there <= body.drop:
                join(site, graph, node, x, to_y, z, STRAIGHT - 1 + y - to_y)


@kernel
def landing(site: Site, graph: Graph, x: int, y: int, z: int) -> int:
    """The level at which a fall from a cell ends, or NOWHERE."""
    if node_at(graph, x, y, z) != NOWHERE:
        return y
    node, _ = _landing(site, graph, x, z, y * UNITS)
    return NOWHERE if node == NOWHERE else signed(graph.cells[node, 1])
