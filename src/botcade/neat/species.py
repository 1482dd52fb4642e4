"""A population's species, as neat-python's reporters see them."""

from typing import TYPE_CHECKING, Any

import numpy as np

from botcade.neat.engine.species import Niche
from botcade.neat.genome import DefaultGenome

if TYPE_CHECKING:
    from botcade.neat.population import Population


class Species:
    """`key`, `created`, `last_improved`, `fitness` and `adjusted_fitness` are the engine's."""

    def __init__(self, niche: Niche, owner: "Population") -> None:
        self.niche = niche
        self.fitness_history: list[float] = []
        self._owner = owner

    def __getattr__(self, name: str) -> Any:
        if name not in Niche.__slots__:
            raise AttributeError(name)
        return getattr(self.niche, name)

    @property
    def members(self) -> dict[int, DefaultGenome]:
        evolution, genomes = self._owner.evolution, self._owner.genomes
        if self.niche not in evolution.niches:
            return {}
        places = np.flatnonzero(evolution.species_of == evolution.niches.index(self.niche)).tolist()
        return {genomes[place].key: genomes[place] for place in places}

    @property
    def representative(self) -> DefaultGenome:
        return self._owner.genomes[self.niche.leader]

    def get_fitnesses(self) -> list[float]:
        return [genome.fitness for genome in self.members.values()]


class DefaultSpeciesSet:
    def __init__(self, owner: "Population") -> None:
        self.owner = owner
        self.species: dict[int, Species] = {}

    def refresh(self) -> None:
        """Follow the engine, keeping the objects of species that go on."""
        known = {id(species.niche): species for species in self.species.values()}
        self.species = {
            niche.key: known.get(id(niche)) or Species(niche, self.owner)
            for niche in self.owner.evolution.niches
        }

    @property
    def species_set_config(self) -> Any:
        return self.owner.config.species_set_config

    @property
    def genome_to_species(self) -> dict[int, int]:
        evolution = self.owner.evolution
        keys = np.array([niche.key for niche in evolution.niches])[evolution.species_of]
        return dict(zip(evolution.keys.tolist(), keys.tolist(), strict=True))

    def get_species_id(self, individual_id: int) -> int:
        evolution = self.owner.evolution
        place = (evolution.keys == individual_id).argmax()
        if evolution.keys[place] != individual_id:
            raise KeyError(individual_id)
        return evolution.niches[evolution.species_of[place]].key

    def get_species(self, individual_id: int) -> Species:
        return self.species[self.get_species_id(individual_id)]

    def speciate(self, config: Any, population: dict[int, DefaultGenome], generation: int) -> None:
        """Take these genomes as the population, and sort any new ones into species."""
        self.owner.population = population
        self.owner.take_changes()
