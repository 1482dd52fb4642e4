import json

import pygame
import pytest
from PIL import Image

import botcade
from botcade.api.catalogue import GAMES
from botcade.api.replays import open_replay
from botcade.show.playback import Playback

from support import run_python


def key(code):
    return [
        pygame.event.Event(pygame.KEYDOWN, key=code),
        pygame.event.Event(pygame.KEYUP, key=code),
    ]


def test_help_imports_nothing_heavy():
    imported = run_python("-X", "importtime", "-m", "botcade", "--help")
    assert imported.returncode == 0 and "train" in imported.stdout
    assert not [name for name in ("numpy", "pydantic", "pygame") if name in imported.stderr]


def test_list(cli):
    assert [game["game"] for game in cli("list", "--json").results] == list(GAMES)
    assert "classic" in cli("list").out
    assert "96" in cli("list", "flappy", "--rules", "classic").out


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("train flapy", ["flapy", "'flappy'"]),
        ("train flappy --set gaps=3", ["gaps", "'gap'"]),
        ("train flappy --set gap=wide", ["gap", "wide", "integer"]),
        ("train flappy --set gap=-4", ["gap", "-4"]),
        ("train flappy --set gravity=nan", ["gravity", "finite"]),
        ("train flappy --set gap", ["KEY=VALUE"]),
        ("train flappy --set spacing=20", ["spacing"]),
        ("train flappy --rules clasic", ["'classic'"]),
        ("train flappy --rules missing.toml", ["missing.toml"]),
        ("train flappy --method magic", ["magic", "neat"]),
        ("train flappy --observation lidar", ["lidar", "features"]),
        ("train flappy --generations 0", ["generations"]),
        ("train flappy --workers 0", ["workers"]),
        ("train flappy --seed -1", ["seed"]),
        ("train flappy --level a.txt", ["no level"]),
        ("train flappy --config missing.cfg", ["missing.cfg"]),
        ("train flappy --resume", ["no run"]),
        ("train flappy --watch", ["--record"]),
        ("eval flappy --bot evolve", ["'evolved'"]),
        ("eval flappy --bot missing.json", ["missing.json"]),
        ("eval flappy --bot random --episodes 0", ["episodes"]),
        ("eval flappy --bot random --max-steps 0", ["max_steps"]),
        ("watch flappy", ["display", "--record"]),
        ("play flappy", ["display", "--record"]),
        ("watch flappy --record clip.avi", [".gif"]),
        ("watch flappy --record clip.gif --seconds 0", ["--seconds"]),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing_behind(cli, tmp_path, command, words):
    assert cli(*command.split()).refused(*words)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[NEAT]\npop_size = many", ["pop_size", "many"]),
        ("[NEAT]\npop_sise = 5", ["pop_sise", "pop_size"]),
        ("[DefaultGenome]\nnum_inputs = 77", ["num_inputs", "77"]),
        ("[DefaultGenome]\nnum_outputs = 3", ["num_outputs"]),
        ("[DefaultGenome]\nactivation_default = tahn", ["tahn", "tanh"]),
        ("[DefaultGenome]\nweight_min_value = 99", ["weight_min_value"]),
        ("pop_size = 5", ["line 1"]),
        ("", ["[NEAT]"]),
    ],
)
def test_a_wrong_config_is_named(cli, tmp_path, text, words):
    (tmp_path / "my.cfg").write_text(text)
    assert cli("train", "flappy", "--config", "my.cfg").refused("my.cfg", *words)


@pytest.mark.parametrize(
    ("damage", "word"),
    [
        (lambda bot: "{", "not JSON"),
        (lambda bot: "[]", "not a botcade bot"),
        (lambda bot: bot.update(version=99), "version 99"),
        (lambda bot: bot.update(kind="oracle"), "oracle"),
        (lambda bot: bot.update(observation="lidar"), "lidar"),
        (lambda bot: bot["brain"].update(inputs=50), "does not fit"),
        (lambda bot: bot["brain"].update(nodes=[]), "output"),
        (lambda bot: bot["brain"]["nodes"][0].update(activation="magic"), "magic"),
        (lambda bot: bot["brain"]["connections"][0].update(key=[-99, 0]), "(-99, 0)"),
        (lambda bot: bot["brain"]["connections"][0].update(weight=float("nan")), "finite"),
    ],
)
def test_a_wrong_bot_file_is_named(cli, tmp_path, damage, word):
    bot = json.loads(botcade.make_game("flappy").make_bot("evolved").saved.to_json())
    (tmp_path / "bot.json").write_text(damage(bot) or json.dumps(bot))
    assert cli("eval", "flappy", "--bot", "bot.json").refused("bot.json", word)


def test_eval_compares_bots(cli):
    command = ("eval", "flappy", "--bot", "random", "--bot", "evolved", "--max-steps", 500)
    random, evolved = cli(*command, "--episodes", 7, "--json").results
    assert (random["bot"], random["metrics"]["died"]) == ("random", 1)
    assert (evolved["steps"], evolved["metrics"]["pipes"]) == (3500, 5)
    assert evolved["intervals"]["died"] == pytest.approx([0, 0.3543], abs=1e-4)
    assert "evolved" in cli(*command).out


def test_recordings_need_no_display(cli, tmp_path):
    for name in ("a.gif", "a.png", "a.mp4"):
        assert cli("watch", "flappy", "--network", "--record", name, "--seconds", 1).status == 0
    clip = Image.open(tmp_path / "a.gif")
    assert (clip.size, clip.n_frames) == ((800, 761), 30)
    assert Image.open(tmp_path / "a.png").size == (840, 800)
    assert (tmp_path / "a.mp4").read_bytes()[4:8] == b"ftyp"


def test_play_saves_each_episode_as_it_was_played(cli, screen, tmp_path):
    screen += [[], [], key(pygame.K_SPACE), *[[]] * 9, key(pygame.K_SPACE), *[[]] * 200]
    screen += [key(pygame.K_UP), [], []]
    first, second = cli("play", "flappy", "--save", "me.json", "--json").results
    assert (first["metrics"]["died"], second["replay"]) == (1, "me-2.json")
    game, replay = open_replay("flappy", tmp_path / "me.json")
    assert [step for step, action in enumerate(replay.actions) if action == [1]] == [0, 10]
    *_, end = replay.play(game)
    assert end.metrics()["reward"] == first["metrics"]["reward"]
    assert cli("watch", "flappy", "--replay", "me.json", "--record", "me.png").status == 0


def test_watch_obeys_the_pause_and_speed_keys(cli, screen, monkeypatch):
    ticks, draw = [], Playback.draw
    monkeypatch.setattr(
        Playback, "draw", lambda playback, on: ticks.append(playback.tick) or draw(playback, on)
    )
    screen += [[], key(pygame.K_p), [], key(pygame.K_p), key(pygame.K_PLUS), key(pygame.K_n)]
    assert cli("watch", "flappy").status == 0
    assert ticks == [1, 1, 1, 2, 4, 6]


def test_watching_training_shows_the_whole_population_and_changes_nothing(
    cli, screen, monkeypatch, tmp_path
):
    shown, draw = set(), Playback.draw

    def spy(playback, surface):
        shown.add((playback.captions["Generation"], len(playback.batches[0].seeds)))
        draw(playback, surface)

    monkeypatch.setattr(Playback, "draw", spy)
    screen += [[], key(pygame.K_RETURN), []]
    command = ("train", "flappy", "--set", "gap=150", "--generations", 3, "--no-report", "--out")
    assert cli(*command, "seen", "--watch").status == cli(*command, "unseen").status == 0
    assert shown == {("1", 150), ("2", 150)}
    assert (tmp_path / "seen/best.json").read_text() == (tmp_path / "unseen/best.json").read_text()
