"""A game file with no STATE, which runs as ordinary Python."""

import copy
import os
import random
import time

import numpy as np
import pytest

import botcade
from botcade.core import workers
from botcade.core.errors import InputError
from botcade.core.rollout import rollout

CHASE = """
import os, random
import numpy as np
import pygame

ACTIONS = ["left", "right"]
METRICS = ["score"]
MAX_STEPS = 30
FLOOR = pygame.Surface((12, 1))
FLOOR.set_at((0, 0), "red")
OFFSET = random.random()

class Walker(pygame.sprite.Sprite):
    def __init__(self, group):
        super().__init__(group)
        self.rect, self.image, self.visited = pygame.Rect(6, 0, 1, 1), FLOOR, set()
    def walk(self, way):
        self.rect = self.rect.move(way, 0).clamp(FLOOR.get_rect())
        self.visited.add(self.rect.x)
    def draw(self, surface):
        surface.fill("blue")

def roll():
    return random.randrange(1, 12)

def reset(rules, state, rng):
    state.group, state.paint = pygame.sprite.Group(), pygame.Surface((2, 2))
    state.walker, state.coin, state.score = Walker(state.group), roll(), 0

def observe(rules, state):
    return [state.coin - state.walker.rect.x, random.gauss(0, 0.01)]

def step(rules, state, action, rng):
    state.walker.walk(2 * action - 1)
    caught = state.walker.rect.x == state.coin
    if caught:
        state.coin, state.score = roll(), state.score + 1
    return caught * OFFSET, FLOOR.get_at(state.walker.rect.topleft).r > 0

def bot_chaser(rules, state):
    return int(state.coin + random.random() - 0.5 > state.walker.rect.x)

def draw(surface, rules, state):
    random.random()
    state.walker.draw(surface)
"""


def chase(tmp_path, old="", new=""):
    assert old in CHASE
    (tmp_path / "chase.py").write_text(CHASE.replace(old, new))
    return tmp_path / "chase.py"


@pytest.mark.parametrize(
    "roll",
    [
        "return random.randrange(1, 12)",
        "return randint(1, 11)\nfrom random import randint",
        "import random\n    return random.randint(1, 11)",
        "return np.random.randint(1, 12)",
        "return np.random.default_rng().integers(1, 12)",
        "return DICE.integers(1, 12)\nDICE = np.random.default_rng()",
        "return DICE.choice(range(1, 12))\nDICE = random.Random()",
        "return __import__('random').randint(1, 11)",
    ],
)
def test_the_seed_decides_every_kind_of_random_number(tmp_path, roll):
    path, before = chase(tmp_path, "return random.randrange(1, 12)", roll), random.getstate()
    few, many = (botcade.evaluate(path, "chaser", episodes=count).per_episode for count in (2, 12))
    assert random.getstate() == before
    assert np.array_equal(few["reward"], many["reward"][:2]) and len(set(many["score"])) > 2
    replay = botcade.record(path, "chaser", seed=3)
    game = botcade.make_game(path)
    played = game.start(game.make_bot("chaser"), [replay.seed])
    played.advance(game.max_steps)
    *_, replayed = replay.play(game)
    assert replayed.metrics() == played.metrics()


def test_it_trains_and_is_drawn(tmp_path):
    path, run = chase(tmp_path), {"report": False, "method": "neat", "config": {"pop_size": 20}}
    result = botcade.train(path, generations=3, out=tmp_path / "run", workers=1, **run)
    assert result.metrics["score"] > 2 * botcade.evaluate(path, "random").metrics["score"]
    botcade.watch(path, result.bot, record=tmp_path / "a.png")


def test_a_clone_has_its_own_objects_and_the_same_dice(tmp_path):
    game = botcade.make_game(chase(tmp_path))
    batches = [game.start(game.make_bot("chaser"), [5]) for _ in range(2)]
    first = batches[0].episodes.states[0, 0]
    batches[1].episodes.states[:] = copy.deepcopy(batches[0].episodes.states)
    twin = batches[1].episodes.states[0, 0]
    assert twin.state.walker.image is first.state.walker.image
    assert twin.state.paint is not first.state.paint and twin.state.walker in twin.state.group
    assert twin.key() == first.key()
    batches[0].advance(20)
    assert twin.key() != first.key() and not twin.state.walker.visited
    batches[1].advance(20)
    assert (twin.key(), twin.rolls) == (first.key(), first.rolls)


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ('"blue"', '"green"', False),
        ("move(way, 0)", "move(-way, 0)", True),
        ("Rect(6,", "Rect(5,", True),
        ("set_at((0, 0)", "set_at((11, 0)", True),
    ],
)
def test_an_edit_to_a_class_or_an_image_is_an_edit_to_the_rules(tmp_path, old, new, changed):
    before = botcade.make_game(chase(tmp_path)).fingerprints
    assert (botcade.make_game(chase(tmp_path, old, new)).fingerprints != before) == changed


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "    state.walker.walk",
            "    global OFFSET\n    OFFSET += 1\n    state.walker.walk",
            None,
        ),
        ("random.gauss(0, 0.01)", "__import__('time').perf_counter()", "reading the clock"),
        ("state.coin - ", "Walker.__dict__['x'] - ", "line 31: KeyError"),
        ("caught * OFFSET", "1 / (state.score - 4)", "line 38, in step on step .*ZeroDivision"),
        ("caught * OFFSET,", "None if state.score > 3 else 0,", "step must return .*None"),
        ("caught * OFFSET", "np.nan if state.score > 3 else 0", "in step on step .*NaN"),
        ("return int(", "return state.score // 2 + int(", "in bot_chaser after .* from 0 to 1"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    path = chase(tmp_path, old, new)
    if message is None:
        path.write_text(path.read_text().replace("caught * OFFSET", "OFFSET"))
    with pytest.raises(InputError, match=message or "not in a global"):
        botcade.evaluate(path, "chaser")


def test_processes_give_the_same_results(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "BRIEF", 0)
    path = chase(
        tmp_path, "    state.walker, s", "    state.process = os.getpid()\n    state.walker, s"
    )
    path.write_text(path.read_text().replace('["score"]', '["score", "process"]'))
    game, seeds, deadline = botcade.make_game(path), np.arange(8), time.monotonic() + 120
    bot = game.make_bot("random")
    alone = rollout(game, bot, seeds).metrics
    with workers.local_workers(2) as pool:
        while os.getpid() in (shared := rollout(game, bot, seeds, workers=pool).metrics)["process"]:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        unsendable = [(game, (number for number in ())), (game, None)]
        assert os.getpid() in pool.for_game(game).map(lambda *job: os.getpid(), unsendable)
    assert np.array_equal(shared["reward"], alone["reward"]) and alone["reward"].any()


def test_a_run_that_fails_at_once_leaves_its_name_free(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = {"method": "neat", "generations": 1, "report": False, "workers": 1}
    for out in (None, "mine"):
        with pytest.raises(InputError, match="ZeroDivision"):
            botcade.train(
                chase(tmp_path, "caught * OFFSET", "1 / (state.score - 4)"), out=out, **run
            )
        result = botcade.train(chase(tmp_path), out=out, config={"pop_size": 4}, **run)
        assert result.bot.parent.name == (out or "chase-1")


def test_every_level_is_validated_and_chance_is_sampled(tmp_path):
    path = chase(tmp_path, "def roll", "def read_level(path):\n    return [1]\ndef roll")
    (tmp_path / "levels").mkdir()
    for number in range(30):
        (tmp_path / f"levels/{number}.txt").write_text("level")
    game = botcade.make_game(path, level=tmp_path / "levels")
    assert game.training.validation.episodes == 30
    assert botcade.evaluate(path, "random", level=tmp_path / "levels").episodes == 120


def test_a_hand_written_bot_teaches(tmp_path):
    path, run = chase(tmp_path), {"method": "mimic", "out": tmp_path / "run", "report": False}
    result = botcade.train(path, demos=["Chaser"], workers=1, **run)
    assert "by the chaser bot" in botcade.load_bot(result.bot).saved.trained["demonstrations"]
    assert result.metrics["score"] > 0.8 * botcade.evaluate(path, "chaser").metrics["score"]


def test_succeeded_may_judge_one_episode_at_a_time(tmp_path):
    judge = "def succeeded(metrics):\n    return metrics['score'] > 1 and metrics['length'] > 5\n"
    game = botcade.make_game(chase(tmp_path, "def roll", judge + "def roll"))
    metrics = {"score": np.array([[2, 2, 0]]), "length": np.array([[9, 1, 9]])}
    assert game.succeeded(metrics).tolist() == [[True, False, False]]
