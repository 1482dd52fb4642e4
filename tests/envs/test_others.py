"""PettingZoo and Stable-Baselines3."""

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

import botcade.envs


@pytest.mark.filterwarnings("ignore:No agents present but not all possible_agents")
@pytest.mark.parametrize("rules", ["tutorial", "traffic"])
def test_pettingzoos_api_and_seed_tests(rules):
    parallel_api_test(botcade.envs.parallel_env("swarm", rules=rules, max_steps=150), 200)
    parallel_seed_test(lambda: botcade.envs.parallel_env("swarm", rules=rules))


def test_a_dead_agents_name_is_never_used_again():
    env = botcade.envs.parallel_env("swarm", count=10)
    env.reset(seed=0)
    dead = set()
    for _ in range(2500):
        _, _, terminated, _, _ = env.step(
            dict.fromkeys(env.agents, env.action_space("player_0").high)
        )
        assert not dead & terminated.keys()
        dead |= {agent for agent, ended in terminated.items() if ended}
        assert len(env.agents) <= 10 and not dead & set(env.agents)
    assert len(dead) > 20


def test_the_sb3_environment_equals_its_dummy_vec_env():
    vec_env = pytest.importorskip("stable_baselines3.common.vec_env", reason="needs the sb3 extra")
    ours = botcade.envs.sb3_vec_env("flappy", 3, max_steps=30)
    theirs = vec_env.DummyVecEnv([lambda: botcade.envs.make("flappy", max_steps=30)] * 3)
    for env in (ours, theirs):
        env.seed(4)
    assert (ours.reset() == theirs.reset()).all()
    for actions in np.random.default_rng(0).random((100, 3)) < [0.1, 0.0, 0.9]:
        one, other = ours.step(actions.astype(int)), theirs.step(actions.astype(int))
        np.testing.assert_equal(one[:3], other[:3])
        cut_off = [{"TimeLimit.truncated": False} | info for info in one[3]]
        np.testing.assert_equal(cut_off, other[3])
