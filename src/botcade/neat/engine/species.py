"""Which species go on, and how many children each gets."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, TypeVar

from botcade.neat.engine.ranking import Brood, Ranking
from botcade.neat.sections import ReproductionSection, StagnationSection

NO_RECORD = -sys.float_info.max


@dataclass(eq=False)
class SpeciesStats:
    """A species, as the engine keeps it."""

    key: int
    created: int
    last_improved: int
    leader: int = 0  # its representative's place in the pool
    size: int = 0
    record: float = NO_RECORD  # its best fitness so far
    fitness: float | None = None
    adjusted_fitness: float | None = None


Niche = SpeciesStats  # as botcade 0.1's pickles name it
S = TypeVar("S", bound=SpeciesStats)


class Stagnation:
    """Keeps the records by which species, and the population as a whole, count as improving."""

    record = (NO_RECORD, 0)  # the best fitness, and the generation that set it

    def survivors(
        self, species: list[S], ranking: Ranking, generation: int, given: StagnationSection
    ) -> list[S]:
        """The species that are not stagnant. Each must have its `fitness`."""
        _, _, _, bests, worsts = zip(*ranking.standings.values(), strict=True)
        margin = given.least_progress and given.least_progress * (max(bests) - min(worsts))
        for stats in species:
            if (stats.fitness or 0.0) > stats.record + margin:
                stats.record, stats.last_improved = stats.fitness or 0.0, generation
        if max(bests) > self.record[0] + margin:
            self.record = (max(bests), generation)
        is_stuck = 0 < given.restart_after <= generation - self.record[1]
        going = [
            stats
            for place, stats in enumerate([] if is_stuck else _fittest_first(species))
            if place < given.species_elitism
            or generation - stats.last_improved < given.max_stagnation
        ]
        if not going:
            self.record = (NO_RECORD, generation)
        return going

    def is_pruning(self, generation: int, given: StagnationSection) -> bool:
        """While fitness stands still, genomes grow and are pruned by turns, or they would bloat."""
        return given.prune_after > 0 and (generation - self.record[1]) // given.prune_after % 2 == 1


def _fittest_first(species: list[S]) -> list[S]:
    return sorted(species, key=lambda stats: stats.fitness or 0.0, reverse=True)


def with_room(species: list[S], total: int, given: ReproductionSection) -> list[S]:
    """The species that `total` genomes have room for, by key."""
    least = _smallest_brood(total, given)
    if len(species) * least >= total:
        # Their elites alone would fill the population, and nothing would ever change.
        species = _fittest_first(species)[: max(1, total // (least + 1))]
    return sorted(species, key=attrgetter("key"))


def _smallest_brood(total: int, given: ReproductionSection) -> int:
    return min(total, max(1, given.min_species_size, given.elitism))


def brood_sizes(
    adjusted_fitness: list[float], previous_sizes: list[int], pop_size: int, min_species_size: int
) -> list[int]:
    """Move each species half way from its size to its share of `pop_size`, which is their sum."""
    whole = sum(adjusted_fitness)
    per_share = pop_size / whole if whole > 1e-300 else 0.0
    pairs = zip(adjusted_fitness, previous_sizes, strict=True)
    wanted = [(max(min_species_size, share * per_share) + size) / 2 for share, size in pairs]
    return _deal(wanted, pop_size, min_species_size)


def _deal(wanted: list[Any], total: int, least: int) -> list[int]:
    """Everyone gets the least, and the rest goes by what they want beyond that."""
    scale = total / (sum(wanted) or 1)
    beyond = [max(1e-9, want * scale - least) for want in wanted]
    scale = max(0, total - least * len(wanted)) / sum(beyond)
    sizes, running, dealt = [], 0.0, 0
    for want in beyond:
        running += want * scale  # rounding the running total cannot drift
        sizes.append(least + round(running) - dealt)
        dealt = round(running)
    return sizes


def plan_broods(
    going: list[S],
    ranking: Ranking,
    total: int,
    given: ReproductionSection,
    share_out: Callable[..., list[int]] = brood_sizes,
) -> list[Brood]:
    """Set each species' adjusted fitness, and plan a brood of the size that this earns it."""
    standings = [ranking.standings[stats.key] for stats in going]
    _, members, means, bests, worsts = zip(*standings, strict=True)
    worst = min(worsts)
    spread = max(1.0, max(bests) - worst)
    shares = [max(0.0, mean - worst) / spread for mean in means]
    for stats, share in zip(going, shares, strict=True):
        stats.adjusted_fitness = share
    least = _smallest_brood(total, given)
    sizes = share_out(shares, list(members), total, least)
    if share_out is not brood_sizes:
        sizes = _deal(sizes, total, least)
    elitism, surviving = min(given.elitism, total - 1), given.survival_threshold
    return [
        (first, min(size, max(2, math.ceil(surviving * size))), min(elitism, size), children)
        for (first, size, *_), children in zip(standings, sizes, strict=True)
    ]
