"""Reading levels, and making them."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import botcade
from botcade.games.platformer import search
from botcade.games.platformer.dialects import GBEA, VGLC
from botcade.games.platformer.generator import generate
from botcade.games.platformer.reading import BUILT_IN, read_level
from botcade.games.platformer.rules.state import JUMP, RIGHT, SPEED, WON, worlds

from support import outside_data

ROWS = ["----------", "[]--?-o---", "[]--E--<>-", "XXXXXX-[]X"]
TEXT = "\n".join(ROWS)
NUMBERS = [[VGLC.index(letter) for letter in row] for row in ROWS]


@pytest.mark.parametrize(
    "text",
    [
        TEXT + "\n",
        TEXT.replace("\n", "\r\n") + "\r\n\r\n",
        TEXT.replace("\n", "\r"),
        "\ufeff" + TEXT,
        TEXT.replace("\n", " \t\n"),
        "\n  \n" + TEXT.replace("\n", "\n\n"),
        "\n".join("    " + row for row in ROWS),
        json.dumps(NUMBERS, indent=1),
        "\ufeff" + json.dumps([NUMBERS]),
        json.dumps(ROWS),
    ],
)
def test_however_it_is_saved_it_is_the_same_level(text, tmp_path):
    (tmp_path / "é level.txt").write_bytes(text.encode())
    for source in (text, tmp_path / "é level.txt"):
        level = read_level(source)
        assert (level.rows, level.warnings) == (ROWS, [])


@pytest.mark.parametrize(
    "grid",
    [
        ROWS,
        [row + "\n" for row in ROWS],
        [list(row) for row in ROWS],
        np.array([list(row) for row in ROWS], "S1"),
        np.array(NUMBERS, np.uint8),
        np.array(NUMBERS, float),
        np.array(NUMBERS).astype(str).tolist(),
        np.array(np.hsplit(np.array(NUMBERS), 2)),
    ],
)
def test_arrays_are_levels(grid):
    assert read_level(grid).rows == ROWS


def test_a_level_may_begin_with_a_pipe():
    assert read_level("[]--\nXXXX").rows == ["[]--", "XXXX"]
    assert read_level("[2]-\nXXXX").rows == ["[2]-", "XXXX"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\n---\n----\n----\nXXXX", "line 2, column 4"),
        ("----\n------\nXXXX", "line 2, column 5"),
        ([[2, 2, 2], [0, 0]], "row 2, column 3"),
        ([[2, 2], [0, 13]], "row 2, column 2: 13"),
        ([[2, 2], [0, 0.5]], "0.5"),
        ("XXXX\n", "two rows"),
        ("-\n" * 300, "limits"),
        ("[[2, 2],\n[0,", "not JSON"),
        ("meadwo", "did you mean 'meadow'"),
        ("missing.txt", "no such file"),
        ({"rows": 1}, "must be text"),
        ([], "must be text"),
    ],
)
def test_bad_levels_are_refused_with_the_place(source, message):
    with pytest.raises(botcade.InputError, match=message):
        read_level(source)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("-M-^^^-F\nXXXXXXXX", r"'\^' \(line 1, column 4\).*dialect=framework"),
        ("--pP--\n######", "'P'.*'p'"),
        ("--q-p-\nXXXXXX", "dialect=gbea"),
        ("--x-g-\nXXXXXX", "dialect=gbea"),
        ("0000\n1111", "'0'"),
        (["--DD--", *["------"] * 20, "######"], "22 rows tall"),
        (["-" * 90] * 44 + ["#" * 90], "45 rows tall"),
        ("-TTT--\n------\n######", "not a platform"),
        ("--MMM-\n######", "3 of M"),
        (["@" * 30, "-" * 30, "#" * 30], "filled with @"),
        ("-F---M-\nXXXXXXX", "not to the right"),
        ([[0, 0, 0], [0, 0, 0], [1, 1, 1]], "most of its tiles are 0"),
        ([[0, 0, 0], [0, 2, 0], [1, 1, 1]], "most of its tiles are 0"),
        ([[2, 2, 2, 2], [2, 9, 2, 9], [0, 0, 0, 0]], "dialect=gbea"),
        ([[2, 5, 5, 2], [2, 2, 2, 2], [0, 0, 0, 0]], "dialect=gbea"),
        ('<?xml version="1.0"?>\n<map version="1.10">\n</map>', "Tiled"),
        ('{"height": 2,\n"tiledversion": "1.10"}', "Tiled"),
        ('{"__header__": {},\n"levels": []}', "LDtk"),
    ],
)
def test_another_games_level_is_refused_with_the_cause(source, message):
    with pytest.raises(botcade.InputError, match=message):
        read_level(source)


def test_mariogans_second_numbering():
    rows = ["-k--------", "--oq-p---b", "-g-x----s-", "XXXXXXXXXX"]
    meant = ["-K--------", "--oQ-TT--B", "-g-S-tt-yb", "XXXXXXXXXX"]
    numbers = [[GBEA.index(letter) for letter in row] for row in rows]
    assert read_level(numbers, "gbea").rows == read_level(rows, "gbea").rows == meant


def test_the_frameworks_own_dialect_counts_unknown_characters_as_empty():
    with pytest.warns(UserWarning, match=r"'Z' \(line 2, column 3\), 'é' \(line 1, column 2\)"):
        game = botcade.make_game("platformer", level="-é--\n--Z-\nXXXX", dialect="framework")
    assert game.rows == ["----", "----", "XXXX"]


@pytest.mark.parametrize(
    ("text", "place"), [("----\n-XXX", "2, column 1"), ("-M--\nX-XX", "1, column 2")]
)
def test_a_start_with_no_floor_is_reported(text, place):
    with pytest.warns(UserWarning, match=f"line {place}: the start has no floor"):
        botcade.make_game("platformer", level=text)


def test_y_is_padding_to_mariogpt_and_an_enemy_to_the_framework():
    rows = ["------YY"] * 12 + ["--Y---YY", "XXXXXXYY"]
    with pytest.raises(botcade.InputError, match="dialect=framework or dialect=mariogpt"):
        read_level(rows)
    assert read_level(rows, "framework").rows == rows
    plain = ["------"] * 13 + ["XXXXXX"]
    assert read_level(rows, "mariogpt").rows == plain
    with_path = read_level([*rows[:12], "xxYxxxYY", rows[13]])
    assert (with_path.rows, with_path.warnings) == (plain, [])


@pytest.mark.parametrize(
    "level", [{"rows": ["--", "X"]}, {"rows": ["é-", "XX"]}, {"rows": []}, "x"]
)
def test_a_replays_level_is_checked(level):
    game = botcade.make_game("platformer")
    with pytest.raises(botcade.InputError):
        type(game)(game.settings, level)


@pytest.mark.filterwarnings("ignore:the level")
@given(
    st.text("-XMFYxN[]2,T*é \n\r", max_size=40) | st.lists(st.text("-XMTY", min_size=3, max_size=3))
)
def test_anything_gives_a_verdict_or_our_own_error(source):
    try:
        verdict = botcade.check("platformer", source, nodes=300)
    except botcade.InputError as error:
        assert str(error)
    else:
        assert verdict.verdict in ("winnable", "unwinnable", "unknown")


def test_vglc_levels_are_read_and_won():
    verdicts = botcade.check("platformer", outside_data("platformer-levels") / "vglc")
    assert [(it.verdict, it.warnings) for it in verdicts] == [("winnable", [])] * 4


def test_the_ten_built_in_levels_are_winnable_by_name_and_by_number():
    assert len(BUILT_IN) == 10
    for number, name in enumerate(BUILT_IN, 1):
        assert read_level(name) == read_level(str(number))
        assert botcade.check("platformer", name).verdict == "winnable"


@pytest.mark.parametrize("difficulty", ["easy", "medium", "hard"])
def test_generated_levels_are_seeded_distinct_and_winnable(difficulty):
    levels = [generate(seed, difficulty) for seed in range(60)]
    assert levels[7] == generate(7, difficulty) and len({tuple(rows) for rows in levels}) == 60
    assert {it.verdict for it in botcade.check("platformer", levels=levels)} == {"winnable"}


def test_each_episode_has_its_own_level_unless_one_is_given():
    game = botcade.make_game("platformer", difficulty="hard")
    assert game.for_episode(0, 5).rows == generate(5, "hard") != game.for_episode(0, 6).rows
    fixed = botcade.make_game("platformer", level="meadow")
    assert fixed.for_episode(3, 5) is fixed


def test_easy_levels_have_pits_pipes_and_enemies_and_defeat_any_rhythm():
    games = [botcade.make_game("platformer").for_episode(0, seed) for seed in range(100)]
    for game in games:
        letters = set("".join(game.rows))
        assert "-" in game.rows[-1] and letters & set("tT") and letters & set("gk")
    ticks = np.arange(games[0].max_steps)
    for speed in (0, SPEED):
        for period in range(2, 40):
            for held in {1, min(period - 1, 4), min(period - 1, 8), period - 1}:
                buttons = (RIGHT | speed | JUMP * (ticks % period < held)).astype(np.uint8)
                wins = 0
                for game in games:
                    state = game.new_states(1)[0]
                    search.follow(game.rules, state, buttons)
                    wins += worlds(state)["status"] == WON
                assert wins < 10, (speed, period, held)
