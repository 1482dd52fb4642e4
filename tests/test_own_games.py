"""Games from outside: a user's file, and Gymnasium's."""

import json
import pickle

import gymnasium
import numpy as np
import pytest

import botcade
from botcade.core.errors import InputError

from support import ROOT

CATCH = '''"""Catch what falls."""
STATE = {"paddle": 0, "ball": 2, "caught": 0}
ACTIONS = ["left", "stay", "right"]
SETTINGS = {"width": 6}
METRICS = ["caught"]
MAX_STEPS = 200

def drop(rules, state, rng):
    state.ball[0] = rng.integers(0, rules.width)
    state.ball[1] = rules.width

def reset(rules, state, rng):
    drop(rules, state, rng)

def observe(rules, state):
    return state.ball[0] - state.paddle, 1

def step(rules, state, action, rng):
    state.paddle += action - 1
    state.ball[1] -= 1
    if state.ball[1] > 0:
        return 0.0, False
    missed = state.paddle != state.ball[0]
    state.caught += not missed
    drop(rules, state, rng)
    return 1.0 - missed, missed

def succeeded(metrics):
    return metrics["length"] == MAX_STEPS
'''


def test_a_users_game_trains_and_its_bot_only_names_it(cli, tmp_path):
    (tmp_path / "my catch.py").write_text(CATCH)
    (result,) = cli("train", "my catch.py", "--set", "width=5", "--json").results
    assert result["solved"] and result["metrics"] == {"length": 200, "caught": 40, "reward": 40}
    assert json.loads((tmp_path / result["bot"]).read_text())["game"] == "my catch.py"
    assert cli("watch", "my catch.py", "--record", "a.gif").refused("no view")
    assert cli("eval", "flappy", "--bot", result["bot"]).refused("observation")

    game = pickle.loads(pickle.dumps(botcade.make_game("my catch.py", width=5)))
    (tmp_path / "my catch.py").unlink()
    match = game.start(botcade.load_bot(result["bot"]), [1, 2])
    match.advance(200)
    assert match.metrics()["caught"].tolist() == [40, 40]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            "def step(rules, state, action, rng):",
            "def step(state, action):",
            ["step(rules, state, action, rng)"],
        ),
        ("def reset", "def restart", ["reset(rules, state, rng)"]),
        ("    state.ball[1] -= 1", "    state.ball[1] -=", ["line 20", "SyntaxError"]),
        ("state.paddle +=", "state.padle +=", ["line 19", "padle"]),
        ("state.ball[1] -= 1", "state.ball[2] -= 1", ["line 20", "IndexError"]),
        ("return 0.0, False", "return 0.0", ["step must return (reward, over)"]),
        ("return state.ball[0] - state.paddle, 1", "pass", ["observe must return"]),
        (
            "rng.integers(0, rules.width)",
            "__import__('random').randrange(5)",
            ["line 9", "cannot be compiled"],
        ),
        ('METRICS = ["caught"]', 'METRICS = ["cought"]', ["cought"]),
        ("STATE = ", "STATES = ", ["STATE is missing"]),
        (
            "MAX_STEPS = 200",
            "import numpy as np\ndef noise():\n    return np.random.rand()",
            ["noise", "rng.uniform"],
        ),
        ("return 0.0, False", "return float('nan') if state.paddle > 2 else 0.0, False", ["NaN"]),
        ("state.ball[1] -= 1", "state.ball[1 + 9 * (state.caught > 20)] -= 1", ["IndexError"]),
    ],
)
def test_a_mistake_in_it_gets_a_readable_message(cli, tmp_path, old, new, words):
    assert old in CATCH
    (tmp_path / "catch.py").write_text(CATCH.replace(old, new))
    refused = cli("train", "catch.py", "--json", "--workers", 1)
    assert refused.refused("catch.py", *words) and len(refused.err) < 500, refused.err


def test_the_pole_example_balances_and_draws(cli, tmp_path):
    poles = ROOT / "examples/poles.py"
    result = botcade.train(poles, seed=1, report=False, out=tmp_path / "run")
    assert result.metrics["length"] == 100_000
    assert cli("watch", poles, "--bot", result.bot, "--record", "a.png", "--seconds", 1).status == 0


def test_a_discrete_gymnasium_id(cli):
    (result,) = cli("train", "CartPole-v1", "--json").results
    bot, env = botcade.load_bot(result["bot"]), gymnasium.make("CartPole-v1")
    (seen, _), total, over = env.reset(seed=5), 0, False
    while not over:
        seen, reward, terminated, truncated, _ = env.step(bot(seen))
        total, over = total + reward, terminated or truncated
    assert total >= 475 <= result["metrics"]["reward"]
    assert (
        cli(
            "watch", "CartPole-v1", "--bot", result["bot"], "--record", "a.gif", "--seconds", 0.2
        ).status
        == 0
    )


def test_a_continuous_gymnasium_id_scores_what_the_environment_pays(tmp_path):
    options = {"generations": 2, "config": {"pop_size": 8}, "report": False, "g": 5.0}
    bot = botcade.load_bot(botcade.train("Pendulum-v1", out=tmp_path, **options).bot)
    match = botcade.make_game("Pendulum-v1", g=5.0).start(bot, [3, 4])
    match.advance(150)
    match.advance(150)
    env = gymnasium.make("Pendulum-v1", g=5.0)
    (seen, _), total = env.reset(seed=4), 0
    for _ in range(200):
        seen, reward, *_ = env.step(np.float32(bot(seen)))
        total += reward
    assert match.metrics()["reward"][1] == pytest.approx(total)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("CartPole-v9", "CartPole-v9"), ("Nothing-v0", "Nothing"), ("no.py", "cannot read")],
)
def test_a_game_that_is_not_there(name, cause):
    with pytest.raises(InputError, match=cause):
        botcade.make_game(name)
