"""When a unit has arrived, and when it sets off again. Times are as in `manners`."""

import math

from botcade.core.jit import helper, inline
from botcade.core.types import Array, Record
from botcade.nav.crowds.bins import Bins
from botcade.nav.crowds.manners import BESIDE, PATIENCE, Push
from botcade.nav.crowds.rule import length
from botcade.nav.crowds.senses import OVERLAPPING, Senses

THERE = 0.25  # diameters from its target
PACKING = 0.55  # the share of its circle that a settled group covers, at least
SETTLING = 2.5  # before one that is held up by its own group settles, or one pushed off returns
MAX_RETURNS = 4  # or units whose places overlap would oust each other for ever
RINGED = 1.5  # diameters from its target, within which those who share it may shut each other out


@inline
def apart(one: Array, other: Array) -> float:
    return length(one[0] - other[0], one[1] - other[1])


@inline
def _arrived_beside(
    senses: Senses, bins: Bins, units: Array, unit: Record, count: int
) -> tuple[bool, bool, bool]:
    """Whether it is beside an arrived unit that has its goal; that has a target which overlaps its
    own; and that stands on its target, or in a throng that covers it.
    """
    grouped = contested = taken = False
    for slot in range(count):
        near = senses.neighbours[slot]
        body = bins.bodies[near["place"]]
        if body["arrived"] and near["distance"] < BESIDE:
            other = units[body["unit"]]
            touch = unit["radius"] + other["radius"]
            between = apart(unit["target"], other["target"])
            if body["group"] == unit["group"]:
                grouped = True
            else:
                contested |= between < OVERLAPPING * touch
            taken |= apart(unit["target"], other["position"]) < touch
            if other["slack"] > 2 * other["radius"]:  # it settled for less than its target
                taken |= between < touch + apart(other["position"], other["target"])
    return grouped, contested, taken


@inline
def _settle(unit: Record, slack: float) -> None:
    unit["arrived"], unit["slack"] = True, slack
    unit["delay"] = unit["waited"] = 0.0


@helper
def settle_if_there(
    senses: Senses, bins: Bins, units: Array, group: Record, unit: Record, count: int, stride: float
) -> None:
    """Arrive at the target, or at the edge of those who have."""
    diameter, distance = 2 * unit["radius"], apart(unit["target"], unit["position"])
    circle = math.sqrt(group["settled_area"] / PACKING) + unit["radius"]
    if distance < THERE * diameter and unit["last_leg"] and group["area"] == unit["radius"] ** 2:
        _settle(unit, 2 * THERE * diameter)
        return
    grouped, contested, taken = _arrived_beside(senses, bins, units, unit, count)
    there = (distance < THERE * diameter and unit["last_leg"]) or (grouped and distance < circle)
    held_up = contested or ((grouped or taken) and unit["delay"] > 0)
    if unit["last_leg"] and distance < RINGED * diameter:
        held_up |= unit["delay"] > (0 if group["area"] > unit["radius"] ** 2 else PATIENCE)
    unit["waited"] = unit["waited"] + stride if held_up else max(unit["waited"] - stride, 0.0)
    if there or unit["waited"] > SETTLING:
        # The group may grow round it, and carry it to the far side.
        whole = math.sqrt(group["area"] / PACKING)
        _settle(unit, max(distance, whole) + 3 * diameter)


@inline
def return_if_displaced(
    unit: Record, push: Push, neighbours: int, distance: float, stride: float
) -> None:
    """Set off again, once left in peace, if pushed off its target or no longer kept from it."""
    slack = unit["slack"] if neighbours else min(unit["slack"], 2 * unit["radius"])
    if push.by_newcomer:
        unit["returns"] = 0
    unit["waited"] = 0.0 if abs(push.x) + abs(push.y) > 0.05 else unit["waited"] + stride
    if distance > slack and unit["waited"] > SETTLING and unit["returns"] < MAX_RETURNS:
        unit["arrived"], unit["waited"] = False, 0.0
        unit["returns"] += 1
