"""neat-python's own checkpoints, which are gzipped pickles, opened without running their code."""

import gzip
import pickle
import random
import zlib
from pathlib import Path
from typing import Any

from botcade.core.errors import InputError
from botcade.neat.config import Config
from botcade.neat.functions import ADDED
from botcade.neat.genes import DefaultConnectionGene, DefaultNodeGene
from botcade.neat.genome import DefaultGenome
from botcade.neat.population import Population
from botcade.neat.sections import OUR_KEYS, SECTIONS

_KEPT = {kind.__name__: kind for kind in (DefaultGenome, DefaultNodeGene, DefaultConnectionGene)}
_DAMAGE = (OSError, EOFError, zlib.error, pickle.PickleError, AttributeError, TypeError, ValueError)
_PARTS = ("genome_config", "species_set_config", "stagnation_config", "reproduction_config")


class _Inert:
    """Stands in for every other class and function that the pickle names."""

    def __init__(self, *arguments: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        if isinstance(state, dict):
            vars(self).update(state)

    def __setitem__(self, key: Any, value: Any) -> None:
        pass

    def extend(self, items: Any) -> None:
        pass


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return _KEPT.get(name, _Inert) if module.startswith("neat.") else _Inert


def is_one(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def restore(path: Path, config: Config | None) -> Population:
    """Its genomes, generation and config. The genomes are sorted into species afresh."""
    try:
        with gzip.open(path) as file:
            generation, theirs, genomes, _, random_state = _Unpickler(file).load()
        sections = [vars(theirs), *(vars(getattr(theirs, part)) for part in _PARTS)]
        for genome in genomes.values():
            genome.fitness = genome.fitness if isinstance(genome.fitness, int | float) else None
        if not all(isinstance(genome, DefaultGenome) for genome in genomes.values()):
            raise InputError(f"{path}: holds a custom genome class, which botcade does not support")
        random.setstate(random_state)
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(f"{path}: not a neat-python checkpoint, or damaged") from None
    if config is None:
        keys = {
            key: section[key]
            for section, model in zip(sections, SECTIONS.values(), strict=True)
            for key in model.model_fields
            if key in section
        }
        if share := sections[1].get("connection_fraction"):
            keys["initial_connection"] += f" {share}"
        keys |= dict.fromkeys(OUR_KEYS, 0) | {"seed": None}
        config = Config(**keys)
        for known in config.genome_config.functions:
            for (kind, name), function in list(ADDED.items()):
                if kind == known.kind and name in keys.get(f"{kind}_options", ()):
                    known.add(name, function)
    return Population(config, (genomes, None, generation))
