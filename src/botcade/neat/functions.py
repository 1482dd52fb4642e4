"""The activations or aggregations that a config knows by name: ours, and the user's own."""

from collections.abc import Callable, Mapping
from typing import Any

from botcade.core.errors import InputError, unknown
from botcade.core.types import Array
from botcade.neat.activations import ACTIVATIONS
from botcade.neat.aggregations import AGGREGATIONS

Function = Callable[[Any], float]

# Every function that this program has added. A checkpoint holds only their names.
ADDED: dict[tuple[str, str], Function] = {}


class FunctionSet:
    """Functions by name, and the codes that stand for those names in genes.

    A name gets its code when it is first mentioned, since programs add their own functions only
    after the config that names them has been read.
    """

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.functions: dict[str, Function] = dict(self.built_in)
        self.names = list(self.built_in)
        self.all_compiled = True  # False once a name may stand for a function of the user's

    @property
    def built_in(self) -> Mapping[str, Function]:
        return ACTIVATIONS if self.kind == "activation" else AGGREGATIONS

    @property
    def own_names(self) -> list[str]:
        return self.names[len(self.built_in) :]

    def add(self, name: str, function: Function) -> None:
        if not callable(function):
            raise TypeError(f"the {self.kind} {name!r} must be a function")
        self.functions[name] = ADDED[self.kind, name] = function
        self.all_compiled = False

    def get(self, name: str) -> Function:
        if name not in self.functions:
            cure = f"; add your own with genome_config.add_{self.kind}"
            raise InputError(unknown(self.kind, name, self.functions) + cure)
        return self.functions[name]

    def is_valid(self, name: str) -> bool:
        return name in self.functions

    def is_compiled(self, name: str) -> bool:
        return self.get(name) is self.built_in.get(name)

    def table(self, codes: Array) -> list[Function | None]:
        """The function for each code; it is an error if one of `codes` has none."""
        for code in set(codes.tolist()):
            self.get(self.names[code])
        return [self.functions.get(name) for name in self.names]

    def code(self, name: str) -> int:
        if name not in self.names:
            self.names.append(name)
            self.all_compiled = False
        return self.names.index(name)
