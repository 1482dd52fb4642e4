"""The genomes of one generation: as arrays, as objects, or as both."""

import math
from contextlib import suppress
from itertools import count, repeat
from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.neat.cohort import Cohort
from botcade.neat.genome import DefaultGenome
from botcade.neat.overrides import Stock
from botcade.neat.packing import are_in_place, gather

_PLAIN = Stock(DefaultGenome, "__init__")


class Generation:
    """Genomes in a fixed order. Those that the engine made become objects on first use."""

    is_from_indexer = False  # if so, its keys lie below those that are still to come

    def __init__(self, keys: Array, cohort: Cohort | None, kind: type) -> None:
        self.keys, self.cohort, self.kind = keys, cohort, kind
        self._names: list[Any] | None = None
        self._genomes: list[Any] | None = None
        self._by_key: dict[Any, Any] | None = None
        self._fitness: Array | None = None  # while there are no objects to hold it

    @classmethod
    def of(cls, by_key: dict[Any, Any]) -> "Generation":
        made = cls.of_lists(list(by_key), list(by_key.values()))
        made._by_key = by_key
        return made

    @classmethod
    def of_lists(cls, names: list[Any], genomes: list[Any]) -> "Generation":
        keys = np.arange(len(names))  # for a program whose keys are not numbers
        with suppress(TypeError, ValueError, OverflowError):
            keys = np.fromiter(names, np.int64, len(names))
        made = cls(keys, None, type(genomes[0]) if genomes else DefaultGenome)
        made._names, made._genomes = names, genomes
        return made

    def __len__(self) -> int:
        return len(self.keys)

    def __getstate__(self) -> dict[str, Any]:
        """Unpickled genomes each have a cohort of their own."""
        return vars(self) | ({"cohort": None} if self.has_objects else {})

    @property
    def has_objects(self) -> bool:
        return self._genomes is not None

    @property
    def names(self) -> list[Any]:
        """The keys, as the program has them."""
        if self._names is None:
            self._names = self.keys.tolist()
        return self._names

    @property
    def genomes(self) -> list[Any]:
        if self._genomes is None:
            if _PLAIN.in_class(self.kind):
                self._genomes = list(map(self.kind, self.names, repeat(self.cohort), count()))
            else:
                self._genomes = [self.genome(place) for place in range(len(self))]
            if self._fitness is not None:
                self.give(self._fitness)
        return self._genomes

    def genome(self, place: int) -> Any:
        """One of them, without making objects of the others."""
        if self._genomes is not None:
            return self._genomes[place]
        genome = self.kind(self.keys.item(place))
        genome._become(self.cohort, place)
        if self._fitness is not None:
            genome.fitness = self._fitness.item(place)
        return genome

    @property
    def by_key(self) -> dict[Any, Any]:
        if self._by_key is None:
            self._by_key = dict(zip(self.names, self.genomes, strict=True))
        return self._by_key

    def current(self) -> "Generation":
        """This one, or a new one if the program has changed `by_key`."""
        return self if self._by_key is None or self.matches(self._by_key) else self.of(self._by_key)

    def matches(self, by_key: dict[Any, Any]) -> bool:
        return list(by_key.values()) == self._genomes and list(by_key) == self._names

    def unchanged_cohort(self, section: Any) -> Cohort | None:
        cohort, genomes = self.cohort, self._genomes
        if cohort is None or not cohort.fits(section):
            return None
        return cohort if genomes is None or are_in_place(genomes, cohort, cohort.touched) else None

    def pack(self, section: Any) -> Cohort:
        """The genomes as they now are, in one cohort."""
        self.cohort = self.unchanged_cohort(section) or gather(self.genomes, section)
        return self.cohort

    def try_to_pack(self, section: Any) -> Cohort | None:
        """None if a genome is not a network of the usual kind; it can still breed as objects."""
        try:
            return self.pack(section)
        except (InputError, AttributeError):
            return None

    def give(self, fitness: Array) -> None:
        self._fitness = fitness
        if self._genomes is not None:
            for genome, value in zip(self._genomes, fitness.tolist(), strict=True):
                genome.fitness = value

    def earlier_fitness(self) -> Array:
        """The fitness that each genome has kept from before, or NaN."""
        try:
            values = np.array([genome.fitness for genome in self.genomes], np.float64)
            return values.reshape(len(self.keys))
        except (TypeError, ValueError):
            return np.full(len(self), np.nan)

    def fitnesses(self) -> list[Any]:
        """Each genome's fitness, which a program's own reproduction may want of any type."""
        values = [genome.fitness for genome in self.genomes]
        for name, value in zip(self.names, values, strict=True):
            if value is None:
                raise RuntimeError(f"Fitness not assigned to genome {name}")
            if isinstance(value, float) and value != value:
                raise _not_a_number(name)
        return values

    def scores(self) -> Array:
        """Each genome's fitness as a finite number."""
        fitness = self._fitness
        if self._genomes is not None or fitness is None:
            fitness = self.earlier_fitness()
        # Infinities are allowed, and stand in the sums that follow as very large numbers.
        if math.isfinite(fitness.sum()):
            return fitness
        # This may also be a mix of numbers and one-element arrays.
        fitness = np.array([np.asarray(value, np.float64).item() for value in self.fitnesses()])
        if np.isnan(fitness).any():
            raise _not_a_number(self.names[np.isnan(fitness).argmax()])
        return fitness.clip(-1e300, 1e300)


def _not_a_number(key: Any) -> InputError:
    return InputError(f"genome {key} has a fitness of NaN; give it a number")
