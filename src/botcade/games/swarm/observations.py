"""What a UFO sees. Offsets are in diameters and velocities in top speeds, at any scale."""

from typing import Any

import numpy as np

from botcade.core.game import Observation
from botcade.core.jit import helper, inline, template
from botcade.core.types import Array, Kernel, Record
from botcade.games.swarm.rules import Rules, length
from botcade.games.swarm.ufos import NEIGHBOURS

# Where things are in `neighbours` and `nearest`. Each neighbour has an x, y, vx and vy.
GOAL_X, GOAL_Y, GOAL_DISTANCE, OWN_VX, OWN_VY, STRIDE, SEEN, FIRST_NEIGHBOUR = range(8)
PER_NEIGHBOUR = 4
FAR = 4.0  # diameters; no goal looks further away than this
NEAREST = 3
TINY = 1e-6


@inline
def _offset(ufos: Array, index: int, other: int) -> tuple[float, float]:
    """From one UFO to another. Two on the same spot are told to part in opposite directions."""
    x, y = ufos[other]["x"] - ufos[index]["x"], ufos[other]["y"] - ufos[index]["y"]
    if x * x + y * y < TINY * TINY:
        x = TINY if other > index else -TINY
        y = x * ((other + index) % 7 - 3)
    return x, y


@inline
def _nearest_slot(ufo: Record, taken: int) -> int:
    """The place in `near` of the nearest UFO whose bit is not set in `taken`."""
    nearest, least = 0, np.float32(np.inf)
    for slot in range(ufo["seen"]):
        if ufo["near_squares"][slot] < least and not taken >> slot & 1:
            nearest, least = slot, ufo["near_squares"][slot]
    return nearest


@inline
def see_tutorial(rules: Rules, ufos: Array, index: int, row: Array) -> None:
    """The direction to the nearest UFO in sight, then how close it and each wall is."""
    ufo = ufos[index]
    row[0] = row[1] = row[2] = 0.0
    if ufo["seen"]:
        x, y = _offset(ufos, index, ufo["near"][_nearest_slot(ufo, 0)])
        distance = length(x, y)
        row[0], row[1] = x / distance, y / distance
        row[2] = max(0.0, 1 - distance * (1 / rules.sight))
    across = min(max(ufo["x"] * (1 / rules.width), 0.0), 1.0)
    down = min(max(ufo["y"] * (1 / rules.height), 0.0), 1.0)
    row[3], row[4], row[5], row[6] = 1 - across, across, 1 - down, down


@inline
def _see_self(rules: Any, ufo: Record, row: Array, neighbours: int) -> None:
    x, y = ufo["goal_x"] - ufo["x"], ufo["goal_y"] - ufo["y"]
    distance = length(x, y)
    scale = 1 / (distance + TINY)
    row[GOAL_X], row[GOAL_Y] = x * scale, y * scale
    row[GOAL_DISTANCE] = min(distance * (1 / rules.touch), FAR)
    row[OWN_VX], row[OWN_VY] = ufo["vx"], ufo["vy"]
    row[STRIDE], row[SEEN] = rules.stride * (1 / rules.touch), ufo["seen"]
    for at in range(FIRST_NEIGHBOUR, FIRST_NEIGHBOUR + PER_NEIGHBOUR * neighbours):
        row[at] = 0.0


@inline
def _see_other(rules: Any, ufos: Array, index: int, slot: int, row: Array, rank: int) -> None:
    other, at = ufos[index]["near"][slot], FIRST_NEIGHBOUR + PER_NEIGHBOUR * rank
    x, y = _offset(ufos, index, other)
    row[at], row[at + 1] = x * (1 / rules.touch), y * (1 / rules.touch)
    row[at + 2], row[at + 3] = ufos[other]["vx"], ufos[other]["vy"]


@inline
def see_neighbours(rules: Any, ufos: Array, index: int, row: Array) -> None:
    """Its goal, its velocity, and the nearest eight in no order, given `touch` and `stride`."""
    _see_self(rules, ufos[index], row, NEIGHBOURS)
    for slot in range(ufos[index]["seen"]):
        _see_other(rules, ufos, index, slot, row, slot)


@inline
def see_nearest(rules: Rules, ufos: Array, index: int, row: Array) -> None:
    """As `neighbours`, but three of them and the nearest first, which suits an ordinary network."""
    ufo, taken = ufos[index], 0
    _see_self(rules, ufo, row, NEAREST)
    row[SEEN] /= NEIGHBOURS
    row[GOAL_DISTANCE] /= FAR
    for rank in range(min(ufo["seen"], NEAREST)):
        slot = _nearest_slot(ufo, taken)
        taken |= 1 << slot
        _see_other(rules, ufos, index, slot, row, rank)


@template(helper)
def _for_all(see: Kernel) -> Kernel:
    def observe(rules: Rules, state: Array, scratch: Any, seen: Array) -> None:
        for index in range(len(state)):
            see(rules, state, index, seen[index])

    return observe


def crowd_features(count: int, reach: float = 2.0, stride: float = 1.0) -> dict[str, Any]:
    """The features of `neighbours`, for a sight of `reach` diameters."""
    signed, velocity, offset = (-1.0, 1.0), (-1.001, 1.001), (-reach - 0.001, reach + 0.001)
    features = {"goal x": signed, "goal y": signed, "goal distance": (0.0, FAR)}
    features |= {"vx": velocity, "vy": velocity, "stride": (0.0, stride + 0.001)}
    features["in sight"] = (0.0, NEIGHBOURS)
    for number in range(1, count + 1):
        features |= {f"x {number}": offset, f"y {number}": offset}
        features |= {f"vx {number}": velocity, f"vy {number}": velocity}
    return features


def observations(rules: Rules) -> dict[str, Observation]:
    """The one that suits the rules' aim comes first."""
    tutorial = dict.fromkeys(("nearest x", "nearest y"), (-1.0, 1.0))
    tutorial |= dict.fromkeys(("closeness", "left", "right", "top", "bottom"), (0.0, 1.0))
    scale = rules.sight / rules.touch, rules.stride / rules.touch
    shares = dict.fromkeys(("goal distance", "in sight"), (0.0, 1.0))
    found = {
        "tutorial": Observation(_for_all(see_tutorial), tutorial),
        "nearest": Observation(_for_all(see_nearest), crowd_features(NEAREST, *scale) | shares),
        "neighbours": Observation(_for_all(see_neighbours), crowd_features(NEIGHBOURS, *scale)),
    }
    return found if rules.roaming else dict(reversed(found.items()))
