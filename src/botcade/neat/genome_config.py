"""A config's sections as objects, and the genome's section, which has more than keys."""

from typing import Any

from botcade.core.documents import validate
from botcade.core.errors import unknown
from botcade.neat.engine.evolution import Functions, built_in_functions
from botcade.neat.functions import Function
from botcade.neat.sections import SECTIONS, Parameters


class Section:
    """A section's keys as attributes. They may be changed, even between generations."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(unknown("config key", name, vars(self)))


class DefaultGenomeConfig(Section):
    def __init__(self) -> None:
        self.functions: Functions = built_in_functions()
        self.activation_defs, self.aggregation_defs = self.functions
        self.aggregation_function_defs = self.aggregation_defs
        self.next_node_key = 0  # for genomes that are mutated outside a population

    @property
    def input_keys(self) -> list[int]:
        return list(range(-1, -1 - self.num_inputs, -1))

    @input_keys.setter
    def input_keys(self, keys: list[int]) -> None:
        self.num_inputs = len(keys)

    @property
    def output_keys(self) -> list[int]:
        return list(range(self.num_outputs))

    @output_keys.setter
    def output_keys(self, keys: list[int]) -> None:
        self.num_outputs = len(keys)

    def add_activation(self, name: str, func: Function) -> None:
        self.activation_defs.add(name, func)

    def add_aggregation(self, name: str, func: Function) -> None:
        self.aggregation_defs.add(name, func)

    def parameters(self, **changes: Any) -> Parameters:
        """This section checked, with `changes`, and the other sections' defaults."""
        values = {key: getattr(self, key) for key in SECTIONS["DefaultGenome"].model_fields}
        return validate(Parameters, values | changes, "the config")
