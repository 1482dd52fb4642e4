"""An episode of a game in ordinary Python, and how to copy and compare its objects."""

import hashlib
import inspect
import io
import pickle
import re
from types import ModuleType
from typing import Any

from botcade.core.errors import InputError
from botcade.games.own.chance import Dice, take_over_randomness
from botcade.games.own.functions import pixels_of, users_modules

_ATOMS = frozenset({int, float, str, bool, tuple, list, dict, type(None)})
_NOISE = 0x5851F42D4C957F2D  # sets the seed of an episode's spare dice apart from its own


class Program:
    """A game file that runs uncompiled, with the user's modules that it imports."""

    def __init__(self, module: ModuleType, source: str) -> None:
        self.path, modules = str(module.__file__), users_modules(module)
        take_over_randomness(modules)
        sources = [source, *(inspect.getsource(it) for it in modules[1:] if _has_source(it))]
        late_import = re.search(r"^[ \t]+(import|from) .*\brandom\b", "\n".join(sources), re.M)
        self.draws_globally = bool(late_import)  # from generators that no stand-in reaches
        self.rehearsed = False
        self.constants: dict[int, Any] = {}  # by id: what all episodes share, and none copies
        for each in modules:
            for value in vars(each).values():
                self._share(value, depth=2)

    def _share(self, value: Any, depth: int) -> None:
        if isinstance(value, list | tuple | dict) and depth:
            for item in value.values() if isinstance(value, dict) else value:
                self._share(item, depth - 1)
        elif type(value) is object or type(value).__name__ in ("Surface", "Mask"):
            self.constants[id(value)] = value
        elif inspect.isclass(value) and depth:
            self._share(list(vars(value).values()), depth)

    def is_shared(self, value: Any) -> bool:
        kind = type(value)
        return (
            id(value) in self.constants
            or inspect.isclass(value)
            or inspect.ismodule(value)
            or (inspect.isfunction(value) and not value.__closure__)
            or (
                kind.__module__.startswith("pygame") and kind.__name__ in ("Font", "Sound", "Clock")
            )
        )


def _has_source(module: ModuleType) -> bool:
    return str(module.__file__).endswith(".py") and bool(inspect.getsourcefile(module))


class State:
    """The `state` of an uncompiled game, which takes any attribute."""


class Episode:
    """A state with its dice. `noise` serves `observe`, so that looking changes nothing."""

    __slots__ = ("dice", "noise", "program", "state", "steps")

    def __init__(self, program: Program, seed: Any) -> None:
        self.program, self.state, self.steps = program, State(), 0
        self.dice, self.noise = Dice.seeded(seed), Dice.seeded(int(seed) ^ _NOISE)

    @property
    def rolls(self) -> int:
        """Changes whenever the game draws a random number."""
        return int(self.dice.generator[0])

    def reseed(self, seed: Any) -> None:
        self.dice.generator[0] = seed

    def clone(self) -> "Episode":
        twin = Episode(self.program, self.rolls)
        twin.noise.generator[0], twin.steps = self.noise.generator[0], self.steps
        copier = _Copier(self.program)
        vars(twin.state).update(_Reader(copier.written(vars(self.state)), copier.kept).load())
        return twin

    def __deepcopy__(self, memo: Any) -> "Episode":
        return self.clone()

    def key(self) -> bytes:
        """Equal only for equal positions, whatever their dice and step counts."""
        fields = sorted(vars(self.state).items())
        try:
            return _Describer(self.program, marks_repeats=False).written(fields).getvalue()
        except (RecursionError, ValueError):  # objects that refer to each other
            return _Describer(self.program, marks_repeats=True).written(fields).getvalue()


def _kept(index: int) -> Any:
    """A name in a pickle for the objects that travel beside it."""


class _Writer(pickle.Pickler):
    def __init__(self, program: Program) -> None:
        self._file, self._program = io.BytesIO(), program
        super().__init__(self._file, pickle.HIGHEST_PROTOCOL)

    def written(self, value: Any) -> io.BytesIO:
        try:
            self.dump(value)
        except (TypeError, AttributeError, pickle.PicklingError) as error:
            raise InputError(
                f"{self._program.path}: search and check copy the state, and this one cannot be "
                f"copied: {error}"
            ) from None
        self._file.seek(0)
        return self._file


class _Copier(_Writer):
    """Pickling copies several times as fast as `copy.deepcopy`."""

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        self.kept: list[Any] = []

    def reducer_override(self, value: Any) -> Any:
        if value is _kept:
            return NotImplemented
        if not self._program.is_shared(value):
            if type(value).__name__ not in ("Surface", "Mask") or not hasattr(value, "get_at"):
                return NotImplemented
            value = value.copy()
        self.kept.append(value)
        return _kept, (len(self.kept) - 1,)


class _Reader(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, kept: list[Any]) -> None:
        super().__init__(file)
        self._kept = kept

    def find_class(self, module: str, name: str) -> Any:
        ours = (module, name) == (__name__, _kept.__name__)
        return self._kept.__getitem__ if ours else super().find_class(module, name)


class _Describer(_Writer):
    def __init__(self, program: Program, marks_repeats: bool) -> None:
        super().__init__(program)
        self.fast = not marks_repeats

    def persistent_id(self, value: Any) -> Any:
        if type(value) in _ATOMS:
            return None
        if isinstance(value, set | frozenset):
            try:
                return ["set", *sorted(value)]
            except TypeError:
                return None
        if self._program.is_shared(value):
            return id(value)
        pixels = pixels_of(value)
        return pixels and hashlib.sha256(pixels).hexdigest()
