"""The rules against 39 recordings of the Mario AI Framework 0.8.0, and their corner cases."""

import json
import lzma
from pathlib import Path

import numpy as np
import pytest

import botcade
from botcade.core.bot import PUPPET
from botcade.games.platformer import search
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.state import others, players, worlds

TRACES = json.loads(lzma.decompress(Path(__file__).with_name("traces.json.xz").read_bytes()))
KINDS = (
    "player", "goomba", "green_koopa", "red_koopa", "spiky", "plant", "shell", "bullet",
    "mushroom", "life_mushroom", "fire_flower", "fireball",
)  # fmt: skip


def as_recorded(state):
    world, player = worlds(state), players(state)
    bodies = [
        (body["kind"] >= t.MUSHROOM, KINDS[body["kind"]] + "_winged" * bool(body["wings"]), body)
        for body in others(state)
    ]
    return {
        **{name: player[name].item() for name in ("x", "y", "vx", "vy", "on_ground")},
        **{name: world[name].item() for name in ("mode", "tick", "coins", "lives")},
        "status": ("running", "win", "lose", "timeout")[world["status"]],
        "enemies": [[name, it["x"], it["y"]] for item, name, it in bodies if not item],
        "items": [[name, it["x"], it["y"]] for item, name, it in bodies if item],
    }


def in_32_bits(value):
    if isinstance(value, dict):
        return {name: in_32_bits(item) for name, item in value.items()}
    if isinstance(value, list):
        return [in_32_bits(item) for item in value]
    return float(np.float32(value)) if isinstance(value, float) else value


def test_all_traces_are_here():
    assert len(TRACES) == 39


@pytest.mark.filterwarnings("ignore:the level")
@pytest.mark.parametrize("trace", TRACES, ids=lambda trace: trace["name"])
@pytest.mark.parametrize("wall_slip", [False, True])
def test_every_field_matches_on_every_tick(trace, wall_slip):
    start = {"mode": trace["start_mode"], "seconds": trace["timer_seconds"]}
    game = botcade.make_game("platformer", level=trace["level"], wall_slip=wall_slip, **start)
    batch = game.start(PUPPET, [0])
    state = batch.episodes.states[0]
    assert as_recorded(state) == in_32_bits(trace["initial"])
    for action, recorded in zip(trace["actions"], trace["states"], strict=False):
        batch.episodes.actions[0, 0] = action
        batch.advance()
        assert as_recorded(state) == in_32_bits(recorded)
        assert batch.over == (recorded["status"] != "running")
    assert game.info(batch.episodes.states)["x"].tolist() == [np.float32(recorded["x"])]


def test_a_crowd_of_enemies_is_all_there():
    rows = ["-" * 40, *["-" * 5 + "g" * 35] * 12, "M" + "-" * 39, "X" * 40]
    state = botcade.make_game("platformer", level=rows).first_state()
    assert len(others(state)) == 12 * 13  # the window reaches column 17


def test_running_out_of_room_is_an_error():
    rules = t.make_rules(["M---gggggg", "XXXXXXXXXX"], 0, 0)._replace(capacity=4)
    with pytest.raises(botcade.InputError, match="more enemies"):
        search.first_state(rules)


def test_cannons_in_the_edge_column_of_a_narrow_level_have_room_for_their_bullets():
    game = botcade.make_game("platformer", level=["--B", "--B", "--B", "---", "MF-", "XXX"])
    state = game.first_state()
    search.follow(game.rules, state, np.zeros(99, np.uint8))
    assert len(others(state)) == 3 * 16


def test_a_state_barely_grows_with_the_level():
    short, long = (botcade.make_game("platformer", columns=n).state_size for n in (200, 2000))
    assert long < 2 * short


@pytest.mark.parametrize(
    ("row", "columns"),
    [("-TT-", [1]), ("-T--", []), ("TT--", [0]), ("T---", [0]), ("---T", [3]),
     ("-TTTT-", [1, 3]), ("-tTT--", [3]), ("-<TT--", [3]), ("-<T---", [])],
)  # fmt: skip
def test_plants_grow_in_left_halves_of_wide_pipes(row, columns):
    rules = t.make_rules(["-" * len(row), row, row], 0, 0)
    assert np.argwhere(t.markers_of(rules) == t.PLANT).tolist() == [[at, 1] for at in columns]


def test_a_win_earns_all_progress_and_the_whole_reward():
    game = botcade.make_game("platformer", level=["M" + "-" * 19, "X" * 20])
    batch = game.start(PUPPET, [0])
    batch.episodes.actions[0, 0] = [0, 1, 0, 0, 0]
    batch.advance(30)
    assert 0.2 < batch.metrics()["progress"][0] < 0.6 and not batch.metrics()["won"][0]
    batch.advance(100)
    metrics = batch.metrics()
    assert metrics["won"][0] and metrics["progress"][0] == 1
    extras = 0.1 * metrics["coins"] + 0.2 * metrics["kills"] - 0.01 * batch.episodes.steps
    assert metrics["reward"][0] == pytest.approx(100 * 296 / 304 + 100 + extras[0], abs=0.001)
