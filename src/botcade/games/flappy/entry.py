"""Flappy's presets, bots, shield, checker and training."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from botcade.core.bot import Bot
from botcade.core.verdict import Verdict
from botcade.games.entry import Entry
from botcade.games.flappy import checking
from botcade.games.flappy.game import Flappy
from botcade.games.flappy.human import human_bot
from botcade.games.flappy.settings import PRESETS, Obstacle
from botcade.games.flappy.shield import Shield, make_shield, safe_bot, shielded
from botcade.learn.defaults import MethodDefaults, Training
from botcade.learn.methods import load_bot
from botcade.learn.validation import Validation

if TYPE_CHECKING:
    from botcade.show.view import View

TRAINED = Path(__file__).parent / "trained"
FIRST_TRAINING_PIPES = 20


def _write_report(verdicts: list[Verdict], path: Path) -> None:
    from botcade.games.flappy.report import write_report

    write_report(verdicts, path)


class FlappyEntry(Flappy, Entry):
    summary = "Tap to keep a bird between the pipes"
    presets = PRESETS
    bots: ClassVar[Mapping[str, str]] = {
        "random": "taps on the toss of a coin",
        "safe": "taps at random wherever that is proved safe, and so cannot die",
        "human": "a model of a person, whose taps come a little early or late",
        "evolved": "a NEAT network, trained on the preset with the same motion",
    }
    featured_bot = teacher = "evolved"
    write_check_report = staticmethod(_write_report)

    @cached_property
    def training(self) -> Training:  # type: ignore[override]
        settings = self.settings
        # The tutorial's roomy pipes can be learned from raw distances; tighter ones need planning.
        roomy = settings.motion == "tutorial" and settings.shapes == (Obstacle(),)
        sight = MethodDefaults(observation="relative" if roomy else "regions")
        spread = settings.gap_max_y - settings.gap_min_y
        return Training(
            episodes=2,
            first_steps=self.frames_to_pass(FIRST_TRAINING_PIPES),
            validation=Validation(500, compared_on=20),
            variants=[{"gap_step": max(1, spread - spread % settings.gap_step)}],  # extremes only
            methods=dict.fromkeys(("neat", "ga", "cma"), sight),
        )

    @cached_property
    def shield(self) -> Shield:
        with self.prover("shield") as prover:
            return make_shield(self.plain_rules, prover.defence(self.settings.lateness))

    def add_shield(self, bot: Bot) -> Bot:
        return shielded(bot, self.shield)

    def make_bot(self, name: str) -> Bot:
        if name == "evolved":
            return load_bot(TRAINED / f"{self.settings.motion}.json")
        if name == "human":
            return human_bot(self.settings, self.plain_rules)
        return safe_bot(self.shield) if name == "safe" else super().make_bot(name)

    def check(self, nodes: int | None, seed: int) -> Verdict:
        return checking.check(self, nodes, seed)

    def view(self) -> "View":
        from botcade.games.flappy.view import FlappyView

        return FlappyView(self)
