"""A game file that began as a pygame program, and the manual's first game."""

import re

import pygame
import pytest
from PIL import Image

import botcade
from botcade.core.errors import InputError

from support import ROOT

PROGRAM = """
import pygame
pygame.display.init()
screen = pygame.display.set_mode((200, 100))
BALL = pygame.Surface((4, 4)).convert_alpha()
ACTIONS = ["left", "right"]
MAX_STEPS = 3
def reset(rules, state, rng):
    state.at = pygame.Vector2(5, 6)
def observe(rules, state):
    return [state.at, screen.get_rect().size]
def step(rules, state, action, rng):
    return screen.get_width(), False
def draw(surface, rules, state):
    from paint import COLOUR
    TARGET.fill(COLOUR)
    pygame.display.flip()
"""


def written(folder, source=PROGRAM, colour="red"):
    (folder / "paint.py").write_text(f"COLOUR = {colour!r}")
    (folder / "game.py").write_text(source)
    return folder / "game.py"


@pytest.mark.parametrize(("target", "colour"), [("screen", (255, 0, 0)), ("surface", (0, 0, 255))])
def test_its_own_window_is_only_a_surface(tmp_path, target, colour):
    path = written(tmp_path, PROGRAM.replace("TARGET", target), colour)
    game = botcade.make_game(path)
    pygame.display.set_mode((50, 50))
    batch = game.start(game.make_bot("random"), [0])
    batch.advance(3)
    assert batch.observe().ravel().tolist() == [5, 6, 200, 100] and batch.metrics()["reward"] == 600
    botcade.watch(path, "random", record=tmp_path / "a.png")
    picture = Image.open(tmp_path / "a.png").convert("RGB")
    assert picture.width == 200 and picture.getpixel((190, 50)) == colour


def test_a_main_loop_that_would_never_return_is_named(tmp_path):
    get_events = pygame.event.get
    with pytest.raises(InputError, match=r"line 19.*__main__"):
        botcade.make_game(written(tmp_path, PROGRAM + "while True:\n    pygame.event.get()"))
    assert pygame.event.get is get_events


def test_an_observation_that_grows_is_told_the_cure(tmp_path):
    source = PROGRAM.replace("[state.at,", "[[0] * int(state.at.x),")
    with pytest.raises(InputError, match="not 7 and then 8; pad"):
        botcade.make_game(
            written(tmp_path, source.replace("return scr", "state.at.x += 1\n    return scr"))
        )


def test_the_manuals_game_is_the_same_both_ways(tmp_path):
    page = (ROOT / "docs/own-games.md").read_text(encoding="utf-8")
    for name, source in re.findall(r"```python\n# (\w+\.py)\n(.*?)```", page, re.S):
        (tmp_path / name).write_text(source)
    run = botcade.train(tmp_path / "catch.py", out=tmp_path / "run", report=False, workers=1)
    fast = botcade.evaluate(tmp_path / "catch_fast.py", run.bot)
    assert run.solved and fast.metrics["caught"] == pytest.approx(run.metrics["caught"], abs=1.5)
