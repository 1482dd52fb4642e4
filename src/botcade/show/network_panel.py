"""A bot's network, drawn live over the game."""

import math

import pygame

from botcade.core.bot import Bot
from botcade.core.types import Array
from botcade.show.network_layout import layout, output_names
from botcade.show.paint import WHITE, blend, write

POSITIVE, NEGATIVE, IDLE = (90, 200, 255), (255, 130, 90), (70, 70, 90)
MOST_LABELS = 12


class NetworkPanel:
    def __init__(self, bot: Bot, screen: tuple[int, int]) -> None:
        assert bot.diagram is not None and bot.saved is not None
        width = min(screen[0] - 16, 380)
        height = min(screen[1] // 3, 28 * len(bot.diagram.inputs) + 24)
        self._backing = pygame.Surface((width, height), pygame.SRCALPHA)
        self._corner = (screen[0] - width - 8, screen[1] - height - 8)
        pygame.draw.rect(
            self._backing, (24, 22, 38, 205), self._backing.get_rect(), border_radius=10
        )
        places, links = layout(bot.diagram)
        left, right = 0.3 * width, 0.84 * width
        self._places = {
            node: (left + x * (right - left), 6 + y * (height - 12))
            for node, (x, y) in places.items()
        }
        self._radius = max(2, min(8, height // (2 * len(places)) + 2))
        strongest = max((abs(weight) for *_, weight in links), default=1) or 1
        for source, target, weight in links:
            colour = blend(
                IDLE, POSITIVE if weight > 0 else NEGATIVE, 0.3 + 0.7 * abs(weight) / strongest
            )
            thickness = 1 + round(2 * abs(weight) / strongest)
            pygame.draw.line(
                self._backing, colour, self._places[source], self._places[target], thickness
            )
        outputs = bot.diagram.outputs
        for nodes, names, side, offset in (
            (bot.diagram.inputs, bot.saved.features, "midright", -12),
            (outputs, output_names(bot.saved.actions.names, len(outputs)), "midleft", 12),
        ):
            for node, name in zip(nodes, names if len(nodes) <= MOST_LABELS else (), strict=False):
                x, y = self._places[node]
                write(self._backing, name, max(14, width // 21), WHITE, **{side: (x + offset, y)})

    def draw(self, surface: pygame.Surface, values: Array) -> None:
        """`values` is the memory of the player whose thinking is shown."""
        surface.blit(self._backing, self._corner)
        for node, (x, y) in self._places.items():
            value = math.tanh(values[node]) if math.isfinite(values[node]) else 0.0
            colour = blend(IDLE, POSITIVE if value > 0 else NEGATIVE, abs(value))
            centre = self._corner[0] + x, self._corner[1] + y
            pygame.draw.circle(surface, WHITE, centre, self._radius + 1)
            pygame.draw.circle(surface, colour, centre, self._radius)
