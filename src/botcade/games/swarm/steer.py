"""The steering rule for a game that keeps its own positions: arrays in, velocities out."""

import math
from numbers import Real
from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.files import PathLike
from botcade.core.jit import kernel
from botcade.core.types import Array
from botcade.nav.crowds.crowd import Crowd
from botcade.nav.crowds.rule import SHIPPED, Rule, read_rule
from botcade.nav.crowds.units import give_goal

FARTHEST = 1e12  # diameters from the origin, and top speeds
NO_WALLS = (-math.inf, -math.inf, math.inf, math.inf)
_NAMES = ("positions", "velocities", "goals")


@kernel
def _take_over(units: Array, given: Any, diameter: float, speed: float) -> tuple[int, bool]:
    """Copy in the caller's agents, in diameters and top speeds.

    Returns -1, or else 3 * agent + array for the first bad number; and whether any goal is new.
    """
    positions, velocities, goals = given
    scales, changed = (1 / diameter, 1 / speed, 1 / diameter), False
    for index in range(len(units)):
        for array in range(3):
            size = abs(given[array][index, 0]) + abs(given[array][index, 1])
            if not size * scales[array] <= FARTHEST:
                return 3 * index + array, True
        unit, jump = units[index], 0.0
        for axis in range(2):
            jump += abs(positions[index, axis] * scales[0] - unit["position"][axis])
            unit["position"][axis] = positions[index, axis] * scales[0]
            unit["velocity"][axis] = velocities[index, axis] * scales[1]
        x, y = goals[index, 0] * scales[2], goals[index, 1] * scales[2]
        if jump > 1 or not (unit["sent"] and unit["goal"][0] == x and unit["goal"][1] == y):
            give_goal(unit, x, y, True)
            changed = True
    return -1, changed


class _Mirror(Crowd):
    """A crowd of agents 1 wide and 1 fast, which is put where the caller's are before each step."""

    def __init__(self, rule: Rule, bounds: Array) -> None:
        super().__init__(None, radius=0.5, speed=1, rule=rule)
        self._world = self._world._replace(bounds=bounds)

    def steer(
        self, given: tuple[Array, ...], diameter: float, speed: float, seconds: float
    ) -> Array:
        if (missing := len(given[0]) - len(self)) > 0:
            self.add(np.zeros((missing, 2)))
        elif missing:
            self.remove(slice(missing, None))
        fault, changed = _take_over(self._units, given, diameter, speed)
        self._grouped &= not changed
        if fault >= 0:
            agent, array = divmod(fault, 3)
            value = given[array][agent].tolist()
            cause = "too large" if all(map(math.isfinite, value)) else "NaN or infinite"
            raise InputError(f"{_NAMES[array]}[{agent}] is {value}, which is {cause}")
        self.step(stride := seconds * speed / diameter)
        if stride <= self._longest_step:
            return np.asarray(self._units["velocity"] * speed)
        return np.asarray((self._units["position"] * diameter - given[0]) / seconds)


def _positive(name: str, value: Any) -> float:
    if not (isinstance(value, Real) and 1e-100 < float(value) < 1e100):
        raise InputError(f"{name} must be a number above 0, not {value!r:.40}")
    return float(value)


def _pairs(name: str, values: Any, count: int | None) -> Array:
    try:
        pairs = np.array(values, np.float64, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{name} must be an (x, y) of numbers for each agent") from None
    if pairs.size == 0:
        pairs = pairs.reshape(0, 2)
    if pairs.shape[1:] != (2,) or count not in (None, len(pairs)):
        raise InputError(f"{name} must have shape ({count or 'agents'}, 2), not {pairs.shape}")
    return pairs


def _walls(bounds: Any) -> tuple[float, ...]:
    try:
        left, top, right, bottom = map(float, NO_WALLS if bounds is None else bounds)
        if left < right and top < bottom:
            return left, top, right, bottom
    except (TypeError, ValueError):
        pass
    raise InputError(f"bounds must be (left, top, right, bottom), not {bounds!r:.60}")


class Steering:
    """Steers round agents of one `radius` and top `speed`, in any units, to their goals.

    `bounds` is the (left, top, right, bottom) within which their centres must stay, if any.
    `bot` is a file from `botcade train swarm --rules traffic`; by default, the one we ship.
    """

    def __init__(
        self, radius: float, speed: float, bounds: Any = None, bot: PathLike = SHIPPED
    ) -> None:
        self.radius, self.speed = _positive("radius", radius), _positive("speed", speed)
        corners = np.reshape(_walls(bounds), (2, 2)) / (2 * self.radius)
        self._crowd = _Mirror(read_rule(bot), corners[:0] if bounds is None else corners)

    def steer(self, positions: Any, velocities: Any, goals: Any, seconds: float) -> Array:
        """The velocities[agent, 2] to move at for the next `seconds`; pass them back next time.

        Agents that start apart and move by just these do not touch, as long as a step is at most a
        third of the radius. Those that overlap move apart. Each stops at its goal, or beside those
        who share it, and then gives way. Who has stopped is remembered by their place in the
        arrays, so use one `Steering` for each crowd.
        """
        positions = _pairs("positions", positions, None)
        count = len(positions)
        given = positions, _pairs("velocities", velocities, count), _pairs("goals", goals, count)
        # A game's clock often gives 0 for its first frame.
        seconds = _positive("seconds", seconds) if seconds else 0.0
        return self._crowd.steer(given, 2 * self.radius, self.speed, seconds)
