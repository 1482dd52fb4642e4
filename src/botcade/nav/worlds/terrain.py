"""Paths among Minecraft's blocks in their real shapes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.nav import checks
from botcade.nav.linking import Influence
from botcade.nav.moves import LADDER, SOLID, WATER
from botcade.nav.space import Path, Space
from botcade.nav.terrain import MAX_BODY, Terrain, checked_body
from botcade.nav.worlds import contact, materials, places, shapes, walking
from botcade.nav.worlds.contact import DEADLY, HURTS, SHAPE_SHIFT, STAIRS, STEP
from botcade.nav.worlds.shapes import UNITS

LEAST_HEIGHT = 0.25
_ALL_BITS = 0xFFFF
_SPARE_JUMP = UNITS // 4  # a mob's jump clears a block by this much


class WorldTerrain(Terrain):
    """A `Terrain` whose blocks are Minecraft's, as ids [x, y, z] and the names of the ids.

    The body is a mob 0.6 wide (or `width` blocks less 0.4) and `height` tall, which need not be
    whole. It walks up 0.6, jumps a quarter more than `step` unless that is 0, and falls any
    distance into water. It opens `doors` or fence `gates` if told that it can. Wherever a cell is
    asked for, the real position of a mob's feet will do.
    """

    _rules = walking.weight_of, walking.link_from
    _replaced = Terrain._replaced | {"solid": _ALL_BITS & ~(LADDER | WATER)}
    _landing = staticmethod(walking.landing)

    def __init__(
        self,
        blocks: Any,
        names: Sequence[str],
        *,
        height: float = 1.8,
        width: int = 1,
        step: int = 1,
        drop: int | None = 3,
        gap: int = 0,
        doors: bool = False,
        gates: bool = False,
        ladders: Any = None,
        water: Any = None,
        costs: Any = None,
        avoid: Any = None,
        landmarks: int | None = None,
    ) -> None:
        ids = _checked_ids(blocks, len(names))
        self.shape = across, tall, along = ids.shape
        # A fence in the top layer is stood on one level higher than a cube.
        Space.__init__(self, (across, tall + 2, along), landmarks, diagonals=True)
        if (
            not isinstance(height, float | int | np.number)
            or not LEAST_HEIGHT <= height <= MAX_BODY
        ):
            raise InputError(
                f"height must be from {LEAST_HEIGHT} to {MAX_BODY}, not {height!r:.60}"
            )
        self.body = body = checked_body(tall, math.ceil(height), width, step, drop, gap)
        self._longest = 6 + 2 * body.step + body.gap + tall
        self._opens = ["door"] * bool(doors) + ["fence_gate"] * bool(gates)
        self._shape_ids = {shapes.CUBE: 0}
        self._mob = contact.Mob(
            height=math.ceil(height * UNITS - 1e-6),
            jump=body.step * UNITS + _SPARE_JUMP if body.step else STEP,
            drop=max((tall + 1 if drop is None else int(drop)) * UNITS, STEP),
            width=body.width,
            gap=body.gap,
            shapes=np.zeros((1 << (16 - SHAPE_SHIFT), 3, 3, 2), np.int8),
        )
        given = LADDER * (ladders is not None) | WATER * (water is not None)  # in place of ours
        kinds = np.array([0, *(self._bits_of(name) & ~given for name in names[1:])], np.uint16)
        influence = Influence(body.height + 1, 2, body.height + body.step + 3, tall + 2)
        self._populate(
            np.ascontiguousarray(kinds[ids]), self._mob, influence, ladders, water, costs, avoid
        )

    def edit(
        self,
        cells: Any,
        *,
        blocks: str | Sequence[str] | None = None,
        solid: Any = None,
        ladders: Any = None,
        water: Any = None,
        costs: Any = None,
    ) -> None:
        """Change one block or several, to the states named in `blocks` or as `Terrain` does."""
        points, _ = checks.cells("block", cells, self.shape)
        changes = self._changes(len(points), solid, ladders, water)
        if blocks is not None:
            names = np.array(blocks, object)
            if names.shape not in ((), (len(points),)) or not all(
                isinstance(name, str) for name in names.flat
            ):
                raise InputError(
                    f"blocks must be one name, such as 'oak_slab[type=top]', or {len(points)} "
                    f"of them, not {blocks!r:.60}"
                )
            with self._writer:
                kinds = {name: self._bits_of(name) for name in set(names.flat)}
            changes.insert(
                0, (_ALL_BITS, [kinds[name] for name in np.broadcast_to(names, len(points))])
            )
        self._change(points, changes, costs)

    def path(self, start: Any, goal: Any, *, within: float = 0, smooth: bool = False) -> Path:
        """As for any terrain, but a smooth path's lines leave room for the body's width."""
        path = super().path(start, goal, within=within)
        if not smooth:
            return path
        corners = np.zeros(len(path.cells), np.bool_)
        with self.reading():
            places.straighten(self._site, self.atlas.graph, path.cells, corners)
        return Path(path.cells[corners], path.cost, path.reached)

    def positions(self, cells: Any) -> Array:
        """Where the middle of the feet is in each cell, as of a path: on a slab, y ends in .5."""
        points, single = self.checked_cells("cell", cells)
        found = points + self.body.width / 2
        with self.reading():
            places.read_feet(self._site, points, found)
        return found[0] if single else found

    def checked_cells(self, name: str, cells: Any) -> tuple[Array, bool]:
        given = checks.numeric(name, list(cells) if isinstance(cells, set | frozenset) else cells)
        if given.dtype.kind == "f" and given.shape[-1:] == (3,):
            # A wide body's cell is the one under its least corner.
            real = (given != np.floor(given)).any(-1, keepdims=True)
            given = given - real * np.multiply((1, 0, 1), (self.body.width - 1) / 2)
            if not np.isfinite(given).all():
                raise InputError(f"{name} must be finite, not {cells!r:.60}")
            cells = np.floor(given)
        points, single = super().checked_cells(name, cells)
        positions = np.array(given.reshape(-1, 3), np.float64, order="C")
        with self.reading():
            places.locate(self._site, self.atlas.graph, positions, points)
        return points, single

    def _bits_of(self, name: str) -> int:
        opened = any(materials.opens_by_hand(name, kind) for kind in self._opens)
        shape = shapes.EMPTY if opened else shapes.shape_of(name)
        strips = np.frombuffer(shape, np.int8).reshape(3, 3, 2)
        bits = (
            LADDER * materials.is_climbable(name)
            | WATER
            * (materials.is_water(name) or ("waterlogged=true" in name and not strips[1, 1, 1]))
            | HURTS * materials.is_hazard(name)
            | DEADLY * materials.is_deadly(name)
            | STAIRS * materials.base_name(name).endswith("_stairs")
        )
        if shape == shapes.EMPTY:
            return bits
        number = self._shape_ids.setdefault(shape, len(self._shape_ids))
        self._mob.shapes[number] = strips
        return bits | SOLID | number << SHAPE_SHIFT

    @staticmethod
    def _held(blocks: Array) -> Array:
        held = np.pad(Terrain._held(blocks & (SOLID | LADDER | WATER)), ((0, 0), (0, 1), (0, 0)))
        shaped = blocks >= 1 << SHAPE_SHIFT
        for above in range(3):
            held[:, above : above + blocks.shape[1]] |= shaped
        return held

    def _why_not_standing(self, x: int, y: int, z: int) -> str:
        width = self.body.width
        around = self._site.blocks[x : x + width, y : y + self.body.height, z : z + width]
        if (around & DEADLY).any():
            return "is in lava or fire, which no path enters"
        return super()._why_not_standing(x, y, z)


def _checked_ids(blocks: Any, kinds: int) -> Array:
    ids = checks.numeric("blocks", blocks)
    if ids.ndim != 3 or ids.dtype.kind not in "iu":
        raise InputError(
            f"blocks must be ids indexed [x, y, z], not {ids.dtype} of shape {ids.shape}"
        )
    checks.check_size("blocks", ids.shape)
    if ids.min() < 0 or ids.max() >= kinds:
        raise InputError(f"blocks must be ids from 0 to {kinds - 1}, one for each of the names")
    return ids
