"""Finding the species that have stopped improving."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from botcade.neat.config_items import Component, checked
from botcade.neat.engine.ranking import Ranking
from botcade.neat.engine.species import NO_RECORD, Stagnation
from botcade.neat.math_util import stat_functions
from botcade.neat.overrides import SetsStateByName
from botcade.neat.sections import StagnationSection
from botcade.neat.species import USUAL_SPECIES, census_of

Verdict = tuple[int, Any, bool]  # a species' key, the species, and whether it is stagnant
_OUR_FUNCTIONS = dict(stat_functions)


class DefaultStagnation(SetsStateByName, Component):
    SECTION = "DefaultStagnation"

    _own_function: Callable[[Any], float] | None = None

    def __init__(self, config: Any, reporters: Any) -> None:
        self.stagnation_config, self.reporters = config, reporters
        checked(config, StagnationSection)

    @cached_property
    def _records(self) -> Stagnation:
        return Stagnation()

    @property
    def species_fitness_func(self) -> Any:
        name = checked(self.stagnation_config, StagnationSection).species_fitness_func
        return self._own_function or stat_functions[name]

    @species_fitness_func.setter
    def species_fitness_func(self, function: Callable[[Any], float]) -> None:
        self._own_function = function

    def update(self, species_set: Any, generation: int) -> list[Verdict]:
        """Set each species' fitness and history. Returns their verdicts, the weakest first."""
        census = census_of(species_set)
        if not census.species:
            return []
        return self._judge(census.species, census.ranking(), generation)

    def _judge(self, listed: list[Any], ranking: Ranking, generation: int) -> list[Verdict]:
        given = checked(self.stagnation_config, StagnationSection)
        name, function = given.species_fitness_func, self.species_fitness_func
        for species in listed:
            if function is _OUR_FUNCTIONS[name] and USUAL_SPECIES.in_object(species):
                species.fitness = ranking.species_fitness(species.key, name)
            else:
                species.fitness = function(species.get_fitnesses())
            # From the history, which a program may have changed. With `least_progress`, the
            # record may lag behind it.
            best = max(species.fitness_history, default=NO_RECORD)
            lagging = getattr(species, "record", best) if given.least_progress else best
            species.record, species.adjusted_fitness = min(best, lagging), None
            species.fitness_history.append(species.fitness)
        going = self._records.survivors(listed, ranking, generation, given)
        weakest_first = sorted(listed, key=lambda species: species.fitness)
        return [(species.key, species, species not in going) for species in weakest_first]

    def _is_pruning(self, generation: int) -> bool:
        given = checked(self.stagnation_config, StagnationSection)
        return self._records.is_pruning(generation, given)
