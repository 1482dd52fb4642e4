"""A replay is rules, a seed and actions: enough to play an episode again exactly."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from botcade.core.bot import Bot, keep_action
from botcade.core.documents import Document
from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.match import Match
from botcade.core.types import Array


class Replay(Document):
    FORMAT: ClassVar[str] = "replay"

    game: str
    settings: dict[str, Any]
    level: Any = None
    seed: Annotated[int, Field(ge=0, lt=2**64)]
    actions: list[list[int | float]]  # for each step, every player's action in turn

    @classmethod
    def of(cls, game: Game, seed: int, actions: Any) -> "Replay":
        """The replay of `actions[step, player, :]` on the level that `game` holds."""
        tape = np.asarray(actions).reshape(len(actions), game.players * game.actions.width)
        return cls.model_construct(
            game=game.name,
            settings=game.settings.model_dump(mode="json"),
            level=game.level,
            seed=int(seed),
            actions=tape.astype(float if game.actions.kind == "continuous" else int).tolist(),
        )

    def tape(self, game: Game, source: str = "the replay") -> Array:
        """The checked actions, as [step, player, :]."""
        if not self.actions:
            raise InputError(f"{source}: holds no steps; record it again")
        numbers = game.players * game.actions.width
        if any(len(step) != numbers for step in self.actions):
            raise InputError(f"{source}: every step must have {numbers} number(s)")
        try:
            return game.actions.checked(self.actions).reshape(len(self.actions), game.players, -1)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None

    def bot(self, game: Game, source: str = "the replay") -> Bot:
        """A bot that makes these moves. Play it for `len(actions)` steps."""
        tape = self.tape(game, source)

        def plan(match: Match) -> int:
            match.episodes.actions[:] = tape[min(match.tick, len(tape) - 1)]
            return 1

        return Bot(keep_action, 0, plan=plan)

    def play(self, game: Game) -> Iterator[Match]:
        """Yield the match at its start and after each step."""
        match = game.start(self.bot(game), [self.seed])
        yield match
        while match.tick < len(self.actions) and not match.over:
            match.advance()
            yield match


def record(game: Game, bot: Bot, seed: int, max_steps: int | None = None) -> Replay:
    """Play one episode and keep its actions."""
    match = game.start(bot, [seed])
    actions = []
    while match.tick < (max_steps or game.max_steps) and not match.over:
        match.advance()
        actions.append(match.episodes.actions[0].copy())
    return Replay.of(game, seed, actions)
