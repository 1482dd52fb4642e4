"""Checkpoints of a population, from which a run resumes exactly.

With the default classes a checkpoint holds data only. A program's own classes need a pickle.
"""

import random
import re
import time
import warnings
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from botcade.core.documents import Document
from botcade.core.errors import InputError
from botcade.core.files import PathLike
from botcade.core.types import Array
from botcade.neat import pickled_checkpoint
from botcade.neat.cohort import cohort_of
from botcade.neat.config import PARTS, Config
from botcade.neat.engine.evolution import Progress, Snapshot
from botcade.neat.functions import ADDED
from botcade.neat.generation import Generation
from botcade.neat.genome import DefaultGenome, is_bred_in_arrays
from botcade.neat.indexer import Indexer
from botcade.neat.population import Population
from botcade.neat.reporting import BaseReporter, ReporterSet
from botcade.neat.reproduction import DefaultReproduction
from botcade.neat.sections import Parameters
from botcade.neat.species import Census, DefaultSpeciesSet, Species, census_of
from botcade.neat.stagnation import DefaultStagnation
from botcade.neat.task import Task
from botcade.neat.winners import GenomeFile

_DEFAULT_CLASSES = [DefaultGenome, DefaultSpeciesSet, DefaultStagnation, DefaultReproduction]


class MissingCheckpoint(InputError, FileNotFoundError):
    """Programs catch FileNotFoundError, to start afresh."""


class PopulationFile(Document):
    FORMAT: ClassVar[str] = "population"
    VERSION: ClassVar[int] = 2

    parameters: Parameters
    own_functions: tuple[list[str], list[str]]  # the names of activations and of aggregations
    evolution: dict[str, Any]
    generation: int
    best: GenomeFile | None
    fitness_histories: dict[int, list[float]]
    random_state: tuple[int, tuple[int, ...], float | None]
    task: Task = Task()


class Checkpointer(BaseReporter):
    """Saves `filename_prefix` + N once N generations are done, at either kind of interval."""

    def __init__(
        self,
        generation_interval: int | None = 100,
        time_interval_seconds: float | None = None,
        filename_prefix: PathLike = "neat-checkpoint-",
    ) -> None:
        self.generation_interval = generation_interval
        self.time_interval_seconds = time_interval_seconds
        self.filename_prefix = filename_prefix
        self.current_generation = 0
        self.last_generation_checkpoint = 0
        self.last_time_checkpoint = time.time()

    def start_generation(self, generation: int) -> None:
        self.current_generation = generation

    def end_generation(self, config: Config, population: Any, species_set: Any) -> None:
        done, now = self.current_generation + 1, time.time()
        waits = (
            (self.generation_interval, done - self.last_generation_checkpoint),
            (self.time_interval_seconds, now - self.last_time_checkpoint),
        )
        if any(interval is not None and waited >= interval for interval, waited in waits):
            self.save_checkpoint(config, population, species_set, done)
            self.last_generation_checkpoint, self.last_time_checkpoint = done, now

    def save_checkpoint(
        self, config: Config, population: Any, species_set: Any, generation: int
    ) -> None:
        filename = f"{self.filename_prefix}{generation}"
        print(f"Saving checkpoint to {filename}")
        owner = getattr(getattr(species_set, "reporters", None), "population", None)
        if owner is not None and owner.species is species_set and owner.population is population:
            owner._current()
        if not (owner and _save_as_data(filename, owner, population, species_set, generation)):
            pickled_checkpoint.save(filename, (generation, config, population, species_set), owner)

    @staticmethod
    def restore_checkpoint(filename: PathLike, new_config: Config | None = None) -> Population:
        """The population that was saved, by us or by neat-python."""
        path = _as_numbered_now(Path(filename))
        if not path.exists():
            raise MissingCheckpoint(f"{path}: there is no such checkpoint")
        if pickled_checkpoint.is_one(path):
            return pickled_checkpoint.restore(path, new_config)
        saved, arrays = PopulationFile.load_with_arrays(path)
        config = new_config or Config(**saved.parameters.model_dump())
        try:
            population = _population_of(saved, arrays, config, str(path))
            random.setstate(saved.random_state)
        except InputError:
            raise
        except (KeyError, IndexError, ValueError, TypeError, OverflowError):
            raise InputError(f"{path}: damaged: its parts do not fit together") from None
        population.best_genome = saved.best.genome(path) if saved.best else None
        population._task = population._restored_task = saved.task
        return population


def _save_as_data(
    path: str, owner: Population, genomes: dict[Any, Any], species_set: Any, generation: int
) -> bool:
    """Save, unless the program has classes or has made changes that the format cannot hold."""
    config, reproduction = owner.config, owner.reproduction
    section, stagnation = config.genome_config, getattr(reproduction, "stagnation", None)
    named = [getattr(config, f"{part}_type") for part in PARTS.values()]
    in_use = [
        *set(map(type, genomes.values())),
        *map(type, (species_set, stagnation, reproduction)),
    ]
    if not (named == in_use == _DEFAULT_CLASSES and is_bred_in_arrays(DefaultGenome, section)):
        return False
    members, species, species_of = census = census_of(species_set)
    cohort = members.try_to_pack(section) if census is species_set._census else None
    is_regular = (
        members.matches(genomes)
        and members.names == members.keys.tolist()
        and all(one._representative is None for one in species)
        and type(reproduction.genome_indexer) is type(species_set.indexer) is Indexer
    )
    if cohort is None or not is_regular:
        return False
    progress = Progress.model_construct(
        generation=generation,
        next_species=species_set.indexer.upcoming,
        threshold=species_set._threshold(),
        species=species,
        **reproduction._progress(),
    )
    values, arrays = Snapshot(progress, cohort.pool, members.keys, species_of).dump()
    PopulationFile.model_construct(
        parameters=config.parameters(),
        own_functions=(section.activation_defs.own_names, section.aggregation_defs.own_names),
        evolution=values,
        generation=generation,
        best=GenomeFile.of(owner.best_genome, config) if owner.best_genome else None,
        fitness_histories={one.key: one.fitness_history for one in species},
        random_state=random.getstate(),
        task=owner._task,
    ).save_with_arrays(path, arrays | {"fitness": members.earlier_fitness()})
    return True


def _population_of(
    saved: PopulationFile, arrays: dict[str, Array], config: Config, source: str
) -> Population:
    section = config.genome_config
    for known, names in zip(section.functions, saved.own_functions, strict=True):
        codes = np.array([known.code(name) for name in (*known.built_in, *names)])
        arrays["nodes"][known.kind] = codes[arrays["nodes"][known.kind]]
        for name in {*known.names, *getattr(section, f"{known.kind}_options")}:
            if not known.is_valid(name) and (known.kind, name) in ADDED:
                known.add(name, ADDED[known.kind, name])
    progress, pool, keys, species_of = Snapshot.load(
        saved.evolution, arrays, section, section.functions, source
    )
    members = Generation(keys, cohort_of(pool, section), config.genome_type)
    for genome, score in zip(members.genomes, arrays["fitness"].tolist(), strict=True):
        genome.fitness = None if score != score else float(score)

    species = [Species(stats.key, stats.created) for stats in progress.species]
    for one, stats in zip(species, progress.species, strict=True):
        vars(one).update(vars(stats), fitness_history=saved.fitness_histories.get(one.key, []))
    species_set = config.species_set_type(config.species_set_config, ReporterSet())
    if isinstance(species_set, DefaultSpeciesSet):
        species_set._adopt(Census(members, species, species_of))
        species_set.indexer = Indexer(progress.next_species)
        species_set._thresholds = saved.parameters.compatibility_threshold, progress.threshold
    else:
        species_set.speciate(config, members.by_key, saved.generation)
    population = Population(config, (members.by_key, species_set, saved.generation))
    population._members = members
    if isinstance(population.reproduction, DefaultReproduction):
        population.reproduction._resume(dict(progress))
    return population


def _as_numbered_now(path: Path) -> Path:
    """neat-python 0.92 numbered the same checkpoint one lower, and programs ask for that name."""
    renamed = path.parent / re.sub(r"\d+$", lambda number: str(int(number[0]) + 1), path.name)
    if path.exists() or not renamed.exists():
        return path
    warnings.warn(
        f"there is no {path}; restoring {renamed}, as 0.92 would call it that", stacklevel=3
    )
    return renamed
