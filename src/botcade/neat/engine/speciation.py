"""Sorting a generation into species."""

import math
from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np

from botcade.core.jit import inline, kernel
from botcade.core.types import Array
from botcade.neat.engine.binding import with_fixed_types
from botcade.neat.engine.distances import Measure, pool_distance
from botcade.neat.engine.genes import Pool
from botcade.neat.engine.ranking import Brood
from botcade.neat.engine.species import SpeciesStats

DISSOLVED = -1
THRESHOLD_STEP = 1.1  # by which the threshold moves towards a target number of species

S = TypeVar("S", bound=SpeciesStats)


def speciate(
    sort: Callable[..., int],
    going: list[S],
    spans: list[tuple[int, int]],
    size: int,
    threshold: float,
    target: int,
    new_species: Callable[[], S],
) -> tuple[list[S], Array]:
    """The species of `size` young genomes, and each genome's place in that list.

    `sort` is `sort_genomes` with its first four arguments given. Each species that is `going` on
    takes its next representative from its span of the young.
    """
    leaders, species_of = np.empty(size + len(going), np.int64), np.empty(size, np.int64)
    leaders[: len(going)] = [stats.leader for stats in going]
    candidates = np.array(spans, np.int64).reshape(len(going), 2)
    count = sort(candidates, float(threshold), 0 < target < len(going), leaders, species_of)

    species = going + [new_species() for _ in range(len(going), count)]
    members = np.bincount(species_of, minlength=count).tolist()
    for stats, leader, own in zip(species, leaders[:count].tolist(), members, strict=True):
        stats.leader, stats.size = leader, own
    species = [stats for stats in species if stats.leader != DISSOLVED]
    if len(species) < count:
        species_of = (np.cumsum(leaders[:count] != DISSOLVED) - 1)[species_of]
    return species, species_of


def brood_spans(broods: list[Brood]) -> list[tuple[int, int]]:
    """Where each brood's children lie among all of them."""
    return list(pairwise(accumulate([brood[3] for brood in broods], initial=0)))


def next_threshold(threshold: float, species: int, target: int) -> float:
    if not target or species == target:
        return threshold
    return max(1e-6, threshold * THRESHOLD_STEP ** (1 if species > target else -1))


@with_fixed_types
@kernel
def sort_pool(
    measure: Measure,
    old: Pool,
    young: Pool,
    candidates: Array,
    threshold: float,
    may_merge: bool,
    leaders: Array,
    species_of: Array,
) -> int:
    return sort_genomes(
        pool_distance, measure, old, young, candidates, threshold, may_merge, leaders, species_of
    )


@inline
def sort_genomes(
    distance: Any,
    measure: Any,
    old: Any,
    young: Any,
    candidates: Any,
    threshold: float,
    may_merge: bool,
    leaders: Any,
    species_of: Any,
) -> int:
    """Put each young genome with the nearest representative within `threshold`, or on its own.

    `distance` has the arguments of `pool_distance`; with one of the user's this runs uncompiled.
    Of old species s's `candidates[s]`, the one most like its representative old[leaders[s]] takes
    over. With `may_merge`, a species whose representative would fit an older one is DISSOLVED.
    Fills `leaders`, new species included, and `species_of`; returns how many leaders are in use.
    """
    count = len(candidates)
    for genome in range(len(species_of)):
        species_of[genome] = count  # no old species
    for species in range(count):
        before, leader, nearest = leaders[species], DISSOLVED, math.inf
        for genome in range(candidates[species][0], candidates[species][1]):
            if not _leads(genome, species_of, leaders, species):
                species_of[genome] = species
                if nearest > 0.0:
                    apart = distance(measure, old, before, young, genome, nearest)
                    if apart < nearest or leader == DISSOLVED:
                        nearest, leader = apart, genome
        if may_merge and leader != DISSOLVED:
            older = _nearest(distance, measure, young, leader, leaders, species, 0, threshold)
            leader = leader if older < 0 else DISSOLVED
        leaders[species] = leader

    for genome in range(len(species_of)):
        if not _leads(genome, species_of, leaders, count):
            home = species_of[genome]
            found = _nearest(distance, measure, young, genome, leaders, count, home, threshold)
            if found < 0:
                found, leaders[count] = count, genome
                count += 1
            species_of[genome] = found
    return count


@inline
def _leads(genome: int, species_of: Any, leaders: Any, count: int) -> bool:
    """Whether the genome represents one of the first `count` species."""
    return species_of[genome] < count and leaders[species_of[genome]] == genome


@inline
def _nearest(
    distance: Any,
    measure: Any,
    young: Any,
    genome: int,
    leaders: Any,
    count: int,
    home: int,
    threshold: float,
) -> int:
    """The nearest species within `threshold`, or -1. Trying `home` first cuts the others short."""
    found, nearest = -1, threshold
    for turn in range(count):
        species = home + turn - (count if home + turn >= count else 0)
        if leaders[species] != DISSOLVED:
            apart = distance(measure, young, leaders[species], young, genome, nearest)
            if apart < nearest:
                found, nearest = species, apart
    return found
