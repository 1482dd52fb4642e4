"""A unit's record. A crowd is an array of them. Lengths and speeds are in the user's own units."""

import numpy as np

from botcade.core.jit import inline, kernel
from botcade.core.types import Array, Record
from botcade.nav.graph import NOWHERE

CORNERS = 6  # of its own path, that a unit keeps at a time
LAUNCH = 1.0  # diameters
# How far a unit's way can be trusted.
CURRENT, OUTDATED, UNPLANNED = range(3)  # outdated by an edit to the grid

UNIT = np.dtype(
    [
        ("position", np.float64, (2,)),
        ("velocity", np.float64, (2,)),
        ("goal", np.float64, (2,)),  # as ordered
        ("target", np.float64, (2,)),  # as near to the goal as its body can get
        ("aim", np.float64, (2,)),  # the next corner of its way, and in the end its target
        ("beyond", np.float64, (2,)),  # the corner after that
        *((name, np.float64) for name in ("radius", "speed", "acceleration")),
        ("intent", np.float32, (2,)),  # the velocity that it would like, in top speeds
        ("wariness", np.float32),  # of a stream that is coming the other way, from 0 to 1
        # These are times, in diameters' travel at top speed.
        ("delay", np.float32),  # for which it has made no headway
        ("waited", np.float32),  # held up by its own group or, once arrived, left in peace
        ("stalled", np.float32),  # for which it and all round it have been out of patience
        ("wedged", np.float32),  # for which it has been idle, and pushed without moving
        ("launch", np.float32),  # left, in which it sets off from rest together with its company
        ("slack", np.float32),  # how far it may be pushed from its target, and not walk back
        ("rank", np.int32),  # the lower has the right of way; see `manners`
        ("group", np.int32),  # the first of the units with this goal
        ("cell", np.int32),  # the one for which `aim` was chosen
        ("field", np.int32),  # the one that it follows, or NOWHERE if it has a path of its own
        ("size", np.int16),  # its radius in quarter cells, rounded up, which chooses its grid
        ("tier", np.uint8),  # of `bins`
        ("plan", np.uint8),
        ("returns", np.uint8),  # to its place, since a unit on other business last moved it
        ("corners_left", np.uint8),
        *((name, np.bool_) for name in ("arrived", "sent", "cut_off", "in_wall")),
        ("last_leg", np.bool_),  # whether its aim is its target
        ("whole_path", np.bool_),  # whether `corners` reach to the end of its path
        ("corners", np.int32, (CORNERS,)),
    ],
    align=True,
)
# The sums of the squared radii of a group's units, and of those that have arrived.
GROUP = np.dtype([("area", np.float64), ("settled_area", np.float64)])
_SCATTER = np.uint64(0x9E3779B97F4A7C15)


@inline
def give_goal(unit: Record, x: float, y: float, sent: bool) -> None:
    """Begin afresh. A unit that is not `sent` is idle, and its goal is where it stands."""
    unit["goal"][0] = unit["target"][0] = unit["aim"][0] = unit["beyond"][0] = x
    unit["goal"][1] = unit["target"][1] = unit["aim"][1] = unit["beyond"][1] = y
    if unit["arrived"]:
        unit["launch"] = LAUNCH
    unit["sent"], unit["arrived"], unit["last_leg"], unit["cut_off"] = sent, not sent, True, False
    unit["slack"], unit["waited"], unit["wedged"], unit["returns"] = unit["radius"], 0, 0, 0
    unit["plan"], unit["cell"], unit["field"] = UNPLANNED, NOWHERE, NOWHERE


@kernel
def give_goals(units: Array, chosen: Array, goals: Array, sent: bool, again: bool) -> bool:
    """Whether any were given. An order that a unit already has is skipped, unless `again`."""
    given = False
    for at in range(len(chosen)):
        unit, x, y = units[chosen[at]], goals[at, 0], goals[at, 1]
        if again or not (unit["sent"] and unit["goal"][0] == x and unit["goal"][1] == y):
            give_goal(unit, x, y, sent)
            given = True
    return given


@kernel
def group_by_goal(units: Array, table: Array) -> None:
    """Set each unit's `group`. `table` is room for a hash table, longer than the crowd."""
    table[:] = NOWHERE
    for index in range(len(units)):
        x, y = units[index]["goal"][0] + 0.0, units[index]["goal"][1] + 0.0  # -0 becomes 0
        bits = np.float64(x).view(np.uint64)
        bits = (bits ^ bits >> np.uint64(32)) * _SCATTER + np.float64(y).view(np.uint64)
        bits = (bits ^ bits >> np.uint64(32)) * _SCATTER >> np.uint64(32)
        slot = np.int64(bits) * len(table) >> 32
        while table[slot] != NOWHERE:
            first = units[table[slot]]["goal"]
            if first[0] == x and first[1] == y:
                break
            slot = (slot + 1) % len(table)
        if table[slot] == NOWHERE:
            table[slot] = index
        units[index]["group"] = table[slot]


@inline
def measure_groups(units: Array, groups: Array) -> None:
    for index in range(len(units)):
        unit = units[index]
        groups[index]["area"] = groups[index]["settled_area"] = 0.0
        groups[unit["group"]]["area"] += unit["radius"] ** 2
        groups[unit["group"]]["settled_area"] += unit["arrived"] * unit["radius"] ** 2
