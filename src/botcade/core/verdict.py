"""The answer to "can this be won?"."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.notebook import framed
from botcade.core.replay import Replay


@dataclass
class Verdict:
    """A game's answer. Its `details` can also be read as attributes."""

    verdict: Literal["winnable", "unwinnable", "unknown", "error"]
    seconds: float = 0.0  # solving only
    reason: str = ""  # one line for people
    details: dict[str, Any] = field(default_factory=dict, repr=False)  # the game's JSON values
    replay: Replay | None = field(default=None, repr=False)
    # Replays that show something other than the win, by a name that suits a file.
    replays: dict[str, Replay] = field(default_factory=dict, repr=False)
    flawed: bool = False  # it may be winnable, but something else is wrong, such as a trap
    # Gives further details and a sentence on them. They cost more than the verdict did, so it is
    # called only when one is asked for.
    later: Callable[[], tuple[dict[str, Any], str]] | None = field(default=None, repr=False)
    remark: str = field(default="", repr=False)  # that sentence
    # Filled in by `botcade.check`:
    game: Game | None = field(default=None, repr=False)
    write_report: Callable[[list["Verdict"], Path], None] | None = field(default=None, repr=False)
    level: str | None = None
    swept: dict[str, Any] = field(default_factory=dict)  # the settings that a sweep varied

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and name != "details":
            if name in self.details or name in self.complete().details:
                return self.details[name]
            raise AttributeError(f"a verdict of {self.verdict!r} has no {name!r}")
        raise AttributeError(name)

    def complete(self) -> Self:
        """Work out the details that were left for later."""
        if self.later is not None:
            more, self.remark = self.later()
            self.details, self.later = self.details | more, None
        return self

    @property
    def passed(self) -> bool:
        """Whether it can be won, and nothing else is wrong with it."""
        return self.verdict == "winnable" and not self.flawed

    @property
    def outcome(self) -> str:
        """The verdict for a heading."""
        return "winnable with flaws" if self.flawed and self.verdict == "winnable" else self.verdict

    @property
    def summary(self) -> str:
        return f"{self.reason} {self.complete().remark}".strip()

    def _repr_html_(self) -> str | None:
        """In a notebook, a verdict shows itself as its game's report."""
        if self.game is None or self.write_report is None:
            return None
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "verdict.html")
            try:
                self.write_report([self], path)
            except InputError:  # The game has no report.
                return None
            return framed(path.read_text(encoding="utf-8"))

    def to_json(self) -> dict[str, Any]:
        head = {"level": self.level, "verdict": self.verdict, "seconds": self.seconds}
        return head | {"reason": self.reason} | self.swept | self.complete().details
