"""A generation's fitness by species. Only those who may breed are ever put in order."""

from typing import Any, NamedTuple

import numpy as np

from botcade.core.jit import helper, inline, kernel
from botcade.core.types import Array
from botcade.neat.engine.binding import with_fixed_types

Brood = tuple[int, int, int, int]  # first place in a ranking, parents, elites, children in all


class Standing(NamedTuple):
    """A species' part of a ranking."""

    first: int
    size: int
    mean: float
    best: float
    worst: float


_STANDING = np.dtype(list(Standing.__annotations__.items()))


class Ranking:
    def __init__(self, fitness: Array, keys: Array, species_of: Array, species: list[Any]) -> None:
        """`species` are the keys of the species, none of which is empty."""
        # The kernels do not look at their arguments' types.
        self._fitness = fitness = np.ascontiguousarray(fitness, np.float64)
        self.keys = np.ascontiguousarray(keys, np.int64)
        species_of = np.ascontiguousarray(species_of, np.int64)
        self._order = np.empty(len(fitness), np.int64)
        self._table = np.zeros(len(species), _STANDING)
        _group(fitness, species_of, self._order, self._table)
        self.standings = dict(zip(species, map(Standing._make, self._table.tolist()), strict=True))

    def species_fitness(self, key: Any, kind: str) -> float:
        first, size, mean, best, worst = self.standings[key]
        if kind in ("max", "mean", "min"):
            return best if kind == "max" else mean if kind == "mean" else worst
        scores = np.sort(self._fitness[self._order[first : first + size]])
        lower, upper = scores.item((size - 1) // 2), scores.item(size // 2)
        return upper if kind == "median" else (upper + lower) / 2

    def order(self, broods: Array) -> Array:
        """The genomes by species. Each brood's parents and elites lead theirs, fittest first."""
        _put_fittest_first(self._fitness, self.keys, self._table, broods, self._order)
        return self._order


@with_fixed_types
@kernel
def _group(fitness: Array, species_of: Array, order: Array, table: Array) -> None:
    for species in species_of:
        table[species]["size"] += 1
    first = 0
    for row in table:
        row["first"], row["best"], row["worst"] = first, -np.inf, np.inf
        first += row["size"]
        row["size"] = 0
    for genome, score in enumerate(fitness):
        row = table[species_of[genome]]
        order[row["first"] + row["size"]] = genome
        row["size"] += 1
        row["mean"] += score
        row["best"], row["worst"] = max(row["best"], score), min(row["worst"], score)
    for row in table:
        # Rounding must not make a species of equals seem to improve as it changes size.
        row["mean"] = min(max(row["mean"] / row["size"], row["worst"]), row["best"])


@inline
def _beats(one: int, other: int, fitness: Array, keys: Array) -> Any:
    """Among equals the newer wins, so that a population can drift across a plateau."""
    is_newer = (fitness[one] == fitness[other]) & (keys[one] > keys[other])
    return (fitness[one] > fitness[other]) | is_newer


@helper
def _sift(heap: Array, size: int, at: int, genome: int, fitness: Array, keys: Array) -> None:
    """Put `genome` at or below `at` in a heap that has its weakest on top."""
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size:
            child += _beats(heap[child], heap[child + 1], fitness, keys)
        if not _beats(genome, heap[child], fitness, keys):
            break
        heap[at], at = heap[child], child
    heap[at] = genome


@with_fixed_types
@kernel
def _put_fittest_first(
    fitness: Array, keys: Array, table: Array, broods: Array, order: Array
) -> None:
    for brood in range(len(broods)):
        first, end = broods[brood, 0], 0
        for row in table:
            end = first + row["size"] if row["first"] == first else end
        members = order[first:end]
        count = min(len(members), max(broods[brood, 1], broods[brood, 2]))
        for at in range(count // 2 - 1, -1, -1):
            _sift(members, count, at, members[at], fitness, keys)
        for at in range(count, len(members)):
            genome = members[at]
            if _beats(genome, members[0], fitness, keys):
                members[at] = members[0]
                _sift(members, count, 0, genome, fitness, keys)
        for last in range(count - 1, 0, -1):
            genome, members[last] = members[last], members[0]
            _sift(members, last, 0, genome, fitness, keys)
