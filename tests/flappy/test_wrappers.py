"""The Gymnasium wrappers, on our environment and the real flappy-bird-gymnasium."""

import gymnasium
import numpy as np
import pytest

import botcade
from botcade.api.bots import find_bot
from botcade.core.errors import InputError
from botcade.envs.flappy_shield import FlappyObservation, FlappyShield


def package(**options):
    pytest.importorskip("flappy_bird_gymnasium")
    return gymnasium.make("FlappyBird-v0", **{"use_lidar": False, "score_limit": 60} | options)


def play(env, choose, seed=0):
    obs, _ = env.reset(seed=seed)
    dead = enough = False
    while not (dead or enough):
        obs, _, dead, enough, info = env.step(choose(obs))
    return info["score"]


@pytest.mark.filterwarnings("ignore:.*The obs returned")
@pytest.mark.parametrize("options", [{}, {"pipe_gap": 70}, {"normalize_obs": False}])
def test_shielded_play_never_dies(options):
    env, random = FlappyShield(package(**options)), np.random.default_rng(0)
    for seed, rate in enumerate((0, 0.08, 0.5, 1)):
        assert play(env, lambda _, rate=rate: int(random.random() < rate), seed) == 60
    assert env.interventions > 100


@pytest.mark.parametrize("settings", [{}, {"rules": "classic", "lateness": 3, "slant": 10}])
def test_our_own_environment_is_shielded_under_any_rules(settings):
    env = FlappyShield(gymnasium.make("botcade.envs:botcade/Flappy-v0", **settings))
    env = gymnasium.wrappers.TimeLimit(env, env.unwrapped.game.frames_to_pass(20))
    assert [play(env, lambda _, tap=tap: tap, seed=tap) for tap in (0, 1)] == [20, 20]


def test_a_trained_bot_plays_the_package_with_or_without_the_shield():
    bot = find_bot(botcade.make_game("flappy", rules="gymnasium"), "evolved")
    assert play(FlappyObservation(package(), bot.observation), bot) == 60
    shielded = FlappyShield(FlappyObservation(package(), bot.observation))
    assert play(shielded, bot) == 60
    assert shielded.interventions == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"use_lidar": True}, "use_lidar=False"),
        ({"pipe_gap": 60}, "smallest winnable gap"),
        ({"screen_size": (400, 512)}, "screen_size"),
        ({"screen_size": (288, 600)}, "screen_size"),
    ],
)
def test_what_cannot_be_shielded_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        play(FlappyShield(package(**options)), lambda _: 0)
