"""No command loses a file, or mistakes one for another."""

import os
import tracemalloc

import pytest

import botcade
from botcade.core.errors import InputError

from support import run_python

FLAT = "M---------\nXXXXXXXXXX\n"
QUICK = {"generations": 1, "gap": 150, "config": {"pop_size": 10}}


def test_a_second_training_cannot_enter_a_folder_in_use(tmp_path):
    def intrude(record):
        for resume in (False, True):
            with pytest.raises(InputError, match="another training"):
                botcade.train("flappy", out=tmp_path, resume=resume, report=False, **QUICK)

    botcade.train("flappy", out=tmp_path, on_generation=intrude, report=False, **QUICK)
    assert botcade.train("flappy", out=tmp_path, resume=True, report=False).generations == 1


def test_outputs_replace_only_their_own_kind(cli, tmp_path):
    result = botcade.train("flappy", out="run", **QUICK)
    bot, replay = botcade.load_bot(result.bot), botcade.record("flappy", "random")
    for name in ("level.json", "level.html"):
        (tmp_path / name).write_text(FLAT)
    for _ in range(2):
        bot.save("bot.json")
        replay.save("replay.json")
        assert cli("check", "platformer", "1", "--report", "check.html").status == 0
        assert cli("watch", "flappy", "--record", "clip.png", "--seconds", 0.1).status == 0
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    for saved, name in ((bot, "replay.json"), (replay, "bot.json"), (replay, "level.json")):
        with pytest.raises(InputError, match="would be lost"):
            saved.save(name)
    for name in ("best.json", "checkpoint.npz", "history.csv"):
        with pytest.raises(InputError, match="training run"):
            bot.save(f"run/{name}")
    assert cli("check", "platformer", "1", "--report", "run/report.html").refused("training run")
    assert cli("check", "platformer", "level.html", "--report", "level.html").refused("inputs")
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_a_run_with_a_built_in_bots_name_is_not_passed_over(cli):
    botcade.train("flappy", out="evolved", report=False, **QUICK)
    command = "eval", "flappy", "--max-steps", 2000, "--json", "--bot"
    assert cli(*command, "evolved").refused("builtin:evolved")
    mine, ours = cli(*command, f".{os.sep}evolved", "--bot", "builtin:evolved").results
    assert mine["metrics"]["pipes"] < ours["metrics"]["pipes"]


def test_a_folder_of_levels_leaves_out_notes_and_hidden_folders(tmp_path):
    for name in ("a.txt", "world/b.txt", "README.txt", ".git/c.txt", "__MACOSX/d.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(FLAT)
    found = [os.path.relpath(it.level, tmp_path) for it in botcade.check("platformer", tmp_path)]
    assert found == ["a.txt", f"world{os.sep}b.txt"]


@pytest.mark.parametrize("name", ["уровень.txt", os.fsdecode(b"caf\xe9.txt")], ids=["ru", "bytes"])
def test_a_name_that_the_terminal_cannot_show(tmp_path, name):
    (tmp_path / name).write_text(FLAT)
    words = "-m", "botcade", "check", "platformer", ".", "--report", "report.html"
    done = run_python(*words, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, "") and "winnable" in done.stdout


def test_generated_levels_are_not_all_kept():
    peaks = []
    for episodes in (1, 200, 400):
        tracemalloc.start()
        botcade.evaluate("platformer", "random", episodes=episodes, max_steps=2, workers=1)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 200 * 1000  # A level is 18,000 bytes.
