"""The routes by which mobs follow and flee, found with `botcade.nav`."""

from functools import lru_cache

import numpy as np

from botcade import nav
from botcade.core.types import Array
from botcade.games.voxel import evasion
from botcade.games.voxel.edits import EditTracker
from botcade.games.voxel.game import Voxel
from botcade.games.voxel.rules.state import AIR, FLEEING, FOLLOWING, Rules, mobs_of, worlds

FEW = 8  # mobs, up to which a path for each is quicker than one field for all
BESIDE = 1.0  # following ends next to the player, not inside
BERTH, SAFE = 2.0, 40.0  # walking distances: never nearer than the one, and stop at the other
SMALL_WORLD = 4096  # columns, up to which it costs no more to look for refuges everywhere


def mob_terrain(rules: Rules, landmarks: int) -> nav.Terrain:
    return nav.Terrain(rules.blocks != AIR, height=1, drop=None, landmarks=landmarks)


@lru_cache(maxsize=2)
def _unedited_terrain(game: Voxel) -> nav.Terrain:
    """The mobs' ways through the world as it starts, shared by all episodes."""
    return mob_terrain(game.rules, landmarks=4)


@lru_cache(maxsize=2)
def _pen(game: Voxel) -> evasion.Pen | None:
    small = game.rules.blocks[:, 0].size <= evasion.MOST_CELLS
    return evasion.survey(game, _unedited_terrain(game)) if small else None


class Router:
    """Finds routes for any of a game's states. They depend on that state alone."""

    def __init__(self, game: Voxel) -> None:
        self._game = game
        self._edits = EditTracker(game.rules) if game.rules.edit_slots else None
        # Which of two equal paths A* takes depends on a terrain's past edits; a field's does not.
        self._terrain = mob_terrain(game.rules, 0) if self._edits else _unedited_terrain(game)
        self._to = self._terrain.field_to((0, 0, 0), within=BESIDE)
        self._to_nearest = self._terrain.field_to((0, 0, 0))
        limit = SAFE if game.rules.blocks[:, 0].size > SMALL_WORLD else None
        self._from = self._terrain.field_from((0, 0, 0), berth=BERTH, limit=limit, by_turns=True)

    def routes(self, state: Array, mode: int, steps: int, most: int | None = None) -> Array:
        """Each mob's cell and its next `steps` cells, as [mob, step, axis], for `most` mobs."""
        world = worlds(state)
        mobs = mobs_of(state, int(world["mobs"]))["cell"][:most]
        if mode not in (FOLLOWING, FLEEING):
            return np.repeat(mobs[:, None], steps + 1, axis=1)
        if self._edits:
            cells, kinds = self._edits.changes(state)
            if len(cells):
                self._terrain.edit(cells, solid=kinds != AIR)
        x, y, z = map(int, world["feet"].tolist())
        player = x, min(y, self._terrain.shape[1]), z
        if mode == FLEEING:
            pen = _pen(self._game) if len(mobs) <= FEW and not world["edits"] else None
            striding = world["stride"] > 0
            cell = pen and self._terrain.ground(world["bound"] if striding else player)
            if pen and cell:
                routes = np.repeat(mobs[:, None], steps + 1, axis=1)
                beyond = float(world["progress"] - world["stride"]) if striding else 0.0
                for route in routes:
                    evasion.plan_escape(pen, *cell, beyond, route)
                return routes
            self._from.retarget(player)
            return self._from.routes(mobs, steps)
        if len(mobs) <= FEW and not self._edits:
            paths = [self._terrain.path(tuple(mob), player, within=BESIDE) for mob in mobs.tolist()]
            return np.array([path.cells.take(range(steps + 1), 0, mode="clip") for path in paths])
        return self._gather(mobs, player, steps)

    def _gather(self, mobs: Array, player: tuple[int, int, int], steps: int) -> Array:
        self._to.retarget(player)
        routes = self._to.routes(mobs, steps)
        stranded = np.flatnonzero(self._to.distances(mobs) == np.inf)
        # Those with no way to the player go as near as they can; one in a pit holds nobody back.
        for _ in range(FEW):
            if len(stranded) == 0:
                break
            self._to_nearest.retarget(self._terrain.path(mobs[stranded[0]], player).cells[-1])
            routes[stranded] = self._to_nearest.routes(mobs[stranded], steps)
            stranded = stranded[self._to_nearest.distances(mobs[stranded]) == np.inf]
        return routes
