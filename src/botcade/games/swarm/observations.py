"""What a UFO sees. Distances are in diameters and velocities in top speeds, at any scale."""

from typing import Any

import numpy as np

from botcade.core.game import Observation
from botcade.core.jit import helper, inline, template
from botcade.core.types import Array, Kernel, Record
from botcade.games.swarm.rules import Rules
from botcade.games.swarm.ufos import FLYING, NEIGHBOURS
from botcade.nav.crowds.rule import FAR, length, single

# Where things are in `neighbours` and `nearest`. Each neighbour has its direction (x and y), its
# velocity, and its distance.
GOAL_X, GOAL_Y, GOAL_DISTANCE, OWN_VX, OWN_VY, STRIDE, WALL_X, WALL_Y, IN_SIGHT = range(9)
FIRST_NEIGHBOUR = 9
PER_NEIGHBOUR, DISTANCE = 5, 4
NEAREST = 3
TINY = 1e-6
SIGNED = (-1.001, 1.001)  # rounding may overstep a bound


@inline
def _polar(x: float, y: float) -> tuple[float, float, float]:
    """An offset as its direction's x and y, and its length."""
    distance = length(single(x), single(y))
    scale = single(1) / (distance + single(TINY * TINY))
    return x * scale, y * scale, distance


@inline
def _towards(ufos: Array, index: int, other: int) -> tuple[float, float, float]:
    """From one UFO to another. Two on the same spot are told to part in opposite directions."""
    x, y = ufos[other]["x"] - ufos[index]["x"], ufos[other]["y"] - ufos[index]["y"]
    if x * x + y * y < TINY * TINY:
        x = TINY if other > index else -TINY
        y = x * ((other + index) % 7 - 3)
    return _polar(x, y)


@inline
def _nearest_slot(ufo: Record, taken: int) -> int:
    """The place in `near` of the nearest UFO whose bit is not set in `taken`."""
    nearest, least = 0, np.float32(np.inf)
    for slot in range(ufo["in_sight"]):
        if ufo["near_squares"][slot] < least and not taken >> slot & 1:
            nearest, least = slot, ufo["near_squares"][slot]
    return nearest


@inline
def see_tutorial(rules: Rules, ufos: Array, index: int, row: Array) -> None:
    """The direction to the nearest UFO in sight, then how close it and each wall is."""
    ufo = ufos[index]
    row[0] = row[1] = row[2] = 0.0
    if ufo["in_sight"]:
        row[0], row[1], distance = _towards(ufos, index, ufo["near"][_nearest_slot(ufo, 0)])
        row[2] = max(0.0, 1 - distance * (1 / rules.sight))
    across, down = ufo["x"] * (1 / rules.width), ufo["y"] * (1 / rules.height)
    if ufo["status"] != FLYING:  # it may have died outside the arena
        across, down = min(max(across, 0.0), 1.0), min(max(down, 0.0), 1.0)
    row[3], row[4], row[5], row[6] = 1 - across, across, 1 - down, down


@inline
def _feel_walls(place: float, low: float, high: float, stride: float) -> float:
    """The share of a full step that would cross a wall: negative for the low one, 0 for neither."""
    if low + stride <= place <= high - stride:
        return 0.0
    if place - low < high - place:
        return max((place - low) / stride - 1, -1.0)
    return min(1 - (high - place) / stride, 1.0)


@inline
def _see_self(rules: Any, ufo: Record, row: Array, neighbours: int) -> None:
    row[GOAL_X], row[GOAL_Y], distance = _polar(ufo["goal_x"] - ufo["x"], ufo["goal_y"] - ufo["y"])
    row[GOAL_DISTANCE] = min(distance * (1 / rules.touch), FAR)
    row[OWN_VX], row[OWN_VY] = ufo["vx"], ufo["vy"]
    row[STRIDE], row[IN_SIGHT] = rules.stride * (1 / rules.touch), ufo["in_sight"]
    row[WALL_X] = _feel_walls(ufo["x"], rules.left, rules.right, rules.stride)
    row[WALL_Y] = _feel_walls(ufo["y"], rules.top, rules.bottom, rules.stride)
    for at in range(FIRST_NEIGHBOUR, FIRST_NEIGHBOUR + PER_NEIGHBOUR * neighbours):
        row[at] = 0.0


@inline
def _see_other(rules: Any, ufos: Array, index: int, slot: int, row: Array, rank: int) -> None:
    other, at = ufos[index]["near"][slot], FIRST_NEIGHBOUR + PER_NEIGHBOUR * rank
    row[at], row[at + 1], distance = _towards(ufos, index, other)
    row[at + 2], row[at + 3] = ufos[other]["vx"], ufos[other]["vy"]
    row[at + DISTANCE] = distance * (1 / rules.touch)


@inline
def see_neighbours(rules: Any, ufos: Array, index: int, row: Array) -> None:
    """Itself, and the nearest eight in no order. `rules` needs only the scale and walls."""
    _see_self(rules, ufos[index], row, NEIGHBOURS)
    for slot in range(ufos[index]["in_sight"]):
        _see_other(rules, ufos, index, slot, row, slot)


@inline
def see_nearest(rules: Rules, ufos: Array, index: int, row: Array) -> None:
    """As `neighbours`, but three of them and the nearest first, which suits an ordinary network."""
    ufo, taken = ufos[index], 0
    _see_self(rules, ufo, row, NEAREST)
    row[IN_SIGHT] /= NEIGHBOURS
    row[GOAL_DISTANCE] /= FAR
    for rank in range(min(ufo["in_sight"], NEAREST)):
        slot = _nearest_slot(ufo, taken)
        taken |= 1 << slot
        _see_other(rules, ufos, index, slot, row, rank)


@template(helper)
def _for_all(see: Kernel) -> Kernel:
    def observe(rules: Rules, state: Array, scratch: Any, obs: Array) -> None:
        for index in range(len(state)):
            see(rules, state, index, obs[index])

    return observe


def crowd_features(count: int, reach: float = 2.0, stride: float = 1.0) -> dict[str, Any]:
    """The features of `neighbours`, for a sight of `reach` diameters."""
    features = {"goal x": SIGNED, "goal y": SIGNED, "goal distance": (0.0, FAR)}
    features |= {"vx": SIGNED, "vy": SIGNED, "stride": (0.0, stride + 0.001)}
    features |= {"wall x": SIGNED, "wall y": SIGNED, "in sight": (0.0, NEIGHBOURS)}
    for number in range(1, count + 1):
        features |= {f"{name} {number}": SIGNED for name in ("x", "y", "vx", "vy")}
        features[f"distance {number}"] = (0.0, reach + 0.001)
    return features


def observations(rules: Rules) -> dict[str, Observation]:
    """The one that suits the rules' aim comes first."""
    tutorial = dict.fromkeys(("nearest x", "nearest y"), SIGNED)
    tutorial |= dict.fromkeys(("closeness", "left", "right", "top", "bottom"), (0.0, 1.0))
    scale = rules.sight / rules.touch, rules.stride / rules.touch
    shares = dict.fromkeys(("goal distance", "in sight"), (0.0, 1.0))
    found = {
        "tutorial": Observation(_for_all(see_tutorial), tutorial),
        "nearest": Observation(_for_all(see_nearest), crowd_features(NEAREST, *scale) | shares),
        "neighbours": Observation(_for_all(see_neighbours), crowd_features(NEIGHBOURS, *scale)),
    }
    return found if rules.roaming else dict(reversed(found.items()))
