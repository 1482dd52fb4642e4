"""Between a terrain's cells and where a mob really is: its feet, and straight lines."""

import math

from botcade.core.jit import helper, kernel
from botcade.core.types import Array
from botcade.nav.graph import NOWHERE, Graph, node_at, signed
from botcade.nav.linking import Site
from botcade.nav.worlds.contact import (
    STAIRS,
    STEP,
    Area,
    bits_in,
    fits,
    footing,
    footprint,
)
from botcade.nav.worlds.shapes import UNITS

HALF_WIDTH = 0.3


@kernel
def read_feet(site: Site, cells: Array, positions: Array) -> None:
    """Set the y of each position to the height of the feet in that row's cell."""
    for at in range(len(cells)):
        positions[at, 1] = footing(site, cells[at, 0], cells[at, 1], cells[at, 2])[0] / UNITS


@kernel
def locate(site: Site, graph: Graph, positions: Array, cells: Array) -> None:
    """Set each row of `cells` to the node that a body at a position is on or just over, if any.

    A position of whole numbers is a cell. Any other is the middle of a body's feet, which may hang
    over an edge, or lean into the cell of a fence.
    """
    for at in range(len(cells)):
        x, y, z = positions[at]
        whole = x == cells[at, 0] and y == cells[at, 1] and z == cells[at, 2]
        margin = 0.0 if whole else HALF_WIDTH
        level, least = cells[at, 1], math.inf
        for to_x in range(math.floor(x - margin), math.floor(x + margin) + 1):
            for to_z in range(math.floor(z - margin), math.floor(z + margin) + 1):
                aside = max(to_x - x, x - to_x - 1, 0) + max(to_z - z, z - to_z - 1, 0)
                for to_y in range(level - 1, level + 2):
                    if node_at(graph, to_x, to_y, to_z) == NOWHERE:
                        continue
                    under = y - footing(site, to_x, to_y, to_z)[0] / UNITS
                    on_stairs = under == -1 and bits_in(site, to_x, level, to_z, signed(1)) & STAIRS
                    near = -(1.0 if whole else 0.51) < under < 1 or on_stairs
                    if near and abs(under) + aside < least:
                        least = abs(under) + aside
                        cells[at, 0], cells[at, 1], cells[at, 2] = to_x, to_y, to_z


@helper
def _in_sight(
    site: Site, graph: Graph, here: Array, there: Array, top: int, dearest: float
) -> bool:
    """Whether each cell that a mob sweeps on a line is open at `top`, and has a floor close by."""
    x, y, z = here
    dx, dz, reach = there[0] - x, there[2] - z, 0.5 + HALF_WIDTH
    for to_x in range(min(x, x + dx), max(x, x + dx) + 1):
        # The shares of the line between which the mob overlaps this row of cells.
        one, other = ((to_x - x - reach) / dx, (to_x - x + reach) / dx) if dx else (0.0, 1.0)
        one, other = z + dz * min(max(one, 0.0), 1.0), z + dz * min(max(other, 0.0), 1.0)
        for to_z in range(
            math.floor(min(one, other) - reach) + 1, math.ceil(max(one, other) + reach)
        ):
            node = node_at(graph, to_x, y, to_z)
            if node == NOWHERE or graph.weights[node] > dearest:
                return False
            west, east, north, south = footprint(site, to_x, to_z)
            whole = Area(west - 1, east + 1, north - 1, south + 1)
            if footing(site, to_x, y, to_z)[0] < top - STEP or not fits(site, whole, top, top):
                return False
    return True


@kernel
def straighten(site: Site, graph: Graph, cells: Array, corners: Array) -> None:
    """Mark the corners of a path: the cells between which a mob can walk straight and level."""
    start, top, dearest = 0, 0, math.inf
    for at in range(len(cells)):
        x, y, z = cells[at]
        feet, node = footing(site, x, y, z)[0], node_at(graph, x, y, z)
        weight = graph.weights[node] if at and node != NOWHERE else math.inf
        top, dearest = max(top, feet), min(dearest, weight)
        level = y == cells[start, 1] == cells[max(at - 1, 0), 1]
        if at > start + 1 and not (
            level and _in_sight(site, graph, cells[start], cells[at], top, dearest)
        ):
            start, dearest, corners[at - 1] = at - 1, weight, True
            top = max(feet, footing(site, cells[start, 0], cells[start, 1], cells[start, 2])[0])
    corners[0] = corners[-1] = True
