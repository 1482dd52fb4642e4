import copy
import pickle
import warnings
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import botcade
import botcade.envs
from botcade.api.catalogue import GAMES
from botcade.core.bot import PUPPET
from botcade.core.errors import InputError
from botcade.envs.stepping import next_episode

from support import ROOT

IDS = [f"botcade.envs:botcade/{name.capitalize()}-v0" for name in GAMES]
SOLO = [
    env_id for name, env_id in zip(GAMES, IDS, strict=True) if botcade.make_game(name).players == 1
]


@pytest.mark.parametrize("env_id", SOLO)
@pytest.mark.parametrize(
    "options", [{}, {"observation": "pixels", "pixel_size": (84, 64)}], ids=["features", "pixels"]
)
def test_gymnasiums_checker_passes_with_no_warning(env_id, options):
    env = gymnasium.make(env_id, render_mode="rgb_array", **options)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env)
    assert env.reset()[0].shape == ((64, 84, 3) if options else env.observation_space.shape)


@pytest.mark.parametrize("env_id", IDS)
def test_an_environment_is_the_same_game_as_a_match(env_id):
    env = gymnasium.make(env_id)
    env.reset(seed=3)
    _, seed = next_episode(env.stepper.slots[0])
    env.reset()
    batch, over = env.game.start(PUPPET, [seed]), False
    env.action_space.seed(0)
    while not over and batch.tick < 60:
        batch.episodes.actions[0] = np.reshape(
            action := env.action_space.sample(), batch.episodes.actions[0].shape
        )
        batch.advance()
        obs, reward, over, _, _ = env.step(action)
        assert obs in env.observation_space
        assert obs.ravel() == pytest.approx(batch.observe()[0].ravel(), rel=1e-6)
        assert (reward, over) == (pytest.approx(batch.episodes.rewards.mean()), batch.over)


PLATFORMER = "botcade.envs:botcade/Platformer-v0"
LEVELS = [{"level": "1"}, {"level": ROOT / "src/botcade/games/platformer/levels"}]


@pytest.mark.parametrize(
    ("env_id", "level"), [*((env_id, {}) for env_id in IDS), *((PLATFORMER, it) for it in LEVELS)]
)
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_vector_environment_equals_sync_step_for_step(env_id, level, mode):
    options = {"max_steps": 23} | level
    native = gymnasium.make_vec(env_id, 3, autoreset_mode=mode, **options)
    assert isinstance(native, botcade.envs.GameVectorEnv)
    slow = SyncVectorEnv([lambda: gymnasium.make(env_id, **options)] * 3, autoreset_mode=mode)
    assert (native.observation_space, native.action_space) == (
        slow.observation_space,
        slow.action_space,
    )
    native.action_space.seed(1)
    results = [(native.reset(seed=5), slow.reset(seed=5))]
    for step in range(80):
        actions = native.action_space.sample()
        results.append((native.step(actions), slow.step(actions)))
        if step == 22:
            results.append(
                [
                    env.reset(seed=9, options={"reset_mask": np.array([True, False, False])})
                    for env in (native, slow)
                ]
            )
    # Compared only now, which also shows that no later step wrote over an earlier one's arrays.
    for ours, theirs in results:
        assert data_equivalence(ours, theirs, exact=True)
    assert any((ours[2] | ours[3]).any() for ours, _ in results if len(ours) == 5)


@pytest.mark.parametrize("env_id", IDS)
def test_a_saved_state_goes_on_the_same_through_later_episodes(env_id):
    env = gymnasium.make(env_id, max_steps=9)
    env.reset(seed=1)
    actions = [env.action_space.sample() for _ in range(25)]
    obs = env.step(actions[0])[0]

    def rest(env):
        steps = []
        for action in actions:
            steps.append(env.step(action))
            if steps[-1][2] or steps[-1][3]:
                steps.append(env.reset())
        return tuple(steps)

    saved, twin, other = env.get_state(), copy.deepcopy(env), gymnasium.make(env_id, max_steps=9)
    expected = rest(env)
    assert (other.set_state(saved) == obs).all()
    assert data_equivalence(rest(other), expected, exact=True)
    assert data_equivalence(rest(twin), expected, exact=True)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("count", [None, 3])
@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("flappy", {"render_mode": "rgb_array"}),
        ("platformer", {}),
        (ROOT / "examples/poles.py", {}),
    ],
)
def test_a_copy_goes_on_as_its_original_does(game, options, count, duplicate):
    make = botcade.envs.make if count is None else partial(botcade.envs.make_vec, num_envs=count)
    env = make(game, max_steps=12, **options)
    env.reset(seed=1)
    env.action_space.seed(2)
    env.step(env.action_space.sample())

    def draw(env):
        return [generator.random() for generator in np.atleast_1d(env.np_random)]

    def rest(env):
        steps = [draw(env), env.render()]
        for _ in range(30):
            steps.append(env.step(env.action_space.sample()))
            if count is None and (steps[-1][2] or steps[-1][3]):
                steps.append(env.reset())
        return tuple(steps)

    draw(env)
    twin = duplicate(env)
    assert data_equivalence(rest(twin), rest(env), exact=True)


@pytest.mark.parametrize("limit", [4, 9, -1])
def test_a_time_limit_ends_one_environment_and_many_on_the_same_step(limit):
    options = {"max_steps": 6, "max_episode_steps": limit}
    one, many = gymnasium.make(IDS[0], **options), gymnasium.make_vec(IDS[0], 1, **options)
    for env, action in ((one, 0), (many, [0])):
        env.reset(seed=0)
        steps = next(step for step in range(1, 20) if env.step(action)[3])
        assert steps == (4 if limit == 4 else 6)


def test_a_vector_environments_state_can_be_restored():
    env = botcade.envs.make_vec("flappy", 4)
    env.reset(seed=0)
    saved = env.get_state()
    first = tuple(env.step([1, 0, 0, 1]) for _ in range(60))
    env.set_state(saved)
    assert data_equivalence(tuple(env.step([1, 0, 0, 1]) for _ in range(60)), first, exact=True)
    with pytest.raises(InputError):
        botcade.envs.make_vec("flappy", 5).set_state(saved)


def test_misuse_is_refused_and_changes_nothing():
    env, many = botcade.envs.make("flappy"), botcade.envs.make_vec("flappy", 2)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset(seed=0)
    many.reset(seed=0)
    for action in (2, -1, 0.5, np.nan, None, "tap", [0, 1]):
        with pytest.raises(InputError, match="action"):
            env.step(action)
        with pytest.raises(InputError, match="action"):
            many.step([0, action])
    assert env.state["frame"] == 0 and many.step([0, 0])[0][0].tolist() == env.step(0)[0].tolist()
    with pytest.raises(InputError, match="'gap'"):
        gymnasium.make(IDS[0], gaps=3)


def test_frames_are_what_the_view_draws():
    import pygame

    env = botcade.envs.make("flappy", render_mode="rgb_array")
    env.reset(seed=0)
    frame = env.render()
    assert frame.shape == (800, 500, 3)
    assert (frame == pygame.surfarray.array3d(env._camera._surface).swapaxes(0, 1)).all()


def test_a_users_game_is_an_environment_too():
    env = botcade.envs.make_vec(ROOT / "examples/poles.py", 3)
    env.reset(seed=0)
    obs, rewards, *_ = env.step([[-99], [-10], [10]])
    assert obs[0, 1] == obs[1, 1] < 0 < obs[2, 1] and rewards.tolist() == [1, 1, 1]


def test_any_python_function_is_a_bot(tmp_path):
    trained = botcade.make_game("flappy").make_bot("evolved")
    calls = []

    def policy(obs):
        calls.append(obs.shape)
        return trained(obs)

    policy.observation, policy.reset = trained.observation, lambda: calls.append("reset")
    theirs, ours = botcade.evaluate("flappy", [policy, "evolved"], episodes=2, max_steps=200)
    assert (theirs.bot, theirs.metrics) == ("policy", ours.metrics)
    assert calls == (["reset"] + [(len(trained.saved.features),)] * 200) * 2
    botcade.watch("flappy", policy, record=tmp_path / "a.gif", seconds=0.2)
    with pytest.raises(InputError, match="an action must be"):
        botcade.evaluate("flappy", lambda obs: 7)


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_generated_levels_come_back_with_a_state_or_a_copy(mode):
    env = gymnasium.make_vec(PLATFORMER, 8, autoreset_mode=mode, max_steps=9, difficulty="mixed")
    actions = np.tile([0, 1, 0, 1, 0], (8, 1))

    def play(env):
        return [env.step(actions)[:4] for _ in range(40)]

    env.reset(seed=0)
    play(env)
    saved, twin = env.get_state(), pickle.loads(pickle.dumps(env))
    first = play(env)
    env.set_state(saved)
    assert data_equivalence(first, play(env), exact=True)
    assert data_equivalence(first, play(twin), exact=True)
