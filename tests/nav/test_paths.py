"""Paths and fields against slow, obvious rules and SciPy's Dijkstra."""

import copy
import itertools
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from botcade import nav

from support import outside_data

SIDES = [(1, 0), (-1, 0), (0, 1), (0, -1)]
CORNERS = list(itertools.product((1, -1), repeat=2))


def grid_moves(walkable, costs, directions):
    """Every cell that can be stood in -> the cells that it leads to -> the cost."""
    cells = {tuple(cell) for cell in np.argwhere(walkable & np.isfinite(costs)).tolist()}
    return {
        (row, column): {
            (row + down, column + right): math.hypot(down, right)
            * costs[row + down, column + right]
            for down, right in SIDES + CORNERS * (directions == 8)
            if {(row + down, column + right), (row + down, column), (row, column + right)} <= cells
        }
        for row, column in cells
    }


def terrain_moves(solid, ladders, water, costs, height=2, width=1, step=1, drop=3, gap=0):
    across, tall, along = solid.shape
    drop = tall if drop is None else drop

    def box(array, x, y, z, high=1):
        return array[x : x + width, max(y, 0) : max(y + high, 0), z : z + width]

    columns = list(itertools.product(range(across - width + 1), range(along - width + 1)))
    levels = range(tall + 2 + step)
    fits = {(x, y, z) for x, z in columns for y in levels if not box(solid, x, y, z, height).any()}
    grounded = {(x, y, z) for x, y, z in fits if box(solid, x, y - 1, z).any()}
    afloat = {cell for cell in fits if box(ladders, *cell).any() or box(water, *cell).any()}
    on_ladder = {(x, y, z) for x, y, z in fits if box(ladders, x, y - 1, z).any()}
    weights = {
        cell: (box(costs, *cell).max() if cell[1] < tall else 1) * (1 + box(water, *cell).any())
        for cell in grounded | afloat | on_ladder
    }
    stands = {cell for cell, weight in weights.items() if weight < math.inf}

    def fall(x, y, z, most):
        for fallen in range(1, most + 1):
            if (x, y - fallen, z) not in fits:
                return
            if (x, y - fallen, z) in stands:
                yield (x, y - fallen, z), fallen / 2
                return

    def moves(x, y, z):
        for dx, dz in SIDES:
            if (x + dx, y, z + dz) in stands:
                yield (x + dx, y, z + dz), 1
            elif (x + dx, y, z + dz) in fits:
                yield from ((cell, 1 + more) for cell, more in fall(x + dx, y, z + dz, drop))
                for reach in range(2, gap + 2) if (x, y, z) in grounded else ():
                    arc = {
                        (x + n * dx, y + up, z + n * dz) for n in range(reach + 1) for up in (0, 1)
                    }
                    if arc <= fits and (x + reach * dx, y, z + reach * dz) in stands:
                        yield (x + reach * dx, y, z + reach * dz), reach + 1
                        break
            for rise in range(1, step + 1):
                overhead = {(x, y + up, z) for up in range(rise + 1)}
                if overhead <= fits and (x + dx, y + rise, z + dz) in grounded & stands:
                    yield (x + dx, y + rise, z + dz), 1 + rise
        for dx, dz in CORNERS:
            if {(x + dx, y, z + dz), (x + dx, y, z), (x, y, z + dz)} <= stands:
                yield (x + dx, y, z + dz), math.sqrt(2)
        if (x, y, z) in afloat and (x, y + 1, z) in stands:
            yield (x, y + 1, z), 1
        yield from ((cell, 0.5 + more) for cell, more in fall(x, y, z, max(drop, 1)))

    return {cell: {to: length * weights[to] for to, length in moves(*cell)} for cell in stands}


def check_against(space, moves, bounds, random, queries=25):
    cells = sorted(moves)
    assert sorted(map(tuple, space.standing_cells().tolist())) == cells
    index, points = {cell: at for at, cell in enumerate(cells)}, np.array(cells)
    links = [(cost, index[a], index[b]) for a in cells for b, cost in moves[a].items()]
    costs, sources, targets = zip(*links, strict=True)
    truth = dijkstra(csr_array((costs, (sources, targets)), shape=(len(cells),) * 2))
    for _ in range(queries):
        start, within = random.integers(len(cells)), random.choice([0, 0, 1.5, 3])
        goals = points[random.integers(len(cells), size=random.choice([1, 1, 3]))]
        if random.random() < 0.2:
            goals = random.integers(bounds, size=goals.shape)  # in walls and in mid-air too
        path = space.path(cells[start], goals, within=within)
        walked = list(map(tuple, path.cells.tolist()))
        assert walked[0] == cells[start]
        assert path.cost == pytest.approx(sum(moves[a][b] for a, b in itertools.pairwise(walked)))
        misses = np.linalg.norm(points[:, None] - goals, axis=2).min(1)
        least = misses[np.isfinite(truth[start])].min()
        assert path.reached == (least <= within)
        ends = misses <= max(least, within)
        assert ends[index[walked[-1]]]
        assert path.cost == pytest.approx(truth[start, ends].min(), rel=1e-9)

    field = space.field_to(cells[start])
    assert field.distances(points) == pytest.approx(truth[:, start])
    for at, following in enumerate(map(tuple, field.next_cells(points).tolist())):
        if 0 < truth[at, start] < math.inf:
            rest = truth[index[following], start]
            assert moves[cells[at]][following] + rest == pytest.approx(truth[at, start])
        else:
            assert following == cells[at]


def random_costs(random, shape):
    return random.choice([0.3, 1, 1, 4, 1e5, math.inf], shape) * random.uniform(1, 2, shape)


@pytest.mark.parametrize("seed", range(12))
def test_grid_paths_are_the_cheapest_before_and_after_edits(seed):
    random = np.random.default_rng(seed)
    shape, directions = (random.integers(2, 24), random.integers(8, 24)), (8, 4, 8)[seed % 3]
    walkable = random.random(shape) > 0.25
    costs = random_costs(random, shape) if seed % 2 else np.ones(shape)
    grid = nav.Grid(walkable, costs=costs, directions=directions, landmarks=(8, 0, 3, 8)[seed % 4])
    for turn in range(4):
        check_against(grid, grid_moves(walkable, costs, directions), shape, random)
        for cell in map(tuple, random.integers(shape, size=(15, 2))):
            walkable[cell] = random.random() > 0.3
            grid.edit(cell, walkable=walkable[cell])
            if turn > 0:
                costs[cell] = random_costs(random, ()) / turn
                grid.edit(cell, costs=costs[cell])


BODIES = [
    {},
    {"height": 1, "drop": None},
    {"height": 3, "step": 2, "drop": 1},
    {"width": 2, "gap": 1},
    {"gap": 3, "drop": 0},
    {"height": 1, "step": 3, "gap": 2},
    {"step": 0, "width": 3, "height": 1},
]


@pytest.mark.parametrize("furnished", [False, True])
@pytest.mark.parametrize("body", BODIES, ids=str)
def test_terrain_paths_are_the_cheapest_before_and_after_edits(body, furnished):
    random, shape = np.random.default_rng(len(str(body)) + furnished), (13, 8, 11)
    heights = random.integers(0, 4, (13, 1, 11)) + np.arange(11) // 4
    world = {
        "solid": (np.arange(8)[:, None] < heights) ^ (random.random(shape) < 0.04),
        "ladders": furnished & (random.random((13, 1, 11)) < 0.1) & (random.random(shape) < 0.8),
        "water": furnished & np.broadcast_to(np.arange(8)[:, None] < 3, shape),
        "costs": random_costs(random, shape) if furnished else np.ones(shape),
    }
    terrain = nav.Terrain(**world, **body)
    for _ in range(3):
        check_against(terrain, terrain_moves(**world, **body), (13, 9, 11), random)
        for cell in map(tuple, random.integers(shape, size=(60, 3))):
            name = random.choice(list(world)) if furnished else "solid"
            world[name][cell] = random.uniform(0.1, 3) if name == "costs" else not world[name][cell]
            terrain.edit(cell, **{name: world[name][cell]})


@pytest.mark.parametrize("at_once", [False, True])
def test_edits_that_outgrow_the_spare_room_still_give_true_paths(at_once):
    random, solid = np.random.default_rng(0), np.zeros((14, 12, 14), bool)
    terrain, none = nav.Terrain(solid), np.zeros_like(solid)
    solid[:, ::3] = random.random((14, 4, 14)) < 0.8
    for cells in [np.argwhere(solid)] if at_once else np.argwhere(solid):
        terrain.edit(cells, solid=True)
    check_against(terrain, terrain_moves(solid, none, none, none + 1.0), solid.shape, random)


def test_threads_query_while_another_edits():
    walkable = np.ones((60, 60), bool)
    walkable[30, :-1] = False
    grid = nav.Grid(walkable)
    shut = grid.path((0, 0), (59, 0)).cost

    def work(number):
        if number % 10 == 0:
            grid.edit((30, 0), walkable=number % 20 == 0)
        return grid.path((0, 0), (59, 0)).cost

    with ThreadPoolExecutor(4) as pool:
        assert {round(cost, 6) for cost in pool.map(work, range(600))} == {59, round(shut, 6)}


def test_a_search_leaves_nothing_behind_and_a_copy_is_its_own():
    walkable = np.random.default_rng(1).random((30, 30)) > 0.2
    walkable[0, 0] = walkable[20, 20] = True
    grid = nav.Grid(walkable)
    first = grid.path((0, 0), (29, 29))
    grid.path((20, 20), [(3, 4), (25, 1)], within=2)
    grid.field_from((20, 20)).next_cells((0, 0))
    walkable[:] = False
    copy.deepcopy(grid).edit(first.cells[1:], walkable=False)
    assert np.array_equal(grid.path((0, 0), (29, 29)).cells, first.cells)


@pytest.mark.parametrize("name", ["den520d", "maze512-8-0", "random512-20-0"])
def test_moving_ai_scenarios_get_their_published_lengths(name):
    """Every tenth; benchmarks/nav.py checks them all."""
    folder = outside_data("grid-maps")
    rows = (folder / f"{name}.map").read_text().splitlines()[4:]
    grid = nav.Grid([[mark == "." for mark in row] for row in rows])
    scenarios = np.loadtxt(folder / f"{name}.map.scen", skiprows=1, usecols=range(4, 9))
    for x, y, to_x, to_y, length in scenarios[::10]:
        assert grid.path((y, x), (to_y, to_x)).cost == pytest.approx(length, rel=1e-5)
