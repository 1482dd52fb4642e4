"""The shield and the adversary against each other, the bots, and the overlay."""

import numpy as np
import pygame
import pytest

import botcade
from botcade.core.bot import PUPPET
from botcade.show.playback import Playback


def deaths(game, birds=40, pipes=40, bot=None):
    batch = game.start(bot or game.make_bot("safe"), np.arange(birds))
    batch.advance(game.frames_to_pass(pipes))
    return int(batch.metrics()["died"].sum())


@pytest.mark.parametrize("seed", range(60))
def test_at_the_smallest_gap_no_safe_bird_dies_and_below_it_all_do(small_game, seed):
    gap = small_game(seed).check(None, 0).smallest_gap
    if gap is not None:
        assert deaths(small_game(seed, gap=gap)) == 0
        assert deaths(small_game(seed, gap=gap, course="adversary")) == 0
    if gap != 1:
        narrower = {} if gap is None else {"gap": gap - 1}
        assert deaths(small_game(seed, course="adversary", **narrower)) == 40


@pytest.mark.parametrize("preset", ["tutorial", "classic", "gymnasium"])
def test_the_slack_is_survived_and_one_frame_more_is_not(preset):
    slack = botcade.check("flappy", rules=preset).timing_slack_frames
    for late, course, dead in (
        (0, "random", 0),
        (slack, "adversary", 0),
        (slack + 1, "adversary", 8),
    ):
        game = botcade.make_game("flappy", rules=preset, lateness=late, course=course)
        assert deaths(game, 8, 25) == dead


@pytest.mark.parametrize("course", ["random", "adversary"])
def test_safe_birds_pass_slanted_pipes_and_polygons(cave, course):
    shapes = [{"slant": 30}, {"slant": -20}, cave]
    game = botcade.make_game(
        "flappy", rules="gymnasium", bird="round", gap=110, obstacles=shapes, course=course
    )
    assert deaths(game) == 0


def test_every_lateness_is_equally_likely():
    game = botcade.make_game("flappy", lateness=3)
    batch = game.start(PUPPET, np.arange(4000))
    batch.episodes.actions[:] = 1
    batch.advance()
    batch.episodes.actions[:] = 0
    batch.advance(5)
    assert np.bincount(batch.episodes.states["last_tap"][:, 0]) == pytest.approx([1000] * 4, abs=90)


def test_safe_birds_tap_at_their_own_rates():
    game = botcade.make_game("flappy", rules="classic")
    batch = botcade.Batch(game, game.make_bot("safe"), [7] * 50, bot_seeds=np.arange(50))
    taps = np.zeros(50)
    for _ in range(600):
        batch.advance()
        taps += batch.episodes.actions[:, 0, 0]
    assert taps.max() > 2 * taps.min() > 0


def test_the_shield_saves_a_bad_bot_and_leaves_a_good_one_alone():
    options = {"rules": "gymnasium", "episodes": 10, "max_steps": 5000, "shield": True}
    bad, good = botcade.evaluate("flappy", ["random", "evolved"], **options)
    assert bad.metrics["died"] == good.metrics["died"] == 0
    assert bad.metrics["interventions"] > 500
    assert good.metrics["interventions"] == 0


def test_the_human_does_better_with_steadier_hands_and_wider_gaps():
    def median(**settings):
        return botcade.check("flappy", rules="gymnasium", **settings).human_median_pipes

    assert median(human_error_ms=61) < median(human_error_ms=25) < median(human_error_ms=0)
    assert median(gap=90) < median(gap=120) < median(gap=200) == 100


def test_the_human_taps_no_faster_than_a_finger():
    game = botcade.make_game("flappy", gap=400, gap_max_y=300, human_error_ms=20)
    batch, taps = game.start(game.make_bot("human"), [3]), []
    while batch.tick < 3000 and not batch.over:
        batch.advance()
        taps += [batch.tick] * int(batch.episodes.actions[0, 0, 0])
    assert np.diff(taps).min() == 8


def test_the_overlay_scrolls_as_it_would_be_painted_afresh():
    game = botcade.make_game("flappy", rules="classic")
    kept = Playback(game, game.view, {"safe": game.make_bot("safe")}, 1, overlay=True)
    pictures = [pygame.Surface(kept.size, depth=32) for _ in range(3)]
    for _ in range(180):
        kept.advance()
        kept.draw(pictures[0])
    for picture, overlay in zip(pictures[1:], (True, False), strict=True):
        fresh = Playback(game, game.view, kept.bots, 1, overlay=overlay)
        fresh.advance(180)
        fresh.draw(picture)
    scrolled, painted, plain = (pygame.surfarray.array3d(each)[80:] for each in pictures)
    assert np.array_equal(scrolled, painted) and not np.array_equal(painted, plain)


@pytest.mark.parametrize("preset", ["classic", "gymnasium"])
def test_training_finds_a_bot_that_never_dies(tmp_path, preset):
    result = botcade.train("flappy", rules=preset, generations=15, out=tmp_path, report=False)
    assert result.solved and result.metrics["died"] == 0
