"""`botcade check` and `botcade.check`, whatever the game."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import botcade
from botcade.core.game import Game, Settings
from botcade.core.verdict import Verdict

from support import run_python

FLAT = "M---------\nXXXXXXXXXX\n"
WALLED = "----------\n" * 2 + "-----#----\n" * 6 + "XXXXXXXXXX\n"
RAGGED = "----\n---\nXXXX\n"


class HurdleSettings(Settings):
    height: int = 1
    spring: float = 2.0


class Hurdle(Game):
    name = "hurdle"
    settings_type = HurdleSettings

    def check(self, nodes, seed):
        clear = self.settings.spring >= self.settings.height
        return Verdict("winnable" if clear else "unwinnable", details={"budget": nodes})


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "levels").mkdir()
    for name, text in {"2.txt": FLAT, "10.txt": WALLED, "3.txt": RAGGED, "notes.md": "?"}.items():
        (tmp_path / "levels" / name).write_text(text)
    return tmp_path / "levels"


def test_the_exit_status_is_the_verdict(cli, folder):
    won = cli("check", "platformer", "levels/2.txt")
    assert won.status == 0 and won.out.startswith("levels/2.txt: winnable. Won in")
    assert cli("check", "platformer", "levels/2.txt", "levels/10.txt").status == 1
    assert cli("check", "platformer", "levels/3.txt").refused("3.txt", "line 2, column 4")
    assert cli("check", "platformer", "--level", "meadow").status == 0
    assert cli("check", "platformer").status == 0


def test_one_bad_file_does_not_stop_the_rest(cli, folder):
    done = cli("check", "platformer", "levels", "gone.txt", "--json")
    assert [(it["level"], it["verdict"]) for it in done.results] == [
        ("levels/2.txt", "winnable"),
        ("levels/3.txt", "error"),
        ("levels/10.txt", "unwinnable"),
        ("gone.txt", "error"),
    ]
    assert done.status == 2 and "levels/3.txt, line 2" in done.err
    assert {"seconds", "actions", "ticks", "jumps", "forgiveness"} <= set(done.results[0])


def test_json_stays_clean_when_a_report_is_drawn(folder):
    words = "check", "platformer", "levels/2.txt", "--json", "--report", "a.png"
    done = run_python("-m", "botcade", *words, cwd=folder.parent)
    assert done.stdout.startswith("{") and done.stdout.count("\n") == 1, done.stderr
    assert (folder.parent / "a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--nodes", 0], "nodes"),
        (["--report", "report.pdf"], ".html"),
        (["--sweep", "secnds=1:2"], "seconds"),
        (["--sweep", "seconds=5"], "LOW:HIGH"),
        (["--sweep", "seconds=5:1"], "LOW:HIGH"),
        (["--sweep", "seconds=a:b"], "LOW:HIGH"),
        (["--sweep", "difficulty=1:2"], "not a number"),
        (["--sweep", "mode=0:7"], "mode"),
    ],
)
def test_bad_options_are_refused(cli, words, message):
    assert cli("check", "platformer", "meadow", *words).refused(message)


def test_one_level_gives_a_verdict_and_several_a_list(folder):
    assert botcade.check("platformer", FLAT).verdict == "winnable"
    assert botcade.check("platformer", FLAT.split()).level is None
    for several in ([FLAT, WALLED], [folder / "2.txt", str(folder / "10.txt")]):
        assert [it.verdict for it in botcade.check("platformer", several)] == [
            "winnable",
            "unwinnable",
        ]
    assert len(botcade.check("platformer", levels=str(folder))) == 3
    assert botcade.check("platformer", levels=[]) == []
    with pytest.raises(botcade.InputError, match="line 2"):
        botcade.check("platformer", RAGGED)


def test_verdicts_do_not_depend_on_the_workers():
    with ThreadPoolExecutor(2) as pool:
        runs = [botcade.check("platformer", levels=range(1, 6), workers=it) for it in (1, 3, pool)]
    one, three, own = ([it.to_json() | {"seconds": 0} for it in run] for run in runs)
    assert one == three == own


def test_a_sweep_tries_every_pair_of_values():
    verdicts = botcade.check(Hurdle, sweep={"height": (1, 3), "Spring": (1.5, 2.5, 2)}, nodes=9)
    assert [(*it.swept.values(), it.verdict == "winnable") for it in verdicts] == [
        (height, spring, spring >= height) for height in (1, 2, 3) for spring in (1.5, 2.5)
    ]
    assert verdicts[0].budget == 9 and verdicts[0].to_json()["spring"] == 1.5


def test_a_sweep_on_the_command_line_names_each_point(cli):
    done = cli("check", "platformer", "meadow", "--sweep", "seconds=1:9:2")
    first, second, tally = done.out.splitlines()
    assert first.startswith("meadow seconds=1.0: unwinnable") and "=9.0: winnable" in second
    assert (tally, done.status) == ("1 unwinnable, 1 winnable", 1)


def test_later_details_are_worked_out_once_and_only_when_asked_for():
    calls = []
    verdict = Verdict("winnable", 0, "Yes.", {"a": 1})
    verdict.later = lambda: calls.append(1) or ({"b": 2}, "Easily.")
    assert (verdict.a, calls) == (1, [])
    assert (verdict.b, verdict.summary, calls) == (2, "Yes. Easily.", [1])
    assert not hasattr(verdict, "c")


def test_a_verdict_shows_itself_in_a_notebook_if_its_game_has_a_report():
    page = botcade.check("platformer", FLAT)._repr_html_()
    assert page.startswith("<iframe") and "Won in" in page
    assert botcade.check(Hurdle)._repr_html_() is None
