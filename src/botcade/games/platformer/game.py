"""The side-scroller on the game contract."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from botcade.core.documents import validate
from botcade.core.game import Game
from botcade.core.spaces import Actions
from botcade.core.types import Array
from botcade.games.platformer import reading
from botcade.games.platformer.generator import generate
from botcade.games.platformer.landings import LANDINGS
from botcade.games.platformer.observations import OBSERVATIONS
from botcade.games.platformer.rules import terrain, tick
from botcade.games.platformer.rules.state import LOST, WON, players, state_words, worlds
from botcade.games.platformer.settings import PlatformerSettings

# With no clock, an episode is cut off after these ticks: four times what walking would take.
TICKS_A_COLUMN, SPARE_TICKS = 12, 600


class Platformer(Game):
    """Given no level, each episode is played on its own, generated from the episode's seed."""

    name = "platformer"
    settings_type = PlatformerSettings

    settings: PlatformerSettings
    rules: terrain.Rules
    actions = Actions.buttons("left", "right", "down", "speed", "jump")
    observations = OBSERVATIONS | {"landings": LANDINGS}
    state_dtype = np.dtype(np.uint64)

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

    def for_episode(self, index: int, seed: int) -> Self:
        if self.level is not None:
            return super().for_episode(index, seed)
        rows = generate(int(seed), self.settings.difficulty, self.settings.columns)
        return type(self)(self.settings, {"rows": rows})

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
