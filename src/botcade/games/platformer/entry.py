"""The side-scroller's level files, bots, checker and training."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from botcade.core.bot import Bot
from botcade.core.errors import InputError, whole_number
from botcade.core.types import Array
from botcade.core.verdict import Verdict
from botcade.games.entry import Entry
from botcade.games.platformer import checker, reading, search
from botcade.games.platformer.game import Platformer
from botcade.games.platformer.reactive import REACTIVE_BOT
from botcade.games.platformer.rules.state import is_state
from botcade.games.platformer.search_bot import route_finder
from botcade.games.platformer.settings import PlatformerSettings
from botcade.games.platformer.teaching import training_on
from botcade.learn.defaults import Training
from botcade.learn.methods import load_bot

if TYPE_CHECKING:
    from botcade.show.view import View

TRAINED = Path(__file__).parent / "trained"


def _write_report(verdicts: list[Verdict], path: Path) -> None:
    from botcade.games.platformer.report import write_report

    write_report(verdicts, path)


class PlatformerEntry(Platformer, Entry):
    summary = "Run and jump to the flag, past pits, pipes and enemies"
    bots: ClassVar[Mapping[str, str]] = {
        "random": "presses buttons at random",
        "reactive": "follows written rules for pipes, blocks, pits and enemies",
        "mimic": "does what `search` did at like distances from things, by Naive Bayes",
        "neural": "a network evolved from nothing on easy levels",
        "hybrid": "a network fitted to demonstrations, then improved by DAgger and by reward",
        "search": "finds a winning route by trying moves on copies of the game",
    }
    featured_bot = "search"
    level_suffixes = (".txt", ".json")
    write_check_report = staticmethod(_write_report)

    @property
    def training(self) -> Training:  # type: ignore[override]
        return training_on(len(self.given_levels))

    @classmethod
    def read_level(cls, source: Any, settings: PlatformerSettings) -> dict[str, Any]:
        level = reading.read_level(source, settings.dialect)
        for warning in level.warnings:
            warnings.warn(warning, stacklevel=2)
        return {"rows": level.rows, "warnings": level.warnings}

    def make_bot(self, name: str) -> Bot:
        if name in ("mimic", "neural", "hybrid"):
            return load_bot(TRAINED / f"{name}.json")
        return REACTIVE_BOT if name == "reactive" else super().make_bot(name)

    def search_bot(self, nodes: int | None) -> Bot:
        return route_finder(nodes)

    def first_state(self) -> Array:
        """The state in which every episode on this level begins."""
        return search.first_state(self.rules)

    def find_route(self, state: Array | None = None, nodes: int | None = None) -> search.Route:
        """A route to the exit from the start, or from any `state` of an episode on this level."""
        state = self.first_state() if state is None else np.ascontiguousarray(state)
        if not is_state(self.rules, state):
            raise InputError("the state must be one of an episode on this level")
        budget = search.default_nodes(self.rules) if nodes is None else nodes
        return search.search(self.rules, state, whole_number("nodes", budget, 1, 2**40))

    def check(self, nodes: int | None, seed: int) -> Verdict:
        if self.level is None:
            return self.for_episode(0, seed).check(nodes, seed)
        if self.settings.patience:
            return self.with_settings(patience=0).check(nodes, seed)
        return checker.check(self, nodes, seed)

    def view(self) -> "View":
        from botcade.games.platformer.view import PlatformerView

        return PlatformerView(self)
