"""Drawing the regions of `geometry`, for the middle of the bird."""

from collections.abc import Sequence

import numpy as np
import pygame

from botcade.core.types import Record
from botcade.games.flappy import geometry
from botcade.games.flappy.art import INK
from botcade.games.flappy.geometry import Placed
from botcade.games.flappy.motion import SUBPIXELS, fall_curve
from botcade.games.flappy.rules import FLYING, Rules
from botcade.games.flappy.settings import FlappySettings
from botcade.show.paint import WHITE, write

TINTS = {
    geometry.FREE: (255, 255, 255, 70),
    geometry.SWOLLEN: (58, 44, 66, 150),
    geometry.BLUE: (30, 70, 230, 150),
    geometry.RED: (236, 48, 56, 150),
    geometry.YELLOW: (255, 226, 20, 240),
    geometry.GREEN: (30, 200, 90, 170),
    geometry.EXTRA_BLUE: (20, 20, 170, 210),
}
LEGEND = (
    ("never tap", (130, 165, 255)),
    ("keep out", (255, 110, 110)),
    ("must tap", (255, 226, 20)),
    ("leads to it", (90, 230, 130)),
)
ARC_FRAMES = 45
_PIXELS = np.array([TINTS[region] for region in sorted(TINTS)], np.uint8)[:, [2, 1, 0, 3]]


class Overlay:
    def __init__(self, settings: FlappySettings, rules: Rules) -> None:
        self._settings, self._rules = settings, rules
        self._centre = settings.bird_x + settings.bird_width // 2
        self._fall = fall_curve(rules.moves, rules.numbers[0]["start_phase"], ARC_FRAMES)
        self._course: list[Placed] | None = None
        self._painted_at = 0
        self._strip = pygame.Surface((0, 0))

    def draw_regions(
        self, surface: pygame.Surface, visible: Sequence[Placed], travelled: int
    ) -> None:
        # The regions scroll with the course, so they are painted only when that changes.
        course = [each._replace(x=each.x + travelled) for each in visible if each.x > self._gone]
        if course != self._course or not 0 <= travelled - self._painted_at < self._settings.width:
            self._course, self._painted_at = course, travelled
            self._strip = self._paint(visible)
        surface.blit(self._strip, (self._painted_at - travelled - self._margin, 0))

    @property
    def _gone(self) -> int:
        return -self._settings.pipe_width - self._settings.bird_width

    @property
    def _margin(self) -> int:
        """How far left of the screen the strip begins, so that frames fall on whole columns."""
        speed = self._settings.pipe_speed
        return -self._centre % speed + speed // 2

    def _paint(self, visible: Sequence[Placed]) -> pygame.Surface:
        settings, speed = self._settings, self._settings.pipe_speed
        rewound = self._centre + self._margin - speed // 2
        earlier = [each._replace(x=each.x + rewound) for each in visible]
        frames = (2 * settings.width + self._margin) // speed + 1
        heights = np.arange(int(settings.ground), dtype=np.float32) - settings.bird_height // 2
        colours = geometry.regions(
            settings, self._rules.numbers[0], self._rules.moves, earlier, frames
        ).colours(heights)
        pixels = np.ascontiguousarray(_PIXELS).view(np.uint32)[:, 0].take(colours.T)
        narrow = pygame.image.frombuffer(pixels.tobytes(), colours.shape, "BGRA")
        return pygame.transform.scale(narrow, (frames * speed, len(heights)))

    def draw_guides(self, surface: pygame.Surface, bird: Record | None) -> None:
        """The legend and, for a bird on its own, its middle and where a tap now would take it."""
        width, height = surface.get_size()
        size = max(14, width // 21)
        for place, (words, colour) in enumerate(LEGEND):
            middle = (place + 0.5) * width / len(LEGEND), height - 1.7 * size
            write(surface, words, size, colour, center=middle)
        if bird is not None and bird["fate"] == FLYING:
            y = bird["y"] / SUBPIXELS + self._settings.bird_height // 2
            xs = self._centre + self._settings.pipe_speed * np.arange(ARC_FRAMES)
            arc = np.stack([xs, y + self._fall], axis=1)
            for point in arc[arc[:, 1] < self._settings.ground].tolist():
                pygame.draw.aacircle(surface, WHITE, point, 1.5)
            pygame.draw.aacircle(surface, INK, arc[0].tolist(), 4)
            pygame.draw.aacircle(surface, WHITE, arc[0].tolist(), 2.5)
