import json

import numpy as np
import pytest

import botcade
from botcade.core.bot import Interface
from botcade.core.errors import InputError
from botcade.core.spaces import Actions
from botcade.learn.dense import DenseNetwork

STICK = Actions.continuous(x=(-1, 1), y=(0, 10))
PAD = Actions.buttons(*"abcde")


def network_of(inputs, actions, **options):
    features = tuple(f"input {index}" for index in range(inputs))
    return DenseNetwork.of(Interface("any", features, actions), options)


def random_vector(network, seed=0):
    return 2 * network.spread * np.random.default_rng(seed).normal(size=network.size)


def sums_by_numpy(network, vector, obs):
    """The output neurons' sums, before any squashing."""
    weights, biases = network.unpack(vector)
    for layer, bias in zip(weights[:-1], biases[:-1], strict=True):
        obs = np.tanh(obs @ layer + bias)
    return obs @ weights[-1] + biases[-1]


@pytest.mark.parametrize(("inputs", "hidden"), [(7, [10]), (3, []), (142, [70, 5])])
def test_outputs_equal_numpy_for_dense_and_sparse_inputs(inputs, hidden):
    network = network_of(inputs, STICK, hidden=hidden)
    vector, draws = random_vector(network), np.random.default_rng(1)
    bot = network.bot(vector)
    for share in np.linspace(0, 1, 40):
        obs = 3 * draws.normal(size=inputs) * (draws.random(inputs) < share)
        x, y = np.tanh(sums_by_numpy(network, vector, obs))
        assert bot(obs) == pytest.approx([x, 5 + 5 * y], abs=3e-3)


def test_buttons_are_decided_every_few_steps_and_held_between():
    network = network_of(30, PAD, hidden=8, every=3)
    vector = random_vector(network)
    bot, sights = network.bot(vector), np.random.default_rng(2).normal(size=(30, 30))
    wanted = (sums_by_numpy(network, vector, sights) > 0).astype(int)
    assert [bot(obs) for obs in sights] == wanted[::3].repeat(3, axis=0).tolist()


def test_pack_is_the_inverse_of_unpack_and_checks_shapes():
    network = network_of(4, PAD, hidden=[3, 3])
    vector = random_vector(network).astype(np.float32)
    weights, biases = network.unpack(vector)
    assert [layer.shape for layer in weights] == [(4, 3), (3, 3), (3, 5)]
    assert network.pack(weights, biases).tolist() == vector.tolist()
    with pytest.raises(InputError, match="sizes"):
        network.pack(weights[::-1], biases[::-1])


def test_a_saved_network_is_the_same_network(tmp_path):
    network = network_of(7, STICK)
    bot = network.bot(random_vector(network))
    bot.save(tmp_path / "bot.json")
    loaded = botcade.load_bot(tmp_path / "bot.json")
    assert loaded(np.arange(7) / 7) == bot(np.arange(7) / 7)
    assert len(loaded.diagram.links) == 7 * 10 + 10 * 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"parameters": [0.0] * 5}, "has 5 parameters"),
        ({"parameters": [1e300] * 102}, "parameters"),
        ({"hidden": [11]}, "takes 112"),
        ({"hidden": [1024] * 8}, "limit"),
        ({"every": 0}, "every"),
    ],
)
def test_a_damaged_network_is_refused(tmp_path, change, message):
    network = network_of(7, STICK)
    saved = json.loads(network.bot(random_vector(network)).saved.to_json())
    saved["brain"] |= change
    (tmp_path / "bot.json").write_text(json.dumps(saved))
    with pytest.raises(InputError, match=message):
        botcade.load_bot(tmp_path / "bot.json")
