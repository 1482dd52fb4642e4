"""The view of a user's game: its own `draw` function, and the usual keys."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pygame

from botcade.core.spaces import Actions
from botcade.show.view import Controls, Scene, View

_NUMBER_KEYS = range(pygame.K_1, pygame.K_9 + 1)
_AXES = ((pygame.K_LEFT, pygame.K_RIGHT), (pygame.K_DOWN, pygame.K_UP))


class FunctionView(View):
    ghosts = False

    def __init__(
        self,
        draw: Callable[[pygame.Surface, Any], None],
        size: tuple[int, int],
        fps: int,
        actions: Actions,
    ) -> None:
        self._draw, self.size, self.fps, self._actions = draw, size, fps, actions
        self.linger = fps // 2
        numbered = ", ".join(f"{index + 1} {name}" for index, name in enumerate(actions.names[:9]))
        self.keys = "Arrow keys" if actions.kind == "continuous" else f"Hold {numbered}"

    def draw(self, surface: pygame.Surface, scene: Scene) -> None:
        surface.fill((0, 0, 0))
        self._draw(surface, scene.states[0])
        self.draw_captions(surface, scene, {})

    def control(self, controls: Controls) -> list[float]:
        down, count = controls.held | controls.pressed, len(self._actions.names)
        if self._actions.kind == "continuous":
            pushes = [(high in down) - (low in down) for low, high in _AXES] + [0] * count
            return [
                (low + high + push * (high - low)) / 2
                for (low, high), push in zip(self._actions.bounds, pushes, strict=False)
            ]
        pressed = [float(key in down) for key in _NUMBER_KEYS] + [0.0] * count
        return (
            pressed[:count]
            if self._actions.kind == "buttons"
            else [float(np.argmax(pressed[:count]))]
        )
