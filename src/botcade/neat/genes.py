"""Genes as objects, for programs that read or change a genome, or have genes of their own."""

import functools
import inspect
from random import getrandbits
from typing import Any, ClassVar, Self

from botcade.neat.attributes import BoolAttribute, FloatAttribute, StringAttribute
from botcade.neat.config_items import ConfigParameter
from botcade.neat.engine.breeding import inherits_enabled
from botcade.neat.engine.distances import link_difference, node_difference
from botcade.neat.engine.genes import link_key
from botcade.neat.overrides import Stock


class BaseGene:
    """A subclass lists its `_gene_attributes`, and has `distance(other, config)`."""

    _gene_attributes: ClassVar[list[Any]]

    def __init__(self, key: Any) -> None:
        self.key = key

    def __init_subclass__(cls) -> None:
        if "__gene_attributes__" in vars(cls):  # its name before 0.92
            cls._gene_attributes = vars(cls)["__gene_attributes__"]

    def __repr__(self) -> str:
        names = ["key", "innovation"] if hasattr(self, "innovation") else ["key"]
        names += [attribute.name for attribute in self._gene_attributes]
        values = (f"{name}={getattr(self, name)}" for name in names)
        return f"{type(self).__name__}({', '.join(values)})"

    def __lt__(self, other: Self) -> bool:
        return bool(self.key < other.key)

    @classmethod
    def parse_config(cls, config: Any, param_dict: Any) -> None:
        """neat-python has this, and never calls it."""

    @classmethod
    def get_config_params(cls) -> list[ConfigParameter]:
        return [param for one in cls._gene_attributes for param in one.get_config_params()]

    @classmethod
    def validate_attributes(cls, config: Any) -> None:
        for attribute in cls._gene_attributes:
            attribute.validate(config)

    def init_attributes(self, config: Any) -> None:
        for attribute in self._gene_attributes:
            setattr(self, attribute.name, attribute.init_value(config))

    def mutate(self, config: Any) -> None:
        for attribute in self._gene_attributes:
            before = getattr(self, attribute.name)
            if (after := attribute.mutate_value(before, config)) is not before:
                setattr(self, attribute.name, after)

    def _inherit(self, mate: Self, coins: int) -> Self:
        """A new gene with each attribute from this one or, if its coin is 1, from `mate`."""
        kind: Any = type(self)
        if takes_innovation(kind):
            child = kind(self.key, innovation=self.innovation)  # type: ignore[attr-defined]
        else:
            child = kind(self.key)
        for attribute in self._gene_attributes:
            name = attribute.name
            setattr(child, name, getattr(mate if coins & 1 else self, name))
            coins >>= 1
        return child

    def copy(self) -> Self:
        return self._inherit(self, 0)

    def crossover(self, gene2: Any) -> Self:
        if self.key != gene2.key:
            raise AssertionError(f"genes {self.key} and {gene2.key} do not match, so cannot cross")
        child: Any = self._inherit(gene2, getrandbits(len(self._gene_attributes)))
        if hasattr(self, "enabled") and self.enabled != gene2.enabled:
            own, mates = bool(self.enabled), bool(gene2.enabled)
            child.enabled = bool(inherits_enabled(own, mates, getrandbits(3)))
        return child


@functools.cache
def takes_innovation(function: Any) -> bool:
    """Classes and methods written for 0.92 have no such argument."""
    return "innovation" in inspect.signature(function).parameters


class DefaultNodeGene(BaseGene):
    _gene_attributes: ClassVar[list[Any]] = [
        FloatAttribute("bias"),
        FloatAttribute("response"),
        StringAttribute("activation"),
        StringAttribute("aggregation"),
        FloatAttribute("time_constant"),
    ]
    bias = 0.0
    response = 1.0
    activation = "sigmoid"
    aggregation = "sum"
    time_constant = 1.0

    def distance(self, other: Any, config: Any) -> float:
        return node_difference(self, other) * config.compatibility_weight_coefficient


class _DerivedInnovation:
    """The same for every gene that joins these two nodes, unless the gene was given another."""

    def __get__(self, gene: Any, kind: type) -> Any:
        if gene is None:
            return self
        source, target = gene.key
        return link_key(int(source), int(target))


class DefaultConnectionGene(BaseGene):
    _gene_attributes: ClassVar[list[Any]] = [FloatAttribute("weight"), BoolAttribute("enabled")]
    weight = 0.0
    enabled = True
    innovation: Any = _DerivedInnovation()

    def __init__(self, key: tuple[int, int], innovation: int | None = None) -> None:
        self.key = key
        if innovation is not None:
            self.innovation = innovation

    def distance(self, other: Any, config: Any) -> float:
        return link_difference(self, other) * config.compatibility_weight_coefficient

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DefaultConnectionGene) and self.innovation == other.innovation

    def __hash__(self) -> int:
        return hash(self.innovation)


class _Classes:
    node, link = DefaultNodeGene, DefaultConnectionGene
    number, switch, word = FloatAttribute, BoolAttribute, StringAttribute


_METHODS = ("_gene_attributes", "__init__", "init_attributes", "mutate", "copy", "crossover")
_GENES = Stock(
    _Classes,
    *(f"{kind}.{name}" for kind in ("node", "link") for name in _METHODS),
    *(
        f"{kind}.{verb}_value"
        for kind in ("number", "switch", "word")
        for verb in ("init", "mutate")
    ),
    "number.clamp",
)
_NODE_DISTANCE = Stock(DefaultNodeGene, "distance")
_LINK_DISTANCE = Stock(DefaultConnectionGene, "distance")


def has_default_genes(config: Any) -> bool:
    """Whether a genome section's genes are ours as we wrote them, so that arrays can hold them."""
    return (
        getattr(config, "node_gene_type", None) is DefaultNodeGene
        and config.connection_gene_type is DefaultConnectionGene
        and _GENES.in_class(_Classes)
    )


def has_default_distances(config: Any) -> bool:
    """Whether its genes, of whatever class, differ only by what arrays hold."""
    node_kind = getattr(config, "node_gene_type", object)
    return _NODE_DISTANCE.in_class(node_kind) and _LINK_DISTANCE.in_class(
        config.connection_gene_type
    )
