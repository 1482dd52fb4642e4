"""The learned steering rule: one small network that is asked about each neighbour in turn.

It sees a neighbour in that neighbour's own frame (towards it, and across), so what it learns holds
in every direction and for any number of them. Its answers are added to the unit's heading, the
nearer the neighbour the more. Distances are in diameters, and velocities in top speeds.

A rule is one float32 vector: the network's weights and then, if it is `extended`, its `Gains`,
which matter among walls and in a press. A rule without them has zeros for them.
"""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from botcade.core.errors import InputError
from botcade.core.files import PathLike, parse_json, read_text
from botcade.core.internals.simd import at_least, element
from botcade.core.jit import inline, template
from botcade.core.layers import parameter_count, weighted_sums
from botcade.core.types import Array, Kernel

SHIPPED = Path(__file__).with_name("rule.json")
KIND = "steering"  # of a saved bot
INPUTS = 9
OUTPUTS = 4  # towards the neighbour, across it, along with its velocity, and across the heading
MAX_HIDDEN = 64
REACH = 2.0  # diameters, at which a neighbour's say has faded to nothing
FAR = 4.0  # diameters; no goal looks further away than this
CROWDED = 8  # neighbours; more look like this many
# A lone unit takes up a new velocity over this many diameters' travel at top speed.
RESPONSE = 0.16
ARRIVING = 0.5  # diameters from its goal, within which a unit slows down to stop there

# Roots and quotients of 32-bit floats take half the time, and are most of a step's work.
single: Any = np.float32
ZERO, ONE = single(0), single(1)


class Gains(NamedTuple):
    """The learned numbers that are not the network's."""

    trust: float  # how much of a gap the one behind may use, beyond its half; see `brake`
    # A neighbour that is heading the same way is company, and the network is not asked about it:
    # its habit of passing on one side would veer a squad, and jam one side of a door.
    company: float  # how fully one with just the same heading counts as that
    company_fade: float  # how quickly that fades with the square of the difference
    idle_say: float  # the weight of a neighbour that has arrived, and so will give way
    # For each close stranger, and for close company.
    speed_inertia: float
    turn_inertia: float
    company_speed_inertia: float
    company_turn_inertia: float
    # See `cushion`.
    firmness: float  # against company
    stranger_firmness: float
    closing: float  # the speed of closing in that each diameter of gap allows
    margin: float  # the gap to keep, in diameters
    spreading: float  # the speed of parting for each diameter inside the margin
    deference: float  # how much more of that work falls to the one behind
    wall_closing: float
    eagerness: float  # how much faster it wishes to go than it can, so that it swerves, not slows
    # The turn away from a wall nearby: at any time, for heading at it and for moving at it.
    wall_push: float
    wall_heading: float
    wall_velocity: float
    # When a stream is coming the other way: the turn to one side, and the share of its company that
    # the network is asked about after all.
    keep_aside: float
    wary_say: float
    precedence: float  # of a slower unit over a faster one, which would else always slip in first
    smoothing: float  # the travel, in diameters, over which a cushion's turn is spread


GAINS = len(Gains._fields)


class Own(NamedTuple):
    """What a unit knows of itself."""

    heading_x: float  # a unit vector along its way
    heading_y: float
    pace: float  # the speed that it would like
    vx: float
    vy: float
    almost_there: float  # from 0, at FAR from its goal, to 1
    crowding: float


class Neighbour(NamedTuple):
    x: float  # a unit vector towards it
    y: float
    closeness: float  # REACH less the distance, which is 1 if they touch
    vx: float
    vy: float


class Rule(NamedTuple):
    hidden: int
    weights: Array  # extended


def parameters_in(hidden: int, extended: bool) -> int:
    return parameter_count((INPUTS, hidden, OUTPUTS)) + GAINS * extended


def read_rule(path: PathLike) -> Rule:
    """The rule in a bot's file. It is read here so that a shipped game needs no more of botcade."""
    saved = parse_json(read_text(path), path)
    if not isinstance(saved, dict) or saved.get("kind") != KIND:
        raise InputError(f"{path}: is not a steering rule; train one with --rules traffic")
    try:
        brain = saved["brain"]
        (hidden,), extended = brain["hidden"], brain.get("extended") is True
        weights = np.array(brain["parameters"], np.float64)
        whole = type(hidden) is int and 1 <= hidden <= MAX_HIDDEN
        whole = whole and weights.shape == (parameters_in(hidden, extended),)
    except (KeyError, TypeError, ValueError, OverflowError):
        whole = False
    if not (whole and (np.abs(weights) <= 1e6).all()):
        raise InputError(f"{path}: is damaged: its brain is not a steering rule's")
    return Rule(hidden, np.pad(weights, (0, 0 if extended else GAINS)).astype(np.float32))


@inline
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@inline
def limited(vx: float, vy: float, most: float) -> tuple[float, float]:
    """A vector cut to a length of 1 at most, and then scaled by `most`."""
    scale = most / max(length(vx, vy), ONE)
    return vx * scale, vy * scale


@inline
def gains_of(weights: Array) -> Gains:
    at = len(weights) - GAINS
    return Gains(
        min(abs(weights[at]), ONE),
        abs(weights[at + 1]),
        abs(weights[at + 2]),
        abs(weights[at + 3]),
        abs(weights[at + 4]),
        abs(weights[at + 5]),
        abs(weights[at + 6]),
        abs(weights[at + 7]),
        abs(weights[at + 8]),
        abs(weights[at + 9]),
        abs(weights[at + 10]),
        abs(weights[at + 11]),
        abs(weights[at + 12]),
        abs(weights[at + 13]),
        abs(weights[at + 14]),
        abs(weights[at + 15]),
        abs(weights[at + 16]),
        abs(weights[at + 17]),
        abs(weights[at + 18]),
        weights[at + 19],
        min(abs(weights[at + 20]), ONE),
        abs(weights[at + 21]),
        abs(weights[at + 22]),
    )


NO_GAINS = Gains(*[ZERO] * GAINS)


@inline
def pace_at(distance: float, stride: float) -> float:
    """The speed for a unit that is this far from its goal."""
    arriving = max(ARRIVING, stride)
    return distance / arriving if distance < arriving else 1.0


@inline
def crowding_of(neighbours: float) -> float:
    return single(min(neighbours, CROWDED) * (2 / CROWDED) - 0.5)


@inline
def company_of(gains: Gains, own: Own, intent_x: float, intent_y: float) -> float:
    """How far a neighbour that would like this velocity is going the same way, from 0 to 1."""
    x, y = own.heading_x * own.pace - intent_x, own.heading_y * own.pace - intent_y
    return min(max(gains.company - gains.company_fade * (x * x + y * y), ZERO), ONE)


@template(inline)
def responder(hidden: int) -> Kernel:
    """What one neighbour adds to a unit's heading, if it has this much `say`."""
    first_layer = weighted_sums(INPUTS, hidden, hidden, False, True)
    second_layer, second = (
        weighted_sums(hidden, OUTPUTS, OUTPUTS, True, True),
        (INPUTS + 1) * hidden,
    )

    def respond(weights: Array, own: Own, other: Neighbour, say: float) -> tuple[float, float]:
        x, y, goal_x, goal_y = other.x, other.y, own.heading_x, own.heading_y
        inputs = (
            own.almost_there, own.crowding, other.closeness + other.closeness - ONE,
            goal_x * x + goal_y * y, goal_y * x - goal_x * y,
            own.vx * x + own.vy * y, own.vy * x - own.vx * y,
            other.vx * x + other.vy * y, other.vy * x - other.vx * y,
        )  # fmt: skip
        neurons = at_least(first_layer(weights, 0, inputs, 0), 0.0)
        said = second_layer(weights, second, neurons, 0) * say
        towards, across = element(said, 0), element(said, 1)
        along, aside = element(said, 2), element(said, 3)
        return (
            (towards * x - across * y) + (along * other.vx - aside * goal_y),
            (towards * y + across * x) + (along * other.vy + aside * goal_x),
        )

    return respond


@inline
def wall_response(
    gains: Gains, own: Own, x: float, y: float, closeness: float
) -> tuple[float, float]:
    """What a wall in the direction (x, y) adds. It only turns a unit, so no gap looks shut."""
    push = gains.wall_push + gains.wall_heading * max(own.heading_x * x + own.heading_y * y, ZERO)
    push += gains.wall_velocity * max(own.vx * x + own.vy * y, ZERO)
    aside = push * closeness * (ONE - own.almost_there) * (own.heading_y * x - own.heading_x * y)
    return -aside * own.heading_y, aside * own.heading_x


@inline
def approaching(
    own: Own, wish_x: float, wish_y: float, speeding: float, turning: float
) -> tuple[float, float]:
    """The velocity after these shares of the wished changes to its speed and to its direction."""
    dx, dy = wish_x - own.vx, wish_y - own.vy
    # A unit that has all but stopped may set off in any direction.
    square = own.vx * own.vx + own.vy * own.vy + single(0.0025)
    held_back = (speeding - turning) * (own.vx * dy - own.vy * dx) / square
    return own.vx + dx * speeding + held_back * own.vy, own.vy + dy * speeding - held_back * own.vx


@inline
def with_inertia(
    gains: Gains,
    own: Own,
    wish_x: float,
    wish_y: float,
    strangers: float,
    company: float,
    stride: float,
) -> tuple[float, float]:
    """The velocity a step nearer to the wish, given the summed closeness of its neighbours."""
    share = single(stride * (1 / RESPONSE))
    strangers, company = min(strangers, ONE + ONE), min(company, ONE + ONE)
    mass = ONE + gains.speed_inertia * strangers + gains.company_speed_inertia * company
    turn_mass = mass + gains.turn_inertia * strangers + gains.company_turn_inertia * company
    if share > 0.99 * turn_mass:
        return wish_x, wish_y
    return approaching(own, wish_x, wish_y, min(share / mass, ONE), share / turn_mass)
