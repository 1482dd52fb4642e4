"""The reporter that keeps each generation's fitness and species."""

import csv
import io
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from botcade.core.files import PathLike, write_text
from botcade.core.types import Array
from botcade.neat.genome import DefaultGenome
from botcade.neat.reporting import BaseReporter


class _Census(NamedTuple):
    """One generation: each genome's key, species and fitness."""

    keys: Array
    species: Array
    fitness: Array


class StatisticsReporter(BaseReporter):
    def __init__(self) -> None:
        self.most_fit_genomes: list[DefaultGenome] = []
        self._censuses: list[_Census] = []
        self._as_dicts: list[dict[int, dict[int, float]]] = []

    def post_evaluate(self, config: Any, population: Any, species: Any, best_genome: Any) -> None:
        self.most_fit_genomes.append(best_genome.twin())
        evolution = species.owner.evolution
        keys = np.array([stats.key for stats in evolution.species])[evolution.species_of]
        self._censuses.append(_Census(evolution.keys, keys, species.owner.fitness.copy()))

    @property
    def generation_statistics(self) -> list[dict[int, dict[int, float]]]:
        """For each generation, species -> genome key -> fitness."""
        for census in self._censuses[len(self._as_dicts) :]:
            self._as_dicts.append({})
            for key, species, fitness in zip(*(column.tolist() for column in census), strict=True):
                self._as_dicts[-1].setdefault(species, {})[key] = fitness
        return self._as_dicts

    def get_fitness_stat(self, f: Callable[[list[float]], Any]) -> list[Any]:
        return [f(census.fitness.tolist()) for census in self._censuses]

    def get_fitness_mean(self) -> list[float]:
        return [float(census.fitness.mean()) for census in self._censuses]

    def get_fitness_stdev(self) -> list[float]:
        return [float(census.fitness.std()) for census in self._censuses]

    def get_fitness_median(self) -> list[float]:
        return [float(np.median(census.fitness)) for census in self._censuses]

    def best_genomes(self, n: int) -> list[DefaultGenome]:
        return _fittest(self.most_fit_genomes, n)

    def best_unique_genomes(self, n: int) -> list[DefaultGenome]:
        return _fittest({genome.key: genome for genome in self.most_fit_genomes}.values(), n)

    def best_genome(self) -> DefaultGenome:
        return self.best_genomes(1)[0]

    def _by_species(self, weighted: bool) -> list[list[Any]]:
        last = max((census.species.max() for census in self._censuses), default=0)
        return [
            np.bincount(census.species, census.fitness if weighted else None, last + 1)[1:].tolist()
            for census in self._censuses
        ]

    def get_species_sizes(self) -> list[list[int]]:
        """For each generation, the size of every species that there ever was, from the first."""
        return self._by_species(weighted=False)

    def get_species_fitness(self, null_value: Any = "") -> list[list[Any]]:
        return [
            [total / size if size else null_value for total, size in zip(*pair, strict=True)]
            for pair in zip(self._by_species(weighted=True), self.get_species_sizes(), strict=True)
        ]

    def save(self) -> None:
        self.save_genome_fitness()
        self.save_species_count()
        self.save_species_fitness()

    def save_genome_fitness(
        self, delimiter: str = " ", filename: PathLike = "fitness_history.csv"
    ) -> None:
        best = [genome.fitness for genome in self.most_fit_genomes]
        _write_rows(filename, zip(best, self.get_fitness_mean(), strict=True), delimiter)

    def save_species_count(
        self, delimiter: str = " ", filename: PathLike = "speciation.csv"
    ) -> None:
        _write_rows(filename, self.get_species_sizes(), delimiter)

    def save_species_fitness(
        self,
        delimiter: str = " ",
        null_value: Any = "NA",
        filename: PathLike = "species_fitness.csv",
    ) -> None:
        _write_rows(filename, self.get_species_fitness(null_value), delimiter)


def _fittest(genomes: Iterable[DefaultGenome], count: int) -> list[DefaultGenome]:
    return sorted(genomes, key=lambda genome: genome.fitness, reverse=True)[:count]


def _write_rows(path: PathLike, rows: Iterable[Iterable[Any]], delimiter: str) -> None:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    write_text(path, text.getvalue())
