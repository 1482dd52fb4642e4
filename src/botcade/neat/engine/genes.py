"""Genomes as arrays.

A genome's nodes are sorted by key, so its outputs (0, 1, ...) come first; inputs (-1, -2, ...)
have no genes. Its links are sorted by target, then source. A link's key is its innovation
number: two genomes that join the same nodes have the same gene, whenever each found it.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from botcade.core.jit import inline
from botcade.core.types import Array

NODE = np.dtype(
    [
        ("key", np.int32),
        ("activation", np.uint16),
        ("aggregation", np.uint16),
        ("bias", np.float64),
        ("response", np.float64),
        ("time_constant", np.float64),
    ]
)
LINK = np.dtype([("key", np.int64), ("weight", np.float64), ("enabled", np.int64)])
MAX_NODE_KEY = 2**31 - 1


class Pool(NamedTuple):
    """Genomes end to end: genome i has nodes[node_starts[i]:node_starts[i + 1]]; links alike."""

    nodes: Array
    node_starts: Array
    links: Array
    link_starts: Array


@inline
def link_key(source: Any, target: Any) -> Any:
    return (target << 32) + source + 2**31


@inline
def source_of(key: Any) -> Any:
    return (key & 0xFFFFFFFF) - 2**31


@inline
def target_of(key: Any) -> Any:
    return key >> 32


@inline
def genes_of(pool: Pool, genome: int) -> tuple[Array, Array]:
    return (
        pool.nodes[pool.node_starts[genome] : pool.node_starts[genome + 1]],
        pool.links[pool.link_starts[genome] : pool.link_starts[genome + 1]],
    )


@inline
def find(genes: Array, key: int) -> int:
    """The index of the first gene whose key is at least `key`."""
    low, high = 0, len(genes)
    while low < high:
        middle = (low + high) >> 1
        if genes[middle]["key"] < key:
            low = middle + 1
        else:
            high = middle
    return low


@inline
def first_link_into(links: Array, node_key: int) -> int:
    return find(links, np.int64(node_key) << 32)  # type: ignore[arg-type]


def empty_pool(genomes: int, nodes: int, links: int) -> Pool:
    starts = np.zeros((2, genomes + 1), np.int64)
    return Pool(np.empty(nodes, NODE), starts[0], np.empty(links, LINK), starts[1])


def pool_of(genomes: Sequence[tuple[Array, Array]]) -> Pool:
    """A pool from each genome's (nodes, links)."""
    return pool_of_bytes([(nodes.tobytes(), links.tobytes()) for nodes, links in genomes])


def pool_of_bytes(genomes: Sequence[tuple[bytes, bytes]]) -> Pool:
    """The same from bytes, which join much faster than arrays of records do."""
    columns = []
    for parts, dtype in zip(zip(*genomes, strict=True), (NODE, LINK), strict=True):
        ends = accumulate(len(part) // dtype.itemsize for part in parts)
        columns += [np.frombuffer(bytearray().join(parts), dtype), np.array([0, *ends], np.int64)]
    return Pool(*columns)


def pool_fault(pool: Pool, inputs: int, outputs: int) -> str | None:
    """What, if anything, would make kernels read out of bounds in a pool from outside."""
    for genes, starts, dtype in ((*pool[:2], NODE), (*pool[2:], LINK)):
        if (genes.dtype, genes.ndim, starts.dtype, starts.ndim) != (dtype, 1, np.int64, 1):
            return "the arrays are of the wrong type"
        if len(starts) != len(pool.node_starts) or len(starts) < 2:
            return "the arrays do not fit together"
        if starts[0] != 0 or starts[-1] != len(genes) or (np.diff(starts) < 0).any():
            return "the arrays do not fit together"
    genomes = np.arange(len(pool.node_starts) - 1)
    keys = pool.nodes["key"].astype(np.int64)
    owned = (np.repeat(genomes, np.diff(pool.node_starts)) << 32) + keys
    if (keys < 0).any() or (np.diff(owned) <= 0).any():
        return "a node key is negative or given twice"
    if np.count_nonzero(keys < outputs) != outputs * len(genomes):
        return f"each genome needs the output nodes 0 to {outputs - 1}"
    owner = np.repeat(genomes, np.diff(pool.link_starts))
    links = pool.links["key"]
    if ((np.diff(links) <= 0) & (np.diff(owner) == 0)).any():
        return "a connection is given twice"
    sources, targets = source_of(links), target_of(links)
    is_input = (sources < 0) & (sources >= -inputs)
    known = (is_input | np.isin((owner << 32) + sources, owned)) & np.isin(
        (owner << 32) + targets, owned
    )
    if not known.all():
        at = np.argmin(known)
        return f"the connection ({sources[at]}, {targets[at]}) joins a node that does not exist"
    return None
