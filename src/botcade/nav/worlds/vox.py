"""MagicaVoxel scenes (.vox): models, placed by a tree of transforms, with z up."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from botcade.core.types import Array
from botcade.nav.checks import check_size
from botcade.nav.graph import MAX_CELLS
from botcade.nav.worlds.world import Damaged, World

MAX_CHUNKS = 200_000
MAX_PLACEMENTS = 50_000  # visits to the scene's nodes


def _default_colours() -> list[tuple[int, ...]]:
    """The palette of a file that has none: a colour cube without black, and four ramps."""
    cube = list(product(range(255, -1, -51), repeat=3))[:-1]
    ramp = [level for level in range(238, 0, -17) if level % 51]
    tints = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)]
    return cube + [tuple(level * on for on in tint) for tint in tints for level in ramp]


class _Cursor:
    def __init__(self, data: bytes | memoryview) -> None:
        self.rest = memoryview(data)

    def take(self, count: int) -> memoryview:
        if not 0 <= count <= len(self.rest):
            raise Damaged("it is cut short")
        taken, self.rest = self.rest[:count], self.rest[count:]
        return taken

    def number(self) -> int:
        return struct.unpack("<i", self.take(4))[0]

    def text(self) -> bytes:
        return bytes(self.take(self.number()))

    def attributes(self) -> dict[bytes, bytes]:
        return {self.text(): self.text() for _ in range(self.number())}


@dataclass
class _Node:
    hidden: bool
    children: list[int] = field(default_factory=list)
    model: int | None = None
    layer: int = -1
    turn: Array = field(default_factory=lambda: np.eye(3, dtype=np.int64))
    shift: Array = field(default_factory=lambda: np.zeros(3, np.int64))


@dataclass
class _Scene:
    sizes: list[Array] = field(default_factory=list)
    voxels: list[Array] = field(default_factory=list)  # for each model, rows of x, y, z, colour
    nodes: dict[int, _Node] = field(default_factory=dict)
    hidden_layers: set[int] = field(default_factory=set)
    colours: list[tuple[int, ...]] = field(default_factory=_default_colours)


def _rotation(code: int) -> Array:
    """Two bits each place the 1 in the first two rows, and three more give the rows' signs."""
    first, second = code & 3, (code >> 2) & 3
    if first == second or 3 in (first, second):
        raise Damaged(f"it has a rotation with the unknown code {code}")
    turn = np.zeros((3, 3), np.int64)
    for row, column in enumerate((first, second, 3 - first - second)):
        turn[row, column] = -1 if code >> (4 + row) & 1 else 1
    return turn


def _read_node(kind: bytes, chunk: _Cursor) -> _Node:
    node = _Node(hidden=chunk.attributes().get(b"_hidden") == b"1")
    if kind == b"nGRP":
        node.children = [chunk.number() for _ in range(chunk.number())]
    elif kind == b"nSHP":
        node.model = chunk.number() if chunk.number() else None  # an animation's first frame
    else:
        node.children, _, node.layer = [chunk.number()], chunk.number(), chunk.number()
        frame = chunk.attributes() if chunk.number() else {}
        try:
            node.turn = _rotation(int(frame.get(b"_r", b"4")))
            node.shift[:] = np.array(list(map(int, frame.get(b"_t", b"0").split())), np.int32)
        except (ValueError, OverflowError):
            raise Damaged("it has a transform that is not whole numbers") from None
    return node


def _read_scene(data: bytes) -> _Scene:
    file, scene = _Cursor(data), _Scene()
    if file.take(4) != b"VOX " or file.take(8)[4:] != b"MAIN":
        raise Damaged("it does not start as a MagicaVoxel file does")
    own, inner = file.number(), file.number()
    file.take(own)
    chunks = _Cursor(file.take(inner))
    for _ in range(MAX_CHUNKS):
        if not chunks.rest:
            return scene
        kind, own, inner = bytes(chunks.take(4)), chunks.number(), chunks.number()
        chunk = _Cursor(chunks.take(own))
        chunks.take(inner)
        if kind == b"SIZE":
            scene.sizes.append(np.array([chunk.number() for _ in range(3)], np.int64))
        elif kind == b"XYZI":
            scene.voxels.append(np.frombuffer(chunk.take(4 * chunk.number()), "u1").reshape(-1, 4))
        elif kind == b"RGBA":
            scene.colours = [tuple(chunk.take(4)[:3]) for _ in range(255)]
        elif kind == b"LAYR":
            layer = chunk.number()
            if chunk.attributes().get(b"_hidden") == b"1":
                scene.hidden_layers.add(layer)
        elif kind in (b"nTRN", b"nGRP", b"nSHP"):
            number = chunk.number()
            scene.nodes[number] = _read_node(kind, chunk)
    raise Damaged(f"it has more than the limit of {MAX_CHUNKS:,} chunks")


def _placements(scene: _Scene) -> Iterator[tuple[int, Array, Array]]:
    """Each visible model's number, turn and shift."""
    origin = _Node(hidden=False)
    if not scene.nodes:  # an older file, in which any further models are frames of an animation
        yield 0, origin.turn, origin.shift
        return
    waiting, visits = [(0, origin.turn, origin.shift)], 0
    while waiting:
        number, turn, shift = waiting.pop()
        if (node := scene.nodes.get(number)) is None:
            raise Damaged(f"its scene refers to a node {number} that it does not have")
        if node.hidden or node.layer in scene.hidden_layers:
            continue
        visits += len(node.children)
        if visits > MAX_PLACEMENTS:
            raise Damaged(f"its scene has a loop, or over the limit of {MAX_PLACEMENTS:,} parts")
        turn, shift = turn @ node.turn, turn @ node.shift + shift
        if node.model is not None:
            yield node.model, turn, shift
        waiting += [(child, turn, shift) for child in reversed(node.children)]


def _placed(points: Array, size: Array, turn: Array, shift: Array) -> Array:
    """A model's voxels in the scene. Their centres turn about the middle, rounded down."""
    axes, signs = np.abs(turn).argmax(1), turn.sum(1)
    return (points[:, axes] - size[axes] // 2) * signs - (signs < 0) + shift


def read_vox(data: bytes, source: str) -> World:
    scene = _read_scene(data)
    if len(scene.sizes) != len(scene.voxels):
        raise Damaged("a model lacks its size or its voxels")
    for size, voxels in zip(scene.sizes, scene.voxels, strict=True):
        check_size(source, tuple(size.tolist()))
        if (voxels[:, :3] >= size).any():
            raise Damaged("a model has voxels outside its size")
    placements = list(_placements(scene))
    if not placements or not all(0 <= model < len(scene.sizes) for model, *_ in placements):
        raise Damaged("its scene shows no model, or one that it does not have")
    if sum(len(scene.voxels[model]) for model, *_ in placements) > MAX_CELLS:
        raise Damaged(f"it places more than the limit of {MAX_CELLS:,} voxels")
    corners = np.concatenate(
        [
            _placed(np.outer((0, 1), scene.sizes[model] - 1), scene.sizes[model], turn, shift)
            for model, turn, shift in placements
        ]
    )
    low = corners.min(0)
    across, along, tall = (corners.max(0) - low + 1).tolist()
    check_size(source, (across, tall, along))
    blocks = np.zeros((across, tall, along), np.uint16)
    for model, turn, shift in placements:
        voxels = scene.voxels[model]
        x, y, z = _placed(voxels, scene.sizes[model], turn, shift - low).T
        blocks[x, z, along - 1 - y] = voxels[:, 3]  # turned upright, not mirrored
    return World(blocks, ("air", *(f"#{bytes(colour).hex()}" for colour in scene.colours)))
