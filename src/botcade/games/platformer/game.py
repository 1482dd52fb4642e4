"""The side-scroller on the game contract."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from botcade.core.bot import Bot
from botcade.core.documents import validate
from botcade.core.errors import InputError, whole_number
from botcade.core.game import Game, Training
from botcade.core.spaces import Actions
from botcade.core.types import Array
from botcade.core.verdict import Verdict
from botcade.games.platformer import checker, reading, search
from botcade.games.platformer.generator import generate
from botcade.games.platformer.observations import OBSERVATIONS
from botcade.games.platformer.reactive import REACTIVE_BOT
from botcade.games.platformer.rules import terrain, tick
from botcade.games.platformer.rules.state import LOST, WON, is_state, players, state_words, worlds
from botcade.games.platformer.search_bot import SEARCH_BOT
from botcade.games.platformer.settings import PlatformerSettings
from botcade.games.platformer.teaching import TEACHER, training_on

if TYPE_CHECKING:
    from botcade.show.view import View

# With no clock, an episode is cut off after these ticks: four times what walking would take.
TICKS_A_COLUMN, SPARE_TICKS = 12, 600


class Platformer(Game):
    """Given no level, each episode is played on its own, generated from the episode's seed."""

    name = "platformer"
    summary = "Run and jump to the flag, past pits, pipes and enemies"
    settings_type = PlatformerSettings
    bots: ClassVar[Mapping[str, str]] = {
        "random": "presses buttons at random",
        "reactive": "follows written rules for pipes, blocks, pits and enemies",
        "mimic": "does what `search` did at like distances from things, by Naive Bayes",
        "neural": "a network evolved from nothing on easy levels",
        "hybrid": "a network fitted to demonstrations, corrected by `search`, practised, evolved",
        "search": "finds a winning route by trying moves on copies of the game",
    }
    featured_bot = "search"
    level_suffixes = (".txt", ".json")

    settings: PlatformerSettings
    rules: terrain.Rules
    actions = Actions.buttons("left", "right", "down", "speed", "jump")
    observations = OBSERVATIONS
    state_dtype = np.dtype(np.uint64)
    teacher = TEACHER

    def __init__(self, settings: PlatformerSettings, level: Any = None) -> None:
        super().__init__(settings, level)
        if level is None:
            level = {"rows": generate(0, settings.difficulty, settings.columns)}
        checked = validate(reading.Level, level, "the level")
        reading.check_rows(checked.rows)
        self.rows, self.warnings = checked.rows, checked.warnings
        self.rules = terrain.make_rules(
            self.rows, settings.mode, settings.seconds, settings.patience, settings.wall_slip
        )
        self.reset, self.step = tick.reset, tick.step
        self.state_size = state_words(self.rules)
        clock = self.rules.milliseconds // terrain.TICK_MS
        self.max_steps = (clock or TICKS_A_COLUMN * len(self.rules.cells)) + SPARE_TICKS

    @property
    def training(self) -> Training:  # type: ignore[override]
        return training_on(0 if self.level is None else len(self.levels) or 1)

    @classmethod
    def read_level(cls, source: Any, settings: PlatformerSettings) -> dict[str, Any]:
        level = reading.read_level(source, settings.dialect)
        for warning in level.warnings:
            warnings.warn(warning, stacklevel=2)
        return {"rows": level.rows, "warnings": level.warnings}

    def for_episode(self, index: int, seed: int) -> Game:
        if self.level is not None:
            return super().for_episode(index, seed)
        rows = generate(int(seed), self.settings.difficulty, self.settings.columns)
        return type(self)(self.settings, {"rows": rows})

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

    def metrics(self, states: Array) -> dict[str, Array]:
        world = worlds(states)
        won, start = world["status"] == WON, terrain.TILE * self.rules.start_column + 8
        course = max(1, terrain.TILE * self.rules.exit_column - start)
        share = np.clip((world["furthest"].astype(float) - start) / course, 0, 1)
        return {
            "won": won,
            "progress": np.where(won, 1.0, share),
            "died": world["status"] == LOST,
            "coins": world["coins"],
            "kills": world["kills"],
            "ticks": world["tick"],
        }

    def info(self, states: Array) -> dict[str, Array]:
        """The player's place, in pixels, in each of states[episode, :]."""
        player = players(states)
        return {"x": player["x"].copy(), "y": player["y"].copy()}

    def succeeded(self, metrics: Mapping[str, Array]) -> Array:
        return metrics["won"] != 0

    def make_bot(self, name: str) -> Bot:
        return {"search": SEARCH_BOT, "reactive": REACTIVE_BOT}.get(name) or super().make_bot(name)

    def shipped_bot(self, name: str) -> Path | None:
        trained = Path(__file__).parent / "trained" / f"{name}.json"
        return trained if name in ("mimic", "neural", "hybrid") else None

    def view(self) -> "View":
        from botcade.games.platformer.view import PlatformerView

        return PlatformerView(self)

    def check(self, nodes: int | None, seed: int) -> Verdict:
        if self.level is None:
            return self.for_episode(0, seed).check(nodes, seed)
        if self.settings.patience:
            return self.with_settings(patience=0).check(nodes, seed)
        return checker.check(self, nodes, seed)

    @classmethod
    def write_check_report(cls, verdicts: list[Verdict], path: Path) -> None:
        from botcade.games.platformer.report import write_report

        write_report(verdicts, path)
