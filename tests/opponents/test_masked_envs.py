"""Turns and legal moves in the environments."""

import copy

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import SyncVectorEnv
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, seed_test

from botcade import InputError, envs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("name", ["tictactoe.py", "nim.py", "throws.py"])
def test_pettingzoos_own_tests(games, name):
    api_test(envs.aec_env(games / name, on_illegal="raise"), 100)
    seed_test(lambda: envs.aec_env(games / name, on_illegal="raise"), 20)
    parallel_api_test(envs.parallel_env(games / name, on_illegal="raise"), 100)
    parallel_seed_test(lambda: envs.parallel_env(games / name), 20)


def test_a_game_by_turns_from_start_to_end(games):
    env, moves, paid = envs.aec_env(games / "tictactoe.py"), [0, 3, 1, 4, 2], {}
    env.reset()
    assert not env.observe("player_1")["action_mask"].any()
    for number, agent in enumerate(env.agent_iter()):
        obs, paid[agent], terminated, _, _ = env.last()
        if not terminated:
            assert agent == f"player_{number % 2}"
            assert (obs["action_mask"] == (obs["observation"] == 0)).all()
        env.step(None if terminated else moves[number])
    assert paid == {"player_0": 1, "player_1": 0} and number == 6


def test_an_illegal_move_never_reaches_the_game(games):
    strict, lenient = (envs.make(games / "nim.py", on_illegal=it) for it in ("raise", "replace"))
    for env in (strict, lenient):
        assert np.flatnonzero(env.reset()[1]["action_mask"][0]).tolist() == [0, 4, 5, 8, 9, 10, 11]
    with pytest.raises(InputError, match=r"move 1 \(2 from a\) is illegal"):
        strict.step([1, 0])
    with pytest.warns(UserWarning, match="next legal"):
        obs = lenient.step([1, 0])[0]
    assert obs[0].tolist() == [1, 1, 4] == strict.step([4, 0])[0][0].tolist()
    twin = copy.deepcopy(strict)
    assert twin.step([0, 0])[0][0].tolist() == [0, 1, 4]
    assert strict.step([0, 4])[0][0].tolist() == [1, 0, 4]


def test_the_vector_environment_has_the_same_masks(games):
    game = games / "tictactoe.py"
    with pytest.warns(UserWarning, match="compete"):
        ours = envs.make_vec(game, 3)
    theirs = SyncVectorEnv([lambda: envs.make(game)] * 3)
    np.testing.assert_equal(ours.reset(seed=0), theirs.reset(seed=0))
    for actions in np.random.default_rng(0).integers(9, size=(40, 3, 2)):
        np.testing.assert_equal(ours.step(actions), theirs.step(actions))


def test_one_seat_against_a_bot(games):
    env, seats = envs.make(games / "nim.py", against="perfect", a=1, b=2, c=3), set()
    check_env(env.unwrapped, skip_render_check=True)
    for seed in range(6):
        (_, info), over, rewards = env.reset(seed=seed), False, []
        while not over:
            _, reward, over, _, info = env.step(info["action_mask"].argmax())
            rewards.append(reward)
        assert sum(rewards) == info["result"] and (info["seat"] == 1 or info["result"] == -1)
        seats.add(info["seat"])
    assert seats == {0, 1}


def test_sb3_is_given_masks_as_maskable_ppo_asks(games):
    pytest.importorskip("stable_baselines3", reason="needs the sb3 extra")
    env = envs.sb3_vec_env(games / "nim.py", 3, against="random", on_illegal="raise")
    obs = env.reset()
    for _ in range(10):
        masks = np.stack(env.env_method("action_masks"))
        assert env.has_attr("action_masks") and (masks.sum(1) == obs.sum(1)).all()
        obs = env.step(masks.argmax(1))[0]
