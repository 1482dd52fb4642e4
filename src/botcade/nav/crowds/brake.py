"""The brake: in a step, two neighbours together close no more than the gap between them.

If all obey it nobody ever touches, as each stays in its own buffered Voronoi cell (Zhou, Wang,
Bandyopadhyay and Schwager, 2017). Alone it jams a crowd; keeping one moving is the network's job.
"""

from typing import Any

from botcade.core.jit import inline, template
from botcade.core.types import Kernel

KEPT_APART = 1.02  # diameters


@inline
def allowance(trust: float, closing: float, own: float, its: float) -> float:
    """A unit's part of the speed, `closing`, that would use up its gap to a neighbour in one step.

    `own` and `its` are their last speeds along the line to that neighbour. Each has half, but the
    one behind takes some from the one ahead. Both work out the same split, and either may stand.
    """
    half = 0.5 * max(closing, 0.0)
    return half + trust * min(max(0.5 * (own + its), -half), half)


@template(inline)
def braker(limit_at: Kernel) -> Kernel:
    """`limit_at(limits, slot)` is (x, y, most): the most that a velocity may have along (x, y)."""

    def brake(limits: Any, count: int, wanted_x: float, wanted_y: float) -> tuple[float, float]:
        """The allowed velocity nearest to the wanted one: no faster, as standing is allowed."""
        vx, vy = wanted_x, wanted_y
        for slot in range(count):
            x, y, most = limit_at(limits, slot)
            if vx * x + vy * y <= most:
                continue
            # The answer now lies on this limit's line: slide along it as far as earlier ones allow.
            foot_x, foot_y, slide = x * most, y * most, wanted_y * x - wanted_x * y
            for earlier in range(slot):
                other_x, other_y, other_most = limit_at(limits, earlier)
                rate = other_y * x - other_x * y
                room = other_most - foot_x * other_x - foot_y * other_y
                if slide * rate > room + 1e-12 and abs(rate) > 1e-6:
                    slide = room / rate
            vx, vy = foot_x - slide * y, foot_y + slide * x
        return vx, vy

    return brake
