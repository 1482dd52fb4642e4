"""Drawing an environment's episode, as an array or in a window."""

import pygame

from botcade.core.types import Array
from botcade.games.entry import Entry
from botcade.show.paint import pixels_of
from botcade.show.playback import view_of
from botcade.show.view import Scene
from botcade.show.window import Window


class Camera:
    def __init__(self, game: Entry) -> None:
        self._game, self.view = game, view_of(game, game.view)
        self._surface = pygame.Surface(self.view.size, depth=32)
        self._window: Window | None = None

    def _draw(self, game: Entry, state: Array, tick: int) -> pygame.Surface:
        if game is not self._game:
            self._game, self.view = game, view_of(game, game.view)
        self.view.draw(self._surface, Scene(state[None], int(tick)))
        return self._surface

    def picture(
        self, game: Entry, state: Array, tick: int, size: tuple[int, ...] | None = None
    ) -> Array:
        surface = self._draw(game, state, tick)
        return pixels_of(pygame.transform.smoothscale(surface, size) if size else surface)

    def show(self, game: Entry, state: Array, tick: int) -> None:
        self._window = self._window or Window(f"botcade: {game.name}", needs_display=False)
        self._window.show_frame(self._draw(game, state, tick), self.view.fps)

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
        self._window = None
