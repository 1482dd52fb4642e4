"""A population's species, as neat-python's reporters see them."""

from typing import Any, Protocol

import numpy as np

from botcade.core.types import Array
from botcade.neat.engine.evolution import Evolution
from botcade.neat.engine.species import SpeciesStats
from botcade.neat.genome import DefaultGenome


class Owner(Protocol):
    """What species and reproduction use of their population."""

    config: Any
    evolution: Evolution
    generation: int
    population: dict[int, DefaultGenome]
    species: "DefaultSpeciesSet"

    @property
    def genomes(self) -> list[DefaultGenome]: ...
    def take_changes(self) -> None: ...
    def scores(self) -> Array: ...
    def breed(self, fitness: Array) -> None: ...
    def restart(self) -> None: ...


class Species:
    """`key`, `created`, `last_improved`, `fitness` and `adjusted_fitness` are the engine's."""

    def __init__(self, stats: SpeciesStats, owner: Owner) -> None:
        self.stats = stats
        self.fitness_history: list[float] = []
        self._owner = owner

    def __getattr__(self, name: str) -> Any:
        if name not in SpeciesStats.__slots__:
            raise AttributeError(name)
        return getattr(self.stats, name)

    @property
    def members(self) -> dict[int, DefaultGenome]:
        evolution, genomes = self._owner.evolution, self._owner.genomes
        if self.stats not in evolution.species:
            return {}
        places = np.flatnonzero(
            evolution.species_of == evolution.species.index(self.stats)
        ).tolist()
        return {genomes[place].key: genomes[place] for place in places}

    @property
    def representative(self) -> DefaultGenome:
        return self._owner.genomes[self.stats.leader]

    def get_fitnesses(self) -> list[float]:
        return [genome.fitness for genome in self.members.values()]


class DefaultSpeciesSet:
    def __init__(self, owner: Owner) -> None:
        self.owner = owner
        self.species: dict[int, Species] = {}

    def refresh(self) -> None:
        """Follow the engine, keeping the objects of species that go on."""
        known = {id(species.stats): species for species in self.species.values()}
        self.species = {
            stats.key: known.get(id(stats)) or Species(stats, self.owner)
            for stats in self.owner.evolution.species
        }

    @property
    def species_set_config(self) -> Any:
        return self.owner.config.species_set_config

    @property
    def genome_to_species(self) -> dict[int, int]:
        evolution = self.owner.evolution
        keys = np.array([stats.key for stats in evolution.species])[evolution.species_of]
        return dict(zip(evolution.keys.tolist(), keys.tolist(), strict=True))

    def get_species_id(self, individual_id: int) -> int:
        evolution = self.owner.evolution
        place = (evolution.keys == individual_id).argmax()
        if evolution.keys[place] != individual_id:
            raise KeyError(individual_id)
        return evolution.species[evolution.species_of[place]].key

    def get_species(self, individual_id: int) -> Species:
        return self.species[self.get_species_id(individual_id)]

    def speciate(self, config: Any, population: dict[int, DefaultGenome], generation: int) -> None:
        """Take these genomes as the population, and sort any new ones into species."""
        self.owner.population = population
        self.owner.take_changes()
