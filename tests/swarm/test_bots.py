import numpy as np
import pygame
import pytest

import botcade
from botcade.core.bot import PUPPET
from botcade.core.replay import Replay
from botcade.show.playback import Playback
from botcade.show.view import Controls

from support import ROOT, run_python


def test_the_shipped_tutorial_bot_keeps_flying_and_lives():
    metrics = botcade.evaluate("swarm", "evolved", episodes=6, seed=77).metrics
    assert metrics["deaths_per_minute"] <= 1 and metrics["speed"] >= 40


@pytest.mark.parametrize(("count", "goals"), [(60, 5.3), (120, 3.8), (240, 2.0)])
def test_the_shipped_steering_rule_moves_any_crowd_without_contact(count, goals):
    crowd = {"rules": "traffic", "count": count, "episodes": 1200 // count}
    metrics = botcade.evaluate("swarm", "evolved", seed=77, **crowd).metrics
    assert metrics["goals_per_minute"] >= goals and metrics["contacts_per_minute"] == 0


@pytest.mark.parametrize(
    ("rules", "method", "kind"),
    [("tutorial", None, "dense"), ("traffic", None, "steering"), ("traffic", "ga", "steering")],
)
def test_training_improves_a_crowd(tmp_path, rules, method, kind):
    small = {"count": 12, "width": 700, "height": 600, "seconds": 30, "report": False}
    result = botcade.train(
        "swarm", rules=rules, method=method, generations=25, out=tmp_path, **small
    )
    assert result.history[-1].mean > result.history[0].mean + 3
    assert botcade.load_bot(result.bot).saved.kind == kind


def test_neat_trains_the_swarm_and_the_report_shows_it(tmp_path):
    small = {"count": 12, "width": 700, "height": 600, "seconds": 10, "fps": 10}
    result = botcade.train("swarm", method="neat", generations=15, out=tmp_path, **small)
    assert result.history[-1].mean > result.history[0].mean + 3
    assert "data:image/gif" in result.report.read_text()


@pytest.mark.parametrize("rules", ["tutorial", "traffic"])
def test_a_person_flies_one_ufo_among_the_bots(screen, tmp_path, rules):
    screen += [[pygame.event.Event(pygame.KEYDOWN, key=pygame.K_RIGHT)]] + [[]] * 9
    botcade.play("swarm", rules=rules, save=tmp_path / "flight.json")
    moves = np.array(Replay.load(tmp_path / "flight.json").actions)
    assert moves[:, :2].tolist() == [[1, 0]] * 10 and moves[:, 2:].std() > 0.01


@pytest.mark.parametrize("count", [3, 5000])
def test_a_click_chooses_the_ufo_that_is_shown(count):
    side = 200 * round(count**0.5) + 500
    game = botcade.make_game("swarm", count=count, width=2 * side, height=side)
    playback = Playback(game, game.view, {"still": PUPPET}, 1)
    surface, frames = pygame.Surface(playback.size, depth=32), []
    for pointer in ((0, 0), (1100, 600), (0, 0)):
        playback.draw(surface)
        playback.view.react(Controls(clicks={1}, pointer=pointer))
        playback.draw(surface)
        frames.append(pygame.image.tobytes(surface, "RGB"))
    assert frames[0] == frames[2] != frames[1]


def test_the_pygame_example_runs():
    finished = run_python(ROOT / "examples/crowd.py", 30)
    assert finished.returncode == 0, finished.stderr
