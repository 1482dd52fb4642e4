"""Making the first generation, and each one after it."""

import random
from collections import deque
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from botcade.core.types import Array
from botcade.neat.cohort import Cohort, cohort_of
from botcade.neat.config_items import Component, checked
from botcade.neat.engine.attributes import Heredity, heredity
from botcade.neat.engine.breeding import ELITE, choose_parents, make_children, pruning
from botcade.neat.engine.evolution import free_node_key
from botcade.neat.engine.founding import found
from botcade.neat.engine.ranking import Brood, Ranking
from botcade.neat.engine.speciation import brood_spans
from botcade.neat.engine.species import Stagnation, brood_sizes, plan_broods, with_room
from botcade.neat.generation import Generation
from botcade.neat.genome import BREEDING, Plan, is_founded_in_arrays, suits_arrays
from botcade.neat.indexer import Indexer, take
from botcade.neat.innovation import InnovationTracker
from botcade.neat.overrides import SetsStateByName, Stock
from botcade.neat.packing import PackedGenome
from botcade.neat.sections import GenomeSection, ReproductionSection
from botcade.neat.species import DefaultSpeciesSet, census_of
from botcade.neat.stagnation import DefaultStagnation

MOST_UNREAD_ANCESTORS = 1_000_000  # so that a long run that never asks does not fill the memory
_UPDATE = Stock(DefaultStagnation, "update")


class DefaultReproduction(SetsStateByName, Component):
    SECTION = "DefaultReproduction"

    compute_spawn = staticmethod(brood_sizes)
    _next_node = 0

    def __init__(self, config: Any, reporters: Any, stagnation: Any) -> None:
        self.reproduction_config, self.reporters, self.stagnation = config, reporters, stagnation
        checked(config, ReproductionSection)

    # These are made on first use, since a subclass's `__init__` may not call ours.
    @cached_property
    def genome_indexer(self) -> Iterator[int]:
        return Indexer()

    @cached_property
    def innovation_tracker(self) -> InnovationTracker:
        return InnovationTracker()

    @cached_property
    def _generator(self) -> Array:
        return np.array([random.getrandbits(64)], np.uint64)

    @cached_property
    def _family(self) -> "_FamilyTree":
        return _FamilyTree()

    @property
    def ancestors(self) -> dict[Any, tuple[Any, ...]]:
        """Each genome's key -> its parents' keys."""
        return self._family.read()

    @ancestors.setter
    def ancestors(self, ancestors: dict[Any, tuple[Any, ...]]) -> None:
        self._family = _FamilyTree(ancestors)

    def create_new(self, genome_type: Any, genome_config: Any, num_genomes: int) -> dict[Any, Any]:
        return self._found(genome_type, genome_config, num_genomes).by_key

    def reproduce(
        self, config: Any, species: Any, pop_size: int, generation: int
    ) -> dict[Any, Any]:
        """The next generation, which is empty if every species has ended."""
        return self._reproduce(config, species, pop_size, generation).by_key

    def _progress(self) -> dict[str, Any]:
        """What a checkpoint must keep, for `_resume` to go on exactly."""
        is_ours = isinstance(self.stagnation, DefaultStagnation)
        return {
            "next_genome": getattr(self.genome_indexer, "upcoming", 1),
            "next_node": self._next_node,
            "random_state": int(self._generator[0]),
            "record": self.stagnation._records.record if is_ours else Stagnation.record,
        }

    def _resume(self, progress: dict[str, Any]) -> None:
        take(self.genome_indexer, 0, least=progress["next_genome"])
        self._next_node = progress["next_node"]
        self._generator = np.array([progress["random_state"]], np.uint64)
        if isinstance(self.stagnation, DefaultStagnation):
            self.stagnation._records.record = progress["record"]

    def _found(self, kind: Any, section: Any, size: int) -> Generation:
        section.innovation_tracker = self.innovation_tracker
        keys = take(self.genome_indexer, size)
        self._family.add(keys)
        if size and is_founded_in_arrays(kind, section):
            pool = found(checked(section, GenomeSection), section.rules(), size, self._generator)
            self._next_node = max(self._next_node, free_node_key(pool))
            return Generation(keys, cohort_of(pool, section), kind)
        genomes = {key: kind(key) for key in keys.tolist()}
        for genome in genomes.values():
            genome.configure_new(section)
        return Generation.of(genomes)

    def _spread(self, config: Any, founders: list[PackedGenome]) -> Generation:
        """These genomes, under new keys, and their mutated children."""
        count, size = len(founders), config.pop_size
        keys, twins = take(self.genome_indexer, count), [one.twin() for one in founders]
        for key, twin in zip(keys.tolist(), twins, strict=True):
            twin.key, twin.fitness = key, None
        self._family.add(keys)
        parents = Generation.of_lists(keys.tolist(), twins)
        in_order = Ranking(-np.arange(count), keys, np.zeros(count), [0])
        return self._breed(config, parents, in_order, [(0, count, min(count, size), size)])

    def _reproduce(
        self, config: Any, species_set: Any, total: int, generation: int, scored: Any = (None, None)
    ) -> Generation:
        """`scored` may be a Generation and its scores, to save reading them again."""
        config.genome_config.innovation_tracker = self.innovation_tracker
        self.innovation_tracker.reset_generation()
        given, stagnation = checked(self.reproduction_config, ReproductionSection), self.stagnation
        is_ours = _UPDATE.in_object(stagnation)
        verdicts = [] if is_ours else list(stagnation.update(species_set, generation))
        census = census_of(species_set)
        if not census.species:
            species_set.species = {}
            return Generation.of({})
        ranking = census.ranking(scored[1] if is_ours and scored[0] is census.members else None)
        if is_ours:
            verdicts = stagnation._judge(census.species, ranking, generation)
        going = [
            one for key, one, stagnant in verdicts if not stagnant and key in ranking.standings
        ]
        going = with_room(going, total, given)
        for key, species, _ in verdicts:
            if species not in going:
                self.reporters.species_stagnant(key, species)
        species_set.species = {species.key: species for species in going}
        if not going:
            return Generation.of({})

        broods = plan_broods(going, ranking, total, given, self.compute_spawn)
        if getattr(self.reporters, "reporters", True):
            mean = sum([species.adjusted_fitness for species in going]) / len(going)
            self.reporters.info(f"Average adjusted fitness: {mean:.3f}")
        prunes = isinstance(stagnation, DefaultStagnation) and stagnation._is_pruning(generation)
        young = self._breed(config, census.members, ranking, broods, prunes)
        for species in going:
            species.members = {}
        if isinstance(species_set, DefaultSpeciesSet):
            spans = dict(zip(species_set.species, brood_spans(broods), strict=True))
            species_set._broods = young, spans
        return young

    def _breed(
        self,
        config: Any,
        old: Generation,
        ranking: Ranking,
        broods: list[Brood],
        prunes: bool = False,
    ) -> Generation:
        kind, section = config.genome_type, config.genome_config
        size = sum([brood[3] for brood in broods])
        least = 0 if old.is_from_indexer else old.keys.max().item() + 1
        new_keys = take(self.genome_indexer, size, least)
        keys, parents = choose_parents(ranking, broods, new_keys, self._generator)
        self._family.add(new_keys, old.keys, parents)
        cohort = old.try_to_pack(section) if suits_arrays(kind, section) else None
        if cohort is None:
            return _breed_objects(kind, section, old, new_keys.tolist(), parents.tolist(), None)

        rules = section.rules()
        if prunes:
            rules = heredity(pruning(checked(section, GenomeSection)), section.functions)
        if not BREEDING.in_class(kind):
            self._next_node = max(self._next_node, section.next_node_key)
            crossed = self._children(section, cohort, parents, section.rules(mutating=False))
            each_alone = np.arange(len(parents)).repeat(2).reshape(-1, 2)
            mutated = self._children(section, crossed, each_alone, rules)
            plan = Plan(cohort, parents.tolist(), crossed, mutated, section.rules())
            return _breed_objects(kind, section, old, new_keys.tolist(), plan.parents, plan)

        young = Generation(keys, self._children(section, cohort, parents, rules), kind)
        young.is_from_indexer = True
        if old.has_objects:
            # An elite is a new object, so that the old one stays what it was, with the same extras.
            for place in (parents[:, 1] == ELITE).nonzero()[0].tolist():
                elite, before = young.genomes[place], old.genomes[parents[place, 0]]
                extras = before.extras() if isinstance(before, PackedGenome) else {}
                for name, value in (extras | {"key": elite.key, "fitness": before.fitness}).items():
                    setattr(elite, name, value)
        return young

    def _children(self, section: Any, old: Cohort, parents: Array, rules: Heredity) -> Cohort:
        unused = old.free_node_key or free_node_key(old.pool)
        next_node = max(self._next_node, section.least_node_key, unused)
        pool, self._next_node = make_children(old.pool, parents, rules, next_node, self._generator)
        section.next_node_key = max(section.next_node_key, self._next_node)
        young = cohort_of(pool, section)
        young.free_node_key = self._next_node
        return young


def _breed_objects(
    kind: Any,
    section: Any,
    old: Generation,
    keys: list[int],
    parents: list[list[int]],
    plan: Plan | None,
) -> Generation:
    young, genomes = {}, old.genomes
    for place, (key, (fitter, other)) in enumerate(zip(keys, parents, strict=True)):
        if other == ELITE:
            young[old.names[fitter]] = genomes[fitter]
            continue
        child = young[key] = kind(key)
        if plan:
            child._planned = plan, place
        child.configure_crossover(genomes[fitter], genomes[other], section)
        child.mutate(section)
        if plan:
            del child._planned
    return Generation.of(young)


class _FamilyTree:
    """Who came from whom, kept as arrays until a program asks."""

    def __init__(self, ancestors: dict[Any, tuple[Any, ...]] | None = None) -> None:
        self._ancestors = ancestors or {}
        self._is_held = ancestors is not None  # whether a program may be holding the dictionary
        self._unread: deque[tuple[Array, Any, Any]] = deque()

    def add(self, keys: Array, old_keys: Array | None = None, parents: Array | None = None) -> None:
        self._unread.append((keys, old_keys, parents))
        if self._is_held:
            self.read()
        elif (len(self._unread) - 1) * len(keys) > MOST_UNREAD_ANCESTORS:
            self._unread.popleft()

    def read(self) -> dict[Any, tuple[Any, ...]]:
        self._is_held = True
        while self._unread:
            keys, old_keys, parents = self._unread.popleft()
            if parents is None:
                self._ancestors |= dict.fromkeys(keys.tolist(), ())
            else:
                is_child = parents[:, 1] != ELITE
                pairs = map(tuple, old_keys[parents[is_child]].tolist())
                self._ancestors.update(zip(keys[is_child].tolist(), pairs, strict=True))
        return self._ancestors
