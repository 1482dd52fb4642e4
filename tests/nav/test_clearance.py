"""Paths and fields for a body with a radius, against Shapely's distances."""

import numpy as np
import pytest
import shapely

from botcade import InputError, nav
from botcade.nav.clearance import fits_along


def scattered(seed, side=26, walls=0.04):
    return np.random.default_rng(seed).random((side, side + 3)) > walls


def outline(walkable):
    """The walls, and all that is off the map."""
    boxes = [shapely.box(x - 1, y - 1, x, y) for x, y in np.argwhere(~np.pad(walkable, 1))]
    return shapely.union_all(boxes)


@pytest.mark.parametrize("radius", [0.4, 0.5, 0.6, 1, 1.5, 2.2])
def test_a_body_stands_just_where_it_fits_before_and_after_edits(radius):
    walkable, draws = scattered(0, walls=0.02), np.random.default_rng(1)
    grid = nav.Grid(walkable, radius=radius)
    cells = np.argwhere(np.ones_like(walkable))
    for edited in draws.choice(cells, (6, 2)):
        walkable[tuple(edited.T)] ^= True
        grid.edit(edited, walkable=walkable[tuple(edited.T)])
        room = shapely.distance(outline(walkable), shapely.points(cells + 0.5))
        standing = grid.standing_cells()
        assert standing.tolist() == cells[room >= radius].tolist()
        ends = standing[[0, -1]]
        assert grid.path(*ends).cost == pytest.approx(
            nav.Grid(walkable, radius=radius).path(*ends).cost
        )


@pytest.mark.parametrize("radius", [0.3, 0.5, 0.9, 1.5])
def test_a_smoothed_path_keeps_its_clearance(radius):
    shortened = 0
    for seed in range(8):
        walkable = scattered(seed, walls=0.03 / radius)
        grid, walls = nav.Grid(walkable, radius=radius), outline(walkable)
        for start, goal in np.random.default_rng(seed).choice(grid.standing_cells(), (8, 2)):
            corners = grid.path(start, goal, smooth=True).cells
            line = shapely.linestrings(np.vstack([start, corners]) + 0.5)
            assert shapely.distance(walls, line) >= radius - 1e-6
            shortened += len(corners) < len(grid.path(start, goal).cells) / 2
    assert shortened > 20


def test_the_test_of_a_line_is_exact():
    walkable, draws = scattered(3), np.random.default_rng(0)
    walls, answers = outline(walkable), []
    for ends, radius in zip(
        draws.uniform(1, 25, (400, 2, 2)), draws.uniform(0.05, 1, 400), strict=True
    ):
        if shapely.distance(walls, shapely.points(ends)).min() >= radius:
            answers.append(shapely.distance(walls, shapely.linestrings(ends)) >= radius)
            assert fits_along(~walkable, *ends.ravel(), radius) == answers[-1]
    assert 20 < sum(answers) < len(answers) - 20


def test_directions_point_straight_at_any_angle():
    field = nav.Grid(np.ones((60, 60), bool)).field_to((50, 20))
    points = np.random.default_rng(0).uniform(0, 45, (50, 2))
    wanted = (50.5, 20.5) - points
    assert field.directions(points) == pytest.approx(wanted / np.hypot(*wanted.T)[:, None])
    assert field.directions((50.2, 20.9)).tolist() == [0, 0]


@pytest.mark.parametrize("radius", [0, 0.4, 1.2])
def test_following_directions_ends_at_the_target_clear_of_the_walls(radius):
    walkable = scattered(5, walls=0.12 if radius < 1 else 0.015)
    grid = nav.Grid(walkable, radius=radius)
    cells = grid.standing_cells()
    field = grid.field_to(cells[len(cells) // 2])
    cells = cells[np.isfinite(field.distances(cells))][::9]
    tracks = [cells + 0.5]
    for _ in range(500):
        tracks.append(tracks[-1] + 0.1 * field.directions(tracks[-1]))
    assert (field.distances(tracks[-1].astype(int)) == 0).all()
    lines = shapely.linestrings(np.stack(tracks, axis=1))
    assert shapely.distance(outline(walkable), lines).min() > max(radius - 0.01, 0)
    assert (shapely.length(lines) <= 1.05 * field.distances(cells)).all()


def test_directions_follow_edits_and_lead_away_from_a_threat():
    grid = nav.Grid(np.ones((9, 9), bool))
    field = grid.field_to((8, 4))
    assert field.directions((0.5, 4.5)).tolist() == [1, 0]
    grid.edit([(4, column) for column in range(1, 9)], walkable=False)
    assert field.directions((0.5, 4.5))[1] < -0.5
    assert grid.field_from((6, 1)).directions((6.5, 3.5))[1] > 0.5


def test_bad_input_is_named():
    ground = np.ones((7, 7), bool)
    with pytest.raises(InputError, match="too near a wall"):
        nav.Grid(ground, radius=1).path((0, 0), (3, 3))
    for radius in (-1, np.nan, "wide", 1e9):
        with pytest.raises(InputError, match="radius"):
            nav.Grid(ground, radius=radius)
    for point, cause in (((np.nan, 1), "NaN"), ((1, 7.5), "off the map"), ((1, 2, 3), "shape")):
        with pytest.raises(InputError, match=cause):
            nav.Grid(ground).field_to((0, 0)).directions(point)
