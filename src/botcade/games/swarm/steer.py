"""The learned steering rule for your own game: arrays in, velocities out."""

import math
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from botcade.core.bot import BotFile
from botcade.core.errors import InputError
from botcade.core.files import PathLike
from botcade.core.jit import allocating, template
from botcade.core.types import Array, Kernel
from botcade.games.swarm.avoidance import FEATURES, INPUTS, OUTPUTS, REACH, SteeringRule, steerer
from botcade.games.swarm.brake import braking_distance
from botcade.games.swarm.grid import find_neighbours, new_grid
from botcade.games.swarm.observations import see_neighbours
from botcade.games.swarm.ufos import FLYING, UFO

SHIPPED = Path(__file__).parent / "trained" / "traffic.json"
FARTHEST = 1e12  # diameters from the origin, and top speeds
NO_WALLS = (-math.inf, -math.inf, math.inf, math.inf)
_WIDTH = len(FEATURES)
_NAMES = ("positions", "velocities", "goals")


class _Scale(NamedTuple):
    touch: float
    stride: float
    left: float
    top: float
    right: float
    bottom: float


@template(allocating)
def _crowd_steerer(hidden: int) -> Kernel:
    steer = steerer(hidden)

    def steer_all(
        weights: Array,
        given: Any,
        walls: Any,
        diameter: float,
        speed: float,
        seconds: float,
        out: Array,
    ) -> int:
        """Fills `out` and returns -1, or else 3 * agent + array for the first bad number."""
        positions, velocities, goals = given
        units, count = (diameter, speed, diameter), len(out)
        left, top, right, bottom = np.inf, np.inf, -np.inf, -np.inf
        for index in range(count):
            for array in range(3):
                if (
                    not abs(given[array][index, 0]) + abs(given[array][index, 1])
                    <= FARTHEST * units[array]
                ):
                    return 3 * index + array
            left, right = min(left, positions[index, 0]), max(right, positions[index, 0])
            top, bottom = min(top, positions[index, 1]), max(bottom, positions[index, 1])

        ufos, shrink = np.empty(count, UFO), 1 / diameter
        for index in range(count):
            ufo = ufos[index]
            ufo["x"] = ufo["last_x"] = (positions[index, 0] - left) * shrink
            ufo["y"] = ufo["last_y"] = (positions[index, 1] - top) * shrink
            ufo["goal_x"] = (goals[index, 0] - left) * shrink
            ufo["goal_y"] = (goals[index, 1] - top) * shrink
            ufo["vx"], ufo["vy"] = velocities[index, 0] / speed, velocities[index, 1] / speed
            ufo["status"] = FLYING
        scale = _Scale(
            1.0, speed * seconds * shrink, (walls[0] - left) * shrink, (walls[1] - top) * shrink,
            (walls[2] - left) * shrink, (walls[3] - top) * shrink,
        )  # fmt: skip
        sight = max(REACH, braking_distance(scale.stride))
        grid = new_grid(count, (right - left) * shrink, (bottom - top) * shrink, sight)
        find_neighbours(ufos, grid, sight, 1.0)

        obs = np.empty(_WIDTH)
        for index in range(count):
            see_neighbours(scale, ufos, index, obs)
            steer(weights, obs, out[index])
        return -1

    return steer_all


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
        self._walls = _walls(bounds)
        saved = BotFile.load(bot)
        if saved.kind != SteeringRule.kind:
            raise InputError(f"{bot}: is not a steering rule; train one with --rules traffic")
        self._weights = SteeringRule.load(saved, str(bot)).params[0]
        self._steer_all = _crowd_steerer((len(self._weights) - OUTPUTS) // (INPUTS + 1 + OUTPUTS))

    def steer(self, positions: Any, velocities: Any, goals: Any, seconds: float) -> Array:
        """The velocities[agent, 2] to move at for the next `seconds`; pass them back next time.

        Agents that start apart and move by just these do not touch, as long as a step is at most a
        third of the radius. Those that overlap move apart, and each stops at its goal.
        """
        positions = _pairs("positions", positions, None)
        count = len(positions)
        given = positions, _pairs("velocities", velocities, count), _pairs("goals", goals, count)
        out = np.zeros((count, 2))
        # A game's clock often gives 0 for its first frame.
        seconds = _positive("seconds", seconds or 1e-9)
        if count:
            diameter = 2 * self.radius
            fault = self._steer_all(
                self._weights, given, self._walls, diameter, self.speed, seconds, out
            )
            if fault >= 0:
                agent, array = divmod(fault, 3)
                value = given[array][agent].tolist()
                cause = "too large" if all(map(math.isfinite, value)) else "NaN or infinite"
                raise InputError(f"{_NAMES[array]}[{agent}] is {value}, which is {cause}")
        return out * self.speed
