"""The answer to "can this be won?"."""

from dataclasses import dataclass, field
from typing import Any, Literal

from botcade.core.game import Game
from botcade.core.replay import Replay


@dataclass
class Verdict:
    """A game's answer. Its `details` can also be read as attributes."""

    verdict: Literal["winnable", "unwinnable", "unknown", "error"]
    seconds: float = 0.0  # solving only
    reason: str = ""  # one line for people
    details: dict[str, Any] = field(default_factory=dict)  # the game's own JSON values
    replay: Replay | None = field(default=None, repr=False)
    # Filled in by `botcade.check`:
    game: Game | None = field(default=None, repr=False)
    level: str | None = None
    swept: dict[str, Any] = field(default_factory=dict)  # the settings that a sweep varied

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["details"][name]
        except KeyError:
            raise AttributeError(name) from None

    def to_json(self) -> dict[str, Any]:
        head = {"level": self.level, "verdict": self.verdict, "seconds": self.seconds}
        return head | {"reason": self.reason} | self.swept | self.details
