"""Sponge schematics (.schem, versions 1 to 3) and Litematica's (.litematic)."""

import math
from typing import Any

import numpy as np

from botcade.core.jit import kernel
from botcade.core.types import Array
from botcade.nav.checks import check_size
from botcade.nav.worlds import nbt
from botcade.nav.worlds.nbt import member
from botcade.nav.worlds.world import MAX_KINDS, Damaged, Palette, World

_NOT_IN_PALETTE = -1
_LONGEST_VARINT = 5
_MISMATCH = "its block data does not match its size and palette"


@kernel
def _unpack_varints(data: Array, ids: Array, blocks: Array) -> bool:
    """Fill blocks from indices of 7 bits a byte, low bits first. False if they do not fit."""
    count = index = shift = 0
    for byte in data:
        index |= (byte & 127) << shift
        shift += 7
        if index >= len(ids) or shift > 7 * _LONGEST_VARINT or count == len(blocks):
            return False
        if byte < 128:
            if ids[index] == _NOT_IN_PALETTE:
                return False
            blocks[count] = ids[index]
            count, index, shift = count + 1, 0, 0
    return count == len(blocks)


@kernel
def _unpack_bits(words: Array, bits: int, ids: Array, blocks: Array) -> bool:
    """Fill blocks from indices of `bits` each, which run on from one word into the next."""
    for at in range(len(blocks)):
        word, shift = (at * bits) >> 6, (at * bits) & 63
        packed = words[word] >> np.uint64(shift)
        if shift + bits > 64:
            packed |= words[word + 1] << np.uint64(64 - shift)
        index = np.int64(packed) & ((1 << bits) - 1)
        if index >= len(ids):
            return False
        blocks[at] = ids[index]
    return True


def _upright(blocks: Array, size: tuple[int, ...]) -> Array:
    """Both formats list blocks by y, then z, then x."""
    return blocks.reshape(size[1], size[2], size[0]).transpose(2, 0, 1)


def _array(compound: Any, name: str, itemsize: int, least: int) -> Array:
    """An array of block data, which must be at least so long."""
    array = member(compound, name, nbt.Packed)
    if array.dtype.itemsize != itemsize:
        raise Damaged(f"its {name} tag is of the wrong type")
    if not least <= array.length <= _LONGEST_VARINT * least + 1:
        raise Damaged(_MISMATCH)
    return array.read()


def read_schem(data: bytes, source: str) -> World:
    root = nbt.parse(data)
    root = root["Schematic"] if isinstance(root.get("Schematic"), dict) else root
    if "Materials" in root:
        raise Damaged("it is an old MCEdit schematic; save it again with WorldEdit 7 or later")
    version = member(root, "Version", int)
    if version not in (1, 2, 3):
        raise Damaged(f"it has version {version}, and versions 1 to 3 are known")
    # The sides are unsigned, in a format that has only signed numbers.
    sides = [member(root, side, int) for side in ("Width", "Height", "Length")]
    size = tuple(side & 0xFFFF if side < 0 else side for side in sides)
    check_size(source, size)
    if version == 3 and "Blocks" not in root:
        return World(np.zeros(size, np.uint16), ("air",))
    holder = member(root, "Blocks", dict) if version == 3 else root
    packed = _array(holder, "Data" if version == 3 else "BlockData", 1, math.prod(size))
    palette, ids = Palette(), np.full(MAX_KINDS, _NOT_IN_PALETTE)
    for name, index in member(holder, "Palette", dict).items():
        if not isinstance(index, int) or not 0 <= index < MAX_KINDS:
            raise Damaged(f"its palette gives {name!r:.60} the index {index!r:.20}")
        ids[index] = palette.id_of(name)
    blocks = np.empty(math.prod(size), np.uint16)
    if not _unpack_varints(packed, ids, blocks):
        raise Damaged(_MISMATCH)
    return World(np.ascontiguousarray(_upright(blocks, size)), palette.names)


def _state_name(state: Any) -> str:
    name = member(state, "Name", str)
    properties = member(state, "Properties", dict) if "Properties" in state else {}
    listed = ",".join(f"{key}={properties[key]}" for key in sorted(properties))
    return f"{name}[{listed}]" if listed else name


def _box(region: Any) -> tuple[list[int], tuple[int, ...]]:
    """A region's least corner and size. A negative size reaches back from its position."""
    position, size = (
        [member(member(region, tag, dict), axis, int) for axis in "xyz"]
        for tag in ("Position", "Size")
    )
    corner = [at + min(side + 1, 0) for at, side in zip(position, size, strict=True)]
    return corner, tuple(map(abs, size))


def read_litematic(data: bytes, source: str) -> World:
    regions = list(member(nbt.parse(data), "Regions", dict).values())
    if not regions:
        raise Damaged("it has no regions")
    boxes = [_box(region) for region in regions]
    low = [min(corner[axis] for corner, _ in boxes) for axis in range(3)]
    high = [max(corner[axis] + size[axis] for corner, size in boxes) for axis in range(3)]
    shape = tuple(end - start for start, end in zip(low, high, strict=True))
    check_size(source, shape)
    palette, world = Palette(), np.zeros(shape, np.uint16)
    for region, (corner, size) in zip(regions, boxes, strict=True):
        states = member(region, "BlockStatePalette", list)
        ids = np.array([palette.id_of(_state_name(state)) for state in states], np.int64)
        bits = max(2, (len(ids) - 1).bit_length())
        words = _array(region, "BlockStates", 8, math.ceil(bits * math.prod(size) / 64))
        blocks = np.empty(math.prod(size), np.uint16)
        if not _unpack_bits(words.astype(np.uint64), bits, ids, blocks):
            raise Damaged(_MISMATCH)
        x, y, z = (at - start for at, start in zip(corner, low, strict=True))
        placed = _upright(blocks, size)
        np.copyto(
            world[x : x + size[0], y : y + size[1], z : z + size[2]], placed, where=placed > 0
        )
    return World(world, palette.names)
