"""What every registered game promises, on every preset."""

import functools
import pickle

import numpy as np
import pygame
import pytest

import botcade
from botcade.api.bots import find_bot
from botcade.api.catalogue import GAMES
from botcade.api.registry import find_game
from botcade.api.replays import open_replay
from botcade.core.batch import Batch
from botcade.core.bot import PUPPET, random_bot
from botcade.core.replay import record
from botcade.show.playback import Playback

STEPS = 120
SEEDS = [11, 12, 2**64 - 1]
PRESETS = [(name, preset) for name in GAMES for preset in find_game(name).presets]
BOTS = [(name, bot) for name in GAMES for bot in find_game(name).bots]


@functools.cache
def made(name, preset=None):
    return botcade.make_game(name, rules=preset)


@pytest.fixture(params=PRESETS, ids="-".join)
def game(request):
    return made(*request.param).for_episode(0, SEEDS[0])


def featured(game):
    return find_bot(game, game.featured_bot)


def test_same_seed_gives_the_same_run_alone_or_in_a_batch(game):
    together = game.start(featured(game), SEEDS)
    together.advance(STEPS)
    for index, seed in enumerate(SEEDS):
        alone = game.start(featured(game), [seed])
        for _ in range(STEPS):
            alone.advance()
        assert alone.episodes.states[0].tobytes() == together.episodes.states[index].tobytes()
        assert alone.episodes.returns[0].tolist() == together.episodes.returns[index].tolist()


def plays_by_its_seed(game):
    """With the same moves, judged by what players see: a state may hold its seed and ignore it."""
    sights = set()
    for seed in SEEDS:
        level = game.for_episode(0, seed)
        batch, frames = Batch(level, random_bot(game.actions), [seed], bot_seeds=[0]), []
        for _ in range(STEPS // 3):
            frames += [batch.observe(name).tobytes() for name in game.observations]
            batch.advance(3)
        sights.add(b"".join(frames))
    return len(sights) > 1


@pytest.mark.parametrize(("name", "preset"), PRESETS)
def test_different_seeds_give_different_runs(name, preset):
    assert plays_by_its_seed(made(name, preset))


def test_that_check_fails_for_games_that_ignore_their_seed():
    assert not plays_by_its_seed(botcade.make_game("platformer", level="meadow"))
    assert not plays_by_its_seed(botcade.make_game("flappy", gap_min_y=200, gap_max_y=200))


def test_a_clone_continues_exactly_as_its_original(game):
    original = game.start(featured(game), SEEDS[:1])
    original.advance(20)
    clone = game.start(PUPPET, SEEDS[1:2])
    clone.advance(2)
    clone.episodes.states[:] = original.episodes.states.copy()
    for _ in range(STEPS):
        if original.over:
            break
        original.advance()
        clone.episodes.actions[:] = original.episodes.actions
        clone.advance()
        for name in ("states", "rewards", "alive", "done"):
            assert (
                getattr(clone.episodes, name).tobytes()
                == getattr(original.episodes, name).tobytes()
            )
    assert original.tick > 20


def test_observations_stay_within_bounds_and_change_nothing(game):
    for bot in (random_bot(game.actions), featured(game)):
        batch = game.start(bot, SEEDS)
        for _ in range(STEPS // 3):
            before = batch.episodes.states.tobytes()
            for name, sight in game.observations.items():
                low, high = np.array(list(sight.features.values())).T
                obs = batch.observe(name)
                assert ((low <= obs) & (obs <= high)).all(), name
            assert batch.episodes.states.tobytes() == before
            batch.advance(3)


@pytest.mark.parametrize("overlay", [False, True])
def test_drawing_changes_no_state(game, overlay):
    playback = Playback(
        game, game.view, {"a": featured(game), "b": featured(game)}, SEEDS[0], overlay=overlay
    )
    unseen = game.start(featured(game), SEEDS[:1])
    surface, frames = pygame.Surface(playback.size, depth=32), set()
    for _ in range(3):
        playback.draw(surface)
        frames.add(pygame.image.tobytes(surface, "RGB"))
        assert playback.batches[0].episodes.states.tobytes() == unseen.episodes.states.tobytes()
        playback.advance(20)
        unseen.advance(20)
    assert len(frames) > 1


def test_a_saved_replay_plays_out_the_same(game, tmp_path):
    record(game, featured(game), SEEDS[2], STEPS).save(tmp_path / "replay.json")
    reopened, replay = open_replay(game.name, tmp_path / "replay.json")
    *_, again = replay.play(reopened)
    first = game.start(featured(game), SEEDS[2:])
    first.advance(STEPS)
    assert again.episodes.states.tobytes() == first.episodes.states.tobytes()


def test_a_game_can_be_sent_to_another_process(game):
    batches = [
        each.start(random_bot(game.actions), SEEDS)
        for each in (game, pickle.loads(pickle.dumps(game)))
    ]
    for batch in batches:
        batch.advance(STEPS)
    assert batches[0].episodes.states.tobytes() == batches[1].episodes.states.tobytes()


@pytest.mark.parametrize(("name", "bot"), BOTS)
def test_built_in_bots_score_the_same_on_any_number_of_workers(name, bot):
    one, three = (
        botcade.evaluate(name, bot, episodes=4, max_steps=STEPS, workers=workers)
        for workers in (1, 3)
    )
    assert one.steps == three.steps > 0
    assert one.metrics == three.metrics
    assert np.isfinite(list(one.metrics.values())).all()
