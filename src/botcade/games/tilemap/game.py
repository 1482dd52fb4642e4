"""The tile-map platformer on the game contract."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from botcade.core.documents import validate
from botcade.core.game import Game
from botcade.core.spaces import Actions
from botcade.core.types import Array
from botcade.games.tilemap import rules, terrain
from botcade.games.tilemap.generator import generate
from botcade.games.tilemap.levels import Level
from botcade.games.tilemap.observations import OBSERVATIONS
from botcade.games.tilemap.rules import BODY_WORDS, BUTTONS, DEAD, WON, bodies
from botcade.games.tilemap.settings import TilemapSettings

# An episode is cut off after the time to run this many times the way to the exit, and a bit more.
DETOURS, SPARE_SECONDS = 4, 10


class Tilemap(Game):
    """Given no level, each episode is played on its own, generated from the episode's seed."""

    name = "tilemap"
    settings_type = TilemapSettings

    settings: TilemapSettings
    rules: terrain.Rules
    actions = Actions.buttons(*BUTTONS)
    observations = OBSERVATIONS
    state_dtype = np.dtype(np.uint64)

    def __init__(self, settings: TilemapSettings, level: Any = None) -> None:
        super().__init__(settings, level)
        self.layout = validate(Level, level or generate(0, settings.tile_size), "the level")
        self.rules = made = terrain.make_rules(self.layout, settings)
        self.reset, self.step = rules.reset, rules.step
        self.state_size = BODY_WORDS + -(-made.coins // 64)
        self._first_distance = rules.distance_at(made, made.start_x, made.start_y)
        trips = 1 + len(self.layout.of("key")) if made.has_exit else 1 + np.sqrt(made.coins)
        cells = max(made.distances.max(), made.columns + made.rows) * trips
        running = cells / made.columns_a_pixel / made.physics.run_speed
        self.max_steps = int(min(DETOURS * running, 1e8)) + SPARE_SECONDS * settings.fps

    def for_episode(self, index: int, seed: int) -> Self:
        if self.level is not None:
            return super().for_episode(index, seed)
        return type(self)(self.settings, generate(int(seed), self.settings.tile_size))

    def metrics(self, states: Array) -> dict[str, Array]:
        body = bodies(states)
        if self.rules.has_exit:
            progress = 1 - body["nearest"] / (self._first_distance or 1)
        else:
            progress = body["coins"] / max(1, self.rules.coins)
        return {
            "won": body["status"] == WON,
            "progress": np.where(body["status"] == WON, 1.0, progress),
            "died": body["status"] == DEAD,
            "coins": body["coins"].copy(),
            "ticks": body["steps"].copy(),
        }

    def info(self, states: Array) -> dict[str, Array]:
        """The top left corner of the body, in pixels."""
        return {"x": bodies(states)["x"].copy(), "y": bodies(states)["y"].copy()}

    def succeeded(self, metrics: Mapping[str, Array]) -> Array:
        return metrics["won"] != 0
