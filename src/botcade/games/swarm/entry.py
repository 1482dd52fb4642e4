"""The swarm's presets, bots and training."""

import math
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from botcade.core.bot import PUPPET, Bot, BotFile, Interface
from botcade.games.entry import Entry
from botcade.games.swarm import bots
from botcade.games.swarm.avoidance import SteeringRule
from botcade.games.swarm.game import Swarm
from botcade.games.swarm.settings import MAX_COUNT, PRESETS
from botcade.learn.defaults import MethodDefaults, Training
from botcade.learn.methods import load_bot
from botcade.learn.validation import Validation
from botcade.nav.crowds.rule import SHIPPED

if TYPE_CHECKING:
    from botcade.show.view import View

TRAINED = Path(__file__).parent / "trained"
NETWORKS = {"neighbours": SteeringRule}


class SwarmEntry(Swarm, Entry):
    summary = "Keep a crowd of UFOs flying without collisions"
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
    episodes = 10

    @cached_property
    def training(self) -> Training:  # type: ignore[override]
        return self._roaming() if self.rules.roaming else self._steering()

    def _steps(self, seconds: float) -> int:
        return min(self.max_steps, round(seconds * self.settings.fps))

    def _roaming(self) -> Training:
        return Training(
            method="cma",
            generations=1200,
            first_steps=self._steps(60),
            validation=Validation(8, every=25),
            shortcuts=self._shortcuts(),
            networks=NETWORKS,
            methods={
                "ga": MethodDefaults({"population": 40}),
                "cma": MethodDefaults(
                    {"population": 16, "sigma": 1.5, "champion": "mean", "restart": 300}
                ),
                "neat": MethodDefaults({"pop_size": 50}),
                "live": MethodDefaults({"sigma": 3}, training={"shortcuts": self._stricter()}),
            },
        )

    def _shortcuts(self) -> dict[str, Any]:
        """Longer steps, which change little for a UFO without inertia, and a wider margin."""
        settings = self.settings
        cheaper = {"fps": min(settings.fps, 12), "seconds": max(1, settings.seconds / 3)}
        return cheaper | self._wider_margin()

    def _stricter(self) -> dict[str, Any]:
        """For `live`, whose bot is a mean of kin, and so slower and less careful than they are."""
        return {"cruise": min(1.4 * self.settings.cruise, 2)} | self._wider_margin()

    def _wider_margin(self) -> dict[str, Any]:
        wider = {"margin": self.settings.margin + self.settings.radius}
        fits = math.prod(self.settings.model_copy(update=wider).room()) >= self.players
        return wider if fits else {}

    def _steering(self) -> Training:
        """One rule must serve any crowd, so it also trains among the stubborn, and in a crush."""
        crowded = min(4 * self.players, math.prod(self.settings.room()) // 2, MAX_COUNT)
        variants: list[dict[str, Any]] = [{"count": crowded}] if crowded > self.players else []
        variants.append({"stubborn": 0.25, "contact_cost": self.settings.contact_cost / 10})
        return Training(
            method="cma",
            generations=80,
            first_steps=self._steps(80),
            validation=Validation(6, every=10),
            variants=variants,
            networks=NETWORKS,
            methods={
                "ga": MethodDefaults({"population": 40}),
                "cma": MethodDefaults({"population": 16, "champion": "mean"}),
                "neat": MethodDefaults({"pop_size": 50}, "nearest"),
            },
        )

    def make_bot(self, name: str) -> Bot:
        if name == "evolved" and self.rules.roaming:
            return load_bot(TRAINED / "tutorial.json")
        if name == "evolved":
            return SteeringRule.load(BotFile.load(SHIPPED), name)
        if name == "random":
            return bots.untrained(Interface.of(self, "tutorial"))
        return PUPPET if name == "still" else bots.repelling(float(name == "repel"))

    def for_play(self) -> tuple[Self, Bot]:
        # Ten steps a second would make the controls feel late.
        return self.with_settings(fps=max(self.settings.fps, 60)), self.make_bot("evolved")

    def view(self) -> "View":
        from botcade.games.swarm.view import SwarmView

        return SwarmView(self)
