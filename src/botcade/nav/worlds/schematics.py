"""Minecraft builds: Sponge's and MCEdit's schematics, Litematica's, and the game's structures."""

import math
from typing import Any

import numpy as np

from botcade.core.jit import kernel
from botcade.core.types import Array
from botcade.nav.checks import check_size
from botcade.nav.worlds import legacy, nbt
from botcade.nav.worlds.nbt import member
from botcade.nav.worlds.world import MAX_KINDS, Damaged, Palette, World

_NOT_IN_PALETTE = -1
_LONGEST_VARINT = 5
_SAVE_AGAIN = "paste it into Minecraft with WorldEdit 7 or later, and save it as a .schem"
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


def compile_readers() -> None:
    ids, blocks = np.zeros(1, np.int64), np.empty(1, np.uint16)
    _unpack_varints(np.frombuffer(bytes(1), np.uint8), ids, blocks)
    _unpack_bits(np.zeros(1, np.uint64), 2, ids, blocks)


def _upright(blocks: Array, size: tuple[int, ...]) -> Array:
    """Schematics list blocks by y, then z, then x."""
    return blocks.reshape(size[1], size[2], size[0]).transpose(2, 0, 1)


def _array(compound: Any, name: str, itemsize: int, least: int, most: int | None = None) -> Array:
    """An array of block data, which must be about as long as the blocks need."""
    array = member(compound, name, nbt.Packed)
    if array.dtype.itemsize != itemsize:
        raise Damaged(f"its {name} tag is of the wrong type")
    if not least <= array.length <= (most or _LONGEST_VARINT * least + 1):
        raise Damaged(_MISMATCH)
    return array.read()


def _size(root: Any, source: str) -> tuple[int, ...]:
    # The sides are unsigned, in a format that has only signed numbers.
    sides = [member(root, side, int) for side in ("Width", "Height", "Length")]
    size = tuple(side & 0xFFFF if side < 0 else side for side in sides)
    check_size(source, size)
    return size


def _read_mcedit(root: dict[str, Any], source: str) -> World:
    size = _size(root, source)
    if root.get("Materials", "Alpha") != "Alpha":
        raise Damaged(f"its blocks are not numbered as in the Java edition; {_SAVE_AGAIN}")
    # Tools disagree about the order of these further bits, so the blocks cannot be told.
    if any(
        _array(root, tag, 1, 0, math.prod(size)).any()
        for tag in ("AddBlocks", "Add")
        if tag in root
    ):
        raise Damaged(f"it has numbered blocks from mods; {_SAVE_AGAIN}")
    numbers, data = (
        _upright(_array(root, tag, 1, math.prod(size), math.prod(size)), size)
        for tag in ("Blocks", "Data")
    )
    data = data & 15
    legacy.complete_doors(numbers, data)
    codes = numbers.astype(np.uint16, order="C") << 5 | data
    palette, ids = Palette(), np.zeros(256 << 5, np.uint16)
    for code in np.unique(codes).tolist():
        ids[code] = palette.id_of(_written(*legacy.state_of(code >> 5, code & 31)))
    return World(np.ascontiguousarray(ids[codes]), palette.names)


def read_schem(data: bytes, source: str) -> World:
    """Sponge's format, versions 1 to 3, or MCEdit's. Tools give either one both suffixes."""
    root = nbt.parse(data)
    root = root["Schematic"] if isinstance(root.get("Schematic"), dict) else root
    if isinstance(root.get("Blocks"), nbt.Packed):
        return _read_mcedit(root, source)
    version = member(root, "Version", int)
    if version not in (1, 2, 3):
        raise Damaged(f"it has version {version}, and versions 1 to 3 are known")
    size = _size(root, source)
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


def _written(name: str, properties: dict[str, str]) -> str:
    listed = ",".join(f"{key}={properties[key]}" for key in sorted(properties))
    return f"{name}[{listed}]" if listed else name


def _state_name(state: Any, data_version: Any) -> str:
    name = member(state, "Name", str)
    properties = member(state, "Properties", dict) if "Properties" in state else {}
    if isinstance(data_version, int) and data_version < legacy.FLATTENING:
        name, properties = legacy.renamed(name, properties)
    return _written(name, properties)


def _box(region: Any) -> tuple[list[int], tuple[int, ...]]:
    """A region's least corner and size. A negative size reaches back from its position."""
    position, size = (
        [member(member(region, tag, dict), axis, int) for axis in "xyz"]
        for tag in ("Position", "Size")
    )
    corner = [at + min(side + 1, 0) for at, side in zip(position, size, strict=True)]
    return corner, tuple(map(abs, size))


def read_litematic(data: bytes, source: str) -> World:
    root = nbt.parse(data)
    regions = list(member(root, "Regions", dict).values())
    if not regions:
        raise Damaged("it has no regions")
    boxes = [_box(region) for region in regions]
    low = [min(corner[axis] for corner, _ in boxes) for axis in range(3)]
    high = [max(corner[axis] + size[axis] for corner, size in boxes) for axis in range(3)]
    shape = tuple(end - start for start, end in zip(low, high, strict=True))
    check_size(source, shape)
    palette, world = Palette(), np.zeros(shape, np.uint16)
    version = root.get("MinecraftDataVersion")
    for region, (corner, size) in zip(regions, boxes, strict=True):
        states = member(region, "BlockStatePalette", list)
        ids = np.array([palette.id_of(_state_name(state, version)) for state in states], np.int64)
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


def _triple(compound: Any, name: str) -> tuple[int, ...]:
    values = member(compound, name, list)
    if [type(value) for value in values] != [int] * 3:
        raise Damaged(f"its {name} tag is not three whole numbers")
    return tuple(values)


def read_structure(data: bytes, source: str) -> World:
    """What a structure block saves. Of several palettes, as a shipwreck has, the first is used."""
    root = nbt.parse(data)
    if "blocks" not in root:
        raise Damaged("it holds no structure; save one with a structure block, or with WorldEdit")
    size = _triple(root, "size")
    check_size(source, size)
    choices = member(root, "palettes", list) if "palettes" in root else []
    states = member({"palette": choices[0]} if choices else root, "palette", list)
    # The first structures had an author and no data version.
    version = root.get("DataVersion", 0 if "author" in root else None)
    palette, blocks = Palette(), np.zeros(size, np.uint16)
    ids = [palette.id_of(_state_name(state, version)) for state in states]
    for block in member(root, "blocks", list):
        cell, index = _triple(block, "pos"), member(block, "state", int)
        if not all(
            0 <= at < end for at, end in zip((*cell, index), (*size, len(ids)), strict=True)
        ):
            raise Damaged(_MISMATCH)
        blocks[cell] = ids[index]
        match block:
            case {"nbt": {"final_state": str(name)}}:  # what a jigsaw block turns into
                blocks[cell] = palette.id_of(name)
    return World(blocks, palette.names)
