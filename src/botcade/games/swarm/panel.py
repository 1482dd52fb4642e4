"""The strip under the arena: the chosen UFO's inputs, and a live plot of the crowd."""

from collections import deque
from collections.abc import Mapping, Sequence

import numpy as np
import pygame

from botcade.games.swarm import art
from botcade.show.paint import WHITE, write

SAMPLES = 240  # that the plot holds, a second or more apart
SMOOTHING = 5  # samples in the moving mean
LETTERS = 20


class Trend:
    """Two rates over time, from a crowd's running means."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = labels
        self._rates: deque[np.ndarray] = deque(maxlen=SAMPLES)
        self._last = 0.0, np.zeros(len(labels))

    def note(self, seconds: float, means: Sequence[float]) -> None:
        """Take the means since the episode began, `seconds` ago."""
        totals = np.array(means) * seconds
        if seconds < self._last[0]:
            self._last = 0.0, 0 * totals
        if seconds > self._last[0]:
            self._rates.append(np.maximum(totals - self._last[1], 0) / (seconds - self._last[0]))
            self._last = seconds, totals

    def draw(self, surface: pygame.Surface, area: pygame.Rect) -> None:
        plot = pygame.Rect(area.x, area.y + LETTERS, area.w, area.h - LETTERS)
        pygame.draw.lines(
            surface, art.FAINT, False, [plot.topleft, plot.bottomleft, plot.bottomright]
        )
        rates = np.array(self._rates).reshape(-1, len(self._labels))
        sums = np.cumsum(rates, axis=0)
        sums[SMOOTHING:] -= sums[:-SMOOTHING].copy()
        smooth = sums / np.minimum(np.arange(1, len(sums) + 1), SMOOTHING)[:, None]
        for index, colour in enumerate((art.HURT, art.HEALTHY)):
            line = smooth[:, index]
            now = f"{line[-1]:,.{int(line[-1] < 100)}f}" if len(line) else ""
            corner = area.x + index * area.w // 2, area.y - 2
            write(surface, f"{self._labels[index]} {now}", LETTERS, colour, topleft=corner)
            if len(line) > 1:
                xs = plot.x + np.arange(len(line)) * plot.w / max(len(line) - 1, 30)
                ys = plot.bottom - 1 - line / max(line.max(), 1) * (plot.h - 4)
                pygame.draw.lines(surface, colour, False, np.stack([xs, ys], 1).tolist(), 2)


def draw_inputs(
    surface: pygame.Surface, area: pygame.Rect, title: str, inputs: Mapping[str, float]
) -> None:
    """A bar for each input, from -1 to 1, in two columns."""
    write(surface, title, LETTERS, art.CHOSEN, topleft=(area.x, area.y - 2))
    rows, width = 4, area.w // 2
    for index, (name, value) in enumerate(inputs.items()):
        x = area.x + index // rows * width
        y = area.y + LETTERS + index % rows * (area.h - LETTERS) // rows
        write(surface, name, LETTERS - 2, WHITE, topleft=(x, y))
        track = pygame.Rect(x + width * 0.42, y + 3, width * 0.5, 10)
        bar = pygame.Rect(track.centerx, track.y, min(max(value, -1), 1) * track.w / 2, track.h)
        bar.normalize()
        surface.fill(art.FAINT, track)
        surface.fill(art.GLASS, bar)
        surface.fill(WHITE, (track.centerx, track.y - 1, 1, track.h + 2))
