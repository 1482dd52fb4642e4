"""Finding each unit's neighbours in linear time, by sorting the crowd into square bins.

Bins are numbered row by row and wrap round a table, so the crowd may be spread over any area. Units
of very different sizes go in separate tiers, or one giant would make everybody's bins huge.
"""

import math
from typing import NamedTuple

import numpy as np

from botcade.core.jit import helper, inline
from botcade.core.types import Array, Record
from botcade.nav.crowds.rule import REACH

TIER_RATIO = 2.5  # between the greatest and least radius of a tier, at most

# What a unit's neighbours see of it, as it was at the start of the step.
BODY = np.dtype(
    [
        *((name, np.float32) for name in ("vx", "vy", "intent_x", "intent_y", "speed", "slowness")),
        *((name, np.int32) for name in ("unit", "rank", "group")),
        *((name, np.bool_) for name in ("arrived", "returning")),
    ],
    align=True,
)
TIER = np.dtype(
    [("radius", float), ("per_length", float), ("first", int), ("bins", int), ("columns", int)]
)


class Bins(NamedTuple):
    tiers: Array  # each with its greatest radius, and its share of `starts`
    starts: Array  # bin -> its first place; the next bin's start is its end
    bin_of: Array  # unit -> its bin
    discs: Array  # place -> x, y, radius
    bodies: Array  # place -> BODY
    found: Array  # the places of one unit's neighbours


def new_bins(units: Array) -> Bins:
    """Working space for these units, whose `tier` it sets."""
    radii, count = units["radius"], len(units)
    levels = (np.log(radii / radii.min()) / math.log(TIER_RATIO)).astype(int)
    _, units["tier"], members = np.unique(levels, return_inverse=True, return_counts=True)
    tiers = np.zeros(len(members), TIER)
    np.maximum.at(tiers["radius"], units["tier"], radii)
    tiers["per_length"] = 1 / (2.001 * REACH * tiers["radius"])
    tiers["bins"] = 2 ** np.ceil(np.log2(4 * members + 60)).astype(int)
    tiers["columns"] = (1.13 * np.sqrt(tiers["bins"])).astype(int) | 1
    tiers["first"] = tiers["bins"].cumsum() - tiers["bins"]
    return Bins(
        tiers, np.empty(tiers["bins"].sum() + 1, np.uint32), np.empty(count, np.uint32),
        np.empty((count, 3)), np.empty(count, BODY), np.empty(count + 1, np.uint32),
    )  # fmt: skip


@inline
def _line(tier: Record, place: float) -> int:
    return math.floor(place * tier["per_length"])


@inline
def _wrapped(tier: Record, row: int, column: int) -> int:
    return (row * tier["columns"] + column) & (tier["bins"] - 1)


@helper
def sort_into(bins: Bins, units: Array) -> None:
    """A counting sort."""
    starts = bins.starts
    for at in range(len(starts)):
        starts[at] = 0
    for index in range(len(units)):
        tier, position = bins.tiers[units[index]["tier"]], units[index]["position"]
        own = _wrapped(tier, _line(tier, position[0]), _line(tier, position[1]))
        bins.bin_of[index] = tier["first"] + own
        starts[bins.bin_of[index]] += 1
    total = np.uint32(0)
    for at in range(len(starts)):
        total += starts[at]
        starts[at] = total
    for index in range(len(units)):
        starts[bins.bin_of[index]] -= 1
        unit, place = units[index], starts[bins.bin_of[index]]
        disc, body = bins.discs[place], bins.bodies[place]
        disc[0], disc[1], disc[2] = unit["position"][0], unit["position"][1], unit["radius"]
        body["vx"], body["vy"] = unit["velocity"][0], unit["velocity"][1]
        body["intent_x"], body["intent_y"] = unit["intent"][0], unit["intent"][1]
        body["speed"] = unit["speed"]
        body["slowness"] = np.float32(1) / body["speed"]
        body["unit"], body["rank"], body["group"] = index, unit["rank"], unit["group"]
        body["arrived"], body["returning"] = unit["arrived"], unit["returns"] > 0


@inline
def _scan(bins: Bins, place: int, first: int, end: int, count: int) -> int:
    """Add to `found` the neighbours in a run of bins."""
    discs = bins.discs
    x, y, radius = discs[place, 0], discs[place, 1], discs[place, 2]
    for other in range(
        np.uint64(bins.starts[np.uint64(first)]), np.uint64(bins.starts[np.uint64(end)])
    ):
        square = (discs[other, 0] - x) ** 2 + (discs[other, 1] - y) ** 2
        # Counted, not tested, as no processor can predict which are near.
        bins.found[np.uint64(count)] = other
        count += (square < (REACH * (radius + discs[other, 2])) ** 2) & (other != place)
    return count


@inline
def find_neighbours(bins: Bins, place: int) -> int:
    """List in `found` the units within REACH of this one, and return how many there are."""
    x, y, count = bins.discs[place, 0], bins.discs[place, 1], 0
    for level in range(len(bins.tiers)):
        tier = bins.tiers[level]
        reach, first = REACH * (bins.discs[place, 2] + tier["radius"]), tier["first"]
        top, left = _line(tier, x - reach), _line(tier, y - reach)
        rows, width = _line(tier, x + reach) - top + 1, _line(tier, y + reach) - left + 1
        if width > tier["columns"] or rows * tier["columns"] > tier["bins"]:
            top, left, rows, width = 0, 0, 1, tier["bins"]  # it would meet some bins twice
        for row in range(top, top + rows):
            start = _wrapped(tier, row, left)
            end = start + width
            if end > tier["bins"]:
                count = _scan(bins, place, first, first + end - tier["bins"], count)
            count = _scan(bins, place, first + start, first + min(end, tier["bins"]), count)
    return count
