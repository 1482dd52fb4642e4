import numpy as np
import pytest

import botcade
from botcade.core.bot import Interface
from botcade.learn import practice
from botcade.learn.dense import DenseNetwork
from botcade.learn.soap import Soap


def network_for(game, observation, **shape):
    features = tuple(game.observation(observation).features)
    network = DenseNetwork.of(Interface(observation, features, game.actions), shape)
    vector = network.spread * np.random.default_rng(0).normal(size=network.size)
    return network, vector.astype(np.float32), np.zeros(network.sizes[-2] + 1, np.float32)


@pytest.mark.parametrize("lost", [True, False])
def test_an_advantage_is_the_fading_sum_of_the_surprises_after_it(lost):
    rewards, expected = np.random.default_rng(0).normal(size=(2, 12)).astype(np.float32)
    later = np.append(expected[1:], -1 if lost else expected[-1])
    surprises = rewards / 5 + practice.DISCOUNT * later - expected
    fading = (practice.DISCOUNT * practice.TRACE) ** np.arange(12)
    practice.look_back(rewards, expected, lost, 5.0)
    assert rewards == pytest.approx([surprises[at:] @ fading[: 12 - at] for at in range(12)], 1e-4)


@pytest.mark.parametrize("name", ["platformer", "voxel"])
def test_actions_are_drawn_with_the_chances_that_learning_assumes(name):
    game = botcade.make_game(name)
    network, vector, critic = network_for(game, next(iter(game.observations)), hidden=[], every=3)
    vector[:] = 0
    vector[-game.actions.outputs :] = outputs = np.linspace(-1, 1.5, game.actions.outputs)
    pupil = practice.Apprentice(game, network, vector, critic)
    diary = pupil.play(pupil.vector, [game] * 32, np.arange(32), 1.0, pupil.blank_diary())
    if game.actions.kind == "choice":
        taken, chances = diary.actions == np.arange(len(outputs)), np.exp(outputs)
        chances /= chances.sum()
    else:
        taken, chances = diary.actions, 1 / (1 + np.exp(-outputs))
    assert taken.mean(0) == pytest.approx(chances, abs=2 / len(taken) ** 0.5)


def test_practice_teaches_a_random_network_the_same_on_any_number_of_threads():
    game = botcade.make_game("platformer", patience=90, columns=60)
    network, vector, critic = network_for(game, "features", hidden=[16], every=3)
    regime = practice.Regime(updates=300, rate=0.03, peril=25.0)
    alone, both = (
        practice.practise(game, network, vector, critic, regime, 1, threads) for threads in (1, 2)
    )
    assert np.array_equal(alone[0], both[0]) and alone[2] == both[2]
    before, after = (
        botcade.evaluate("platformer", network.bot(it), columns=60).metrics["won"]
        for it in (vector, alone[0])
    )
    assert before < 0.1 and after > 0.35


def test_soap_solves_a_problem_whose_inputs_are_nearly_alike():
    chance = np.random.default_rng(0)
    seen = chance.normal(size=(200, 1)) + 0.05 * chance.normal(size=(200, 6))
    wanted, weights = chance.normal(size=(6, 2)), np.zeros((6, 2))
    soap = Soap(weights)
    for rate in np.linspace(0.1, 0, 300):
        weights += rate * soap.direction(seen.T @ seen @ (wanted - weights))
    assert weights == pytest.approx(wanted, abs=0.02)
