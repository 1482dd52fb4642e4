"""What the learners that tune a policy's flat parameter vector have in common."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from botcade.core import rng
from botcade.core.bot import Bot, Interface
from botcade.core.documents import Model, validate
from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.learn.dense import DenseNetwork
from botcade.learn.learner import Learner
from botcade.learn.policy import Parameters, Policy, joined, saved_arrays

MAX_NUMBERS = 200_000_000  # in all of a generation's vectors
Share = Annotated[float, Field(ge=0, le=1)]
Sigma = Annotated[float, Field(gt=0, le=100)]


class TunerOptions(Model):
    start: Parameters | None = None  # the vector to begin from


class _Counted(Model):
    generation: Annotated[int, Field(ge=0, le=2**40)]


class Tuner(Learner):
    """A learner whose candidates are the rows of `vectors`.

    `options` holds the keys of its own `Options` and of the policy's `Shape`.
    """

    Options: ClassVar[type[TunerOptions]]
    vectors: Array

    def __init__(
        self,
        interface: Interface,
        options: Mapping[str, Any],
        seed: int,
        source: str,
        policy: type[Policy] = DenseNetwork,
    ) -> None:
        self.options = validate(joined(self.Options, policy.Shape), dict(options), source)
        self.policy = policy(interface, self.options, source)
        self.seed, self.source, self.generation = seed, source, 0
        start = self.options.start
        self.start = None if start is None else self.policy.checked(start, f"{source}: start")
        self.begin()

    def begin(self) -> None:
        """Make the first generation."""
        raise NotImplementedError

    def blank_vectors(self, count: int) -> Array:
        if count * self.policy.size > MAX_NUMBERS:
            raise InputError(
                f"{self.source}: {count:,} networks of {self.policy.size:,} parameters are past "
                f"the limit of {MAX_NUMBERS:,} numbers; choose fewer or smaller ones"
            )
        return np.zeros((count, self.policy.size), np.float32)

    def generator(self) -> Array:
        """This generation's random numbers. They follow from the seed, so none need be saved."""
        return rng.seeds(self.seed, rng.Stream.LEARNER, 1, self.generation)

    def ask(self) -> Bot:
        return self.policy.population(self.vectors)

    def candidate(self, brain: int) -> Bot:
        return self.policy.bot(self.vectors[brain])

    def tell(self, fitness: Array) -> None:
        self.generation += 1

    def arrays(self) -> dict[str, Array]:
        """All that has been learned, for `snapshot`."""
        return {"vectors": self.vectors}

    def take(self, arrays: dict[str, Array]) -> None:
        """The inverse of `arrays`."""
        self.vectors = arrays["vectors"]

    def snapshot(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return {"generation": self.generation}, self.arrays()

    def restore(self, values: Any, arrays: dict[str, Array], source: str) -> None:
        self.generation = validate(_Counted, values, source).generation
        self.take(saved_arrays(arrays, self.arrays(), source))
