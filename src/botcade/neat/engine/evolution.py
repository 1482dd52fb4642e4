"""A population, and the step from one generation to the next."""

import dataclasses
from itertools import accumulate
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AliasChoices, Field

from botcade.core.documents import Model, validate
from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.neat.engine.attributes import Heredity, heredity
from botcade.neat.engine.breeding import ELITE, choose_parents, make_children
from botcade.neat.engine.founding import found
from botcade.neat.engine.genes import MAX_NODE_KEY, Pool, pool_fault
from botcade.neat.engine.speciation import DISSOLVED, speciate
from botcade.neat.engine.species import (
    NO_RECORD,
    SpeciesStats,
    breeders,
    brood_sizes,
    species_fitness,
    survivors,
)
from botcade.neat.engine.structure import new_innovations
from botcade.neat.functions import FunctionSet
from botcade.neat.sections import Parameters

Functions = tuple[FunctionSet, FunctionSet]
THRESHOLD_STEP = 1.1  # by which the threshold moves towards a target number of species

_Counter = Annotated[int, Field(ge=0, lt=2**62)]


class _Progress(Model):
    """An evolution's state apart from its arrays."""

    generation: _Counter
    next_genome: _Counter
    next_node: _Counter
    next_species: _Counter
    threshold: float
    record: tuple[float, int]
    random_state: Annotated[int, Field(ge=0, lt=2**64)]
    species: list[SpeciesStats] = Field(validation_alias=AliasChoices("species", "niches"))


def built_in_functions() -> Functions:
    return FunctionSet("activation"), FunctionSet("aggregation")


class Evolution:
    """Genomes in `pool`, named by `keys`, each in the species `species[species_of[genome]]`.

    A pool is never changed once made, so whoever holds an earlier one keeps what it was.
    """

    def __init__(self, given: Parameters, seed: int, functions: Functions | None = None) -> None:
        self.functions = functions or built_in_functions()
        self.generation = 0
        self._generator = np.array([seed], np.uint64)
        self._next_genome = self._next_species = 1
        self._next_node = 0
        self.configure(given)
        self.restart()

    def configure(self, given: Parameters) -> None:
        """Use these parameters from now on."""
        before = getattr(self, "given", None)
        if before is not None and (before.num_inputs, before.num_outputs) != (
            given.num_inputs,
            given.num_outputs,
        ):
            raise InputError("num_inputs and num_outputs cannot change once a population exists")
        if before is None or before.compatibility_threshold != given.compatibility_threshold:
            self.threshold = given.compatibility_threshold
        self.given = given
        self._rules = heredity(given, self.functions)

    def restart(self) -> None:
        """Replace everyone with new random genomes, as after an extinction."""
        seed = int(np.random.default_rng(self._generator).integers(2**63))
        self._generator[0] = seed ^ 1
        pool = found(self.given, self._rules, self.given.pop_size, seed)
        self.adopt(pool)

    def adopt(self, pool: Pool, keys: Array | None = None) -> None:
        """Replace everyone with the genomes of a checked pool, in new species."""
        size = len(pool.node_starts) - 1
        self.keys = self._new_keys(size) if keys is None else keys
        self._next_genome = max(self._next_genome, int(self.keys.max()) + 1)
        self.parents = np.full((size, 2), ELITE)
        self.species: list[SpeciesStats] = []
        self._record = (NO_RECORD, self.generation)  # the best fitness, and when it was set
        self.edit(pool)
        self._speciate(pool, [], [])

    def edit(self, pool: Pool) -> None:
        """Take a checked pool of the same genomes, some of whose genes were changed."""
        self.pool = pool
        self._next_node = max(self._next_node, int(pool.nodes["key"].max()) + 1)

    def spread(self, founders: Pool) -> None:
        """Replace everyone with the genomes of a checked pool and their mutated children."""
        count = len(founders.node_starts) - 1
        self.edit(founders)
        size = self.given.pop_size
        self.adopt(self._breed(np.arange(count), [(0, count, min(count, size), size)])[0])

    def advance(self, fitness: Array) -> list[SpeciesStats]:
        """Breed the next generation from finite `fitness[genome]`. Returns the species that ended.

        If all of them end, the pool stays as it was and `species` is empty: call `restart`.
        """
        given, species = self.given, self.species
        # Among equals the newer comes first, so that a population can drift across a plateau.
        ranked = np.lexsort((-self.keys, -fitness, self.species_of))
        scores = fitness[ranked]
        firsts = [0, *accumulate(stats.size for stats in species)]
        totals = np.add.reduceat(scores, firsts[:-1]).tolist()
        margin = given.least_progress and given.least_progress * float(scores.max() - scores.min())
        rows = {}
        for stats, first, total in zip(species, firsts, totals, strict=False):
            own, mean = scores[first : first + stats.size], total / stats.size
            rows[stats.key] = (first, mean, float(own[0]), float(own[-1]))
            stats.fitness = species_fitness(given.species_fitness_func, own, mean)
            if stats.fitness > stats.record + margin:
                stats.record, stats.last_improved = stats.fitness, self.generation

        if (best := max(row[2] for row in rows.values())) > self._record[0] + margin:
            self._record = (best, self.generation)
        stuck = 0 < given.restart_after <= self.generation - self._record[1]
        going = [] if stuck else survivors(species, self.generation, given)
        going.sort(key=lambda stats: stats.key)
        ended = (
            [stats for stats in species if stats.key not in {kept.key for kept in going}]
            if len(going) < len(species)
            else []
        )
        if not going:
            self.species = []
            self.generation += 1
            return ended

        starts, means, bests, worsts = zip(*(rows[stats.key] for stats in going), strict=True)
        worst = min(worsts)
        spread = max(1.0, max(bests) - worst)
        for stats, mean in zip(going, means, strict=True):
            stats.adjusted_fitness = max(0.0, mean - worst) / spread
        sizes = brood_sizes(going, given)
        elitism = min(given.elitism, given.pop_size - 1)
        broods = [
            (start, breeders(stats, given), min(elitism, stats.size), size)
            for stats, start, size in zip(going, starts, sizes, strict=True)
        ]
        young, parents = self._breed(ranked, broods)
        is_elite = parents[:, 1] == ELITE
        self.keys = np.where(is_elite, self.keys[parents[:, 0]], self._new_keys(len(parents)))
        self.parents = parents
        self._speciate(young, going, sizes)
        self.generation += 1
        return ended

    def _new_keys(self, count: int) -> Array:
        self._next_genome += count
        return np.arange(self._next_genome - count, self._next_genome)

    def _breed(self, ranked: Array, broods: list[tuple[int, int, int, int]]) -> tuple[Pool, Array]:
        if self._next_node + self.given.pop_size > MAX_NODE_KEY:
            raise InputError(f"node keys have run out: they must stay below {MAX_NODE_KEY:,}")
        innovations = new_innovations(self.given.pop_size, self._next_node)
        parents = np.empty((self.given.pop_size, 2), np.int64)
        choose_parents(ranked, np.array(broods), self._generator, parents)
        young = make_children(self.pool, parents, self._rules_now(), innovations, self._generator)
        self._next_node = int(innovations.next_node[0])
        return young, parents

    def _rules_now(self) -> Heredity:
        """While fitness stands still, genomes grow and are pruned by turns, or they would bloat."""
        given, stalled = self.given, self.generation - self._record[1]
        if not given.prune_after or stalled // given.prune_after % 2 == 0:
            return self._rules
        pruning = {
            "node_add_prob": 0,
            "conn_add_prob": 0,
            "node_delete_prob": min(1, given.node_add_prob + given.node_delete_prob),
            "conn_delete_prob": min(1, given.conn_add_prob + given.conn_delete_prob),
        }
        return heredity(given.model_copy(update=pruning), self.functions)

    def _speciate(self, young: Pool, going: list[SpeciesStats], sizes: list[int]) -> None:
        given = self.given
        leaders = np.empty(len(self.keys) + len(going), np.int64)
        leaders[: len(going)] = [stats.leader for stats in going]
        species_of = np.empty(len(self.keys), np.int64)
        costs = (given.compatibility_disjoint_coefficient, given.compatibility_weight_coefficient)
        may_merge = 0 < given.target_species < len(going)
        starts = np.array([0, *accumulate(sizes)])
        count = speciate(
            self.pool, young, starts, costs, self.threshold, may_merge, leaders, species_of
        )

        for _ in range(len(going), count):
            going.append(SpeciesStats(self._next_species, self.generation, self.generation, 0))
            self._next_species += 1
        members = np.bincount(species_of, minlength=count).tolist()
        for stats, leader, size in zip(going, leaders[:count].tolist(), members, strict=True):
            stats.leader, stats.size = leader, size
        self.species = [stats for stats in going if stats.leader != DISSOLVED]
        if len(self.species) < count:
            species_of = (np.cumsum(leaders[:count] != DISSOLVED) - 1)[species_of]
        self.pool, self.species_of = young, species_of
        if given.target_species and len(self.species) != given.target_species:
            too_many = len(self.species) > given.target_species
            self.threshold = max(1e-6, self.threshold * THRESHOLD_STEP ** (1 if too_many else -1))

    def snapshot(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """JSON values and arrays from which `restore` goes on exactly."""
        progress = {
            "generation": self.generation,
            "next_genome": self._next_genome,
            "next_node": self._next_node,
            "next_species": self._next_species,
            "threshold": self.threshold,
            "record": self._record,
            "random_state": int(self._generator[0]),
            "species": [dataclasses.asdict(stats) for stats in self.species],
        }
        return progress, self.pool._asdict() | {"keys": self.keys, "species_of": self.species_of}

    def restore(self, values: Any, arrays: dict[str, Array], source: str) -> Self:
        progress = validate(_Progress, values, source)
        try:
            pool = Pool(*(arrays[name] for name in Pool._fields))
            keys, species_of = (arrays[name].astype(np.int64) for name in ("keys", "species_of"))
            fault = pool_fault(pool, self.given.num_inputs, self.given.num_outputs)
            sizes = [stats.size for stats in progress.species]
            if fault is None and not (
                keys.shape == species_of.shape == (len(pool.node_starts) - 1,)
                and min(sizes) > 0
                and species_of.max() < len(sizes)
                and np.bincount(species_of).tolist() == sizes
                and all(0 <= stats.leader < len(keys) for stats in progress.species)
                and pool.nodes["activation"].max() < len(self.functions[0].names)
                and pool.nodes["aggregation"].max() < len(self.functions[1].names)
            ):
                fault = "its genomes and species do not fit together"
        except (KeyError, ValueError, TypeError):
            fault = "an array is missing or of the wrong type"
        if fault:
            raise InputError(f"{source}: damaged: {fault}")
        self.generation, self.threshold = progress.generation, progress.threshold
        self._next_genome, self._next_species = progress.next_genome, progress.next_species
        self._next_node, self._generator[0] = progress.next_node, progress.random_state
        self._record = progress.record
        self.keys, self.species_of, self.species = keys, species_of, progress.species
        self.parents = np.full((len(keys), 2), ELITE)
        self.edit(pool)
        return self
