"""A world read from a file."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from botcade.core.types import Array
from botcade.nav.worlds import materials
from botcade.nav.worlds.terrain import WorldTerrain

MAX_KINDS = 1 << 16


class Damaged(Exception):
    """A file is not what its format says. The message says how."""


@dataclass(frozen=True, eq=False)
class World:
    blocks: Array  # ids, indexed [x, y, z] with y up; 0 is air
    names: tuple[str, ...]  # by id: a Minecraft block state, or a .vox file's "#rrggbb"

    def _where(self, test: Callable[[str], bool]) -> Array:
        return np.array([False, *map(test, self.names[1:])])[self.blocks]

    @cached_property
    def solid(self) -> Array:
        """The blocks that stop a body, as whole cubes: not plants, water or open doors."""
        return self._where(materials.is_solid)

    @cached_property
    def ladders(self) -> Array:
        return self._where(materials.is_climbable)

    @cached_property
    def water(self) -> Array:
        return self._where(materials.is_water)

    @cached_property
    def hazards(self) -> Array:
        """Lava, fire, magma and other blocks that hurt a body in them or on them."""
        return self._where(materials.is_hazard)

    def terrain(self, **options: Any) -> WorldTerrain:
        """A terrain of these blocks in their real shapes. The options are `WorldTerrain`'s."""
        return WorldTerrain(self.blocks, self.names, **options)


class Palette:
    """Gives each name an id. Every kind of air gets 0."""

    def __init__(self) -> None:
        self._ids = {"air": 0}

    def id_of(self, name: str) -> int:
        if materials.is_air(name):
            return 0
        if len(self._ids) == MAX_KINDS:
            raise Damaged(f"it has more than the limit of {MAX_KINDS:,} kinds of block")
        return self._ids.setdefault(name, len(self._ids))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._ids)
