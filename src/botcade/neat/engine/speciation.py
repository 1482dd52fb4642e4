"""How far apart genomes are, and sorting a generation into species by that."""

import math

import numpy as np

from botcade.core.jit import helper, inline, kernel
from botcade.core.types import Array
from botcade.neat.engine.genes import Pool, genes_of

DISSOLVED = -1
Genes = tuple[Array, Array]
Coefficients = tuple[float, float]  # for disjoint genes, and for differences in shared ones


@inline
def _per_gene(ones: int, twos: int, shared: int, difference: float, costs: Coefficients) -> float:
    return (costs[1] * difference + costs[0] * (ones + twos - 2 * shared)) / max(ones, twos, 1)


@inline
def _node_distance(ones: Array, twos: Array, costs: Coefficients) -> float:
    i = j = shared = 0
    difference = 0.0
    while i < len(ones) and j < len(twos):
        one, two = ones[np.uint64(i)], twos[np.uint64(j)]
        same = one["key"] == two["key"]
        apart = (
            abs(one["bias"] - two["bias"])
            + abs(one["response"] - two["response"])
            + abs(one["time_constant"] - two["time_constant"])
            + (
                (one["activation"] != two["activation"])
                + (one["aggregation"] != two["aggregation"])
            )
        )
        # Without branches, as which genes match is too irregular to predict.
        difference += apart * same
        shared += same
        i += one["key"] <= two["key"]
        j += two["key"] <= one["key"]
    return _per_gene(len(ones), len(twos), shared, difference, costs)


@inline
def _link_distance(ones: Array, twos: Array, costs: Coefficients) -> float:
    i = j = shared = 0
    difference = 0.0
    while i < len(ones) and j < len(twos):
        one, two = ones[np.uint64(i)], twos[np.uint64(j)]
        same = one["key"] == two["key"]
        difference += (
            abs(one["weight"] - two["weight"]) + (one["enabled"] ^ two["enabled"])
        ) * same
        shared += same
        i += one["key"] <= two["key"]
        j += two["key"] <= one["key"]
    return _per_gene(len(ones), len(twos), shared, difference, costs)


@helper
def _distance(one: Genes, two: Genes, costs: Coefficients, enough: float) -> float:
    """neat-python's compatibility distance, or any value from `enough` up if it is that far."""
    total = _node_distance(one[0], two[0], costs)
    return total if total >= enough else total + _link_distance(one[1], two[1], costs)


@kernel
def distance(one: Genes, two: Genes, costs: Coefficients) -> float:
    return _distance(one, two, costs, math.inf)


@kernel
def speciate(
    old: Pool,
    young: Pool,
    brood_starts: Array,
    costs: Coefficients,
    threshold: float,
    may_merge: bool,
    leaders: Array,
    species_of: Array,
) -> int:
    """Put each young genome with the nearest representative within `threshold`, or on its own.

    The children of old species s are young[brood_starts[s]:brood_starts[s + 1]], and the one
    most like its representative old[leaders[s]] takes over from it. With `may_merge`, a species
    whose representative would fit an older one is DISSOLVED. Fills `leaders`, new species
    included, and `species_of`; returns how many of `leaders` are in use.
    """
    count = len(brood_starts) - 1
    for genome in range(len(species_of)):
        species_of[genome] = count  # no old species
    for species in range(count):
        before = genes_of(old, leaders[species])
        leaders[species] = brood_starts[species]
        nearest = math.inf
        for genome in range(brood_starts[species], brood_starts[species + 1]):
            species_of[genome] = species
            if nearest > 0.0:
                apart = _distance(before, genes_of(young, genome), costs, nearest)
                if apart < nearest:
                    nearest, leaders[species] = apart, genome
        if may_merge:
            genes = genes_of(young, leaders[species])
            if _nearest_leader(young, genes, leaders[:species], 0, costs, threshold) >= 0:
                leaders[species] = DISSOLVED

    for genome in range(len(species_of)):
        home = species_of[genome]
        if home < count and leaders[home] == genome:
            continue
        found = _nearest_leader(
            young, genes_of(young, genome), leaders[:count], home, costs, threshold
        )
        if found < 0:
            found, leaders[count] = count, genome
            count += 1
        species_of[genome] = found
    return count


@helper
def _nearest_leader(
    pool: Pool, genes: Genes, leaders: Array, home: int, costs: Coefficients, threshold: float
) -> int:
    """The nearest species within `threshold`, or -1. Trying `home` first cuts the others short."""
    found, nearest = -1, threshold
    for turn in range(len(leaders)):
        species = home + turn - (len(leaders) if home + turn >= len(leaders) else 0)
        if leaders[species] != DISSOLVED:
            apart = _distance(genes_of(pool, leaders[species]), genes, costs, nearest)
            if apart < nearest:
                found, nearest = species, apart
    return found
