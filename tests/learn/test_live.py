import numpy as np
import pygame

import botcade
from botcade.api.runs import Checkpoint
from botcade.core.bot import Interface
from botcade.learn.live import LiveLearner

QUICK = {"fps": 6, "seconds": 60, "report": False}


def files(folder):
    return [(folder / name).read_bytes() for name in ("best.json", "history.csv")]


def test_each_death_and_nothing_else_is_followed_by_a_new_brain():
    game = botcade.make_game("swarm", fps=6)
    interface = Interface("tutorial", tuple(game.observation("tutorial").features), game.actions)
    learner = LiveLearner(game.players, interface, {}, 0, "test")
    founders = learner.vectors.copy()
    batch = game.start(learner.ask(), [1])
    brains, alive = batch.bot.params[1].vectors, batch.episodes.alive[0]
    assert len(np.unique(brains, axis=0)) == game.players
    births, was_alive = 0, alive.copy()
    for _ in range(100):
        before, newborn, was_alive = brains.copy(), alive & ~was_alive, alive.copy()
        batch.advance()
        assert ((brains != before).any(axis=1) == newborn).all()
        births += newborn.sum()
    assert births > 50 and (learner.vectors == founders).all()


def test_the_crowd_gets_better(tmp_path):
    result = botcade.train(
        "swarm", method="live", generations=300, out=tmp_path, **QUICK | {"fps": 20}
    )
    means = [row.mean for row in result.history]
    assert np.mean(means[-20:]) > means[0] + 200
    assert result.metrics["speed"] >= 40 and result.metrics["deaths_per_minute"] <= 1
    assert result.metrics["deaths_per_minute"] < 60 and result.metrics["speed"] > 30


def test_a_watched_run_is_live_and_resumes_to_the_end_of_an_unwatched_one(tmp_path, screen):
    botcade.train("swarm", method="live", generations=8, out=tmp_path / "whole", **QUICK)
    skip = [pygame.event.Event(pygame.KEYDOWN, key=pygame.K_RETURN)]
    screen += ([[]] * 25 + [skip]) * 2
    botcade.train("swarm", watch=True, generations=3, out=tmp_path / "parts", **QUICK)
    assert not screen
    assert Checkpoint.load_with_arrays(tmp_path / "parts/checkpoint.npz")[0].recipe.method == "live"
    botcade.train("swarm", generations=8, out=tmp_path / "parts", resume=True, report=False)
    assert files(tmp_path / "parts") == files(tmp_path / "whole")
