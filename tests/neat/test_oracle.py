"""Networks and distances against neat-python 2.0.0, on genomes that it made itself."""

import math
import pickle
import random

import neat as peer
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from botcade import neat
from botcade.neat.activations import ACTIVATIONS
from botcade.neat.aggregations import AGGREGATIONS
from botcade.neat.sections import OUR_KEYS

from support import as_peer_config, run_python

# These can turn a rounding error into any difference at all once they feed each other.
WILD = {"inv", "exp", "cube", "square", "log", "sin"}
TAME = [name for name in ACTIVATIONS if name not in WILD]


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-9)


@pytest.fixture(scope="module", params=[True, False], ids=["feed-forward", "recurrent"])
def configs(request):
    ours = neat.Config(
        num_inputs=4,
        num_outputs=3,
        num_hidden=2,
        feed_forward=request.param,
        initial_connection="partial_direct 0.6",
        node_add_prob=0.5,
        node_delete_prob=0.2,
        conn_add_prob=0.9,
        conn_delete_prob=0.3,
        enabled_mutate_rate=0.1,
        activation_default="random",
        activation_options=TAME,
        aggregation_default="random",
        aggregation_options=list(AGGREGATIONS),
        compatibility_threshold=5,
        response_init_stdev=0.3,
        time_constant_init_stdev=0.2,
    )
    theirs = as_peer_config(ours)
    theirs.genome_config.innovation_tracker = peer.InnovationTracker()
    return ours, theirs


def copied(genome, module):
    """The same genes in `module`'s classes."""
    twin = module.DefaultGenome(genome.key)
    for key, gene in genome.nodes.items():
        twin.nodes[key] = module.DefaultNodeGene(key)
        vars(twin.nodes[key]).update(vars(gene))
    for key, gene in genome.connections.items():
        twin.connections[key] = module.DefaultConnectionGene(key, gene.innovation)
        twin.connections[key].weight, twin.connections[key].enabled = gene.weight, gene.enabled
    return twin


def mutant(config, seed, mutations):
    random.seed(seed)
    config.genome_config.node_indexer = None
    genome = peer.DefaultGenome(seed)
    genome.configure_new(config.genome_config)
    for _ in range(mutations):
        genome.mutate(config.genome_config)
    return genome


@pytest.mark.parametrize("name", peer.activations.ActivationFunctionSet().functions)
def test_every_activation(name):
    config = neat.Config(
        num_inputs=1,
        num_outputs=1,
        activation_default=name,
        weight_init_mean=1,
        weight_init_stdev=0,
        bias_init_stdev=0,
        pop_size=1,
    )
    network = neat.nn.FeedForwardNetwork.create(neat.Population(config).genomes[0], config)
    oracle = peer.activations.ActivationFunctionSet().get(name)
    for z in [0.0, 1e-12, -1e-12, 1e6, -1e6, *np.linspace(-70, 70, 701).tolist()]:
        assert network.activate([z]) == close([oracle(z)])


@pytest.mark.parametrize("name", peer.aggregations.AggregationFunctionSet().functions)
@given(terms=st.lists(st.integers(-4, 4).map(float) | st.floats(-9, 9), max_size=9))
def test_every_aggregation(name, terms):
    node = (
        0,
        ACTIVATIONS["identity"],
        AGGREGATIONS[name],
        0.0,
        1.0,
        [(-1, term) for term in terms],
    )
    oracle = peer.aggregations.AggregationFunctionSet().get(name)
    assert neat.nn.FeedForwardNetwork([-1], [0], [node]).activate([1]) == close([oracle(terms)])


@pytest.mark.parametrize("kind", ["FeedForwardNetwork", "RecurrentNetwork"])
@given(seed=st.integers(0, 10**6), mutations=st.integers(0, 25))
def test_outputs(configs, kind, seed, mutations):
    ours, theirs = configs
    genome = mutant(theirs, seed, mutations)
    oracle = getattr(peer.nn, kind).create(genome, theirs)
    network = getattr(neat.nn, kind).create(copied(genome, neat), ours)
    for step in range(4):
        inputs = [random.uniform(-2, 2) for _ in range(4)]
        assert network.activate(inputs) == close(oracle.activate(inputs))
        if step == 1:
            network = pickle.loads(pickle.dumps(network))


@given(seeds=st.tuples(st.integers(0, 10**6), st.integers(0, 10**6)), mutations=st.integers(0, 25))
def test_distances_sizes_and_pruning(configs, seeds, mutations):
    ours, theirs = (config.genome_config for config in configs)
    one, two = (mutant(configs[1], seed, mutations) for seed in seeds)
    assert copied(one, neat).distance(copied(two, neat), ours) == close(one.distance(two, theirs))
    assert copied(one, neat).size() == one.size()
    pruned, expected = copied(one, neat).get_pruned_copy(ours), one.get_pruned_copy(theirs)
    assert (set(pruned.nodes), set(pruned.connections)) == (
        set(expected.nodes),
        set(expected.connections),
    )


def test_evolved_genomes_give_the_same_outputs_alone_in_a_batch_exported_and_in_the_peer(configs):
    ours, theirs = configs
    population = neat.Population(ours, seed=1)
    population.run_batched(lambda networks: [random.random() for _ in range(len(networks))], 15)
    kind = "FeedForwardNetwork" if ours.genome_config.feed_forward else "RecurrentNetwork"
    steps = np.random.default_rng(0).uniform(-1, 1, (3, 2, 4))
    batch = neat.nn.NetworkBatch.create(population.population.items(), ours)
    together = np.array([batch.activate(cases) for cases in steps])
    for place, genome in enumerate(population.genomes):
        alone = getattr(neat.nn, kind).create(genome, ours)
        oracle = getattr(peer.nn, kind).create(copied(genome, peer), theirs)
        exported = {}
        exec(neat.export_python(genome, ours), exported)
        for step, inputs in enumerate(steps[:, 1].tolist()):
            outputs = alone.activate(inputs)
            assert outputs == together[step, place, 1].tolist() == exported["activate"](inputs)
            assert outputs == close(oracle.activate(inputs))


def test_functions_of_ones_own(configs):
    ours = neat.Config(
        num_inputs=4,
        num_outputs=2,
        feed_forward=configs[0].genome_config.feed_forward,
        activation_options="sigmoid wave",
        activation_mutate_rate=0.5,
        aggregation_default="spread",
        aggregation_options="spread sum",
        aggregation_mutate_rate=0.5,
    )
    theirs = as_peer_config(ours)
    for config in (ours, theirs):
        config.genome_config.add_activation("wave", lambda z: math.cos(z))
        config.genome_config.add_aggregation("spread", lambda terms: sum(map(abs, terms)))
    kind = "FeedForwardNetwork" if ours.genome_config.feed_forward else "RecurrentNetwork"

    def evaluate(genomes, config):
        for _, genome in genomes:
            network = getattr(neat.nn, kind).create(genome, config)
            oracle = getattr(peer.nn, kind).create(copied(genome, peer), theirs)
            for inputs in ([1, 2, 3, 4], [0.5, 0, -1, 0]):
                assert network.activate(inputs) == close(oracle.activate(inputs))
            genome.fitness = random.random()

    neat.Population(ours, seed=2).run(evaluate, 4)


LOAD = """
import pickle, sys, neat
config = neat.Config("config")
genome, network = pickle.load(open(sys.argv[1], "rb"))
made = getattr(neat.nn, type(network).__name__).create(genome, config)
print([network.activate([1, 0, -1, 0.5]), made.activate([1, 0, -1, 0.5])], neat.Config.__module__)
"""


@pytest.mark.parametrize("version", ["2.0.0", "0.92"])
def test_neat_pythons_pickles_load_under_botcade_run(configs, tmp_path, version):
    ours, theirs = configs
    genome = mutant(theirs, 8, 12)
    kind = (
        peer.nn.FeedForwardNetwork if ours.genome_config.feed_forward else peer.nn.RecurrentNetwork
    )
    network, fresh = kind.create(genome, theirs), kind.create(genome, theirs)
    network.activate([0, 1, 1, 0])
    if version == "0.92":  # whose genes had no time constants and no innovation numbers
        for gene in [*genome.nodes.values(), *genome.connections.values()]:
            vars(gene).pop("time_constant", vars(gene).pop("innovation", None))
    (tmp_path / "winner.pkl").write_bytes(
        pickle.dumps((genome, network), 2 if version == "0.92" else 5)
    )
    (tmp_path / "load.py").write_text(LOAD)
    ours.save(tmp_path / "config")
    printed = run_python("-m", "botcade", "run", "load.py", "winner.pkl", cwd=tmp_path)
    outputs, _, module = printed.stdout.strip().rpartition(" ")
    assert module == "botcade.neat.config", printed.stderr
    expected = [each.activate([1, 0, -1, 0.5]) for each in (network, fresh)]
    if version == "0.92" and ours.genome_config.feed_forward:
        links = [gene.key for gene in genome.connections.values() if gene.enabled]

        def is_computed(node):
            feeders = [source for source, target in links if target == node]
            return node < 0 or (bool(feeders) and all(map(is_computed, feeders)))

        expected[1] = [value * is_computed(node) for node, value in enumerate(expected[1])]
    assert np.array(eval(outputs)) == close(np.array(expected))


def test_neat_pythons_checkpoints_open(configs, tmp_path):
    population = peer.Population(configs[1], seed=1)
    population.add_reporter(peer.StatisticsReporter())
    population.add_reporter(peer.Checkpointer(1, filename_prefix=str(tmp_path / "old-")))
    population.run(
        lambda genomes, _: [setattr(genome, "fitness", key) for key, genome in genomes], 1
    )
    restored = neat.Checkpointer.restore_checkpoint(tmp_path / "old-1")
    assert restored.generation == 1
    assert restored.config.parameters() == configs[0].parameters().model_copy(
        update=dict.fromkeys(OUR_KEYS, 0)
    )
    for key, genome in population.population.items():
        assert (
            copied(genome, neat).distance(restored.population[key], restored.config.genome_config)
            == 0
        )
    assert restored.run_batched(lambda networks: np.ones(len(networks)), 2).fitness == 1
