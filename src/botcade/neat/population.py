"""neat-python's Population: the loop of evaluating, reproducing and sorting into species."""

import random
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.files import PathLike
from botcade.core.types import Array
from botcade.neat.config import Config
from botcade.neat.config_items import checked
from botcade.neat.first_pickles import as_it_is_now
from botcade.neat.generation import Generation
from botcade.neat.genes import DefaultNodeGene
from botcade.neat.genome import DefaultGenome
from botcade.neat.indexer import Indexer
from botcade.neat.math_util import mean
from botcade.neat.nn.batch import NetworkBatch
from botcade.neat.overrides import SetsStateByName, Stock
from botcade.neat.packing import PackedGenome, compiling_together, packed
from botcade.neat.reporting import BaseReporter, ReporterSet
from botcade.neat.reproduction import DefaultReproduction
from botcade.neat.sections import NeatSection
from botcade.neat.species import DefaultSpeciesSet
from botcade.neat.stagnation import DefaultStagnation
from botcade.neat.task import Task, elite_changes
from botcade.neat.winners import load_genome

Founder = DefaultGenome | PathLike
_CRITERIA: dict[str, Any] = {"max": max, "min": min, "mean": mean}
_ON_ARRAYS: dict[Any, Any] = {max: np.ndarray.max, min: np.ndarray.min, mean: np.ndarray.mean}
# While these are ours, a generation passes between them without becoming objects.
_CREATE_NEW = Stock(DefaultReproduction, "create_new")
_REPRODUCE = Stock(DefaultReproduction, "reproduce")
_SPECIATE = Stock(DefaultSpeciesSet, "speciate")


class CompleteExtinctionException(Exception):
    """Every species stagnated. The population's `best_genome` is still there."""


class Population(SetsStateByName):
    """Genomes that evolve.

    `seed`, or else the config's, seeds `random`, which in turn seeds evolution. `start_from` is a
    genome, a saved one's path or a list of them: the first generation is those and their mutants.
    """

    best_genome: Any = None
    _members: Generation
    _own_criterion: Callable[[Any], Any] | None = None
    _restored_task: Task | None = None

    def __init__(
        self,
        config: Config,
        initial_state: tuple[dict[int, Any], Any, int] | None = None,
        seed: int | None = None,
        start_from: Founder | Sequence[Founder] | None = None,
    ) -> None:
        given = checked(config, NeatSection)
        if (seed := given.seed if seed is None else seed) is not None:
            random.seed(seed)
        self.config = config
        self.reporters = ReporterSet(self)
        stagnation = config.stagnation_type(config.stagnation_config, self.reporters)
        self.reproduction = config.reproduction_type(
            config.reproduction_config, self.reporters, stagnation
        )
        genomes, species, self.generation = initial_state or (None, None, 0)
        if species is None:
            species = config.species_set_type(config.species_set_config, self.reporters)
        self.species, species.reporters = species, self.reporters
        if genomes is None:
            self._members = self._founded() if start_from is None else self._spread(start_from)
            self._speciate()
        else:
            self.population = genomes
            self._follow_config()
            self._current()
            if hasattr(self.reproduction, "genome_indexer"):
                self.reproduction.genome_indexer = Indexer(self._members.keys.max().item() + 1)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(as_it_is_now(state, self) if "evolution" in state else state)

    @cached_property
    def _task(self) -> Task:
        return Task()

    def add_reporter(self, reporter: BaseReporter) -> None:
        self.reporters.add(reporter)

    def remove_reporter(self, reporter: BaseReporter) -> None:
        self.reporters.remove(reporter)

    @property
    def config(self) -> Config:
        return self._config

    @config.setter
    def config(self, config: Config) -> None:
        self._config = config
        if hasattr(self, "species"):
            self._follow_config()

    @property
    def population(self) -> dict[int, Any]:
        """This generation by key. Genomes that are put in or taken out join or leave species."""
        return self._members.by_key

    @population.setter
    def population(self, genomes: dict[int, Any]) -> None:
        self._members = Generation.of(genomes)

    @property
    def genomes(self) -> list[Any]:
        return list(self.population.values())

    @property
    def fitness_criterion(self) -> Callable[[Any], Any]:
        return self._own_criterion or _CRITERIA[checked(self.config, NeatSection).fitness_criterion]

    @fitness_criterion.setter
    def fitness_criterion(self, criterion: Callable[[Any], Any]) -> None:
        self._own_criterion = criterion

    def _founded(self) -> Generation:
        config = self.config
        arguments = config.genome_type, config.genome_config, checked(config, NeatSection).pop_size
        if _CREATE_NEW.in_object(self.reproduction):
            return self.reproduction._found(*arguments)
        return Generation.of(self.reproduction.create_new(*arguments))

    def _spread(self, start_from: Any) -> Generation:
        listed = start_from if isinstance(start_from, list | tuple) else [start_from]
        founders = [one if isinstance(one, PackedGenome) else load_genome(one) for one in listed]
        if not founders or not isinstance(self.reproduction, DefaultReproduction):
            raise InputError("start_from needs at least one genome, and DefaultReproduction")
        if self._has_usual_nodes():
            for founder in founders:
                packed(founder, self.config.genome_config)  # refuses one of another shape
        return self.reproduction._spread(self.config, founders)

    def _has_usual_nodes(self) -> bool:
        kind = getattr(self.config.genome_config, "node_gene_type", object)
        return issubclass(kind, DefaultNodeGene)

    def _reproduce(self, size: int, fitness: Any) -> None:
        arguments = self.config, self.species, size, self.generation
        if _REPRODUCE.in_object(self.reproduction):
            scored = self._members, None if isinstance(fitness, list) else fitness
            self._members = self.reproduction._reproduce(*arguments, scored)
        else:
            self.population = self.reproduction.reproduce(*arguments)

    def _speciate(self) -> None:
        if _SPECIATE.in_object(self.species):
            self.species._sort(self.config, self._members, self.generation)
        else:
            self.species.speciate(self.config, self.population, self.generation)

    def _follow_config(self) -> None:
        """Give our parts their sections again, in case `config` is now another."""
        stagnation = getattr(self.reproduction, "stagnation", None)
        for part, kind, name in (
            (self.species, DefaultSpeciesSet, "species_set_config"),
            (self.reproduction, DefaultReproduction, "reproduction_config"),
            (stagnation, DefaultStagnation, "stagnation_config"),
        ):
            if isinstance(part, kind):
                setattr(part, name, getattr(self.config, name))

    def _current(self) -> Generation:
        """This generation, with whatever the program has done to it."""
        members = self._members = self._members.current()
        if not len(members):
            raise InputError("a population needs at least one genome")
        if isinstance(self.species, DefaultSpeciesSet):
            self.species._follow(self.config, members, self.generation)
        return members

    def run(self, fitness_function: Callable[[Any, Config], Any], n: int | None = None) -> Any:
        """Evolve for `n` generations or up to the fitness threshold; returns the best genome.

        `fitness_function(genomes, config)` takes (key, genome) pairs and sets each `fitness`.
        """

        def evaluate(members: Generation) -> None:
            section, strangers = self.config.genome_config, []
            if members.cohort is None and self._has_usual_nodes():  # so that they compile together
                if issubclass(members.kind, PackedGenome):
                    members.try_to_pack(section)
                else:
                    strangers = members.genomes
            with compiling_together(strangers, section) if strangers else nullcontext():
                fitness_function(list(members.by_key.items()), self.config)

        return self._evolve(fitness_function, evaluate, n)

    def run_batched(
        self, fitness_function: Callable[[NetworkBatch], Any], n: int | None = None
    ) -> Any:
        """Like `run`, but `fitness_function(networks)` returns every network's fitness."""

        def evaluate(members: Generation) -> None:
            networks = NetworkBatch(members.pack(self.config.genome_config), self.config)
            fitness = np.array(fitness_function(networks), np.float64)
            if fitness.shape != (len(networks),):
                raise InputError(
                    f"expected a fitness for each of {len(networks)} networks, not {fitness.shape}"
                )
            members.give(fitness)

        return self._evolve(fitness_function, evaluate, n)

    def _evolve(
        self, function: Any, evaluate: Callable[[Generation], None], generations: int | None
    ) -> Any:
        reporters = self.reporters
        if self._restored_task or reporters.reporters:
            self._task = self._task.run_by(function)
        if self.config.no_fitness_termination and generations is None:
            raise RuntimeError("with no_fitness_termination, say how many generations to run")
        for _ in count() if generations is None else range(generations):
            reporters.start_generation(self.generation)
            best, fitness = self._evaluate(evaluate)
            if reporters.reporters:
                reporters.post_evaluate(self.config, self.population, self.species, best)
                if reporters.has_own():  # which may change anything
                    fitness = self._fitness(self._current())
            if self.best_genome is None or best.fitness > self.best_genome.fitness:
                # A copy, so that evaluating this generation again cannot change it.
                self.best_genome = best.twin() if isinstance(best, PackedGenome) else best
            given = checked(self.config, NeatSection)
            if not given.no_fitness_termination and self._reaches(fitness, given.fitness_threshold):
                reporters.found_solution(self.config, self.generation, best)
                break
            self._advance(given, fitness)
            if isinstance(best, PackedGenome) and self._members.has_objects:
                best.detach()  # it is the one that programs keep
            if reporters.reporters:
                reporters.end_generation(self.config, self.population, self.species)
            self.generation += 1
        if self.config.no_fitness_termination:
            reporters.found_solution(self.config, self.generation, self.best_genome)
        return self.best_genome

    def _evaluate(self, evaluate: Callable[[Generation], None]) -> tuple[Any, Any]:
        """The best genome, and everyone's fitness."""
        members = self._current()
        may_be_saved = self._restored_task or self.reporters.may_save()
        before = members.earlier_fitness() if may_be_saved else None
        evaluate(members)
        members = self._current()
        fitness = self._fitness(members)
        if before is not None:
            after = members.earlier_fitness() if isinstance(fitness, list) else fitness
            self._compare_elites(elite_changes(before, after))
        if isinstance(fitness, list):
            return members.genomes[max(range(len(fitness)), key=fitness.__getitem__)], fitness
        return members.genome(fitness.argmax().item()), fitness

    def _fitness(self, members: Generation) -> Any:
        return members.scores() if _REPRODUCE.in_object(self.reproduction) else members.fitnesses()

    def _reaches(self, fitness: Any, threshold: float) -> bool:
        criterion = self.fitness_criterion
        if not isinstance(fitness, list) and criterion in _ON_ARRAYS:
            return bool(_ON_ARRAYS[criterion](fitness) >= min(threshold, 1e300))
        return bool(criterion(list(fitness)) >= threshold)

    def _advance(self, given: NeatSection, fitness: Any) -> None:
        self._reproduce(given.pop_size, fitness)
        has_died_out = not self.species.species
        if has_died_out:
            self.reporters.complete_extinction()
            self._members = self._founded()
        self._speciate()
        if has_died_out and not given.reset_on_extinction:
            raise CompleteExtinctionException("every species stagnated; set reset_on_extinction")

    def _compare_elites(self, changes: Array) -> None:
        """A checkpoint's best genome stands only if the elites show that the task is the same."""
        if self._restored_task and not self._task.explains(self._restored_task, changes):
            self.best_genome, self._task.noise = None, 0.0
        else:
            self._task.noise = float(changes.max(initial=self._task.noise))
        self._restored_task = None
