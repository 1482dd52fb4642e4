import json

import numpy as np
import pytest

import botcade
from botcade.api.runs import Checkpoint
from botcade.core.bot import Interface
from botcade.core.errors import InputError
from botcade.core.spaces import Actions
from botcade.learn.cma import CmaLearner
from botcade.learn.ga import GeneticLearner

SMALL = Interface("any", ("a", "b", "c"), Actions.continuous(x=(-1, 1)))
# Too narrow to be solved soon, so that these runs last for several generations.
HARD = {"gap": 130, "report": False, "seed": 5}
both = pytest.mark.parametrize("kind", [GeneticLearner, CmaLearner])
methods = pytest.mark.parametrize("method", ["ga", "cma"])


def files(folder):
    return [(folder / name).read_bytes() for name in ("best.json", "history.csv")]


def closeness(vectors):
    return -((vectors - 0.5) ** 2).sum(axis=1)


@both
@pytest.mark.parametrize("hidden", [2, 50])  # cma learns only a diagonal for the larger
def test_a_learner_climbs_a_hill_and_resumes_exactly(kind, hidden):
    learner, twin = (kind(SMALL, {"hidden": hidden}, 1, "test") for _ in range(2))
    first = closeness(learner.vectors).max()
    for _ in range(150):
        learner.tell(closeness(learner.vectors))
    assert closeness(learner.vectors).max() > first / 4

    values, arrays = learner.snapshot()
    twin.restore(json.loads(json.dumps(values)), arrays, "test")
    for each in (learner, twin):
        for _ in range(3):
            each.tell(closeness(each.vectors))
    assert learner.vectors.tobytes() == twin.vectors.tobytes()


@both
def test_a_learner_outlasts_a_plateau_and_its_own_convergence(kind):
    learner = kind(SMALL, {"hidden": [], "population": 8}, 1, "test")
    for generation in range(600):
        learner.tell(closeness(learner.vectors) * (generation > 200))
        assert np.isfinite(learner.vectors).all()


@both
def test_a_start_is_the_first_candidate_and_the_rest_lie_around_it(kind):
    start = np.arange(11.0)
    learner = kind(SMALL, {"hidden": 2, "start": start.tolist(), "sigma": 0.1}, 1, "test")
    assert learner.vectors[0].tolist() == start.tolist()
    assert 0 < np.abs(learner.vectors[1:] - start).max() < 0.5
    with pytest.raises(InputError, match="start: has 10 parameters"):
        kind(SMALL, {"hidden": 2, "start": [0] * 10}, 1, "test")


def test_crossover_cuts_once_and_between_neurons():
    options = {"population": 60, "parents": 0.5, "crossover": 1, "mutants": 0, "elite": 0}
    learner = GeneticLearner(SMALL, options, 1, "test")
    learner.vectors[:] = np.arange(60)[:, None]
    learner.tell(np.arange(60.0))
    neurons = learner.policy.neurons
    by_neuron = learner.vectors[:, np.unique(neurons, return_index=True)[1]]
    assert (learner.vectors == by_neuron[:, neurons]).all() and by_neuron.min() >= 30
    assert np.count_nonzero(np.diff(by_neuron), axis=1).max() == 1


@methods
def test_flappy_is_learned(tmp_path, method):
    result = botcade.train("flappy", method=method, out=tmp_path, report=method == "ga")
    assert result.solved and result.metrics["pipes"] > 990


@methods
def test_a_run_in_parts_on_other_workers_ends_as_a_whole_one(tmp_path, method):
    given = HARD | {"method": method, "config": {"population": 12}}
    botcade.train("flappy", out=tmp_path / "whole", generations=6, workers=1, **given)
    botcade.train("flappy", out=tmp_path / "parts", generations=2, **given)
    botcade.train("flappy", out=tmp_path / "parts", generations=6, resume=True, report=False)
    assert files(tmp_path / "parts") == files(tmp_path / "whole")

    path = tmp_path / "parts/checkpoint.npz"
    checkpoint, arrays = Checkpoint.load_with_arrays(path)
    checkpoint.save_with_arrays(path, arrays | {"vectors": arrays["vectors"][:, 1:]})
    with pytest.raises(InputError, match="damaged"):
        botcade.train("flappy", out=tmp_path / "parts", resume=True)


def test_training_goes_on_from_a_saved_bot_that_it_then_needs_no_more(cli, tmp_path):
    first = botcade.train("flappy", method="ga", out=tmp_path / "a", report=False)
    (tmp_path / "a/more.toml").write_text('start = "best.json"\npopulation = 4\nsigma = 1e-9\n')
    words = ("train", "flappy", "--out", "b", "--no-report", "--json")
    (result,) = cli(*words, "--method", "cma", "--config", "a/more.toml").results
    assert result["generations"] == 1 and result["metrics"] == first.metrics
    first.bot.unlink()
    assert cli(*words, "--resume").status == 0


@pytest.mark.parametrize(
    ("method", "config", "message"),
    [
        ("ga", {"populaton": 5}, "did you mean 'population'"),
        ("cma", {"sigma": 0}, "sigma"),
        ("ga", {"start": "evolved"}, "fixed topology"),
        ("ga", {"hidden": [1000, 1000], "population": 1000}, "limit"),
        ("live", {}, "needs a crowd"),
    ],
)
def test_bad_options_are_refused_before_a_folder_is_made(tmp_path, method, config, message):
    with pytest.raises(InputError, match=message):
        botcade.train("flappy", method=method, config=config, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
