import numpy as np
import pytest

import botcade
from botcade.core.bot import Interface
from botcade.core.workers import local_workers
from botcade.learn import actor_critic
from botcade.learn.dense import DenseNetwork
from botcade.learn.evaluators import Round
from botcade.learn.soap import Soap


def learner_for(game, observation, vector=None, **options):
    shape = {name: options[name] for name in ("hidden", "every")}
    network = DenseNetwork.of(Interface.of(game, observation), shape)
    start = network.spread * np.random.default_rng(0).normal(size=network.size)
    options["start"] = (start if vector is None else vector(network.size)).tolist()
    return actor_critic.ActorCritic(network.interface, options, 1, "the test")


@pytest.mark.parametrize("lost", [True, False])
def test_an_advantage_is_the_fading_sum_of_the_errors_after_it(lost):
    earned, values = np.random.default_rng(0).normal(size=(2, 12)).astype(np.float32)
    later = np.append(values[1:], -1 if lost else values[-1])
    deltas = np.append(np.diff(earned), 0) / 5 + actor_critic.GAMMA * later - values
    fading = (actor_critic.GAMMA * actor_critic.LAMBDA) ** np.arange(12)
    actor_critic.find_advantages(earned, values, lost, 5.0)
    assert earned == pytest.approx([deltas[at:] @ fading[: 12 - at] for at in range(12)], 1e-4)


@pytest.mark.parametrize("name", ["platformer", "voxel"])
def test_actions_are_drawn_with_the_chances_that_learning_assumes(name):
    game = botcade.make_game(name)
    outputs = np.linspace(-1, 1.5, game.actions.outputs)
    learner = learner_for(
        game, None, lambda size: np.pad(outputs, (size - len(outputs), 0)), hidden=[], every=3
    )
    buffer, _ = actor_critic.collect(learner.sampler(), [game] * 32, np.arange(32), 1.0)
    if game.actions.kind == "choice":
        taken, chances = buffer.actions == np.arange(len(outputs)), np.exp(outputs)
        chances /= chances.sum()
    else:
        taken, chances = buffer.actions, 1 / (1 + np.exp(-outputs))
    assert taken.mean(0) == pytest.approx(chances, abs=2 / len(taken) ** 0.5)


def test_it_teaches_a_random_network_the_same_on_any_number_of_threads():
    game = botcade.make_game("platformer", patience=90, columns=60)
    options = {"hidden": [16], "every": 3, "policy_rate": 0.03, "failure_cost": 25}
    before, alone, both = (learner_for(game, "features", **options) for _ in range(3))
    for learner, threads in ((alone, 1), (both, 2)):
        with local_workers(threads) as workers:
            for buffer, _ in actor_critic.Rollouts(game, 300)(learner, Round(0, 0, 1, 1, workers)):
                learner.learn(buffer, 0.0)
    assert np.array_equal(alone.vectors, both.vectors)
    first, last = (
        botcade.evaluate("platformer", it.candidate(0), columns=60).metrics["won"]
        for it in (before, alone)
    )
    assert first < 0.1 and last > 0.35


def test_soap_solves_a_problem_whose_inputs_are_nearly_alike():
    chance = np.random.default_rng(0)
    obs = chance.normal(size=(200, 1)) + 0.05 * chance.normal(size=(200, 6))
    wanted, weights = chance.normal(size=(6, 2)), np.zeros((6, 2))
    soap = Soap(weights)
    for rate in np.linspace(0.1, 0, 300):
        weights += rate * soap.direction(obs.T @ obs @ (wanted - weights))
    assert weights == pytest.approx(wanted, abs=0.02)
