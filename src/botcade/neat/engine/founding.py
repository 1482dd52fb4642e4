"""The first generation."""

from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.jit import kernel
from botcade.core.types import Array
from botcade.neat.engine.attributes import Heredity, fresh_link, fresh_node
from botcade.neat.engine.genes import Pool, empty_pool, link_key
from botcade.neat.sections import GenomeSection

MAX_FIRST_GENES = 100_000_000  # 2.4 GB


def found(given: GenomeSection, rules: Heredity, size: int, generator: Array) -> Pool:
    """`size` new genomes, wired as `initial_connection` says. They share their hidden nodes."""
    seed = int(np.random.default_rng(generator).integers(2**63))
    generator[0] = seed ^ 1
    nodes = given.num_outputs + given.num_hidden
    keys = _first_links(given, size, np.random.default_rng(seed))
    pool = empty_pool(size, size * nodes, keys.size)
    pool.node_starts[:] = np.arange(size + 1) * nodes
    pool.link_starts[:] = np.arange(size + 1) * keys.shape[1]
    _fill(pool, nodes, keys.flatten(), rules, np.array([seed], np.uint64))
    return pool


def joined_layers(inputs: Any, hidden: Any, outputs: Any, direct: bool) -> list[tuple[Any, Any]]:
    """The pairs of layers that are joined in a fully connected genome."""
    skipping = [(inputs, outputs)] if direct or not len(hidden) else []
    return [(inputs, hidden), (hidden, outputs), *skipping]


def _first_links(given: GenomeSection, size: int, random: np.random.Generator) -> Array:
    """Sorted link keys, [genome, link]."""
    kind, *share = given.initial_connection.split()
    inputs = np.arange(-given.num_inputs, 0)
    nodes = np.arange(given.num_outputs + given.num_hidden)
    outputs, hidden = nodes[: given.num_outputs], nodes[given.num_outputs :]
    is_layered = kind.startswith(("full", "partial"))
    layers = joined_layers(inputs, hidden, outputs, kind.endswith("_direct")) * is_layered
    genes = size * (len(nodes) + sum(len(below) * len(above) for below, above in layers))
    if genes > MAX_FIRST_GENES:
        raise InputError(
            f"the first generation would have {genes:,} genes, and the limit is "
            f"{MAX_FIRST_GENES:,}; lower pop_size or num_hidden, or start unconnected"
        )
    if kind == "unconnected":
        return np.empty((size, 0), np.int64)
    if kind.startswith("fs_neat"):
        return link_key(
            random.choice(inputs, (size, 1)), nodes if kind.endswith("_hidden") else outputs
        )
    parts = [link_key(below[:, None], above).ravel() for below, above in layers]
    keys = np.sort(
        np.concatenate(parts if given.feed_forward else [*parts, link_key(nodes, nodes)])
    )
    if not share:
        return np.broadcast_to(keys, (size, len(keys)))
    kept = np.arange(len(keys)) < round(len(keys) * float(share[0]))
    chosen = random.permuted(np.tile(kept, (size, 1)), axis=1)
    return np.broadcast_to(keys, chosen.shape)[chosen].reshape(size, np.count_nonzero(kept))


@kernel
def _fill(pool: Pool, nodes_each: int, link_keys: Array, rules: Heredity, generator: Array) -> None:
    for index in range(len(pool.nodes)):
        fresh_node(pool.nodes[index], index % nodes_each, rules, generator)
    for index in range(len(pool.links)):
        fresh_link(pool.links[index], link_keys[index], rules, generator)
