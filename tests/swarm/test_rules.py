import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import botcade
from botcade.api.bots import find_bot
from botcade.core.bot import PUPPET
from botcade.core.errors import InputError
from botcade.games.swarm.ufos import NEIGHBOURS


def placed(points, **settings):
    """A match of UFOs that Python flies, standing at these points."""
    batch = botcade.make_game("swarm", count=len(points), **settings).start(PUPPET, [1])
    ufos = batch.episodes.states[0]
    for axis, values in zip("xy", np.transpose(points), strict=True):
        ufos[axis] = ufos[f"anchor_{axis}"] = values
    return batch, ufos


def distances(ufos):
    apart = np.hypot(ufos["x"] - ufos["x"][:, None], ufos["y"] - ufos["y"][:, None])
    np.fill_diagonal(apart, np.inf)
    return apart


@given(
    count=st.integers(1, 120),
    width=st.sampled_from([900, 1920, 10**7]),
    spread=st.sampled_from([0, 30, 300, 900, 10**7]),
    sight=st.sampled_from([50, 100, 333.3, 5000]),
    snap=st.sampled_from([0.001, 50]),  # the larger puts UFOs on cells' edges, and on each other
    seed=st.integers(0, 1000),
)
def test_neighbour_search_equals_brute_force(count, width, spread, sight, snap, seed):
    points = np.random.default_rng(seed).random((count, 2)) * np.minimum(spread, [width, 900])
    arena = {"width": width, "height": 900, "margin": 0, "sight": sight}
    batch, ufos = placed((points / snap).round() * snap, rules="traffic", **arena)
    batch.advance()
    for ufo, apart in zip(ufos, distances(ufos), strict=True):
        found = ufo["near"][: ufo["in_sight"]]
        assert len(set(found)) == len(found)
        nearest = np.sort(apart[apart < sight])[:NEIGHBOURS]
        assert np.sort(apart[found]) == pytest.approx(nearest, rel=1e-6)
        assert ufo["touching"] == np.count_nonzero(apart < 50)


def test_the_tutorial_inputs():
    batch, _ = placed([(480, 270), (480 + 36, 270 - 48), (480 - 90, 270), (1440, 540)])
    batch.advance()
    obs = batch.observe("tutorial")[0]
    assert obs[0] == pytest.approx([0.6, -0.8, 0.4, 0.75, 0.25, 0.75, 0.25])
    assert obs[3] == pytest.approx([0, 0, 0, 0.25, 0.75, 0.5, 0.5])  # alone, it still sees walls
    assert batch.observe("nearest")[0, 0, [13, 18, 23]] == pytest.approx([1.2, 1.8, 0])


@pytest.mark.parametrize(("rules", "pace"), [("tutorial", 80), ("traffic", 80 / 2**0.5)])
@pytest.mark.parametrize("fps", [10, 60])
def test_speed_is_limited_and_does_not_depend_on_the_frame_rate(rules, pace, fps):
    batch, ufos = placed([(500, 500), (900, 500)], rules=rules, fps=fps)
    batch.episodes.actions[0] = [(7, -np.inf), (np.nan, np.nan)]
    batch.advance(fps)
    assert ufos[["x", "y"]].tolist() == [pytest.approx((500 + pace, 500 - pace)), (900, 500)]


def test_each_toucher_drains_all_energy_in_a_second_and_a_wall_kills():
    batch, ufos = placed([(500, 500), (540, 500), (580, 500), (60, 500)])
    batch.episodes.actions[0, 3] = (-1, 0)
    died = {}
    for step in range(1, 61):
        batch.advance()
        for index in np.flatnonzero(~batch.episodes.alive[0]):
            died.setdefault(index, step)
    assert died == {3: 8, 1: 30}
    assert ufos["energy"][[0, 2]] == pytest.approx(50)


def test_the_dead_are_reported_and_reborn_clear_of_everyone():
    game = botcade.make_game("swarm", count=250)
    batch = game.start(find_bot(game, "random"), [1])
    ufos, alive = batch.episodes.states[0], batch.episodes.alive[0]
    for _ in range(300):
        deaths, was_alive = ufos["deaths"].copy(), alive.copy()
        batch.advance()
        assert ((ufos["deaths"] > deaths) == (was_alive & ~alive)).all()
        born = alive & ~was_alive
        assert (distances(ufos)[born][:, alive] >= 50).all() and (ufos["energy"][born] == 100).all()
    assert ufos["deaths"].sum() > 100 and alive.sum() > 200


def test_a_contact_counts_once_for_each_until_they_part():
    batch, ufos = placed([(500, 500), (600, 500)], rules="traffic")
    for direction, contacts in ((1, 1), (0, 1), (-1, 1), (1, 2)):
        batch.episodes.actions[0, 0] = (direction, 0)
        batch.advance(10)
        assert ufos["contacts"].tolist() == [contacts] * 2


@pytest.mark.parametrize("count", [1, 2, 80, 239, 630])
def test_a_crowd_starts_apart_and_inside_the_margin(count):
    (ufos,) = botcade.make_game("swarm", count=count).start(PUPPET, [count]).episodes.states
    assert distances(ufos).min() > 50
    assert (abs(ufos["x"] - 960) < 910).all() and (abs(ufos["y"] - 540) < 490).all()


def test_a_crowd_that_cannot_fit_is_refused_with_an_arena_that_would_do(cli):
    refusal = cli("eval", "swarm", "--bot", "still", "--set", "count=5000")
    assert refusal.refused("5,000 UFOs", "holds 630")
    botcade.make_game("swarm", count=5000, set=refusal.err.split()[-3::2])
    for settings in ({"margin": 600}, {"sight": 10}, {"width": float("nan")}, {"count": 0}):
        with pytest.raises(InputError):
            botcade.make_game("swarm", **settings)


@pytest.mark.parametrize("rules", ["tutorial", "traffic"])
@pytest.mark.parametrize("bot", ["repel", "evolved"])
def test_ufos_on_the_same_spot_make_no_nan_and_part(rules, bot):
    game = botcade.make_game("swarm", rules=rules, count=20)
    batch = game.start(find_bot(game, bot), [1])
    ufos = batch.episodes.states[0]
    ufos["x"] = ufos["y"] = 500
    for _ in range(200):
        batch.advance()
        assert all(np.isfinite(batch.observe(name)).all() for name in game.observations)
    assert np.isfinite([ufos["x"], ufos["y"], batch.episodes.returns[0]]).all()
    assert distances(ufos).min() > 40


@pytest.mark.parametrize("shake", [0, 1])
def test_standing_still_and_vibrating_score_nothing(shake):
    game = botcade.make_game("swarm")
    batch = game.start(PUPPET, [1])
    for step in range(600):
        batch.episodes.actions[:] = shake * (-1) ** (step // 3)
        batch.advance()
    flying = game.start(find_bot(game, "evolved"), [1])
    flying.advance(600)
    idle, good = batch.metrics(), flying.metrics()
    assert idle["deaths_per_minute"] == 0 and idle["speed"] < 1 and not game.succeeded(idle)
    assert idle["reward"] < 0.02 * good["reward"]


def test_flying_straight_scores_as_geometry_predicts():
    # Two random points of the arena are 745 px apart on average, and the last 25 are free.
    metrics = botcade.evaluate("swarm", "straight", rules="traffic").metrics
    assert metrics["goals_per_minute"] == pytest.approx(60 * 80 / 720, rel=0.05)
    assert metrics["contacts_per_minute"] == pytest.approx(28, rel=0.1)


def test_the_stubborn_ignore_their_bot_and_are_left_out_of_the_metrics():
    batch = botcade.make_game("swarm", rules="traffic", stubborn=0.25).start(PUPPET, [1])
    batch.advance(600)
    ufos = batch.episodes.states[0]
    assert ufos["stubborn"].sum() == 15 and (ufos["goals"][ufos["stubborn"] == 1] > 2).all()
    assert batch.metrics()["speed"] == 0 < batch.metrics()["contacts_per_minute"]
