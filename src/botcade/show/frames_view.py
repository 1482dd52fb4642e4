"""The view of an environment that draws its own frames."""

import pygame

from botcade.show.view import Scene, View


class FramesView(View):
    """A state is an object whose `render()` gives an array [y, x, rgb]."""

    ghosts = False

    def __init__(self, shape: tuple[int, ...], fps: float) -> None:
        self.size, self.fps = (shape[1], shape[0]), round(fps)

    def draw(self, surface: pygame.Surface, scene: Scene) -> None:
        if env := scene.states[0, 0]:
            surface.blit(pygame.surfarray.make_surface(env.render().swapaxes(0, 1)), (0, 0))
        self.draw_captions(surface, scene, {})
