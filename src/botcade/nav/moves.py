"""Where a body can stand among whole blocks, and how it can move."""

from typing import NamedTuple

import numpy as np

from botcade.core.jit import helper, inline, kernel
from botcade.nav.graph import DIAGONAL, NOWHERE, STRAIGHT, Graph, node_at, signed
from botcade.nav.linking import Site, cost_of, join

SOLID, LADDER, WATER = 1, 2, 4  # bits of a block
WATER_COST = 2.0
SIDES = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])


class Body(NamedTuple):
    height: int
    width: int
    step: int
    drop: int
    gap: int


@inline
def touching(site: Site, x: int, y: int, z: int, height: int) -> int:
    """The bits of all blocks in the body's footprint, from y to `height` above."""
    blocks, width = site.blocks, site.body.width
    if not (0 <= x <= blocks.shape[0] - width and 0 <= z <= blocks.shape[2] - width):
        return SOLID
    bits = 0
    for level in range(max(y, 0), min(y + height, blocks.shape[1])):
        for across in range(x, x + width):
            for along in range(z, z + width):
                bits |= blocks[across, level, along]
    return bits


@helper
def _fits(site: Site, x: int, y: int, z: int) -> bool:
    return y >= 0 and not touching(site, x, y, z, site.body.height) & SOLID


@helper
def _bits(site: Site, x: int, y: int, z: int) -> int:
    return touching(site, x, y, z, 1)


@helper
def weight_of(site: Site, x: int, y: int, z: int) -> float:
    """The weight of a cell, or infinity if the body cannot stay in it."""
    feet = _bits(site, x, y, z)
    held = feet & (LADDER | WATER) or _bits(site, x, y - 1, z) & (SOLID | LADDER)
    if not (held and _fits(site, x, y, z)):
        return np.inf
    return cost_of(site, x, y, z) * (WATER_COST if feet & WATER else 1.0)


@helper
def _fall(
    site: Site, graph: Graph, node: int, x: int, y: int, z: int, code: int, most: int
) -> None:
    """Link a node to where a fall from a cell ends. Each block fallen adds a half to the length."""
    for fallen in range(1, most + 1):
        if not _fits(site, x, y - fallen, z):
            return
        if join(site, graph, node, x, y - fallen, z, code + fallen):
            return


@helper
def link_from(site: Site, graph: Graph, node: int) -> None:
    body = site.body
    x, y, z = graph.cells[node, 0] + 0, graph.cells[node, 1] + 0, graph.cells[node, 2] + 0
    # Not literals, for each of which Numba would compile the helpers again.
    straight, diagonal = signed(STRAIGHT), signed(DIAGONAL)
    on_ground = _bits(site, x, y - 1, z) & SOLID
    level = 0  # a bit for each side with level ground
    for side in range(4):
        dx, dz = SIDES[side, 0], SIDES[side, 1]
        if join(site, graph, node, x + dx, y, z + dz, straight):
            level |= 1 << side
        elif _fits(site, x + dx, y, z + dz):
            _fall(site, graph, node, x + dx, y, z + dz, straight, body.drop)
            for reach in range(body.gap + 2 if on_ground and body.gap else 0):
                to_x, to_z = x + reach * dx, z + reach * dz
                if not (_fits(site, to_x, y, to_z) and _fits(site, to_x, y + 1, to_z)):
                    break
                if reach > 1 and join(site, graph, node, to_x, y, to_z, straight * (reach + 1)):
                    break
        for rise in range(1, body.step + 1):
            if not _bits(site, x + dx, y + rise - 1, z + dz) & SOLID:
                continue
            if touching(site, x, y, z, body.height + rise) & SOLID:
                break
            join(site, graph, node, x + dx, y + rise, z + dz, straight * (rise + 1))
    for side in range(4):
        beside = (side + 1) & 3
        if (level >> side) & (level >> beside) & 1:
            dx, dz = SIDES[side, 0] + SIDES[beside, 0], SIDES[side, 1] + SIDES[beside, 1]
            join(site, graph, node, x + dx, y, z + dz, diagonal)
    if _bits(site, x, y, z) & (LADDER | WATER):
        join(site, graph, node, x, y + 1, z, straight)
    if not on_ground:
        _fall(site, graph, node, x, y, z, straight - 1, max(body.drop, 1))


@kernel
def landing(site: Site, graph: Graph, x: int, y: int, z: int) -> int:
    """The level at which a fall from a cell ends, or NOWHERE."""
    while _fits(site, x, y, z):
        if node_at(graph, x, y, z) != NOWHERE:
            return y
        y -= 1
    return NOWHERE
