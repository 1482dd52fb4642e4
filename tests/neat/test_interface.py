"""What programs do with a population."""

import copy
import json
import math
import pickle
import random

import numpy as np
import pytest

import botcade
from botcade import neat
from botcade.core.errors import InputError

from support import ROOT, run_python

CASES = [(0, 0), (0, 1), (1, 0), (1, 1)]


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return neat.Config(ROOT / "examples/xor.cfg", pop_size=40, fitness_threshold=9)


def score(genome, config):
    network = neat.nn.FeedForwardNetwork.create(genome, config)
    return 4 - sum((network.activate(case)[0] - (case[0] ^ case[1])) ** 2 for case in CASES)


def noisy(genomes, config):
    for _, genome in genomes:
        genome.fitness = score(genome, config) + random.random() / 10


def printed(population):
    return [str(genome) for genome in (population.best_genome, *population.population.values())]


def evolved(config, generations=6, **options):
    population = neat.Population(config, **options)
    population.run(noisy, generations)
    return population


def test_each_way_to_seed_makes_a_run_repeatable(config):
    expected = printed(evolved(config, seed=7))
    random.seed(7)
    assert printed(evolved(config)) == expected
    assert printed(evolved(config)) != expected
    config.seed = 7
    assert printed(evolved(config)) == expected


def test_reading_genes_and_reporting_change_nothing(config):
    def nosy(genomes, config):
        assert all(genome.nodes and len(genome.connections) < 99 for _, genome in genomes)
        noisy(genomes, config)

    population = neat.Population(config, seed=1)
    for reporter in (neat.StdOutReporter(True), neat.StatisticsReporter(), neat.Checkpointer(2)):
        population.add_reporter(reporter)
    population.run(nosy, 6)
    assert printed(population) == printed(evolved(config, seed=1))


def test_a_genome_kept_from_an_earlier_generation_stays_what_it_was(config):
    kept = []

    def keep(genomes, config):
        noisy(genomes, config)
        kept.extend((genome, genome.fitness, score(genome, config)) for _, genome in genomes)

    winner = neat.Population(config, seed=1).run(keep, 10)
    assert all((genome.fitness, score(genome, config)) == tuple(then) for genome, *then in kept)
    assert winner.fitness == max(fitness for _, fitness, _ in kept)


def test_changed_genes_reach_networks_and_children(config):
    config.genome_config.bias_mutate_rate = config.genome_config.bias_replace_rate = 0

    def meddle(genomes, config):
        for _, genome in genomes:
            before = neat.nn.FeedForwardNetwork.create(genome, config)
            genome.connections.clear()
            genome.nodes[0].bias, genome.nodes[0].activation = 0.25, "identity"
            assert neat.nn.FeedForwardNetwork.create(genome, config).activate((1, 1)) == [0.25]
            assert before.activate((1, 1)) != [0.25]
            genome.fitness = 1

    population = neat.Population(config, seed=1)
    population.run(meddle, 1)
    assert {genome.nodes[0].bias for genome in population.population.values()} == {0.25}


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda genome: pickle.loads(pickle.dumps(genome))]
)
@pytest.mark.parametrize("edited", [False, True])
def test_copies_are_equal_and_independent(config, duplicate, edited):
    genome = evolved(config, seed=1).genomes[5]
    genome.notes = ["mine"]
    if edited:
        genome.nodes[0].bias = 3.0
    twin = duplicate(genome)
    assert (str(twin), twin.notes, score(twin, config)) == (
        str(genome),
        ["mine"],
        score(genome, config),
    )
    twin.nodes[0].bias += 1
    assert score(twin, config) != score(genome, config)
    assert len(pickle.dumps(genome)) < 2000


def test_a_broken_genome_is_refused_before_any_kernel(config):
    genome = neat.Population(config, seed=1).genomes[0]
    genome.connections[-9, 0] = neat.DefaultConnectionGene((-9, 0))
    with pytest.raises(InputError, match=r"\(-9, 0\)"):
        score(genome, config)
    other = neat.Population(neat.Config(num_inputs=5, num_outputs=1)).genomes[0]
    with pytest.raises(InputError, match="2 inputs"):
        score(other, config)


def test_activate_takes_any_sequence_of_numbers_and_nothing_else(config):
    network = neat.nn.FeedForwardNetwork.create(neat.Population(config, seed=1).genomes[0], config)
    expected = network.activate((1.0, 0.0))
    for inputs in (
        [1, 0],
        (True, False),
        np.array([1, 0], np.uint8),
        np.array([[1.0], [0.0]]),
        {1: 1, 2: 0}.values(),
    ):
        assert network.activate(inputs) == expected
    assert network.values == {-1: 1, -2: 0, 0: expected[0]}
    with pytest.raises(RuntimeError, match="Expected 2 inputs, got 3"):
        network.activate([1, 2, 3])
    for inputs in ([1, None], ["1", "0"], [[1, 2], [3, 4]], 5):
        with pytest.raises(TypeError):
            network.activate(inputs)


@pytest.mark.parametrize(
    ("fitness", "error"), [(math.nan, "genome 8 .*NaN"), (None, "not assigned to genome 8")]
)
def test_a_missing_fitness_names_the_genome(config, fitness, error):
    def evaluate(genomes, config):
        for key, genome in genomes:
            genome.fitness = fitness if key == 8 else np.array([1.0]) if key % 2 else -math.inf

    with pytest.raises((InputError, RuntimeError), match=error):
        neat.Population(config).run(evaluate, 1)


def test_infinite_fitness_is_allowed(config):
    def evaluate(genomes, config):
        for key, genome in genomes:
            genome.fitness = -math.inf if key % 2 else 1

    assert neat.Population(config, seed=1).run(evaluate, 5).fitness == 1


def test_extinction_keeps_the_best_genome(config):
    config.stagnation_config.species_elitism, config.stagnation_config.max_stagnation = 0, 0
    population = neat.Population(config, seed=1)
    with pytest.raises(neat.CompleteExtinctionException):
        population.run(noisy, 5)
    assert population.best_genome.fitness > 2
    config.reset_on_extinction = True
    assert len(evolved(config).population) == 40


def test_resuming_from_a_checkpoint_equals_an_unbroken_run(config):
    config.genome_config.add_activation("half", lambda z: z / 2)
    config.genome_config.activation_options = ["sigmoid", "half"]
    config.genome_config.activation_mutate_rate = 0.2
    config.species_set_config.target_species = 4
    whole = neat.Population(config, seed=3)
    whole.add_reporter(neat.Checkpointer(5))
    whole.run(noisy, 12)
    resumed = neat.Checkpointer.restore_checkpoint("neat-checkpoint-5")
    assert (resumed.generation, resumed.best_genome.fitness > 2) == (5, True)
    resumed.run(noisy, 7)
    assert printed(resumed) == printed(whole)
    with pytest.warns(UserWarning, match=r"0\.92"):
        assert neat.Checkpointer.restore_checkpoint("neat-checkpoint-9").generation == 10
    with pytest.raises(InputError, match="neat-checkpoint-77"):
        neat.Checkpointer.restore_checkpoint("neat-checkpoint-77")


@pytest.mark.parametrize("elitism", [0, 2])
def test_a_restored_population_never_returns_another_tasks_winner(config, elitism):
    def task(bonus):
        def evaluate(genomes, config):
            for _, genome in genomes:
                genome.fitness = bonus + score(genome, config)

        return evaluate

    config.reproduction_config.elitism, config.fitness_threshold = elitism, 999
    whole = neat.Population(config, seed=3)
    whole.add_reporter(neat.Checkpointer(5))
    winner = whole.run(task(100), 6)
    harder = neat.Checkpointer.restore_checkpoint("neat-checkpoint-5").run(task(0), 1)
    assert harder.fitness == score(harder, config)
    if elitism:
        same = neat.Checkpointer.restore_checkpoint("neat-checkpoint-5").run(task(100), 1)
        assert (same.key, same.fitness) == (winner.key, winner.fitness)


@pytest.mark.parametrize(("later_fields", "output"), [({}, 0), ({"time_constant": 1.0}, 2.5)])
def test_a_genome_pickled_by_0_92_gives_0_behind_a_node_with_no_inputs(
    config, later_fields, output
):
    nodes = {key: neat.DefaultNodeGene(key) for key in (0, 7)}
    for node in nodes.values():
        vars(node).update(later_fields, bias=0.5, response=1.0, activation="identity")
    links = {key: neat.DefaultConnectionGene(key) for key in ((-1, 0), (7, 0))}
    for link in links.values():
        vars(link).update(weight=2.0, enabled=True)
    genome = neat.DefaultGenome.__new__(neat.DefaultGenome)
    genome.__setstate__({"key": 1, "connections": links, "nodes": nodes, "fitness": 1.0})
    neat.save_genome(genome, config, "winner.json")
    networks = [
        neat.nn.FeedForwardNetwork.create(each, config)
        for each in (genome, copy.deepcopy(genome), pickle.loads(pickle.dumps(genome)))
    ]
    for network in (*networks, neat.load_network("winner.json")):
        assert network.activate([0.5, 0]) == [output]
    assert neat.nn.NetworkBatch.create([genome], config).activate([[0.5, 0]]).item() == output
    assert genome.nodes[0].bias == 0.5


def test_a_pickled_population_goes_on(config):
    population = evolved(config, seed=2)
    twin = pickle.loads(pickle.dumps(population))
    for each in (population, twin):
        random.seed(0)
        each.run(noisy, 3)
    assert printed(twin) == printed(population)


def test_a_program_may_run_the_generations_itself_and_swap_members(config):
    population = neat.Population(config, seed=4)
    for _ in range(6):
        noisy(population.population.items(), config)
        population.population = population.reproduction.reproduce(
            config, population.species, 40, population.generation
        )
        population.species.speciate(config, population.population, population.generation)
        population.generation += 1
    assert printed(population)[1:] == printed(evolved(config, seed=4))[1:]

    guest = neat.DefaultGenome(9999)
    guest.configure_new(config.genome_config)
    guest.mutate_add_node(config.genome_config)
    assert guest.size() == (2, 3)
    population.population[9999] = guest
    population.run(
        lambda genomes, _: [setattr(genome, "fitness", key / 1e4) for key, genome in genomes], 1
    )
    assert len(population.population) == 40 and str(population.population[9999]) == str(guest)


def test_statistics_and_plots(config, tmp_path):
    from botcade.show import visualize

    visited = []

    class Mine(neat.reporting.BaseReporter):
        def post_evaluate(self, config, population, species, best_genome):
            visited.append({key: one.get_fitnesses() for key, one in species.species.items()})
            assert best_genome.key in species.get_species(best_genome.key).members

    config.species_set_config.compatibility_threshold = 1.5
    population, stats = neat.Population(config, seed=1), neat.StatisticsReporter()
    population.add_reporter(stats)
    population.add_reporter(Mine())
    winner = population.run(noisy, 8)
    everyone = [np.concatenate(list(generation.values())) for generation in visited]
    assert stats.get_fitness_mean() == pytest.approx([scores.mean() for scores in everyone])
    assert [genome.fitness for genome in stats.most_fit_genomes] == [
        scores.max() for scores in everyone
    ]
    sizes = stats.get_species_sizes()[-1]
    assert {key + 1: size for key, size in enumerate(sizes) if size} == {
        key: len(scores) for key, scores in visited[-1].items()
    }
    assert {
        key: list(members.values()) for key, members in stats.generation_statistics[-1].items()
    } == visited[-1]
    assert stats.best_genome().fitness == winner.fitness
    stats.save()
    visualize.plot_stats(stats)
    visualize.plot_species(stats)
    visualize.draw_net(config, winner, node_names={-1: "$a", 0: "xor"})
    assert len(list(tmp_path.glob("*.svg"))) == len(list(tmp_path.glob("*.csv"))) == 3


def test_a_winner_saved_as_json_loads_and_founds_a_population(config, tmp_path):
    winner = evolved(config, seed=1).best_genome
    neat.save_genome(winner, config, "winner.json")
    assert json.loads((tmp_path / "winner.json").read_text())["version"] == 1
    assert str(neat.load_genome("winner.json")) == str(winner)
    assert neat.load_network("winner.json").activate((0, 1)) == neat.nn.FeedForwardNetwork.create(
        winner, config
    ).activate((0, 1))
    family = neat.Population(config, start_from="winner.json", seed=1).genomes
    distances = [genome.distance(winner, config.genome_config) for genome in family]
    assert len(family) == 40 and distances[0] == 0 < np.median(distances) < 2

    trained = ROOT / "src/botcade/games/flappy/trained/tutorial.json"
    bot, network = botcade.load_bot(trained), neat.load_network(trained)
    for visited in np.random.default_rng(0).normal(size=(50, len(bot.saved.features))):
        assert bot(visited) == (network.activate(visited)[0] > 0)


PARALLEL = """
import multiprocessing, sys
import neat.nn
from neat.parallel import ParallelEvaluator

def score(genome, config):
    return neat.nn.FeedForwardNetwork.create(genome, config).activate((1, 2))[0]

def serial(genomes, config):
    for _, genome in genomes:
        genome.fitness = score(genome, config)

if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[2])
    config = neat.Config(num_inputs=2, num_outputs=1, pop_size=30, seed=1)
    parallel = ParallelEvaluator(2, score).evaluate
    winners = [neat.Population(config).run(fitness, 3) for fitness in (serial, parallel)]
    print(str(winners[0]) == str(winners[1]))
"""


def test_parallel_evaluation_under_spawn(tmp_path):
    (tmp_path / "parallel.py").write_text(PARALLEL)
    done = run_python("-m", "botcade", "run", tmp_path / "parallel.py", "--method", "spawn")
    assert (done.stdout, done.stderr) == ("True\n", "")


def test_the_usual_xor_program_runs_unchanged():
    done = run_python("-m", "botcade", "run", ROOT / "examples/xor.py")
    assert done.returncode == 0 and "(1.0, 1.0) -> [" in done.stdout, done.stderr


def test_the_interface_loads_no_drawing_and_no_gymnasium():
    heavy = {"pygame", "matplotlib", "gymnasium"}
    code = f"import sys; from botcade import neat, nav; print({heavy} & set(sys.modules))"
    assert run_python("-c", code).stdout == "set()\n"
