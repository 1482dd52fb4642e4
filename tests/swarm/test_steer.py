import numpy as np
import pytest
from scipy.spatial.distance import pdist

import botcade
from botcade.api.bots import find_bot
from botcade.core.errors import InputError
from botcade.games.swarm.entry import TRAINED
from botcade.games.swarm.steer import Steering
from botcade.nav.crowds.rule import SHIPPED, read_rule

from support import ROOT

RELEASED = ROOT / "tests/saved/1/steering-bot.json"


def pairs(ufos, prefix=""):
    return np.stack([ufos[f"{prefix}x"], ufos[f"{prefix}y"]], axis=1)


def test_the_game_and_a_crowd_have_one_rule():
    bot = find_bot(botcade.make_game("swarm", rules="traffic"), "evolved")
    assert bot.params[0].tolist() == read_rule(SHIPPED).weights.tolist()


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (0.01, -5e4)])
def test_a_rule_without_gains_steers_as_it_does_in_the_game_at_any_scale(scale, shift):
    game = botcade.make_game("swarm", rules="traffic", count=120)
    batch = game.start(find_bot(game, RELEASED), [1])
    batch.advance(200)
    ufos, bounds = batch.episodes.states[0], np.array([50, 50, 1870, 1030]) * scale + shift
    steering = Steering(25 * scale, 80 * scale, bounds, bot=RELEASED)
    positions, goals = (pairs(ufos, prefix) * scale + shift for prefix in ("", "goal_"))
    velocities = steering.steer(positions, pairs(ufos, "v") * 80 * scale, goals, 0.1)
    turned_back = np.sum(velocities**2, axis=1) == 0
    batch.advance()
    assert np.count_nonzero(turned_back) < 10
    assert velocities[~turned_back] / (80 * scale) == pytest.approx(
        batch.episodes.actions[0][~turned_back], abs=1e-3
    )


def test_agents_stay_within_bounds_and_rest_round_a_shared_goal():
    positions = np.mgrid[:6, :5].reshape(2, -1).T * 1.2
    velocities, steering = 0 * positions, Steering(0.4, 2, bounds=(-1, -1, 20, 20))
    for _ in range(40 * 30):
        velocities = steering.steer(positions, velocities, np.full((30, 2), 19.0), 1 / 30)
        positions = positions + velocities / 30
        assert positions.max() <= 20
    assert abs(velocities).max() < 0.01 and positions.min() > 13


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
