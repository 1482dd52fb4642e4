"""What a mob touches among blocks of Minecraft's shapes.

Heights are in UNITS. A node's y is the whole level nearest to the feet, with a half rounded up.
"""

from typing import NamedTuple

from botcade.core.jit import helper, inline
from botcade.core.types import Array
from botcade.nav.linking import Site
from botcade.nav.moves import SOLID, touching
from botcade.nav.worlds.shapes import UNITS

# More bits of a block. The rest of its 16 number its shape, which is 0 for a cube.
HURTS, DEADLY, STAIRS, SHAPE_SHIFT = 8, 16, 32, 6
STEP = int(0.6 * UNITS)  # what a mob walks up without jumping
CLEAR, BURNING, BLOCKED = -1, 0, 1 << 30  # no thing's top is any of these


class Mob(NamedTuple):
    height: int  # these three are in UNITS
    jump: int
    drop: int
    width: int  # these two are in blocks
    gap: int
    shapes: Array  # [shape, x, z] -> a strip's bottom and top


class Area(NamedTuple):
    """The first and last strips, three to a block, that a body covers on each axis."""

    west: int
    east: int
    north: int
    south: int


@inline
def footprint(site: Site, x: int, z: int) -> Area:
    last = 3 * site.body.width - 2
    return Area(3 * x + 1, 3 * x + last, 3 * z + 1, 3 * z + last)


@inline
def stretched(area: Area, dx: int, dz: int) -> Area:
    return Area(
        area.west + min(dx, 0), area.east + max(dx, 0),
        area.north + min(dz, 0), area.south + max(dz, 0),
    )  # fmt: skip


@inline
def level_of(height: int) -> int:
    return (height + UNITS // 2) // UNITS


@helper
def highest_top(site: Site, area: Area, low: int, high: int) -> int:
    """The top of the highest thing that reaches in between two heights.

    With none it is CLEAR, or BURNING in lava or fire. Beyond the world's edge it is BLOCKED.
    """
    blocks, highest = site.blocks, CLEAR
    across, tall, along = blocks.shape
    if min(area.west, area.north) < 0 or area.east >= 3 * across or area.south >= 3 * along:
        return BLOCKED
    # A fence reaches half a block into the cell above.
    levels = range(max(low - UNITS // 2, 0) // UNITS, min((high - 1) // UNITS + 1, tall))
    for x in range(area.west // 3, area.east // 3 + 1):
        for z in range(area.north // 3, area.south // 3 + 1):
            for y in levels:
                block, base = blocks[x, y, z], y * UNITS
                if block & DEADLY and base + UNITS > low:
                    highest = max(highest, BURNING)
                if block >> SHAPE_SHIFT:
                    shape = site.body.shapes[block >> SHAPE_SHIFT]
                    for i in range(max(area.west - 3 * x, 0), min(area.east - 3 * x + 1, 3)):
                        for k in range(max(area.north - 3 * z, 0), min(area.south - 3 * z + 1, 3)):
                            bottom, top = base + shape[i, k, 0], base + shape[i, k, 1]
                            if max(bottom, low) < min(top, high):
                                highest = max(highest, top)
                elif block & SOLID and base + UNITS > low:
                    highest = max(highest, base + UNITS)
    return highest


@inline
def fits(site: Site, area: Area, lowest: int, highest: int) -> bool:
    """Whether the body is clear of everything with its feet at any height between these."""
    return highest_top(site, area, lowest, highest + site.body.height) == CLEAR


@helper
def bits_in(site: Site, x: int, y: int, z: int, levels: int) -> int:
    return touching(site, x, y, z, levels)


@helper
def footing(site: Site, x: int, y: int, z: int) -> tuple[int, bool]:
    """The height of the feet at a node, and whether they are on something firm."""
    area, level = footprint(site, x, z), y * UNITS
    # What ends above this level's reach is no floor, but may be a low ceiling.
    floor = highest_top(site, area, level - UNITS // 2 - 1, level + UNITS // 2)
    if floor >= level + UNITS // 2:
        floor = highest_top(site, area, level - UNITS // 2 - 1, level)
    return (floor, True) if floor > BURNING and level_of(floor) == y else (level, False)


@helper
def hurts(site: Site, x: int, z: int, feet: int, firm: bool) -> bool:
    """Whether the floor does, or anything from the feet to the head."""
    lowest, highest = (feet - firm) // UNITS, (feet + site.body.height - 1) // UNITS
    return bits_in(site, x, lowest, z, highest - lowest + 1) & HURTS != 0
