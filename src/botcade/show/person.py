"""A person playing one episode, in the seat of a bot that does nothing itself."""

import math
from typing import Any

import numpy as np
import pygame

from botcade.core.batch import Batch
from botcade.core.matches import RESULTS, with_results
from botcade.core.types import Array
from botcade.show.paint import BACKDROP, WHITE, blend, text_width, write
from botcade.show.playback import STRIP, Playback
from botcade.show.view import Controls

BUTTON_HEIGHT, BUTTON_TEXT, MOST_BUTTONS = 32, 20, 100
LONGEST_HINT = 40  # letters


class PersonPlaying(Playback):
    """If `moves` is set to a list, every player's action at each step is added to it."""

    moves: list[Array] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.waits = self.view.waits or self.game.turn is not None
        self._refused = self.has_moved = False
        self._buttons = [] if self.view.takes_clicks or not self.waits else self._lay_out_buttons()
        if self.waits:
            bottom = self._buttons[-1].bottom if self._buttons else self.view.size[1] + STRIP
            self._strip = bottom - self.view.size[1]
            self.linger = max(self.linger, 2 * self.view.fps)

    def _lay_out_buttons(self) -> list[pygame.Rect]:
        (width, height), names = self.view.size, self.game.actions.names[:MOST_BUTTONS]
        fitting = width // (16 + max(text_width(name, BUTTON_TEXT) for name in names))
        side = math.isqrt(len(names))  # of a board that has a move for each square
        across = side if side > 2 and side * side == len(names) else len(names)
        across = max(1, min(across, fitting))
        return [
            pygame.Rect(
                move % across * width // across, height + STRIP + move // across * BUTTON_HEIGHT,
                width // across, BUTTON_HEIGHT,
            )
            for move in range(len(names))
        ]  # fmt: skip

    @property
    def _to_move(self) -> bool:
        return not self.ended and bool(self.batches[0].acting()[0, self.seat])

    @property
    def awaited(self) -> bool:
        """Whether the game stands still until the person has chosen."""
        return self.waits and self._to_move

    def _legal(self) -> Any:
        masks = self.batches[0].legal()
        return None if masks is None else masks[0, self.seat]

    def _choice(self, controls: Controls) -> Any:
        """The person's action, if it is legal. A game that cannot wait takes the first that is."""
        legal, state = self._legal(), self.batches[0].episodes.states[0]
        if legal is not None and not legal.any():
            return [0.0]  # for the batch to refuse, as it would a bot's
        # A view that has no way to ask for no move is heard only when something is pressed.
        if self.waits and not (controls.pressed or controls.clicks):
            return None
        action = self.view.choose(controls, state, legal)
        for move, button in enumerate(self._buttons):
            if pygame.BUTTON_LEFT in controls.clicks and button.collidepoint(controls.pointer):
                action = [move]
        self._refused = action is not None and legal is not None and not legal[int(action[0])]
        if self._refused:
            return None if self.waits else [legal.argmax()]
        return action

    def step(self, controls: Controls) -> None:
        """Advance by a step, unless the game is still waiting for a move."""
        actions, playing = self.batches[0].episodes.actions[0], not self.ended
        if self._to_move:
            if (action := self._choice(controls)) is None:
                return
            actions[self.seat], self.has_moved = action, True
        self.advance()
        if playing and self.moves is not None:
            self.moves.append(actions.copy())

    def metrics(self) -> dict[str, float]:
        """The episode's metrics. Against an opponent, reward and result are the person's."""
        batch = self.batches[0]
        metrics = batch.metrics()
        if self.opponent:
            metrics = with_results(metrics, np.roll(batch.episodes.returns, -self.seat, axis=1))
        undecided = () if self.ended or not self.opponent else RESULTS
        return {name: float(it[0]) for name, it in metrics.items() if name not in undecided}

    def _status(self, name: str, batch: Batch) -> str:
        if self.ended:
            results = "A draw", "You won", "You lost"
            return results[self.result(batch)] if self.opponent else "Game over"
        if self.awaited and self._refused:
            return "That move is not allowed now"
        if self.awaited:
            return (
                "Your move"
                if len(self.view.keys) > LONGEST_HINT
                else f"Your move. {self.view.keys}"
            )
        rival = self.opponent.name if self.opponent else "The bot"
        return (
            f"{rival} is thinking"
            if self.waits
            else f"You are player {self.seat + 1}, against {rival}"
        )

    def draw(self, surface: pygame.Surface) -> None:
        super().draw(surface)
        legal = self._legal() if self._buttons else None
        usable = np.broadcast_to(
            self.awaited & (True if legal is None else legal), len(self.game.actions.names)
        )
        for button, name, lit in zip(self._buttons, self.game.actions.names, usable, strict=False):
            face = blend(BACKDROP, WHITE, 0.25 if lit else 0.06)
            pygame.draw.rect(surface, face, button.inflate(-4, -4), border_radius=6)
            write(
                surface,
                name,
                BUTTON_TEXT,
                blend(face, WHITE, 1 if lit else 0.3),
                center=button.center,
            )
