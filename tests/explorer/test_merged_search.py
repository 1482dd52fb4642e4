"""`check` on game files whose states are too many to cover."""

import pytest

import botcade

# A ball with drag, whose speeds never repeat. It must back up to get over a hill.
HILL = """
import math

ACTIONS = ["left", "right"]
STATE = {"x": float, "v": float, "won": int}
SETTINGS = {"push": 0.011}
METRICS = ["won"]
MAX_STEPS = 300

def reset(rules, state, rng):
    state.x, state.v, state.won = 0.0, 0.0, 0

def observe(rules, state):
    return state.x, state.v

def step(rules, state, action, rng):
    state.v = 0.985 * state.v + (2 * action - 1) * rules.push - 0.04 * math.sin(state.x)
    state.x += state.v
    state.won = int(state.x > 2.4)
    return 0.0, abs(state.x) > 2.4

def succeeded(metrics):
    return metrics["won"] == 1
"""
# Twenty digits: far too many states for a blind search.
SAFE = """
ACTIONS = ["0", "1", "2"]
METRICS = ["right"]
MAX_STEPS = 20
CODE = [int(digit) for digit in "21020112002210120211"]

def reset(rules, state, rng):
    state.typed, state.right = [], 0

def observe(rules, state):
    return (len(state.typed),)

def step(rules, state, action, rng):
    state.right += action == CODE[len(state.typed)]
    state.typed.append(action)
    return 0.0, len(state.typed) == 20

def succeeded(metrics):
    return metrics["right"] == 20
"""
DIE = """
ACTIONS = ["roll", "also roll"]
METRICS = ["face"]

def reset(rules, state, rng):
    state.face = 0

def observe(rules, state):
    return (state.face,)

def step(rules, state, action, rng):
    state.face = int(rng.integers(2))
    return 0.0, True

def succeeded(metrics):
    return metrics["face"] == 1
"""


def saved(folder, text):
    (folder / "game.py").write_text(text)
    return folder / "game.py"


def test_floats_are_merged_and_that_proves_nothing(tmp_path):
    won = botcade.check(hill := saved(tmp_path, HILL))
    assert won.verdict == "winnable" and not won.exact and won.steps > 30
    *_, end = won.replay.play(won.game)
    assert end.over and end.metrics()["won"] == 1
    weak = botcade.check(hill, push=0.002, nodes=200_000)
    assert weak.verdict == "unknown" and weak.exhausted and not weak.exact
    assert "everything was tried" in weak.reason and "no proof" in weak.reason


@pytest.mark.parametrize(
    "hint",
    [
        "def distance(rules, state):\n    return -state.right\n",
        "def merge_key(rules, state):\n    return len(state.typed), state.right\n",
    ],
)
def test_a_game_may_say_how_far_a_win_is_or_what_to_merge(tmp_path, hint):
    verdict = botcade.check(saved(tmp_path, SAFE + hint), nodes=2000)
    assert verdict.verdict == "winnable" and verdict.steps == 20 and not verdict.exact


def test_without_a_hint_that_game_is_unknown(tmp_path):
    verdict = botcade.check(saved(tmp_path, SAFE), nodes=2000)
    assert verdict.verdict == "unknown" and verdict.states <= 2000


def test_with_chance_a_verdict_names_its_seed(tmp_path):
    verdicts = [botcade.check(saved(tmp_path, DIE), seed=seed) for seed in range(8)]
    assert {it.verdict for it in verdicts} == {"winnable", "unwinnable"}
    for seed, verdict in enumerate(verdicts):
        assert verdict.seed == seed and f"for seed {seed}" in verdict.reason


def test_continuous_actions_never_give_a_proof(tmp_path):
    text = DIE.replace('["roll", "also roll"]', "Actions.continuous(push=(-1, 1))")
    text = text.replace("rng.integers(2)", "0.2 < action < 0.3")
    verdict = botcade.check(saved(tmp_path, "from botcade import Actions\n" + text))
    assert verdict.verdict == "unknown" and not verdict.exact
