"""The worlds that the sandbox makes for itself."""

from typing import NamedTuple

import numpy as np

from botcade.core.types import Array
from botcade.games.voxel.rules.state import AIR, BRICK, GRASS, SAND, STONE

HEIGHT = 32
GROUND = 2  # the level of feet on flat ground: grass over stone
BORDER = 3  # its height above the ground
BLOCKS_A_HILL = 216


class Arena(NamedTuple):
    blocks: Array  # [x, y, z]
    colours: tuple[int, ...] = ()  # 0xRRGGBB, of a level's own kinds of block
    # Rows of x, y, z. Without them, anywhere in the largest part that can be walked about in.
    player_starts: Array | None = None
    mob_starts: Array | None = None


def meadow(across: int, tall: int, along: int) -> Array:
    blocks = np.full((across, tall, along), AIR, np.uint8)
    blocks[:, : GROUND - 1], blocks[:, GROUND - 1] = STONE, GRASS
    return blocks


def _raise(blocks: Array, heights: Array, kinds: Array | int) -> None:
    """Pile up heights[x, z] blocks on the ground."""
    piled = np.arange(HEIGHT - GROUND)[:, None] < heights[:, None, :]
    np.copyto(blocks[:, GROUND:], np.broadcast_to(kinds, heights.shape)[:, None], "unsafe", piled)


def _on_ground(mask: Array) -> Array:
    return np.insert(np.argwhere(mask), 1, GROUND, axis=1)


def _hills(blocks: Array, random: np.random.Generator) -> Arena:
    side = len(blocks)
    heights, kinds = np.zeros((side, side), int), np.zeros((side, side), np.uint8)
    for _ in range(side * side // BLOCKS_A_HILL):
        x, z = random.integers(10, side - 10, 2)
        radius, height = random.integers(4, 9), random.integers(1, 7)
        near = np.s_[x - radius : x + radius + 1, z - radius : z + radius + 1]
        squares = np.square(np.arange(-radius, radius + 1))
        hill = np.minimum(radius + 1 - np.sqrt(squares[:, None] + squares).round(), height)
        kinds[near][hill > heights[near]] = random.choice([GRASS, GRASS, SAND, BRICK])
        heights[near] = np.maximum(heights[near], hill)
    _raise(blocks, heights, kinds)
    return Arena(blocks)


def _rough(blocks: Array, random: np.random.Generator) -> Arena:
    """Plateaus with cliffs, and ruined walls."""
    side = len(blocks)
    heights = np.zeros((side, side), int)
    for x, z, across, along in random.integers(
        (0, 0, 3, 3), (side, side, 12, 12), (side * side // 40, 4)
    ):
        heights[x : x + across, z : z + along] += 1
    heights = np.minimum(heights, 12)
    walls = np.zeros((side, side), bool)
    for x, z, length in random.integers((0, 0, 6), (side, side, 16), (side * side // 200, 3)):
        walls[np.s_[x : x + length, z] if length % 2 else np.s_[x, z : z + length]] = True
    _raise(blocks, heights + 2 * walls, np.where(walls, BRICK, GRASS))
    return Arena(blocks)


def _maze(blocks: Array, random: np.random.Generator) -> Arena:
    """Dug depth first, with a few more openings so that it has loops."""
    side = len(blocks)
    dug, trail = np.zeros((side, side), bool), [(1, 1)]
    dug[1, 1] = True
    while trail:
        x, z = trail[-1]
        ways = [(x + 2, z), (x - 2, z), (x, z + 2), (x, z - 2)]
        fresh = [way for way in ways if min(way) > 0 and max(way) < side - 1 and not dug[way]]
        if fresh:
            to_x, to_z = fresh[random.integers(len(fresh))]
            dug[to_x, to_z] = dug[(x + to_x) // 2, (z + to_z) // 2] = True
            trail.append((to_x, to_z))
        else:
            trail.pop()
    x, z = 2 * random.integers(1, (side - 1) // 2, (2, side * side // 80))
    dug[x, z - 1] = True
    _raise(blocks, 2 * ~dug, BRICK)
    return Arena(blocks, (), _on_ground(dug), _on_ground(dug))


def _half(side: int, first: int, last: int) -> Array:
    """The cells of the ground from one x up to another, inside the border."""
    mask = np.zeros((side, side), bool)
    mask[first:last, 1:-1] = True
    return _on_ground(mask)


def _stairs(blocks: Array, random: np.random.Generator) -> Arena:
    """The player is on a tower whose stairs face away from the mobs."""
    side, middle = len(blocks), len(blocks) // 2
    heights = np.zeros((side, side), int)
    heights[middle - 1 : middle + 2, middle - 1 : middle + 2] = 5
    heights[middle + 2 : middle + 6, middle] = 4, 3, 2, 1
    _raise(blocks, heights, BRICK)
    return Arena(blocks, (), np.array([[middle, GROUND + 5, middle]]), _half(side, 1, middle - 3))


def _wall(blocks: Array, random: np.random.Generator) -> Arena:
    """A wall two high parts the player from the mobs, but for a gap at one end."""
    side, middle = len(blocks), len(blocks) // 2
    blocks[middle, GROUND : GROUND + 2, 2:] = BRICK
    return Arena(blocks, (), _half(side, middle + 2, side - 1), _half(side, 1, middle - 1))


_MAKERS = {
    "hills": _hills, "flat": lambda blocks, random: Arena(blocks), "rough": _rough,
    "maze": _maze, "stairs": _stairs, "wall": _wall,
}  # fmt: skip


def generate(kind: str, side: int, seed: int) -> Arena:
    arena = _MAKERS[kind](meadow(side, HEIGHT, side), np.random.default_rng(seed))
    for edge in (arena.blocks[:: side - 1], arena.blocks[:, :, :: side - 1]):
        edge[edge != AIR] = STONE
        edge[:, : GROUND + BORDER] = STONE
    return arena
