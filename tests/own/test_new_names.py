"""Typed state, legal moves, hand-written bots, levels and several players, in a game file."""

import numpy as np
import pytest

import botcade
from botcade.core.errors import InputError

NIM = '''
import numpy as np
PLAYERS = 2
STATE = {"mover": int, "over": bool, "heap": np.array([3], np.int8)}
ACTIONS = ["one", "two", "three"]
METRICS = ["over"]
def read_level(path):
    return [int(word) for word in path.read_text().split()]
def reset(rules, state, rng):
    state.heap[0] += rules.level.sum()
def turn(rules, state):
    return state.mover
def legal(rules, state, action):
    return action < state.heap[0]
def observe(rules, state, player):
    return (state.heap[0], player)
def step(rules, state, action, rng):
    state.heap[0] -= action + 1
    state.over = state.heap[0] == 0
    won = float(state.over) * (1 - 2 * state.mover)
    state.mover = 1 - state.mover
    return (won, -won), state.over
def bot_perfect(rules, state, player):
    """Leaves a multiple of four."""
    return max(0, state.heap[0] % 4 - 1)
'''

AT_ONCE = """
PLAYERS = 3
STATE = {"round": int}
ACTIONS = ["a", "b", "c"]
def reset(rules, state, rng):
    state.round = rng.integers(1) + rng.choice((0, 0)) + int(rng.random())
def legal(rules, state, action, player):
    return action == player
def observe(rules, state, player):
    return (player,)
def step(rules, state, action, rng):
    state.round += 1
    return (action[0], action[1], 0.5 * action[2]), state.round == 4
"""


@pytest.fixture(scope="module")
def nim(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nim")
    (folder / "levels").mkdir()
    (folder / "levels/README.md").write_text("Heaps")
    (folder / "levels/10.heap").write_text("4 4 1")
    (folder / "levels/9.heap").write_text("10")
    (folder / "nim.py").write_text(NIM)
    return folder / "nim.py"


def test_turns_levels_and_a_hand_written_bot(nim):
    game = botcade.make_game(nim, level=nim.parent / "levels")
    assert game.bots["perfect"] == "Leaves a multiple of four."
    for level, winner in zip(game.levels, (0, 1), strict=True):
        batch = level.start(level.make_bot("perfect"), range(5))
        batch.advance(50)
        assert (batch.episodes.returns[:, winner] == 1).all() and batch.metrics()["over"].all()
    assert game.state_dtype.itemsize == 32


def test_all_move_at_once(tmp_path):
    (tmp_path / "game.py").write_text(AT_ONCE)
    game = botcade.make_game(tmp_path / "game.py")
    batch = game.start(game.make_bot("random"), range(3))
    batch.advance(9)
    assert np.array_equal(batch.episodes.returns, [[0, 4, 4]] * 3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(won, -won), s", "won, s", "2 rewards, one for each player"),
        ("(won, -won), s", "(won, -won, 0), s", "2 rewards, one for each player"),
        ("return state.mover", "return state.mover + 1", "turn must return .* 0 to 1, not 2"),
        ("def observe(rules, state, player)", "def observe(rules, state)", "state, player"),
        ("PLAYERS = 2", "PLAYER = 2", "line 3: .*did you mean PLAYERS"),
        ("def legal", "def legel", "did you mean legal"),
        ("PLAYERS = 2", "", "PLAYERS = 2"),
        ('"mover": int', '"mover": list', "remove STATE"),
        ("= 1 - state.mover", "= object()", "line 21.*holds numbers, not object.*remove STATE"),
        ("= 1 - state.mover", "= 0.5", "line 21.*is an int"),
        ("return max(0, state.heap[0] % 4 - 1)", "return 'one'", "bot_perfect must return"),
        ("return max(0,", "state.mover = 1\n    return max(0,", "bot_perfect changes the state"),
        ("int(word) for", "word for", "9.heap: read_level must return an array of numbers"),
        ("int(word) for", "int(word, 1) for", "line 8, reading .*9.heap"),
        ("state.heap[0] += rules.level.sum()", "rules.level[0] = 1", "line 10.*read-only"),
    ],
)
def test_a_mistake_is_named(nim, tmp_path, old, new, message):
    assert old in NIM
    (tmp_path / "game.py").write_text(NIM.replace(old, new))
    with pytest.raises(InputError, match=message):
        botcade.make_game(tmp_path / "game.py", level=nim.parent / "levels")


def test_a_level_is_asked_for(nim):
    with pytest.raises(InputError, match="--level"):
        botcade.make_game(nim)


def test_a_file_may_use_these_names_for_things_of_its_own(tmp_path):
    (tmp_path / "game.py").write_text(
        "ACTIONS, PLAYERS, KEYS, IDLE, LAYOUT = ['a', 'b'], 2, 3, 0, ['#.', '.#']\n"
        "def turn(x): return -x\n"
        "def legal(x): return x < KEYS + IDLE + PLAYERS + len(LAYOUT)\n"
        "def reset(rules, state, rng): pass\n"
        "def observe(rules, state): return (turn(1),)\n"
        "def step(rules, state, action, rng): return legal(6), True\n"
    )
    assert botcade.evaluate(tmp_path / "game.py", "random", episodes=2).metrics["reward"] == 1
