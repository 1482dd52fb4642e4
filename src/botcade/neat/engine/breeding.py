"""Choosing parents, and making children by crossover and mutation."""

from typing import Any, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.errors import InputError
from botcade.core.jit import inline, kernel
from botcade.core.types import Array, Record
from botcade.neat.engine.attributes import BIAS, WEIGHT, Heredity, clamp, mutate_link, mutate_node
from botcade.neat.engine.binding import with_fixed_types
from botcade.neat.engine.genes import MAX_NODE_KEY, Pool, empty_pool, genes_of
from botcade.neat.engine.ranking import Brood, Ranking
from botcade.neat.engine.structure import (
    SPARE_LINKS,
    SPARE_NODES,
    Innovations,
    mutate_structure,
    new_innovations,
)
from botcade.neat.sections import GenomeSection

ELITE = -1  # in place of a second parent: the child is the first, unchanged
# Where a blended child lies, if its fitter parent is at 0 and the other at 1.
BLEND_LOW, BLEND_HIGH = -1.0, 0.6


class Children(NamedTuple):
    keys: Array  # an elite keeps its own
    parents: Array  # for each, [fitter parent, other parent or ELITE]


def choose_parents(
    ranking: Ranking, broods: list[Brood], new_keys: Array, generator: Array
) -> Children:
    """Each species has a brood, and each child a key in `new_keys`, which elites skip."""
    listed = np.array(broods, np.int64)
    children = Children(new_keys.astype(np.int64), np.empty((len(new_keys), 2), np.int64))
    _choose_parents(ranking.order(listed), ranking.keys, listed, generator, *children)
    return children


@with_fixed_types
@kernel
def _choose_parents(
    ranked: Array, old_keys: Array, broods: Array, generator: Array, keys: Array, parents: Array
) -> None:
    child = 0
    for brood in range(len(broods)):
        first, breeders = broods[brood, 0], broods[brood, 1]
        for place in range(broods[brood, 3]):
            if place < broods[brood, 2]:
                fitter, other = ranked[first + place], ELITE
                keys[child] = old_keys[fitter]
            else:
                one, two = rng.below(generator, breeders), rng.below(generator, breeders)
                fitter, other = ranked[first + min(one, two)], ranked[first + max(one, two)]
            parents[child, 0], parents[child, 1] = fitter, other
            child += 1


def make_children(
    pool: Pool, parents: Array, rules: Heredity, next_node: int, generator: Array
) -> tuple[Pool, int]:
    """The children, whose new nodes have keys from `next_node` up, and the first key left free."""
    if next_node + len(parents) > MAX_NODE_KEY:
        raise InputError(f"node keys have run out: they must stay below {MAX_NODE_KEY:,}")
    nodes, links, most_nodes = _room_needed(pool.node_starts, pool.link_starts, parents)
    young = empty_pool(len(parents), nodes, links)
    innovations = new_innovations(len(parents), next_node)
    work = np.empty((2, most_nodes), np.int64)
    nodes, links = _make_children(pool, parents, rules, innovations, work, generator, young)
    young = Pool(young.nodes[:nodes], young.node_starts, young.links[:links], young.link_starts)
    return young, innovations.next_node.item()


def pruning(given: GenomeSection) -> GenomeSection:
    """The same rates, with each chance of adding a gene turned into one of deleting it."""
    changes = {
        "node_add_prob": 0,
        "conn_add_prob": 0,
        "node_delete_prob": min(1, given.node_add_prob + given.node_delete_prob),
        "conn_delete_prob": min(1, given.conn_add_prob + given.conn_delete_prob),
    }
    return given.model_copy(update=changes)


@with_fixed_types
@kernel
def _room_needed(node_starts: Array, link_starts: Array, parents: Array) -> tuple[int, int, int]:
    """For all the children's nodes, for all their links, and for any one's nodes."""
    nodes = links = most_nodes = 0
    for fitter in parents[:, 0]:
        own_nodes = node_starts[fitter + 1] - node_starts[fitter] + SPARE_NODES
        nodes, most_nodes = nodes + own_nodes, max(most_nodes, own_nodes)
        links += link_starts[fitter + 1] - link_starts[fitter] + SPARE_LINKS
    return nodes, links, most_nodes


@inline
def _inherited(own: float, mates: float, coin: Any, blend: float, rule: Record) -> float:
    if blend != 0.0:
        return clamp(own + blend * (mates - own), rule)
    return mates if coin else own


@inline
def inherits_enabled(own: Any, mates: Any, coins: Any) -> Any:
    """The paper's rule, by three coins: disabled in either parent, three times in four it is."""
    return (own & mates) | ((mates if coins & 1 else own) & (coins & 6 == 0))


@inline
def _cross_nodes(
    child: Array, other: Array, blend: float, rules: Heredity, generator: Array
) -> None:
    """Give genes that both parents have each attribute of either, by the toss of a coin."""
    mine = theirs = 0
    while mine < len(child) and theirs < len(other):
        node, mate = child[mine], other[theirs]
        if node["key"] == mate["key"]:
            coins = np.int64(rng.bits(generator))
            node["bias"] = _inherited(
                node["bias"], mate["bias"], coins & 1, blend, rules.floats[BIAS]
            )
            node["response"] = mate["response"] if coins & 2 else node["response"]
            node["time_constant"] = mate["time_constant"] if coins & 4 else node["time_constant"]
            node["activation"] = mate["activation"] if coins & 8 else node["activation"]
            node["aggregation"] = mate["aggregation"] if coins & 16 else node["aggregation"]
        mine += node["key"] <= mate["key"]
        theirs += mate["key"] <= node["key"]


@inline
def _cross_links(
    child: Array, other: Array, blend: float, rules: Heredity, generator: Array
) -> None:
    mine = theirs = 0
    while mine < len(child) and theirs < len(other):
        link, mate = child[mine], other[theirs]
        if link["key"] == mate["key"]:
            coins = np.int64(rng.bits(generator))
            link["weight"] = _inherited(
                link["weight"], mate["weight"], coins & 1, blend, rules.floats[WEIGHT]
            )
            link["enabled"] = inherits_enabled(link["enabled"], mate["enabled"], coins >> 1)
        mine += link["key"] <= mate["key"]
        theirs += mate["key"] <= link["key"]


@with_fixed_types
@kernel
def _make_children(
    pool: Pool,
    parents: Array,
    rules: Heredity,
    innovations: Innovations,
    work: Array,
    generator: Array,
    young: Pool,
) -> tuple[int, int]:
    shape = rules.shape[0]
    for child in range(len(parents)):
        fitter, other = parents[child, 0], parents[child, 1]
        own_nodes, own_links = genes_of(pool, fitter)
        nodes = young.nodes[young.node_starts[child] :]
        links = young.links[young.link_starts[child] :]
        node_count, link_count = len(own_nodes), len(own_links)
        for index in range(node_count):
            nodes[index] = own_nodes[index]
        for index in range(link_count):
            links[index] = own_links[index]
        if other != ELITE:
            if other != fitter:
                blend = 0.0
                if shape["blend_prob"] > 0 and rng.uniform(generator) < shape["blend_prob"]:
                    blend = BLEND_LOW + (BLEND_HIGH - BLEND_LOW) * rng.uniform(generator)
                other_nodes, other_links = genes_of(pool, other)
                _cross_nodes(nodes[:node_count], other_nodes, blend, rules, generator)
                _cross_links(links[:link_count], other_links, blend, rules, generator)
            node_count, link_count = mutate_structure(
                nodes, node_count, links, link_count, rules, innovations, work, generator
            )
            scale = 1.0
            if shape["mutate_power_halvings"] > 0:
                scale = 0.5 ** (shape["mutate_power_halvings"] * rng.uniform(generator))
            for index in range(node_count):
                mutate_node(nodes[index], rules, scale, generator)
            for index in range(link_count):
                mutate_link(links[index], rules, scale, generator)
        young.node_starts[child + 1] = young.node_starts[child] + node_count
        young.link_starts[child + 1] = young.link_starts[child] + link_count
    return young.node_starts[len(parents)], young.link_starts[len(parents)]
