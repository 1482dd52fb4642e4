"""The engine's random choices one at a time, for genomes whose genes are objects.

Each takes its seed from `random`, so that `random.seed` governs them.
"""

from collections.abc import Collection, Iterable
from random import getrandbits
from typing import Any

import numpy as np

from botcade.core import rng
from botcade.core.jit import holding_gil
from botcade.core.types import Array
from botcade.neat.engine.binding import with_fixed_types
from botcade.neat.engine.genes import link_key, source_of, target_of
from botcade.neat.engine.structure import NO_LINK, choose_mutations, propose_link

_GENERATOR = np.zeros(1, np.uint64)  # every thread may use it, as these kernels hold the GIL
_KEYS = np.dtype([("key", np.int64)])


def normal() -> float:
    """A number from the standard bell curve."""
    return _normal(_GENERATOR, getrandbits(63))


def structural_mutations(section: Any) -> tuple[bool, bool, bool, bool]:
    """Whether to add a node, delete a node, add a link and delete a link."""
    chances = (
        float(section.node_add_prob),
        float(section.node_delete_prob),
        float(section.conn_add_prob),
        float(section.conn_delete_prob),
    )
    only_one = bool(section.single_structural_mutation)
    return _structural_mutations(chances, only_one, _GENERATOR, getrandbits(63))


def link(
    nodes: Collection[int], links: Iterable[tuple[int, int]], section: Any
) -> tuple[int, int] | None:
    """A connection to add or to enable, or None if the one drawn would make a cycle."""
    # Only links that leave a node can be part of a cycle.
    keys = [link_key(int(source), int(target)) for source, target in links if source in nodes]
    key = _link(
        np.array(sorted(nodes) * 3 + sorted(keys), np.int64),
        len(nodes),
        int(section.num_inputs),
        min(len(nodes), int(section.num_outputs)),
        bool(section.feed_forward),
        _GENERATOR,
        getrandbits(63),
    )
    return None if key == NO_LINK else (source_of(key), target_of(key))


@holding_gil
def _normal(generator: Array, seed: int) -> float:
    generator[0] = seed
    return rng.normal(generator)


@with_fixed_types
@holding_gil
def _structural_mutations(
    chances: tuple[float, float, float, float], only_one: bool, generator: Array, seed: int
) -> tuple[bool, bool, bool, bool]:
    generator[0] = seed
    return choose_mutations(chances, only_one, generator)


@with_fixed_types
@holding_gil
def _link(
    keys: Array,
    count: int,
    inputs: int,
    outputs: int,
    feed_forward: bool,
    generator: Array,
    seed: int,
) -> int:
    """One array is quicker to pass than three: `count` nodes, twice that to work in, and links."""
    generator[0] = seed
    nodes, links = keys[:count].view(_KEYS), keys[3 * count :].view(_KEYS)
    work = keys[count : 2 * count], keys[2 * count : 3 * count]
    return propose_link(nodes, links, inputs, outputs, feed_forward, work, generator)
