"""The collision boxes of Minecraft's blocks, and what of them a walking body can meet.

A mob is 0.6 wide, so in the middle of a cell it leaves a margin of 0.2 on each side. That cuts a
block into 3 x 3 strips, and all that matters of each is its lowest and its highest filled point.
"""

import functools
import re
from collections.abc import Iterator

import numpy as np

from botcade.nav.worlds import materials

UNITS = 32  # of height, to a block
_INNER, _OUTER = 3.2, 12.8  # sixteenths: where the middle strip starts and ends

# Boxes are in sixteenths, as west, bottom, north, east, top, south, for a block that faces north.
Box = tuple[float, ...]


def _post(width: float, top: float, bottom: float = 0) -> Box:
    return 8 - width / 2, bottom, 8 - width / 2, 8 + width / 2, top, 8 + width / 2


def _rim(bottom: float) -> list[Box]:
    return [_turned((0, bottom, 0, 16, 16, 2), side) for side in _SIDES]


def _turned(box: Box, facing: str) -> Box:
    west, bottom, north, east, top, south = box
    if facing == "up":
        return west, 16 - south, bottom, east, 16 - north, top
    if facing == "down":
        return west, north, bottom, east, south, top
    for _ in range(_SIDES.index(facing) if facing in _SIDES else 0):
        west, north, east, south = 16 - south, west, 16 - north, east
    return west, bottom, north, east, top, south


_SIDES = "north", "east", "south", "west"
_CUBE, _PANEL = _post(16, 16), (0, 0, 13, 16, 16, 16)
_STAIR_QUARTERS = {
    "straight": [(0, 0), (8, 0)], "outer_left": [(0, 0)], "outer_right": [(8, 0)],
    "inner_left": [(0, 0), (8, 0), (0, 8)], "inner_right": [(0, 0), (8, 0), (8, 8)],
}  # fmt: skip
_BUDS = {"amethyst_cluster": 7, "large_amethyst_bud": 5, "medium_amethyst_bud": 4}

# For the first pattern that a name matches: the boxes that it has under each set of conditions.
# `arm` is there for each side that is joined to a neighbour. Small details are left out.
_SHAPES: dict[str, dict[str, list[Box]]] = {
    r"\w+_slab": {
        "type=bottom": [_post(16, 8)], "type=top": [_post(16, 16, 8)], "type=double": [_CUBE],
    },
    r"\w+_stairs": {"half=bottom": [_post(16, 8)], "half=top": [_post(16, 16, 8)]} | {
        f"shape={shape}": [(x, 0, z, x + 8, 16, z + 8) for x, z in corners]
        for shape, corners in _STAIR_QUARTERS.items()
    },
    r"\w+_door": {
        "open=false": [_PANEL],
        "open=true hinge=left": [_turned(_PANEL, "east")],
        "open=true hinge=right": [_turned(_PANEL, "west")],
    },
    r"\w+_trapdoor": {
        "open=true": [_PANEL],
        "open=false half=bottom": [_post(16, 3)], "open=false half=top": [_post(16, 16, 13)],
    },
    r"\w+_fence_gate": {"open=false": [(0, 0, 6, 16, 24, 10)]},
    r"\w+_fence": {"": [_post(4, 24)], "arm": [(6, 0, 0, 10, 24, 10)]},
    r"\w+_wall": {"up=true": [_post(8, 24)], "arm": [(5, 0, 0, 11, 24, 11)]},
    r"\w+_(pane|bars)": {"": [_post(2, 16)], "arm": [(7, 0, 0, 9, 16, 9)]},
    "ladder": {"": [_PANEL]},
    "snow": {f"layers={layers}": [_post(16, 2 * layers - 2)] for layers in range(2, 9)},
    r"\w+_carpet": {"bottom=true": [_post(16, 1)]},
    "lily_pad": {"": [_post(14, 1.5)]},
    "repeater|comparator": {"": [_post(16, 2)]},
    "daylight_detector": {"": [_post(16, 6)]},
    "(soul_)?campfire": {"": [_post(16, 7)]},
    "(calibrated_)?sculk_sensor|sculk_shrieker": {"": [_post(16, 8)]},
    "stonecutter": {"": [_post(16, 9)]},
    "enchanting_table": {"": [_post(16, 12)]},
    "end_portal_frame": {"": [_post(16, 13)], "eye=true": [_post(8, 16)]},
    r"soul_sand|mud|(\w+_)?chest": {"": [_post(16, 14)]},
    "farmland|(dirt|grass)_path|cactus|honey_block": {"": [_post(16, 15)]},
    r"\w+_bed": {
        "": [_post(16, 9, 3)],
        "part=head": [(0, 0, 0, 3, 9, 3), (13, 0, 0, 16, 9, 3)],
        "part=foot": [(0, 0, 13, 3, 9, 16), (13, 0, 13, 16, 9, 16)],
    },
    r"(\w+_)?cauldron": {"": [_post(16, 4, 3), *_rim(0)]},
    "composter": {"": [_post(16, 2), *_rim(0)]},
    "hopper": {
        "": [_post(8, 11, 4), *_rim(10)], "facing=down": [_post(4, 4)],
        "facing!=down": [(6, 4, 0, 10, 8, 4)],
    },
    "(sticky_)?piston": {"extended=false": [_CUBE], "extended=true": [(0, 0, 4, 16, 16, 16)]},
    "piston_head": {
        "": [(0, 0, 0, 16, 16, 4), (6, 6, 4, 10, 10, 16)], "short!=true": [(6, 6, 4, 10, 10, 20)],
    },
    r"(\w+_)?(end|lightning)_rod": {"": [(6, 6, 0, 10, 10, 16)]},
    **{name: {"": [(3, 3, 16 - tall, 13, 13, 16)]} for name, tall in _BUDS.items()},
    "small_amethyst_bud": {"": [(4, 4, 13, 12, 12, 16)]},
    r"(\w+_)?chain": {
        "axis=y": [_post(3, 16)],
        "axis=x": [(0, 6.5, 6.5, 16, 9.5, 9.5)], "axis=z": [(6.5, 6.5, 0, 9.5, 9.5, 16)],
    },
    r"(soul_|\w*copper_)?lantern": {
        "hanging=false": [_post(6, 9)], "hanging=true": [_post(6, 10, 1)],
    },
    r"flower_pot|potted_\w+|(\w+_)?candle": {"": [_post(6, 6)]},
    "piglin_wall_head": {"": [(3, 4, 8, 13, 12, 16)]},
    "piglin_head": {"": [_post(10, 8)]},
    r"\w+_wall_(head|skull)": {"": [(4, 4, 8, 12, 12, 16)]},
    r"\w+_(head|skull)|heavy_core": {"": [_post(8, 8)]},
    r"\w+_wall_hanging_sign": {"": [(0, 14, 6, 16, 16, 10)]},
    r"\w+_shelf": {"": [(0, 0, 11, 16, 16, 16)]},
    r"(\w+_)?anvil": {"": [_post(12, 4), (3, 10, 0, 13, 16, 16)]},
    "lectern": {"": [_post(16, 2), _post(8, 14)]},
    "brewing_stand": {"": [_post(14, 2), _post(2, 14)]},
    "grindstone": {
        "face=floor": [(2, 0, 6, 14, 13, 10), (4, 4, 2, 12, 16, 14)],
        "face=ceiling": [(2, 3, 6, 14, 16, 10), (4, 0, 2, 12, 12, 14)],
        "face=wall": [(4, 2, 0, 12, 14, 12), (2, 5, 3, 14, 11, 9), (2, 6, 9, 14, 10, 16)],
    },
    "bell": {
        "attachment=floor": [(0, 0, 4, 16, 16, 12)], "attachment!=floor": [_post(8, 13, 4)],
        "attachment=ceiling": [_post(2, 16, 13)],
        "attachment=single_wall": [(7, 13, 0, 9, 15, 13)],
        "attachment=double_wall": [(7, 13, 0, 9, 15, 16)],
    },
    "cake": {f"bites={bites}": [(1 + 2 * bites, 0, 1, 15, 8, 15)] for bites in range(7)},
    r"(\w+_)?candle_cake": {"": [_post(14, 8), _post(2, 14)]},
    "cocoa": {f"age={age}": [(5, 7 - 2 * age, 1, 11, 12, 5)] for age in range(3)},
    "pitcher_crop": {"half=lower age=0": [_post(6, 3)], "half=lower age!=0": [_post(10, 5)]},
    "sea_pickle": {"": [_post(4, 6)], "pickles!=1": [_post(12, 6)], "pickles=4": [_post(12, 7)]},
    "turtle_egg": {"": [(3, 0, 3, 12, 7, 12)], "eggs!=1": [_post(14, 7)]},
    "chorus_plant": {
        "": [_post(10, 13, 3)], "arm": [(3, 3, 0, 13, 13, 3)],
        "up=true": [_post(10, 16, 3)], "down=true": [_post(10, 3)],
    },
    "(flowering_)?azalea": {"": [_post(4, 8), _post(16, 16, 8)]},
    "big_dripleaf": {
        "tilt=partial": [_post(16, 13, 11)], "tilt!=full tilt!=partial": [_post(16, 15, 11)],
    },
    "conduit": {"": [_post(6, 11, 5)]},
    "dried_ghast": {"": [_post(10, 10)]},
    r"\w*copper_golem_statue": {"": [_post(10, 14)]},
    # The game shifts these two a little, by where they stand.
    "bamboo": {"": [_post(3, 16)]},
    "pointed_dripstone": {
        "thickness!=tip": [_post(8, 16)],
        "thickness=tip vertical_direction=up": [_post(6, 11)],
        "thickness=tip vertical_direction=down": [_post(6, 16, 5)],
    },
}  # fmt: skip
_PATTERNS = [(re.compile(pattern), parts) for pattern, parts in _SHAPES.items()]

# What a name leaves out, in general and for the blocks that differ.
_USUAL = """facing=north half=bottom type=bottom shape=straight open=false hinge=left up=true axis=y
    bottom=true extended=false hanging=false part=foot face=wall attachment=floor bites=0 age=0
    pickles=1 eggs=1 thickness=tip vertical_direction=up"""
_UNUSUAL = {
    r"\w+_(rod|cluster|bud)": "facing=up", "hopper": "facing=down",
    "chorus_plant": "up=false", "pitcher_crop": "half=lower",
}  # fmt: skip


@functools.lru_cache(maxsize=4096)
def _family(base: str) -> tuple[dict[str, list[Box]] | None, dict[str, str]]:
    """A block's entry among the shapes, if it has one, and the values that it has by default."""
    parts = next((parts for pattern, parts in _PATTERNS if pattern.fullmatch(base)), None)
    own = [value for pattern, value in _UNUSUAL.items() if re.fullmatch(pattern, base)]
    return parts, _properties(" ".join([_USUAL, *own]))


def _properties(text: str) -> dict[str, str]:
    return dict(re.findall(r"(\w+) *= *(\w+)", text.lower()))


def _boxes(name: str) -> Iterator[Box]:
    base = materials.base_name(name)
    parts, defaults = _family(base)
    if parts is None:
        yield from [_CUBE] * materials.is_solid(name)
        return
    state = defaults | _properties(name.partition("[")[2])
    facing = "north" if base == "hopper" and state["facing"] == "down" else state["facing"]
    for conditions, boxes in parts.items():
        tests = re.findall(r"(\w+)(!?)=(\w+)", conditions)
        if all((state.get(key) == value) != bool(negated) for key, negated, value in tests):
            joined = [side for side in _SIDES if state.get(side) in ("true", "low", "tall")]
            for side in joined if conditions == "arm" else [facing]:
                yield from (_turned(box, side) for box in boxes)


@functools.lru_cache(maxsize=4096)
def strips(boxes: tuple[Box, ...]) -> bytes:
    """The bottom and top of what fills each strip, or 0, 0: int8 [x, z, 2], in UNITS."""
    found = np.full((3, 3, 2), (UNITS, 0), np.int8)
    for west, bottom, north, east, top, south in boxes:
        across, along = (
            slice(int(low > _INNER) + (low > _OUTER), 1 + int(high > _INNER) + (high > _OUTER))
            for low, high in ((west, east), (north, south))
        )
        met = found[across, along]
        met[..., 0] = np.minimum(met[..., 0], max(int(bottom * UNITS / 16), 0))
        met[..., 1] = np.maximum(met[..., 1], int(top * UNITS / 16))
    found[found[..., 1] == 0] = 0
    return found.tobytes()


def shape_of(name: str) -> bytes:
    """The `strips` of a block state such as `oak_slab[type=top]`."""
    return strips(tuple(_boxes(name)))


EMPTY, CUBE = strips(()), strips((_CUBE,))
