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


LATE = """import math
import numpy as np
STATE = {"x": float, "board": np.zeros(4, int)}
ACTIONS = ["a", "b"]
PRICES, MIXED = {"a": 1}, (1, 0.5)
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
        ("y = PRICES['a']", "PRICES is a dict"),
        ("Ball()", "Ball is a class"),
        ("y = state.board[state.x]", "an index is a float"),
        ("state.board[state.x] = 1", "an index is a float"),
        ("y = state.speed", "speed is not in STATE"),
        ("y = MIXED[int(state.x)]", "items are of different kinds"),
        ("y = math.comb(4, 2)", "comb does not compile"),
        ("y = np.packbits(state.board)", "packbits does not compile"),
        ("y = rng.randint(1, 2)", "rng has no randint"),
        ("y = rng.integers(1, 2, size=3)[0]", "one number at a time"),
        ("y = sum(cell for cell in state.board)", "generator expression"),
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
