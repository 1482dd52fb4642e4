"""Mutations that add or remove genes.

They work in place on a genome's first `node_count` nodes and `link_count` links, which must have
room after them for SPARE_NODES and SPARE_LINKS more, and return the new counts.
"""

from typing import Any, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.jit import helper, inline
from botcade.core.types import Array
from botcade.neat.engine.attributes import Heredity, fresh_link, fresh_node
from botcade.neat.engine.genes import find, first_link_into, link_key, source_of, target_of

SPARE_NODES, SPARE_LINKS = 1, 3
NO_LINK = -1


class Innovations(NamedTuple):
    """The links split in this generation. Genomes that split the same one get the same node."""

    splits: Array  # a hash table of [link key, node key] rows; node key 0 marks a free row
    next_node: Array  # one number


def new_innovations(children: int, next_node: int) -> Innovations:
    return Innovations(np.zeros((2 * children, 2), np.int64), np.array([next_node], np.int64))


@inline
def _node_for_split(innovations: Innovations, link: int) -> int:
    splits = innovations.splits
    row = rng.scale(rng.derive(link, 0), len(splits))
    while splits[row, 1] != 0 and splits[row, 0] != link:
        row = (row + 1) % len(splits)
    if splits[row, 1] == 0:
        splits[row, 0], splits[row, 1] = link, innovations.next_node[0]
        innovations.next_node[0] += 1
    return splits[row, 1]


@helper
def _make_room(genes: Array, count: int, key: int) -> int:
    """Move genes up to free the place where `key` belongs, and return that place."""
    while count > 0 and genes[count - 1]["key"] > key:
        genes[count] = genes[count - 1]
        count -= 1
    return count


@inline
def _remove(genes: Array, count: int, at: int) -> int:
    for index in range(at, count - 1):
        genes[index] = genes[index + 1]
    return count - 1


@inline
def _feeds(upstream: Any, node: Any, nodes: Array, links: Array, work: Any) -> bool:
    """Whether links, enabled or not, lead from `upstream` to `node`. `work` is [2, nodes]."""
    reached, queue = work[0], work[1]
    for index in range(len(nodes)):
        reached[index] = False
    queue[0], size, head = node, 1, 0
    while head < size:
        key = queue[head]
        head += 1
        if key == upstream:
            return True
        at = first_link_into(links, key)
        while at < len(links) and target_of(links[at]["key"]) == key:
            source = source_of(links[at]["key"])
            at += 1
            if source >= 0 and source != node:
                index = find(nodes, source)
                if not reached[index]:
                    reached[index], queue[size] = True, source
                    size += 1
    return False


@inline
def propose_link(
    nodes: Array,
    links: Array,
    inputs: int,
    outputs: int,
    feed_forward: Any,
    work: Any,
    generator: Array,
) -> int:
    """The key of a random link, which the genome may have already; NO_LINK if it makes a cycle."""
    target = np.int64(nodes[rng.below(generator, len(nodes))]["key"])
    # Only a recurrent network's outputs feed other nodes.
    first = outputs if feed_forward else 0
    pick = rng.below(generator, inputs + len(nodes) - first)
    source = -1 - pick if pick < inputs else np.int64(nodes[first + pick - inputs]["key"])
    if feed_forward and source >= 0 and _feeds(target, source, nodes, links, work):
        return NO_LINK
    return link_key(source, target)


@helper
def _add_link(
    nodes: Array, links: Array, count: int, rules: Heredity, work: Array, generator: Array
) -> int:
    shape, own = rules.shape[0], links[:count]
    key = propose_link(
        nodes, own, shape["inputs"], shape["outputs"], shape["feed_forward"], work, generator
    )
    if key == NO_LINK:
        return count
    at = find(own, key)
    if at < count and links[at]["key"] == key:
        if shape["surer"]:
            links[at]["enabled"] = True
        return count
    fresh_link(links[_make_room(links, count, key)], key, rules, generator)
    return count + 1


@inline
def _insert_enabled_link(links: Array, count: int, key: int, weight: float) -> None:
    link = links[_make_room(links, count, key)]
    link["key"], link["weight"], link["enabled"] = key, weight, True


@inline
def _remove_links_of(links: Array, count: int, node: int) -> int:
    kept = 0
    for index in range(count):
        key = links[index]["key"]
        links[kept] = links[index]
        kept += source_of(key) != node and target_of(key) != node
    return kept


@inline
def choose_mutations(
    chances: tuple[float, float, float, float], only_one: Any, generator: Array
) -> tuple[bool, bool, bool, bool]:
    """Whether to add a node, delete a node, add a link and delete a link, given those chances."""
    a, b, c, d = chances
    roll = rng.uniform(generator)
    if only_one:
        roll *= max(1.0, a + b + c + d)
        return roll < a, 0 <= roll - a < b, 0 <= roll - a - b < c, 0 <= roll - a - b - c < d
    return (
        roll < a,
        rng.uniform(generator) < b,
        rng.uniform(generator) < c,
        rng.uniform(generator) < d,
    )


@inline
def mutate_structure(
    nodes: Array,
    node_count: int,
    links: Array,
    link_count: int,
    rules: Heredity,
    innovations: Innovations,
    work: Array,
    generator: Array,
) -> tuple[int, int]:
    shape = rules.shape[0]
    add_node, delete_node, add_link, delete_link = choose_mutations(
        (
            shape["node_add_prob"],
            shape["node_delete_prob"],
            shape["conn_add_prob"],
            shape["conn_delete_prob"],
        ),
        shape["single_structural_mutation"],
        generator,
    )
    outputs = shape["outputs"]
    if add_node and link_count > 0:
        old = links[rng.below(generator, link_count)]
        old["enabled"] = False
        split, weight = old["key"], old["weight"]
        key = _node_for_split(innovations, split)
        node = nodes[_make_room(nodes, node_count, key)]
        fresh_node(node, key, rules, generator)
        node["bias"] = 0.0
        _insert_enabled_link(links, link_count, link_key(source_of(split), key), 1.0)
        _insert_enabled_link(links, link_count + 1, link_key(key, target_of(split)), weight)
        node_count += 1
        link_count += 2
    elif add_node and shape["surer"]:
        link_count = _add_link(nodes[:node_count], links, link_count, rules, work, generator)
    if delete_node and node_count > outputs:
        at = outputs + rng.below(generator, node_count - outputs)
        link_count = _remove_links_of(links, link_count, nodes[at]["key"])
        node_count = _remove(nodes, node_count, at)
    if add_link:
        link_count = _add_link(nodes[:node_count], links, link_count, rules, work, generator)
    if delete_link and link_count > 0:
        link_count = _remove(links, link_count, rng.below(generator, link_count))
    return node_count, link_count
