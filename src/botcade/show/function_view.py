"""The view of a user's game: its own `draw` and `click` functions, and the usual keys."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pygame

from botcade.core.game import Game
from botcade.core.types import Array
from botcade.show.keys import GUESS, keyboard
from botcade.show.population import Draw, Painter
from botcade.show.view import Controls, Scene, View


class FunctionView(View):
    """`draw(surface, state)` draws one episode, and `click(state, x, y)` gives a move or None."""

    ghosts = draws_captions = False
    most_ghosts = 200
    copies = 16

    def __init__(
        self,
        game: Game,
        draw: Draw,
        size: tuple[int, int],
        fps: int,
        keys: Mapping[str, Any] | None = None,
        idle: str | None = GUESS,
        click: Callable[[Array, int, int], int | None] | None = None,
        layout: str | None = None,
    ) -> None:
        self._click, self.size, self.fps = click, size, fps
        by_turns = game.turn is not None
        self._painter = Painter(
            draw, size, layout or ("grid" if by_turns else None), self.most_ghosts
        )
        deliberate = game.legal is not None or click is not None
        self._keyboard = keyboard(game.actions, keys, idle, by_turns, deliberate)
        self.waits, self.takes_clicks = self._keyboard.waits, click is not None
        self.keys = "Click the board" if self.waits and click else f"Keys: {self._keyboard.help}"
        self.linger = max(1, fps // 2)

    def draw(self, surface: pygame.Surface, scene: Scene) -> None:
        self._painter.paint(surface, scene)

    def choose(self, controls: Controls, state: Array, legal: Any) -> Sequence[float] | None:
        x, y = controls.pointer
        inside = 0 <= x < self.size[0] and 0 <= y < self.size[1]
        if self._click and inside and pygame.BUTTON_LEFT in controls.clicks:
            move = self._click(state, x, y)
            if move is not None:
                return [move]
        return self._keyboard.action(controls, legal)
