"""The written part of a unit's conduct: when it gives way.

A unit that has arrived steps aside for any that presses on it, and passes the push on. One that is
held up for long does the same for a unit of lower rank, so two columns cannot lock in a passage:
it takes over that rank while it is pushed (priority inheritance; Okumura and others, 2019).
Any other jam is shaken loose at random. Times are in diameters' travel at top speed.
"""

import math
from typing import NamedTuple

import numpy as np

from botcade.core.jit import helper, inline
from botcade.core.types import Array, Record
from botcade.nav.crowds.bins import Bins
from botcade.nav.crowds.rule import Own, length, limited
from botcade.nav.crowds.senses import Senses, brake
from botcade.nav.graph import signed

BESIDE = 1.3  # diameters from a neighbour, within which it may settle next to it
ELBOW_ROOM = 1.15  # diameters, that an idle unit is left to get out of a corner
HEADWAY = 0.15  # of the top speed; any slower is being held up
PATIENCE = 8.0  # before a unit that is held up gives way
JAMMED = 8.0  # for which all have been out of patience, before some step back
STEP_BACK, STEPPING_BACK = 2.0, 0.25  # for how long, and the share of them that do
WEDGED = 12.0  # for which an idle unit is pushed in vain, and then wriggles
CORNERED = 0.4  # of a wish, if the walls leave less
PRESSING = 1.6  # diameters, from which a unit that comes straight on is felt
PASSED_ON = 0.92  # of a push, so that it dies away
RESPONSE = 0.3  # to take up the velocity for making way
HOPS = 64  # ranks to a unit: a rank goes up by one each time that it is passed on
_ANY_RANK = 1 << 31
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


class Push(NamedTuple):
    x: float  # the velocity that takes a unit out of the way, in top speeds
    y: float
    away_x: float  # a unit vector from the one that presses hardest
    away_y: float
    rank: int  # the lowest among those that press on it
    opposed: bool  # whether one of them wants to go against its heading
    by_newcomer: bool  # whether one of them is on its way, and not just back to its place


@inline
def note_headway(unit: Record, headway: float, stride: float) -> None:
    change = stride if headway < HEADWAY else -2 * stride
    unit["delay"] = min(max(unit["delay"] + change, 0.0), 2 * PATIENCE)
    unit["stalled"] = unit["stalled"] + stride if unit["delay"] > PATIENCE else 0.0
    unit["launch"] = max(unit["launch"] - stride * max(headway, HEADWAY), 0.0)


@inline
def own_rank(unit: Record) -> int:
    """The ranks below the first group's are for breaking jams."""
    return (unit["group"] + 1) * HOPS


@helper
def push_on(senses: Senses, bins: Bins, own: Own, count: int, rank: int) -> Push:
    """How a unit makes way for the neighbours that press on it with a rank below `rank`."""
    x = y = strongest = away_x = away_y = 0.0
    lowest, opposed, by_newcomer = rank, False, False
    for slot in range(count):
        near = senses.neighbours[slot]
        other = bins.bodies[near["place"]]
        head_on = -(other["intent_x"] * near["x"] + other["intent_y"] * near["y"])
        if head_on <= 0.01 or near["distance"] >= PRESSING or other["rank"] + 1 >= rank:
            continue
        intent = length(other["intent_x"], other["intent_y"])
        # How far it stands to one side of the other's line, in diameters.
        aside = (other["intent_y"] * near["x"] - other["intent_x"] * near["y"]) / intent
        in_the_way = min(max(4 * (1.15 - abs(aside) * near["distance"]), 0.0), 1.0)
        # A push is passed on only by those that all but touch, or it would scatter a whole army.
        felt_from = BESIDE if other["arrived"] else PRESSING
        nearness = min(4 * (felt_from - near["distance"]), 1.0)
        strength = min(2 * head_on, intent) * in_the_way * nearness
        if strength > 0:
            side = math.copysign(1 / intent, aside)
            x += strength * (-near["x"] - side * other["intent_y"])
            y += strength * (-near["y"] + side * other["intent_x"])
            if strength > strongest:
                strongest, away_x, away_y = strength, -near["x"], -near["y"]
            lowest = min(lowest, other["rank"] + 1)
            opposed |= other["intent_x"] * own.heading_x + other["intent_y"] * own.heading_y < -0.4
            by_newcomer |= not (other["arrived"] or other["returning"])
    if strongest > 0:
        x, y = limited(x / strongest, y / strongest, strongest * PASSED_ON)
    return Push(x, y, away_x, away_y, lowest, opposed, by_newcomer)


@helper
def along_walls(
    senses: Senses, walls: int, x: float, y: float, away_x: float, away_y: float
) -> tuple[float, float]:
    """A wish, turned to slide along the walls, so that it presses on those really in the way.

    A unit that is cornered slips to whichever side of the direction `away` is open.
    """
    speed = length(x, y)
    if walls == 0 or speed == 0:
        return x, y
    x, y = _off_walls(senses, walls, x / speed, y / speed)
    if length(x, y) < CORNERED:
        left = _off_walls(senses, walls, -away_y, away_x)
        right = _off_walls(senses, walls, away_y, -away_x)
        x, y = left if length(*left) > length(*right) else right
    return limited(x / CORNERED, y / CORNERED, speed)


@helper
def _off_walls(senses: Senses, walls: int, x: float, y: float) -> tuple[float, float]:
    return brake(senses.limits, walls, x, y)


@inline
def _wriggle(senses: Senses, walls: int, unit: Record, x: float, y: float) -> tuple[float, float]:
    """Each of a few directions for a while, so that those who wedge it in make way in turn."""
    own_phase = 100 * (unit["target"][0] + _GOLDEN_RATIO * unit["target"][1])
    angle = own_phase + 2 * math.pi * _GOLDEN_RATIO * math.floor(unit["wedged"] / STEP_BACK)
    return along_walls(senses, walls, math.cos(angle), math.sin(angle), x, y)


@helper
def give_way(
    senses: Senses, bins: Bins, unit: Record, own: Own, count: int, walls: int, stride: float
) -> Push:
    """Set the `intent` of an idle unit to make way."""
    push = push_on(senses, bins, own, count, signed(_ANY_RANK))
    if push.rank != _ANY_RANK:
        # It heeds one group only, or two would pin it between them.
        push = push_on(senses, bins, own, count, (push.rank // HOPS + 1) * HOPS)
        unit["rank"] = push.rank
    x, y = along_walls(senses, walls, push.x, push.y, push.away_x, push.away_y)
    speed, wished = length(own.vx, own.vy), length(x, y)
    if walls and speed > 0.1 and x * own.vx + y * own.vy < -0.5 * speed * wished:
        # It is slipping out of a corner, and must not be pushed back in.
        x, y = own.vx * (wished / speed), own.vy * (wished / speed)
    # Its own group need not get past, and would never come to rest.
    if wished > 0 and push.rank // HOPS != own_rank(unit) // HOPS:
        in_vain = speed < HEADWAY or unit["wedged"] > WEDGED
        unit["wedged"] = max(unit["wedged"] + (stride if in_vain else -stride), 0.0) % (2 * WEDGED)
        if unit["wedged"] > WEDGED:
            x, y = _wriggle(senses, walls, unit, x, y)
    unit["intent"][0], unit["intent"][1] = x, y
    return push


@inline
def _making_room(
    senses: Senses, bins: Bins, count: int, ahead_x: float, ahead_y: float
) -> tuple[float, float]:
    """The velocity that eases a unit off the idle ones ahead, which it may have pinned."""
    x = y = 0.0
    for slot in range(count):
        near = senses.neighbours[slot]
        ahead = ahead_x * near["x"] + ahead_y * near["y"] > 0.3
        if ahead and near["distance"] < ELBOW_ROOM and bins.bodies[near["place"]]["arrived"]:
            x, y = x - near["x"], y - near["y"]
    return limited(x, y, HEADWAY)


@inline
def _note_stall(senses: Senses, bins: Bins, units: Array, unit: Record, count: int) -> None:
    """A group's queue that moves anywhere is no jam, and word of that passes along it."""
    for slot in range(count):
        near = senses.neighbours[slot]
        body = bins.bodies[near["place"]]
        if near["distance"] < PRESSING and not body["arrived"] and body["group"] == unit["group"]:
            unit["stalled"] = min(unit["stalled"], units[body["unit"]]["stalled"])


@helper
def back_off(
    senses: Senses, bins: Bins, units: Array, index: int, own: Own, count: int, walls: int
) -> tuple[float, float]:
    """The velocity at which a unit that has lost patience backs off, or zero if it presses on."""
    unit = units[index]
    x: float = np.float64(own.heading_x)
    y: float = np.float64(own.heading_y)
    ahead_x, ahead_y = along_walls(senses, walls, x, y, x, y)
    _note_stall(senses, bins, units, unit, count)
    push = push_on(senses, bins, own, count, signed(unit["rank"]))
    if push.rank // HOPS == (push.rank + 1) // HOPS:
        unit["rank"] = push.rank
    # In a jam, lots are drawn again and again for who steps back, and to which side.
    lot = (index + 1) * math.floor(unit["stalled"] / STEP_BACK) * _GOLDEN_RATIO % 1 / STEPPING_BACK
    if push.opposed:
        x, y = limited(push.x - 2 * ahead_x, push.y - 2 * ahead_y, 1.0)
        x, y = along_walls(senses, walls, x, y, push.away_x, push.away_y)
    elif unit["stalled"] > JAMMED and lot < 1:
        aside, unit["rank"] = 4 * lot - 2, 0
        x, y = limited(aside * ahead_y - ahead_x, -aside * ahead_x - ahead_y, 0.5)
    else:
        unit["intent"][0], unit["intent"][1] = ahead_x, ahead_y
        return _making_room(senses, bins, count, ahead_x, ahead_y)
    unit["intent"][0], unit["intent"][1] = x, y
    return x, y


@helper
def parting(senses: Senses, count: int) -> tuple[float, float]:
    """The velocity, in top speeds, that takes a unit out of those that it overlaps."""
    x = y = 0.0
    for slot in range(count):
        near = senses.neighbours[slot]
        if near["distance"] < 1:
            push = 0.3 + 3 * (1 - near["distance"])
            x, y = x - push * near["x"], y - push * near["y"]
    return limited(x, y, 1.0)
