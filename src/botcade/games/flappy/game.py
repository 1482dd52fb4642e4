"""Flappy on the game contract."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from botcade.core.game import Game, Training
from botcade.core.spaces import Actions
from botcade.core.types import Array
from botcade.games.flappy import rules
from botcade.games.flappy.observations import observations
from botcade.games.flappy.settings import PRESETS, FlappySettings

if TYPE_CHECKING:
    from botcade.show.view import View

EPISODE_PIPES = 1000
FIRST_TRAINING_PIPES = 20


class Flappy(Game):
    name = "flappy"
    summary = "Tap to keep a bird between the pipes"
    settings_type = FlappySettings
    presets = PRESETS
    bots: ClassVar[Mapping[str, str]] = {
        "random": "taps on the toss of a coin",
        "evolved": "a NEAT network, trained on the preset with the same motion",
    }
    featured_bot = "evolved"

    settings: FlappySettings
    actions = Actions.choice("glide", "tap")
    state_dtype = rules.STATE

    def __init__(self, settings: FlappySettings, level: None = None) -> None:
        super().__init__(settings)
        self.rules = rules.make_rules(settings)
        self.reset, self.step = rules.reset, rules.step
        self.observations = observations(settings, self.rules)
        self.max_steps = self.frames_to_pass(EPISODE_PIPES)
        spread = settings.gap_max_y - settings.gap_min_y
        self.training = Training(
            episodes=2,
            drill={"gap_step": max(1, spread - spread % settings.gap_step)},  # extreme gaps only
            first_steps=self.frames_to_pass(FIRST_TRAINING_PIPES),
            exam_episodes=500,
            options={"neat": {"activation_default": "tanh", "activation_options": ["tanh"]}},
        )

    def frames_to_pass(self, pipes: int) -> int:
        """The frame on which a bird that lives has scored this many pipes."""
        opening = self.rules.spacings[: len(self.settings.first_spacing)][: pipes - 1]
        rounds, rest = divmod(pipes - 1 - len(opening), len(self.settings.spacing))
        spacing = self.settings.spacing
        last_x = (
            self.settings.first_pipe_x + opening.sum() + rounds * sum(spacing) + sum(spacing[:rest])
        )
        return int(last_x - self.settings.score_x) // self.settings.pipe_speed + 1

    def metrics(self, states: Array) -> dict[str, Array]:
        return {"pipes": states["score"][:, 0], "died": states["fate"][:, 0] != rules.FLYING}

    def succeeded(self, metrics: Mapping[str, Array]) -> Array:
        return metrics["died"] == 0

    def shipped_bot(self, name: str) -> Path | None:
        trained = Path(__file__).parent / "trained" / f"{self.settings.motion}.json"
        return trained if name == "evolved" else None

    def view(self) -> "View":
        from botcade.games.flappy.view import FlappyView

        return FlappyView(self)
