"""Small games for several players. Only tic-tac-toe and Pig are compiled."""

import pytest

GAMES = {
    "tictactoe": """
import numpy as np
PLAYERS = 2
STATE = {"board": np.zeros(9, np.int8), "marks": int}
ACTIONS = list("abcdefghi")
LINES = np.array([[0,1,2], [3,4,5], [6,7,8], [0,3,6], [1,4,7], [2,5,8], [0,4,8], [2,4,6]])
def reset(rules, state, rng):
    pass
def turn(rules, state):
    return state.marks % 2
def legal(rules, state, action):
    return state.board[action] == 0
def observe(rules, state, player):
    return state.board * (1.0 - 2 * player)
def step(rules, state, action, rng):
    player = state.marks % 2
    state.board[action] = 1 - 2 * player
    state.marks += 1
    for a, b, c in LINES:
        if abs(state.board[a] + state.board[b] + state.board[c]) == 3:
            return (1 - player, player), True  # Nothing is paid for a loss, as for a draw.
    return (0, 0), state.marks == 9
""",
    "nim": """
PLAYERS = 2
SETTINGS = {"a": 1, "b": 2, "c": 4}
ACTIONS = [f"{count} from {heap}" for heap in "abc" for count in (1, 2, 3, 4)]
def reset(rules, state, rng):
    state.heaps, state.mover = [rules.a, rules.b, rules.c], 0
def turn(rules, state):
    return state.mover
def legal(rules, state, action):
    return action % 4 < state.heaps[action // 4]
def observe(rules, state, player):
    return state.heaps
def step(rules, state, action, rng):
    state.heaps[action // 4] -= action % 4 + 1
    won = (not any(state.heaps)) * (1 - 2 * state.mover)
    state.mover = 1 - state.mover
    return (won, -won), won != 0
def bot_perfect(rules, state, player):
    total = state.heaps[0] ^ state.heaps[1] ^ state.heaps[2]
    for index, heap in enumerate(state.heaps):
        if heap ^ total < heap:
            return 4 * index + heap - (heap ^ total) - 1
    return 4 * state.heaps.index(max(state.heaps))
""",
    "pig": """
SETTINGS = {"start": 0}
STATE = {"total": int}
ACTIONS = ["hold", "roll"]
def reset(rules, state, rng):
    state.total = rules.start
def observe(rules, state):
    return (state.total,)
def step(rules, state, action, rng):
    if action == 0:
        return state.total, True
    die = rng.integers(1, 7)
    state.total += die
    return 0, die == 1
""",
    "throws": """
PLAYERS = 2
ACTIONS = ["rock", "paper", "scissors", "give up"]
def reset(rules, state, rng):
    pass
def observe(rules, state, player):
    return (1,)
def step(rules, state, action, rng):
    one, other = action
    won = int(other == 3) - int(one == 3) if 3 in action else (one - other + 1) % 3 - 1
    return (won, -won), True
""",
}


@pytest.fixture(scope="session")
def games(tmp_path_factory):
    """A folder with a file for each, and `plain_pig.py`, which is not compiled."""
    folder = tmp_path_factory.mktemp("games")
    for name, source in GAMES.items():
        (folder / f"{name}.py").write_text(source)
    (folder / "plain_pig.py").write_text(GAMES["pig"].replace('STATE = {"total": int}', ""))
    return folder


@pytest.fixture
def edited(tmp_path):
    """A game's file with one piece of its text replaced."""

    def write(name, old, new):
        assert old in GAMES[name]
        (tmp_path / f"{name}.py").write_text(GAMES[name].replace(old, new))
        return tmp_path / f"{name}.py"

    return write
