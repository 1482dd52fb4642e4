"""One step of a crowd: each unit senses, chooses a velocity, brakes and moves."""

import math

import numpy as np

from botcade.core.jit import inline, kernel, template
from botcade.core.types import Array, Kernel, Record
from botcade.nav.crowds import cushion, manners, rule, settling
from botcade.nav.crowds.bins import Bins, sort_into
from botcade.nav.crowds.brake import KEPT_APART
from botcade.nav.crowds.rule import FAR, ONE, REACH, ZERO, Gains, Neighbour, Own, length, single
from botcade.nav.crowds.senses import (
    OVERLAPPING,
    Senses,
    Surroundings,
    add_neighbour_limits,
    brake,
    sense_neighbours,
    sense_walls,
)
from botcade.nav.crowds.units import measure_groups
from botcade.nav.graph import NOWHERE

MAX_STRIDE = 0.2  # diameters in a step at top speed; a longer step is split
_STILL = 1e-3  # of the top speed, and of a diameter


@inline
def _own_view(unit: Record, slowness: float, neighbours: int, seconds: float, stride: float) -> Own:
    towards = unit["target"] if unit["arrived"] and not unit["in_wall"] else unit["aim"]
    x, y = towards[0] - unit["position"][0], towards[1] - unit["position"][1]
    distance, pace, almost_there = length(x, y), 1.0, 0.0
    if unit["last_leg"] or unit["arrived"]:
        diameters = distance / (2 * unit["radius"])
        pace, almost_there = rule.pace_at(diameters, stride), max(1 - diameters / FAR, 0.0)
        if unit["acceleration"] < math.inf:
            # With a margin, as the velocity lags behind the wish.
            pace = min(pace, math.sqrt(unit["acceleration"] * distance) * slowness)
    scale = 1 / max(distance, 1e-30)
    return Own(
        single(x * scale), single(y * scale), single(pace),
        single(unit["velocity"][0] * slowness), single(unit["velocity"][1] * slowness),
        single(almost_there), rule.crowding_of(neighbours),
    )  # fmt: skip


@template(inline)
def _steerer(hidden: int) -> Kernel:
    respond = rule.responder(hidden)

    def steer(
        weights: Array,
        gains: Gains,
        senses: Senses,
        bins: Bins,
        place: int,
        own: Own,
        count: int,
        walls: int,
        unit: Record,
        stride: float,
    ) -> tuple[float, float]:
        """The learned rule's velocity for a unit on its way."""
        aside = gains.keep_aside * unit["wariness"] * (ONE - own.almost_there)
        wary_say = gains.wary_say * unit["wariness"]
        # Company that is about to move off is no obstacle, or a squad would fan out as it starts.
        heed = ZERO if unit["launch"] > 0 else ONE
        x, y = own.heading_x - aside * own.heading_y, own.heading_y + aside * own.heading_x
        strangers = companions = ZERO
        slowness = bins.bodies[place]["slowness"]
        idle_say = gains.idle_say * (ONE - own.almost_there)
        cushions = 0
        for slot in range(count):
            near = senses.neighbours[slot]
            body, closeness = bins.bodies[near["place"]], single(REACH) - near["distance"]
            company, strangeness = ZERO, idle_say
            if not body["arrived"]:
                company = rule.company_of(gains, own, body["intent_x"], body["intent_y"])
                if body["group"] == unit["group"]:  # even if they come at a door from two sides
                    company = ONE
                company, strangeness = company * heed, ONE - company
            strangers += closeness * strangeness
            companions += closeness * company
            say = strangeness + company * wary_say
            if say > 0.01:
                scale = min(slowness, body["slowness"])  # the network knows no speed above 1
                other = Neighbour(
                    near["x"], near["y"], closeness, body["vx"] * scale, body["vy"] * scale
                )
                dx, dy = respond(weights, own, other, closeness * say)
                x, y = x + dx, y + dy
            firmness = gains.firmness * company + gains.stranger_firmness * strangeness
            cushions += cushion.against_neighbour(
                senses.cushions[np.uint64(cushions)], gains, own, near, body, slowness, firmness
            )
        for slot in range(walls):
            wall = senses.limits[slot]
            dx, dy = rule.wall_response(
                gains, own, single(wall["x"]), single(wall["y"]), single(wall["closeness"])
            )
            x, y = x + dx, y + dy
            cushions += cushion.against_wall(senses.cushions[np.uint64(cushions)], gains, wall)
        eagerness = gains.eagerness * (ONE - own.almost_there) if own.pace >= ONE else ZERO
        x, y = rule.limited(x, y, own.pace + eagerness)
        x, y = rule.with_inertia(gains, own, x, y, strangers, companions, stride)
        x, y = cushion.cushioned(senses.cushions, cushions, x, y)
        if cushions:
            turning = single(stride) / (single(stride) + gains.smoothing)
            x, y = rule.limited(*rule.approaching(own, x, y, ONE, turning), ONE)
        return x, y

    return steer


@inline
def _idle(unit: Record, own: Own, distance: float) -> tuple[float, float]:
    """The wish of a unit that has arrived: to make way, or else to stand on its own spot."""
    x, y, homing = unit["intent"][0], unit["intent"][1], 0.0
    if 2 * _STILL * unit["radius"] < distance < unit["slack"] <= 1.01 * unit["radius"]:
        homing = own.pace * max(1 - 4 * length(x, y), 0.0)
    return x + homing * own.heading_x, y + homing * own.heading_y


@inline
def _accelerated(
    unit: Record, own: Own, vx: float, vy: float, seconds: float
) -> tuple[float, float]:
    if unit["acceleration"] == math.inf:
        return vx, vy
    most = unit["acceleration"] * seconds / unit["speed"]
    dx, dy = rule.limited((vx - own.vx) / most, (vy - own.vy) / most, most)
    return own.vx + dx, own.vy + dy


@template(kernel)
def mover(hidden: int) -> Kernel:
    steer = _steerer(hidden)

    def move(
        weights: Array,
        units: Array,
        world: Surroundings,
        bins: Bins,
        senses: Senses,
        groups: Array,
        seconds: float,
    ) -> None:
        gains = rule.gains_of(weights)
        sort_into(bins, units)
        measure_groups(units, groups)
        for place in range(np.uint64(len(units))):
            index, slowness = bins.bodies[place]["unit"], bins.bodies[place]["slowness"]
            unit = units[np.uint32(index)]
            position, step = unit["position"], unit["speed"] * seconds
            stride = step / (2 * unit["radius"])
            count, nearest = sense_neighbours(senses, bins, place)
            walls, in_wall = sense_walls(senses, world, unit, 1 / step)
            if in_wall != unit["in_wall"]:
                unit["in_wall"], unit["cell"] = in_wall, NOWHERE
                unit["aim"][0], unit["aim"][1] = position[0], position[1]
            own = _own_view(unit, slowness, count, seconds, stride)
            distance = settling.apart(unit["target"], position)
            unit["rank"] = manners.own_rank(unit)
            unit["intent"][0] = own.heading_x * own.pace
            unit["intent"][1] = own.heading_y * own.pace

            by_rule, kept_apart = False, KEPT_APART
            if in_wall or nearest < OVERLAPPING + 0.02:
                kept_apart = OVERLAPPING + 0.01  # so that those who wedge it in must part as well
                vx, vy = manners.parting(senses, count)
                if in_wall:
                    vx, vy = rule.limited(0.7 * vx + own.heading_x, 0.7 * vy + own.heading_y, 1.0)
                unit["intent"][0], unit["intent"][1] = vx, vy
                if not unit["sent"]:
                    for axis in range(2):
                        unit["goal"][axis] = unit["target"][axis] = position[axis]
            elif unit["arrived"]:
                push = manners.give_way(senses, bins, unit, own, count, walls, stride)
                settling.return_if_displaced(unit, push, count, distance, stride)
                vx, vy = _idle(unit, own, distance)
            else:
                vx = vy = 0.0
                if unit["delay"] > manners.PATIENCE:
                    vx, vy = manners.back_off(senses, bins, units, index, own, count, walls)
                if vx == 0 and vy == 0:
                    vx, vy = steer(
                        weights, gains, senses, bins, place, own, count, walls, unit, stride
                    )
                    by_rule = True
                manners.note_headway(unit, own.vx * own.heading_x + own.vy * own.heading_y, stride)
                group = groups[unit["group"]]
                near = distance < 2 * FAR * unit["radius"]
                if near or group["settled_area"] > 0 or (unit["last_leg"] and unit["delay"] > 0):
                    settling.settle_if_there(senses, bins, units, group, unit, count, stride)

            if not by_rule:
                pushed = unit["intent"][0] != 0 or unit["intent"][1] != 0
                share = min(stride / (manners.RESPONSE if pushed else rule.RESPONSE), 1.0)
                vx, vy = own.vx + (vx - own.vx) * share, own.vy + (vy - own.vy) * share
            vx, vy = _accelerated(unit, own, vx, vy, seconds)
            limits = add_neighbour_limits(
                senses, bins, place, count, walls, gains.trust, kept_apart, seconds
            )
            vx, vy = brake(senses.limits, limits, vx, vy)
            at_rest = unit["arrived"] and abs(vx) + abs(vy) < _STILL * stride
            if at_rest or vx * own.vx + vy * own.vy < 0:  # it stops before it turns back
                vx = vy = 0.0
            unit["velocity"][0], unit["velocity"][1] = vx * unit["speed"], vy * unit["speed"]
            position[0], position[1] = position[0] + vx * step, position[1] + vy * step

    return move
