"""The activations or aggregations that a config knows by name: ours, and the user's own."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from botcade.core.errors import InputError, unknown
from botcade.core.types import Array

Function = Callable[[Any], float]

# Every function that this program has added. A checkpoint holds only their names.
ADDED: dict[tuple[str, str], Function] = {}


def takes_one_argument(function: Any) -> bool:
    try:
        inspect.signature(function).bind(0.0)
    except TypeError:
        return False
    except ValueError:  # some of Python's own functions do not say
        pass
    return True


class FunctionSet:
    """Functions by name, and the codes that stand for those names in genes.

    A name gets its code when it is first mentioned, since programs add their own functions only
    after the config that names them has been read.
    """

    kind: ClassVar[str]
    built_in: ClassVar[Mapping[str, Function]]
    error: ClassVar[type[InputError]]
    validate: Callable[[Any], None]

    def __init__(self) -> None:
        self.functions: dict[str, Function] = dict(self.built_in)
        self.names = list(self.built_in)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """neat-python's pickles have only `functions`, and our first ones name the `kind`."""
        if "kind" in state:
            kinds = {subclass.kind: subclass for subclass in FunctionSet.__subclasses__()}
            self.__class__ = kinds[state["kind"]]
        self.functions = dict(self.built_in) | state["functions"]
        self.names = state.get("names") or list(self.built_in)

    @property
    def all_compiled(self) -> bool:
        """False once a name may stand for a function of the user's."""
        return len(self.names) == len(self.built_in) and self.functions == self.built_in

    @property
    def own_names(self) -> list[str]:
        return self.names[len(self.built_in) :]

    def add(self, name: str, function: Function) -> None:
        self.validate(function)
        self.functions[name] = ADDED[self.kind, name] = function

    def get(self, name: str) -> Function:
        if name not in self.functions:
            cure = f"; add your own with genome_config.add_{self.kind}"
            raise self.error(unknown(self.kind, name, self.functions) + cure)
        return self.functions[name]

    __getitem__ = get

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
        try:
            return self.names.index(name)
        except ValueError:
            self.names.append(name)
            return len(self.names) - 1
