"""A person in the sandbox, and what they see."""

import math

import numpy as np
import pygame
import pytest

import botcade
from botcade.api.replays import open_replay
from botcade.core.bot import PUPPET
from botcade.core.seats import seated
from botcade.games.voxel.raycast import draw_blocks
from botcade.games.voxel.rules import state as layout
from botcade.games.voxel.rules.state import AIR, BRICK, SAND, STONE, mobs_of, worlds
from botcade.games.voxel.scenery import Scenery
from botcade.games.voxel.worlds import GROUND
from botcade.show.playback import Playback
from botcade.show.view import Controls

LEFT, RIGHT = pygame.BUTTON_LEFT, pygame.BUTTON_RIGHT
block_at, set_block = botcade.kernel(layout.block_at), botcade.kernel(layout.set_block)


class Person:
    """Stands in the middle of a meadow facing north, with a mob far to the south."""

    def __init__(self):
        self.game, bot = botcade.make_game("voxel", world="flat", size=41).for_play()
        self.playback = Playback(
            self.game,
            self.game.view,
            {"you": seated(self.game, [PUPPET] + [bot] * (self.game.players - 1))},
            0,
            overlay=True,
        )
        self.run = self.playback.batches[0].episodes
        self.state = self.run.states[0]
        self.world, mob = worlds(self.state), mobs_of(self.state)[0]
        self.world["feet"], self.world["yaw"] = (20.5, GROUND, 20.5), 0
        mob["cell"] = mob["last_cell"] = 20, GROUND, 35

    def do(self, ticks=1, hold=(), press=(), click=(), motion=(0, 0)):
        for _ in range(ticks):
            action = self.playback.view.control(
                Controls(set(hold), set(press), set(click), motion=motion)
            )
            assert self.game.actions.checked(action).tolist() == [action]
            self.run.actions[0, 0] = action
            self.playback.advance()

    def block(self, *cell):
        return block_at(self.game.rules, self.state, *cell)

    def build(self, cells):
        for cell in cells:
            set_block(self.game.rules, self.state, *cell, BRICK)

    def frame(self):
        surface = pygame.Surface(self.playback.size, depth=32)
        self.playback.draw(surface)
        return pygame.surfarray.array3d(surface)


@pytest.fixture
def you():
    return Person()


def test_walking_turning_and_flying(you):
    you.do(60, hold=[pygame.K_w])
    assert you.world["feet"] == pytest.approx((20.5, GROUND, 15.5))
    you.do(motion=(600, 0))
    you.do(press=[pygame.K_TAB])
    you.do(60, hold=[pygame.K_w])
    assert you.world["feet"] == pytest.approx((35.5, GROUND, 15.5))


@pytest.mark.parametrize(("height", "passes"), [(1, True), (2, False)])
def test_a_jump_clears_one_block(you, height, passes):
    you.build((20, GROUND + up, 18) for up in range(height))
    you.do(120, hold=[pygame.K_w, pygame.K_SPACE])
    assert (you.world["feet"][2] < 18) == passes


@pytest.mark.parametrize(("height", "lost"), [(3, 0), (10, 20 / 9)])
def test_a_hard_landing_takes_hearts(you, height, lost):
    you.world["feet"][1] += height
    you.do(100)
    assert you.world["feet"][1] == GROUND
    assert you.world["hearts"] == pytest.approx(10 - lost, abs=0.05)


def test_building_and_breaking(you):
    you.world["pitch"] = -math.atan2(1.62, 3)
    before = you.frame()
    you.do(press=[pygame.K_3], click=[RIGHT])
    assert you.block(20, GROUND, 17) == SAND
    assert not np.array_equal(you.frame()[230:250, 100:130], before[230:250, 100:130])
    you.do(click=[LEFT])
    assert you.block(20, GROUND, 17) == AIR

    you.world["pitch"] = -math.pi / 2
    you.do(click=[RIGHT])
    assert you.block(20, GROUND, 20) == AIR, "not where the player stands"
    you.do(40, click=[LEFT])
    assert (you.block(20, 1, 20), you.block(20, 0, 20), you.world["feet"][1]) == (AIR, STONE, 1)


def test_a_mob_is_not_built_over_and_falls_when_its_floor_is_broken(you):
    mob = mobs_of(you.state)["cell"][0]
    mob[2], you.world["pitch"] = 17, -math.atan2(1.62, 3)
    you.do(click=[RIGHT])
    assert you.block(20, GROUND, 17) == AIR
    you.do(click=[LEFT])
    assert mob[1] == GROUND - 1


def test_mobs_take_orders_and_go_round_a_new_wall(you):
    you.do(40)
    assert mobs_of(you.state)["distance"][0] == 15
    you.do(40, press=[pygame.K_f])
    you.build((x, GROUND + up, 25) for x in range(10, 31) for up in (0, 1))
    you.do(30 * 16)
    assert you.world["hearts"] < 10
    you.do(press=[pygame.K_r, pygame.K_l])
    you.do(12 * 16)
    assert len(mobs_of(you.state)) == 2 and mobs_of(you.state)["distance"].min() > 8
    you.do(press=[pygame.K_f])
    you.do(60 * 16)
    assert you.playback.ended and you.world["hearts"] == 0


def test_mobs_gather_under_a_player_out_of_reach(you):
    you.build((20, GROUND + up, 20) for up in range(4))
    you.world["feet"][1] += 4
    you.do(20 * 16, press=[pygame.K_f])
    assert mobs_of(you.state)["cell"][0, 2] == 21 and you.world["hearts"] == 10


def test_a_full_table_of_edits_changes_no_more_blocks(you):
    you.build((x, y, z) for x in range(41) for y in range(8, 18) for z in range(41))
    assert you.world["edits"] == you.game.rules.edit_slots // 2
    assert (you.block(0, 8, 0), you.block(40, 17, 40)) == (BRICK, AIR)


def test_leaping_rays_see_what_stepping_rays_see():
    game, _ = botcade.make_game("voxel", size=48).for_play()
    random, state = np.random.default_rng(0), game.new_states(1)[0]
    scenery = Scenery(game.rules, (), (96, 54))
    for _ in range(8):
        for x, y, z in random.integers(1, (47, 14, 47), (30, 3)).tolist():
            set_block(game.rules, state, x, y, z, random.choice([AIR, BRICK]))
        eye = random.uniform((-10, 9, -10), (58, 20, 58))
        camera = scenery.camera(eye, math.atan2(24 - eye[0], eye[2] - 24), -0.3, 100)
        scenery.paint(state, camera, np.empty((0, 7)))
        leapt = scenery._canvas.depths.copy()
        draw_blocks(
            scenery._cells.clip(0), game.rules.blocks.shape[1], camera, scenery._canvas, 0, 1
        )
        assert np.isfinite(leapt).mean() > 0.1
        assert leapt == pytest.approx(scenery._canvas.depths, abs=1e-3)


def test_a_played_game_is_saved_and_reopens(screen, tmp_path):
    def key(code):
        return [pygame.event.Event(pygame.KEYDOWN, key=code)]

    screen += [key(pygame.K_w), key(pygame.K_f), key(pygame.K_l), *[[]] * 20]
    botcade.play("voxel", rules="wall", save=tmp_path / "game.json")
    game, replay = open_replay("voxel", tmp_path / "game.json")
    *_, batch = replay.play(game)
    mobs = mobs_of(batch.episodes.states[0])
    assert len(mobs) == 2 and (mobs[0]["cell"] != mobs[0]["last_cell"]).any()
