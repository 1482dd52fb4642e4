"""Saving a genome as JSON, and loading it as a genome or a network."""

import math
from typing import Any, ClassVar

from botcade.core.bot import BotFile
from botcade.core.documents import DOCUMENT_LIMIT, Document, validate
from botcade.core.errors import InputError
from botcade.core.files import PathLike, parse_json, read_text
from botcade.neat.brain import Brain
from botcade.neat.cohort import Cohort
from botcade.neat.config import Config
from botcade.neat.engine.evolution import built_in_functions
from botcade.neat.genome import DefaultGenome
from botcade.neat.nn import FeedForwardNetwork, RecurrentNetwork
from botcade.neat.packing import as_feed_forward


class GenomeFile(Document):
    FORMAT: ClassVar[str] = "genome"

    key: int | None = None
    fitness: float | None = None
    brain: Brain

    @classmethod
    def of(cls, genome: DefaultGenome, config: Config) -> "GenomeFile":
        section = config.genome_config
        played = as_feed_forward(genome, section) if section.feed_forward else genome
        brain = Brain.of(
            played.genes(section),
            section.functions,
            inputs=section.num_inputs,
            outputs=section.num_outputs,
            recurrent=not section.feed_forward,
        )
        fitness = (
            None if genome.fitness is None or math.isnan(genome.fitness) else float(genome.fitness)
        )
        key = genome.key if isinstance(genome.key, int) else None
        return cls(key=key, fitness=fitness and max(-1e300, min(fitness, 1e300)), brain=brain)

    def genome(self, source: PathLike) -> DefaultGenome:
        brain, functions = self.brain, built_in_functions()
        cohort = Cohort(brain.pool(functions, str(source)), brain.inputs, brain.outputs, functions)
        genome = DefaultGenome(self.key, cohort)
        genome.fitness = self.fitness
        return genome


def save_genome(genome: DefaultGenome, config: Config, path: PathLike) -> None:
    GenomeFile.of(genome, config).save(path)


def _read(path: PathLike) -> GenomeFile:
    text = read_text(path, DOCUMENT_LIMIT)
    data: Any = parse_json(text, path)
    if not (isinstance(data, dict) and data.get("format") == f"botcade.{BotFile.FORMAT}"):
        return GenomeFile.parse(text, path)
    bot = BotFile.parse(text, path)
    if bot.kind != "neat":
        raise InputError(f"{path}: holds a bot of the kind {bot.kind!r}, not a NEAT genome")
    return GenomeFile(brain=validate(Brain, bot.brain, path))


def load_genome(path: PathLike) -> DefaultGenome:
    """The genome in a file from `save_genome`, or in a NEAT bot from `botcade train`."""
    return _read(path).genome(path)


def load_network(
    path: PathLike, config: Config | None = None
) -> FeedForwardNetwork | RecurrentNetwork:
    """A saved genome's network. It needs a config only for functions of your own."""
    saved = _read(path)
    config = config or Config(num_inputs=saved.brain.inputs, num_outputs=saved.brain.outputs)
    create = RecurrentNetwork.create if saved.brain.recurrent else FeedForwardNetwork.create
    return create(saved.genome(path), config)
