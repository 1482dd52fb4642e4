"""Flappy on the game contract."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.spaces import Actions
from botcade.core.types import Array
from botcade.games.flappy import adversary, rules
from botcade.games.flappy.board import BeyondReach
from botcade.games.flappy.observations import observations
from botcade.games.flappy.proof import DEFAULT_BUDGET, Prover
from botcade.games.flappy.settings import FlappySettings
from botcade.games.flappy.solver import Budget

EPISODE_PIPES = 1000
PLAY_BUDGET = 5 * DEFAULT_BUDGET  # a shield needs more than a verdict does


class Flappy(Game):
    name = "flappy"
    settings_type = FlappySettings

    settings: FlappySettings
    actions = Actions.choice("glide", "tap")
    state_dtype = rules.STATE

    def __init__(self, settings: FlappySettings, level: None = None) -> None:
        super().__init__(settings)
        self.rules = self.plain_rules = rules.make_rules(settings)
        self.reset, self.step = rules.reset, rules.late_step if settings.lateness else rules.step
        if settings.course == "adversary":
            with self.prover("adversary") as prover:
                self.rules = adversary.make_contest(self.rules, prover.attack(settings.lateness))
            self.reset, self.step = adversary.reset, adversary.step
        self.observations = observations(settings, self.plain_rules)
        self.max_steps = self.frames_to_pass(EPISODE_PIPES)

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
    def prover(self, purpose: str) -> Iterator[Prover]:
        try:
            yield Prover(self.plain_rules, Budget(PLAY_BUDGET))
        except BeyondReach as limit:
            raise InputError(f"flappy settings: no {purpose} can be made, as {limit}") from None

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
