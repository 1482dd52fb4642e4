"""ctrnn, iznn, the JSON export and graphs against neat-python 2.0.0."""

import copy
import json
import pickle
import random

import neat.export  # noqa: F401
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neat_libraries import config_of, evolved, number_keys, on_both, ours, peer

KEYS = {"num_inputs": 3, "num_outputs": 2, "num_hidden": 2, "feed_forward": False, "pop_size": 10}
KEYS |= {"initial_connection": "partial_direct 0.7", "node_add_prob": 0.6, "conn_add_prob": 0.9}
KEYS |= {"compatibility_threshold": 1000}


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-9)


def config_for(neat, kind):
    if kind == "iznn.IZNN":
        more = [number_keys(*pair, 0.001) for pair in neat.iznn.FAST_SPIKING_PARAMS.items()]
        strong = {"weight_init_stdev": 15, "bias_init_mean": 8}
        return config_of(neat, neat.iznn.IZGenome, more="".join(more), **KEYS, **strong)
    options = {"activation_default": "random", "activation_options": ["tanh", "gauss", "clamped"]}
    options |= {"aggregation_default": "random", "aggregation_options": ["sum", "max", "mean"]}
    is_acyclic = {"feed_forward": kind == "nn.FeedForwardNetwork"}
    return config_of(neat, time_constant_init_stdev=0.3, **options, **KEYS | is_acyclic)


def pairs_of_networks(kind, maker=ours):
    """Each library's network for the same genomes, which `maker` evolved."""
    module, name = kind.split(".")
    configs = {neat: config_for(neat, kind) for neat in (ours, peer)}
    return [
        [getattr(getattr(neat, module), name).create(genome, configs[neat]) for neat in configs]
        for genome in evolved(maker, configs[maker], 6).population.values()
    ]


def copies(network):
    return [network, copy.deepcopy(network), pickle.loads(pickle.dumps(network))]


@pytest.mark.parametrize("maker", [ours, peer], ids=["our genomes", "its genomes"])
def test_ctrnn(maker):
    for mine, theirs in pairs_of_networks("ctrnn.CTRNN", maker):
        networks = [mine]
        for step in range(30):
            arguments = [random.gauss(0, 1) for _ in range(3)], random.uniform(0, 0.2), 0.03
            expected = theirs.advance(*arguments)
            assert all(network.advance(*arguments) == close(expected) for network in networks)
            if step == 8:
                networks = copies(mine)
            for network in (*networks, theirs):
                if step == 14:
                    network.set_node_value(0, 0.75)
                elif step == 18:
                    network.reset()
                elif step == 24:
                    network.node_evals[1].time_constant = 0.2
        assert mine.time_seconds == close(theirs.time_seconds)
        values = mine.values[mine.active]
        assert values == close({key: theirs.values[theirs.active][key] for key in values})


def test_ctrnn_takes_one_time_constant_as_in_0_92():
    config = config_for(ours, "ctrnn.CTRNN")
    genome = evolved(ours, config).best_genome
    network = ours.ctrnn.CTRNN.create(genome, config, 0.05)
    for node in genome.nodes.values():
        node.time_constant = 0.05
    expected = peer.ctrnn.CTRNN.create(genome, config_for(peer, "ctrnn.CTRNN"))
    assert network.advance([1, 2, 3], 0.1, 0.01) == close(expected.advance([1, 2, 3], 0.1, 0.01))


@pytest.mark.parametrize("maker", [ours, peer], ids=["our genomes", "its genomes"])
def test_iznn(maker):
    spikes = 0
    for mine, theirs in pairs_of_networks("iznn.IZNN", maker):
        networks = [mine]
        for step in range(300):
            inputs = [random.random() for _ in range(3)]
            if step == 100:
                networks = copies(mine)
            for network in (*networks, theirs):
                network.set_inputs(inputs)
                if step == 150:
                    network.reset()
                elif step == 200:
                    network.neurons[0].bias += 5
                    network.neurons[1].inputs.append((-1, 4.0))
            expected = theirs.advance(0.25)
            assert all(network.advance(0.25) == expected for network in networks)
            spikes += sum(expected)
        for key, neuron in theirs.neurons.items():
            assert (mine.neurons[key].v, mine.neurons[key].u) == close((neuron.v, neuron.u))
    assert spikes > 50


@pytest.mark.parametrize("current", [10, 1e160])
def test_one_neuron_even_if_it_overflows(current):
    neurons = [
        neat.iznn.IZNeuron(0, **neat.iznn.CHATTERING_PARAMS, inputs=[]) for neat in (ours, peer)
    ]
    for _ in range(400):
        for neuron in neurons:
            neuron.current = current
            neuron.advance(0.25)
        mine, theirs = ((neuron.v, neuron.u, neuron.fired) for neuron in neurons)
        assert mine == close(theirs)


@pytest.mark.parametrize(
    "kind", ["nn.FeedForwardNetwork", "nn.RecurrentNetwork", "ctrnn.CTRNN", "iznn.IZNN"]
)
def test_the_json_export(kind, tmp_path):
    def content(text):
        document = json.loads(text)
        assert peer.export.json_format.validate_json(document)
        del document["metadata"]["created_timestamp"]
        # neat-python also lists nodes that cannot affect an output.
        links = {(link["from"], link["to"]): link for link in document["connections"]}
        needed = peer.graphs.required_for_output([], [-1, -2, -3, 0, 1], links)
        document["nodes"] = {node["id"]: node for node in document["nodes"] if node["id"] in needed}
        document["connections"] = {key: link for key, link in links.items() if key[1] in needed}
        return document

    for mine, theirs in pairs_of_networks(kind):
        ours.export.export_network_json(mine, tmp_path / "net.json", {"fitness": 3})
        expected = peer.export.export_network_json(theirs, metadata={"fitness": 3})
        assert content((tmp_path / "net.json").read_text()) == content(expected)


LINKS = st.tuples(st.integers(-2, 6), st.integers(0, 6))


@given(st.lists(LINKS, max_size=14, unique=True), LINKS)
def test_graphs(links, another):
    arguments = [-1, -2], [0, 1], links
    assert ours.graphs.required_for_output(*arguments) == peer.graphs.required_for_output(
        *arguments
    )
    assert ours.graphs.creates_cycle(links, another) == peer.graphs.creates_cycle(links, another)
    expected = peer.graphs.feed_forward_layers(*arguments)
    layers, required = ours.graphs.feed_forward_layers(*arguments)
    assert (layers, required) == expected
    assert ours.graphs.feed_forward_layers(*arguments)[0] == layers
    as_in_0_92 = ours.graphs.feed_forward_layers(*arguments)
    assert [set(layer) for layer in as_in_0_92] == layers


@on_both
def test_the_errors_that_programs_catch(neat):
    config = config_of(neat)
    section, genome = config.genome_config, evolved(neat, config).best_genome
    for error, call in (
        (RuntimeError, lambda: neat.nn.FeedForwardNetwork.create(genome, config).activate([1])),
        (RuntimeError, lambda: neat.nn.RecurrentNetwork.create(genome, config).activate([1])),
        (RuntimeError, lambda: neat.ctrnn.CTRNN.create(genome, config).advance([1], 1, 1)),
        (RuntimeError, lambda: neat.iznn.IZNN({}, [-1], []).set_inputs([])),
        (RuntimeError, lambda: neat.Population(config).run(lambda *_: None, 1)),
        (RuntimeError, lambda: type(section)({
            "node_gene_type": neat.DefaultNodeGene, "num_inputs": "two",
            "connection_gene_type": neat.DefaultConnectionGene,
        })),
        (neat.activations.InvalidActivationFunction, lambda: section.activation_defs.get("none")),
        (TypeError, lambda: section.add_activation("pair", lambda one, two: 0)),
        (TypeError, lambda: section.add_aggregation("number", 3)),
        (NameError, lambda: neat.DefaultStagnation.parse_config({"colour": "red"})),
        (FileNotFoundError, lambda: neat.Checkpointer.restore_checkpoint("no such checkpoint")),
    ):  # fmt: skip
        with pytest.raises(error):
            call()
