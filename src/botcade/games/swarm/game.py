"""The UFO swarm on the game contract."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from botcade.core.bot import PUPPET, Bot, BotFile, Interface
from botcade.core.game import Game, Training
from botcade.core.spaces import Actions
from botcade.core.types import Array
from botcade.games.swarm import bots, rules
from botcade.games.swarm.grid import Grid, new_grid
from botcade.games.swarm.observations import observations
from botcade.games.swarm.settings import MAX_COUNT, PRESETS, SwarmSettings
from botcade.games.swarm.steering import SteeringRule
from botcade.games.swarm.ufos import UFO
from botcade.learn.dense import DenseNetwork

if TYPE_CHECKING:
    from botcade.show.view import View

TRAINED = Path(__file__).parent / "trained"
# What the exam asks of a mortal crowd, with room to spare for episodes that it does not see.
PASSING_SPEED = 0.55  # of the top speed
PASSING_DEATHS = 0.5  # a minute


class Swarm(Game):
    name = "swarm"
    summary = "Keep a crowd of UFOs flying without collisions"
    settings_type = SwarmSettings
    presets = PRESETS
    bots: ClassVar[Mapping[str, str]] = {
        "random": "a different untrained network in each UFO",
        "still": "never moves",
        "straight": "flies straight at its goal",
        "repel": "flies at its goal, pushed back and aside by its neighbours",
        "evolved": "a 7-10-2 network when roaming, and the learned steering rule for goals",
    }
    featured_bot = "evolved"
    count_setting = "count"
    policies: ClassVar[Mapping[str, Any]] = {"neighbours": SteeringRule}

    settings: SwarmSettings
    actions = Actions.continuous(vx=(-1, 1), vy=(-1, 1))
    state_dtype = UFO
    episodes = 10

    def __init__(self, settings: SwarmSettings, level: None = None) -> None:
        super().__init__(settings)
        self.rules = rules.make_rules(settings)
        self.reset, self.step = rules.reset, rules.step
        self.observations = observations(self.rules)
        self.players = self.state_size = settings.count
        self.max_steps = round(settings.seconds * settings.fps)
        # Born clear of walls and others, a UFO needs this many steps to reach either.
        safe_steps = int(settings.radius / (2 * math.sqrt(2) * self.rules.stride))
        self.births = settings.mortal * self.players * (self.max_steps // (safe_steps + 2) + 1)
        self.training = self._roaming() if self.rules.roaming else self._steering()

    def _steps(self, seconds: float) -> int:
        return min(self.max_steps, round(seconds * self.settings.fps))

    def _roaming(self) -> Training:
        return Training(
            method="cma",
            watched_method="live" if self.players > 1 and self.settings.mortal else None,
            generations=1200,
            first_steps=self._steps(60),
            exam_episodes=8,
            exam_every=25,
            practice=self._practice(),
            options={
                "ga": {"population": 40},
                "cma": {"population": 16, "sigma": 1.5, "champion": "mean", "restart": 300},
                "neat": {"pop_size": 50},
            },
        )

    def _practice(self) -> dict[str, Any]:
        """Longer steps, which change little for a UFO without inertia, and a wider margin."""
        settings = self.settings
        practice = {"fps": min(settings.fps, 12), "seconds": max(1, settings.seconds / 3)}
        wider = {"margin": settings.margin + settings.radius}
        fits = math.prod(settings.model_copy(update=wider).room()) >= self.players
        return practice | wider if fits else practice

    def _steering(self) -> Training:
        """One rule must serve any crowd, so it also trains among the stubborn, and in a crush."""
        crowded = min(4 * self.players, math.prod(self.settings.room()) // 2, MAX_COUNT)
        drills: list[dict[str, Any]] = [{"count": crowded}] if crowded > self.players else []
        drills.append({"stubborn": 0.25, "contact_cost": self.settings.contact_cost / 10})
        return Training(
            method="cma",
            generations=80,
            first_steps=self._steps(80),
            exam_episodes=6,
            exam_every=10,
            drills=drills,
            options={
                "ga": {"population": 40},
                "cma": {"population": 16, "champion": "mean"},
                "neat": {"observation": "nearest", "pop_size": 50},
            },
        )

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

    def make_bot(self, name: str) -> Bot:
        if name == "random":
            features = tuple(self.observation("tutorial").features)
            return bots.untrained(Interface("tutorial", features, self.actions))
        return PUPPET if name == "still" else bots.repelling(float(name == "repel"))

    def shipped_bot(self, name: str) -> Path | None:
        preset = "tutorial" if self.rules.roaming else "traffic"
        return TRAINED / f"{preset}.json" if name == "evolved" else None

    @classmethod
    def load_bot(cls, saved: BotFile, source: str) -> Bot:
        if saved.kind != SteeringRule.kind:
            return super().load_bot(saved, source)
        return SteeringRule.load(saved, source)

    def for_play(self) -> tuple[Game, Bot]:
        path = self.shipped_bot("evolved")
        assert path is not None
        saved = BotFile.load(path)
        policy = SteeringRule if saved.kind == SteeringRule.kind else DenseNetwork
        # Ten steps a second would make the controls feel late.
        return self.with_settings(fps=max(self.settings.fps, 60)), policy.load(saved, str(path))

    def view(self) -> "View":
        from botcade.games.swarm.view import SwarmView

        return SwarmView(self)
