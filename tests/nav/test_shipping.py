"""Warming up, and what a frozen program is given."""

import pytest

from botcade import InputError, nav
from botcade.freezing import names_used, needs

from support import run_python

PLAY = """
import sys
import numpy as np
from botcade import nav
from botcade.core.internals.compiling import time_compiling

def search(space):
    cells = space.standing_cells()
    for goals in (cells[-1], cells[::-7].astype(np.int32), tuple(cells[3].tolist())):
        space.path(cells[0], goals, within=2, smooth=True)
        fields = space.field_to(goals, limit=9), space.field_from(goals, berth=1, by_turns=True)
        for field in fields:
            field.routes(np.asfortranarray(cells), 3), field.distances(cells[0])

nav.warm_up()
with time_compiling() as timer:
    ground = np.random.default_rng(0).random((12, 15)) > 0.1
    grid = nav.Grid(ground.T, costs=np.full((15, 12), 2, np.float32), directions=4, landmarks=0)
    grid.edit([(1, 1), (2, 2)], costs=[3, np.inf])
    search(grid)
    world = nav.read_world(sys.argv[1])
    body = {"width": 2, "drop": None, "gap": 1, "landmarks": 1}
    for terrain in (nav.Terrain(world.solid.T, avoid=True, **body), world.terrain(**body)):
        terrain.edit([(0, 0, 0), (1, 1, 1)], solid=[True, False], water=True, costs=2)
        terrain.ground(np.array([0, 4, 0], np.int8))
        search(terrain)
    terrain.edit((0, 1, 0), blocks="oak_slab")
    terrain.positions([(1.5, 4.25, 1.5), (2, 4, 2)])
print(timer.done)
"""


def test_nothing_compiles_or_loads_after_warming_up(tmp_path):
    def tag(kind, name, payload):
        return bytes([kind, 0, len(name)]) + name.encode() + payload

    sides = (tag(2, side, b"\0\4") for side in ("Width", "Height", "Length"))
    palette = tag(10, "Palette", tag(3, "stone", bytes(4)) + b"\0")
    blocks = tag(7, "BlockData", b"\0\0\0\x40" + bytes(64))
    members = b"".join([*sides, tag(2, "Version", b"\0\2"), palette, blocks])
    (tmp_path / "cube.schem").write_bytes(tag(10, "", members + b"\0"))
    done = run_python("-c", PLAY, tmp_path / "cube.schem")
    assert (done.stderr, done.stdout) == ("", "False\n")


def test_warming_up_names_the_classes_that_it_takes():
    with pytest.raises(InputError, match=r"nav\.Grid"):
        nav.warm_up("grid")


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("from botcade import nav\nsound.play()", {"nav"}),
        ("from botcade.nav import Grid\nimport botcade.nav.grid", {"nav"}),
        ("import botcade\nbotcade.nav.Grid\nsound.play()", {"nav"}),
        ("import botcade as bc\ndef load(): return bc.load_bot('a')", {"load_bot"}),
        ("from botcade import *\nfrom . import other", {"*"}),
    ],
)
def test_the_hook_sees_what_a_program_uses(source, names):
    assert names_used(source) == names


def test_a_game_that_uses_only_nav_gets_only_nav():
    modules, _ = needs({"nav", "InputError"})
    assert {module.split(".")[1] for module in modules} == {"nav"}
    loaded = run_python("-c", "import sys, botcade.nav; print(*sys.modules)").stdout.split()
    assert "numba" in loaded and not {"pydantic", "pygame", "matplotlib"} & set(loaded)


def test_a_program_that_uses_more_gets_the_games_and_their_data():
    modules, data = needs({"load_bot"})
    assert {"botcade.api.bots", "botcade.games.flappy.entry"} <= set(modules)
    assert "botcade.envs" not in modules and "botcade.envs" in needs({"envs"})[0]
    assert any(file.endswith("classic.json") for file, _ in data)
