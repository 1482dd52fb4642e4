"""Bots against each other, in evaluation and in training."""

import csv

import numpy as np
import pytest

import botcade
from botcade import InputError
from botcade.api.runs import Checkpoint
from botcade.core.seats import results
from botcade.learn import league
from botcade.learn.ratings import performance, ratings

SMALL = {"population": 30, "hidden": []}


def test_results_with_ties_and_three_players():
    returns = np.array([[1, 0, 0], [2, 2, -1], [0.1 + 0.2, 0.3, 0.3]])
    assert results(returns).tolist() == [[1, -1, -1], [0, 0, -1], [0, 0, 0]]


def test_ratings_recover_those_that_made_the_results():
    true = np.array([-300.0, -50, 100, 250])
    chances = 1 / (1 + 10 ** ((true[None] - true[:, None]) / 400))
    assert ratings(1e6 * chances * (1 - np.eye(4))) == pytest.approx(true, abs=0.01)
    many = np.tile(chances[3], 5000), np.tile(true, 5000)
    assert performance(*many) == pytest.approx(250, abs=0.5)
    assert np.isfinite(ratings(np.array([[0, 100], [0, 0]]))).all()


def test_seats_alternate_and_shares_have_intervals(games, cli):
    words = "eval", games / "nim.py", "--bot", "perfect", "--against", "perfect", "--workers", 1
    (result,) = cli(*words, "--episodes", 10, "--json").results
    assert [result["metrics"][name] for name in ("won", "drawn", "lost")] == [0.5, 0, 0.5]
    assert result["intervals"]["won"] == pytest.approx([0.2366, 0.7634], abs=1e-4)
    assert result["against"] == "perfect"


def test_several_bots_play_each_other(games, cli):
    bots = ["--bot", "random", "--bot", "search:2000", "--bot", "search:20"]
    weak, strong, middling = cli("eval", games / "tictactoe.py", *bots, "--json").results
    assert weak["rating"] < middling["rating"] < strong["rating"] and not strong["metrics"]["lost"]
    assert weak["opponents"]["search:20"]["won"] == middling["opponents"]["random"]["lost"]
    assert weak["episodes"] == 200 and weak["metrics"]["reward"] == weak["metrics"]["won"]
    assert "Elo" in cli("eval", games / "tictactoe.py", *bots, "--episodes", 2).out


def test_a_function_is_asked_on_its_turn_and_told_its_legal_moves(games):
    asked = []

    def last_legal(obs, action_mask):
        asked.append(obs)
        return np.flatnonzero(action_mask)[-1]

    result = botcade.evaluate(games / "nim.py", last_legal, episodes=1)
    assert len(asked) == result.metrics["length"] == 3


def test_players_who_are_paid_alike_do_not_compete(games, edited):
    assert botcade.make_game(games / "throws.py").competitive
    together = edited("throws", "(won, -won)", "(won, won)")
    assert not botcade.make_game(together).competitive
    with pytest.raises(InputError, match="do not compete"):
        botcade.train(together, against="random", out=together.parent / "run")


def trained(game, out, **options):
    return botcade.train(game, out=out, report=False, workers=1, **options)


def test_self_play_learns_and_resumes_exactly(games, tmp_path):
    game = games / "tictactoe.py"
    whole = trained(game, tmp_path / "whole", generations=8)
    trained(game, tmp_path / "parts", generations=3)
    parts = trained(game, tmp_path / "parts", generations=8, resume=True)
    assert parts.history == whole.history and parts.bot.read_text() == whole.bot.read_text()
    assert whole.metrics["won"] > 0.7 and whole.history[-1].rating > 150
    with (tmp_path / "whole/history.csv").open() as file:
        assert float(list(csv.DictReader(file))[-1]["rating"]) == whole.history[-1].rating
    checkpoint, _ = Checkpoint.load_with_arrays(tmp_path / "whole/checkpoint.npz")
    assert len(checkpoint.progress.standings.pool) > 1


def test_the_pool_keeps_old_champions_and_new(games):
    game = botcade.make_game(games / "throws.py")
    bot = botcade.DenseNetwork.of(botcade.Interface.of(game), {"hidden": []}).bot(np.zeros(8))
    pool = league.League(game)
    pool.open(league.Standings(), bot)
    for number in range(200):
        pool.admit(bot, number)
    kept = [member.rating for member in pool.standings.pool]
    assert len(kept) == league.POOL == len(pool.panel) - 1
    assert kept[-3:] == [197, 198, 199] and kept[0] < 20 and any(50 < it < 180 for it in kept)


def test_evolution_by_self_play_and_against_a_bot(games, tmp_path):
    options = {"method": "ga", "config": SMALL, "generations": 4}
    alone = trained(games / "throws.py", tmp_path / "alone", **options)
    assert botcade.load_bot(alone.bot)([1]) != 3 and alone.history[0].stdev > 0

    def rock(obs):
        return 0

    beating = trained(games / "throws.py", tmp_path / "run", against=rock, **options)
    assert botcade.load_bot(beating.bot)([1]) == 1 and beating.solved
    with pytest.raises(InputError, match="give it again"):
        trained(games / "throws.py", tmp_path / "run", resume=True)
    with pytest.raises(InputError, match="against"):
        trained(games / "throws.py", tmp_path / "run", resume=True, against="random")


@pytest.mark.parametrize(
    ("method", "config"),
    [("mimic", {}), ("hybrid", {"corrections": 3, "policy_gradient": 0, "evolution": 0})],
)
def test_search_teaches_a_game_with_no_recordings(games, tmp_path, method, config):
    result = trained(games / "tictactoe.py", tmp_path, method=method, config=config)
    assert "by the search bot" in result.summary and result.metrics["won"] > 0.7
