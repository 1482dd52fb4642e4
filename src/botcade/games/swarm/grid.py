"""Finding every UFO's neighbours in linear time, by sorting the crowd into square cells."""

from typing import NamedTuple

import numpy as np

from botcade.core.jit import allocating, helper, inline
from botcade.core.types import Array, Record
from botcade.games.swarm.ufos import FLYING, NEIGHBOURS

# In a nearly empty arena the cells grow, so that there are about this many for each UFO at most.
CELLS_PER_UFO = 8
ONE = np.uint64(1)


class Grid(NamedTuple):
    """Working space. The cells go row by row, inside a border of empty ones."""

    per_pixel: float  # cells
    columns: int
    rows: int
    starts: Array  # cell -> its first place in `order`; the next cell's start is its end
    claimed: Array  # cell -> whether a UFO is about to be born in it
    cells: Array  # UFO -> its cell
    order: Array  # place -> UFO
    points: Array  # place -> (x, y)


@allocating
def new_grid(count: int, width: float, height: float, reach: float) -> Grid:
    """A grid over (0, 0) to (width, height) in which UFOs within `reach` are in adjacent cells."""
    most = CELLS_PER_UFO * count + 256
    side = max(reach * (1 + 1e-9), np.sqrt(width * height / most), max(width, height) / most)
    columns, rows = int(width / side) + 3, int(height / side) + 3
    return Grid(
        1 / side,
        columns,
        rows,
        np.empty(columns * rows + 2, np.uint32),
        np.empty(columns * rows, np.uint32),
        np.empty(count, np.uint32),
        np.empty(count, np.uint32),
        np.empty((count, 2)),
    )


@inline
def cell_at(grid: Grid, x: float, y: float) -> int:
    column = min(max(int(x * grid.per_pixel), 0), grid.columns - 3)
    row = min(max(int(y * grid.per_pixel), 0), grid.rows - 3)
    return (row + 1) * grid.columns + column + 1


@inline
def _sort(ufos: Array, grid: Grid) -> None:
    """A counting sort. The dead go in cell 0, on the border, where nothing looks."""
    starts = grid.starts
    for cell in range(len(starts)):
        starts[cell] = 0
    for index in range(len(ufos)):
        ufo = ufos[index]
        ufo["in_sight"] = ufo["touching"] = ufo["bumps"] = 0
        grid.cells[index] = cell_at(grid, ufo["x"], ufo["y"]) * (ufo["status"] == FLYING)
        starts[grid.cells[index]] += 1
    total = np.uint32(0)
    for cell in range(len(starts)):
        total += starts[cell]
        starts[cell] = total
    for index in range(len(ufos)):
        starts[grid.cells[index]] -= 1
        place = starts[grid.cells[index]]
        grid.order[place] = index
        grid.points[place, 0], grid.points[place, 1] = ufos[index]["x"], ufos[index]["y"]


@inline
def _notice(ufo: Record, other: int, square: float) -> None:
    slot = np.uint32(ufo["in_sight"])
    if slot < NEIGHBOURS:
        ufo["in_sight"] += 1
    else:
        farthest = np.float32(-1.0)
        for each in range(NEIGHBOURS):
            if ufo["near_squares"][each] > farthest:
                slot, farthest = np.uint32(each), ufo["near_squares"][each]
        if square >= farthest:
            return
    ufo["near"][slot], ufo["near_squares"][slot] = other, square


@inline
def _touch(one: Record, other: Record, touch: float) -> None:
    before = (one["last_x"] - other["last_x"]) ** 2 + (one["last_y"] - other["last_y"]) ** 2
    one["touching"] += 1
    other["touching"] += 1
    one["bumps"] += before >= touch * touch
    other["bumps"] += before >= touch * touch


@helper
def find_neighbours(ufos: Array, grid: Grid, sight: float, touch: float) -> None:
    """Set each UFO's `in_sight`, `near`, `near_squares`, `touching` and `bumps`."""
    _sort(ufos, grid)
    starts, points, below = grid.starts, grid.points, np.uint64(grid.columns)
    for place in range(np.uint64(starts[1]), np.uint64(len(ufos))):
        index = grid.order[place]
        cell, x, y = np.uint64(grid.cells[index]), points[place, 0], points[place, 1]
        # Each pair is met once: from the UFO that is sorted first. Its partners lie in two runs,
        # up to the end of the next cell and in the three cells below, which one loop walks.
        beside_end, below_start = starts[cell + ONE + ONE], starts[cell + below - ONE]
        jump = np.uint64(below_start - beside_end)
        for step in range(place + ONE, starts[cell + below + ONE + ONE] - jump):
            partner = step + jump * np.uint64(step >= beside_end)
            square = (points[partner, 0] - x) ** 2 + (points[partner, 1] - y) ** 2
            if square < sight * sight:
                other = grid.order[partner]
                _notice(ufos[index], other, square)
                _notice(ufos[other], index, square)
                if square < touch * touch:
                    _touch(ufos[index], ufos[other], touch)


@inline
def forget_claims(grid: Grid) -> None:
    for cell in range(len(grid.claimed)):
        grid.claimed[cell] = 0


@inline
def claim(grid: Grid, x: float, y: float, clearance: float) -> bool:
    """Claim a spot, unless a UFO is within `clearance` of it or a spot nearby is claimed."""
    cell = cell_at(grid, x, y)
    for left in range(cell - grid.columns - 1, cell + grid.columns, grid.columns):
        if grid.claimed[left] or grid.claimed[left + 1] or grid.claimed[left + 2]:
            return False
        for place in range(grid.starts[max(left, 1)], grid.starts[left + 3]):
            if (grid.points[place, 0] - x) ** 2 + (grid.points[place, 1] - y) ** 2 < clearance**2:
                return False
    grid.claimed[cell] = 1
    return True
