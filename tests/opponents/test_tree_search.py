"""The `search` bot."""

import itertools

import numpy as np
import pytest

import botcade
from botcade import InputError
from botcade.search.copies import new_copy
from botcade.search.tree_search import TO_THE_END, Position, TreeSearch


def test_it_never_loses_tic_tac_toe_whatever_the_other_does(games):
    game = botcade.make_game(games / "tictactoe.py")
    search, endings = TreeSearch(game, 20_000), []
    lines = np.array([[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 4, 8], [2, 4, 6]])
    lines = np.vstack([lines, lines[:3].T])

    def play(board, seat):
        marks, sums = np.count_nonzero(board), board[lines].sum(1)
        if marks == 9 or abs(sums).max() == 3:
            endings.append(int((sums == 3).any()) - int((sums == -3).any()))
            assert endings[-1] != 2 * seat - 1, board
            return
        moves = np.flatnonzero(board == 0)
        if marks % 2 == seat:
            state = game.new_states(1)[0]
            state["board"], state["marks"] = board, marks
            position = Position(state, marks, np.zeros(2), np.ones(2, bool))
            moves = search.best_action(position, seat, TO_THE_END, len(endings)).astype(int)
            assert board[moves] == 0
        for move in moves:
            play(board + (np.arange(9) == move) * (1 - 2 * (marks % 2)), seat)

    for seat in range(2):
        play(np.zeros(9, int), seat)
    assert len(endings) > 400 and set(endings) == {-1, 0, 1}


@pytest.mark.parametrize("heaps", list(itertools.combinations((1, 2, 3, 4), 3)), ids=str)
def test_it_wins_every_won_game_of_nim_in_plain_python(games, heaps):
    sizes = dict(zip("abc", heaps, strict=True))
    result = botcade.evaluate(
        games / "nim.py", "search", against="perfect", nodes=5000, episodes=2, workers=1, **sizes
    )
    first_wins = bool(heaps[0] ^ heaps[1] ^ heaps[2])
    assert result.per_episode["won"].tolist() == [first_wins, not first_wins]


@pytest.mark.parametrize("name", ["pig.py", "plain_pig.py"])
def test_changing_the_coming_dice_does_not_change_its_move(games, name):
    game = botcade.make_game(games / name, start=20)  # where to roll is just as good as to hold
    bot, moves = game.search_bot(30), set()
    for own_seed in range(8):
        batch = botcade.Batch(game, bot, range(24), bot_seeds=[own_seed] * 24)
        batch.advance()
        (move,) = np.unique(batch.episodes.actions)
        if move == 1:
            assert 0 < batch.episodes.done.sum() < 24  # The dice did differ.
        moves.add(move)
    assert moves == {0, 1}


def test_it_weighs_chances_rightly(games):
    for start, best in ((8, 1), (14, 1), (30, 0), (45, 0)):  # One should hold from 20 on.
        game = botcade.make_game(games / "pig.py", start=start)
        batch = game.start(game.search_bot(20_000), range(5))
        batch.advance()
        assert (batch.episodes.actions == best).all()


def test_every_generator_in_a_state_is_kept_out_of_its_position():
    inner = np.dtype([("flag", np.int8), ("rng", botcade.rng.GENERATOR)])
    game = botcade.Game(botcade.Settings())
    game.state_dtype, game.state_size = np.dtype([("x", np.int16), ("pair", inner, 2)]), 3
    copy = new_copy(game)
    copy.words[:] = copy.position_bits
    assert not copy.state["pair"]["rng"].any()
    assert (copy.state["x"] == -1).all() and (copy.state["pair"]["flag"] == -1).all()


def test_moving_at_once_it_mixes_its_good_moves_and_does_not_peek(games):
    game = botcade.make_game(games / "throws.py")
    batch = game.start(game.search_bot(150), range(45))
    batch.advance()
    counts = np.bincount(batch.episodes.actions.astype(int).ravel(), minlength=4)
    assert counts[:3].min() > 15 and counts[3] == 0
    assert set(batch.episodes.returns[:, 0]) == {-1, 0, 1}


def test_it_waits_for_a_larger_reward(tmp_path):
    (tmp_path / "game.py").write_text("""
ACTIONS = ["take", "wait"]
def reset(rules, state, rng):
    state.waited = 0
def observe(rules, state):
    return (state.waited,)
def step(rules, state, action, rng):
    state.waited += 1
    return (10, True) if state.waited == 30 else (9 * (action == 0), action == 0)
""")
    assert botcade.evaluate(tmp_path / "game.py", "search", episodes=1).metrics["reward"] == 10


def test_the_seed_decides_its_play_on_any_number_of_workers(games):
    def lengths(**options):
        result = botcade.evaluate(games / "tictactoe.py", "search:9", against="random", **options)
        return result.per_episode["length"].tolist()

    assert lengths(workers=1) == lengths(workers=3) != lengths(workers=1, seed=1)


@pytest.mark.parametrize("bot", ["search", "random", lambda obs: 0])
def test_a_position_with_no_legal_move_is_named(edited, bot):
    game = edited("nim", "won != 0", "won != 0 and state.mover == 2")
    with pytest.raises(InputError, match="no legal move"):
        botcade.evaluate(game, bot, episodes=1, workers=1, a=1, b=0, c=0)


def test_bad_requests_are_named(games, cli):
    game = games / "nim.py"
    assert cli("eval", game, "--bot", "search", "--nodes", 0).refused("nodes")
    assert cli("eval", game, "--bot", "serch").refused("search")
    assert cli("eval", "Pendulum-v1", "--bot", "search").refused("continuous")
    assert cli("eval", games / "pig.py", "--bot", "random", "--against", "random").refused("one")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("(won, -won), won", "(won, -won, 0), won", "2 reward"),
        ("(won, -won), won", "won, won", "2 reward"),
        ("= 1 - state.mover", "+= 1", "from 0 to 1"),
        ("return 4 * state.heaps.index(max(state.heaps))", "return 3", "not legal"),
    ],
)
def test_a_games_mistakes_are_named(edited, old, new, words):
    with pytest.raises(InputError, match=words):
        botcade.evaluate(edited("nim", old, new), "perfect", against="search:5", workers=1)
