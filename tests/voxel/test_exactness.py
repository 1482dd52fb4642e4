"""Replays hold on every machine: the rules use only arithmetic that is exactly rounded."""

import ast
import math
import zlib
from itertools import product

import numpy as np
import pytest

import botcade
from botcade.core.bot import PUPPET
from botcade.games.voxel.rules.angles import DEGREE, bearing, sin_cos
from botcade.games.voxel.rules.state import worlds

from support import ROOT

GAME = ROOT / "src/botcade/games/voxel"
DRAWING = {"art", "raycast", "scenery", "view"}
EXACT_IN_MATH = {"sqrt", "floor", "copysign", "prod", "inf", "pi", "tau"}
LIBM_IN_NUMPY = ("sin", "cos", "tan", "arc", "hypot", "exp", "log", "power", "cbrt", "linalg")


def inexact(source):
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Attribute(ast.Name("math"), name) if name not in EXACT_IN_MATH:
                yield name
            case ast.Attribute(ast.Name("np"), name) if name.startswith(LIBM_IN_NUMPY):
                yield name
            case ast.ImportFrom("math" | "numpy"):
                yield node.module
            case ast.BinOp(left, ast.Pow()) if not isinstance(left, ast.Constant):
                yield "**"


def test_nothing_but_drawing_calls_libm():
    assert set(inexact("math.sin(x) + np.hypot(x, x**y)")) == {"sin", "hypot", "**"}
    files = [file for file in GAME.rglob("*.py") if file.stem not in DRAWING]
    assert len(files) > 10
    assert [(file.name, name) for file in files for name in inexact(file.read_text())] == []


def test_angles_agree_with_libm():
    for angle in np.linspace(-7.9, 7.9, 999):
        assert sin_cos(angle) == pytest.approx((math.sin(angle), math.cos(angle)), abs=5e-16)
    for east, north in product((-900, -7, -1, 0, 1, 2, 7, 1023), repeat=2):
        assert bearing(east, north) == pytest.approx(math.atan2(east, north), abs=5e-16)


def checksum_of_feet(batch):
    return zlib.crc32(worlds(batch.episodes.states)["feet"].tobytes())


# The checksums below are those of version 0.1.0, whose replays must still play as they did.


@pytest.mark.parametrize(
    ("world", "blocks", "feet"),
    [
        ("hills", 2772788925, 3669890450),
        ("rough", 514107267, 835040977),
        ("maze", 4261074424, 3893401113),
    ],
)
def test_a_seed_gives_the_same_world_and_the_same_walk_to_the_bit(world, blocks, feet):
    game = botcade.make_game("voxel", world=world, size=41, player="wander", ticks_per_step=16)
    batch = game.start(PUPPET, range(50))
    batch.advance(400)
    assert (zlib.crc32(game.rules.blocks), checksum_of_feet(batch)) == (blocks, feet)


def test_a_person_who_walks_turns_and_builds_ends_in_the_same_place_to_the_bit():
    batch = botcade.make_game("voxel", size=41, player="person", distance=8).start(PUPPET, range(8))
    for tick in range(300):
        turn, tilt = 2.5 * DEGREE * (tick // 18 % 3 - 1), -0.15 * DEGREE
        batch.episodes.actions[:, 0, :5] = tick // 40, tick % 7 == 0, turn, tilt, tick % 3
        batch.advance()
    assert checksum_of_feet(batch) == 287744802
    assert worlds(batch.episodes.states)["edits"].sum() == 314
