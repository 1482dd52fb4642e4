"""The view of an environment that draws its own frames."""

import pygame

from botcade.core.game import Game
from botcade.core.types import Array
from botcade.show.function_view import FunctionView


def _draw_frame(surface: pygame.Surface, state: Array) -> None:
    if env := state[0]:
        surface.blit(pygame.surfarray.make_surface(env.render().swapaxes(0, 1)), (0, 0))


class FramesView(FunctionView):
    """A state is an object whose `render()` gives an array [y, x, rgb]."""

    most_ghosts = 16  # as an environment takes milliseconds to draw a frame
    copies = 1

    def __init__(self, game: Game, shape: tuple[int, ...], fps: float) -> None:
        super().__init__(game, _draw_frame, (shape[1], shape[0]), round(fps))
