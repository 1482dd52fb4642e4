"""The scenes of crowds.py. Lengths are in cells, and each scene is a function of a generator."""

from dataclasses import dataclass, field

import numpy as np


@dataclass
class Scene:
    walkable: np.ndarray | None
    starts: np.ndarray
    goals: np.ndarray
    near: float  # to its goal, for a unit to count as there
    seconds: float
    radii: np.ndarray | float = 0.4
    speeds: np.ndarray | float = 2.0
    frame: float = 1 / 30
    exits: bool = False  # whether those who are there leave the scene
    building: list = field(default_factory=list)  # (second, cell): built once nobody is near


def yard(length, width):
    return np.pad(np.ones((length - 2, width - 2), bool), 1)


def ranks(first, shape, pitch):
    return np.indices(shape).reshape(2, -1).T * pitch + first


def _battlefield(starts, goals, near):
    """A door and a corridor, with a wall going up behind each. A quarter are large and slow."""
    ground = yard(96, 48)
    ground[28, :22] = ground[28, 26:] = ground[40:56, :21] = ground[40:56, 27:] = False
    cells = [(x, y) for x in (34, 62) for y in range(19, 29)]
    large = np.arange(len(starts)) % 4 == 0
    building = [(2 + turn / 4, cell) for turn, cell in enumerate(cells)]
    return Scene(
        ground, starts, goals, near, 120, 0.3 + 0.2 * large, 3.0 - large, building=building
    )


def rts1(draws):
    return _battlefield(ranks((3, 11), (15, 20), 1.4), np.full((300, 2), (80.5, 24.5)), 12)


def rts2(draws):
    army = ranks((3, 14), (10, 15), 1.4)
    goals = np.repeat([(84.5, 24.5), (11.5, 24.5)], 150, axis=0)
    return _battlefield(np.vstack([army, (96, 48) - army]), goals, 9)


def door(draws):
    ground = yard(40, 24)
    ground[20, :11] = ground[20, 13:] = False
    goals = np.full((100, 2), (34.5, 12.5))
    return Scene(ground, ranks((4, 6.6), (10, 10), 1.2), goals, 2, 90, exits=True)


def corridor(draws):
    ground, army = yard(60, 24), ranks((8, 6.6), (5, 10), 1.2)
    ground[20:40, :10] = ground[20:40, 14:] = False
    goals = np.repeat([(56.5, 12.5), (3.5, 12.5)], 50, axis=0)
    return Scene(ground, np.vstack([army, (60, 24) - army]), goals, 2, 120, exits=True)


def blocks(draws):
    """RVO2's example of that name, at a fifth of its size."""
    ground, corners = yard(48, 48), np.array([(1, 1), (-1, 1), (1, -1), (-1, -1)])
    pillars = np.r_[16:22, 26:32]
    ground[np.ix_(pillars, pillars)] = False
    starts = np.vstack([24 + corner * ranks((11, 11), (5, 5), 2.0) for corner in corners])
    return Scene(ground, starts, np.repeat(24.5 - 15 * corners, 25, axis=0), 4, 90)


def circle(draws):
    """RVO2's example of that name."""
    ring = 200 * np.exp(2j * np.pi * np.arange(250) / 250)
    starts = np.stack([ring.real, ring.imag], axis=1)
    return Scene(None, starts, -starts, 1.5, 900, radii=1.5, frame=0.25)


def town(draws):
    """Streets three wide, in which 160 units each go to a place of their own."""
    ground = yard(41, 41) & ((np.arange(41) - 1) % 9 < 3)
    ground |= ground.T
    places = np.argwhere(ground)
    places = places[(places.sum(axis=1) % 2 == 0)] + 0.5
    starts, goals = (draws.permutation(places)[:160] for _ in range(2))
    return Scene(
        ground, starts, goals, 1, 120, draws.uniform(0.25, 0.4, 160), draws.uniform(1.5, 2.5, 160)
    )


def offices(draws):
    """Eight rooms empty through doors one wide into a hall, and out at its end."""
    ground = yard(52, 25)
    ground[:41, 10] = ground[:41, 14] = ground[10:41:10, :10] = ground[10:41:10, 15:] = False
    ground[5:40:10, 10] = ground[5:40:10, 14] = True
    starts = np.vstack([ranks((x, y), (4, 4), 1.8) for x in range(3, 40, 10) for y in (2.5, 17)])
    return Scene(ground, starts, np.full((128, 2), (48.5, 12.5)), 2, 120, exits=True)


def bridges(draws):
    """Two armies of three sizes cross a river that has two bridges."""
    ground, army = yard(70, 44), ranks((6, 12), (8, 12), 1.8)
    ground[31:39] = False
    ground[31:39, 12:17] = ground[31:39, 30:34] = True
    sizes = draws.choice(3, 192, p=(0.6, 0.3, 0.1))
    radii, speeds = np.array([0.3, 0.45, 0.8])[sizes], np.array([2.6, 2, 1.6])[sizes]
    goals = np.repeat([(59.5, 22.5), (10.5, 22.5)], 96, axis=0)
    return Scene(ground, np.vstack([army, (70, 44) - army]), goals, 8, 150, radii, speeds)


def pillars(count, pitch):
    """For timing: two halves of a crowd make for opposite corners, through a field of pillars."""
    rows = int(1.06 * count**0.5)
    side = int(rows * pitch) + 4
    ground, posts = yard(side, side), np.flatnonzero(np.arange(side - 3) % 12 // 2 == 3)
    ground[np.ix_(posts, posts)] = False
    starts = ranks((2, 2), (rows, rows), pitch)
    clear = [
        ground[tuple((starts + corner).astype(int).T)]
        for corner in ranks((-0.4, -0.4), (2, 2), 0.8)
    ]
    starts = starts[np.all(clear, axis=0)][:count]
    return Scene(
        ground, starts, np.where(starts[:, :1] < side / 2, side - 2.5, 2.5).repeat(2, axis=1), 0, 6
    )


def drawn(make, seed):
    """A scene with its units jostled a little, and a radius and a speed for each."""
    draws = np.random.default_rng(seed)
    scene = make(draws)
    scene.starts = scene.starts + draws.uniform(-0.05, 0.05, scene.starts.shape)
    scene.radii, scene.speeds = (
        np.full(len(scene.starts), each) for each in (scene.radii, scene.speeds)
    )
    return scene
