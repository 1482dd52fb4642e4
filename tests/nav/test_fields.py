"""What paths and fields do in situations drawn by hand, and how bad input is refused."""

import itertools
import math
import runpy

import numpy as np
import pytest

from botcade import InputError, nav

from support import ROOT


def drawn(picture):
    """A grid from rows with # for walls, and where its letters are."""
    marks = np.array([list(row) for row in picture.split()])
    places = {
        str(marks[tuple(at)]): tuple(at) for at in np.argwhere(np.char.isalpha(marks)).tolist()
    }
    return nav.Grid(marks != "#"), places


def floor(side=9):
    solid = np.zeros((side, 5, side), bool)
    solid[:, 0] = True
    return solid


def escape(grid, at):
    return list(map(tuple, grid.field_from(at["T"]).routes(at["M"], 80).tolist()))


def test_fleeing_goes_by_walking_distance():
    grid, at = drawn("""
        T..M......
        #########.
        E.........""")
    assert escape(grid, at)[-1] == at["E"]


def test_fleeing_prefers_a_room_to_a_longer_dead_end():
    grid, at = drawn("""
        T....M..................D
        #####.###################
        #####.###################
        #.........###############
        #.........###############
        #.........###############
        #........R###############""")
    assert escape(grid, at)[-1][0] == at["R"][0]


def test_fleeing_never_runs_through_the_threat():
    grid, at = drawn("E..M.T" + "." * 60)
    assert escape(grid, at)[-1] == at["E"]


def test_a_cornered_mob_goes_round_the_threat_at_a_distance():
    grid = nav.Grid(np.ones((40, 40)))
    route = grid.field_from((7, 7), berth=3).routes((0, 0), 80)
    assert route[-1].max() == 39
    assert np.linalg.norm(route - (7, 7), axis=1).min() > 3


def test_a_field_follows_its_target_and_edits():
    terrain = nav.Terrain(floor())
    field = terrain.field_to((8, 1, 4))
    assert field.distances((0, 1, 4)) == 8
    field.retarget((4, 3, 4))  # in mid-jump
    assert field.distances((0, 1, 4)) == 4
    terrain.edit([(2, y, z) for y in (1, 2) for z in range(9)], solid=True)
    assert field.distances((0, 1, 4)) == math.inf
    assert field.next_cells([(0, 1, 4), (2, 1, 4), (3, 1, 4)])[:, 0].tolist() == [0, 2, 4]
    assert field.next_cells([]).shape == (0, 3)


def test_a_field_stops_at_its_limit_and_within_reach():
    field = nav.Grid(np.ones((1, 20))).field_to((0, 0), within=2, limit=5)
    assert field.next_cells([(0, 2), (0, 3), (0, 7), (0, 8)])[:, 1].tolist() == [2, 2, 6, 8]


def test_an_avoid_zone_is_entered_only_if_there_is_no_other_way():
    zone = np.zeros((9, 5, 9), bool)
    zone[4, :, :8] = True
    assert (4, 1, 8) in map(
        tuple, nav.Terrain(floor(), avoid=zone).path((0, 1, 0), (8, 1, 0)).cells
    )
    zone[4] = True
    assert nav.Terrain(floor(), avoid=zone).path((0, 1, 0), (8, 1, 0)).reached


def test_a_goal_past_the_dearest_cells_is_not_taken_for_unreachable():
    costs = np.ones((3, 40))
    costs[:, 20:23] = 1e6
    grid = nav.Grid(np.ones((3, 40)), costs=costs)
    assert grid.path((0, 0), (0, 39)).cost == grid.path((0, 39), (0, 0)).cost == 3e6 + 36


def test_smoothing_keeps_to_open_cells():
    assert nav.Grid(np.ones((9, 30))).path((0, 0), (8, 29), smooth=True).cells.shape == (2, 2)
    random = np.random.default_rng(0)
    for _ in range(20):
        walkable = random.random((25, 25)) > 0.1
        walkable[0, 0] = True
        grid = nav.Grid(walkable)
        plain, smooth = (grid.path((0, 0), (24, 17), smooth=option) for option in (False, True))
        assert np.array_equal(smooth.cells[[0, -1]], plain.cells[[0, -1]])
        assert np.linalg.norm(np.diff(smooth.cells, axis=0), axis=1).sum() <= plain.cost + 1e-9
        for a, b in itertools.pairwise(smooth.cells):
            assert walkable[tuple(np.linspace(a, b, 500).round().astype(int).T)].all()


def test_smoothing_keeps_steps():
    solid = floor()
    solid[4, 1] = True
    corners = nav.Terrain(solid).path((0, 1, 0), (8, 1, 0), smooth=True).cells
    assert corners[:, :2].tolist() == [[0, 1], [3, 1], [4, 2], [5, 1], [8, 1]]


def test_ground_is_where_a_body_lands():
    terrain = nav.Terrain(floor())
    assert terrain.ground((3, 5, 3)) == (3, 1, 3)
    assert terrain.ground((3, 0, 3)) is None


def test_a_world_with_nowhere_to_stand_steers_nobody():
    for space, cell in ((nav.Grid([[0]]), (0, 0)), (nav.Terrain([[[0]]]), (0, 0, 0))):
        assert space.field_to(cell).distances(cell) == math.inf
        assert tuple(space.field_from(cell).next_cells(cell)) == cell


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: nav.Grid([[0, 1]]).path((0, 0), (0, 1)), r"start \(0, 0\) is inside a wall"),
        (lambda: nav.Terrain(floor()).path((1, 0, 1), (2, 1, 2)), "inside a wall"),
        (lambda: nav.Terrain(floor()).path((1, 3, 1), (2, 1, 2)), "mid-air"),
        (lambda: nav.Terrain(floor(), width=2).path((8, 1, 1), (2, 1, 2)), "over the edge"),
        (lambda: nav.Terrain(floor()).path((1, 1, 1), (9, 1, 2)), r"goal \(9, 1, 2\) is out of"),
        (lambda: nav.Terrain(floor()).path((1, 1, -1), (2, 1, 2)), "out of range"),
        (lambda: nav.Terrain(floor()).path((1, 1), (2, 1, 2)), "3 whole numbers"),
        (lambda: nav.Terrain(floor()).edit((1, 5, 1), solid=True), "out of range"),
        (lambda: nav.Terrain(floor()).edit((1, 1, 1), solid=[1, 0]), "shape"),
        (lambda: nav.Terrain(floor(), water=np.ones((2, 2, 2))), "water must have shape"),
        (lambda: nav.Terrain(floor(), height=0), "height must be"),
        (lambda: nav.Terrain(np.ones((4, 4))), r"\[x, y, z\]"),
        (lambda: nav.Grid(floor()), r"\[row, column\]"),
        (lambda: nav.Grid([[1, 1], [1]]), "different lengths"),
        (lambda: nav.Grid([["a"]]), "numbers"),
        (lambda: nav.Grid(np.ones((0, 3))), "no cells"),
        (lambda: nav.Grid(np.broadcast_to(1, (30_000, 30_000))), "limit"),
        (lambda: nav.Grid([[1]], costs=[[0]]), "costs must be"),
        (lambda: nav.Grid([[1]], costs=math.nan), "costs must be"),
        (lambda: nav.Grid([[1]], directions=6), "4 or 8"),
        (lambda: nav.Grid([[1]]).path((0, 0), (0, 0.5)), "whole numbers"),
        (lambda: nav.Grid([[1]]).path((0, 0), (0, math.nan)), "whole numbers"),
        (lambda: nav.Grid([[1]]).path((0, 0), []), "at least one"),
        (lambda: nav.Grid([[1]]).path((0, 0), (0, 0), within=-1), "distance"),
        (lambda: nav.Grid([[1]]).field_to((0, 0)).next_cells([(0, 1)]), "out of range"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_the_example_game_loop_ends_with_every_mob_beside_the_player(capsys):
    runpy.run_path(ROOT / "examples" / "nav_game_loop.py")
    assert "200 of 200 mobs" in capsys.readouterr().out
