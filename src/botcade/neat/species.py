"""A population's species, and sorting genomes into them."""

import math
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.neat.config_items import Component, checked
from botcade.neat.engine.distances import Measure
from botcade.neat.engine.ranking import Ranking
from botcade.neat.engine.speciation import next_threshold, sort_genomes, sort_pool, speciate
from botcade.neat.engine.species import SpeciesStats
from botcade.neat.generation import Generation
from botcade.neat.genome import is_compared_in_arrays
from botcade.neat.indexer import Indexer
from botcade.neat.overrides import SetsStateByName, Stock
from botcade.neat.packing import copied
from botcade.neat.sections import SpeciesSection

Tally = tuple[
    float, float, float
]  # of distances: their count, their total and that of their squares


class Census(NamedTuple):
    """Genome i of `members` is in `species[species_of[i]]`. No species is empty."""

    members: Generation
    species: list[Any]
    species_of: Array

    def ranking(self, scores: Array | None = None) -> Ranking:
        keys = [species.key for species in self.species]
        scores = self.members.scores() if scores is None else scores
        return Ranking(scores, self.members.keys, self.species_of, keys)

    def members_of(self, index: int) -> dict[Any, Any]:
        names, genomes = self.members.names, self.members.genomes
        places = np.flatnonzero(self.species_of == index).tolist()
        return {names[place]: genomes[place] for place in places}


class Species(SetsStateByName, SpeciesStats):
    """Until a program sets them, `members` and `representative` come from the last sorting."""

    _census: Census | None = None
    _index = 0  # in the census
    _members: dict[Any, Any] | None = None
    _representative: Any = None

    def __init__(self, key: int, generation: int) -> None:
        super().__init__(key, generation, generation)
        self.fitness_history: list[float] = []

    @property
    def members(self) -> dict[Any, Any]:
        if self._members is None:
            self._members = self._census.members_of(self._index) if self._census else {}
        return self._members

    @members.setter
    def members(self, members: dict[Any, Any]) -> None:
        self._members = members

    @property
    def representative(self) -> Any:
        if self._representative is None and self._census:
            return self._census.members.genomes[self.leader]
        return self._representative

    @representative.setter
    def representative(self, genome: Any) -> None:
        self._representative = genome

    def update(self, representative: Any, members: dict[Any, Any]) -> None:
        self.representative, self.members = representative, members

    def get_fitnesses(self) -> list[float]:
        return [genome.fitness for genome in self.members.values()]

    def is_as_counted(self, census: Census) -> bool:
        members = self._members
        return self._census is census and (
            members is None or members == census.members_of(self._index)
        )


USUAL_SPECIES = Stock(Species, "update", "get_fitnesses")


def size_of(species: Any) -> int:
    """`len(species.members)`, without making them."""
    is_lazy = isinstance(species, Species) and species._members is None
    return species.size if is_lazy else len(species.members)


def census_of(species_set: Any) -> Census:
    """Who is in each species of a set of any class, as they now stand."""
    listed, last = list(species_set.species.values()), vars(species_set).get("_census")
    if last and listed == last.species and all(species.is_as_counted(last) for species in listed):
        return last
    listed = [species for species in listed if species.members]
    names = [name for species in listed for name in species.members]
    genomes = [genome for species in listed for genome in species.members.values()]
    sizes = [len(species.members) for species in listed]
    return Census(Generation.of_lists(names, genomes), listed, np.arange(len(sizes)).repeat(sizes))


class GenomeDistanceCache:
    def __init__(self, config: Any) -> None:
        self.config = config
        self.distances: dict[tuple[Any, Any], float] = {}
        self.hits = self.misses = 0

    def __call__(self, genome0: Any, genome1: Any) -> float:
        pair = genome0.key, genome1.key
        if pair in self.distances:
            self.hits += 1
        else:
            self.misses += 1
            self.distances[pair] = self.distances[pair[::-1]] = genome0.distance(
                genome1, self.config
            )
        return self.distances[pair]


class DefaultSpeciesSet(SetsStateByName, Component):
    SECTION = "DefaultSpeciesSet"

    _census: Census | None = None  # from the last sorting
    _genome_to_species: dict[Any, int] | None = None
    # The generation that was just bred, and where in it each species' children are.
    _broods: tuple[Generation, dict[int, tuple[int, int]]] | None = None
    # The config's threshold, and where `target_species` has moved it to since.
    _thresholds = (math.nan, math.nan)

    def __init__(self, config: Any, reporters: Any) -> None:
        self.species_set_config, self.reporters = config, reporters
        self.species: dict[int, Any] = {}

    @cached_property
    def indexer(self) -> Iterator[int]:
        return Indexer(max(self.species, default=0) + 1)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if upcoming := state.get("_indexer_next_value"):  # in neat-python's pickles
            self.indexer = Indexer(upcoming)

    @property
    def genome_to_species(self) -> dict[Any, int]:
        if self._genome_to_species is None:
            self._genome_to_species = {}
            if self._census:
                members, species, species_of = self._census
                keys = [species[index].key for index in species_of.tolist()]
                self._genome_to_species = dict(zip(members.names, keys, strict=True))
        return self._genome_to_species

    @genome_to_species.setter
    def genome_to_species(self, keys: dict[Any, int]) -> None:
        self._genome_to_species = keys

    def get_species_id(self, individual_id: Any) -> int:
        if self._genome_to_species is None and self._census:
            members, species, species_of = self._census
            if individual_id in members.names:
                return species[species_of[members.names.index(individual_id)]].key
        return self.genome_to_species[individual_id]

    def get_species(self, individual_id: Any) -> Species:
        return self.species[self.get_species_id(individual_id)]

    def speciate(self, config: Any, population: dict[Any, Any], generation: int) -> None:
        """Sort these genomes into the species that there are, and into new ones."""
        bred = self._broods[0] if self._broods else None
        members = bred if bred and bred.matches(population) else Generation.of(population)
        self._sort(config, members, generation)

    def _threshold(self) -> float:
        given = checked(self.species_set_config, SpeciesSection)
        has_moved = given.target_species and self._thresholds[0] == given.compatibility_threshold
        return self._thresholds[1] if has_moved else given.compatibility_threshold

    def _sort(self, config: Any, members: Generation, generation: int) -> None:
        given, threshold = checked(self.species_set_config, SpeciesSection), self._threshold()
        going = [self.species[key] for key in sorted(self.species)]
        going = [one for one in going if vars(one).get("_census") or one.representative]
        spans = self._broods[1] if self._broods and self._broods[0] is members else {}
        is_heard = bool(getattr(self.reporters, "reporters", True)) and len(members) > 1
        sorter = _sorter(going, members, config.genome_config, is_heard)
        species, species_of = speciate(
            sorter.sort,
            going,
            [spans.get(one.key, (0, len(members))) for one in going],
            len(members),
            threshold,
            given.target_species,
            lambda: Species(self._new_key(), generation),
        )
        self._adopt(Census(members, species, species_of))
        moved = next_threshold(threshold, len(species), given.target_species)
        self._thresholds = given.compatibility_threshold, moved
        if is_heard:
            count, total, squares = sorter.tally()
            mean = total / max(1, count)
            stdev = math.sqrt(max(0.0, squares / max(1, count) - mean * mean))
            self.reporters.info(f"Mean genetic distance {mean:.3f}, standard deviation {stdev:.3f}")

    def _new_key(self) -> int:
        return next(key for key in self.indexer if key not in self.species)

    def _adopt(self, census: Census) -> None:
        self._census, self._genome_to_species, self._broods = census, None, None
        self.species = {species.key: species for species in census.species}
        for index, species in enumerate(census.species):
            if USUAL_SPECIES.in_object(species):
                species._census, species._index = census, index
                species._members = species._representative = None
            else:
                self._census, self._genome_to_species = None, self.genome_to_species
                species.update(census.members.genomes[species.leader], census.members_of(index))

    def _follow(self, config: Any, members: Generation, generation: int) -> None:
        """Take in genomes that a program has put in the population, and drop those it took out."""
        known = self._census.members if self._census else None
        if known is members or (known and known.matches(members.by_key)):
            return
        placed = {id(one) for species in self.species.values() for one in species.members.values()}
        present = set(map(id, members.genomes))
        if present < placed:
            for key, species in list(self.species.items()):
                if present.isdisjoint(map(id, species.members.values())):
                    del self.species[key]
        if present != placed:
            self.speciate(config, members.by_key, generation)


class _Sorter(NamedTuple):
    sort: Any  # as `engine.speciation.speciate` takes it
    tally: Any  # gives a Tally afterwards


def _sorter(going: list[Any], young: Generation, section: Any, tallying: bool) -> _Sorter:
    """In a kernel if the distance is ours. This sets each species' `leader` to suit."""
    kinds = {young.kind} if young.cohort else set(map(type, young.genomes))
    is_ours = len(young) and all(is_compared_in_arrays(kind, section) for kind in kinds)
    cohort = young.try_to_pack(section) if is_ours else None
    old = None
    if cohort and (census := _census_of_representatives(going)):
        # Copying a few representatives is quicker than checking many genomes for changes.
        last = census.members.cohort
        if last and len(last.touched) <= 2 * len(going):
            old = census.members.unchanged_cohort(section)
    if old is None:
        representatives = [species.representative for species in going]
        for place, species in enumerate(going):
            species.representative, species.leader = representatives[place], place
        try:
            old = copied(representatives, section) if cohort and going else cohort
        except (InputError, AttributeError):
            old = None
    if cohort and old:
        measure = Measure.of(section, tallying)
        return _Sorter(partial(sort_pool, measure, old.pool, cohort.pool), measure.tally.tolist)

    distances: list[float] = []

    def distance(section: Any, ones: Any, one: int, twos: Any, two: int, enough: float) -> float:
        distances.append(apart := ones[one].distance(twos[two], section))
        return apart

    def sort(candidates: Array, threshold: float, may_merge: bool, *results: Array) -> int:
        lists = [result.tolist() for result in results]  # which Python indexes much faster
        arguments = representatives, young.genomes, candidates.tolist(), threshold, may_merge
        count = sort_genomes(distance, section, *arguments, *lists)
        results[0][:], results[1][:] = lists
        return count

    return _Sorter(sort, lambda: (len(distances), sum(distances), np.dot(distances, distances)))


def _census_of_representatives(species: list[Any]) -> Census | None:
    """The census in which each species' `leader` is its representative, if there is one."""
    census = vars(species[0]).get("_census") if species else None
    for one in species:
        if (
            vars(one).get("_census") is not census
            or census is None
            or one._representative is not None
        ):
            return None
    return census
