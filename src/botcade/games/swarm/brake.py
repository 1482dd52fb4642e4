"""The brake: a step closes at most half of the gap to each neighbour, and stops at walls.

If all obey it nobody ever touches, as each stays in its own buffered Voronoi cell (Zhou, Wang,
Bandyopadhyay and Schwager, 2017). Alone it jams a crowd; keeping one moving is the network's job.
"""

import numpy as np

from botcade.core.jit import inline
from botcade.core.types import Array
from botcade.games.swarm.observations import (
    DISTANCE,
    FIRST_NEIGHBOUR,
    PER_NEIGHBOUR,
    STRIDE,
    WALL_X,
    WALL_Y,
)

KEPT_APART = 1.02  # diameters


@inline
def braking_distance(stride: float) -> float:
    """In diameters: a neighbour that is further away cannot call for the brake."""
    return KEPT_APART + 2 * stride


@inline
def _limit(obs: Array, slot: int) -> tuple[float, float, float]:
    """(x, y, most): a velocity may have at most this dot product with a direction."""
    if slot < 0:
        wall = obs[WALL_X if slot == -2 else WALL_Y]
        side, most = np.sign(wall), 0.99 * (1 - abs(wall)) if wall else 1.0
        return (side, 0.0, most) if slot == -2 else (0.0, side, most)
    at = FIRST_NEIGHBOUR + PER_NEIGHBOUR * slot
    gap = max(obs[at + DISTANCE] - KEPT_APART, 0.0)
    return obs[at], obs[at + 1], gap * (0.5 / obs[STRIDE])


@inline
def brake(obs: Array, count: int, wanted_x: float, wanted_y: float) -> tuple[float, float]:
    """The allowed velocity nearest to the wanted one. It is no faster, as standing is allowed."""
    vx, vy = wanted_x, wanted_y
    # Slots -2 and -1 are the walls. Sliding along one blindly could carry a UFO into another.
    for slot in range(-2, count):
        x, y, most = _limit(obs, slot)
        if vx * x + vy * y <= most:
            continue
        # The answer now lies on this limit's line: slide along it as far as earlier limits allow.
        foot_x, foot_y, slide = x * most, y * most, wanted_y * x - wanted_x * y
        for earlier in range(-2, slot):
            other_x, other_y, other_most = _limit(obs, earlier)
            rate = other_y * x - other_x * y
            room = other_most - foot_x * other_x - foot_y * other_y
            if slide * rate > room + 1e-12:
                slide = room / rate
        vx, vy = foot_x - slide * y, foot_y + slide * x
    return vx, vy
