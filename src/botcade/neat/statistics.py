"""The reporter that keeps each generation's fitness and species."""

import copy
import csv
import io
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from botcade.core.files import PathLike, write_text
from botcade.core.types import Array
from botcade.neat.genome import DefaultGenome
from botcade.neat.math_util import mean, median2, stdev
from botcade.neat.overrides import SetsStateByName
from botcade.neat.reporting import BaseReporter
from botcade.neat.species import census_of

Table = dict[int, dict[int, Any]]  # species -> genome key -> fitness


class _Entry(NamedTuple):
    """One generation, in a form that is quicker to keep than a Table."""

    species: list[int]
    species_of: Array
    keys: list[Any]
    fitness: list[Any]

    def table(self) -> Table:
        table: Table = {key: {} for key in self.species}
        for index, key, fitness in zip(
            self.species_of.tolist(), self.keys, self.fitness, strict=True
        ):
            table[self.species[index]][key] = fitness
        return table


class _Census(NamedTuple):
    """The same, as botcade 0.1 pickled it."""

    keys: Array
    species: Array
    fitness: Array


class StatisticsReporter(SetsStateByName, BaseReporter):
    _is_held = False  # whether a program may be holding the list of tables

    def __init__(self) -> None:
        self.most_fit_genomes: list[Any] = []
        self._tables: list[Table] = []
        self._entries: list[_Entry] = []  # of the generations after those

    def post_evaluate(self, config: Any, population: Any, species: Any, best_genome: Any) -> None:
        is_plain = type(best_genome) is DefaultGenome
        self.most_fit_genomes.append(best_genome.twin() if is_plain else copy.deepcopy(best_genome))
        members, listed, species_of = census_of(species)
        fitness = [genome.fitness for genome in members.genomes]
        entry = _Entry([one.key for one in listed], species_of, members.names, fitness)
        if self._is_held:
            self._tables.append(entry.table())
        else:
            self._entries.append(entry)

    @property
    def generation_statistics(self) -> list[Table]:
        """For each generation, species -> genome key -> fitness."""
        if not self._is_held:
            self.generation_statistics = [entry.table() for entry in self._entries]
        return self._tables

    @generation_statistics.setter
    def generation_statistics(self, tables: list[Table]) -> None:
        self._tables, self._entries, self._is_held = tables, [], True

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_censuses" in state:  # pickled by botcade 0.1
            self._entries = [
                _Entry(listed.tolist(), species_of, keys.tolist(), fitness.tolist())
                for keys, species, fitness in vars(self).pop("_censuses")
                for listed, species_of in [np.unique(species, return_inverse=True)]
            ]

    def get_fitness_stat(self, f: Callable[[list[float]], Any]) -> list[Any]:
        return [
            f([fitness for members in table.values() for fitness in members.values()])
            for table in self.generation_statistics
        ]

    def get_fitness_mean(self) -> list[float]:
        return self.get_fitness_stat(mean)

    def get_fitness_stdev(self) -> list[float]:
        return self.get_fitness_stat(stdev)

    def get_fitness_median(self) -> list[float]:
        return self.get_fitness_stat(median2)

    def best_genomes(self, n: int) -> list[DefaultGenome]:
        return _fittest(self.most_fit_genomes, n)

    def best_unique_genomes(self, n: int) -> list[DefaultGenome]:
        return _fittest({genome.key: genome for genome in self.most_fit_genomes}.values(), n)

    def best_genome(self) -> DefaultGenome:
        return self.best_genomes(1)[0]

    def _by_species(self, measure: Callable[[Any], Any], absent: Any) -> list[list[Any]]:
        tables = self.generation_statistics
        keys = range(1, max((key for table in tables for key in table), default=0) + 1)
        return [
            [measure(table[key].values()) if table.get(key) else absent for key in keys]
            for table in tables
        ]

    def get_species_sizes(self) -> list[list[int]]:
        """For each generation, the size of every species that there ever was, from the first."""
        return self._by_species(len, 0)

    def get_species_fitness(self, null_value: Any = "") -> list[list[Any]]:
        return self._by_species(mean, null_value)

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
