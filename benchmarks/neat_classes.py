"""A program's own classes, and ctrnn and iznn, beside neat-python 2.0.0 on one core."""

import importlib
import random
import tempfile
import time
import timeit
from pathlib import Path

import neat as peer

from botcade import neat as ours
from botcade.neat.sections import OUR_KEYS

from harness import figure, main
from neat_speed import EXAMPLES, config_for, usual_fitness

GENERATIONS, SEEDS = 15, 10
NUMBER = "init_mean = {}\ninit_stdev = {}\nmin_value = -99\nmax_value = 99\nmutate_power = {}\n"
NUMBER += "mutate_rate = {}\nreplace_rate = 0"


def keys_of(name, mean, spread=0.0):
    lines = NUMBER.format(mean, spread, spread, 0.5 if spread else 0).splitlines()
    return "".join(f"{name}_{line}\n" for line in lines)


def config_with(neat, genome=None, stagnation=None, more="", **keys):
    """The XOR example's config for these classes, with `more` in the genome's section."""
    genome, stagnation = genome or neat.DefaultGenome, stagnation or neat.DefaultStagnation
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "config")
        ours.Config(EXAMPLES / "xor.cfg", no_fitness_termination=True, **keys).save(path)
        text = "\n".join(
            row for row in path.read_text().splitlines() if not row.startswith(OUR_KEYS)
        )
        text = text.replace("[DefaultGenome]\n", f"[{genome.__name__}]\n{more}")
        path.write_text(text.replace("[DefaultStagnation]", f"[{stagnation.__name__}]"))
        return neat.Config(
            genome, neat.DefaultReproduction, neat.DefaultSpeciesSet, stagnation, path
        )


def a_field(neat):
    class Tagged(neat.DefaultGenome):
        def __init__(self, key):
            super().__init__(key)
            self.wins = 0

    return config_with(neat, Tagged)


def a_stagnation(neat):
    class Patient(neat.DefaultStagnation):
        def update(self, species_set, generation):
            return [(key, one, False) for key, one, _ in super().update(species_set, generation)]

    return config_with(neat, stagnation=Patient)


def genome_methods(neat):
    class Discounting(neat.DefaultGenome):
        discount = 0.5

        def configure_crossover(self, genome1, genome2, config):
            super().configure_crossover(genome1, genome2, config)
            self.discount = random.choice((genome1.discount, genome2.discount))

        def mutate(self, config):
            super().mutate(config)
            self.discount += random.gauss(0, 0.01)

        def distance(self, other, config):
            return super().distance(other, config) + abs(self.discount - other.discount)

    return config_with(neat, Discounting)


def changing_genes(neat):
    class Decaying(neat.DefaultGenome):
        def mutate(self, config):
            super().mutate(config)
            for gene in self.connections.values():
                gene.weight *= 0.999

    return config_with(neat, Decaying)


def a_structural_mutation(neat):
    class Cautious(neat.DefaultGenome):
        def mutate_add_node(self, config):
            if len(self.nodes) < 20:
                super().mutate_add_node(config)

    return config_with(neat, Cautious)


def a_gene(neat):
    attributes = importlib.import_module(f"{neat.__name__}.attributes")

    class Leaky(neat.DefaultNodeGene):
        _gene_attributes = (
            *neat.DefaultNodeGene._gene_attributes,
            attributes.FloatAttribute("leak"),
        )

    class LeakyGenome(neat.DefaultGenome):
        @classmethod
        def parse_config(cls, param_dict):
            param_dict.update(node_gene_type=Leaky, connection_gene_type=neat.DefaultConnectionGene)
            return neat.genome.DefaultGenomeConfig(param_dict)

    return config_with(neat, LeakyGenome, more=keys_of("leak", 0, 0.1))


def classes():
    """A generation of 150 on XOR, with the usual fitness function."""
    for make in (
        a_field,
        a_stagnation,
        genome_methods,
        changing_genes,
        a_structural_mutation,
        a_gene,
    ):
        seconds = []
        for neat in (ours, peer):
            fitness = usual_fitness(neat)
            neat.Population(make(neat), seed=0).run(fitness, 3)
            populations = [neat.Population(make(neat), seed=seed) for seed in range(SEEDS)]
            start = time.process_time()
            for population in populations:
                population.run(fitness, GENERATIONS)
            seconds.append((time.process_time() - start) / GENERATIONS / SEEDS)
        note = f"{seconds[0] * 1e3:.3g} ms against {seconds[1] * 1e3:.3g} ms"
        figure(make.__name__.replace("_", " "), seconds[1] / seconds[0], "x", at_least=1, note=note)


def compare_calls(name, make, call):
    """Time `call` on the network that `make(neat, sizes)` gives, small and large."""
    for shape in ((2, 0, 1), (4, 4, 2), (20, 10, 4)):
        sizes = dict(zip(("num_inputs", "num_hidden", "num_outputs"), shape, strict=True))
        sizes |= {"initial_connection": "full_nodirect", "feed_forward": False, "pop_size": 2}
        seconds = []
        for neat in (ours, peer):
            names = {"net": make(neat, sizes), "inputs": [random.random()] * shape[0]}
            times = timeit.repeat(call, timer=time.process_time, number=200, globals=names)
            seconds.append(min(times) / 200)
        note = f"{seconds[0] * 1e6:.2f} us against {seconds[1] * 1e6:.2f} us"
        shown = "-".join(str(size) for size in shape if size)
        figure(f"{name}, {shown}", seconds[1] / seconds[0], "x", at_least=10, note=note)


def first_genome(neat, config):
    return next(iter(neat.Population(config, seed=0).population.values()))


def ctrnn():
    """One call of `advance`."""

    def make(neat, sizes):
        config = config_for(neat, **sizes)
        return neat.ctrnn.CTRNN.create(first_genome(neat, config), config)

    compare_calls("one step", make, "net.advance(inputs, 0.01, 0.01)")
    compare_calls("ten steps", make, "net.advance(inputs, 0.1, 0.01)")


def iznn():
    """One call of `advance`."""

    def make(neat, sizes):
        more = "".join(keys_of(*pair) for pair in neat.iznn.FAST_SPIKING_PARAMS.items())
        config = config_with(neat, neat.iznn.IZGenome, more=more, **sizes)
        network = neat.iznn.IZNN.create(first_genome(neat, config), config)
        network.set_inputs([1.0] * sizes["num_inputs"])
        return network

    compare_calls("one step", make, "net.advance(0.05)")


if __name__ == "__main__":
    main(classes, ctrnn, iznn)
