"""Which species go on, and how many children each gets."""

import math
import sys
from dataclasses import dataclass

from botcade.core.types import Array
from botcade.neat.sections import Parameters

NO_RECORD = -sys.float_info.max


@dataclass(slots=True, eq=False)
class SpeciesStats:
    """A species, as the engine keeps it."""

    key: int
    created: int
    last_improved: int
    leader: int  # its representative's place in the pool
    size: int = 0
    record: float = NO_RECORD  # its best fitness so far
    fitness: float | None = None
    adjusted_fitness: float | None = None


def species_fitness(kind: str, descending: Array, mean: float) -> float:
    last = len(descending) - 1
    if kind == "mean":
        return mean
    if kind == "median2":
        return float(descending[last // 2] + descending[(last + 1) // 2]) / 2
    return float(descending[{"max": 0, "min": last, "median": last // 2}[kind]])


def survivors(
    species: list[SpeciesStats], generation: int, given: Parameters
) -> list[SpeciesStats]:
    """The species that are not stagnant and that there is room for, the fittest first."""
    ranked = sorted(species, key=lambda stats: stats.fitness or 0.0, reverse=True)
    kept = [
        stats
        for place, stats in enumerate(ranked)
        if place < given.species_elitism or generation - stats.last_improved < given.max_stagnation
    ]
    least = smallest_brood(given)
    if len(kept) * least >= given.pop_size:
        # Their elites alone would fill the population, and nothing would ever change.
        del kept[max(1, given.pop_size // (least + 1)) :]
    return kept


def smallest_brood(given: Parameters) -> int:
    return min(given.pop_size, max(1, given.min_species_size, given.elitism))


def brood_sizes(species: list[SpeciesStats], given: Parameters) -> list[int]:
    """Move each species half way to its share of the adjusted fitness. The sum is `pop_size`."""
    least, total = smallest_brood(given), given.pop_size
    shares = [stats.adjusted_fitness or 0.0 for stats in species]
    per_share = total / sum(shares) if sum(shares) > 1e-300 else 0.0
    wanted = [
        (max(least, share * per_share) + stats.size) / 2
        for share, stats in zip(shares, species, strict=True)
    ]
    # Everyone gets the least. The rest is dealt in proportion to what they want beyond that, by
    # rounding the running total, which cannot drift.
    scale = total / sum(wanted)
    beyond = [max(1e-9, want * scale - least) for want in wanted]
    scale = (total - least * len(species)) / sum(beyond)
    sizes, running, dealt = [], 0.0, 0
    for want in beyond:
        running += want * scale
        sizes.append(least + round(running) - dealt)
        dealt = round(running)
    return sizes


def breeders(stats: SpeciesStats, given: Parameters) -> int:
    return min(stats.size, max(2, math.ceil(given.survival_threshold * stats.size)))
