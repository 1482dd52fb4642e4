"""The course on which the steering rule trains: small random scenes, side by side on one map."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from botcade import nav
from botcade.core.types import Array
from botcade.nav.crowds.rule import Rule
from botcade.nav.crowds.settling import PACKING

LENGTH, WIDTH = 48, 28  # of a scene, in cells
STEPS, SECONDS = 420, 1 / 20
# A scene's cost is the logarithm of the time that its units take, plus a price on their turning.
TURNING_PRICE = 0.1  # for all of the scene's allowance
EXCESS_PRICE = 2.0  # for the square of the share by which that is exceeded
REVERSAL = 15.0  # radians, that a turn of over a right angle in one step counts for besides
MOVING = 0.1  # of the top speed; a slower unit turns for nothing


class Scene(NamedTuple):
    walkable: Array
    positions: Array
    goals: Array
    radii: Array
    speeds: Array


def _ground() -> Array:
    return np.pad(np.ones((LENGTH - 2, WIDTH - 2), bool), 1)


def _block(
    draws: np.random.Generator, x: float, y: float, rows: int, columns: int, pitch: float
) -> Array:
    """A squad whose middle is at (x, y)."""
    places = (
        np.mgrid[:rows, :columns].reshape(2, -1).T - (rows / 2 - 0.5, columns / 2 - 0.5)
    ) * pitch
    return np.asarray(places + np.array([x, y]) + draws.uniform(-0.05, 0.05, places.shape))


def _peopled(
    draws: np.random.Generator, walkable: Array, positions: Array, goals: Array, mixed: bool
) -> Scene:
    """Give the units one size and speed, or make a quarter of them large and slow."""
    large = draws.random(len(positions)) < 0.25
    radii = np.where(large, 0.5, 0.3) if mixed else np.full(len(large), 0.4)
    speeds = np.where(large, 1.35, 2.0) if mixed else np.full(len(large), draws.uniform(2, 2.6))
    return Scene(walkable, positions, np.broadcast_to(goals, positions.shape), radii, speeds)


def _two_ways(draws: np.random.Generator, walkable: Array, squad: Array, mixed: bool) -> Scene:
    """A squad and its mirror image change ends."""
    positions = np.vstack([squad, (LENGTH, WIDTH) - squad])
    reach = LENGTH / 2 - squad[:, 0].mean() + 2
    ends = [(LENGTH / 2 + reach, WIDTH / 2 + 0.5), (LENGTH / 2 - reach, WIDTH / 2 + 0.5)]
    return _peopled(draws, walkable, positions, np.repeat(ends, len(squad), axis=0), mixed)


def door(draws: np.random.Generator) -> Scene:
    walkable = _ground()
    walkable[20] = False
    walkable[20, 13:15] = True
    squad = _block(draws, 15, 14 + draws.uniform(-2, 2), 7, 9, 1.2)
    return _peopled(draws, walkable, squad, np.array([31.5, 14.5]), False)


def gate(draws: np.random.Generator) -> Scene:
    """A mixed army goes through a wider gap, and round a wall behind it."""
    walkable = _ground()
    walkable[18] = False
    walkable[18, 12 : 16 + draws.integers(2)] = True
    walkable[23 + draws.integers(3), 10:18] = False
    squad = _block(draws, 12.5, 14, 8, 12, 1.2)
    return _peopled(draws, walkable, squad, np.array([36.5, 14.5]), True)


def passage(draws: np.random.Generator) -> Scene:
    walkable, half = _ground(), draws.integers(4, 7)
    walkable[24 - half : 24 + half] = False
    walkable[24 - half : 24 + half, 12:16] = True
    return _two_ways(draws, walkable, _block(draws, 20.5 - half, 14, 5, 8, 1.2), False)


def corner(draws: np.random.Generator) -> Scene:
    """Two mixed armies meet in a gap, with a wall to go round on one side."""
    walkable, half = _ground(), draws.integers(1, 4)
    walkable[24 - half : 24 + half] = False
    walkable[24 - half : 24 + half, 12 : 16 + draws.integers(3)] = True
    walkable[29 + half, 11:17] = False
    squad = _block(draws, 12.4 - half, 14, 5, 9, 1.2) + np.array([2, 0])
    return _two_ways(draws, walkable, squad, True)


def crossing(draws: np.random.Generator) -> Scene:
    """Four squads cross among pillars."""
    walkable = _ground()
    for x, y in ((18, 8), (18, 16), (26, 8), (26, 16)):
        walkable[x : x + 4, y : y + 4] = False
    corners = np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)]) * (9.5, 9)
    positions = np.vstack([_block(draws, 24 + x, 14 + y, 3, 4, 1.6) for x, y in corners])
    goals = np.repeat((24, 14) - corners, 12, axis=0)
    return _peopled(draws, walkable, positions, goals, False)


def ring(draws: np.random.Generator) -> Scene:
    angles = np.linspace(0, 2 * math.pi, draws.integers(50, 70), endpoint=False)
    offsets = 12 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    offsets += draws.uniform(-0.05, 0.05, offsets.shape)
    middle = np.array([24, 14])
    return _peopled(draws, _ground(), middle + offsets, middle - offsets, False)


# Each with its allowance of turning, in radians for a diameter's travel at top speed. Small, fast
# units cover more of those in a second.
SCENES: dict[Callable[[np.random.Generator], Scene], float] = {
    door: 0.33, gate: 0.19, passage: 0.3, corner: 0.2, crossing: 0.27, ring: 0.2,
}  # fmt: skip


class Course:
    """One draw of each scene."""

    def __init__(self, seed: int) -> None:
        draws = np.random.default_rng(seed)
        scenes = [make(draws) for make in SCENES]
        self._scene = np.repeat(np.arange(len(scenes)), [len(each.radii) for each in scenes])
        self._all = Scene(*map(np.concatenate, zip(*scenes, strict=True)))
        for points in (self._all.positions, self._all.goals):
            points[:, 0] += LENGTH * self._scene
        self._allowances = np.array(list(SCENES.values()))
        self._grid = nav.Grid(self._all.walkable, landmarks=0)
        _, group = np.unique(self._all.goals, axis=0, return_inverse=True)
        area = np.bincount(group, self._all.radii**2)[group]
        self._near_enough = np.sqrt(area / PACKING) + 2 * self._all.radii

    def measure(self, rule: Rule) -> dict[str, Array]:
        """For each scene: its units' mean `seconds`, and their `turning` over the allowance."""
        _, positions, goals, radii, speeds = self._all
        crowd = nav.Crowd(self._grid, positions, radii, speeds, rule=rule)
        crowd.send(goals)
        tracks = np.empty((STEPS, len(crowd), 2), np.float32)
        for step in range(STEPS):
            crowd.step(SECONDS)
            tracks[step] = crowd.positions - goals
        offsets = tracks.view(np.complex64)[..., 0]
        left = np.abs(offsets) - self._near_enough.astype(np.float32)
        under_way = np.logical_and.accumulate(left > 0)
        members = np.bincount(self._scene)
        # Those still under way are taken to be in a queue, which clears at the rate so far.
        queue = np.bincount(self._scene, under_way[-1]) / members
        wait = (0.5 * STEPS * SECONDS * queue / (1.1 - queue))[self._scene] + left[-1] / speeds
        seconds = under_way.sum(axis=0) * SECONDS + under_way[-1] * wait

        moves = np.diff(offsets, axis=0)
        moving = (np.abs(moves) > (MOVING * SECONDS * speeds).astype(np.float32)) & under_way[1:]
        moving = moving[1:] & moving[:-1]
        turns = np.abs(np.angle(moves[1:] * moves[:-1].conj())) * moving
        travel = np.bincount(self._scene, moving.sum(axis=0) * SECONDS * speeds / (2 * radii)) + 1
        turns += np.float32(REVERSAL) * (turns > math.pi / 2)
        return {
            "seconds": np.bincount(self._scene, seconds) / members,
            "turning": np.bincount(self._scene, turns.sum(axis=0)) / travel / self._allowances,
        }


def cost(measured: dict[str, Array]) -> float:
    turning = measured["turning"]
    prices = TURNING_PRICE * turning + EXCESS_PRICE * np.maximum(turning - 1, 0) ** 2
    return float((np.log(measured["seconds"]) + prices).sum())
