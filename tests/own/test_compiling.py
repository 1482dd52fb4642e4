"""What plain Python holds when a game is compiled, and what is said when it does not."""

import numba
import numpy as np
import pytest

import botcade
from botcade.api.bots import find_bot
from botcade.core.errors import InputError
from botcade.games.own import kernels
from botcade.games.own.dice import Random

HABITS = """
import numpy as np
STATE = {
    "at": np.zeros(2, np.int8), "trail": (2, 2), "board": np.arange(4).reshape(2, 2),
    "other": np.zeros((2, 2), int), "seen": np.zeros(3, bool), "speed": 0.5, "count": int,
}
ACTIONS = ["right", "down"]
WAYS = [(1, 0), (0, 1)]
PRICES = [1, 2.5]
PAIRS = [(0, 1), (1, 0.5)]
ROWS = ["#.", ".#"]
WALLS = {(4, 4), (9, 9)}
def reset(rules, state, rng):
    state.at = (3, 4)
    state.trail = ((1, 2), (3, 4))
def observe(rules, state):
    return [
        state.at[0], state.trail[0, 1], state.trail[1, 0], state.board[0, 0], state.other[0, 0],
        state.seen.sum(), state.count,
    ]
def step(rules, state, action, rng):
    state.at += WAYS[action]
    state.trail[0] = (state.count, state.speed)
    state.trail[1] += (1, 0)
    state.board = state.board[::-1]
    state.board, state.other = state.other, state.board
    state.seen[action] = True
    state.count += ((state.at[0], state.at[1]) in WALLS) + (ROWS[action][0] == "#")
    items = [1, 2, 3]
    rng.shuffle(items)
    zero = rng.choice(1) + rng.choice([0]) + rng.integers(low=0, high=1) + sum(items) - 6
    return PRICES[1 - action] + PAIRS[1 - action][1] + zero, False
"""


def test_the_habits_of_python_and_numpy(tmp_path):
    (tmp_path / "game.py").write_text(HABITS)
    game = botcade.make_game(tmp_path / "game.py")
    batch = game.start(find_bot(game, lambda obs: 0), [0])
    batch.advance()
    assert batch.observe().ravel().tolist() == [4, 0.5, 4, 0, 2, 1, 2]
    assert batch.metrics()["reward"] == 3


EVERYDAY = """
import math
import numpy as np
STATE = {"grid": np.arange(6).reshape(3, 2), "y": np.zeros(12)}
ACTIONS = ["a", "b"]
PAY, WAYS = {"win": 1, "step": 0.5}, {0: (1, 0), 1: (0, 1)}
def reset(rules, state, rng):
    rng.shuffle(state.grid)
    state.y = (
        np.clip(rng.random() + 3, 0, 2), math.dist((0, 0), (3, 4)),
        PAY["step"], len(PAY) * ACTIONS.index("b"),
        WAYS[rng.choice(2, p=(0.0, 1.0))][1], WAYS.get(5, (7, 7))[0], 2 in WAYS,
        sum(key + way[0] for key, way in WAYS.items()), any(x > 3 for x in state.grid[:, 0]),
        all(state.grid[:, 0]), rng.integers(4, 5, size=(2, 2)).sum(), rng.normal(loc=9, scale=0),
    )
def observe(rules, state):
    return state.y, 1, state.grid
def step(rules, state, action, rng):
    return 0, True
"""


def test_dicts_generators_draws_of_many_and_a_nested_observation(tmp_path):
    (tmp_path / "game.py").write_text(EVERYDAY)
    game = botcade.make_game(tmp_path / "game.py")
    obs = game.start(find_bot(game, lambda obs: 0), range(20)).observe()[:, 0]
    assert (obs[:, :13] == [2, 5, 0.5, 2, 1, 7, 0, 2, 1, 0, 16, 9, 1]).all()
    assert (np.sort(obs[:, 13:]) == range(6)).all() and set(obs[:, 13]) == {0, 2, 4}


def test_weighted_choices_and_permutations():
    dice = Random(np.ones(1, np.uint64))
    with np.errstate(over="ignore"):
        picks = [dice.choice((5, 6, 7), p=[0.2, 0.0, 0.8]) for _ in range(2000)]
        assert 6 not in picks and picks.count(5) == pytest.approx(400, abs=60)
        assert len({tuple(dice.permutation([5, 6, 7])) for _ in range(60)}) == 6
        with pytest.raises(ValueError, match="add up to 1"):
            dice.choice(2, p=[1, 2])


LATE = """import math
import numpy as np
STATE = {"x": float, "board": np.zeros(4, int)}
ACTIONS = ["a", "b"]
PRICES, MIXED = {"a": {"b": 1}}, (1, 0.5)
class Ball: pass
def reset(rules, state, rng): pass
def observe(rules, state): return (state.x,)
def step(rules, state, action, rng):
    return helper(state, action, rng), False
def helper(state, action, rng):
    y = 0
    if state.x > 5:
        LINE
    return y
"""


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("y = PRICES['a']['b']", "PRICES is a dict"),
        ("Ball()", "Ball is a class"),
        ("y = state.board[state.x]", "an index is a float"),
        ("state.board[state.x] = 1", "an index is a float"),
        ("y = state.speed", "speed is not in STATE"),
        ("y = MIXED[int(state.x)]", "items are of different kinds"),
        ("y = math.comb(4, 2)", "comb does not compile"),
        ("y = np.packbits(state.board)", "packbits does not compile"),
        ("y = rng.randint(1, 2)", "rng has no randint"),
        ("y = rng.integers(1, 2, endpoint=True)", "rng.integers does not take"),
        ("y = any(rng.random() > cell for cell in state.board)", "generator expression"),
        ("y = state.board.max(axis=0)", "takes no axis"),
        ("spot = np.zeros(2); spot += (1, 2)", "compiled code cannot do this"),
        ("import os", "imports inside a function"),
        ("y = mistake", "mistake is not defined"),
        ("y = max(state.board, 'a')", "max does not compile for an array, text"),
        ("y = state.board.tobytes().hex()", "has no"),
        ("y = 'many'", "y is .* in one place and .* in another"),
    ],
)
def test_what_does_not_compile_gets_its_line_a_cause_and_both_cures(tmp_path, line, cause):
    (tmp_path / "game.py").write_text(LATE.replace("LINE", line))
    game = botcade.make_game(tmp_path / "game.py")
    step, states = kernels.compilable(game.hook("step"), game.state_dtype, ()), game.new_states(1)
    with pytest.raises(Exception) as raised:
        numba.njit(lambda state, dice: step(0, state, 0, dice))(
            states[0, 0], Random(np.zeros(1, np.uint64))
        )
    error = game.explain(raised.value, states)
    assert isinstance(error, InputError) and len(str(error)) < 400 + len(str(tmp_path))
    with pytest.raises(InputError, match=rf"line 1[45] .*{cause}.*remove STATE"):
        raise error
