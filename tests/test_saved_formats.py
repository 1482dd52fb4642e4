"""Files as each format version saved them. Every later release must open them as they are."""

import pickle
import shutil

import pytest

import botcade
from botcade import neat
from botcade.api.replays import open_replay

from support import ROOT

FIRST, SECOND = ROOT / "tests/saved/1", ROOT / "tests/saved/2"


@pytest.mark.parametrize(("name", "pipes"), [("neat-bot", 10), ("dense-bot", 10)])
def test_bots(name, pipes):
    played = botcade.evaluate("flappy", FIRST / f"{name}.json", episodes=3, max_steps=900)
    assert played.metrics["pipes"] == pipes


def test_a_mimic_and_a_steering_rule():
    mimic = botcade.evaluate("flappy", FIRST / "bayes-bot.json", episodes=3, max_steps=900)
    assert mimic.steps == 1536
    crowd = botcade.evaluate("swarm", FIRST / "steering-bot.json", rules="traffic", episodes=1)
    assert crowd.metrics["goals_per_minute"] == pytest.approx(5.8, abs=0.3)


@pytest.mark.parametrize(
    ("name", "reward"), [("swarm", 0.33333), ("platformer", 194.34444), ("voxel", 0.22964)]
)
def test_each_games_replay(name, reward):
    game, replay = open_replay(None, FIRST / f"{name}-replay.json")
    *_, end = replay.play(game)
    assert (end.tick, end.metrics()["reward"][0]) == (20, pytest.approx(reward, abs=1e-5))


def test_a_replay():
    game, replay = open_replay(None, FIRST / "replay.json")
    *_, end = replay.play(game)
    assert (end.tick, end.over, end.metrics()["pipes"]) == (200, False, 2)


def test_a_genome():
    network = neat.load_network(FIRST / "genome.json")
    cases = (0, 0), (0, 1), (1, 0), (1, 1)
    assert [round(network.activate(case)[0]) for case in cases] == [0, 1, 1, 0]


def test_a_runs_checkpoint(tmp_path):
    shutil.copy(FIRST / "run/checkpoint.npz", tmp_path)
    result = botcade.train("flappy", out=tmp_path, resume=True, generations=3, report=False)
    assert [row.generation for row in result.history] == [1, 2, 3]
    assert sum(result.history[-1].species.values()) == 8


@pytest.mark.parametrize("method", ["ga", "cma", "live", "mimic", "hybrid"])
def test_each_methods_checkpoint(tmp_path, method):
    shutil.copy(FIRST / f"checkpoints/{method}.npz", tmp_path / "checkpoint.npz")
    game = "swarm" if method == "live" else "flappy"
    result = botcade.train(game, out=tmp_path, resume=True, generations=2, report=False)
    assert [row.generation for row in result.history] == [1, 2]
    assert botcade.load_bot(result.bot).saved.trained["method"] == method


@pytest.mark.parametrize("folder", [FIRST, SECOND])
def test_a_populations_checkpoint(folder):
    population = neat.Checkpointer.restore_checkpoint(folder / "population")
    assert (population.generation, len(population.population)) == (3, 8)
    assert population.run_batched(lambda networks: range(len(networks)), 1).fitness == 7


def test_a_pickled_population_goes_on_as_it_did():
    def first_output(genomes, config):
        for _, genome in genomes:
            (genome.fitness,) = neat.nn.FeedForwardNetwork.create(genome, config).activate([1, 0])

    population = pickle.loads((FIRST / "population.pickle").read_bytes())
    assert [one.created for one in population.species.species.values()][3:6] == [0, 1, 2]
    assert population.run(first_output, 4).key == 54
    means = population.reporters.reporters[0].get_fitness_mean()
    assert (means[0], means[7]) == pytest.approx((0.50323519, 0.85718965))


def test_a_bot_and_a_replay_of_a_game_file():
    game, bot = SECOND / "sticks.py", SECOND / "sticks-bot.json"
    played = botcade.evaluate(game, bot, against="random", episodes=40, workers=1)
    assert played.metrics["won"] == 0.925
    game, replay = open_replay(game, SECOND / "sticks-replay.json")
    *_, end = replay.play(game)
    assert (end.tick, end.over) == (4, True)


def test_a_route_through_a_designers_level():
    game, replay = open_replay(None, SECOND / "tilemap-replay.json")
    *_, end = replay.play(game)
    assert (end.tick, end.metrics()["won"]) == (56, True)


@pytest.mark.parametrize("name", ["neat", "ppo", "self-play"])
def test_checkpoints_of_the_second_version(tmp_path, name):
    shutil.copy(SECOND / f"checkpoints/{name}.npz", tmp_path / "checkpoint.npz")
    game = SECOND / "sticks.py" if name == "self-play" else "flappy"
    result = botcade.train(game, out=tmp_path, resume=True, generations=2, report=False, workers=1)
    assert [row.generation for row in result.history] == [1, 2]
