"""The view of a user's game, from its `draw`."""

from typing import TYPE_CHECKING, Any

from botcade.core.types import Array
from botcade.games.own.source import blamed_on

if TYPE_CHECKING:
    from botcade.show.view import View


def view_of(game: Any) -> "View | None":
    own = game.hook("draw")
    if own is None:
        return None
    from botcade.show.function_view import FunctionView

    def draw(surface: Any, state: Array) -> None:
        with blamed_on(game.path):
            own(surface, game.user_rules, game.user_state(state))

    return FunctionView(draw, game.constants.SIZE, game.constants.FPS, game.actions)
