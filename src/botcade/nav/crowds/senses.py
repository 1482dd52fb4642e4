"""What one unit notices in a step: its neighbours, the walls, and the limits that they set it."""

import math
from typing import NamedTuple

import numpy as np

from botcade.core.jit import inline
from botcade.core.types import Array, Record
from botcade.nav.clearance import is_wall, offset_to_cell
from botcade.nav.crowds.bins import Bins, find_neighbours
from botcade.nav.crowds.brake import allowance, braker
from botcade.nav.crowds.rule import ONE, length, single

WALL_REACH = 1.2  # radii between a body and a wall, at which it is noticed
OVERLAPPING = 0.97  # of the proper distance from a neighbour or a wall
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

# (x, y) is a unit vector towards the thing. A neighbour's distance is 1 where they touch.
NEIGHBOUR = np.dtype(
    [*((name, np.float32) for name in ("x", "y", "distance")), ("place", np.uint32)]
)
# The velocity, in top speeds, may have at `most` this much along (x, y).
LIMIT = np.dtype([(name, np.float64) for name in ("x", "y", "most", "closeness")])
# A soft limit, which is passed the less the greater its `firmness`.
CUSHION = np.dtype([(name, np.float32) for name in ("x", "y", "most", "firmness")])


class Surroundings(NamedTuple):
    walls: Array  # [row, column]; empty in the open
    bounds: Array  # [least or greatest, axis], for the centres; empty if there are none


class Senses(NamedTuple):
    neighbours: Array
    limits: Array  # those of the walls come first
    cushions: Array


def new_senses(units: Array, walled: bool) -> Senses:
    side = 2 * math.ceil((1 + WALL_REACH) * units["radius"].max()) + 2 if walled else 0
    most = len(units) + side * side + 4
    return Senses(np.empty(len(units), NEIGHBOUR), np.empty(most, LIMIT), np.empty(most, CUSHION))


@inline
def _limit_at(limits: Array, slot: int) -> tuple[float, float, float]:
    limit = limits[np.uint64(slot)]
    return limit["x"], limit["y"], limit["most"]


brake = braker(_limit_at)


@inline
def sense_neighbours(senses: Senses, bins: Bins, place: int) -> tuple[int, float]:
    """Fill `neighbours`. Returns their number, and the distance of the nearest."""
    count, discs, nearest = find_neighbours(bins, place), bins.discs, single(np.inf)
    for slot in range(count):
        other, near = bins.found[slot], senses.neighbours[slot]
        x, y = single(discs[other, 0] - discs[place, 0]), single(discs[other, 1] - discs[place, 1])
        touch, distance = single(discs[other, 2] + discs[place, 2]), length(x, y)
        near["place"], near["distance"] = other, distance / touch
        if near["distance"] < 1e-6:
            # Two on one spot are told to part in opposite directions, which differ for each pair.
            turns = (np.int64(other) + np.int64(place)) * _GOLDEN_ANGLE
            x, y = single(math.cos(turns)), single(math.sin(turns))
            distance = ONE if other > place else -ONE
        scale = ONE / distance
        near["x"], near["y"], nearest = x * scale, y * scale, min(nearest, near["distance"])
    return count, nearest


@inline
def wall_distance(radius: float) -> float:
    """How far a body keeps from walls. One that exactly fills a gap squeezes in."""
    return min(1.001 * radius, 0.5 * math.ceil(2 * radius) - 0.01 * radius)


@inline
def _add_wall(limit: Record, unit: Record, x: float, y: float, gap: float, per_step: float) -> None:
    limit["x"], limit["y"], limit["most"] = x, y, max(gap, 0.0) * per_step
    limit["closeness"] = 1 - max(gap, 0.0) / (WALL_REACH * unit["radius"])


@inline
def sense_walls(
    senses: Senses, world: Surroundings, unit: Record, per_step: float
) -> tuple[int, bool]:
    """Begin `limits` with the walls'. Returns their number, and whether the body is in a wall.

    `per_step` is the inverse of a step's length at top speed.
    """
    x, y, radius = unit["position"][0], unit["position"][1], unit["radius"]
    count, in_wall, walls = 0, False, world.walls
    for side in range(2 * len(world.bounds)):
        greatest, axis = side >> 1, side & 1
        sign = 2.0 * greatest - 1
        gap = sign * (world.bounds[greatest, axis] - unit["position"][axis])
        if gap < WALL_REACH * radius:
            _add_wall(
                senses.limits[count], unit, sign * (1 - axis), sign * axis, 0.99 * gap, per_step
            )
            count += 1
    if walls.size == 0:
        return count, False
    own_row, own_column = math.floor(x), math.floor(y)
    if is_wall(walls, own_row, own_column):
        return count, True  # and nothing stops it from walking out
    reach = (1 + WALL_REACH) * radius
    for row in range(math.floor(x - reach), math.floor(x + reach) + 1):
        for column in range(math.floor(y - reach), math.floor(y + reach) + 1):
            if not is_wall(walls, row, column):
                continue
            # A cell behind another sets no limit of its own.
            down, across = np.sign(row - own_row), np.sign(column - own_column)
            if (down and is_wall(walls, row - down, column)) or (
                across and is_wall(walls, row, column - across)
            ):
                continue
            dx, dy = (
                offset_to_cell(x, row) + 1e-12 * down,
                offset_to_cell(y, column) + 1e-12 * across,
            )
            distance = length(dx, dy)
            if distance < reach:
                gap = distance - wall_distance(radius)
                _add_wall(senses.limits[count], unit, dx / distance, dy / distance, gap, per_step)
                count, in_wall = count + 1, in_wall or distance < OVERLAPPING * radius
    return count, in_wall


@inline
def add_neighbour_limits(
    senses: Senses,
    bins: Bins,
    place: int,
    neighbours: int,
    count: int,
    trust: float,
    kept_apart: float,
    seconds: float,
) -> int:
    """Add to the `count` limits so far those of the neighbours that it could meet in this step."""
    own, per_second = bins.bodies[place], 1 / seconds
    for slot in range(neighbours):
        near = senses.neighbours[slot]
        other, limit = bins.bodies[near["place"]], senses.limits[np.uint64(count)]
        x, y, touch = near["x"], near["y"], bins.discs[place, 2] + bins.discs[near["place"], 2]
        closing = (near["distance"] - kept_apart) * touch * per_second
        speeds = own["vx"] * x + own["vy"] * y, other["vx"] * x + other["vy"] * y
        limit["x"], limit["y"] = x, y
        limit["most"] = allowance(trust, closing, *speeds) * own["slowness"]
        # Those that already overlap are free to slide past each other, or a heap would lock.
        count += (closing < own["speed"] + other["speed"]) & (near["distance"] > OVERLAPPING)
    return count
