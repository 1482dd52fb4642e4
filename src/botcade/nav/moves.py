"""Where a body can stand in a voxel world and how it can move: the kernels that link a terrain."""

from typing import NamedTuple

import numpy as np

from botcade.core.jit import helper, inline, kernel
from botcade.core.types import Array
from botcade.nav.graph import (
    DIAGONAL,
    NOWHERE,
    STRAIGHT,
    Graph,
    link_at,
    link_range,
    node_at,
    signed,
)
from botcade.nav.landmarks import FAR

SOLID, LADDER, WATER = 1, 2, 4  # bits of a block
WATER_COST = 2.0
_SIDES = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
UNUSED = -1  # the y of a node that is free

# The ledger of a graph's spare room.
FREE_NODE, NEXT_LINK, OVERFLOWED = range(3)


class Body(NamedTuple):
    height: int
    width: int
    step: int
    drop: int
    gap: int


class Site(NamedTuple):
    """A terrain's blocks, its walker, and what is needed to edit its graph."""

    blocks: Array  # [x, y, z]
    costs: Array  # [x, y, z], or empty if they are all 1
    body: Body
    ledger: Array  # free nodes are chained through the graph's `stacked`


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
def _weight(site: Site, x: int, y: int, z: int) -> float:
    """The weight of a cell, or infinity if the body cannot stay in it."""
    feet = _bits(site, x, y, z)
    held = feet & (LADDER | WATER) or _bits(site, x, y - 1, z) & (SOLID | LADDER)
    if not (held and _fits(site, x, y, z)):
        return np.inf
    weight = 1.0
    if y < site.costs.shape[1]:
        weight = 0.0
        for across in range(x, x + site.body.width):
            for along in range(z, z + site.body.width):
                weight = max(weight, site.costs[across, y, along])
    return weight * WATER_COST if feet & WATER else weight


@helper
def _append(site: Site, graph: Graph, spans: Array, node: int, other: int, code: int) -> None:
    span, links = spans[node], graph.links
    if span["count"] == span["room"]:
        first, room = site.ledger[NEXT_LINK], 2 * span["room"]
        if first + room > len(links):
            site.ledger[OVERFLOWED] = True
            return
        for index in range(span["count"]):
            links[first + index] = links[span["first"] + index]
        span["first"], span["room"], site.ledger[NEXT_LINK] = first, room, first + room
    link = links[span["first"] + span["count"]]
    link["offset"], link["code"] = other - node, code
    span["count"] += 1


@helper
def _join(site: Site, graph: Graph, node: int, x: int, y: int, z: int, code: int) -> bool:
    """Link a node to a cell, if that can be stood in."""
    other = node_at(graph, x, y, z)
    if other != NOWHERE:
        _append(site, graph, graph.leaving, node, other, code)
        _append(site, graph, graph.entering, other, node, code)
    return other != NOWHERE


@helper
def _fall(
    site: Site, graph: Graph, node: int, x: int, y: int, z: int, code: int, most: int
) -> None:
    """Link a node to where a fall from a cell ends. Each block fallen adds a half to the length."""
    for fallen in range(1, most + 1):
        if not _fits(site, x, y - fallen, z):
            return
        if _join(site, graph, node, x, y - fallen, z, code + fallen):
            return


@helper
def _link_from(site: Site, graph: Graph, node: int) -> None:
    body = site.body
    x, y, z = graph.cells[node, 0] + 0, graph.cells[node, 1] + 0, graph.cells[node, 2] + 0
    # Not literals, for each of which Numba would compile the helpers again.
    straight, diagonal = signed(STRAIGHT), signed(DIAGONAL)
    on_ground = _bits(site, x, y - 1, z) & SOLID
    level = 0  # a bit for each side with level ground
    for side in range(4):
        dx, dz = _SIDES[side, 0], _SIDES[side, 1]
        if _join(site, graph, node, x + dx, y, z + dz, straight):
            level |= 1 << side
        elif _fits(site, x + dx, y, z + dz):
            _fall(site, graph, node, x + dx, y, z + dz, straight, body.drop)
            for reach in range(body.gap + 2 if on_ground and body.gap else 0):
                to_x, to_z = x + reach * dx, z + reach * dz
                if not (_fits(site, to_x, y, to_z) and _fits(site, to_x, y + 1, to_z)):
                    break
                if reach > 1 and _join(site, graph, node, to_x, y, to_z, straight * (reach + 1)):
                    break
        for rise in range(1, body.step + 1):
            if not _bits(site, x + dx, y + rise - 1, z + dz) & SOLID:
                continue
            if touching(site, x, y, z, body.height + rise) & SOLID:
                break
            _join(site, graph, node, x + dx, y + rise, z + dz, straight * (rise + 1))
    for side in range(4):
        beside = (side + 1) & 3
        if (level >> side) & (level >> beside) & 1:
            dx, dz = _SIDES[side, 0] + _SIDES[beside, 0], _SIDES[side, 1] + _SIDES[beside, 1]
            _join(site, graph, node, x + dx, y, z + dz, diagonal)
    if _bits(site, x, y, z) & (LADDER | WATER):
        _join(site, graph, node, x, y + 1, z, straight)
    if not on_ground:
        _fall(site, graph, node, x, y, z, straight - 1, max(body.drop, 1))


@inline
def _unlink_from(graph: Graph, node: int) -> None:
    for index in link_range(graph.leaving, node):
        other, _ = link_at(graph, node, index)
        span = graph.entering[other]
        for back in link_range(graph.entering, other):
            if link_at(graph, other, back)[0] == node:
                span["count"] -= 1
                graph.links[back] = graph.links[span["first"] + span["count"]]
                break
    graph.leaving[node]["count"] = 0


@helper
def _add_node(site: Site, graph: Graph, x: int, y: int, z: int) -> int:
    node = site.ledger[FREE_NODE]
    if node == NOWHERE:
        site.ledger[OVERFLOWED] = True
        return NOWHERE
    site.ledger[FREE_NODE] = graph.stacked[node]
    graph.cells[node, 0], graph.cells[node, 1], graph.cells[node, 2] = x, y, z
    graph.stacked[node], graph.columns[x, z] = graph.columns[x, z], node
    return node


@inline
def _remove_node(site: Site, graph: Graph, node: int) -> None:
    _unlink_from(graph, node)
    x, z = graph.cells[node, 0], graph.cells[node, 2]
    earlier = graph.columns[x, z]
    if earlier == node:
        graph.columns[x, z] = graph.stacked[node]
    else:
        while graph.stacked[earlier] != node:
            earlier = graph.stacked[earlier]
        graph.stacked[earlier] = graph.stacked[node]
    graph.cells[node, 1] = UNUSED
    graph.stacked[node], site.ledger[FREE_NODE] = site.ledger[FREE_NODE], node


@kernel
def link_all(site: Site, graph: Graph, candidates: Array) -> None:
    """Fill an empty graph from rows of x, y, z that include every cell that can be stood in."""
    count = 0
    for at in range(len(candidates)):
        x, y, z = candidates[at, 0], candidates[at, 1], candidates[at, 2]
        weight = _weight(site, x, y, z)
        if weight < np.inf:
            graph.weights[_add_node(site, graph, x, y, z)] = weight
            count += 1
    for node in range(count):
        _link_from(site, graph, node)


@kernel
def relink_around(
    site: Site, graph: Graph, landmarks: Array, x: int, y: int, z: int, changed: Array
) -> tuple[int, float]:
    """Bring the graph up to date with one block, unless it overflows.

    Lists the nodes whose links were made anew. Returns their count, and the least new weight.
    """
    body, (width, depth) = site.body, graph.columns.shape
    least = np.inf
    for across in range(max(x - body.width + 1, 0), x + 1):
        for along in range(max(z - body.width + 1, 0), z + 1):
            for level in range(max(y - body.height + 1, 0), y + 2):
                node = node_at(graph, across, level, along)
                weight = _weight(site, across, level, along)
                if weight < np.inf:
                    if node == NOWHERE:
                        node = _add_node(site, graph, across, level, along)
                        if node == NOWHERE:
                            return 0, least
                        landmarks[node] = FAR
                    graph.weights[node], least = weight, min(least, weight)
                elif node != NOWHERE:
                    _remove_node(site, graph, node)

    count, reach = 0, body.gap + 1
    lowest, highest = y - body.height - body.step, y + max(body.drop, 1) + 1
    for across in range(max(x - body.width + 1 - reach, 0), min(x + reach + 1, width)):
        for along in range(max(z - body.width + 1 - reach, 0), min(z + reach + 1, depth)):
            node = signed(graph.columns[across, along])
            while node != NOWHERE:
                if lowest <= graph.cells[node, 1] <= highest:
                    _unlink_from(graph, node)
                    changed[count] = node
                    count += 1
                node = signed(graph.stacked[node])
    for at in range(count):
        _link_from(site, graph, signed(changed[at]))
    return count, least


@kernel
def landing(site: Site, graph: Graph, x: int, y: int, z: int) -> int:
    """The level at which a fall from a cell ends, or NOWHERE."""
    while _fits(site, x, y, z):
        if node_at(graph, x, y, z) != NOWHERE:
            return y
        y -= 1
    return NOWHERE
