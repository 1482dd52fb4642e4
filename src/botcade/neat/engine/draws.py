"""The engine's random choices one at a time, for genomes whose genes are objects.

Each takes its seed from `random`, so that `random.seed` governs them.
"""

from collections.abc import Iterable
from random import getrandbits
from typing import Any

import numpy as np

from botcade.core.jit import holding_gil
from botcade.core.types import Array
from botcade.neat.engine.attributes import draw_mutation, draw_number
from botcade.neat.engine.binding import with_fixed_types
from botcade.neat.engine.genes import link_key, source_of, target_of
from botcade.neat.engine.structure import NO_LINK, choose_mutations, propose_link

_GENERATOR = np.zeros(1, np.uint64)  # every thread may use it, as these kernels hold the GIL
_KEYS = np.dtype([("key", np.int64)])


def number(mean: float, stdev: float, low: float, high: float, uniform: bool) -> float:
    return _number(mean, stdev, low, high, uniform, _GENERATOR, getrandbits(63))


def mutation(mutate_rate: float, replace_rate: float, power: float) -> tuple[int, float]:
    return _mutation(mutate_rate, replace_rate, power, _GENERATOR, getrandbits(63))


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
    nodes: Iterable[int], links: Iterable[tuple[int, int]], section: Any
) -> tuple[int, int] | None:
    """A connection to add or to enable, or None if the one drawn would make a cycle."""
    known = set(nodes)
    keys = [
        link_key(int(source), int(target))
        for source, target in links
        if source in known  # only those that leave a node can be part of a cycle
    ]
    key = _link(
        np.array(sorted(known), np.int64).view(_KEYS),
        np.array(sorted(keys), np.int64).view(_KEYS),
        int(section.num_inputs),
        min(len(known), int(section.num_outputs)),
        bool(section.feed_forward),
        np.empty((2, len(known)), np.int64),
        _GENERATOR,
        getrandbits(63),
    )
    return None if key == NO_LINK else (source_of(key), target_of(key))


@holding_gil
def _number(
    mean: float, stdev: float, low: float, high: float, uniform: bool, generator: Array, seed: int
) -> float:
    generator[0] = seed
    return draw_number(float(mean), float(stdev), float(low), float(high), uniform, generator)


@holding_gil
def _mutation(
    mutate_rate: float, replace_rate: float, power: float, generator: Array, seed: int
) -> tuple[int, float]:
    generator[0] = seed
    return draw_mutation(float(mutate_rate), float(replace_rate), float(power), generator)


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
    nodes: Array,
    links: Array,
    inputs: int,
    outputs: int,
    feed_forward: bool,
    work: Array,
    generator: Array,
    seed: int,
) -> int:
    generator[0] = seed
    return propose_link(nodes, links, inputs, outputs, feed_forward, work, generator)
