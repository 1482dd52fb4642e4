"""The pixels that the bird and a pipe cover, and the table of where they collide.

Masks are boolean arrays indexed [x, y]. The art is painted inside these same shapes.
"""

from typing import NamedTuple

import numpy as np

from botcade.core.types import Array
from botcade.games.flappy.settings import FlappySettings


class Ellipse(NamedTuple):
    """In a bird 68 wide and 48 high."""

    x: float
    y: float
    x_radius: float
    y_radius: float


BIRD_BOX = (68, 48)
BODY = Ellipse(33, 24, 26, 24)
BEAK = Ellipse(57, 28, 11, 7.5)
TAIL = Ellipse(9, 17, 9, 7)


def inside(ellipse: Ellipse, width: int, height: int) -> Array:
    """The pixels of a bird of this size whose centres lie in the ellipse."""
    x = (np.arange(width)[:, None] + 0.5) * BIRD_BOX[0] / width
    y = (np.arange(height) + 0.5) * BIRD_BOX[1] / height
    return ((x - ellipse.x) / ellipse.x_radius) ** 2 + (
        (y - ellipse.y) / ellipse.y_radius
    ) ** 2 <= 1


def silhouette(width: int, height: int) -> Array:
    return np.any([inside(part, width, height) for part in (BODY, BEAK, TAIL)], axis=0)


def bird_mask(settings: FlappySettings) -> Array:
    size = settings.bird_width, settings.bird_height
    return silhouette(*size) if settings.bird == "mask" else np.ones(size, bool)


def rim_height(settings: FlappySettings) -> int:
    return max(1, round(settings.pipe_width * 0.44))


def pipe_mask(settings: FlappySettings, length: int) -> Array:
    """A pair of pipes, each `length` long, and the gap between them."""
    lower = np.ones((settings.pipe_width, length), bool)
    if lip := settings.pipe_lip:
        lower[:lip, rim_height(settings) :] = lower[-lip:, rim_height(settings) :] = False
    return np.hstack([lower[:, ::-1], np.zeros((settings.pipe_width, settings.gap), bool), lower])


def _runs(mask: Array) -> tuple[Array, Array, Array]:
    """The x, first y and last y of each vertical run of pixels."""
    edges = np.diff(mask.astype(np.int8), axis=1, prepend=0, append=0)
    x, first = np.nonzero(edges > 0)
    return x, first, np.nonzero(edges < 0)[1] - 1


def overlaps(bird: Array, obstacle: Array) -> Array:
    """Every placing at which two masks share a pixel: their Minkowski sum.

    Entry [i, j] has the bird's bottom-right pixel on the obstacle's pixel (i, j).
    """
    shape = (bird.shape[0] + obstacle.shape[0] - 1, bird.shape[1] + obstacle.shape[1])
    x, first, last = (
        (mine[:, None] + theirs).ravel()
        for mine, theirs in zip(_runs(bird[::-1, ::-1]), _runs(obstacle), strict=True)
    )
    size = shape[0] * shape[1]
    begun = np.bincount(x * shape[1] + first, minlength=size)
    ended = np.bincount(x * shape[1] + last + 1, minlength=size)
    return (begun - ended).reshape(shape).cumsum(axis=1)[:, :-1] > 0


class Collisions(NamedTuple):
    """hits[pipe x - left, bird y - gap top - top]; rows beyond either end equal the end's."""

    hits: Array
    left: int
    top: int


def collisions(settings: FlappySettings) -> Collisions:
    bird, margin = bird_mask(settings), int(settings.touching_collides)
    if margin:
        bird = overlaps(np.ones((3, 3), bool), bird)
    height = bird.shape[1]
    # Long enough that at either end of the table the bird is wholly beside the shaft.
    length = rim_height(settings) + height
    table = overlaps(bird, pipe_mask(settings, length))[::-1, height - 1 : 1 - height]
    left = settings.bird_x - margin - settings.pipe_width + 1
    return Collisions(np.ascontiguousarray(table), left, margin - length)
