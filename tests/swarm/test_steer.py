import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.spatial.distance import pdist

import botcade
from botcade.api.bots import find_bot
from botcade.core.errors import InputError
from botcade.games.swarm import observations as sees
from botcade.games.swarm.avoidance import FEATURES
from botcade.games.swarm.brake import KEPT_APART, brake
from botcade.games.swarm.entry import TRAINED
from botcade.games.swarm.steer import Steering


def pairs(ufos, prefix=""):
    return np.stack([ufos[f"{prefix}x"], ufos[f"{prefix}y"]], axis=1)


@given(count=st.integers(1, 8), seed=st.integers(0, 10_000))
def test_the_brake_gives_the_nearest_allowed_velocity(count, seed):
    draws, obs = np.random.default_rng(seed), np.zeros(len(FEATURES))
    angles, apart = draws.uniform(0, 7, count), draws.uniform(1.03, 1.4, count)
    towards, wanted = np.stack([np.cos(angles), np.sin(angles)], 1), draws.uniform(-0.7, 0.7, 2)
    slots = obs[sees.FIRST_NEIGHBOUR :].reshape(-1, sees.PER_NEIGHBOUR)
    slots[:count, :2], slots[:count, sees.DISTANCE], obs[sees.STRIDE] = towards, apart, 0.16
    limits = {"type": "ineq", "fun": lambda v: (apart - KEPT_APART) / 2 - 0.16 * towards @ v}
    best = minimize(lambda v: ((v - wanted) ** 2).sum(), [0, 0], constraints=limits, tol=1e-12).x
    assert brake(obs, count, *wanted) == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (0.01, -5e4)])
def test_it_steers_as_the_games_bot_does_at_any_scale(scale, shift):
    game = botcade.make_game("swarm", rules="traffic", count=240)
    batch = game.start(find_bot(game, "evolved"), [1])
    batch.advance(200)
    ufos = batch.episodes.states[0]
    steering = Steering(25 * scale, 80 * scale, np.array([50, 50, 1870, 1030]) * scale + shift)
    positions, goals = (pairs(ufos, prefix) * scale + shift for prefix in ("", "goal_"))
    velocities = steering.steer(positions, pairs(ufos, "v") * 80 * scale, goals, 0.1)
    batch.advance()
    assert velocities / (80 * scale) == pytest.approx(batch.episodes.actions[0], abs=1e-3)


@pytest.mark.parametrize("fps", [15, 60, 144])
def test_a_ring_swaps_sides_without_touching_and_comes_to_rest(fps):
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    positions = 10 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    goals, velocities, steering = -positions, np.zeros((24, 2)), Steering(radius=0.4, speed=1.5)
    for _ in range(45 * fps):
        velocities = steering.steer(positions, velocities, goals, 1 / fps)
        positions = positions + velocities / fps
        assert pdist(positions).min() >= 0.8 and np.hypot(*velocities.T).max() < 1.5001
    assert abs(positions - goals).max() < 0.01 and abs(velocities).max() < 0.01


def test_agents_on_one_spot_move_apart():
    positions, velocities, steering = np.zeros((12, 2)), np.zeros((12, 2)), Steering(1, 3)
    for _ in range(900):
        velocities = steering.steer(positions, velocities, np.zeros((12, 2)), 1 / 30)
        positions = positions + velocities / 30
    assert pdist(positions).min() >= 1.99


def test_plain_lists_no_agents_and_a_first_frame_of_no_time_are_fine():
    steering = Steering(1, 2)
    assert steering.steer([], [], [], 0.1).shape == (0, 2)
    assert steering.steer([(0, 0)], [(0, 0)], [(0, 50)], 0.2).tolist() == [pytest.approx([0, 2])]
    assert abs(steering.steer([(0, 0), (2, 0)], [(0, 0)] * 2, [(9, 0)] * 2, 0)).max() < 1e-6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"positions": [(0, 0), (np.nan, 1)]}, r"positions\[1\] .* NaN"),
        ({"velocities": [(np.inf, 0), (0, 0)]}, r"velocities\[0\]"),
        ({"goals": [(0, 0), (1e300, 0)]}, "too large"),
        ({"goals": [(0, 0)]}, r"shape \(2, 2\)"),
        ({"positions": [(0, 0, 0)] * 2}, "shape"),
        ({"positions": "here"}, "numbers"),
        ({"seconds": -1}, "seconds"),
    ],
)
def test_bad_input_is_named(change, message):
    good = dict.fromkeys(("positions", "velocities", "goals"), np.eye(2)) | {"seconds": 0.1}
    with pytest.raises(InputError, match=message):
        Steering(1, 2).steer(**good | change)


def test_a_bad_rule_is_named():
    roamer = TRAINED / "tutorial.json"
    for change in ({"radius": 0}, {"speed": np.nan}, {"bounds": (5, 0, 1, 1)}, {"bot": roamer}):
        with pytest.raises(InputError, match=f"{next(iter(change))}|not a steering rule"):
            Steering(**{"radius": 1, "speed": 1} | change)
