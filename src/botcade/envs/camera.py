"""Drawing an environment's episode, as an array or in a window."""

from typing import Any

import pygame

from botcade.core.types import Array
from botcade.games.entry import Entry
from botcade.show.paint import pixels_of
from botcade.show.playback import view_of
from botcade.show.shrinking import Miniature, shrunk
from botcade.show.view import Scene
from botcade.show.window import Window


class Camera:
    def __init__(self, game: Entry) -> None:
        self._game, self.view = game, view_of(game, game.view)
        self._surface = pygame.Surface(self.view.size, depth=32)
        self._miniature: Miniature | None = None
        self._window: Window | None = None

    def draw(self, game: Entry, state: Array, tick: int, surface: Any = None) -> pygame.Surface:
        if game is not self._game:
            self._game, self.view = game, view_of(game, game.view)
        self.view.draw(surface or self._surface, Scene(state[None], int(tick)))
        return self._surface

    def picture(self, game: Entry, state: Array, tick: int, size: Any = None) -> Array:
        """The episode as [y, x, rgb], at the view's own size or at a `size` that never changes."""
        width, height = self.view.size
        if size is None or size == self.view.size:
            return pixels_of(self.draw(game, state, tick))
        if size[0] > width or size[1] > height:
            return pixels_of(pygame.transform.smoothscale(self.draw(game, state, tick), size))
        if not self.view.only_blits:
            return pixels_of(shrunk(self.draw(game, state, tick), size))
        self._miniature = self._miniature or Miniature(self.view.size, size)
        self.draw(game, state, tick, self._miniature)
        return self._miniature.picture()

    def show(self, game: Entry, state: Array, tick: int) -> None:
        self._window = self._window or Window(f"botcade: {game.name}", needs_display=False)
        self._window.show_frame(self.draw(game, state, tick), self.view.fps)

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
        self._window = None
