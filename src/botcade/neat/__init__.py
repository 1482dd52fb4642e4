"""NEAT with neat-python's interface: `from botcade import neat`."""

import importlib
from typing import Any

from botcade.neat import math_util, nn, six_util
from botcade.neat.aliases import install
from botcade.neat.checkpoint import Checkpointer
from botcade.neat.config import Config
from botcade.neat.export import export_python
from botcade.neat.genes import DefaultConnectionGene, DefaultNodeGene
from botcade.neat.genome import DefaultGenome
from botcade.neat.parallel import ParallelEvaluator, ThreadedEvaluator
from botcade.neat.population import CompleteExtinctionException, Population
from botcade.neat.reporting import StdOutReporter
from botcade.neat.reproduction import DefaultReproduction
from botcade.neat.species import DefaultSpeciesSet
from botcade.neat.stagnation import DefaultStagnation
from botcade.neat.statistics import StatisticsReporter
from botcade.neat.winners import load_genome, load_network, save_genome

__version__ = "2.0.0"  # of the neat-python whose behaviour this follows
__all__ = [
    "Checkpointer", "CompleteExtinctionException", "Config", "DefaultConnectionGene",
    "DefaultGenome", "DefaultNodeGene", "DefaultReproduction", "DefaultSpeciesSet",
    "DefaultStagnation", "ParallelEvaluator", "Population", "StatisticsReporter", "StdOutReporter",
    "ThreadedEvaluator", "activations", "aggregations", "checkpoint", "config", "export_python",
    "genes", "genome", "graphs", "install", "load_genome", "load_network", "math_util", "nn",
    "parallel", "population", "reporting", "reproduction", "save_genome", "six_util", "species",
    "stagnation", "statistics",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name in ("iznn", "ctrnn"):
        importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"botcade does not support neat.{name}")
