"""PPO on whole games, and the defaults of `train`. The games are plain Python, which is quick."""

import gymnasium
import numpy as np
import pytest

import botcade
from botcade.api.runs import Checkpoint
from botcade.core.errors import InputError
from botcade.core.workers import ALONE
from botcade.learn.evaluators import Round, ranked_by_luck
from botcade.learn.experience import Rollouts
from botcade.learn.ppo import PpoLearner

QUIET = {"report": False, "workers": 1}
# The right move shows in an observation with a large offset and a small spread.
GUESS = """
from botcade import Actions
ACTIONS = {actions}
MAX_STEPS = 4
def reset(rules, state, rng):
    state.side = rng.integers(0, 2)
def observe(rules, state):
    return (500 + state.side / 10,)
def step(rules, state, action, rng):
    right = {right}
    state.side = rng.integers(0, 2)
    return 1000.0 * right, False
"""
NIM = """
ACTIONS = ["one", "two", "three"]
PLAYERS = 2
def reset(rules, state, rng):
    state.sticks, state.mover = rng.integers(1, 8), 0
def turn(rules, state):
    return state.mover
def legal(rules, state, action):
    return action < state.sticks
def observe(rules, state, player):
    return (state.sticks,)
def step(rules, state, action, rng):
    state.sticks -= action + 1
    won = state.sticks == 0
    state.mover = 1 - state.mover
    return (won * state.mover, won * (1 - state.mover)), won
"""
SPACES = {
    "choice": ('["a", "b", "c"]', "action == 2 * state.side"),
    "buttons": ('Actions.buttons("a", "b", "c")', "action[0] == state.side != action[2]"),
    "continuous": ("Actions.continuous(a=(2, 6))", "abs(action - 3 - 2 * state.side) < 0.5"),
}


def written(folder, text=None, extra=""):
    actions, right = SPACES["choice"]
    (folder / "game.py").write_text((text or GUESS.format(actions=actions, right=right)) + extra)
    return folder / "game.py"


def experience_of(game, prepare=lambda learner: None, opponents=None, **options):
    learner = PpoLearner(botcade.Interface.of(game), options, 0, "the test")
    prepare(learner)
    rollouts = Rollouts([game], 1, lambda now: [opponents] if opponents else [])
    ((experience, _),) = rollouts(learner, Round(0, 0, 1, 1.0, ALONE))
    return experience


@pytest.mark.parametrize("kind", SPACES)
def test_it_learns_each_kind_of_action_in_any_units(tmp_path, kind):
    actions, right = SPACES[kind]
    game = written(tmp_path, GUESS.format(actions=actions, right=right))
    result = botcade.train(game, generations=2, out=tmp_path / "run", **QUIET)
    assert result.metrics["reward"] == 4000 and result.history[0].mean < 3500
    assert botcade.load_bot(result.bot).saved.trained["method"] == "ppo"


def test_legal_moves_are_drawn_with_the_chances_that_learning_assumes(tmp_path):
    game, odds = botcade.make_game(written(tmp_path, NIM)), np.array([1, 3, 2])
    size = botcade.DenseNetwork.of(botcade.Interface.of(game), {"hidden": [32, 32]}).size
    start = np.pad(np.log(odds), (size - 3, 0)).tolist()

    def want_many(learner):
        request = learner.request()._replace(typical_length=1, decisions=3000, kept=1e9)
        learner.request = lambda: request

    played = experience_of(game, want_many, start=start)
    for moves in (1, 2, 3):
        draws = played.draws[played.legal.sum(1) == moves]
        chances = odds * (np.arange(3) < moves) / odds[:moves].sum()
        assert (draws == range(3)).mean(0) == pytest.approx(chances, abs=2 / len(draws) ** 0.5)


def test_a_reward_on_the_opponents_move_counts_against_the_move_before(tmp_path):
    game = botcade.make_game(written(tmp_path, NIM))
    played = experience_of(game, opponents=game.make_bot("random"), gamma=1, gae_lambda=1)
    # The winner's 1 and the loser's 0 count as their leads over the mean.
    assert set(played.advantages) == set(played.returns) == {0.5, -0.5}
    assert (played.advantages[played.obs[:, 0] == played.draws[:, 0] + 1] == 0.5).all()
    assert (played.advantages[played.obs[:, 0] == played.draws[:, 0] + 2] == -0.5).all()


class Ends(gymnasium.Env):
    observation_space, action_space = gymnasium.spaces.Box(0, 1), gymnasium.spaces.Discrete(3)

    def __init__(self, how):
        self.how = how

    def reset(self, seed=None, options=None):
        return np.zeros(1, "f"), {}

    def step(self, action):
        return np.zeros(1, "f"), 1.0, self.how == "dies", self.how == "gives up", {}


@pytest.mark.parametrize(("how", "wanted"), [("dies", 1), ("gives up", 6), ("goes on", 6)])
def test_an_episode_that_is_cut_off_is_not_a_death(how, wanted):
    name = f"Ends{how[:2]}-v0"
    gymnasium.register(name, Ends, max_episode_steps=1 + (how == "gives up"), kwargs={"how": how})

    def expect_ten(learner):
        learner.arrays()["returns.mean"][:] = 10

    played = experience_of(botcade.make_game(name), expect_ten, gamma=0.5)
    assert set(played.values + played.advantages) == {wanted}


def test_it_resumes_exactly_and_on_any_number_of_workers(tmp_path):
    actions, right = SPACES["continuous"]
    game = written(tmp_path, GUESS.format(actions=actions, right=right))
    options = {"config": {"updates": 3, "batch_growth": 500}, "report": False}
    botcade.train(game, generations=2, out=tmp_path / "whole", workers=1, **options)
    botcade.train(game, generations=1, out=tmp_path / "parts", workers=3, **options)
    botcade.train(game, generations=2, out=tmp_path / "parts", workers=2, resume=True, **options)
    (whole, arrays), (parts, others) = (
        Checkpoint.load_with_arrays(tmp_path / name / "checkpoint.npz")
        for name in ("whole", "parts")
    )
    assert whole == parts and all(np.array_equal(arrays[it], others[it]) for it in arrays)

    del others["actor.0.mean"]
    parts.save_with_arrays(tmp_path / "parts/checkpoint.npz", others)
    with pytest.raises(InputError, match="damaged"):
        botcade.train(game, out=tmp_path / "parts", resume=True)


def test_it_stops_on_a_plateau_unless_asked_to_go_on(tmp_path):
    game, config = written(tmp_path), {"updates": 1, "batch": 200}
    result = botcade.train(game, config=config, out=tmp_path / "run", **QUIET)
    assert (result.ending, result.generations) == ("plateau", 20)
    assert "stopped improving" in result.summary and "--generations 40" in result.summary
    assert botcade.train(game, resume=True, out=tmp_path / "run", **QUIET).generations == 20
    more = botcade.train(game, resume=True, generations=22, out=tmp_path / "run", **QUIET)
    assert (more.ending, more.generations) == ("limit", 22)


def test_it_says_when_there_was_nothing_to_learn_from(tmp_path):
    game = written(tmp_path, GUESS.format(actions=SPACES["choice"][0], right=0))
    result = botcade.train(game, generations=2, config={"updates": 1}, out=tmp_path / "a", **QUIET)
    assert "nothing to learn from" in result.summary


@pytest.mark.parametrize(
    ("extra", "config"),
    [("NEAT = {'pop_size': 6}", None), ("", {"pop_size": 6}), ("", "a.toml"), ("", "a.cfg")],
)
def test_neats_options_still_mean_neat(tmp_path, extra, config):
    (tmp_path / "a.toml").write_text("pop_size = 6")
    (tmp_path / "a.cfg").write_text("[NEAT]\npop_size = 6\n[DefaultGenome]\n")
    config = tmp_path / config if isinstance(config, str) else config
    game = written(tmp_path, extra=extra)
    result = botcade.train(game, generations=1, config=config, out=tmp_path / "run", **QUIET)
    assert sum(result.history[0].species.values()) == 6


def test_luck_in_a_ranking_is_told_from_skill():
    chance = np.random.default_rng(0)
    skill = chance.normal(size=(100, 1))
    lucky = [
        np.mean([ranked_by_luck(skill + chance.normal(0, noise, (100, 4))) for _ in range(50)])
        for noise in (0, 0.3, 10)
    ]
    assert lucky[:2] == [0, 0] and lucky[2] > 0.7
    assert not ranked_by_luck(np.ones((100, 4)))


@pytest.mark.parametrize(("extra", "rises"), [("", True), ("EPISODES = 1", False)])
def test_evolution_takes_more_episodes_of_a_noisy_game(tmp_path, extra, rises):
    text = GUESS.format(actions=SPACES["choice"][0], right="rng.normal(action, 9)")
    options = {"method": "ga", "config": {"population": 12}, "generations": 12}
    game = written(tmp_path, text.replace("return 1000.0", "return rng.normal(0, 1)"), extra)
    botcade.train(game, out=tmp_path / "run", **options, **QUIET)
    saved, _ = Checkpoint.load_with_arrays(tmp_path / "run/checkpoint.npz")
    assert (saved.progress.extra_episodes > 0) == rises
