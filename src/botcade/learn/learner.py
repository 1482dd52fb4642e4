"""What a learner is. It knows no game.

Every learner proposes candidates. One kind is then told their scores; the other is handed batches
of experience, and has a single candidate.
"""

from collections.abc import Mapping
from typing import Any

from botcade.core.bot import Bot
from botcade.core.types import Array


class Learner:
    def ask(self) -> Bot:
        """This generation's candidates, as a bot with a brain for each."""
        raise NotImplementedError

    def candidate(self, brain: int) -> Bot:
        """One of this generation's candidates, as a bot that can be saved."""
        raise NotImplementedError

    def tell(self, fitness: Array) -> None:
        """Take each candidate's score, and move on to the next generation."""

    def learn(self, experience: Any, progress: float) -> None:
        """Take a batch of experience. `progress` is the share of its stage that is over."""
        raise NotImplementedError

    def species(self) -> Mapping[int, int]:
        """The size of each species in this generation; empty for a learner that has none."""
        return {}

    def snapshot(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """JSON values and arrays from which `restore` goes on exactly."""
        raise NotImplementedError

    def restore(self, values: Any, arrays: dict[str, Array], source: str) -> None:
        """Check and take what `snapshot` gave."""
        raise NotImplementedError
