"""Whose turn it is in an environment, which moves are legal, and what becomes of the others."""

import warnings
from typing import Any

import numpy as np

from botcade.core.episodes import NO_MOVE, Episodes, checked_turn
from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.jit import holding_gil, inline, template
from botcade.core.types import Array, Kernel

ON_ILLEGAL = ("replace", "raise")
_WHERE = "the legal moves are in action_mask, and for MaskablePPO in action_masks()"


@template(inline)
def mask_updater(turn: Kernel | None, legal: Kernel | None) -> Kernel:
    by_turns, masked = turn is not None, legal is not None

    def update(rules: Any, scratch: Any, run: Episodes, at: int, state: Array, over: bool) -> None:
        """One who is not to move may send anything, so all its moves count as legal."""
        mover = -1
        if by_turns:  # noqa: SIM102 (Numba drops a branch only on a lone constant)
            if not over:
                mover = checked_turn(turn(rules, state), run.alive.shape[1])  # type: ignore[misc]
                run.turns[at] = mover
        if masked:
            masks = run.legal[at]
            if not over:
                legal(rules, state, scratch, masks)  # type: ignore[misc]
            for seat in range(len(masks)):
                idle, some = over or not run.alive[at, seat] or mover not in (-1, seat), False
                for move in range(masks.shape[1]):
                    masks[seat, move] |= idle
                    some |= masks[seat, move]
                if not some:
                    raise InputError(NO_MOVE)

    return update


@holding_gil
def _next_legal(masks: Array, actions: Array, due: Array) -> tuple[int, int]:
    """Replace each illegal move. Returns the first that was, and its episode; or -1 twice."""
    first, episode, moves = -1, -1, masks.shape[2]
    for at in range(len(masks)):
        for seat in range(masks.shape[1]):
            number = actions[at, seat, 0]
            if due[at] or not (0 <= number < moves and number == np.floor(number)):
                continue  # It is ignored, or refused as no move at all.
            move = int(number)
            if not masks[at, seat, move] and first < 0:
                first, episode = move, at
            for _ in range(moves):
                if not masks[at, seat, move]:
                    move = (move + 1) % moves
            actions[at, seat, 0] = move
    return first, episode


class MoveGuard:
    """Keeps illegal moves from a game, as most libraries' tools pay no heed to a mask."""

    def __init__(self, game: Game, on_illegal: str) -> None:
        self._names, self._raises, self._warned = game.actions.names, on_illegal == "raise", False

    def __call__(self, masks: Array, actions: Array, due: Array) -> None:
        """Takes masks[episode, seat, move] and actions[episode, seat, 0]; ignores those `due`."""
        move, episode = _next_legal(masks, actions, due)
        if move < 0 or self._warned:
            return
        place = f" in environment {episode}" * (len(masks) > 1)
        fault = f"move {move} ({self._names[move]}) is illegal{place} now"
        if self._raises:
            raise InputError(f"{fault}; {_WHERE}")
        self._warned = True
        warnings.warn(
            f"{fault}, so the next legal one is made, as it will be for any others; {_WHERE}, and "
            "on_illegal='raise' makes this an error",
            stacklevel=3,
        )
