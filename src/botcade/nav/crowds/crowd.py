"""`Crowd`: the Python face of the units, which checks all that it is given."""

import math
from numbers import Real
from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.files import PathLike
from botcade.core.types import Array
from botcade.nav.checks import numeric
from botcade.nav.clearance import MAX_RADIUS
from botcade.nav.crowds import oncoming
from botcade.nav.crowds.bins import Bins, new_bins
from botcade.nav.crowds.guides import Guide, sizes_of
from botcade.nav.crowds.motion import MAX_STRIDE, mover
from botcade.nav.crowds.rule import SHIPPED, Rule, read_rule
from botcade.nav.crowds.senses import Senses, Surroundings, new_senses
from botcade.nav.crowds.units import GROUP, UNIT, give_goals, group_by_goal
from botcade.nav.grid import Grid
from botcade.nav.points import checked_amounts, checked_points

MAX_UNITS = 10_000_000
MAX_SPLIT = 100_000  # steps into which one call is split
LEAST, MOST = 1e-4, 1e6  # radius, speed and acceleration


class Crowd:
    """Round units that walk to their goals over a `grid`, or in the open if that is None.

    Positions are floats in the order that indexes the grid: cell (i, j) covers [i, i+1) x [j, j+1).
    `radius`, `speed` (a second) and `acceleration` are one number, or one for each unit. Units
    never enter a wall or each other, and follow `grid.edit`. `rule` is a steering rule of your own.
    """

    def __init__(
        self,
        grid: Grid | None,
        positions: Any = (),
        radius: Any = 0.4,
        speed: Any = 2.0,
        acceleration: Any = math.inf,
        *,
        rule: PathLike | Rule = SHIPPED,
    ) -> None:
        if grid is not None and not isinstance(grid, Grid):
            raise InputError(f"grid must be a nav.Grid, or None for open ground, not {grid!r:.40}")
        self.grid, self._rule = grid, rule if isinstance(rule, Rule) else read_rule(rule)
        walls = grid.clearance.walls if grid else np.empty((0, 0), bool)
        self._world = Surroundings(walls, np.empty((0, 2)))
        self._units = np.zeros(0, UNIT)
        self._guides: dict[int, Guide] = {}
        self._scratch: tuple[Bins, Senses, Array] | None = None  # None once the bodies have changed
        self._grouped = False  # since the goals last changed
        self._longest_step, self._usual_speed, self._usual_diameter = math.inf, 0.0, 0.0
        self._flows, self._since_warning = oncoming.new_flows(0), math.inf
        given = {"radius": radius, "speed": speed, "acceleration": acceleration}
        self._usual = {"acceleration": math.inf}
        self._usual |= {
            name: value for name, value in given.items() if numeric(name, value).ndim == 0
        }
        self.add(positions, **given)

    def __len__(self) -> int:
        return len(self._units)

    @property
    def positions(self) -> Array:
        """A copy, as [unit, axis]; so are the others. To move a unit by hand, use `place`."""
        return self._units["position"].copy()

    @property
    def velocities(self) -> Array:
        return self._units["velocity"].copy()

    @property
    def goals(self) -> Array:
        return self._units["goal"].copy()

    @property
    def radii(self) -> Array:
        return self._units["radius"].copy()

    @property
    def arrived(self) -> Array:
        """A mask of the idle units: at their goals, or as near as walls and their group allow."""
        return self._units["arrived"].copy()

    @property
    def cut_off(self) -> Array:
        """A mask of the units that have found no way to their goals, and go as near as they can."""
        return self._units["cut_off"].copy()

    def add(
        self, positions: Any, radius: Any = None, speed: Any = None, acceleration: Any = None
    ) -> Array:
        """Add idle units, and return their numbers. What is left out is as the crowd was made."""
        points = self._checked_positions(positions, None)
        if len(self) + len(points) > MAX_UNITS:
            raise InputError(f"a crowd may have {MAX_UNITS:,} units at most")
        added = np.zeros(len(points), UNIT)
        for name, value in {"radius": radius, "speed": speed, "acceleration": acceleration}.items():
            if value is None and name not in self._usual:
                raise InputError(f"give a {name}, as the crowd was made with one for each unit")
            added[name] = self._checked(
                name, self._usual[name] if value is None else value, len(added)
            )
        added["size"] = sizes_of(added["radius"]) if self.grid else 0
        added["position"] = points
        self._units = np.concatenate([self._units, added], dtype=UNIT)
        numbers = np.arange(len(self) - len(added), len(self))
        self._scratch = None
        self.stop(numbers)
        return numbers

    def remove(self, units: Any) -> None:
        """Take out one unit, a list of them or a mask. Later units close up, in order."""
        if units is None:
            raise InputError("say which units to remove")
        chosen = self._chosen(units)
        if len(chosen):
            self._units = np.delete(self._units, chosen)
            self._scratch, self._grouped = None, False

    def send(self, goals: Any, units: Any = None) -> None:
        """Send all units, or some, to one point or to one each. A repeated order is ignored."""
        chosen = self._chosen(units)
        self._order(chosen, checked_points("goals", goals, len(chosen)), sent=True, again=False)

    def stop(self, units: Any = None) -> None:
        """Make units idle where they stand."""
        chosen = self._chosen(units)
        self._order(chosen, self._units["position"][chosen], sent=False)

    def place(self, positions: Any, units: Any = None) -> None:
        """Put units somewhere else at once. Those that were sent somewhere go on from there."""
        chosen, own = self._chosen(units), self._units
        own["position"][chosen] = self._checked_positions(positions, len(chosen))
        own["velocity"][chosen] = 0
        sent = chosen[own["sent"][chosen]]
        self.stop(chosen[~own["sent"][chosen]])
        self._order(sent, own["goal"][sent], sent=True)

    def set_speed(self, speed: Any, units: Any = None) -> None:
        """Change the top speed of all units, or of some."""
        chosen = self._chosen(units)
        self._units["speed"][chosen] = self._checked("speed", speed, len(chosen))
        self._scratch = None

    def step(self, seconds: float) -> None:
        """Move on by this much time. A long step is split, so that nothing passes through."""
        if not (isinstance(seconds, Real) and 0 <= seconds < math.inf):
            raise InputError(f"seconds must be a number, 0 or more, not {seconds!r:.40}")
        units = self._units
        if seconds < 1e-12 or not len(units):
            return
        scratch = self._scratch or self._measure()
        if not self._grouped:
            self._regroup()
        parts = math.ceil(seconds / self._longest_step)
        if parts > MAX_SPLIT:
            raise InputError(
                f"a step of {seconds:g} s is past the limit for these radii and speeds, "
                f"{MAX_SPLIT * self._longest_step:g} s; is it in seconds?"
            )
        move, part = mover(self._rule.hidden), float(seconds / parts)
        for _ in range(parts):
            for guide in self._guides.values():
                guide.lead(units, part * self._usual_speed)
            self._since_warning += part * self._usual_speed / self._usual_diameter
            if self._since_warning > oncoming.PERIOD:
                oncoming.warn(units, self._flows, self._usual_diameter)
                self._since_warning = 0.0
            move(self._rule.weights, units, self._world, *scratch, part)

    def _order(self, chosen: Array, goals: Array, sent: bool, again: bool = True) -> None:
        self._grouped &= not give_goals(self._units, chosen, goals, sent, again)

    def _measure(self) -> tuple[Bins, Senses, Array]:
        """Catch up with the units' number, sizes and speeds."""
        units = self._units
        self._longest_step = 2.0001 * MAX_STRIDE * float((units["radius"] / units["speed"]).min())
        self._usual_speed = float(units["speed"].mean())
        self._usual_diameter = 2 * float(units["radius"].mean())
        self._flows = oncoming.new_flows(len(units))
        if self.grid:
            self._guides = {
                size: self._guides.get(size) or Guide(self.grid, size)
                for size in np.unique(units["size"]).tolist()
            }
        senses = new_senses(units, self.grid is not None)
        self._scratch = new_bins(units), senses, np.empty(len(units), GROUP)
        return self._scratch

    def _regroup(self) -> None:
        """Catch up with the units' goals."""
        group_by_goal(self._units, np.empty(3 * len(self), np.int32))
        for guide in self._guides.values():
            guide.share_fields(self._units)
        self._grouped = True

    def _checked(self, name: str, values: Any, count: int) -> Array:
        most = {"radius": MAX_RADIUS if self.grid else MOST, "speed": MOST}.get(name, math.inf)
        return checked_amounts(name, values, count, LEAST, most)

    def _checked_positions(self, positions: Any, count: int | None) -> Array:
        inside = self.grid.shape if self.grid else None
        return checked_points("positions", positions, count, inside=inside)

    def _chosen(self, units: Any) -> Array:
        """The numbers of the units that a caller means."""
        everyone = np.arange(len(self))
        if units is None or isinstance(units, slice):
            return everyone[units or slice(None)]
        array = numeric("units", sorted(units) if isinstance(units, set | frozenset) else units)
        if array.dtype == bool and array.shape == everyone.shape:
            return everyone[array]
        if array.ndim > 1 or (array.size and array.dtype.kind not in "iu"):
            raise InputError(
                f"units must be whole numbers, or a mask with one value for each of the "
                f"{len(self)} units, not {array.dtype} of shape {array.shape}"
            )
        if (unknown := (array < -len(self)) | (array >= len(self))).any():
            raise InputError(f"there is no unit {array[unknown].flat[0]} in a crowd of {len(self)}")
        return everyone[array.astype(np.int64).ravel()]
