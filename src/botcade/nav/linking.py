"""Building a terrain's graph and keeping it up to date, whatever the rules by which a body moves.

The rules are two kernels: `weight_of(site, x, y, z)`, which is infinite where the body cannot stay,
and `link_from(site, graph, node)`, which calls `join` for each move out of a node.
"""

from typing import Any, NamedTuple

import numpy as np

from botcade.core.jit import helper, inline, kernel, template
from botcade.core.types import Array, Kernel
from botcade.nav.graph import NOWHERE, Graph, link_at, link_range, node_at, signed
from botcade.nav.landmarks import FAR

UNUSED = -1  # the y of a node that is free

# The ledger of a graph's spare room.
FREE_NODE, NEXT_LINK, OVERFLOWED = range(3)


class Influence(NamedTuple):
    """How many levels under and over a block it can change nodes, and the links that leave them."""

    nodes_under: int
    nodes_over: int
    links_under: int
    links_over: int


class Site(NamedTuple):
    """A terrain's blocks, its walker, and what is needed to edit its graph."""

    blocks: Array  # [x, y, z]
    costs: Array  # [x, y, z], or empty if they are all 1
    body: Any  # as the rules need it, with a `width` and a `gap` in blocks
    influence: Influence
    ledger: Array  # free nodes are chained through the graph's `stacked`


@inline
def cost_of(site: Site, x: int, y: int, z: int) -> float:
    """The greatest of the user's costs in the body's footprint."""
    if y >= site.costs.shape[1]:
        return 1.0
    cost = 0.0
    for across in range(x, x + site.body.width):
        for along in range(z, z + site.body.width):
            cost = max(cost, site.costs[across, y, along])
    return cost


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
def join(site: Site, graph: Graph, node: int, x: int, y: int, z: int, code: int) -> bool:
    """Link a node to a cell, if that can be stood in."""
    other = node_at(graph, x, y, z)
    if other != NOWHERE:
        _append(site, graph, graph.leaving, node, other, code)
        _append(site, graph, graph.entering, other, node, code)
    return other != NOWHERE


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


@template(kernel)
def linker(weight_of: Kernel, link_from: Kernel) -> Kernel:
    def link_all(site: Site, graph: Graph, candidates: Array) -> None:
        """Fill an empty graph from rows of x, y, z that include every cell that can be stood in."""
        count = 0
        for at in range(len(candidates)):
            x, y, z = candidates[at, 0], candidates[at, 1], candidates[at, 2]
            weight = weight_of(site, x, y, z)
            if weight < np.inf:
                graph.weights[_add_node(site, graph, x, y, z)] = weight
                count += 1
        for node in range(count):
            link_from(site, graph, node)

    return link_all


@template(kernel)
def relinker(weight_of: Kernel, link_from: Kernel) -> Kernel:
    def relink_around(
        site: Site, graph: Graph, landmarks: Array, x: int, y: int, z: int, changed: Array
    ) -> tuple[int, float]:
        """Bring the graph up to date with one block, unless it overflows.

        Lists the nodes whose links were made anew. Returns their count, and the least new weight.
        """
        body, influence, (width, depth) = site.body, site.influence, graph.columns.shape
        least = np.inf
        for across in range(max(x - body.width + 1, 0), x + 1):
            for along in range(max(z - body.width + 1, 0), z + 1):
                for level in range(max(y - influence.nodes_under, 0), y + influence.nodes_over + 1):
                    node = node_at(graph, across, level, along)
                    weight = weight_of(site, across, level, along)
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
        lowest, highest = y - influence.links_under, y + influence.links_over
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
            link_from(site, graph, signed(changed[at]))
        return count, least

    return relink_around
