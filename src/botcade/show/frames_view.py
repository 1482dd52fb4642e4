"""The view of an environment that draws its own frames."""

import pygame

from botcade.core.types import Array
from botcade.show.population import Painter
from botcade.show.view import Scene, View

MOST_GHOSTS = 16  # as an environment takes milliseconds to draw a frame


def _draw_frame(surface: pygame.Surface, state: Array) -> None:
    if env := state[0]:
        surface.blit(pygame.surfarray.make_surface(env.render().swapaxes(0, 1)), (0, 0))


class FramesView(View):
    """A state is an object whose `render()` gives an array [y, x, rgb]."""

    ghosts = draws_captions = False

    def __init__(self, shape: tuple[int, ...], fps: float) -> None:
        self.size, self.fps = (shape[1], shape[0]), round(fps)
        self._painter = Painter(_draw_frame, self.size, most=MOST_GHOSTS)

    def draw(self, surface: pygame.Surface, scene: Scene) -> None:
        self._painter.paint(surface, scene)
