"""NEAT with neat-python's interface: `from botcade import neat`."""

from botcade.neat import ctrnn, iznn, math_util, nn, six_util
from botcade.neat.aliases import install
from botcade.neat.checkpoint import Checkpointer
from botcade.neat.config import Config
from botcade.neat.distributed import DistributedEvaluator, host_is_local
from botcade.neat.export import export_python
from botcade.neat.export.exporters import NEAT_PYTHON_VERSION
from botcade.neat.genes import DefaultConnectionGene, DefaultNodeGene
from botcade.neat.genome import DefaultGenome
from botcade.neat.innovation import InnovationTracker
from botcade.neat.parallel import ParallelEvaluator
from botcade.neat.population import CompleteExtinctionException, Population
from botcade.neat.reporting import StdOutReporter
from botcade.neat.reproduction import DefaultReproduction
from botcade.neat.species import DefaultSpeciesSet
from botcade.neat.stagnation import DefaultStagnation
from botcade.neat.statistics import StatisticsReporter
from botcade.neat.threaded import ThreadedEvaluator
from botcade.neat.winners import load_genome, load_network, save_genome

__version__ = NEAT_PYTHON_VERSION
__all__ = [
    "Checkpointer", "CompleteExtinctionException", "Config", "DefaultConnectionGene",
    "DefaultGenome", "DefaultNodeGene", "DefaultReproduction", "DefaultSpeciesSet",
    "DefaultStagnation", "DistributedEvaluator", "InnovationTracker", "ParallelEvaluator",
    "Population", "StatisticsReporter", "StdOutReporter", "ThreadedEvaluator", "activations",
    "aggregations", "attributes", "checkpoint", "config", "ctrnn", "distributed", "export",
    "export_python", "genes", "genome", "graphs", "host_is_local", "innovation", "install", "iznn",
    "load_genome", "load_network", "math_util", "nn", "parallel", "population", "reporting",
    "reproduction", "save_genome", "six_util", "species", "stagnation", "statistics", "threaded",
]  # fmt: skip
