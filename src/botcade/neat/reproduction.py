"""Reproduction, for programs that run the generations themselves."""

from typing import Any

from botcade.neat.genome import DefaultGenome
from botcade.neat.species import Owner


class DefaultReproduction:
    def __init__(self, owner: Owner) -> None:
        self._owner = owner

    @property
    def reproduction_config(self) -> Any:
        return self._owner.config.reproduction_config

    def reproduce(
        self, config: Any, species: Any, pop_size: int, generation: int
    ) -> dict[int, DefaultGenome]:
        """The next generation, already in species; empty if all of them have died out."""
        owner = self._owner
        owner.config.pop_size, owner.generation = pop_size, generation
        owner.breed(owner.scores())
        return owner.population if owner.species.species else {}

    def create_new(
        self, genome_type: Any, genome_config: Any, num_genomes: int
    ) -> dict[int, DefaultGenome]:
        self._owner.config.pop_size = num_genomes
        self._owner.restart()
        return self._owner.population
