"""What a learner is: it proposes candidates and is told their scores. It knows no game."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from botcade.core.bot import Bot
from botcade.core.game import Game
from botcade.core.types import Array
from botcade.core.workers import Workers
from botcade.learn.demonstrations import Demonstration


class Learner(Protocol):
    """Made as `Learner(interface, options, seed, source)`; `source` names the options' origin."""

    def ask(self) -> Bot:
        """This generation's candidates, as a bot with a brain for each."""

    def candidate(self, brain: int) -> Bot:
        """One of this generation's candidates, as a bot that can be saved."""

    def tell(self, fitness: Array) -> None:
        """Take each candidate's score, and move on to the next generation."""

    def species(self) -> Mapping[int, int]:
        """The size of each species in this generation; empty for a learner that has none."""

    def snapshot(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """JSON values and arrays from which `restore` goes on exactly."""

    def restore(self, values: Any, arrays: dict[str, Array], source: str) -> None:
        """Check and take what `snapshot` gave."""


@runtime_checkable
class LiveCrowd(Protocol):
    """A learner whose candidates share one episode, a brain for each player, and breed in it."""

    def player_rewards(self) -> Array:
        """Each player's score, once the bot from `ask` has played."""


@runtime_checkable
class Pupil(Protocol):
    """A learner that is shown how to play."""

    def prepare(self, game: Game, demonstrations: Sequence[Demonstration]) -> int:
        """Take the demonstrations, before all else. Returns the generations that it needs."""

    def study(self, game: Game, workers: Workers) -> int:
        """Learn what it can before this generation's `ask`. Returns the steps that this cost."""


@dataclass(frozen=True)
class Generation:
    """How one generation did."""

    generation: int  # from 1
    best: float
    mean: float
    stdev: float
    episode_steps: int  # where its episodes were cut off
    steps: int  # player-steps since training began, exams included
    exam_passed: int  # unseen episodes that the last champion examined got through
    exam_reward: float
    species: dict[int, int] = field(default_factory=dict)
