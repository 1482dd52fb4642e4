"""World files as levels: read into compact JSON, and set on a meadow."""

import base64
import math
import os
import zlib
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from botcade import nav
from botcade.core.documents import Model, validate
from botcade.core.errors import InputError
from botcade.games.voxel.rules.state import FIRST_OWN_KIND
from botcade.games.voxel.worlds import GROUND, Arena, meadow
from botcade.nav.checks import layout
from botcade.nav.worlds.materials import base_name

MARGIN, HEADROOM = 6, 8
MAX_SIDE, MAX_CELLS = 1024, 1 << 26
MAX_COLOURS = 256 - FIRST_OWN_KIND
# The first of these words in a Minecraft block's name gives its colour.
_COLOURS = {
    "glass": 0xBFE3EE, "leaves": 0x3F7F34, "grass": 0x62A844, "moss": 0x5C8A3C, "sand": 0xDED08F,
    "white": 0xE9ECEC, "black": 0x26262B, "gray": 0x7A7E82, "red_": 0xA5342C, "orange": 0xE8801F,
    "yellow": 0xF2C530, "lime": 0x74B82A, "green": 0x54702A, "cyan": 0x228A94, "blue": 0x3F55AC,
    "purple": 0x7C35AC, "magenta": 0xBA4AB2, "pink": 0xEC90AE, "brown": 0x74492B,
    "stone": 0x8A8C90, "slate": 0x505056, "andesite": 0x888889, "brick": 0xA8553F,
    "dirt": 0x866043, "spruce": 0x715434, "dark_oak": 0x4A321A, "birch": 0xC9B87E, "log": 0x6B5232,
    "oak": 0xAE8B54, "planks": 0xAE8B54, "snow": 0xF4F8FA, "quartz": 0xEBE5DE, "iron": 0xD4D4D4,
}  # fmt: skip


class Level(Model):
    size: tuple[
        Annotated[int, Field(ge=1)], Annotated[int, Field(ge=1)], Annotated[int, Field(ge=1)]
    ]
    colours: Annotated[
        list[Annotated[int, Field(ge=0, le=0xFFFFFF)]], Field(max_length=MAX_COLOURS)
    ]
    blocks: str  # a byte for each: 0 for air, or else a colour's place from 1; zlib, then base 64


def _colour(name: str) -> int:
    if name.startswith("#"):
        return int(name[1:], 16)
    base = base_name(name)
    otherwise = zlib.crc32(base.encode()) & 0x3F3F3F | 0x808080
    return next((colour for word, colour in _COLOURS.items() if word in base), otherwise)


def _check_size(size: tuple[int, ...], source: str) -> None:
    if max(size) > MAX_SIDE or math.prod(size) > MAX_CELLS:
        raise InputError(
            f"{source}: {' x '.join(map(str, size))} is too large for the sandbox, whose limit is "
            f"{MAX_CELLS:,} blocks, and {MAX_SIDE:,} a side"
        )


def read_level(source: Any) -> dict[str, Any]:
    """From a world file's path, a `nav.World`, or an array of solid blocks."""
    name = "level"
    if isinstance(source, str | os.PathLike):
        name, world = os.fspath(source), nav.read_world(source)
    elif isinstance(source, nav.World):
        world = source
    else:
        world = nav.World(layout(name, source, "[x, y, z]").astype(np.uint8), ("air", "stone"))
    _check_size(world.blocks.shape, name)
    wanted = np.array([_colour(kind) for kind in world.names], "<u4")
    used = np.unique(wanted[np.unique(world.blocks[world.solid])])
    kept = used[np.linspace(0, len(used) - 1, min(len(used), MAX_COLOURS)).round().astype(int)]
    nearest = np.zeros(len(wanted), np.uint8)
    if len(kept):
        channels = kept.view(np.uint8).reshape(-1, 4).astype(int)
        for kind, colour in enumerate(wanted.view(np.uint8).reshape(-1, 4)):
            nearest[kind] = 1 + np.abs(channels - colour).sum(1).argmin()
    packed = zlib.compress((nearest[world.blocks] * world.solid).tobytes())
    blocks = base64.b64encode(packed).decode()
    return {"size": list(world.blocks.shape), "colours": kept.tolist(), "blocks": blocks}


def arena_of(data: Any) -> Arena:
    level = validate(Level, data, "level")
    _check_size(level.size, "level")
    across, tall, along = level.size
    try:
        packed = base64.b64decode(level.blocks)
        raw = zlib.decompressobj().decompress(packed, math.prod(level.size) + 1)
        kinds = np.frombuffer(raw, np.uint8).reshape(level.size)
        if kinds.max() > len(level.colours):
            raise ValueError
    except (ValueError, zlib.error):
        raise InputError("level: its blocks do not match its size and colours") from None
    blocks = meadow(across + 2 * MARGIN, GROUND + tall + HEADROOM, along + 2 * MARGIN)
    inside = np.s_[MARGIN:-MARGIN, GROUND : GROUND + tall, MARGIN:-MARGIN]
    blocks[inside] = (kinds + np.uint8(FIRST_OWN_KIND - 1)) * (kinds > 0)
    return Arena(blocks, tuple(level.colours))
