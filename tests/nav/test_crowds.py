"""What a crowd does, in scenes that its rule did not train on."""

import copy
import json
import pickle

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import pdist, squareform

from botcade import InputError, nav
from botcade.nav.crowds import bins, senses
from botcade.nav.crowds.rule import REACH, SHIPPED
from botcade.nav.crowds.units import UNIT

from support import ROOT, run_python

FRAME = 1 / 30


def squad(x, y, rows, columns, pitch=1.2):
    return np.mgrid[:rows, :columns].reshape(2, -1).T * pitch + (x, y)


def divided(gap, size=(30, 20)):
    """A map with a wall across it at row 15, and a gap of this width from column 9."""
    walkable = np.ones(size, bool)
    walkable[15] = False
    walkable[15, 9 : 9 + gap] = True
    return walkable


def overlap(crowd):
    """The deepest overlap of a unit with another or with a wall, as a share of the radii."""
    points, radii = crowd.positions, crowd.radii
    apart = squareform(pdist(points)) / (radii + radii[:, None]) + 9 * np.eye(len(crowd))
    if crowd.grid is None:
        return 1 - apart.min()
    cells = np.argwhere(np.pad(crowd.grid.clearance.walls, 1, constant_values=True)) - 1
    gaps = points[:, None] - points[:, None].clip(cells, cells + 1)
    return 1 - min(apart.min(), (np.hypot(*gaps.T) / radii).min())


def run(crowd, seconds, frame=FRAME, apart=True):
    """Step until all are at rest, which must be within `seconds`. Returns their tracks."""
    tracks = [crowd.positions]
    for step in range(round(seconds / frame)):
        crowd.step(frame)
        tracks.append(crowd.positions)
        assert not apart or step % 8 or overlap(crowd) < 0.011
        if crowd.arrived.all() and np.abs(crowd.velocities).max() < 0.004:
            return np.array(tracks)
    raise AssertionError(f"{np.count_nonzero(~crowd.arrived)} are still on their way")


def test_neighbours_are_just_those_within_reach_whatever_their_sizes_and_spread():
    draws, units = np.random.default_rng(0), np.zeros(150, UNIT)
    units["position"] = draws.uniform(-15, 15, (150, 2)) + 1e6 * draws.integers(2, size=(150, 1))
    units["radius"], units["speed"] = draws.choice([0.1, 0.2, 0.4, 1.5, 9], 150), 1
    table = bins.new_bins(units)
    bins.sort_into(table, units)
    near = squareform(pdist(units["position"])) < REACH * (
        units["radius"] + units["radius"][:, None]
    )
    np.fill_diagonal(near, False)
    for place, unit in enumerate(table.bodies["unit"]):
        found = table.found[: bins.find_neighbours(table, place)]
        assert sorted(table.bodies["unit"][found]) == np.flatnonzero(near[unit]).tolist()


@pytest.mark.parametrize("seed", range(30))
def test_the_brake_gives_the_nearest_allowed_velocity(seed):
    draws, limits = np.random.default_rng(seed), np.zeros(1 + seed % 8, senses.LIMIT)
    angles, wanted = draws.uniform(0, 7, len(limits)), draws.uniform(-0.7, 0.7, 2)
    limits["x"], limits["y"], limits["most"] = (
        np.cos(angles),
        np.sin(angles),
        draws.random(len(limits)) ** 2,
    )
    allowed = {
        "type": "ineq",
        "fun": lambda v: limits["most"] - limits["x"] * v[0] - limits["y"] * v[1],
    }
    best = minimize(lambda v: ((v - wanted) ** 2).sum(), [0, 0], constraints=allowed, tol=1e-12).x
    assert senses.brake(limits, len(limits), *wanted) == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize("frame", [1 / 144, 1 / 30, 0.5])
def test_a_mixed_army_passes_a_door_and_settles_round_its_goal_at_any_frame_rate(frame):
    large = np.arange(48) % 4 == 0
    crowd = nav.Crowd(nav.Grid(divided(2)), squad(2, 3, 6, 8), 0.3 + 0.2 * large, 3.0 - large)
    crowd.send((24, 10))
    tracks = run(crowd, 60, frame)
    distances = np.hypot(*(crowd.positions - (24, 10)).T)
    assert distances.max() < 5.5 and distances.mean() < 2.7  # packed tight, their mean is 1.8
    assert (np.hypot(*np.diff(tracks, axis=0).T) <= (3.0001 - large[:, None]) * frame).all()


@pytest.mark.parametrize("seed", range(4))
def test_units_of_all_sizes_reach_their_own_goals_among_scattered_walls(seed):
    draws = np.random.default_rng(seed)
    walkable = np.kron(draws.random((12, 12)) > 0.2, np.ones((3, 3), bool))
    grid = nav.Grid(walkable)
    middles = np.argwhere(walkable[::3, ::3]) * 3 + 1
    middles = middles[np.isfinite(grid.field_to(middles[len(middles) // 2]).distances(middles))]
    starts, goals = (draws.permutation(middles)[:40] + 0.5 for _ in range(2))
    radii = draws.choice([0.2, 0.4, 0.5, 0.7], 40)
    crowd = nav.Crowd(grid, starts, radii, draws.uniform(1.5, 3, 40))
    crowd.send(goals)
    run(crowd, 120)
    assert (np.hypot(*(crowd.positions - goals).T) < radii).all() and not crowd.cut_off.any()


@pytest.mark.parametrize(("width", "each"), [(1, 1), (1, 6), (2, 12), (3, 30)])
def test_two_columns_pass_in_a_passage(width, each):
    walkable = np.ones((44, 20), bool)
    walkable[16:28] = False
    walkable[16:28, 9 : 9 + width] = True
    column = squad(8, 6, 5, 6)[:each]
    crowd = nav.Crowd(nav.Grid(walkable), np.vstack([column, (44, 20) - column]))
    crowd.send(np.repeat([(39, 10), (5, 10)], each, axis=0))
    run(crowd, 120)
    assert np.hypot(*(crowd.positions - crowd.goals).T).max() < 5


@pytest.mark.parametrize(
    ("radius", "gap", "passes"),
    [
        (0.5, 1, True),
        (0.6, 1, False),
        (0.9, 2, True),
        (1, 2, True),
        (1.1, 2, False),
        (1.4, 3, True),
    ],
)
def test_a_body_takes_any_gap_that_it_fits_and_no_other(radius, gap, passes):
    crowd = nav.Crowd(nav.Grid(divided(gap)), (4, 3), radius)
    crowd.send((25, 17))
    run(crowd, 30)
    assert crowd.cut_off.tolist() == [not passes]
    assert crowd.positions[0] == pytest.approx((25, 17) if passes else (15 - radius, 17), abs=0.05)


@pytest.mark.parametrize("count", [2, 20])
def test_those_who_are_cut_off_wait_at_the_wall_and_go_on_when_it_opens(count):
    grid = nav.Grid(divided(0))
    crowd = nav.Crowd(grid, squad(2, 3, 5, 4)[:count])
    crowd.send((24, 10))
    run(crowd, 30)
    assert crowd.cut_off.all() and np.hypot(*(crowd.positions - (14.5, 10)).T).max() < 4.5
    grid.edit([(15, 1), (15, 2)], walkable=True)
    run(crowd, 50)
    assert not crowd.cut_off.any() and np.hypot(*(crowd.positions - (24, 10)).T).max() < 3.5


@pytest.mark.parametrize("radius", [0.4, 0.8])
def test_a_wall_built_in_the_way_or_on_top_is_got_round(radius):
    grid = nav.Grid(np.ones((30, 20), bool))
    crowd = nav.Crowd(grid, squad(2, 6, 3, 3, 2), radius)
    crowd.send((25, 10))
    crowd.step(3)
    grid.edit(np.argwhere(~divided(0))[:16], walkable=False)
    grid.edit(crowd.positions[0].astype(int), walkable=False)
    run(crowd, 50, apart=False)
    assert np.hypot(*(crowd.positions - (25, 10)).T).max() < 6 * radius and overlap(crowd) < 0.011


def test_costly_ground_is_walked_round():
    costs = np.ones((30, 20))
    costs[10:20, :14] = 10
    for count in (1, 9):
        crowd = nav.Crowd(nav.Grid(costs > 0, costs=costs), squad(2, 3, 3, 3)[:count])
        crowd.send((26, 4))
        tracks = run(crowd, 40).reshape(-1, 2)
        assert tracks[np.abs(tracks[:, 0] - 15) < 4, 1].min() > 13


def test_a_queue_spills_over_to_a_second_door():
    walkable = divided(1)
    walkable[15, 16] = True
    crowd = nav.Crowd(nav.Grid(walkable), squad(2, 3, 8, 8))
    crowd.send((25, 9))
    tracks = run(crowd, 70)
    doors = tracks[(tracks[..., 0] > 15.5).argmax(axis=0), np.arange(64), 1].astype(int)
    assert np.count_nonzero(doors == 16) >= 10


@pytest.mark.parametrize("pitch", [0.9, 1, 1.5])
def test_a_squad_in_the_open_keeps_its_line(pitch):
    crowd = nav.Crowd(None, starts := squad(0, 0, 7, 7, pitch))
    crowd.send(starts + np.array([40, 0]))
    tracks = run(crowd, 25)
    assert np.abs(tracks[..., 1] - starts[:, 1]).max() < 0.4
    assert crowd.positions == pytest.approx(crowd.goals, abs=0.2)


@pytest.mark.parametrize("pitch", [0.85, 1, 1.4, 2])
def test_idle_units_let_a_walker_by_and_go_back(pitch):
    row = squad(0, -2 * pitch, 1, 5, pitch)
    crowd = nav.Crowd(None, np.vstack([(-5, 0.1), row]))
    crowd.send((5, 0), units=0)
    crowd.step(7)
    assert crowd.arrived[0]
    run(crowd, 15)
    assert crowd.positions[1:] == pytest.approx(row, abs=0.4)


def test_an_idle_unit_is_pushed_out_of_a_bent_passage():
    walkable = np.zeros((20, 20), bool)
    walkable[:6, :6] = walkable[:12, 3] = walkable[11, 3:12] = walkable[8:16, 12:] = True
    crowd = nav.Crowd(nav.Grid(walkable), [(2, 2), (9.5, 3.5)])
    crowd.send((12, 17), units=[0])
    run(crowd, 40)
    assert crowd.positions == pytest.approx(crowd.goals, abs=0.2)


def test_an_idle_unit_between_two_who_meet_in_a_passage_does_not_block_it():
    walkable = np.ones((24, 9), bool)
    walkable[6:18, :4] = walkable[6:18, 5:] = False
    crowd = nav.Crowd(nav.Grid(walkable), [(7, 4.5), (17, 4.5), (12, 4.5)])
    crowd.send([(22, 2), (2, 2)], units=[0, 1])
    run(crowd, 60)
    assert crowd.positions == pytest.approx(crowd.goals, abs=0.2)


@pytest.mark.parametrize("count", [2, 3, 4, 6])
def test_units_that_reach_their_goal_together_from_all_sides_settle(count):
    angles = np.arange(count) * 2 * np.pi / count
    crowd = nav.Crowd(None, 5 * np.stack([np.cos(angles), np.sin(angles)], axis=1))
    crowd.send((0, 0))
    run(crowd, 12)
    assert np.hypot(*crowd.positions.T).max() < 1.6


def among_narrow_gaps(seed):
    draws = np.random.default_rng(seed)
    grid = nav.Grid(draws.random((30, 24)) > 0.22)
    cells = grid.standing_cells()
    parts = [cells[np.isfinite(grid.field_to(cell).distances(cells))] for cell in cells[::90]]
    places = draws.permutation(max(parts, key=len)) + 0.5
    crowd = nav.Crowd(grid, places[:45], draws.choice([0.25, 0.35, 0.45], 45), 3)
    crowd.send(places[-3:].repeat(12, axis=0), units=slice(36))
    return crowd


@pytest.mark.parametrize("seed", range(8))
def test_groups_cross_a_map_of_narrow_gaps_without_locking(seed):
    run(crowd := among_narrow_gaps(seed), 100, 1 / 20)
    assert np.hypot(*(crowd.positions - crowd.goals).T).max() < 7


@pytest.mark.parametrize("seed", [35, 176, 183])
def test_idle_units_that_wedge_each_other_in_a_gap_work_loose(seed):
    run(among_narrow_gaps(seed), 100, 1 / 20)


@pytest.mark.parametrize("spread", [0, 0.3, 1])
def test_goals_that_overlap_do_not_keep_a_crowd_milling(spread):
    crowd = nav.Crowd(None, squad(-20, 0, 6, 5))
    crowd.send(np.random.default_rng(0).normal(0, spread, (30, 2)))
    run(crowd, 60)
    assert np.hypot(*crowd.positions.T).max() < 3.5 + spread


@pytest.mark.parametrize("start", [(5.5, 5.5), (15.5, 4.5), (20, 10)])
def test_units_on_one_spot_or_in_a_wall_get_out(start):
    walkable = divided(2)
    walkable[17:23, 7:13] = False
    crowd = nav.Crowd(nav.Grid(walkable), [start] * 40)
    crowd.step(20)
    assert overlap(crowd) < 0.02
    run(crowd, 20)


def test_acceleration_is_kept_to():
    crowd = nav.Crowd(None, [(0, 0), (0, 50)], speed=4, acceleration=[1, 8])
    crowd.send([(20, 0), (20, 50)])
    tracks = run(crowd, 20)
    change = np.hypot(*np.diff(tracks, 2, axis=0).T).max(axis=1) / FRAME**2
    assert change == pytest.approx([1, 8], rel=0.02) and tracks[..., 0].max() < 20.2


def test_units_are_added_removed_stopped_and_placed():
    crowd = nav.Crowd(nav.Grid(divided(2)), radius=0.3, speed=3)
    crowd.step(1)
    assert crowd.add(squad(2, 2, 1, 4)).tolist() == [0, 1, 2, 3]
    crowd.send([(25, 2), (25, 5), (25, 8), (25, 11)])
    crowd.step(1)
    crowd.remove([0, 2])
    assert crowd.add((3, 15), radius=0.9).tolist() == [2] and crowd.radii.tolist() == [
        0.3,
        0.3,
        0.9,
    ]
    crowd.stop(0)
    stopped = crowd.positions[0]
    crowd.place((20, 18), units=1)
    crowd.set_speed(6, units=1)
    run(crowd, 3)
    assert crowd.positions == pytest.approx(np.array([stopped, (25, 11), (3, 15)]), abs=0.05)
    crowd.remove(crowd.arrived)
    crowd.step(1)
    assert crowd.positions.shape == (0, 2)


def test_a_copy_and_a_repeated_order_change_nothing():
    crowd = nav.Crowd(nav.Grid(divided(2)), squad(2, 3, 6, 6))
    crowd.send((24, 10))
    crowd.step(6)
    twins = crowd, copy.deepcopy(crowd), pickle.loads(pickle.dumps(crowd))
    for twin in twins:
        twin.grid.edit((15, 9), walkable=False)
    for _ in range(200):
        crowd.send((24, 10))
        for twin in twins:
            twin.step(FRAME)
    assert crowd.positions.tolist() == twins[1].positions.tolist() == twins[2].positions.tolist()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda crowd: nav.Crowd(np.ones((3, 3)), (1, 1)), "nav.Grid"),
        (lambda crowd: crowd.add([(1, 1), (np.nan, 1)]), r"positions\[1\] .* NaN"),
        (lambda crowd: crowd.add((5, 25)), "off the map"),
        (lambda crowd: crowd.add([(1, 1, 1)]), "shape"),
        (lambda crowd: crowd.add((1, 1), radius=[1, 2]), "radius must be one number or 1"),
        (lambda crowd: crowd.add((1, 1), speed=0), "speed"),
        (lambda crowd: crowd.add((1, 1), acceleration=np.nan), "acceleration"),
        (lambda crowd: crowd.send((np.inf, 0)), "infinite"),
        (lambda crowd: crowd.send([(1, 1)] * 3), r"shape \(2, 2\)"),
        (lambda crowd: crowd.send("there"), "numbers"),
        (lambda crowd: crowd.send((1, 1), units=[2]), "no unit 2"),
        (lambda crowd: crowd.remove([True]), "mask"),
        (lambda crowd: crowd.remove(None), "which units"),
        (lambda crowd: crowd.step(-1), "seconds"),
        (lambda crowd: crowd.step(np.nan), "seconds"),
        (lambda crowd: crowd.step(1e9), "limit"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(mistake, message):
    crowd = nav.Crowd(nav.Grid(divided(2)), [(2, 2), (4, 4)])
    with pytest.raises(InputError, match=message):
        mistake(crowd)
    assert crowd.goals.tolist() == crowd.positions.tolist() == [[2, 2], [4, 4]]


@pytest.mark.parametrize(
    "brain",
    [
        None,
        {},
        {"hidden": [4], "parameters": [1] * 59},
        {"hidden": [4], "parameters": [np.nan] * 60},
    ],
)
def test_a_damaged_rule_is_refused(tmp_path, brain):
    (tmp_path / "rule.json").write_text(
        json.dumps(json.loads(SHIPPED.read_text()) | {"brain": brain})
    )
    with pytest.raises(InputError, match="damaged"):
        nav.Crowd(None, rule=tmp_path / "rule.json")


def test_the_pygame_example_runs():
    finished = run_python(ROOT / "src/botcade/examples/army/army.py", 10)
    assert finished.returncode == 0, finished.stderr


def test_a_great_throng_comes_to_rest():
    large = np.arange(300) % 4 == 0
    crowd = nav.Crowd(None, squad(-30, 0, 15, 20), 0.3 + 0.2 * large, 3.0 - large)
    crowd.send((0, 0))
    run(crowd, 45, apart=False)
