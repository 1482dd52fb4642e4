"""A policy over a flat parameter vector, and what the learners that tune one have in common."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field, create_model

from botcade.core.bot import Bot, BotFile, Diagram, Interface
from botcade.core.documents import Model, validate
from botcade.core.errors import InputError
from botcade.core.types import Array

LARGEST = 1e6  # of a parameter, so that sums of them stay far inside 32-bit floats
Parameters = list[Annotated[float, Field(ge=-LARGEST, le=LARGEST)]]


class _Stored(Model):
    parameters: Parameters


@cache
def joined(*models: type[Model]) -> Any:
    """A model with the keys of all of these."""
    return create_model("Options", __base__=models)


class Policy:
    """A family of bots, each given by one float32 vector.

    A subclass sets `neurons` and `spread` in `__init__`, and writes `population`. It is saved as a
    bot of its `kind`, whose brain is its `Shape`'s keys and `parameters`.
    """

    kind: ClassVar[str]
    Shape: ClassVar[type[Model]] = Model  # the options that choose the family

    neurons: Array  # for each parameter, the neuron that it feeds; crossover keeps neurons whole
    spread: Array  # each parameter's standard deviation at random, and the unit of its mutations

    def __init__(self, interface: Interface, shape: Any, source: str) -> None:
        self.interface, self.shape = interface, shape

    @property
    def size(self) -> int:
        return len(self.spread)

    def population(self, vectors: Array, **extras: Any) -> Bot:
        """A bot with a brain for each of vectors[brain, :], which it shares and does not copy."""
        raise NotImplementedError

    def diagram(self, vector: Array) -> Diagram | None:
        return None

    def checked(self, values: Any, source: str) -> Array:
        """Someone's numbers as one of this policy's vectors."""
        vector = np.array(values, np.float32)
        if vector.shape != (self.size,):
            raise InputError(
                f"{source}: has {vector.size:,} parameters, but this network takes {self.size:,}"
            )
        if not (np.abs(vector) <= LARGEST).all():
            raise InputError(f"{source}: has a parameter that is NaN, or beyond ±{LARGEST:,.0f}")
        return vector

    def bot(self, vector: Any) -> Bot:
        """One vector as a bot that can be saved."""
        vector = self.checked(vector, "the vector")
        brain = self.shape.model_dump(mode="json", include=set(self.Shape.model_fields))
        brain["parameters"] = vector.tolist()
        saved = BotFile.of(self.kind, self.interface, brain)
        return self.population(vector[None], saved=saved, diagram=self.diagram(vector))

    @classmethod
    def load(cls, saved: BotFile, source: str) -> Bot:
        brain = validate(joined(cls.Shape, _Stored), saved.brain, source)
        policy = cls(saved.interface, brain, source)
        vector = policy.checked(brain.parameters, source)
        return policy.population(vector[None], saved=saved, diagram=policy.diagram(vector))


def saved_arrays(
    arrays: Mapping[str, Array], like: Mapping[str, Array], source: str
) -> dict[str, Array]:
    """A checkpoint's arrays, if they are finite and have the types and shapes of `like`."""
    for name, usual in like.items():
        found = arrays.get(name)
        fits = found is not None and (found.dtype, found.shape) == (usual.dtype, usual.shape)
        if not (fits and np.isfinite(arrays[name]).all()):
            raise InputError(f"{source}: is damaged: its {name!r} does not fit the run")
    return {name: np.array(arrays[name], order="C") for name in like}
