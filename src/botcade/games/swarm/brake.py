"""The brake: in one step, a UFO closes at most half of the gap to each neighbour.

If all obey it nobody ever touches, as each stays in its own buffered Voronoi cell (Zhou, Wang,
Bandyopadhyay and Schwager, 2017). Alone it jams a crowd; keeping one moving is the network's job.
"""

from botcade.core.jit import inline
from botcade.core.types import Array
from botcade.games.swarm.observations import FIRST_NEIGHBOUR, PER_NEIGHBOUR, STRIDE
from botcade.games.swarm.rules import length

KEPT_APART = 1.02  # diameters


@inline
def braking_distance(stride: float) -> float:
    """In diameters: a neighbour that is further away cannot call for the brake."""
    return KEPT_APART + 2 * stride


@inline
def _limit(seen: Array, slot: int) -> tuple[float, float, float]:
    """(x, y, most): a velocity may have at most this dot product with the neighbour's offset."""
    at = FIRST_NEIGHBOUR + PER_NEIGHBOUR * slot
    x, y = seen[at], seen[at + 1]
    distance = length(x, y)
    return x, y, max(distance - KEPT_APART, 0.0) * distance * (0.5 / seen[STRIDE])


@inline
def brake(seen: Array, count: int, wanted_x: float, wanted_y: float) -> tuple[float, float]:
    """The allowed velocity nearest to the wanted one. It is no faster, as standing is allowed."""
    vx, vy = wanted_x, wanted_y
    for slot in range(count):
        x, y, most = _limit(seen, slot)
        if vx * x + vy * y <= most:
            continue
        # The answer now lies on this limit's line: slide along it as far as earlier limits allow.
        scale = 1 / (x * x + y * y)
        foot_x, foot_y = x * most * scale, y * most * scale
        slide = (wanted_y * x - wanted_x * y) * scale
        for earlier in range(slot):
            other_x, other_y, other_most = _limit(seen, earlier)
            rate = other_y * x - other_x * y
            room = other_most - foot_x * other_x - foot_y * other_y
            if slide * rate > room + 1e-12:
                slide = room / rate
        vx, vy = foot_x - slide * y, foot_y + slide * x
    return vx, vy
