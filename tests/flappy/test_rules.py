"""Flappy's tables against the formulas, pygame's masks and the package that they stand for."""

import math

import numpy as np
import pygame
import pytest

import botcade
from botcade.api.bots import find_bot
from botcade.core.bot import PUPPET
from botcade.games.flappy import art, rules, shapes


def tutorial_heights(taps):
    y, speed, ticks = 320, 0, 0
    for tap in taps:
        speed, ticks = (-10, 1) if tap else (speed, ticks + 1)
        move = min(speed * ticks + 1.5 * ticks**2, 14)
        y += move - 2 if move < 0 else move
        yield y


def classic_heights(taps):
    y, tenths = 246, 0
    for tap in taps:
        tenths = min((-50 if tap and y >= 0 else tenths) + 3, 80)
        y = math.floor(y + tenths / 10)
        yield y


def fly(game, seed, taps):
    batch = game.start(PUPPET, [seed])
    for tap in taps:
        batch.episodes.actions[:] = tap
        batch.advance()
        yield batch.episodes.states[0, 0].copy()
        if batch.over:
            return


@pytest.mark.parametrize(
    ("preset", "heights", "rate"),
    [("tutorial", tutorial_heights, 0.1), ("classic", classic_heights, 0.03)],
)
def test_movement_follows_the_formula(preset, heights, rate):
    game = botcade.make_game("flappy", rules=preset, first_pipe_x=4000)
    for seed in range(30):
        taps = np.random.default_rng(seed).random(300) < rate
        ours = [bird["y"] / 2 for bird in fly(game, seed, taps)]
        assert ours == list(heights(taps))[: len(ours)]


def test_collisions_are_those_of_the_drawn_pixels():
    game = botcade.make_game("flappy")
    bird = pygame.mask.from_surface(art.bird((68, 48), art.FEATHERS[0], 0, False))
    pipes = pygame.mask.from_surface(art.pipes(game.settings, 800))
    hits = 0
    for x in range(100, 284, 3):
        for y in [*range(200, 310), *range(465, 580)]:
            expected = bird.overlap(pipes, (x - 210, 300 - 800 - y)) is not None
            assert (rules.fate_at(game.rules, 2 * y, x, 300, 0) == rules.HIT_PIPE) == expected
            hits += expected
    assert 0 < hits < 62 * 225
    assert bird.count() == shapes.silhouette(68, 48).sum() < 0.8 * 68 * 48


@pytest.mark.parametrize("bird", ["mask", "round"])
def test_other_shapes_collide_as_they_are_drawn(cave, bird):
    shapes = [{"slant": 41}, cave, {"upper": [[[5, 20], [40, 30], [20, 45]]]}]
    game = botcade.make_game("flappy", rules="gymnasium", bird=bird, pipe_lip=3, obstacles=shapes)
    sprite = art.bird((34, 24), art.FEATHERS[0], 0, False, ball=bird == "round")
    pixels, rows = pygame.mask.from_surface(sprite), np.arange(-300, 400)
    for index, shape in enumerate(game.settings.shapes):
        drawn = pygame.mask.from_surface(art.obstacle(game.settings, shape, rows))
        for x in range(0, 100, 7):
            for y in range(30, 330, 3):
                expected = pixels.overlap(drawn, (x - 57, 150 - 300 - y)) is not None
                fate = rules.fate_at(game.rules, 2 * y, x, 150, index)
                assert (fate == rules.HIT_PIPE) == expected


def test_taps_beyond_the_rate_are_ignored():
    game = botcade.make_game("flappy", rules="classic", max_tap_rate=7.5)
    assert {int(bird["last_tap"]) for bird in fly(game, 0, [1] * 30)} == {0, 8, 16, 24}


def test_in_classic_touching_collides():
    game = botcade.make_game("flappy", rules="classic")
    for x in range(20, 110):
        for y in range(190, 290):
            beside = x <= 80 + 20 and x + 52 >= 80
            expected = beside and (y <= 200 or y + 20 >= 200 + 96)
            assert (rules.fate_at(game.rules, 2 * y, x, 200, 0) == rules.HIT_PIPE) == expected


def test_tutorial_pipes_come_every_86_frames_and_pay_as_in_the_tutorial():
    game = botcade.make_game("flappy")
    batch, scored = game.start(find_bot(game, "evolved"), [5]), []
    while len(scored) < 4:
        batch.advance()
        assert batch.episodes.rewards[0, 0] in (0.2, 4.2)
        if batch.episodes.rewards[0, 0] > 1:
            scored.append(batch.tick)
    assert scored == [98, 184, 270, 356]


@pytest.mark.parametrize("preset", ["tutorial", "classic", "gymnasium"])
def test_frames_to_pass_is_the_frame_of_that_score(preset):
    game = botcade.make_game("flappy", rules=preset)
    batch = game.start(find_bot(game, "evolved"), [1])
    for pipes in range(1, 10):
        batch.advance(game.frames_to_pass(pipes) - 1 - batch.tick)
        assert batch.metrics()["pipes"] == pipes - 1
        batch.advance()
        assert batch.metrics()["pipes"] == pipes


@pytest.mark.parametrize("seed", range(12))
def test_gymnasium_preset_matches_the_package_frame_by_frame(seed):
    package = pytest.importorskip("flappy_bird_gymnasium")
    game = botcade.make_game("flappy", rules="gymnasium")
    bird = game.start(PUPPET, [seed]).episodes.states[0, 0]
    with np.errstate(over="ignore"):
        choices = iter([rules.choice_of(game.rules, bird, pipe) for pipe in range(200)])

    class OurCourse:
        def integers(self, low, high):
            return next(choices)

    theirs = package.FlappyBirdEnv(use_lidar=False)
    theirs.np_random = OurCourse()
    obs, _ = theirs.reset()
    pilot, ours = find_bot(game, "evolved"), game.start(PUPPET, [seed])
    slips, over = np.random.default_rng(seed), False
    while not over and ours.tick < 1500:
        assert ours.observe("features")[0, 0] == pytest.approx(obs, abs=1e-9)
        tap = pilot(ours.observe(pilot.observation)[0, 0])
        tap = [tap ^ (slips.random() < 0.004), tap, 1, 0][seed if seed < 4 else 0]
        obs, _, over, _, info = theirs.step(tap)
        ours.episodes.actions[:] = tap
        ours.advance()
        assert (ours.over, ours.metrics()["pipes"]) == (over, info["score"])
