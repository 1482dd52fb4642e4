"""Drawing blocks and bodies with a ray for each pixel.

In the array of cells, a block is its kind, and air is 0 or less. Air of -r says that the columns
less than r away hold nothing from that level up, so that a ray can leap across them.
"""

import math
from typing import NamedTuple

import numpy as np

from botcade.core.jit import inline, kernel
from botcade.core.types import Array
from botcade.games.voxel.art import FRONT, SIDE, TEXELS, TOP

NEAR = 0.05
HORIZON, ZENITH = 0xC4E0F8, 0x5A9BE6
_LIGHT = np.array([200, 256, 168])  # of 256, by the axis that a face looks along
_BLURRED = 0.09  # how many pixels wide a texel may be before its texture fades to one colour
Vector = tuple[float, float, float]


class Camera(NamedTuple):
    """A pixel's ray is `ahead`, plus `right` and `down` for each pixel from the middle."""

    eye: Vector
    ahead: Vector
    right: Vector
    down: Vector
    focus: float  # pixels that something a block wide and a block away would cover
    sight: float  # blocks, at which the haze hides everything


class Canvas(NamedTuple):
    pixels: Array  # [row, column], 0xRRGGBB
    depths: Array  # along the camera's `ahead`
    textures: Array
    averages: Array  # [kind, face]


@inline
def _mix(one: int, other: int, share: int) -> int:
    """One colour moved share / 256 of the way to another."""
    outer = ((one & 0xFF00FF) * (256 - share) + (other & 0xFF00FF) * share) >> 8
    green = ((one & 0xFF00) * (256 - share) + (other & 0xFF00) * share) >> 8
    return (outer & 0xFF00FF) | (green & 0xFF00)


@inline
def _ray(camera: Camera, canvas: Canvas, row: int, column: int) -> Vector:
    """Never exactly along a face, as the pixel's middle is nudged."""
    x, y = column + 0.5001 - 0.5 * canvas.pixels.shape[1], row + 0.5001 - 0.5 * len(canvas.pixels)
    ahead, right, down = camera.ahead, camera.right, camera.down
    return (
        ahead[0] + x * right[0] + y * down[0] + 1e-12,
        ahead[1] + x * right[1] + y * down[1] + 1e-12,
        ahead[2] + x * right[2] + y * down[2] + 1e-12,
    )


@inline
def _cross(eye: Vector, ray: Vector, low: Vector, high: Vector) -> tuple[float, float, int]:
    """The depths at which a ray enters and leaves a box, and the axis of the first face."""
    enters, leaves, face = -math.inf, math.inf, 0
    for axis in range(3):
        per = 1.0 / ray[axis]
        one, other = (low[axis] - eye[axis]) * per, (high[axis] - eye[axis]) * per
        if min(one, other) > enters:
            enters, face = min(one, other), axis
        leaves = min(leaves, max(one, other))
    return enters, leaves, face


@inline
def _shade(
    camera: Camera, canvas: Canvas, kind: int, face: int, axis: int, at: Vector, depth: float
) -> int:
    """The colour at a point of a box, whose coordinates go from 0 to 1."""
    u, v = (at[0], at[2]) if axis == 1 else (at[2 - axis], 1.0 - at[1])
    row, column = min(max(int(v * TEXELS), 0), TEXELS - 1), min(max(int(u * TEXELS), 0), TEXELS - 1)
    blur = min(int(depth * (256 * _BLURRED * 2 * TEXELS / camera.focus)), 200)
    colour = _mix(canvas.textures[kind, face, row, column], canvas.averages[kind, face], blur)
    haze = min(depth * (1.0 / camera.sight), 1.0)
    return _mix(_mix(0, colour, _LIGHT[axis]), HORIZON, int(256 * haze * haze))


@inline
def _march(
    cells: Array, top: int, camera: Camera, ray: Vector
) -> tuple[int, float, int, tuple[int, int, int]]:
    """The kind of block that a ray hits (0 for none), how deep, the face's axis, and the cell."""
    (eye_x, eye_y, eye_z), (dx, dy, dz) = camera.eye, ray
    across, _, along = cells.shape
    corner = float(across), float(top), float(along)
    depth, last, axis = _cross(camera.eye, ray, (0.0, 0.0, 0.0), corner)
    depth, last = max(depth, 0.0), min(last - 1e-6, camera.sight)
    per_x, per_y, per_z = 1.0 / dx, 1.0 / dy, 1.0 / dz
    east, up, south = int(dx > 0), int(dy > 0), int(dz > 0)
    while depth < last:
        beyond = depth + 1e-6
        x, y, z = int(eye_x + beyond * dx), int(eye_y + beyond * dy), int(eye_z + beyond * dz)
        if not (0 <= x < across and 0 <= y < top and 0 <= z < along):
            break
        kind = cells[np.uint32(x), np.uint32(y), np.uint32(z)]
        if kind > 0:
            return kind, depth, axis, (x, y, z)
        reach = max(-kind, 1)
        to_x = ((x + reach if east else x + 1 - reach) - eye_x) * per_x
        to_z = ((z + reach if south else z + 1 - reach) - eye_z) * per_z
        to_y = ((top if up and kind else y + up) - eye_y) * per_y
        axis = 1 if to_y <= min(to_x, to_z) else 0 if to_x < to_z else 2
        depth = max(min(to_x, to_y, to_z), beyond)
    return 0, math.inf, 0, (0, 0, 0)


@kernel
def draw_blocks(
    cells: Array, top: int, camera: Camera, canvas: Canvas, first: int, stride: int
) -> None:
    """Fill every `stride`th row with the sky and the blocks, which are all below level `top`."""
    eye = camera.eye
    for row in range(first, len(canvas.pixels), stride):
        for column in range(canvas.pixels.shape[1]):
            ray = _ray(camera, canvas, row, column)
            kind, depth, axis, (x, y, z) = _march(cells, top, camera, ray)
            canvas.depths[row, column] = depth
            if kind == 0:
                colour = _mix(HORIZON, ZENITH, min(max(int(400 * ray[1]), 0), 256))
            else:
                at = (
                    eye[0] + depth * ray[0] - x,
                    eye[1] + depth * ray[1] - y,
                    eye[2] + depth * ray[2] - z,
                )
                face = TOP if axis == 1 and ray[1] < 0 else SIDE
                colour = _shade(camera, canvas, kind, face, axis, at, depth)
                # Higher ground is lighter, or terraces seen from above would merge.
                colour = _mix(colour, 0xFFFFE0, 5 * min(y, 12) if face == TOP else 0)
            canvas.pixels[row, column] = colour


@inline
def _dot(one: Vector, other: Vector) -> float:
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2]


@inline
def _outline(
    camera: Camera, canvas: Canvas, low: Vector, high: Vector
) -> tuple[range, range, float]:
    """The rows and columns that a box may cover, and its least depth."""
    rows, columns = canvas.pixels.shape
    left = upper = nearest = math.inf
    right = lower = furthest = -math.inf
    for corner in range(8):
        offset = (
            (high[0] if corner & 1 else low[0]) - camera.eye[0],
            (high[1] if corner & 2 else low[1]) - camera.eye[1],
            (high[2] if corner & 4 else low[2]) - camera.eye[2],
        )
        depth = _dot(offset, camera.ahead)
        scale = camera.focus * camera.focus / max(depth, NEAR)
        x, y = _dot(offset, camera.right) * scale, _dot(offset, camera.down) * scale
        left, right, upper, lower = min(left, x), max(right, x), min(upper, y), max(lower, y)
        nearest, furthest = min(nearest, depth), max(furthest, depth)
    if furthest < NEAR:
        return range(0), range(0), nearest
    return (
        range(max(int(upper + rows / 2), 0), min(int(lower + rows / 2) + 1, rows)),
        range(max(int(left + columns / 2), 0), min(int(right + columns / 2) + 1, columns)),
        nearest,
    )


@kernel
def draw_boxes(boxes: Array, camera: Camera, canvas: Canvas) -> None:
    """Draw rows of a least corner, a greatest corner and a kind. Nearest first is quickest."""
    eye = camera.eye
    for index in range(len(boxes)):
        box = boxes[index]
        low, high, kind = (box[0], box[1], box[2]), (box[3], box[4], box[5]), int(box[6])
        rows, columns, nearest = _outline(camera, canvas, low, high)
        for row in rows:
            for column in columns:
                if canvas.depths[row, column] <= nearest:
                    continue
                ray = _ray(camera, canvas, row, column)
                depth, leaves, axis = _cross(eye, ray, low, high)
                if NEAR < depth < min(leaves, canvas.depths[row, column], camera.sight):
                    at = (
                        (eye[0] + depth * ray[0] - low[0]) / (high[0] - low[0]),
                        (eye[1] + depth * ray[1] - low[1]) / (high[1] - low[1]),
                        (eye[2] + depth * ray[2] - low[2]) / (high[2] - low[2]),
                    )
                    face = TOP if axis == 1 else FRONT
                    canvas.depths[row, column] = depth
                    canvas.pixels[row, column] = _shade(
                        camera, canvas, kind, face, axis, at, depth / 4
                    )
