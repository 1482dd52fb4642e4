"""The view of a user's game, from its `draw`."""

from typing import TYPE_CHECKING, Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.games.own.screen import draws_on, keep_display
from botcade.games.own.source import blamed_on

if TYPE_CHECKING:
    from botcade.show.view import View


def view_of(game: Any) -> "View | None":
    own = game.hook("draw")
    if own is None:
        return None
    import pygame

    from botcade.show.function_view import FunctionView

    pygame.font.init()  # `draw` may write
    screen, uses_screen = game.declared.screen, None

    def paint(surface: Any, state: Array) -> None:
        own(surface, game.user_rules, game.user_state(state))

    def draw(surface: Any, state: Array) -> None:
        nonlocal uses_screen
        with blamed_on(game.path):
            if screen is not None:
                keep_display()
                if uses_screen is None:
                    uses_screen = draws_on(screen, lambda: paint(surface, state))
            paint(screen if uses_screen else surface, state)
        if uses_screen:
            surface.blit(screen, (0, 0))

    def click(state: Array, x: int, y: int) -> int | None:
        with blamed_on(game.path):
            move = game.hook("click")(game.user_rules, game.user_state(state), x, y)
        if move is None:
            return None
        if not isinstance(move, int | float | np.number):
            raise InputError(
                f"{game.path}: click must return a move's index or None, not {move!r:.60}"
            )
        # A click beside the board often works out as a move that does not exist.
        return int(move) if 0 <= move < len(game.actions.names) else None

    given, clickable = game.constants, game.hook("click") is not None
    try:
        if clickable and game.actions.kind != "choice":
            raise InputError("click needs ACTIONS to be a list of moves")
        return FunctionView(
            game, draw, given.SIZE, given.FPS, given.KEYS, given.IDLE,
            click if clickable else None, given.LAYOUT,
        )  # fmt: skip
    except InputError as error:
        raise InputError(f"{game.path}: {error}") from None
