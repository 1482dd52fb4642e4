"""What a program writes to a population, a config or a network takes effect."""

import itertools
import math
import random

import pytest

from neat_libraries import (
    at_random,
    config_of,
    evolved,
    first,
    flat,
    on_both,
    ours,
    species_by_genome,
)


def one_species(neat, **keys):
    keys = {"max_stagnation": 3, "species_elitism": 0, "compatibility_threshold": 100} | keys
    return neat.Population(config_of(neat, **keys))


def lifetime(neat, population, between):
    """The generation in which a population that never improves dies out, up to 9."""
    try:
        for _ in range(9):
            population.run(flat, 1)
            population = between(population) or population
    except neat.CompleteExtinctionException:
        pass
    return population.generation


@on_both
def test_stagnation_follows_what_is_written_to_species(neat):
    def write(name, value):
        return lambda population: setattr(population.species.species[1], name, value(population))

    assert lifetime(neat, one_species(neat), lambda _: None) == 3
    assert lifetime(neat, one_species(neat), write("last_improved", lambda p: p.generation)) == 9
    assert lifetime(neat, one_species(neat), write("fitness_history", lambda _: [])) == 9


@on_both
def test_changing_the_population_keeps_species_and_their_ages(neat):
    def swap_one(population):
        key = max(population.population)
        newcomer = population.population[key] = neat.DefaultGenome(key)
        newcomer.configure_new(population.config.genome_config)
        population.species.speciate(population.config, population.population, population.generation)

    def start_again(old):
        return neat.Population(old.config, (old.population, old.species, old.generation))

    assert lifetime(neat, one_species(neat), swap_one) == 3
    assert lifetime(neat, one_species(neat), start_again) == 3


@on_both
def test_deleting_a_species(neat):
    population = evolved(neat, config_of(neat, compatibility_threshold=1.5))
    key, species = population.species.species.popitem()
    for member in species.members:
        del population.population[member]
    survivors = set(population.population)
    population.run(at_random, 1)
    assert key not in population.species.species
    for child in population.population.keys() - survivors:
        assert survivors.issuperset(population.reproduction.ancestors[child])


@on_both
def test_create_new_leaves_the_population_alone(neat):
    population = evolved(neat, config := config_of(neat))
    before = dict(population.population)
    made = population.reproduction.create_new(config.genome_type, config.genome_config, 5)
    assert population.population == before and len(made.keys() - before.keys()) == 5


@on_both
def test_keys_changed_between_generations(neat):
    population = evolved(neat, config := config_of(neat, compatibility_threshold=100))
    section = config.genome_config
    config.pop_size, config.reproduction_config.elitism = 50, 0
    section.bias_mutate_rate, section.bias_replace_rate = 0.0, 1.0
    section.bias_init_mean, section.bias_init_stdev = 7.0, 0.0
    section.activation_options, section.activation_mutate_rate = ["relu"], 1.0
    config.species_set_config.compatibility_threshold = 0.5
    population.run(at_random, 1)
    outputs = [genome.nodes[0] for genome in population.population.values()]
    assert [(node.bias, node.activation) for node in outputs] == [(7.0, "relu")] * 50
    assert len(population.species.species) > 1
    config.fitness_threshold = 0.5
    population.run(flat, 5)
    assert population.generation == 5


@on_both
def test_the_share_of_first_connections(neat):
    config = config_of(neat, num_inputs=10, initial_connection="partial_direct 0.5")
    config.genome_config.connection_fraction = 0.2
    assert len(first(neat.Population(config)).connections) == 2


@on_both
def test_counters_and_criteria(neat):
    population = one_species(neat, elitism=0, node_add_prob=1, node_delete_prob=0)
    population.generation, population.fitness_criterion = 70, lambda values: -math.inf
    population.config.fitness_threshold = 0
    population.reproduction.genome_indexer = itertools.count(5000)
    population.config.genome_config.node_indexer = itertools.count(800)
    population.reproduction.stagnation.species_fitness_func = len
    population.config.species_set_config.compatibility_threshold = 0.5
    population.species.indexer = itertools.count(300)
    population.run(at_random, 1)
    assert list(population.population) == list(range(5000, 5030))
    assert all(max(genome.nodes) >= 800 for genome in population.population.values())
    species = population.species.species
    assert (species[1].fitness, species[300].created, population.generation) == (30, 70, 71)


@on_both
def test_forgetting_the_best_genome(neat):
    population = neat.Population(config_of(neat))
    population.run(flat, 1)
    population.best_genome = None
    assert population.run(at_random, 1).fitness < 1


@on_both
def test_a_reporter_may_change_fitness_before_breeding(neat):
    class Favouring(neat.reporting.BaseReporter):
        def post_evaluate(self, config, population, species, best_genome):
            population[3].fitness = population[4].fitness = 5.0

    population = one_species(neat, survival_threshold=0.01)
    population.add_reporter(Favouring())
    population.run(at_random, 1)
    ancestors = population.reproduction.ancestors
    assert {key for child in population.population for key in ancestors[child]} == {3, 4}


@on_both
def test_reporters_get_true_members_figures_and_messages(neat):
    messages, ended = [], []

    class Listening(neat.reporting.BaseReporter):
        info = staticmethod(messages.append)

        def post_evaluate(self, config, population, species, best_genome):
            self.members = {key: dict(one.members) for key, one in species.species.items()}
            assert sorted(key for one in self.members.values() for key in one) == sorted(population)
            assert best_genome is population[best_genome.key]

        def species_stagnant(self, sid, species):
            ended.append(species.members == self.members[sid])

        def end_generation(self, config, population, species_set):
            for key in self.members.keys() & species_set.species.keys():
                scores = [genome.fitness for genome in self.members[key].values()]
                assert species_set.species[key].fitness == max(scores)
            for key, species in species_set.species.items():
                assert species.representative is species.members[species.representative.key]
                assert {species_set.get_species_id(name) for name in species.members} == {key}

    population = neat.Population(config_of(neat, compatibility_threshold=2, max_stagnation=2))
    population.add_reporter(Listening())
    population.run(at_random, 8)
    assert ended and all(ended)
    assert [message.split()[0] for message in messages] == ["Average", "Mean"] * 8


@on_both
def test_a_program_that_steps_the_generations_itself(neat, capsys):
    population = neat.Population(config := config_of(neat))
    statistics, reporters = neat.StatisticsReporter(), population.reporters
    for reporter in (statistics, neat.StdOutReporter(True)):
        population.add_reporter(reporter)
    population.run(flat, 1)
    for generation in (1, 2):
        genomes, species = population.population, population.species
        reporters.start_generation(gen=generation)
        for genome in genomes.values():
            genome.fitness = 100.0 * generation
        reporters.post_evaluate(config, genomes, species, best_genome=first(population))
        population.population = population.reproduction.reproduce(config, species, 30, generation)
        species.speciate(config, population.population, generation)
        reporters.end_generation(config, population.population, species_set=species)
    assert statistics.get_fitness_mean() == [1, 100, 200]
    assert "average fitness: 200.0" in capsys.readouterr().out
    assert species_by_genome(population) == species.genome_to_species


def linear(neat, kind):
    config = config_of(neat, activation_default="identity", activation_options=["identity"])
    genome = first(neat.Population(config))
    return lambda: getattr(neat.nn, kind).create(genome, config)


@on_both
@pytest.mark.parametrize("kind", ["FeedForwardNetwork", "RecurrentNetwork"])
def test_editing_one_network_leaves_its_twin(neat, kind):
    create = linear(neat, kind)
    network, twin = create(), create()
    (before,), links = network.activate([1, 1]), network.node_evals[0][5]
    for change in (1, 2):
        links[0] = links[0][0], links[0][1] + 1
        assert network.activate([1, 1]) == pytest.approx([before + change])
    assert twin.activate([1, 1]) == create().activate([1, 1]) == [before]


@on_both
def test_networks_of_one_genome_have_values_of_their_own(neat):
    create = linear(neat, "FeedForwardNetwork")
    networks = [create() for _ in range(70)]
    outputs = [network.activate([number, 0]) for number, network in enumerate(networks)]
    assert [network.values[-1] for network in networks] == list(range(70))
    assert [[network.values[0]] for network in networks] == outputs


@on_both
def test_writing_a_recurrent_networks_memory(neat):
    identity = neat.activations.identity_activation
    network = neat.nn.RecurrentNetwork([-1], [0], [(0, identity, sum, 0, 1, [(-1, 1), (0, 1)])])
    assert [network.activate([5]), network.activate([1])] == [[5], [6]]
    for side in network.values:
        side[0] = 20.0
    assert network.activate([1]) == [21]
    network.reset()
    assert network.activate([1]) == [1]


@on_both
def test_replacing_a_built_in_activation(neat):
    config = config_of(neat)
    config.genome_config.activation_defs.functions["sigmoid"] = lambda z: 42.0
    network = neat.nn.FeedForwardNetwork.create(first(neat.Population(config)), config)
    assert network.activate([random.random(), 0]) == [42]


def test_keys_of_inputs_that_the_engine_cannot_take_are_refused():
    with pytest.raises(RuntimeError, match="input_keys must be"):
        config_of(ours).genome_config.input_keys = [-2, -1]
