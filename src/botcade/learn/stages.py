"""A training method is a list of stages, each a learner and the play that it learns from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from botcade.core.bot import Bot, Interface
from botcade.core.game import Game
from botcade.core.types import Array
from botcade.learn.defaults import Training
from botcade.learn.dense import DenseNetwork
from botcade.learn.evaluators import Evaluator, Round, against, each_alone
from botcade.learn.experience import Rollouts
from botcade.learn.league import League
from botcade.learn.learner import Learner
from botcade.learn.policy import Policy

# Yields a generation's batches of experience, each with the steps that it cost.
Source = Callable[[Any, Round], Iterable[tuple[Any, int]]]


@dataclass(frozen=True)
class Stage:
    generations: int  # the last stage goes on for as long as the user asks
    learner: Callable[[Any], Learner]  # from the learner of the stage before, if there is one
    evaluator: Evaluator
    experience: Source = lambda learner, now: ()
    patience: int = 0  # generations with no gain that make a plateau; 0 if none do


@dataclass(frozen=True)
class Setup:
    """All that a method makes its stages from."""

    game: Game
    training: Training
    interface: Interface
    options: Mapping[str, Any]
    seed: int
    source: str  # where the options came from, for messages
    demonstrations: Sequence[tuple[Array, Array]] = ()
    teacher: Bot | None = None  # who made the demonstrations, if it can be asked for more
    league: League | None = None  # in a competitive game

    @cached_property
    def variants(self) -> list[Game]:
        return [self.game.with_settings(**changes) for changes in self.training.variants]

    @cached_property
    def cheaper_game(self) -> Game:
        shortcuts = self.training.shortcuts
        return self.game.with_settings(**shortcuts) if shortcuts else self.game

    @property
    def evaluator(self) -> Evaluator:
        if self.league:
            return against(self.cheaper_game, self.league.opponents)
        return each_alone([self.cheaper_game, *self.variants])

    def rollouts(self, games: Sequence[Game], updates: int) -> Rollouts:
        if self.league:
            return Rollouts(games, updates, self.league.opponents, self.league.mirror)
        return Rollouts(games, updates)

    @property
    def network(self) -> type[Policy]:
        return self.training.networks.get(self.interface.observation, DenseNetwork)

    @property
    def learner_arguments(self) -> tuple[Interface, Mapping[str, Any], int, str]:
        return self.interface, self.options, self.seed, self.source

    def one_stage(self, learner: Learner, evaluator: Evaluator | None = None) -> list[Stage]:
        generations, patience = self.training.generations, self.training.patience
        return [
            Stage(generations, lambda _: learner, evaluator or self.evaluator, patience=patience)
        ]
