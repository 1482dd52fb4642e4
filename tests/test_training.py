import base64
import csv
import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import botcade
from botcade.api import training
from botcade.api.runs import Checkpoint
from botcade.core.errors import InputError
from botcade.games.flappy.entry import FlappyEntry
from botcade.learn.defaults import MethodDefaults

# Too narrow to be solved soon, so that these runs last for several generations.
HARD = {"gap": 150, "report": False, "config": {"pop_size": 40}, "seed": 5}


def files(folder):
    return [(folder / name).read_bytes() for name in ("best.json", "history.csv")]


def test_the_main_job(cli, tmp_path):
    (result,) = cli("train", "flappy", "--json").results
    assert result["metrics"]["pipes"] == 1000 and result["metrics"]["died"] == 0
    assert result["bot"].replace("\\", "/") == "runs/flappy-1/best.json"
    folder = tmp_path / "runs/flappy-1"
    rows = list(csv.DictReader((folder / "history.csv").read_text().splitlines()))
    assert len(rows) == result["generations"] and int(rows[-1]["steps"]) == result["steps"]

    (scored,) = cli("eval", "flappy", "--bot", result["bot"], "--seed", 9, "--json").results
    assert (scored["episodes"], scored["metrics"]["pipes"]) == (100, 1000)

    page = (folder / "report.html").read_text()
    sources = re.findall(r'src="([^"]*)"', page)
    assert [source.split(";")[0] for source in sources] == ["data:image/gif"] + [
        "data:image/svg+xml"
    ] * 4
    assert Image.open(io.BytesIO(base64.b64decode(sources[0].split(",")[1]))).n_frames > 50


def test_a_run_never_overwrites_another(cli, tmp_path):
    quick = ("train", "flappy", "--generations", 1, "--set", "gap=150", "--no-report")
    assert "generation" in cli(*quick).out
    before = files(tmp_path / "runs/flappy-1")
    assert cli(*quick, "--seed", 1).status == 0
    assert cli(*quick, "--seed", 1, "--out", "runs/flappy-1").refused("--resume")
    assert files(tmp_path / "runs/flappy-1") == before != files(tmp_path / "runs/flappy-2")


@pytest.mark.parametrize("stop_after", [1, 4])
@pytest.mark.parametrize("checkpoint_seconds", [0, 1000])
def test_an_interrupted_run_resumes_to_the_same_end(
    tmp_path, monkeypatch, stop_after, checkpoint_seconds
):
    botcade.train("flappy", out=tmp_path / "whole", generations=8, workers=1, **HARD)
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", checkpoint_seconds)
    monkeypatch.setattr(training, "CHECKPOINT_SHARE", np.inf)

    def interrupt(record):
        if record.generation == stop_after:
            raise KeyboardInterrupt

    broken = tmp_path / "broken"
    with pytest.raises(KeyboardInterrupt):
        botcade.train("flappy", out=broken, generations=8, on_generation=interrupt, **HARD)
    saved, _ = Checkpoint.load_with_arrays(broken / "checkpoint.npz")
    assert len(saved.progress.history) == (0 if checkpoint_seconds else stop_after)
    assert (
        botcade.train("flappy", out=broken, resume=True, workers=3, report=False).generations == 8
    )
    assert files(broken) == files(tmp_path / "whole")


def test_a_run_can_be_extended_but_not_changed(tmp_path):
    botcade.train("flappy", out=tmp_path / "whole", generations=6, **HARD)
    botcade.train("flappy", out=tmp_path / "parts", generations=3, **HARD)
    for change in ({"gap": 151}, {"seed": 6}, {"config": {"pop_size": 41}}):
        with pytest.raises(InputError, match="began with other"):
            botcade.train("flappy", out=tmp_path / "parts", resume=True, **HARD | change)
    botcade.train("flappy", out=tmp_path / "parts", generations=6, resume=True, **HARD)
    assert files(tmp_path / "parts") == files(tmp_path / "whole")


def test_a_run_keeps_its_options_when_the_games_defaults_have_changed(tmp_path):
    class Retuned(FlappyEntry):
        @property
        def training(self):
            usual = MethodDefaults({"elitism": 5}, "relative")
            return replace(super().training, methods={"neat": usual})

    botcade.train("flappy", out=tmp_path / "whole", generations=4, **HARD)
    botcade.train("flappy", out=tmp_path / "parts", generations=2, **HARD)
    botcade.train(Retuned, out=tmp_path / "parts", generations=3, resume=True, report=False)
    botcade.train(Retuned, out=tmp_path / "parts", generations=4, resume=True, **HARD)
    assert files(tmp_path / "parts") == files(tmp_path / "whole")


def test_a_damaged_checkpoint_is_refused(tmp_path):
    botcade.train("flappy", out=tmp_path, generations=2, **HARD)
    path = tmp_path / "checkpoint.npz"
    checkpoint, arrays = Checkpoint.load_with_arrays(path)
    arrays["links"]["key"][0] -= 500
    checkpoint.save_with_arrays(path, arrays)
    with pytest.raises(InputError, match="does not exist"):
        botcade.train("flappy", out=tmp_path, resume=True)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match="damaged"):
        botcade.train("flappy", out=tmp_path, resume=True)


@pytest.mark.parametrize(
    "genome",
    [
        "num_inputs = 3\nnum_outputs = 1\ninitial_connection = full",
        "num_outputs = 2\nactivation_default = sigmoid\nfeed_forward = False",
    ],
)
def test_training_from_a_config_file(cli, tmp_path, genome):
    (tmp_path / "neat.cfg").write_text(f"[NEAT]\npop_size = 60\n[DefaultGenome]\n{genome}\n")
    (result,) = cli("train", "flappy", "--config", "neat.cfg", "--no-report", "--json").results
    assert result["metrics"]["pipes"] > 900
    saved = json.loads((tmp_path / result["bot"]).read_text())
    assert (saved["observation"] == "tutorial") == ("num_inputs" in genome)


def test_a_loaded_bot_acts_alone_as_it_does_in_a_match(tmp_path):
    config = {"pop_size": 40, "feed_forward": False}
    result = botcade.train("flappy", out=tmp_path, generations=5, **HARD | {"config": config})
    bot = botcade.load_bot(result.bot)
    batch = botcade.make_game("flappy").start(bot, [3])
    while not batch.over and batch.tick < 300:
        action = bot(batch.observe(bot.observation)[0, 0])
        batch.advance()
        assert action == batch.episodes.actions[0, 0, 0]
    assert batch.tick > 50


def test_a_game_that_is_already_made_is_refused_with_the_cure():
    with pytest.raises(botcade.InputError, match="name, file or class"):
        botcade.evaluate(botcade.make_game("flappy"), "random")
