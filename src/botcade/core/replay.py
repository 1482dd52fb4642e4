"""A replay is rules, a seed and actions: enough to play an episode again exactly."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from botcade.core.batch import Batch
from botcade.core.bot import Bot, Situation, keep_action
from botcade.core.documents import Document
from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.types import Array


class Replay(Document):
    FORMAT: ClassVar[str] = "replay"
    VERSION: ClassVar[int] = 2

    game: str
    fingerprint: str = ""  # of its rules, if its user can edit them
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
            fingerprint=game.fingerprints.get("rules", ""),
            settings=game.settings.model_dump(mode="json"),
            level=game.level,
            seed=int(seed),
            actions=tape.astype(float if game.actions.kind == "continuous" else int).tolist(),
        )

    def tape(self, game: Game, source: str = "the replay") -> Array:
        """The checked actions, as [step, player, :]."""
        if self.fingerprint and self.fingerprint != game.fingerprints.get("rules"):
            raise InputError(
                f"{source}: the rules or actions in {game.name} have been edited since it was "
                "recorded; undo the edit, or record it again"
            )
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

        def plan(batch: Situation) -> int:
            batch.episodes.actions[:] = tape[min(batch.tick, len(tape) - 1)]
            return 1

        return Bot(keep_action, 0, plan=plan)

    def play(self, game: Game) -> Iterator[Batch]:
        """Yield the batch at its start and after each step."""
        batch = Batch(game, self.bot(game), [self.seed])
        yield batch
        while batch.tick < len(self.actions) and not batch.over:
            batch.advance()
            yield batch


def record(game: Game, bot: Bot, seed: int, max_steps: int | None = None) -> Replay:
    """Play one episode and keep its actions."""
    batch = Batch(game, bot, [seed])
    actions = []
    while batch.tick < (max_steps or game.max_steps) and not batch.over:
        batch.advance()
        actions.append(batch.episodes.actions[0].copy())
    return Replay.of(game, seed, actions)
