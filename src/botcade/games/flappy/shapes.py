"""The pixels that the bird and an obstacle cover, and the table of where they collide.

Masks are boolean arrays indexed [x, y]. The art is painted inside these same shapes.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.games.flappy.settings import Corners, FlappySettings, Obstacle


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
BALL = Ellipse(34, 24, 34, 24)
MOST_RUNS = 20_000  # vertical runs of pixels in half an obstacle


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
    if settings.bird == "box":
        return np.ones(size, bool)
    return silhouette(*size) if settings.bird == "mask" else inside(BALL, *size)


def rim_height(settings: FlappySettings) -> int:
    return max(1, round(settings.pipe_width * 0.44))


def lift(settings: FlappySettings, shape: Obstacle) -> Array:
    """How far each column of a slanted pipe is raised."""
    return np.rint(shape.slant * np.linspace(-0.5, 0.5, settings.pipe_width)).astype(int)


def half_mask(settings: FlappySettings, shape: Obstacle, lower: bool, rows: Array) -> Array:
    """An obstacle's upper or lower half, on a run of `rows` counted from its edge of the gap."""
    if shape.is_pipes:
        level = rows + lift(settings, shape)[:, None]
        depth = level if lower else -1 - level
        mask = depth >= 0
        if lip := settings.pipe_lip:
            for side in (slice(lip), slice(-lip, None)):
                mask[side] &= depth[side] < rim_height(settings)
        return mask
    mask = np.zeros((settings.pipe_width, len(rows)), bool)
    for corners in shape.lower if lower else shape.upper:
        pixels, top = _polygon_pixels(corners, settings.pipe_width)
        within = (rows >= top) & (rows < top + pixels.shape[1])
        mask[:, within] |= pixels[:, rows[within] - top]
    return mask


@functools.lru_cache(maxsize=64)
def _polygon_pixels(corners: Corners, width: int) -> tuple[Array, int]:
    """The pixels whose centres a polygon covers, and the row at which they begin."""
    import shapely

    polygon = shapely.Polygon(corners)
    shapely.prepare(polygon)
    rows = np.arange(int(np.floor(polygon.bounds[1])), int(np.ceil(polygon.bounds[3])))
    pixels = shapely.intersects_xy(polygon, np.arange(width)[:, None] + 0.5, rows + 0.5)
    if not pixels.any():
        raise InputError(f"flappy settings: the polygon at {corners[0]} covers no pixel; widen it")
    return pixels, int(rows[0])


def obstacle_mask(settings: FlappySettings, shape: Obstacle, rows: Array) -> Array:
    """A whole obstacle, on `rows` counted from the gap's top."""
    upper = half_mask(settings, shape, False, rows)
    return upper | half_mask(settings, shape, True, rows - settings.gap)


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
    runs = _runs(obstacle)
    if len(runs[0]) > MOST_RUNS:
        raise InputError("flappy settings: an obstacle's outline is too intricate; simplify it")
    x, first, last = (
        (mine[:, None] + theirs).ravel()
        for mine, theirs in zip(_runs(bird[::-1, ::-1]), runs, strict=True)
    )
    size = shape[0] * shape[1]
    begun = np.bincount(x * shape[1] + first, minlength=size)
    ended = np.bincount(x * shape[1] + last + 1, minlength=size)
    return (begun - ended).reshape(shape).cumsum(axis=1)[:, :-1] > 0


class Swollen(NamedTuple):
    """Half obstacles swollen by the bird, so that the bird can be taken for a point.

    Each is indexed [shape, pipe x - left, bird y - that half's edge of the gap - top]. Rows
    beyond either end equal the end's.
    """

    upper: Array
    lower: Array
    left: int
    top: int


_SHAPE_SETTINGS = (
    "bird", "bird_width", "bird_height", "bird_x", "touching_collides",
    "pipe_width", "pipe_lip", "slant", "obstacles",
)  # fmt: skip


def swollen(settings: FlappySettings) -> Swollen:
    return _swollen(*(getattr(settings, name) for name in _SHAPE_SETTINGS))


@functools.lru_cache(maxsize=8)
def _swollen(*values: Any) -> Swollen:
    settings = FlappySettings.model_construct(**dict(zip(_SHAPE_SETTINGS, values, strict=True)))
    bird, margin = bird_mask(settings), int(settings.touching_collides)
    if margin:
        bird = overlaps(np.ones((3, 3), bool), bird)
    height, detail = bird.shape[1], []
    for shape in settings.shapes:
        reach = rim_height(settings) + abs(shape.slant) // 2
        corners = [y for polygon in shape.upper + shape.lower for _, y in polygon]
        detail += corners or [-reach, reach]
    # Long enough that at either end of the table the bird is clear of all detail.
    rows = np.arange(int(min(detail)) - height - 2, int(max(detail)) + height + 2)

    def swell(lower: bool) -> Array:
        masks = (half_mask(settings, shape, lower, rows) for shape in settings.shapes)
        return np.stack([overlaps(bird, mask)[::-1, height - 1 : 1 - height] for mask in masks])

    left = settings.bird_x - margin - settings.pipe_width + 1
    return Swollen(swell(False), swell(True), left, margin + int(rows[0]))


def collisions(settings: FlappySettings) -> Array:
    """Both halves as one table, indexed as `Swollen.upper` is."""
    upper, lower, _, _ = swollen(settings)
    length = upper.shape[2]
    hits = np.empty((*upper.shape[:2], length + settings.gap), bool)
    hits[..., :length], hits[..., length:] = upper, upper[..., -1:]
    hits[..., -length:] |= lower
    hits[..., :-length] |= lower[..., :1]
    return hits


def corridor(settings: FlappySettings) -> tuple[Array, Array]:
    """The highest and lowest y, from the gap's top, of a bird that passes between the halves.

    Each is indexed [shape, pipe x - left], and is infinite where that half is out of the way.
    """
    upper, lower, _, top = swollen(settings)
    roof = np.where(upper.any(2), top + upper.shape[2] - upper[..., ::-1].argmax(2), -np.inf)
    return roof, np.where(lower.any(2), top + settings.gap + lower.argmax(2) - 1, np.inf)
