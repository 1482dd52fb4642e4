"""Checkpoints of a population. They hold data only, and a run resumes from one exactly."""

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
from botcade.neat import foreign_checkpoint
from botcade.neat.config import Config
from botcade.neat.functions import ADDED
from botcade.neat.population import Population
from botcade.neat.reporting import BaseReporter
from botcade.neat.sections import Parameters
from botcade.neat.task import Task
from botcade.neat.winners import GenomeFile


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
        owner: Population = species_set.owner
        owner.take_changes()
        values, arrays = owner.evolution.snapshot()
        scores = [np.nan if genome.fitness is None else genome.fitness for genome in owner.genomes]
        activations, aggregations = owner.evolution.functions
        best = owner.best_genome
        PopulationFile.model_construct(
            parameters=owner.evolution.given,
            own_functions=(activations.own_names, aggregations.own_names),
            evolution=values,
            generation=generation,
            best=GenomeFile.of(best, owner.config) if best else None,
            fitness_histories={
                key: one.fitness_history for key, one in species_set.species.items()
            },
            random_state=random.getstate(),
            task=owner.task,
        ).save_with_arrays(filename, arrays | {"fitness": np.hstack(scores, dtype=np.float64)})

    @staticmethod
    def restore_checkpoint(filename: PathLike, new_config: Config | None = None) -> Population:
        """The population that was saved, by us or by neat-python."""
        path = _as_numbered_now(Path(filename))
        if foreign_checkpoint.is_one(path):
            return foreign_checkpoint.restore(path, new_config)
        saved, arrays = PopulationFile.load_with_arrays(path)
        config = new_config or Config(**saved.parameters.model_dump())
        population = Population(config)
        codes = []
        for known, names in zip(config.genome_config.functions, saved.own_functions, strict=True):
            codes.append(np.array([known.code(name) for name in (*known.built_in, *names)]))
            for name in known.names:
                if not known.is_valid(name) and (known.kind, name) in ADDED:
                    known.add(name, ADDED[known.kind, name])
        try:
            for kind, code in zip(("activation", "aggregation"), codes, strict=True):
                arrays["nodes"][kind] = code[arrays["nodes"][kind]]
            population.evolution.restore(saved.evolution, arrays, str(path))
            population.follow_engine()
            for genome, score in zip(population.genomes, arrays["fitness"].tolist(), strict=True):
                genome.fitness = None if score != score else score
            population.inherited = arrays["fitness"].astype(float)
            population.task = population.restored_task = saved.task
            random.setstate(saved.random_state)
        except InputError:
            raise
        except (KeyError, IndexError, ValueError, TypeError, OverflowError):
            raise InputError(f"{path}: damaged: its parts do not fit together") from None
        if (
            config.species_set_config.compatibility_threshold
            != saved.parameters.compatibility_threshold
        ):
            population.evolution.threshold = config.parameters().compatibility_threshold
        for key, species in population.species.species.items():
            species.fitness_history = saved.fitness_histories.get(key, [])
        population.generation = saved.generation
        population.best_genome = saved.best.genome(path) if saved.best else None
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
