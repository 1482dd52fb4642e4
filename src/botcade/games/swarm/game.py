"""The UFO swarm on the game contract."""

from collections.abc import Mapping

import numpy as np

from botcade.core.game import Game
from botcade.core.spaces import Actions
from botcade.core.types import Array
from botcade.games.swarm import rules
from botcade.games.swarm.grid import Grid, new_grid
from botcade.games.swarm.observations import observations
from botcade.games.swarm.settings import SwarmSettings
from botcade.games.swarm.ufos import UFO

# What validation asks of a mortal crowd, with room to spare for episodes that it does not see.
PASSING_SPEED = 0.55  # of the top speed
PASSING_DEATHS = 0.5  # a minute


class Swarm(Game):
    name = "swarm"
    settings_type = SwarmSettings

    settings: SwarmSettings
    actions = Actions.continuous(vx=(-1, 1), vy=(-1, 1))
    state_dtype = UFO

    def __init__(self, settings: SwarmSettings, level: None = None) -> None:
        super().__init__(settings)
        self.rules = rules.make_rules(settings)
        self.reset, self.step = rules.reset, rules.step
        self.observations = observations(self.rules)
        self.players = self.state_size = settings.count
        self.max_steps = round(settings.seconds * settings.fps)
        self.respawns = settings.mortal

    def new_scratch(self) -> Grid:
        reach = max(self.rules.sight, self.rules.clearance)
        return new_grid(self.players, self.rules.width, self.rules.height, reach)

    def metrics(self, states: Array) -> dict[str, Array]:
        """Over the UFOs that are not stubborn: deaths in all, and the others for each UFO."""
        counted = states["stubborn"] == 0
        drift = np.hypot(states["x"] - states["anchor_x"], states["y"] - states["anchor_y"])

        def total(values: Array) -> Array:
            return np.sum(values * counted, axis=1, dtype=float)

        steps_a_minute = 60 * self.settings.fps
        minutes = np.maximum(states["flown"][:, 0] + states["grounded"][:, 0], 1) / steps_a_minute
        flown = np.maximum(total(states["flown"]), 1) / steps_a_minute
        return {
            "deaths_per_minute": total(states["deaths"]) / minutes,
            "speed": total(states["travelled"] + drift) / flown / 60,
            "goals_per_minute": total(states["goals"]) / flown,
            "contacts_per_minute": total(states["contacts"]) / flown,
        }

    def succeeded(self, metrics: Mapping[str, Array]) -> Array | None:
        if not self.rules.roaming:
            return None
        fast = metrics["speed"] >= PASSING_SPEED * self.settings.speed
        return fast & (metrics["deaths_per_minute"] <= PASSING_DEATHS)
