"""Reporters: objects that a population tells about each generation."""

import time
from statistics import fmean
from typing import Any

import numpy as np

from botcade.neat.species import size_of

_ONLY_READING = frozenset(("StdOutReporter", "StatisticsReporter"))


class BaseReporter:
    """Override the events that you care about."""

    def start_generation(self, generation: int) -> None:
        pass

    def post_evaluate(self, config: Any, population: Any, species: Any, best_genome: Any) -> None:
        pass

    def post_reproduction(self, config: Any, population: Any, species: Any) -> None:
        pass

    def end_generation(self, config: Any, population: Any, species_set: Any) -> None:
        pass

    def complete_extinction(self) -> None:
        pass

    def found_solution(self, config: Any, generation: int, best: Any) -> None:
        pass

    def species_stagnant(self, sid: int, species: Any) -> None:
        pass

    def info(self, msg: str) -> None:
        pass


class ReporterSet:
    """Passes each event on to all its reporters."""

    population: Any = None  # whose reporters these are

    def __init__(self, population: Any = None) -> None:
        self.reporters: list[BaseReporter] = []
        self.population = population

    def has_own(self) -> bool:
        """Whether any is of a program's own class."""
        return any(not type(one).__module__.startswith("botcade.") for one in self.reporters)

    def may_save(self) -> bool:
        """Whether any might write a checkpoint."""
        return not _ONLY_READING.issuperset([type(one).__name__ for one in self.reporters])

    def add(self, reporter: BaseReporter) -> None:
        self.reporters.append(reporter)

    def remove(self, reporter: BaseReporter) -> None:
        self.reporters.remove(reporter)

    def start_generation(self, gen: int) -> None:
        for reporter in self.reporters:
            reporter.start_generation(gen)

    def post_evaluate(self, config: Any, population: Any, species: Any, best_genome: Any) -> None:
        for reporter in self.reporters:
            reporter.post_evaluate(config, population, species, best_genome)

    def post_reproduction(self, config: Any, population: Any, species: Any) -> None:
        for reporter in self.reporters:
            reporter.post_reproduction(config, population, species)

    def end_generation(self, config: Any, population: Any, species_set: Any) -> None:
        for reporter in self.reporters:
            reporter.end_generation(config, population, species_set)

    def complete_extinction(self) -> None:
        for reporter in self.reporters:
            reporter.complete_extinction()

    def found_solution(self, config: Any, generation: int, best: Any) -> None:
        for reporter in self.reporters:
            reporter.found_solution(config, generation, best)

    def species_stagnant(self, sid: int, species: Any) -> None:
        for reporter in self.reporters:
            reporter.species_stagnant(sid, species)

    def info(self, msg: str) -> None:
        for reporter in self.reporters:
            reporter.info(msg)


def _number(fitness: Any) -> float:
    return fitness.item() if type(fitness) is np.ndarray else float(fitness)


class StdOutReporter(BaseReporter):
    """Prints each generation's fitness and species."""

    def __init__(self, show_species_detail: bool = True) -> None:
        self.show_species_detail = show_species_detail
        self.generation = 0
        self.generation_start_time = time.time()
        self.generation_times: list[float] = []
        self.num_extinctions = 0

    def start_generation(self, generation: int) -> None:
        self.generation, self.generation_start_time = generation, time.time()
        print(f"\n ****** Running generation {generation} ****** \n")

    def post_evaluate(self, config: Any, population: Any, species: Any, best_genome: Any) -> None:
        values = [genome.fitness for genome in population.values()]
        try:
            fitness = np.fromiter(values, np.float64, len(values))
        except (TypeError, ValueError):
            fitness = np.array([_number(value) for value in values])
        with np.errstate(all="ignore"):
            mean = fitness.sum() / len(fitness)
            spread = fitness - mean
            stdev = (spread @ spread / len(fitness)) ** 0.5
        try:
            home = species.get_species_id(best_genome.key)
        except KeyError:  # the program has ended its species, or filed it under another key
            home = "--"
        print(
            f"Population's average fitness: {mean:.5f} stdev: {stdev:.5f}\n"
            f"Best fitness: {_number(best_genome.fitness):.5f} - size: {best_genome.size()} - "
            f"species {home} - id {best_genome.key}"
        )

    def end_generation(self, config: Any, population: Any, species_set: Any) -> None:
        species = [species_set.species[key] for key in sorted(species_set.species)]
        lines = [f"Population of {len(population)} members in {len(species)} species"]
        if self.show_species_detail:
            lines.append("    ID   age  size   fitness   adj fit  stag")
            for stats in species:
                fitness = "--" if stats.fitness is None else f"{stats.fitness:.3f}"
                share = "--" if stats.adjusted_fitness is None else f"{stats.adjusted_fitness:.3f}"
                lines.append(
                    f"{stats.key:6} {self.generation - stats.created:5} {size_of(stats):5} "
                    f"{fitness:>9} {share:>9} {self.generation - stats.last_improved:5}"
                )
        elapsed = time.time() - self.generation_start_time
        times = self.generation_times = [*self.generation_times, elapsed][-10:]
        lines.append(f"Total extinctions: {self.num_extinctions}")
        lines.append(f"Generation time: {times[-1]:.4f} sec ({fmean(times):.4f} average)")
        print("\n".join(lines))

    def complete_extinction(self) -> None:
        self.num_extinctions += 1
        print("All species extinct.")

    def found_solution(self, config: Any, generation: int, best: Any) -> None:
        if best is not None:
            has_met = getattr(config, "no_fitness_termination", False) is not True
            print(
                f"\nBest individual in generation {self.generation}"
                f"{' meets fitness threshold' * has_met} - complexity: {best.size()}"
            )

    def species_stagnant(self, sid: int, species: Any) -> None:
        if self.show_species_detail:
            print(f"\nSpecies {sid} with {size_of(species)} members has stagnated: removing it")

    def info(self, msg: str) -> None:
        print(msg)
