"""Cushions: soft limits on how fast a unit closes in on a neighbour or a wall.

As in ORCA (van den Berg, Guy, Lin and Manocha, 2011), two neighbours share the change to their
present velocities that keeps them apart. So wishes build up no pressure, which would lock an arch
across a door, and a moving stream carries on through those who stand beside it.
"""

import math

from botcade.core.jit import inline
from botcade.core.types import Array, Record
from botcade.nav.crowds.rule import ONE, ZERO, Gains, Own, length, limited, single

_HALF = single(0.5)
_ROUNDS = 4


@inline
def _nearest_edge(
    gains: Gains, distance: float, apart: float, closing: float, passing: float
) -> tuple[float, float, float]:
    """The nearest edge of the relative velocities that would soon bring two within `apart`.

    Velocities are along and across the line between them. Returns the direction into that set, and
    how far outside it the relative velocity (closing, passing) is.
    """
    if distance <= apart:
        return ONE, ZERO, gains.spreading * (distance - apart) - closing
    sine, short = apart / distance, gains.closing * distance - closing
    reach = length(short, passing)
    if short > sine * reach:  # the round end of the cone
        return short / reach, -passing / reach, reach - gains.closing * apart
    cosine = math.sqrt(ONE - sine * sine)
    return sine, -math.copysign(cosine, passing), abs(passing) * cosine - closing * sine


@inline
def against_neighbour(
    cushion: Record,
    gains: Gains,
    own: Own,
    near: Record,
    body: Record,
    slowness: float,
    firmness: float,
) -> bool:
    """Fill in a cushion, and say whether any velocity could meet it."""
    x, y = near["x"], near["y"]
    vx, vy = own.vx - body["vx"] * slowness, own.vy - body["vy"] * slowness
    apart = ONE + gains.margin * (ONE - own.almost_there)
    along, across, to_spare = _nearest_edge(
        gains, near["distance"], apart, vx * x + vy * y, vy * x - vx * y
    )
    # Positive for the one behind, and as negative for the other.
    behind = (own.heading_x + body["intent_x"]) * x + (own.heading_y + body["intent_y"]) * y
    faster = (body["slowness"] - slowness) / (body["slowness"] + slowness)
    duty = ONE + min(max(gains.deference * behind + gains.precedence * faster, -ONE), ONE)
    cushion["x"], cushion["y"] = along * x - across * y, along * y + across * x
    own_speed = own.vx * cushion["x"] + own.vy * cushion["y"]
    cushion["most"] = own_speed + _HALF * max(duty, ONE) * to_spare
    cushion["firmness"] = firmness * min(duty, ONE) * min(duty, ONE)
    return (cushion["most"] < ONE) & (cushion["firmness"] > ZERO)


@inline
def against_wall(cushion: Record, gains: Gains, wall: Record) -> bool:
    cushion["x"], cushion["y"], cushion["firmness"] = wall["x"], wall["y"], gains.firmness
    cushion["most"] = gains.wall_closing * (1 - wall["closeness"])
    return cushion["most"] < ONE


@inline
def cushioned(cushions: Array, count: int, wish_x: float, wish_y: float) -> tuple[float, float]:
    """The v with the least |v - wish|^2 + sum(firmness * excess^2), by Newton's method."""
    vx, vy, pressed_before = wish_x, wish_y, ZERO
    for _ in range(_ROUNDS):
        xx, xy, yy, sum_x, sum_y, pressed = ONE, ZERO, ONE, wish_x, wish_y, ZERO
        for slot in range(count):
            x, y, most = cushions[slot]["x"], cushions[slot]["y"], cushions[slot]["most"]
            firmness = cushions[slot]["firmness"] if vx * x + vy * y > most else ZERO
            firm_x, firm_y = firmness * x, firmness * y
            xx, xy, yy = xx + firm_x * x, xy + firm_x * y, yy + firm_y * y
            sum_x, sum_y, pressed = (
                sum_x + firm_x * most,
                sum_y + firm_y * most,
                pressed + firm_x + firmness,
            )
        if pressed == pressed_before:  # the same cushions again
            break
        scale, pressed_before = ONE / (xx * yy - xy * xy), pressed
        vx, vy = (yy * sum_x - xy * sum_y) * scale, (xx * sum_y - xy * sum_x) * scale
    return limited(vx, vy, ONE)
