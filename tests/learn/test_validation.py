"""Which bot a run keeps, and when it counts as solved."""

import gymnasium
import numpy as np
import pytest

import botcade
from botcade.core.workers import ALONE
from botcade.learn.validation import Results, Validation, Validator

GAMBLE = """
STATE = ["luck"]
ACTIONS = ["safe", "risky"]
def reset(rules, state, rng):
    state.luck = rng.uniform(0, 1)
def observe(rules, state):
    return (1.0,)
def step(rules, state, action, rng):
    return (1.0 if action == 0 else 2.0 if state.luck < 0.8 else -10.0), True
"""


class Coin(gymnasium.Env):
    observation_space, action_space = gymnasium.spaces.Box(0, 1), gymnasium.spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        return super().reset(seed=seed) or np.zeros(1, "f"), {}

    def step(self, action):
        return np.zeros(1, "f"), float(self.np_random.random() < 0.9), True, False, {}


@pytest.mark.parametrize(("threshold", "solved"), [(0.5, True), (0.99, False)])
def test_a_reward_threshold_is_a_mean(tmp_path, threshold, solved):
    name = f"Coin{int(100 * threshold)}-v0"
    gymnasium.register(name, Coin, reward_threshold=threshold)
    result = botcade.train(name, generations=2, config={"pop_size": 6}, out=tmp_path, report=False)
    assert (result.solved, result.generations) == (solved, 1 if solved else 2)


def test_a_few_lucky_episodes_do_not_unseat_a_better_bot(tmp_path):
    (tmp_path / "gamble.py").write_text(GAMBLE)
    game = botcade.make_game(tmp_path / "gamble.py")
    network = botcade.DenseNetwork.of(botcade.Interface.of(game), {"hidden": []})
    safe, risky = network.bot([0, -1]), network.bot([0, 1])
    lucky_starts = upsets = 0
    for seed in range(100):
        validator, results = Validator(Validation(20, None, 200), [game], seed, ALONE), Results()
        upsets += validator.beats(risky, results, safe, Results())
        lucky_starts += results.table(4)[:, 1].mean() > 1
        assert validator.beats(safe, Results(), safe, Results()) is False
    assert lucky_starts > 25 and upsets <= 2
