"""A population, and the step from one generation to the next."""

import dataclasses
from functools import partial
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import AliasChoices, Field

from botcade.core.documents import Model, validate
from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.neat.activations import ActivationFunctionSet
from botcade.neat.aggregations import AggregationFunctionSet
from botcade.neat.engine.attributes import heredity
from botcade.neat.engine.breeding import ELITE, choose_parents, make_children, pruning
from botcade.neat.engine.distances import Measure
from botcade.neat.engine.founding import found
from botcade.neat.engine.genes import Pool, pool_fault
from botcade.neat.engine.ranking import Ranking
from botcade.neat.engine.speciation import brood_spans, next_threshold, sort_pool, speciate
from botcade.neat.engine.species import SpeciesStats, Stagnation, plan_broods, with_room
from botcade.neat.functions import FunctionSet
from botcade.neat.sections import Parameters

Functions = tuple[FunctionSet, FunctionSet]

_Counter = Annotated[int, Field(ge=0, lt=2**62)]


class Progress(Model):
    """An evolution's state apart from its arrays."""

    generation: _Counter
    next_genome: _Counter
    next_node: _Counter
    next_species: _Counter
    threshold: float
    record: tuple[float, int]
    random_state: Annotated[int, Field(ge=0, lt=2**64)]
    species: list[SpeciesStats] = Field(validation_alias=AliasChoices("species", "niches"))


class Snapshot(NamedTuple):
    """All that an evolution needs to go on exactly."""

    progress: Progress
    pool: Pool
    keys: Array
    species_of: Array

    def dump(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """As JSON values and arrays."""
        fields = [field.name for field in dataclasses.fields(SpeciesStats)]
        species = [{name: getattr(one, name) for name in fields} for one in self.progress.species]
        arrays = self.pool._asdict() | {"keys": self.keys, "species_of": self.species_of}
        return dict(self.progress) | {"species": species}, arrays

    @classmethod
    def load(
        cls, values: Any, arrays: dict[str, Array], given: Any, functions: Functions, source: str
    ) -> "Snapshot":
        """From what `dump` gave, checked against the genome section `given`."""
        progress = validate(Progress, values, source)
        try:
            pool = Pool(*(arrays[name] for name in Pool._fields))
            keys, species_of = (arrays[name].astype(np.int64) for name in ("keys", "species_of"))
            fault = pool_fault(pool, given.num_inputs, given.num_outputs)
            sizes = [stats.size for stats in progress.species]
            if fault is None and not (
                keys.shape == species_of.shape == (len(pool.node_starts) - 1,)
                and len(np.unique(keys)) == len(keys)
                and len({stats.key for stats in progress.species}) == len(sizes)
                and min(sizes) > 0
                and species_of.max() < len(sizes)
                and np.bincount(species_of).tolist() == sizes
                and all(0 <= stats.leader < len(keys) for stats in progress.species)
                and pool.nodes["activation"].max() < len(functions[0].names)
                and pool.nodes["aggregation"].max() < len(functions[1].names)
            ):
                fault = "its genomes and species do not fit together"
        except (KeyError, ValueError, TypeError):
            fault = "an array is missing or of the wrong type"
        if fault:
            raise InputError(f"{source}: damaged: {fault}")
        progress.next_node = max(progress.next_node, free_node_key(pool))
        return cls(progress, pool, keys, species_of)


def built_in_functions() -> Functions:
    return ActivationFunctionSet(), AggregationFunctionSet()


def free_node_key(pool: Pool) -> int:
    return int(pool.nodes["key"].max()) + 1


class Evolution:
    """Genomes in `pool`, named by `keys`, each in the species `species[species_of[genome]]`.

    A pool is never changed once made, so whoever holds an earlier one keeps what it was.
    neat-python's interface takes the same steps, shared out among the classes that it names.
    """

    species: list[SpeciesStats]
    species_of: Array

    def __init__(self, given: Parameters, seed: int) -> None:
        self.given, self.functions = given, built_in_functions()
        self.generation, self.threshold = 0, given.compatibility_threshold
        self._rules = heredity(given, self.functions)
        self._stagnation = Stagnation()
        self._generator = np.array([seed], np.uint64)
        self._next_genome = self._next_species = 1
        self._next_node = 0
        self.restart()

    def restart(self) -> None:
        """Replace everyone with new random genomes, as after an extinction."""
        size = self.given.pop_size
        self.pool = found(self.given, self._rules, size, self._generator)
        self._next_node = max(self._next_node, free_node_key(self.pool))
        self.keys, self.parents = self._new_keys(size), np.full((size, 2), ELITE)
        self._speciate(self.pool, [], [])

    def advance(self, fitness: Array) -> list[SpeciesStats]:
        """Breed the next generation from finite `fitness[genome]`. Returns the species that ended.

        If all of them end, the pool stays as it was and `species` is empty: call `restart`.
        """
        given, species = self.given, self.species
        ranking = Ranking(fitness, self.keys, self.species_of, [stats.key for stats in species])
        for stats in species:
            stats.fitness = ranking.species_fitness(stats.key, given.species_fitness_func)
        going = self._stagnation.survivors(species, ranking, self.generation, given)
        going = with_room(going, given.pop_size, given)
        if going:
            broods = plan_broods(going, ranking, given.pop_size, given)
            new_keys = self._new_keys(sum([brood[3] for brood in broods]))
            self.keys, self.parents = choose_parents(ranking, broods, new_keys, self._generator)
            prunes = self._stagnation.is_pruning(self.generation, given)
            rules = heredity(pruning(given), self.functions) if prunes else self._rules
            young, self._next_node = make_children(
                self.pool, self.parents, rules, self._next_node, self._generator
            )
            self._speciate(young, going, brood_spans(broods))
        else:
            self.species = []
        self.generation += 1
        return [stats for stats in species if stats not in going]

    def _new_keys(self, count: int) -> Array:
        self._next_genome += count
        return np.arange(self._next_genome - count, self._next_genome)

    def _new_species(self) -> SpeciesStats:
        self._next_species += 1
        return SpeciesStats(self._next_species - 1, self.generation, self.generation)

    def _speciate(
        self, young: Pool, going: list[SpeciesStats], spans: list[tuple[int, int]]
    ) -> None:
        sort = partial(sort_pool, Measure.of(self.given), self.pool, young)
        target = self.given.target_species
        self.species, self.species_of = speciate(
            sort, going, spans, len(self.keys), self.threshold, target, self._new_species
        )
        self.pool, self.threshold = young, next_threshold(self.threshold, len(self.species), target)

    def snapshot(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """JSON values and arrays from which `restore` goes on exactly."""
        progress = Progress.model_construct(
            generation=self.generation,
            next_genome=self._next_genome,
            next_node=self._next_node,
            next_species=self._next_species,
            threshold=self.threshold,
            record=self._stagnation.record,
            random_state=int(self._generator[0]),
            species=self.species,
        )
        return Snapshot(progress, self.pool, self.keys, self.species_of).dump()

    def restore(self, values: Any, arrays: dict[str, Array], source: str) -> Self:
        progress, self.pool, self.keys, self.species_of = Snapshot.load(
            values, arrays, self.given, self.functions, source
        )
        self.generation, self.threshold = progress.generation, progress.threshold
        self._next_genome, self._next_species = progress.next_genome, progress.next_species
        self._next_node, self._generator[0] = progress.next_node, progress.random_state
        self._stagnation.record, self.species = progress.record, progress.species
        self.parents = np.full((len(self.keys), 2), ELITE)
        return self
