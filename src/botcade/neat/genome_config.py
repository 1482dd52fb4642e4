"""The genome's section of a config, which has more than keys."""

from collections.abc import Iterator, Mapping
from typing import Any, TextIO

from botcade.neat.config_items import (
    ConfigError,
    ConfigParameter,
    Section,
    checked,
    params_of,
    parse,
    write_pretty_params,
)
from botcade.neat.engine.attributes import Heredity, heredity
from botcade.neat.engine.evolution import Functions, built_in_functions
from botcade.neat.functions import Function
from botcade.neat.genes import DefaultConnectionGene, DefaultNodeGene
from botcade.neat.innovation import InnovationTracker
from botcade.neat.sections import ASSUMED, CONNECTIVITY, GenomeSection

_STILL = {key: 0.0 for key in GenomeSection.model_fields if "_rate" in key or "_prob" in key}


class DefaultGenomeConfig(Section):
    """`params` may name a `node_gene_type` and a `connection_gene_type`, and hold their keys."""

    allowed_connectivity = CONNECTIVITY
    node_gene_type: Any = DefaultNodeGene
    connection_gene_type: Any = DefaultConnectionGene
    initial_connection: str
    single_structural_mutation: Any
    next_node_key = 0  # for genomes that are mutated one at a time
    least_node_key = 0  # for any new node
    _rules: tuple[Any, dict[Any, Heredity]] = (None, {})

    def __init__(self, params: Mapping[str, Any], section_name: str = "DefaultGenome") -> None:
        for name in ("node_gene_type", "connection_gene_type"):
            setattr(self, name, params.get(name, getattr(self, name)))
        own = {
            param.name: param
            for kind in (self.node_gene_type, self.connection_gene_type)
            if kind not in (DefaultNodeGene, DefaultConnectionGene)
            for param in kind.get_config_params()
        }
        keys = ASSUMED["DefaultGenome"] | {
            name: param.default for name, param in own.items() if param.default not in (None, "")
        }
        keys |= params
        usual = {key: keys[key] for key in keys if key in GenomeSection.model_fields}
        super().__init__(parse(GenomeSection, usual, f"[{section_name}]"))
        for name, param in own.items():
            if name not in GenomeSection.model_fields:
                self._params.append(param)
                setattr(self, name, param.interpret(params, section_name))
        self.initial_connection, *share = self.initial_connection.split()
        self.connection_fraction = float(share[0]) if share else None
        self.activation_defs, self.aggregation_function_defs = built_in_functions()
        self.innovation_tracker = InnovationTracker()
        self.node_gene_type.validate_attributes(self)
        self.connection_gene_type.validate_attributes(self)

    @property
    def functions(self) -> Functions:
        return self.activation_defs, self.aggregation_function_defs

    @property
    def aggregation_defs(self) -> Any:
        return self.aggregation_function_defs

    @aggregation_defs.setter
    def aggregation_defs(self, known: Any) -> None:
        self.aggregation_function_defs = known

    @property
    def input_keys(self) -> list[int]:
        return list(range(-1, -1 - self.num_inputs, -1))

    @input_keys.setter
    def input_keys(self, keys: list[int]) -> None:
        if list(keys) != list(range(-1, -1 - len(keys), -1)):
            raise ConfigError("input_keys must be -1, -2 and so on")
        self.num_inputs = len(keys)

    @property
    def output_keys(self) -> list[int]:
        return list(range(self.num_outputs))

    @output_keys.setter
    def output_keys(self, keys: list[int]) -> None:
        if list(keys) != list(range(len(keys))):
            raise ConfigError("output_keys must be 0, 1 and so on")
        self.num_outputs = len(keys)

    @property
    def node_indexer(self) -> Iterator[int]:
        return iter(lambda: self.get_new_node_key({}), None)

    @node_indexer.setter
    def node_indexer(self, keys: Iterator[int] | None) -> None:
        """None starts again from the keys that a genome has."""
        self.next_node_key = self.least_node_key = 0 if keys is None else next(keys)

    def get_new_node_key(self, node_dict: Mapping[int, Any]) -> int:
        key = max(self.next_node_key, self.num_outputs, max(node_dict, default=0) + 1)
        self.next_node_key = key + 1
        return key

    def add_activation(self, name: str, func: Function) -> None:
        self.activation_defs.add(name, func)

    def add_aggregation(self, name: str, func: Function) -> None:
        self.aggregation_defs.add(name, func)

    def check_structural_mutation_surer(self) -> bool:
        surer = self.structural_mutation_surer
        if surer not in ("true", "false", "default"):
            surer = checked(self, GenomeSection).structural_mutation_surer
        return bool(self.single_structural_mutation) if surer == "default" else surer == "true"

    def rules(self, mutating: bool = True) -> Heredity:
        """This section as kernels take it; without `mutating`, for crossover alone."""
        given = checked(self, GenomeSection)
        if self._rules[0] is not given:
            self._rules = given, {}
        known = self._rules[1]
        if mutating not in known:
            changes = {} if mutating else _STILL | {"blend_prob": given.blend_prob}
            known[mutating] = heredity(given.model_copy(update=changes), self.functions)
        return known[mutating]

    def save(self, f: TextIO) -> None:
        given = checked(self, GenomeSection)
        write_pretty_params(f, given, params_of(given))
        own: list[ConfigParameter] = self._params
        write_pretty_params(f, self, [one for one in own if not hasattr(given, one.name)])

    def __getstate__(self) -> dict[str, Any]:
        derived = ("_rules", "_checked_keys")
        return {name: value for name, value in vars(self).items() if name not in derived}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Takes neat-python's pickles too, which lack some keys."""
        defaults = GenomeSection.model_construct(**ASSUMED["DefaultGenome"])
        vars(self).update(dict(defaults), _params=[], connection_fraction=None)
        vars(self).update(state)  # what has a property here, such as `input_keys`, is not read
        self.single_structural_mutation = self.single_structural_mutation not in (False, "false")
