"""Crowds among walls: `nav.Crowd` beside ORCA (pip install pyrvo), tuned for each scene."""

import itertools
import time

import crowd_scenes as scenes
import numpy as np
import pyrvo
import shapely
from scipy.spatial import KDTree

from botcade import nav

from harness import figure, main

SEEDS, TUNING_SEED = (0, 1, 2), 3
HORIZONS = (0.5, 2.0, 8.0)  # seconds
MOVING = 0.1  # of the top speed; a slower unit's turning is not counted
# Each scene, and the share of ORCA's time in which 90% should be there.
FAMILIAR = {
    scenes.rts1: 1, scenes.rts2: 0.7, scenes.door: 1,
    scenes.corridor: 0.7, scenes.blocks: 1, scenes.circle: 0.7,
}  # fmt: skip
UNSEEN = dict.fromkeys((scenes.town, scenes.offices, scenes.bridges))


class Ours:
    def __init__(self, scene, grid):
        self.scene, self.crowd = scene, nav.Crowd(grid, scene.starts, scene.radii, scene.speeds)
        self.crowd.send(scene.goals)
        self.seconds = 0.0

    def build(self, cell):
        pass

    def step(self, positions, present):
        start = time.perf_counter()
        self.crowd.step(self.scene.frame)
        self.seconds += time.perf_counter() - start
        return self.crowd.positions

    def remove(self, present, leaving):
        self.crowd.remove(leaving)


class Orca:
    """pyrvo among the same walls. Its units follow our fields: straight, or two cells ahead."""

    def __init__(self, scene, grid, horizon, straight):
        self.scene, self.grid, self.straight = scene, grid, straight
        self.world = world = pyrvo.RVOSimulator()
        self.noise, self.seconds, self.headings = np.random.default_rng(0), 0.0, None
        world.set_time_step(scene.frame)
        for start, radius, speed in zip(
            scene.starts.tolist(), scene.radii, scene.speeds, strict=True
        ):
            world.add_agent(tuple(start), 10 * scene.radii.max(), 10, horizon, 0.3, radius, speed)
        self.ends, self.end_of = np.unique(scene.goals.astype(int), axis=0, return_inverse=True)
        if grid:
            cells = np.argwhere(~scene.walkable)
            walls = shapely.union_all(shapely.box(*cells.T, *(cells + 1).T)).simplify(0)
            for ring in shapely.get_rings(shapely.get_parts(shapely.orient_polygons(walls))):
                world.add_obstacle(list(ring.coords)[:-1])
            world.process_obstacles()

    def build(self, cell):
        self.world.add_obstacle(
            [(cell[0] + x, cell[1] + y) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1))]
        )
        self.world.process_obstacles()
        self.headings = None

    def _aims(self):
        """[goal, row, column] -> a point to head for."""
        if self.headings is None:
            cells = self.grid.standing_cells()
            self.headings = np.zeros((len(self.ends), *self.grid.shape, 2))
            for aims, end in zip(self.headings, self.ends, strict=True):
                field = self.grid.field_to(end)
                if self.straight:
                    aims[tuple(cells.T)] = cells + 0.5 + 3 * field.directions(cells + 0.5)
                else:
                    aims[tuple(cells.T)] = field.routes(cells, 2)[:, 1:].mean(axis=1) + 0.5
        return self.headings

    def step(self, positions, present):
        scene, world = self.scene, self.world
        ways = scene.goals[present] - positions
        left = np.hypot(*ways.T)
        if self.grid:
            cells = positions.astype(int).clip(0, np.subtract(self.grid.shape, 1))
            aims = self._aims()[self.end_of[present], cells[:, 0], cells[:, 1]]
            ways = np.where(left[:, None] > 2, aims - positions, ways)
        paces = np.minimum(scene.speeds[present], 2 * left) / np.maximum(np.hypot(*ways.T), 1e-9)
        wanted = ways * paces[:, None] + self.noise.normal(0, 0.01, ways.shape)  # breaks ties
        for unit, velocity in zip(present.tolist(), wanted.tolist(), strict=True):
            world.set_agent_pref_velocity(unit, tuple(velocity))
        start = time.perf_counter()
        world.do_step()
        self.seconds += time.perf_counter() - start
        return np.array([world.get_agent_position(unit).to_tuple() for unit in present.tolist()])

    def remove(self, present, leaving):
        for unit in present[leaving].tolist():
            self.world.set_agent_position(unit, (1000 + 20 * unit, 1000))
            self.world.set_agent_pref_velocity(unit, (0, 0))


def deepest_overlap(scene, positions, radii):
    """With another unit or a wall, as a share of the distance that should be kept."""
    one, other = KDTree(positions).query_pairs(2 * radii.max(), output_type="ndarray").T
    apart = np.hypot(*(positions[one] - positions[other]).T) / (radii[one] + radii[other])
    if scene.walkable is not None:
        cells = positions.astype(int)[:, None] + scenes.ranks((-1, -1), (3, 3), 1)
        free = scene.walkable[tuple(cells.clip(0, np.subtract(scene.walkable.shape, 1)).T)]
        gaps = np.hypot(*(positions[:, None] - positions[:, None].clip(cells, cells + 1)).T)
        apart = np.append(apart, (gaps / radii)[~free])
    return 1 - apart.min(initial=1)


def play(make, seed, kind, *setting, rest=0, enough=1.0):
    """Until a share of the units is there, and then for `rest` seconds. Returns the measures."""
    scene = scenes.drawn(make, seed)
    grid = None if scene.walkable is None else nav.Grid(scene.walkable)
    side, positions, count = kind(scene, grid, *setting), scene.starts, len(scene.starts)
    present, there_at, before = np.arange(count), np.full(count, np.inf), np.zeros(count, complex)
    turned = reversals = moving_time = overlap = 0
    now, end = 0.0, scene.seconds
    while now < end and len(present):
        for due, cell in list(scene.building):
            if due <= now and np.abs(positions - cell - 0.5).max(axis=1).min() > 1.2:
                scene.building.remove((due, cell))
                scene.walkable[cell] = False
                grid.edit(cell, walkable=False)
                side.build(cell)
        moved_to = side.step(positions, present)
        velocity = (moved_to - positions) @ (1, 1j) / (scene.frame * scene.speeds[present])
        positions, now = moved_to, now + scene.frame
        moving = (abs(velocity) > MOVING) & (abs(before) > MOVING) & np.isinf(there_at[present])
        turns, before = abs(np.angle(velocity * before.conj()))[moving], velocity
        turned, reversals = turned + turns.sum(), reversals + np.count_nonzero(turns > np.pi / 2)
        moving_time += len(turns) * scene.frame
        if round(now / scene.frame) % 5 == 0 and enough == 1:
            overlap = max(overlap, deepest_overlap(scene, positions, scene.radii[present]))
        there = np.hypot(*(scene.goals[present] - positions).T) < scene.near
        there_at[present[there]] = np.minimum(there_at[present[there]], now)
        if scene.exits and there.any():
            side.remove(present, there)
            present, positions, before = present[~there], positions[~there], before[~there]
        if np.isfinite(there_at).mean() >= enough:
            end = min(end, now + rest)
    return {
        "missing": np.count_nonzero(np.isinf(there_at)),
        "seconds": min(np.sort(there_at)[int(0.9 * count) - 1], scene.seconds),
        "turning": np.degrees(turned) / moving_time,
        "reversals": 60 * reversals / moving_time,
        "overlap": 100 * overlap,
        "restless": 100 * abs(before).sum() / count,
    }


def _compare(make, share):
    """A run in which 90% never get there counts as taking the scene's time limit."""
    ways = (False,) if make is scenes.circle else (False, True)
    tried = {
        each: play(make, TUNING_SEED, Orca, *each, enough=0.9)
        for each in itertools.product(HORIZONS, ways)
    }
    setting = min(tried, key=lambda each: (tried[each]["seconds"], tried[each]["missing"]))
    ours, theirs = (
        [play(make, seed, *side, rest=15) for seed in SEEDS] for side in ((Ours,), (Orca, *setting))
    )

    def row(label, key, unit, gather, at_most):
        values = [[run[key] for run in runs] for runs in (ours, theirs)]
        by_seed = " and ".join(str(np.round(side, 1)) for side in values)
        note = f"ORCA {gather(values[1]):.3g}; by seed {by_seed}"
        figure(
            f"{make.__name__}: {label}",
            gather(values[0]),
            unit,
            at_most=at_most if share else None,
            note=note,
        )

    row("never there, worst seed", "missing", "units", max, 0)
    row("90% there by", "seconds", "s", np.mean, None)
    ratio = sum(run["seconds"] for run in ours) / sum(run["seconds"] for run in theirs)
    figure(
        f"{make.__name__}: that time",
        ratio,
        "x ORCA",
        at_most=share,
        note="horizon {} s, straight {}".format(*setting),
    )
    row("turning", "turning", "deg/s", np.mean, 40)
    row("reversals", "reversals", "a minute", np.mean, 0.5)
    row("deepest overlap", "overlap", "%", max, 5)
    row("speed 15 s after the last is there", "restless", "%", max, 2)


def familiar():
    """Six scenes, of the kinds that the rule's training course holds small versions of."""
    for make, share in FAMILIAR.items():
        _compare(make, share)


def unseen():
    """Three scenes that nothing was trained or tuned on, but ORCA."""
    for make, share in UNSEEN.items():
        _compare(make, share)


def manners():
    """A squad marches 60 cells in the open, and a walker passes a row of five idle units."""
    strayed, waited = [], []
    for pitch in (1, 1.2, 1.5, 1.7):
        crowd = nav.Crowd(None, starts := scenes.ranks((0, 0), (10, 10), pitch))
        crowd.send(starts + np.array([60, 0]))
        for _ in range(35 * 30):
            crowd.step(1 / 30)
            strayed.append(abs(crowd.positions - starts)[:, 1].max() / 0.4)
    for pitch in (1, 1.4, 1.7, 2, 2.4):
        crowd = nav.Crowd(
            None, np.vstack([(-5, 0.1), scenes.ranks((0, -2 * pitch), (1, 5), pitch)])
        )
        crowd.send((5, 0), units=0)
        waited.append(0)
        while np.hypot(*(crowd.positions[0] - (5, 0))) > 0.2 and waited[-1] < 60:
            crowd.step(1 / 60)
            waited[-1] += 1 / 60
    figure("the furthest that any of the squad strays", max(strayed), "radii", at_most=1)
    figure("the walker's longest time for 10 cells", max(waited), "s", at_most=7)


def jams():
    """600 maps strewn with blocks, which three groups of 12 cross among nine idle units."""
    times = []
    for seed in range(600):
        draws = np.random.default_rng(seed)
        grid = nav.Grid(draws.random((30, 24)) > 0.22)
        cells = grid.standing_cells()
        parts = [cells[np.isfinite(grid.field_to(cell).distances(cells))] for cell in cells[::90]]
        places = draws.permutation(max(parts, key=len)) + 0.5
        crowd = nav.Crowd(grid, places[:45], draws.choice([0.25, 0.35, 0.45], 45), 3)
        crowd.send(places[-3:].repeat(12, axis=0), units=slice(36))
        times.append(0.0)
        while not crowd.arrived.all() and times[-1] < 180:
            crowd.step(1 / 20)
            times[-1] += 1 / 20
    figure("the median time until all have arrived", np.median(times), "s")
    figure("not all there after three minutes", np.count_nonzero(np.array(times) >= 180), "of 600")


def speed():
    """The mean of five seconds of steps: all of ours, ways included, against pyrvo's do_step."""
    nav.warm_up(nav.Crowd)
    for count, pitch in itertools.product((1000, 10_000), (1.3, 2.8)):
        scene = scenes.drawn(lambda draws: scenes.pillars(count, pitch), 0)  # noqa: B023
        grid, everyone, costs = nav.Grid(scene.walkable), np.arange(count), []
        for side in (Ours(scene, grid), Orca(scene, grid, 2.0, False)):
            positions = side.step(scene.starts, everyone)
            first, side.seconds = side.seconds, 0.0
            for _ in range(150):
                positions = side.step(positions, everyone)
            costs.append((1000 * side.seconds / 150, 1000 * first))
        (ours, first), (theirs, _) = costs
        note = f"{ours:.2f} ms against {theirs:.2f}; the first step after the order {first:.0f} ms"
        figure(
            f"{count:,} units, {pitch} cells apart",
            ours / theirs,
            "x pyrvo",
            at_most=0.333,
            note=note,
        )


if __name__ == "__main__":
    main(familiar, unseen, manners, jams, speed)
