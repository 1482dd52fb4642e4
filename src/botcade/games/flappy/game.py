"""Flappy on the game contract."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from botcade.core.bot import Bot
from botcade.core.errors import InputError
from botcade.core.game import Game, Training
from botcade.core.spaces import Actions
from botcade.core.types import Array
from botcade.core.verdict import Verdict
from botcade.games.flappy import adversary, checking, rules
from botcade.games.flappy.board import BeyondReach
from botcade.games.flappy.human import human_bot
from botcade.games.flappy.observations import observations
from botcade.games.flappy.proof import DEFAULT_BUDGET, Prover
from botcade.games.flappy.settings import PRESETS, FlappySettings, Obstacle
from botcade.games.flappy.shield import Shield, make_shield, safe_bot, shielded
from botcade.games.flappy.solver import Budget

if TYPE_CHECKING:
    from botcade.show.view import View

EPISODE_PIPES = 1000
FIRST_TRAINING_PIPES = 20
PLAY_BUDGET = 5 * DEFAULT_BUDGET  # a shield needs more than a verdict does


class Flappy(Game):
    name = "flappy"
    summary = "Tap to keep a bird between the pipes"
    settings_type = FlappySettings
    presets = PRESETS
    bots: ClassVar[Mapping[str, str]] = {
        "random": "taps on the toss of a coin",
        "safe": "taps at random wherever that is proved safe, and so cannot die",
        "human": "a model of a person, whose taps come a little early or late",
        "evolved": "a NEAT network, trained on the preset with the same motion",
    }
    featured_bot = "evolved"

    settings: FlappySettings
    actions = Actions.choice("glide", "tap")
    state_dtype = rules.STATE

    def __init__(self, settings: FlappySettings, level: None = None) -> None:
        super().__init__(settings)
        self.rules = self.plain_rules = rules.make_rules(settings)
        self.reset, self.step = rules.reset, rules.late_step if settings.lateness else rules.step
        if settings.course == "adversary":
            with self._prover("adversary") as prover:
                self.rules = adversary.make_contest(self.rules, prover.attack(settings.lateness))
            self.reset, self.step = adversary.reset, adversary.step
        self.observations = observations(settings, self.plain_rules)
        self.max_steps = self.frames_to_pass(EPISODE_PIPES)
        # The tutorial's roomy pipes can be learned from raw distances; tighter ones need planning.
        roomy = settings.motion == "tutorial" and settings.shapes == (Obstacle(),)
        sight = {"observation": "relative" if roomy else "regions"}
        spread = settings.gap_max_y - settings.gap_min_y
        self.training = Training(
            episodes=2,
            drills=[{"gap_step": max(1, spread - spread % settings.gap_step)}],  # extreme gaps only
            first_steps=self.frames_to_pass(FIRST_TRAINING_PIPES),
            exam_episodes=500,
            options=dict.fromkeys(("neat", "ga", "cma"), sight),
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

    @contextmanager
    def _prover(self, purpose: str) -> Iterator[Prover]:
        try:
            yield Prover(self.plain_rules, Budget(PLAY_BUDGET))
        except BeyondReach as limit:
            raise InputError(f"flappy settings: no {purpose} can be made, as {limit}") from None

    @cached_property
    def shield(self) -> Shield:
        with self._prover("shield") as prover:
            return make_shield(self.plain_rules, prover.defence(self.settings.lateness))

    def new_scratch(self) -> Any:
        if isinstance(self.rules, adversary.Contest):
            return adversary.new_scratch(self.rules)
        return super().new_scratch()

    def metrics(self, states: Array) -> dict[str, Array]:
        return {"pipes": states["score"][:, 0], "died": states["fate"][:, 0] != rules.FLYING}

    def info(self, states: Array) -> dict[str, Array]:
        return {"score": states["score"][:, 0]}

    def succeeded(self, metrics: Mapping[str, Array]) -> Array:
        return metrics["died"] == 0

    def make_bot(self, name: str) -> Bot:
        if name == "safe":
            return safe_bot(self.shield)
        if name == "human":
            return human_bot(self.settings, self.plain_rules)
        return super().make_bot(name)

    def shielded(self, bot: Bot) -> Bot:
        return shielded(bot, self.shield)

    def check(self, nodes: int | None, seed: int) -> Verdict:
        return checking.check(self, nodes, seed)

    @classmethod
    def write_check_report(cls, verdicts: list[Verdict], path: Path) -> None:
        from botcade.games.flappy.report import write_report

        write_report(verdicts, path)

    def shipped_bot(self, name: str) -> Path | None:
        trained = Path(__file__).parent / "trained" / f"{self.settings.motion}.json"
        return trained if name == "evolved" else None

    def view(self) -> "View":
        from botcade.games.flappy.view import FlappyView

        return FlappyView(self)
