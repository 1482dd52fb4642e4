"""The mobs' rules and their bots."""

import functools
import pickle

import numpy as np
import pytest

import botcade
from botcade import InputError
from botcade.core.bot import PUPPET
from botcade.core.replay import record
from botcade.games.voxel.edits import EditTracker
from botcade.games.voxel.levels import MARGIN
from botcade.games.voxel.rules.state import MOVE_NAMES, MOVE_TICKS, mobs_of, worlds
from botcade.games.voxel.worlds import GROUND

from support import outside_data

make = functools.partial(botcade.make_game, "voxel")


def scores(bots, **options):
    return [each.metrics for each in botcade.evaluate("voxel", bots, workers=1, **options)]


def world_of(game, state):
    blocks = game.rules.blocks.copy()
    cells, kinds = EditTracker(game.rules).changes(state)
    blocks[tuple(cells.T)] = kinds
    return blocks


@pytest.mark.parametrize("preset", ["stairs", "wall", "maze", "builder", "rough"])
def test_follow_always_arrives_where_greedy_sticks(preset):
    greedy, follow = scores(["greedy", "follow"], rules=preset, episodes=12)
    assert follow["caught"] == 1
    assert greedy["caught"] < 0.7


def test_a_crowd_all_arrives():
    game = make(rules="wall", mobs=50)
    batch = game.start(game.make_bot("follow"), [1])
    for _ in range(60):
        worlds(batch.episodes.states)["hearts"] = 10
        batch.advance(MOVE_TICKS)
    assert mobs_of(batch.episodes.states[0])["distance"].max() <= 1.5


@pytest.mark.parametrize(
    "options", [{"episodes": 6}, {"world": "maze", "size": 31, "episodes": 40}]
)
def test_flee_lasts_twice_as_long_as_greedy(options):
    greedy, flee = scores(["greedy", "flee"], rules="flee", **options)
    assert flee["seconds_to_contact"] > 2 * greedy["seconds_to_contact"]


@pytest.mark.parametrize("bot", ["random", "greedy", "follow", "flee"])
@pytest.mark.parametrize("player", ["wander", "build"])
def test_no_mob_enters_a_block_or_floats(bot, player):
    game = make(rules="rough", size=32, mobs=30, player=player, distance=20)
    batch = game.start(game.make_bot(bot), [3, 4])
    for _ in range(50):
        batch.advance(MOVE_TICKS // 2)
        for state in batch.episodes.states:
            blocks, mobs = world_of(game, state), mobs_of(state)
            x, y, z = mobs["cell"].T
            assert not blocks[x, y, z].any() and blocks[x, y - 1, z].all()
            assert np.abs(mobs["cell"] - mobs["last_cell"])[:, ::2].max() <= 1


@pytest.mark.parametrize(
    ("blocks", "start", "move", "end"),
    [
        ([(1, 0, 0)], (0, 0, 0), "east", (1, 1, 0)),
        ([(1, 0, 0), (1, 1, 0)], (0, 0, 0), "east", (0, 0, 0)),
        ([(1, 0, 0), (0, 1, 0)], (0, 0, 0), "east", (0, 0, 0)),
        ([(1, 0, 0), (1, 1, 0)], (0, 0, 0), "south_east", (0, 0, 1)),
        ([(1, 1, 0)], (0, 0, 0), "east", (1, 0, 0)),
        ([(0, 6, 0)], (0, 7, 0), "south", (0, 0, 1)),
    ],
    ids=["climbs one", "not two", "nor under a roof", "slides", "is one tall", "falls"],
)
def test_a_mobs_move(blocks, start, move, end):
    solid = np.zeros((3, 8, 3), bool)
    solid[tuple(np.transpose(blocks))] = True
    batch, corner = make(level=solid, player="stand").start(PUPPET, [0]), (MARGIN, GROUND, MARGIN)
    cell = mobs_of(batch.episodes.states[0])["cell"][0]
    cell[:], batch.episodes.actions[:] = np.add(start, corner), MOVE_NAMES.index(move)
    batch.advance(MOVE_TICKS)
    assert tuple(cell - corner) == end


def test_following_mobs_take_two_hearts_every_second_and_a_half():
    game = make(world="flat", size=21, player="stand", distance=4, mobs=3)
    batch = game.start(game.make_bot("greedy"), [0])
    batch.advance(1000)
    world = worlds(batch.episodes.states[0])
    assert batch.over and world["hearts"] == 0
    assert world["tick"] - world["contact_at"] == 4 * 90


def test_fleeing_mobs_take_no_hearts_and_are_out_once_caught():
    game = make(world="flat", size=21, task="flee", mobs=3)
    batch = game.start(PUPPET, [0])
    batch.advance(2000)
    assert batch.over and not batch.episodes.alive.any()
    assert batch.metrics()["hearts"] == 10


def test_longer_steps_play_the_same_game():
    one, sixteen = (
        scores(["follow"], rules="rough", player="wander", episodes=3, ticks_per_step=ticks)[0]
        for ticks in (1, 16)
    )
    assert one == pytest.approx(sixteen)


def test_a_planner_that_has_played_can_be_sent_to_another_process():
    game = make(rules="wall")
    bot = game.make_bot("follow")
    played = record(game, bot, 0, 100)
    assert record(game, pickle.loads(pickle.dumps(bot)), 0, 100).actions == played.actions


def test_training_learns_to_follow(tmp_path):
    options = {"world": "flat", "size": 64, "seconds": 20, "ticks_per_step": 16}
    botcade.train("voxel", generations=15, out=tmp_path / "run", workers=1, **options)
    trained, chance = scores([tmp_path / "run", "random"], **options)
    assert trained["caught"] > chance["caught"] + 0.4


def test_a_world_file_is_a_level(tmp_path, cli):
    blocks = np.zeros((9, 3, 9), np.uint16)
    blocks[4, :, 1:] = np.arange(1, 25).reshape(3, 8) * 100
    np.save(tmp_path / "wall.npy", blocks)
    game = make(level=tmp_path / "wall.npy")
    inside = game.rules.blocks[MARGIN:-MARGIN, GROUND : GROUND + 3, MARGIN:-MARGIN]
    assert np.array_equal(inside > 0, blocks > 0)
    done = cli("eval", "voxel", "--bot", "follow", "--level", "wall.npy", "--json")
    assert done.results[0]["metrics"]["caught"] == 1
    assert cli("eval", "voxel", "--bot", "follow", "--level", "no.vox").refused("no.vox")


@pytest.mark.parametrize(
    "change", [{"size": [3, 3, 4]}, {"size": [5000, 1, 1]}, {"blocks": "?"}, {"colours": []}]
)
def test_a_replays_damaged_level_is_refused(change):
    game = make(level=np.ones((3, 3, 3)))
    with pytest.raises(InputError, match="level"):
        type(game)(game.settings, game.level | change)


def test_follow_arrives_in_other_peoples_worlds():
    for path in outside_data("voxel-worlds").glob("*.[lsv]*"):
        assert scores(["follow"], level=path, player="stand", episodes=5)[0]["caught"] == 1, path
