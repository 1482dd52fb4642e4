"""For tests that run on both libraries, so that neat-python confirms what they expect."""

import random
import tempfile
from pathlib import Path

import neat as peer
import pytest

from botcade import neat as ours
from botcade.neat.sections import OUR_KEYS

from support import ROOT

on_both = pytest.mark.parametrize("neat", [ours, peer], ids=["botcade", "neat-python"])
PARTS = ("DefaultGenome", "DefaultReproduction", "DefaultSpeciesSet", "DefaultStagnation")


def config_of(neat, *classes, more="", **keys):
    """The XOR config. Each class stands for the default one of its kind; `more` is genome keys."""
    kinds = {name: getattr(neat, name) for name in PARTS}
    for kind in classes:
        is_its = [issubclass(kind, usual) or kind.__name__.endswith(name.removeprefix("Default"))
                  for name, usual in kinds.items()]  # fmt: skip
        kinds[PARTS[is_its.index(True)]] = kind
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "config")
        keys = {"pop_size": 30, "fitness_threshold": 1e9} | keys
        ours.Config(ROOT / "examples/xor.cfg", **keys).save(path)
        rows = [row for row in path.read_text().splitlines() if not row.startswith(OUR_KEYS)]
        text = "\n".join(rows).replace("[DefaultGenome]\n", f"[DefaultGenome]\n{more}")
        for name, kind in kinds.items():
            text = text.replace(f"[{name}]", f"[{kind.__name__}]")
        path.write_text(text)
        random.seed(0)
        return neat.Config(*kinds.values(), path)


def number_keys(name, mean, spread=0.0):
    """A config's lines for a FloatAttribute."""
    keys = {"init_mean": mean, "init_stdev": spread, "min_value": -99, "max_value": 99}
    keys |= {"mutate_power": spread, "mutate_rate": 0.5, "replace_rate": 0}
    return "".join(f"{name}_{key} = {value}\n" for key, value in keys.items())


def at_random(genomes, config):
    for _, genome in genomes:
        genome.fitness = random.random()


def flat(genomes, config):
    for _, genome in genomes:
        genome.fitness = 1.0


def evolved(neat, config, generations=4):
    population = neat.Population(config)
    population.run(at_random, generations)
    return population


def first(population):
    return next(iter(population.population.values()))


def species_by_genome(population):
    species = population.species.species
    return {name: key for key, one in species.items() for name in one.members}
