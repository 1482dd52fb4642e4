"""Compiling ahead of time, by doing everything once in a tiny world."""

from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.nav.crowds.crowd import Crowd
from botcade.nav.grid import Grid
from botcade.nav.space import Space
from botcade.nav.terrain import Terrain
from botcade.nav.worlds.schematics import compile_readers
from botcade.nav.worlds.terrain import WorldTerrain
from botcade.nav.worlds.world import World

_SIDE = 6


def _search(space: Space) -> None:
    cells = space.standing_cells()
    space.path(cells[0], cells[-1], smooth=True)
    for field in (space.field_to(cells[-1]), space.field_from(cells[-1])):
        field.distances(cells)
        field.next_cells(cells)


def _grids() -> None:
    for radius in (0, 0.4):
        grid = Grid(np.ones((_SIDE, _SIDE), bool), radius=radius)
        grid.edit((2, 2), walkable=False)
        _search(grid)
    grid.field_to((0, 0)).directions((1, 1))
    grid.field_from((0, 0)).directions((1, 1))


def _crowds() -> None:
    grid = Grid(np.ones((_SIDE, _SIDE), bool))
    crowd = Crowd(grid, (1, 1))
    crowd.send((4, 4))
    grid.edit((2, 2), walkable=False)
    crowd.step(0.1)


def _walk(terrain: Terrain) -> None:
    terrain.edit((2, 0, 2), solid=False)
    terrain.ground((0, 1, 0))
    _search(terrain)


def _terrains() -> None:
    _walk(Terrain(np.ones((_SIDE, 1, _SIDE), bool)))


def _worlds() -> None:
    compile_readers()
    terrain = World(np.ones((_SIDE, 1, _SIDE), np.uint16), ("air", "stone")).terrain()
    terrain.positions((0, 1, 0))
    _walk(terrain)


_REHEARSALS = {
    Crowd: _crowds,
    Grid: _grids,
    Terrain: _terrains,
    World: _worlds,
    WorldTerrain: _worlds,
}


def warm_up(*classes: Any) -> None:
    """Compile now, or load what was compiled before, so that no later call has to.

    Name the classes that your game uses, as in `warm_up(nav.Crowd)`, to leave out the rest.
    """
    for given in classes:
        if not isinstance(given, type) or given not in _REHEARSALS:
            known = ", ".join(f"nav.{kind.__name__}" for kind in _REHEARSALS)
            raise InputError(f"warm_up takes any of the classes {known}, not {given!r:.60}")
    for rehearse in dict.fromkeys(_REHEARSALS[kind] for kind in classes or _REHEARSALS):
        rehearse()
