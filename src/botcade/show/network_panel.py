"""A bot's network, drawn live beside the game."""

import math
from collections import Counter

import pygame

from botcade.core.bot import Bot
from botcade.core.types import Array
from botcade.show.network_layout import layout, output_names
from botcade.show.paint import BACKDROP, WHITE, blend, text_width, write

POSITIVE, NEGATIVE, IDLE = (90, 200, 255), (255, 130, 90), (70, 70, 90)
WIDTH, LEAST_HEIGHT = 340, 240
MARGIN, LABEL_SIZE, LONGEST_LABEL = 12, 17, 16
MOST_SPACING = 56  # between the nodes of the longest column


class NetworkPanel:
    def __init__(self, bot: Bot, height: int) -> None:
        assert bot.diagram is not None and bot.saved is not None
        self.size = WIDTH, max(height, LEAST_HEIGHT)
        self._backing = pygame.Surface(self.size, depth=32)
        self._backing.fill(BACKDROP)
        places, links = layout(bot.diagram)
        rows = max(Counter(x for x, _ in places.values()).values())
        span = min(self.size[1] - 2 * MARGIN, MOST_SPACING * max(rows, 3))
        self._radius = max(2, min(8, span // (2 * rows) - 2))

        def labels(nodes: list[int], names: tuple[str, ...]) -> dict[int, str]:
            named = zip(nodes, names, strict=False)
            shown = {node: name[:LONGEST_LABEL] for node, name in named if node in places}
            return shown if len(shown) * 0.7 * LABEL_SIZE <= span else {}

        inputs, outputs, _ = bot.diagram
        sides = (
            labels(inputs, bot.saved.features),
            labels(outputs, output_names(bot.saved.actions.names, len(outputs))),
        )
        left, right = (
            2 * MARGIN + max((text_width(name, LABEL_SIZE) for name in side.values()), default=0)
            for side in sides
        )
        top = (self.size[1] - span) / 2
        self._places = {
            node: (left + x * (WIDTH - left - right), top + y * span)
            for node, (x, y) in places.items()
        }
        self._draw_links(links)
        for side, anchor, offset in zip(sides, ("midright", "midleft"), (-12, 12), strict=True):
            for node, name in side.items():
                x, y = self._places[node]
                write(self._backing, name, LABEL_SIZE, WHITE, **{anchor: (x + offset, y)})

    def _draw_links(self, links: list[tuple[int, int, float]]) -> None:
        strongest = max((abs(weight) for *_, weight in links), default=1) or 1
        thickest = 3 if len(links) < 100 else 1
        for source, target, weight in links:
            strength, ends = abs(weight) / strongest, (self._places[source], self._places[target])
            colour = blend(BACKDROP, POSITIVE if weight > 0 else NEGATIVE, 0.15 + 0.7 * strength)
            if (thickness := round(thickest * strength)) > 1:
                pygame.draw.line(self._backing, colour, *ends, thickness)
            else:
                pygame.draw.aaline(self._backing, colour, *ends)

    def draw(self, surface: pygame.Surface, left: int, values: Array) -> None:
        """`values` is the memory of the player whose thinking is shown."""
        surface.blit(self._backing, (left, 0))
        for node, (x, y) in self._places.items():
            value = math.tanh(values[node]) if math.isfinite(values[node]) else 0.0
            colour = blend(IDLE, POSITIVE if value > 0 else NEGATIVE, abs(value))
            pygame.draw.aacircle(surface, WHITE, (left + x, y), self._radius + (self._radius > 2))
            pygame.draw.aacircle(surface, colour, (left + x, y), self._radius)
