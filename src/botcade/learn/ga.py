"""A generational genetic algorithm: truncation selection, with the very best kept unchanged."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from botcade.core import rng
from botcade.core.jit import kernel
from botcade.core.types import Array
from botcade.learn.breeding import Breeding, BreedingOptions, breed, breeding_of, found
from botcade.learn.stages import Setup, Stage
from botcade.learn.tuner import Share, Tuner


class GeneticOptions(BreedingOptions):
    population: Annotated[int, Field(ge=2, le=1_000_000)] = 100
    parents: Annotated[Share, Field(gt=0)] = 0.15  # the best share, which breeds
    elite: Annotated[Share, Field(le=0.5)] = 0.02  # the best share, which lives on


@kernel
def _breed_all(how: Breeding, parents: Array, children: Array, generator: Array) -> None:
    for child in children:
        mother = parents[rng.below(generator, len(parents))]
        father = parents[rng.below(generator, len(parents))]
        breed(how, mother, father, child, generator)


class GeneticLearner(Tuner):
    Options = GeneticOptions

    def begin(self) -> None:
        self._how = breeding_of(self.policy, self.options)
        self.vectors = self.blank_vectors(self.options.population)
        found(self._how, self.start, self.vectors, self.generator())

    def tell(self, fitness: Array) -> None:
        self.generation += 1
        # Among equals the children go first, so that the population drifts across a plateau.
        ranking = np.argsort(fitness, kind="stable")[::-1]
        self.vectors = self.vectors[ranking]
        parents, elite = (
            math.ceil(round(share * len(ranking), 6))
            for share in (self.options.parents, self.options.elite)
        )
        chosen = self.vectors[: max(1, parents)].copy()
        _breed_all(self._how, chosen, self.vectors[elite:], self.generator())


def stages(setup: Setup) -> list[Stage]:
    return setup.one_stage(GeneticLearner(*setup.learner_arguments, setup.network))
