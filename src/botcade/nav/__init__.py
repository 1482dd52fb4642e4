"""Paths, fields and crowds on grids and voxel worlds, and readers of maps and world files."""

from botcade.nav.crowds.crowd import Crowd
from botcade.nav.fields import Field
from botcade.nav.grid import Grid
from botcade.nav.maps.reading import read_map
from botcade.nav.maps.tile_map import TileMap
from botcade.nav.space import Path
from botcade.nav.terrain import Terrain
from botcade.nav.warming import warm_up
from botcade.nav.worlds.reading import read_world
from botcade.nav.worlds.terrain import WorldTerrain
from botcade.nav.worlds.world import World

__all__ = [
    "Crowd", "Field", "Grid", "Path", "Terrain", "TileMap", "World", "WorldTerrain", "read_map",
    "read_world", "warm_up",
]  # fmt: skip
