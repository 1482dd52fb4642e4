import json

import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB

import botcade
from botcade.core.bot import BotFile, Interface
from botcade.core.errors import InputError
from botcade.core.spaces import Actions
from botcade.learn import fitting, mimic
from botcade.learn.dense import DenseNetwork

THREE = Interface("features", ("a", "b", "c"), Actions.choice("left", "stay", "right"))
QUICK = {"report": False, "workers": 1}


def test_sampling_keeps_changes_and_drops_the_earlier_of_two_close_samples():
    actions = np.zeros((130, 1))
    actions[20:60] = 1
    assert mimic.sampled(actions, 50, 0).tolist() == [0, 20, 50, 60, 100]
    assert mimic.sampled(actions, 50, 15).tolist() == [0, 20, 60, 100]
    assert len(mimic.sampled(actions, 1, 0)) == 130


def test_the_mimic_decides_as_scikit_learn_does():
    chance = np.random.default_rng(0)
    obs = chance.normal(size=(600, 3)).round(1)
    actions = np.digitize(obs[:, :1] + 0.5 * obs[:, 1:2], [-0.5, 0.5]).astype(float)
    brain = mimic.fit_bayes(obs, actions, mimic.MimicOptions(bins=8))
    bot = mimic.load_bot(BotFile.of("bayes", THREE, brain.model_dump()), "the test")
    binned = np.array([[np.sum(row[at] > brain.edges[at]) for at in range(3)] for row in obs])
    theirs = CategoricalNB(alpha=0.5).fit(binned, actions[:, 0]).predict(binned)
    assert [bot(row) for row in obs] == theirs.tolist()
    assert (theirs == actions[:, 0]).mean() > 0.7


def test_the_gradient_matches_finite_differences():
    network, chance = DenseNetwork.of(THREE, {"hidden": [4, 4]}), np.random.default_rng(1)
    vector, obs, targets = (chance.normal(size=size) for size in (network.size, (9, 3), (9, 3)))

    def loss(vector):
        values = obs
        for weights, biases in zip(*network.unpack(vector), strict=True):
            values = np.tanh(sums := values @ weights + biases)
        return (np.abs(targets) * np.logaddexp(0, -np.sign(targets) * sums)).sum() / len(obs)

    gradients = [
        (loss(vector + it) - loss(vector - it)) / 2e-6 for it in 1e-6 * np.eye(network.size)
    ]
    found = fitting.loss_gradient(network.sizes, vector.astype(np.float32), obs, targets)
    assert found == pytest.approx(gradients, abs=2e-4)  # The bots' tanh is within 1e-4.


def test_a_fitted_network_makes_the_demonstrated_choices():
    network, chance = DenseNetwork.of(THREE, {"hidden": 10}), np.random.default_rng(2)
    obs = chance.normal(5, [3, 0.5, 1], size=(500, 3))
    actions = np.digitize(obs[:, :1], [4, 7])
    start = (network.spread * chance.normal(size=network.size)).astype(np.float32) / 10
    targets = fitting.signs(THREE.actions, actions)
    bot = network.bot(
        fitting.fit(network, start, fitting.Examples(obs, targets), 400, 0.05, seed=0)
    )
    assert np.mean([bot(row) for row in obs] == actions[:, 0]) > 0.95


@pytest.mark.parametrize("method", ["mimic", "hybrid"])
def test_another_game_can_be_imitated(tmp_path, method):
    demos = [botcade.record("flappy", "evolved", seed=seed, max_steps=2000) for seed in range(3)]
    config = {"passes": 200, "rate": 0.05} if method == "hybrid" else {"prior": 0.5}
    result = botcade.train(
        "flappy", method=method, demos=demos, config=config, generations=1, out=tmp_path, **QUICK
    )
    assert "3 demonstration(s)" in result.summary
    assert result.metrics["pipes"] > 1 + botcade.evaluate("flappy", "random").metrics["pipes"]


def test_continuous_actions_cannot_be_imitated(cli):
    assert cli("train", "swarm", "--method", "mimic").refused("discrete")


@pytest.mark.parametrize("part", ["moves", "priors", "edges", "likelihoods"])
def test_a_damaged_mimic_is_refused(tmp_path, part):
    brain = mimic.fit_bayes(np.eye(3), np.arange(3.0)[:, None], mimic.MimicOptions())
    saved = json.loads(BotFile.of("bayes", THREE, brain.model_dump()).to_json())
    saved["brain"][part].pop()
    (tmp_path / "bot.json").write_text(json.dumps(saved))
    with pytest.raises(InputError, match="do not fit"):
        botcade.load_bot(tmp_path / "bot.json")
