"""neat-python's Population, over the engine."""

import math
import random
from collections.abc import Callable, Sequence
from itertools import count, repeat
from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.files import PathLike
from botcade.core.types import Array
from botcade.neat.cohort import Cohort
from botcade.neat.config import Config
from botcade.neat.engine.breeding import ELITE
from botcade.neat.engine.evolution import Evolution
from botcade.neat.engine.genes import Pool, pool_of
from botcade.neat.genome import DefaultGenome
from botcade.neat.nn.batch import NetworkBatch, is_whole_cohort
from botcade.neat.reporting import BaseReporter, ReporterSet
from botcade.neat.reproduction import DefaultReproduction
from botcade.neat.species import DefaultSpeciesSet
from botcade.neat.task import Task, elite_changes
from botcade.neat.winners import load_genome

Founder = DefaultGenome | PathLike
_CRITERIA: dict[str, Any] = {"max": np.ndarray.max, "min": np.ndarray.min, "mean": np.ndarray.mean}


class CompleteExtinctionException(Exception):
    """Every species stagnated. The population's `best_genome` is still there."""


class Population:
    """Genomes that evolve.

    `seed`, or else the config's, seeds `random`, which in turn seeds evolution. `start_from` is a
    genome, a saved one's path or a list of them: the first generation is those and their mutants.
    """

    def __init__(
        self,
        config: Config,
        initial_state: tuple[dict[int, DefaultGenome], Any, int] | None = None,
        seed: int | None = None,
        start_from: Founder | Sequence[Founder] | None = None,
    ) -> None:
        given = config.parameters()
        if (seed := given.seed if seed is None else seed) is not None:
            random.seed(seed)
        self.config = config
        self.reporters = ReporterSet()
        self.evolution = Evolution(given, random.getrandbits(64), config.genome_config.functions)
        self.species = DefaultSpeciesSet(self)
        self.reproduction = DefaultReproduction(self)
        self.generation = 0
        self.fitness: Array = np.empty(0)  # of the last generation evaluated, in the engine's order
        self.best_genome: DefaultGenome | None = None
        self.task = Task()
        self.restored_task: Task | None = None
        self.inherited: Array = np.empty(0)  # each elite's last fitness, and NaN for the others
        if start_from is not None:
            founders: Sequence[Any] = (
                start_from if isinstance(start_from, list | tuple) else [start_from]
            )
            genomes = [
                one if isinstance(one, DefaultGenome) else load_genome(one) for one in founders
            ]
            self.evolution.spread(self._pool_of(genomes))
        self.follow_engine()
        if initial_state is not None:
            self.population, _, self.generation = initial_state
            self.take_changes()

    def add_reporter(self, reporter: BaseReporter) -> None:
        self.reporters.add(reporter)

    def remove_reporter(self, reporter: BaseReporter) -> None:
        self.reporters.remove(reporter)

    def follow_engine(self) -> None:
        """Take the engine's pool as this generation. Its genomes become objects on first use."""
        evolution, given = self.evolution, self.evolution.given
        self._cohort = Cohort(
            evolution.pool, given.num_inputs, given.num_outputs, evolution.functions
        )
        self._genomes: list[DefaultGenome] | None = None
        self._by_key: dict[int, DefaultGenome] | None = None
        self.species.refresh()

    @property
    def genomes(self) -> list[DefaultGenome]:
        """This generation, in the engine's order."""
        if self._genomes is None:
            keys = self.evolution.keys.tolist()
            self._genomes = list(map(DefaultGenome, keys, repeat(self._cohort), count()))
        return self._genomes

    @property
    def population(self) -> dict[int, DefaultGenome]:
        """This generation by key. Genomes may be put in or taken out between generations."""
        if self._by_key is None:
            self._by_key = dict(zip(self.evolution.keys.tolist(), self.genomes, strict=True))
        return self._by_key

    @population.setter
    def population(self, genomes: dict[int, DefaultGenome]) -> None:
        self._by_key = genomes

    def _pool_of(self, genomes: list[DefaultGenome]) -> Pool:
        if not genomes:
            raise InputError("a population needs at least one genome")
        return pool_of([genome.genes(self.config.genome_config) for genome in genomes])

    def take_changes(self) -> None:
        """Tell the engine what the program has done to the config, the members or their genes."""
        evolution, given = self.evolution, self.config.parameters()
        if given is not evolution.given:
            evolution.configure(given)
        evolution.generation = self.generation
        by_key, genomes = self._by_key, self._genomes
        if by_key is not None and list(by_key.values()) != genomes:
            genomes = list(by_key.values())
            evolution.adopt(self._pool_of(genomes), np.array(list(by_key), np.int64))
        elif genomes is not None and not is_whole_cohort(genomes, self._cohort):
            evolution.edit(self._pool_of(genomes))
        else:
            return
        self.follow_engine()
        self._genomes, self._by_key = genomes, by_key
        for place, genome in enumerate(genomes):
            genome._cohort, genome._place = self._cohort, place

    def scores(self) -> Array:
        """The fitness that the program gave each genome."""
        self.take_changes()
        values = [genome.fitness for genome in self.genomes]
        try:
            return self._checked(np.array(values, np.float64).reshape(len(values)))
        except (TypeError, ValueError):
            for genome in self.genomes:
                if genome.fitness is None:
                    raise RuntimeError(f"Fitness not assigned to genome {genome.key}") from None
            # A mix of numbers and one-element arrays, or an error worth seeing.
            return self._checked(
                np.array([np.asarray(value, np.float64).item() for value in values])
            )

    def _checked(self, fitness: Array) -> Array:
        # Infinities are allowed, and stand in the sums that follow as very large numbers.
        if not math.isfinite(fitness.sum()):
            if np.isnan(fitness).any():
                key = self.evolution.keys[np.isnan(fitness).argmax()]
                raise InputError(f"genome {key} has a fitness of NaN; give it a number")
            return fitness.clip(-1e300, 1e300)
        return fitness

    def breed(self, fitness: Array) -> None:
        evolution, parents, before = self.evolution, self._genomes, self.species.species
        ended = evolution.advance(fitness)
        for species in before.values():
            species.fitness_history.append(species.stats.fitness or 0.0)
        for stats in ended:
            self.reporters.species_stagnant(stats.key, before[stats.key])
        self.follow_engine()
        self.inherited = fitness[:0]
        if parents is not None and evolution.species:
            mothers, fathers = evolution.parents.T
            self.inherited = np.where(fathers == ELITE, fitness[mothers], np.nan)
            # An elite is a new object, so that the old one stays what it was, with the same extras.
            for place in np.flatnonzero(evolution.parents[:, 1] == ELITE).tolist():
                for name, value in parents[evolution.parents[place, 0]].extras().items():
                    setattr(self.genomes[place], name, value)

    def restart(self) -> None:
        self.evolution.configure(self.config.parameters())
        self.evolution.restart()
        self.follow_engine()

    def run(self, fitness_function: Callable[[Any, Config], Any], n: int | None = None) -> Any:
        """Evolve for `n` generations or up to the fitness threshold; returns the best genome.

        `fitness_function(genomes, config)` takes (key, genome) pairs and sets each `fitness`.
        """

        def evaluate() -> Array:
            fitness_function(list(self.population.items()), self.config)
            return self.scores()

        return self._evolve(fitness_function, evaluate, n)

    def run_batched(
        self, fitness_function: Callable[[NetworkBatch], Any], n: int | None = None
    ) -> Any:
        """Like `run`, but `fitness_function(networks)` returns every network's fitness."""

        def evaluate() -> Array:
            self.take_changes()
            networks = NetworkBatch(self._cohort, self.config)
            fitness = np.asarray(fitness_function(networks), np.float64)
            if fitness.shape != (len(networks),):
                raise InputError(
                    f"expected a fitness for each of {len(networks)} networks, not {fitness.shape}"
                )
            if self.reporters.reporters or self._genomes is not None:
                for genome, value in zip(self.genomes, fitness.tolist(), strict=True):
                    genome.fitness = value
            return self._checked(fitness)

        return self._evolve(fitness_function, evaluate, n)

    def _evolve(
        self, function: Callable[..., Any], evaluate: Callable[[], Array], generations: int | None
    ) -> Any:
        if self.restored_task or self.reporters.reporters:
            self.task = self.task.run_by(function)
        config, reporters = self.config, self.reporters
        if config.no_fitness_termination and generations is None:
            raise RuntimeError("with no_fitness_termination, say how many generations to run")
        for _ in count() if generations is None else range(generations):
            reporters.start_generation(self.generation)
            fitness = self.fitness = evaluate()
            self._compare_elites(fitness)
            best = self._best(fitness)
            if reporters.reporters:
                reporters.post_evaluate(config, self.population, self.species, best)
                if any(
                    not type(one).__module__.startswith(__package__) for one in reporters.reporters
                ):
                    fitness = self.scores()  # a program's own reporter may change anything
            if self.best_genome is None or best.fitness > self.best_genome.fitness:
                # A copy, so that evaluating this generation again cannot change it.
                self.best_genome = best.twin()
            given = self.evolution.given
            reached = _CRITERIA[given.fitness_criterion](fitness) >= min(
                given.fitness_threshold, 1e300
            )
            if reached and not given.no_fitness_termination:
                reporters.found_solution(config, self.generation, best)
                break
            self.breed(fitness)
            if self._genomes is not None:
                best.detach()  # it is the one that programs keep
            if not self.evolution.species:
                reporters.complete_extinction()
                self.restart()
                if not given.reset_on_extinction:
                    raise CompleteExtinctionException(
                        "every species stagnated; set reset_on_extinction"
                    )
            if reporters.reporters:
                reporters.end_generation(config, self.population, self.species)
            self.generation += 1
        if config.no_fitness_termination:
            reporters.found_solution(config, self.generation, self.best_genome)
        return self.best_genome

    def _compare_elites(self, fitness: Array) -> None:
        """A checkpoint's best genome stands only if the elites show that the task is the same."""
        if self.restored_task is None and not self.reporters.reporters:
            return
        changes = elite_changes(self.inherited, fitness)
        if self.restored_task and not self.task.explains(self.restored_task, changes):
            self.best_genome, self.task.noise = None, 0.0
        else:
            self.task.noise = float(changes.max(initial=self.task.noise))
        self.restored_task = None

    def _best(self, fitness: Array) -> DefaultGenome:
        place = int(fitness.argmax())
        if self._genomes is not None:
            return self._genomes[place]
        best = DefaultGenome(int(self.evolution.keys[place]), self._cohort, place)
        best.fitness = float(fitness[place])
        return best
