"""A picture of a state's world from a camera, kept up to date with its edits."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pygame
from scipy.ndimage import distance_transform_cdt

from botcade.core.types import Array
from botcade.core.workers import all_cores
from botcade.games.voxel import art
from botcade.games.voxel.edits import EditTracker
from botcade.games.voxel.raycast import NEAR, Camera, Canvas, draw_blocks, draw_boxes
from botcade.games.voxel.rules.person import gaze
from botcade.games.voxel.rules.state import AIR, Rules

FIELD_OF_VIEW = math.radians(65)  # from top to bottom
LONGEST_LEAP = 32
THREADS = min(all_cores(), 4)


class Scenery:
    def __init__(self, rules: Rules, colours: tuple[int, ...], size: tuple[int, int]) -> None:
        self.size = size
        self.textures = art.textures(colours)
        channels = (self.textures[..., None] >> (16, 8, 0)) & 255
        averages = (channels.mean((2, 3)).astype(np.int32) << (16, 8, 0)).sum(-1, dtype=np.int32)
        pixels = np.zeros(size[::-1], np.int32)
        self._canvas = Canvas(pixels, np.zeros(size[::-1], np.float32), self.textures, averages)
        self._surface = pygame.Surface(size, 0, 32, (0xFF0000, 0xFF00, 0xFF, 0))
        self._helpers = ThreadPoolExecutor(THREADS, "botcade-view")
        self._edits = EditTracker(rules)
        self._cells = rules.blocks.astype(np.int16)
        self._top = int(np.flatnonzero(rules.blocks.any((0, 2))).max()) + 1
        self._cells[:, self._top :] = -LONGEST_LEAP
        covered = np.zeros(rules.blocks.shape[::2], bool)
        for level in reversed(range(self._top)):
            covered |= rules.blocks[:, level] != AIR
            leaps = distance_transform_cdt(~covered, "chessboard")
            self._cells[:, level] -= np.minimum(leaps, LONGEST_LEAP).astype(np.int16)

    def camera(self, eye: Array, yaw: float, pitch: float, sight: float) -> Camera:
        focus = self.size[1] / 2 / math.tan(FIELD_OF_VIEW / 2)
        right, down = gaze(yaw + math.pi / 2, 0.0), gaze(yaw, pitch - math.pi / 2)
        return Camera(
            tuple(map(float, eye)),  # type: ignore[arg-type]
            gaze(yaw, pitch),
            (right[0] / focus, right[1] / focus, right[2] / focus),
            (down[0] / focus, down[1] / focus, down[2] / focus),
            focus,
            float(sight),
        )

    def paint(self, state: Array, camera: Camera, boxes: Array) -> pygame.Surface:
        """`boxes` are bodies, as `draw_boxes` takes them. The surface is reused."""
        for x, y, z, kind in np.column_stack(self._edits.changes(state)).tolist():
            self._edit(x, y, z, kind)
        scene = self._cells, self._top, camera, self._canvas
        shares = [
            self._helpers.submit(draw_blocks, *scene, row, THREADS) for row in range(1, THREADS)
        ]
        draw_blocks(*scene, 0, THREADS)
        for share in shares:
            share.result()
        nearest_first = np.argsort((boxes[:, :3] - camera.eye) @ camera.ahead, kind="stable")
        draw_boxes(boxes[nearest_first], camera, self._canvas)
        pygame.surfarray.pixels2d(self._surface).T[:] = self._canvas.pixels
        return self._surface

    def project(self, camera: Camera, points: Array) -> tuple[Array, Array]:
        """Where points [..., xyz] fall in the picture, and which of them are ahead of the eye."""
        offsets = points - camera.eye
        depths = offsets @ camera.ahead
        scale = camera.focus**2 / np.maximum(depths, NEAR)[..., None]
        pixels = offsets @ np.transpose([camera.right, camera.down]) * scale
        return pixels + np.divide(self.size, 2), depths > NEAR

    def _edit(self, x: int, y: int, z: int, kind: int) -> None:
        if kind != AIR:
            # No leap may now pass over this block.
            self._top = max(self._top, y + 1)
            west, north = max(x - LONGEST_LEAP, 0), max(z - LONGEST_LEAP, 0)
            near = self._cells[west : x + LONGEST_LEAP, : y + 1, north : z + LONGEST_LEAP]
            across = abs(np.arange(len(near), dtype=np.int16) + west - x)[:, None, None]
            along = abs(np.arange(near.shape[2], dtype=np.int16) + north - z)
            np.maximum(near, -np.maximum(across, along), out=near)
        self._cells[x, y, z] = kind
