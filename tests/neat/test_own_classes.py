"""A program's own genome, genes, reproduction, species and stagnation."""

import gzip
import pickle
import random
from collections import Counter

import pytest

from botcade.core.errors import InputError

from neat_libraries import (
    at_random,
    config_of,
    evolved,
    first,
    flat,
    number_keys,
    on_both,
    ours,
    peer,
)


@on_both
def test_a_genome_with_a_field_of_its_own(neat):
    class Tagged(neat.DefaultGenome):
        def __init__(self, key):
            super().__init__(key)
            self.games = []

    def play(genomes, config):
        at_random(genomes, config)
        for key, genome in genomes:
            genome.games.append(key)
            neat.nn.FeedForwardNetwork.create(genome, config).activate([0, 1])

    population = neat.Population(config_of(neat, Tagged))
    assert type(population.run(play, 1)) is Tagged
    games = {key: genome.games for key, genome in population.population.items()}
    assert games == {key: [key] * (key <= 30) for key in games}  # only elites have played
    assert any(games.values())


GENOME_METHODS = [
    "configure_new", "configure_crossover", "mutate", "mutate_add_node", "mutate_delete_node",
    "mutate_add_connection", "mutate_delete_connection", "add_connection", "connect_full_nodirect",
    "compute_full_connections", "distance",
]  # fmt: skip
METHODS = [("DefaultGenome", name) for name in GENOME_METHODS]
METHODS += [
    (kind, name)
    for kind in ("DefaultNodeGene", "DefaultConnectionGene")
    for name in ("init_attributes", "mutate", "copy", "crossover", "distance")
]
METHODS += [
    ("DefaultReproduction", "create_new"), ("DefaultReproduction", "reproduce"),
    ("DefaultSpeciesSet", "speciate"), ("DefaultStagnation", "update"),
    ("genome.DefaultGenomeConfig", "get_new_node_key"), ("species.Species", "update"),
    ("species.Species", "get_fitnesses"), ("attributes.FloatAttribute", "mutate_value"),
    ("attributes.FloatAttribute", "init_value"), ("attributes.FloatAttribute", "clamp"),
    ("attributes.BoolAttribute", "mutate_value"), ("attributes.StringAttribute", "init_value"),
]  # fmt: skip


@on_both
@pytest.mark.parametrize(("path", "name"), METHODS)
def test_a_method_that_a_program_replaces_is_called(neat, path, name, monkeypatch):
    kind, calls = neat, []
    for part in path.split("."):
        kind = getattr(kind, part)
    usual = getattr(kind, name)

    def counted(*arguments, **keywords):
        calls.append(name)
        return usual(*arguments, **keywords)

    monkeypatch.setattr(kind, name, counted)
    assert len(evolved(neat, config_of(neat)).population) == 30
    assert calls


def leaky_genome(neat):
    class Leaky(neat.DefaultNodeGene):
        _gene_attributes = (
            *neat.DefaultNodeGene._gene_attributes,
            neat.attributes.FloatAttribute("leak"),
            neat.attributes.IntegerAttribute("delay"),
        )

    class LeakyGenome(neat.DefaultGenome):
        @classmethod
        def parse_config(cls, keys):
            keys.update(node_gene_type=Leaky, connection_gene_type=neat.DefaultConnectionGene)
            return neat.genome.DefaultGenomeConfig(keys)

    delay = {"min_value": 2, "max_value": 5, "mutate_power": 9, "mutate_rate": 1, "replace_rate": 0}
    more = "".join(f"delay_{key} = {value}\n" for key, value in delay.items())
    return config_of(neat, LeakyGenome, more=more + number_keys("leak", 50, 0.1))


@on_both
def test_genes_with_attributes_of_their_own_inherit_and_mutate_them(neat):
    config = leaky_genome(neat)
    population = neat.Population(config)
    founding = {genome.nodes[0].leak for genome in population.population.values()}
    population.run(at_random, 1)
    assert len(founding & {genome.nodes[0].leak for genome in population.population.values()}) > 2
    population.run(at_random, 4)
    nodes = [node for genome in population.population.values() for node in genome.nodes.values()]
    assert all(48 < node.leak < 52 and node.delay in (2, 3, 4, 5) for node in nodes)
    assert len({node.leak for node in nodes} - founding) > 10
    assert len(neat.nn.FeedForwardNetwork.create(first(population), config).activate([0, 1])) == 1


def statistics_of_children(neat, in_objects):
    class Own(neat.DefaultGenome):
        def mutate_add_node(self, config):
            super().mutate_add_node(config)

    config = config_of(neat, *[Own] * in_objects, num_hidden=2, initial_connection="full_direct")
    section, counts = config.genome_config, Counter()
    one, two, *_ = evolved(neat, config, 0).population.values()
    one.fitness, two.fitness = 2.0, 1.0
    one.connections[-1, 0].enabled = False
    for key in range(1500):
        child = config.genome_type(key)
        child.configure_crossover(one, two, section)
        counts["from the fitter"] += child.nodes[0].bias == one.nodes[0].bias
        counts["stays disabled"] += not child.connections[-1, 0].enabled
        bias = child.nodes[0].bias
        child.mutate(section)
        counts["bias changes"] += child.nodes[0].bias != bias
        counts["gains a node"] += bool(child.nodes.keys() - one.nodes.keys())
        counts["loses a node"] += bool(one.nodes.keys() - child.nodes.keys())
        counts["gains a link"] += bool(child.connections.keys() - one.connections.keys())
        counts["loses a link"] += bool(one.connections.keys() - child.connections.keys())
    return {name: count / 1500 for name, count in counts.items()}


@pytest.mark.parametrize("in_objects", [False, True])
def test_genomes_bred_one_at_a_time_vary_as_neat_pythons(in_objects):
    expected = statistics_of_children(peer, in_objects)
    assert statistics_of_children(ours, in_objects) == pytest.approx(expected, abs=0.06)


def children_of(neat, kind, **keys):
    """The children in the second generation, each with its parents."""
    population = neat.Population(config_of(neat, kind, compatibility_threshold=100, **keys))
    old = dict(population.population)
    population.run(at_random, 1)
    ancestors = population.reproduction.ancestors
    return [
        (child, *map(old.get, ancestors[key]))
        for key, child in population.population.items()
        if key not in old
    ]


@on_both
def test_a_subclass_may_skip_or_adjust_the_usual_breeding(neat):
    class Unmutated(neat.DefaultGenome):
        def mutate(self, config):
            pass

    class OneParent(Unmutated):
        def configure_crossover(self, genome1, genome2, config):
            super().configure_crossover(genome2, genome2, config)

    class Annealing(neat.DefaultGenome):
        def mutate(self, config):
            config.bias_init_mean = float(self.key % 20)
            super().mutate(config)

    class Plain(neat.DefaultGenome):
        def mutate(self, config):
            super().mutate(config)

    def bias(genome):
        return genome.nodes[0].bias

    family = children_of(neat, Unmutated)
    assert all(bias(child) in map(bias, parents) for child, *parents in family)
    assert len({bias(child) == bias(one) for child, one, _ in family}) == 2
    assert all(bias(child) == bias(two) for child, _, two in children_of(neat, OneParent))
    replacing = {"bias_mutate_rate": 0, "bias_replace_rate": 1}
    family = children_of(neat, Annealing, bias_init_stdev=0, **replacing)
    assert all(bias(child) == child.key % 20 for child, *_ in family)
    family = children_of(neat, Plain, **replacing)
    assert not any(bias(child) in map(bias, parents) for child, *parents in family)


@on_both
def test_networks_of_a_genome_class_that_only_borrows_our_genes(neat):
    class StrangeGenome:
        parse_config = neat.DefaultGenome.parse_config

        def __init__(self, key):
            self.key, self.fitness, self.nodes, self.connections = key, None, {}, {}

        def configure_new(self, config):
            self.nodes[0] = neat.DefaultGenome.create_node(config, 0)
            self.connections[-1, 0] = neat.DefaultGenome.create_connection(config, -1, 0, 1)

        def distance(self, other, config):
            return 0

    def check(genomes, config):
        for _, genome in genomes:
            for kind in (neat.nn.FeedForwardNetwork, neat.nn.RecurrentNetwork) * 2:
                expected = genome.nodes[0].bias + genome.connections[-1, 0].weight
                assert kind.create(genome, config).activate([1, 0]) == pytest.approx([expected])
                genome.nodes[0].bias += 1
            genome.fitness = 2e9

    config = config_of(
        neat, StrangeGenome, activation_default="identity", activation_options=["identity"]
    )
    assert neat.Population(config).run(check, 1).fitness == 2e9


class NumberGenome:
    """Not a network at all."""

    @classmethod
    def parse_config(cls, keys):
        return type("Keys", (), {"step": float(keys["step"])})()

    def __init__(self, key):
        self.key, self.fitness = key, None

    def configure_new(self, config):
        self.value = 0.0

    def configure_crossover(self, one, two, config):
        self.value = (one.value + two.value) / 2

    def mutate(self, config):
        self.value += random.gauss(0, config.step)

    def distance(self, other, config):
        return abs(self.value - other.value)

    def size(self):
        return 1


@on_both
def test_a_genome_that_shares_nothing_with_ours(neat):
    def near_five(genomes, config):
        for _, genome in genomes:
            genome.fitness = -abs(genome.value - 5)

    population = neat.Population(config_of(neat, NumberGenome, more="step = 0.5\n"))
    for reporter in (neat.StdOutReporter(True), neat.StatisticsReporter()):
        population.add_reporter(reporter)
    assert population.run(near_five, 25).value == pytest.approx(5, abs=0.1)


@on_both
def test_a_programs_own_distance_makes_the_species(neat):
    class Parity(neat.DefaultGenome):
        def distance(self, other, config):
            return 99 * (self.key % 2 != other.key % 2)

    species = evolved(neat, config_of(neat, Parity)).species.species.values()
    assert sorted([*{key % 2 for key in one.members}] for one in species) == [[0], [1]]


@on_both
def test_a_programs_own_stagnation_ends_species(neat):
    class Harsh(neat.DefaultStagnation):
        def update(self, species_set, generation):
            verdicts = super().update(species_set, generation)
            return [(key, one, key == 1) for key, one, _ in verdicts]

    population = neat.Population(config_of(neat, Harsh, compatibility_threshold=1.5))
    assert {1, 2} <= population.species.species.keys()
    population.run(at_random, 1)
    assert 1 not in population.species.species and 2 in population.species.species


@on_both
def test_a_programs_own_sizes_of_species(neat):
    class FirstTakesMost(neat.DefaultReproduction):
        @staticmethod
        def compute_spawn(adjusted_fitness, previous_sizes, pop_size, min_species_size):
            best = adjusted_fitness.index(max(adjusted_fitness))
            return [25 if place == best else 5 for place in range(2)]

    class Parity(neat.DefaultGenome):
        def distance(self, other, config):
            return 99 * (self.key % 2 != other.key % 2)

    def odd_is_better(genomes, config):
        for key, genome in genomes:
            genome.fitness = key % 2

    population = neat.Population(config_of(neat, FirstTakesMost, Parity, elitism=0))
    population.run(odd_is_better, 1)
    mothers = [population.reproduction.ancestors[key][0] for key in population.population]
    assert sum(key % 2 for key in mothers) == 25


@on_both
def test_a_reproduction_and_a_species_set_written_from_nothing(neat):
    class CloningReproduction(neat.DefaultReproduction):
        def reproduce(self, config, species, pop_size, generation):
            (only,) = species.species.values()
            best = max(only.members.values(), key=lambda genome: genome.fitness)
            children = [config.genome_type(next(self.genome_indexer)) for _ in range(pop_size)]
            for child in children:
                child.configure_crossover(best, best, config.genome_config)
            return {child.key: child for child in children}

    class SingleSpeciesSet:
        parse_config = staticmethod(dict)

        def __init__(self, config, reporters):
            self.species = {7: neat.species.Species(7, 0)}

        def speciate(self, config, population, generation):
            self.species[7].update(next(iter(population.values())), dict(population))

    for classes in ([SingleSpeciesSet], [SingleSpeciesSet, CloningReproduction]):
        population = neat.Population(config_of(neat, *classes))
        best = population.run(at_random, 1)
        assert population.species.species[7].members == population.population
    biases = [genome.nodes[0].bias for genome in population.population.values()]
    assert biases == [best.nodes[0].bias] * 30


@on_both
def test_a_genome_built_by_hand(neat):
    config = config_of(neat)
    section, population = config.genome_config, neat.Population(config)
    genome = neat.DefaultGenome(999)
    for key, bias in ((0, 0.5), (40, -1.0)):
        node = genome.nodes[key] = genome.create_node(section, key)
        node.bias, node.activation = bias, "identity"
    genome.add_connection(section, -1, 40, 2.0, True)
    genome.add_connection(section, 40, 0, 3.0, True)
    genome.add_connection(section, -2, 0, 9.0, False)
    assert neat.nn.FeedForwardNetwork.create(genome, config).activate([4, 1]) == [21.5]

    def only_it(genomes, config):
        for _, one in genomes:
            one.fitness = float(40 in one.nodes)

    population.population[999] = genome
    population.species.speciate(config, population.population, 0)
    assert population.run(only_it, 1).key == 999
    assert sum(40 in one.nodes for one in population.population.values()) > 1


class Discounting(ours.DefaultGenome):
    discount = 0.5

    def mutate(self, config):
        super().mutate(config)
        self.discount = random.random()


def test_a_checkpoint_of_a_programs_own_classes_resumes_exactly(tmp_path):
    def summary(population):
        return [(str(genome), genome.discount) for genome in population.population.values()]

    population = ours.Population(config_of(ours, Discounting))
    population.add_reporter(ours.Checkpointer(3, filename_prefix=f"{tmp_path}/at-"))
    population.run(at_random, 5)
    restored = ours.Checkpointer.restore_checkpoint(tmp_path / "at-3")
    restored.run(at_random, 2)
    assert summary(restored) == summary(population)
    assert summary(pickle.loads(pickle.dumps(restored))) == summary(population)


def test_a_pickled_checkpoint_may_not_call_a_function(tmp_path):
    class Caller:
        def __reduce__(self):
            return flat, ([], None)

    (tmp_path / "checkpoint").write_bytes(gzip.compress(pickle.dumps(Caller())))
    with pytest.raises(InputError, match="would call a function"):
        ours.Checkpointer.restore_checkpoint(tmp_path / "checkpoint")
