"""Checkpoints that are gzipped pickles: neat-python's, and ours of a program's own classes.

A pickle can run any code that it names. These may name only data, NEAT's classes and the program's
own, and may not call a function.
"""

import gzip
import importlib
import pickle
import random
import sys
import zlib
from pathlib import Path
from typing import Any, BinaryIO

from botcade.core.errors import InputError
from botcade.core.files import replacing
from botcade.neat.config import Config
from botcade.neat.functions import ADDED
from botcade.neat.own_code import is_own_file
from botcade.neat.population import Population
from botcade.neat.reporting import ReporterSet
from botcade.neat.reproduction import DefaultReproduction

_DAMAGE = (
    OSError, EOFError, zlib.error, pickle.PickleError, AttributeError, LookupError, TypeError,
    ValueError,
)  # fmt: skip
_NEAT_MODULES = {
    "activations", "aggregations", "attributes", "cohort", "config", "config_items", "ctrnn",
    "engine.genes", "generation", "genes", "genome", "genome_config", "indexer", "innovation",
    "iznn", "math_util", "nn.feed_forward", "nn.recurrent", "reporting", "reproduction", "sections",
    "species", "stagnation", "task",
}  # fmt: skip
_DATA = {
    "builtins": "bool bytearray complex dict float frozenset int list max min object range set "
    "slice str sum abs tuple",
    "collections": "Counter OrderedDict defaultdict deque",
    "copyreg": "_reconstructor",
    "itertools": "count",
    "random": "Random",
    "numpy": "dtype ndarray",
    "numpy._core.multiarray": "_reconstruct scalar",
    "numpy._core.numeric": "_frombuffer",
}


class _Pickler(pickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        """Reporters are not restored, and may hold windows or files."""
        return (ReporterSet, ()) if isinstance(thing, ReporterSet) else NotImplemented


def save(path: str, state: tuple[Any, ...], owner: Population | None) -> None:
    """First what neat-python saves; then, from `owner`, what a run needs to go on exactly."""
    with replacing(path) as draft, gzip.open(draft, "wb", compresslevel=5) as file:
        pickler = _Pickler(file, pickle.HIGHEST_PROTOCOL)
        more = None
        if owner is not None:
            is_ours = isinstance(owner.reproduction, DefaultReproduction)
            more = owner.best_genome, owner._task, is_ours and owner.reproduction._progress()
        pickler.dump((*state, random.getstate()))
        pickler.dump(more)


class _Inert:
    """Stands in for what a pickle may not name, which in neat-python's is part of a reporter."""

    def __init__(self, *arguments: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        pass

    def __setitem__(self, key: Any, value: Any) -> None:
        pass

    def extend(self, items: Any) -> None:
        pass

    append = extend


class _Unpickler(pickle.Unpickler):
    """In a `trial`, the functions that the pickle names refuse to be called."""

    def __init__(self, file: BinaryIO, path: Path, trial: bool) -> None:
        super().__init__(file)
        self._path, self._trial = path, trial
        self.is_ours = False
        self.left_out: list[str] = []

    def find_class(self, module: str, name: str) -> Any:
        self.is_ours |= module.startswith("botcade.")
        module = module.replace("numpy.core.", "numpy._core.")
        if name in _DATA.get(module, "").split():
            return super().find_class(module, name)
        part = module.removeprefix("botcade.").partition("neat.")
        if not part[0] and part[2] in _NEAT_MODULES:
            found = getattr(importlib.import_module(f"botcade.neat.{part[2]}"), name, None)
            is_allowed = str(getattr(found, "__module__", "")).startswith("botcade.neat.")
        else:
            home = sys.modules.get(module)
            found = getattr(home, name, None)
            is_own = module == "__main__" or is_own_file(
                getattr(home, "__file__", None) or __file__
            )
            is_allowed = is_own and getattr(found, "__module__", None) == module
        if not is_allowed:
            self.left_out.append(f"{module}.{name}")
            return _Inert
        return self._refuse if self._trial and not isinstance(found, type) else found

    def _refuse(self, *arguments: Any) -> None:
        raise InputError(f"{self._path}: opening it would call a function{_CURE}")


_CURE = (
    "; if you trust it, open it with pickle.load(gzip.open(path)), and give its population, "
    "species and generation to Population"
)


def is_one(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def _load(path: Path, trial: bool) -> tuple[Any, Any]:
    with gzip.open(path) as file:
        unpickler = _Unpickler(file, path, trial)  # type: ignore[arg-type]
        state = unpickler.load()
        more = unpickler.load() if unpickler.is_ours else None
    _, config, genomes, species, _ = state
    parts = [
        *genomes.values(),
        species,
        config,
        *vars(config).values(),
        *vars(config.genome_config).values(),
    ]
    if unpickler.left_out and (
        unpickler.is_ours or _Inert in {*map(type, parts)} or _Inert in parts
    ):
        raise InputError(
            f"{path}: needs {unpickler.left_out[0]}, which is not one of this program's own "
            f"classes, or is not yet defined{_CURE}"
        )
    return state, more


def restore(path: Path, new_config: Config | None) -> Population:
    try:
        _load(path, trial=True)
        (generation, config, genomes, species, random_state), more = _load(path, trial=False)
        for known in getattr(config.genome_config, "functions", ()):
            for name in [name for name, function in known.functions.items() if function is _Inert]:
                del known.functions[name]
                if (known.kind, name) in ADDED:
                    known.add(name, ADDED[known.kind, name])
        population = Population(new_config or config, (genomes, species, generation))
        random.setstate(random_state)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{path}: not a NEAT checkpoint, or damaged") from error
    if tracker := getattr(config.genome_config, "innovation_tracker", None):
        population.reproduction.innovation_tracker = tracker
        population.config.genome_config.innovation_tracker = tracker
    if more:
        population.best_genome, population._task, progress = more
        population._restored_task = population._task
        if progress and isinstance(population.reproduction, DefaultReproduction):
            population.reproduction._resume(progress)
    return population
