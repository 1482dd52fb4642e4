"""Genes as objects, for programs that read or change a genome."""

import copy
from typing import Any, Self

from botcade.neat.engine.genes import link_key


class BaseGene:
    _shown: tuple[str, ...] = ()

    def __init__(self, key: Any) -> None:
        self.key = key

    def __repr__(self) -> str:
        values = (f"{name}={getattr(self, name)}" for name in ("key", *self._shown))
        return f"{type(self).__name__}({', '.join(values)})"

    def __lt__(self, other: Self) -> bool:
        return bool(self.key < other.key)

    def copy(self) -> Self:
        return copy.copy(self)


class DefaultNodeGene(BaseGene):
    _shown = ("bias", "response", "activation", "aggregation", "time_constant")
    bias = 0.0
    response = 1.0
    activation = "sigmoid"
    aggregation = "sum"
    time_constant = 1.0


class DefaultConnectionGene(BaseGene):
    _shown = ("innovation", "weight", "enabled")
    weight = 0.0
    enabled = True

    def __init__(self, key: tuple[int, int], innovation: int | None = None) -> None:
        self.key = key

    @property
    def innovation(self) -> int:
        """The same for every gene that joins these two nodes, and for no other."""
        return int(link_key(*self.key))
