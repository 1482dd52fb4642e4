"""Games from outside: a user's file, and Gymnasium's."""

import json
import pickle
import signal
import subprocess
import sys
import time
from contextlib import nullcontext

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
    batch = game.start(botcade.load_bot(result["bot"]), [1, 2])
    batch.advance(200)
    assert batch.metrics()["caught"].tolist() == [40, 40]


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
        (
            "def reset(rules, state, rng):",
            "import numpy as np\ndef reset(rules, state, rng):\n    np.random.rand()",
            ["reset", "no seed controls"],
        ),
        ('METRICS = ["caught"]', 'METRICS = ["cought"]', ["cought"]),
        ("STATE = ", "STATES = ", ["line 2", "did you mean STATE?"]),
        (
            "def reset(rules, state, rng):",
            "import numpy as np, numba\n@numba.njit\ndef noise():\n    return np.random.rand()\n"
            "def reset(rules, state, rng):\n    noise()",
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


LONG = """
import math, numba, pathlib
STATE = {"t": 0, "board": 8}
ACTIONS = ["a", "b"]
def reset(rules, state, rng):
    state.t = 0
def observe(rules, state):
    return (state.t,)
def step(rules, state, action, rng):
    state.t += 1
    return 1.0, False
@numba.njit
def mark(board, at):
    board[at] = 1.0
    return 1.0
"""


def written(tmp_path, old="", new="", name="game.py"):
    assert old in LONG
    (tmp_path / name).write_text(LONG.replace(old, new))
    return tmp_path / name


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1.0, F", "10 // (500 - int(state.t)), F", "step on step 500 .*ZeroDivision"),
        ("1.0, F", "math.log(300.5 - state.t), F", "step on step 301 .*NaN"),
        ("(state.t,)", "(math.sqrt(200 - state.t),)", "observe after 201 steps .*NaN"),
        ("1.0, F", "mark(state.board, int(state.t) // 50), F", "step on step 400 .*IndexError"),
        ("+= 1", "+= 1\n    while state.t > 500:\n        state.board[0] = 1", "loop at line 11"),
    ],
)
def test_a_late_fault_is_named_with_its_step_and_function(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        botcade.evaluate(written(tmp_path, old, new), lambda obs: 0, episodes=2)


def test_ctrl_c_ends_a_kernel_that_never_returns(tmp_path):
    spin = (
        "+= 1\n    for turn in range(10**17 * (state.t > 500)):\n        state.board[turn % 8] += 1"
    )
    announce = "print('begun', flush=True)\nSTATE ="
    (tmp_path / "game.py").write_text(LONG.replace("+= 1", spin).replace("STATE =", announce))
    command = [sys.executable, "-m", "botcade", "eval", "game.py", "--bot=random", "--episodes=1"]
    subprocess.run([*command, "--max-steps", "9"], cwd=tmp_path, check=True, capture_output=True)

    def as_in_a_terminal():  # A shell's background jobs, which tests may be, ignore Ctrl-C.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    options = {"cwd": tmp_path, "stdout": subprocess.PIPE, "preexec_fn": as_in_a_terminal}
    with subprocess.Popen(command, **options) as process:
        try:
            process.stdout.readline()
            time.sleep(2)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()


@pytest.mark.parametrize(
    "pay",
    [
        "def pay(amount=READ):\n    return amount",
        "pay = (lambda amount: lambda: amount)(READ)",
        "from wages import pay",
    ],
)
def test_a_changed_data_file_is_noticed(tmp_path, pay):
    read = "float(pathlib.Path(__file__).with_name('data.txt').read_text())"
    (tmp_path / "wages.py").write_text(f"import pathlib\nPAY = {read}\ndef pay():\n    return PAY")
    game = written(
        tmp_path, "return 1.0, False", f"return pay(), True\n{pay.replace('READ', read)}"
    )
    for amount in (1, 7):
        (tmp_path / "data.txt").write_text(str(amount))
        assert botcade.evaluate(game, "random", episodes=1).metrics["reward"] == amount


def test_fields_may_have_numpys_names(tmp_path):
    names = ["size", "round", "shape", "item", "dtype", "data", "T", "max", "copy"]
    (tmp_path / "GAME.PY").write_text(
        f"STATE = METRICS = {names}\nSETTINGS = {{'size': 7, 'copy': 1}}\nACTIONS = ['a', 'b']\n"
        "def reset(rules, state, rng):\n"
        + "".join(f"    state.{name} = rules.size\n" for name in names)
        + "def observe(rules, state):\n    return (state.size,)\n"
        "def step(rules, state, action, rng):\n"
        + "".join(f"    state.{name} += rules.copy\n" for name in names)
        + "    return 0.0, True\n"
        "def draw(surface, rules, state):\n    assert state.size >= rules.size == 7\n"
    )
    metrics = botcade.evaluate(tmp_path / "GAME.PY", "random", episodes=1).metrics
    assert [metrics[name] for name in names] == [8] * len(names)
    botcade.watch(tmp_path / "GAME.PY", record=tmp_path / "a.png")


@pytest.mark.parametrize(
    ("old", "new", "blocked"),
    [
        ("def step", "# a comment\ndef draw(surface, rules, state):\n    pass\ndef step", ""),
        ("    state.t += 1", '    """Counts."""\n    state.t  +=  (1)', ""),
        ('"a", "b"', '"b", "a"', "resume eval replay"),
        ("1.0, False", "2.0, False", "resume replay"),
        ("(state.t,)", "(-state.t,)", "resume"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*was trained before")
def test_an_edit_blocks_only_what_it_spoils(tmp_path, old, new, blocked):
    game, run = written(tmp_path), {"out": tmp_path / "run", "report": False}
    bot = botcade.train(game, generations=1, config={"pop_size": 6}, **run).bot
    botcade.record(game, bot, max_steps=5).save(tmp_path / "replay.json")
    written(tmp_path, old, new)
    for name, use in {
        "resume": lambda: botcade.train(game, generations=2, resume=True, **run),
        "eval": lambda: botcade.evaluate(game, bot, episodes=1),
        "replay": lambda: botcade.load_replay(tmp_path / "replay.json", game),
    }.items():
        with pytest.raises(InputError, match="undo") if name in blocked else nullcontext():
            assert use()


class Echo(gymnasium.Env):
    """Pays its action, and shows a fixed observation."""

    observation_space = gymnasium.spaces.MultiDiscrete([3, 4])
    action_space = gymnasium.spaces.Box(0, 1, (1,), np.int64)

    def reset(self, seed=None, options=None):
        np.random.seed(seed)  # as older environments do, which allows only 32 bits
        return np.array([2, 1]), {}

    def step(self, action):
        return np.array([2, 1]), action[0] + 1000 * np.random.randint(1000), False, False, {}


def test_odd_spaces_and_old_ways_of_seeding():
    gymnasium.register("Echo-v0", Echo, max_episode_steps=100)
    game = botcade.make_game("Echo-v0")
    assert game.start(game.make_bot("random"), [2**63]).observe().ravel().tolist() == [
        *(0, 0, 1),
        *(0, 1, 0, 0),
    ]
    few, many = (botcade.evaluate("Echo-v0", "random", episodes=count) for count in (1, 5))
    assert few.per_episode["reward"][0] == many.per_episode["reward"][0]
    assert 30 < few.metrics["reward"] % 1000 < 70


def test_the_pole_example_balances_and_draws(cli, tmp_path):
    poles = ROOT / "examples/poles.py"
    result = botcade.train(poles, seed=1, report=False, out=tmp_path / "run")
    assert result.metrics["length"] == 100_000
    assert cli("watch", poles, "--bot", result.bot, "--record", "a.png", "--seconds", 1).status == 0


def test_a_discrete_gymnasium_id(cli):
    (result,) = cli("train", "CartPole-v1", "--json").results
    bot, env = botcade.load_bot(result["bot"]), gymnasium.make("CartPole-v1")
    (obs, _), total, over = env.reset(seed=5), 0, False
    while not over:
        obs, reward, terminated, truncated, _ = env.step(bot(obs))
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
    batch = botcade.make_game("Pendulum-v1", g=5.0).start(bot, [3, 4])
    batch.advance(150)
    batch.advance(150)
    env = gymnasium.make("Pendulum-v1", g=5.0)
    (obs, _), total = env.reset(seed=4), 0
    for _ in range(200):
        obs, reward, *_ = env.step(np.float32(bot(obs)))
        total += reward
    assert batch.metrics()["reward"][1] == pytest.approx(total)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("CartPole-v9", "CartPole-v9"), ("Nothing-v0", "Nothing"), ("no.py", "cannot read")],
)
def test_a_game_that_is_not_there(name, cause):
    with pytest.raises(InputError, match=cause):
        botcade.make_game(name)
