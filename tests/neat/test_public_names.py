"""Every public name of neat-python 2.0.0 is here, and takes the same arguments."""

import importlib
import inspect
import pkgutil

import pytest

from neat_libraries import config_of, evolved, ours, peer

MODULES = [about.name for about in pkgutil.walk_packages(peer.__path__, "neat.")]
LEFT_OUT = {"tqdm"}  # its progress bar


def keywords(function):
    """A lone argument, such as an activation's, is passed by position."""
    names = [name for name in inspect.signature(function).parameters if name != "self"]
    return names if len(names) > 1 else []


def public(thing):
    return {name: value for name, value in vars(thing).items() if not name.startswith("_")}


@pytest.mark.parametrize("module", MODULES)
def test_functions_classes_and_methods(module):
    mine, pairs = importlib.import_module(f"botcade.{module}"), []
    for name, theirs in public(importlib.import_module(module)).items():
        if getattr(theirs, "__module__", None) == module and name not in LEFT_OUT:
            own = getattr(mine, name)
            methods = public(theirs) if isinstance(theirs, type) else ()
            pairs += [(getattr(own, method), getattr(theirs, method)) for method in methods]
            if not (isinstance(theirs, type) and issubclass(theirs, Exception)):
                pairs.append((own, theirs))
    for own, theirs in pairs:
        if callable(theirs) and (expected := keywords(theirs)):
            assert keywords(own)[: len(expected)] == expected, theirs


def objects_of(neat):
    population = evolved(neat, config := config_of(neat))
    genome, section = population.best_genome, config.genome_config
    networks = neat.nn.FeedForwardNetwork, neat.nn.RecurrentNetwork, neat.ctrnn.CTRNN
    return [
        neat, config, section, section.activation_defs, section.aggregation_defs,
        config.reproduction_config, config.species_set_config, config.stagnation_config,
        population, population.reproduction, population.reproduction.stagnation,
        population.species, population.species.get_species(max(population.population)),
        population.reporters, neat.StatisticsReporter(), neat.StdOutReporter(True),
        neat.Checkpointer(1), genome, genome.nodes[0], genome.create_connection(section, -1, 0, 1),
        *(kind.create(genome, config) for kind in networks),
        neat.iznn.IZNeuron(0, 1, 2, 3, 4, []), neat.iznn.IZNN({}, [], []),
    ]  # fmt: skip


def test_attributes():
    for mine, theirs in zip(objects_of(ours), objects_of(peer), strict=True):
        assert [name for name in public(theirs) if not hasattr(mine, name)] == [], theirs
