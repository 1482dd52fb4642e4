"""A steady-state genetic algorithm that runs inside a game whose players die and are reborn.

Each player has its own brain, and each death is followed by a birth: a child of two parents, drawn
by roulette from the pool of the best lives, ended or not. A generation is one episode, and lives
go on from one to the next. Between them the idlest retire, or standing still would last for ever.
"""

import math
from dataclasses import replace
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from botcade.core import rng
from botcade.core.bot import Bot
from botcade.core.episodes import Turn
from botcade.core.errors import InputError
from botcade.core.jit import helper, inline, kernel, template
from botcade.core.types import Array, Kernel
from botcade.learn.breeding import Breeding, BreedingOptions, breed, breeding_of, found
from botcade.learn.evaluators import all_together
from botcade.learn.stages import Setup, Stage
from botcade.learn.tuner import Share, Sigma, Tuner


class LiveOptions(BreedingOptions):
    pool: Annotated[int, Field(ge=2, le=10_000)] = 40  # the best lives, which breed
    sigma: Sigma = 2.0
    mutation_rate: Share = 0.2
    retire: Share = 0.25  # of the crowd, after each generation: those who earned least a step
    # The share of a life's reward that still counts a generation later, as the crowd changes.
    fade: Share = 0.9


class Crowd(NamedTuple):
    """The brains during one episode, which changes them. The first axis is the player."""

    how: Breeding
    vectors: Array
    merits: Array  # what the present life earned in earlier episodes
    parents: Array  # [place in the pool, :]
    scores: Array  # [place in the pool]
    born_with: Array  # the seat's sum of rewards when the present life began
    steps: Array  # of the present life, in this episode
    generator: Array


@inline
def _worst(scores: Array) -> int:
    worst = 0
    for place in range(1, len(scores)):
        if scores[place] < scores[worst]:
            worst = place
    return worst


@inline
def _roulette(scores: Array, lowest: float, generator: Array) -> int:
    """A place in the pool, drawn with chances in proportion to its score above the lowest."""
    chosen, total = 0, 0.0
    for place in range(len(scores)):
        total += scores[place] - lowest
        if rng.uniform(generator) * total <= scores[place] - lowest:
            chosen = place
    return chosen


@helper
def _give_birth(crowd: Crowd, player: int, earned: float) -> None:
    lowest = crowd.scores[_worst(crowd.scores)]
    mother = crowd.parents[_roulette(crowd.scores, lowest, crowd.generator)]
    father = crowd.parents[_roulette(crowd.scores, lowest, crowd.generator)]
    breed(crowd.how, mother, father, crowd.vectors[player], crowd.generator)
    crowd.merits[player], crowd.born_with[player] = 0.0, earned
    crowd.steps[player] = 0


@helper
def _bury(crowd: Crowd, player: int, earned: float) -> None:
    score = crowd.merits[player] + earned - crowd.born_with[player]
    worst = _worst(crowd.scores)
    if score > crowd.scores[worst]:
        crowd.scores[worst] = score
        for index in range(crowd.vectors.shape[1]):
            crowd.parents[worst, index] = crowd.vectors[player, index]


@kernel
def _replace(crowd: Crowd, players: Array) -> None:
    for player in players:
        _give_birth(crowd, player, 0.0)


@template(inline)
def _with_births(act: Kernel, born: int) -> Kernel:
    """`act`, for a brain that is bred anew whenever death has wiped memory[born]."""

    def live(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
        own, crowd = params
        if memory[born] == 0.0 and crowd.steps[brain] > 0:
            _bury(crowd, brain, turn.earned)
            _give_birth(crowd, brain, turn.earned)
        memory[born] = 1.0
        crowd.steps[brain] += 1
        act(own, brain, memory, turn, action)

    return live


class LiveLearner(Tuner):
    """The bot from `ask` must play exactly one episode, with a seat for each of its brains."""

    Options = LiveOptions

    def __init__(self, players: int, *arguments: Any) -> None:
        self.players = players
        super().__init__(*arguments)

    def begin(self) -> None:
        self._how = breeding_of(self.policy, self.options)
        self.vectors = self.blank_vectors(self.players)
        found(self._how, self.start, self.vectors, self.generator())
        self._merits = np.zeros(self.players)

    def _gather(self, vectors: Array, merits: Array, stream: rng.Stream) -> Crowd:
        """A crowd of copies, whose pool is its own best."""
        best = np.argsort(-merits, kind="stable")[: self.options.pool]
        born_with = np.zeros(self.players)
        return Crowd(
            self._how, vectors.copy(), merits.copy(), vectors[best], merits[best], born_with,
            np.zeros(self.players, np.int64), rng.seeds(self.generator()[0], stream, 1),
        )  # fmt: skip

    def ask(self) -> Bot:
        """Each bot works on its own copy of the crowd, so watching one changes nothing."""
        self._crowd = crowd = self._gather(self.vectors, self._merits, rng.Stream.BOTS)
        population = self.policy.population(crowd.vectors)
        return replace(
            population,
            act=_with_births(population.act, population.memory_size),
            params=(population.params, crowd),
            memory_size=population.memory_size + 1,
        )

    def candidate(self, brain: int) -> Bot:
        """The pool's mean. Its members are close kin, and each owes its place partly to luck."""
        return self.policy.bot(self._crowd.parents.mean(axis=0))

    def tell(self, fitness: Array) -> None:
        self.generation += 1
        played = self._crowd
        earned = fitness - played.born_with
        pace = earned / np.maximum(played.steps, 1)
        idlest = np.argsort(pace, kind="stable")[: math.ceil(self.options.retire * self.players)]
        crowd = self._gather(played.vectors, played.merits + earned, rng.Stream.LEARNER)
        _replace(crowd, idlest)
        self.vectors, self._merits = crowd.vectors, crowd.merits * self.options.fade

    def arrays(self) -> dict[str, Array]:
        return super().arrays() | {"merits": self._merits}

    def take(self, arrays: dict[str, Array]) -> None:
        super().take(arrays)
        self._merits = arrays["merits"]


def stages(setup: Setup) -> list[Stage]:
    game = setup.cheaper_game
    if game.players < 2:
        raise InputError("the live method needs a crowd, but this game has one player; use ga")
    learner = LiveLearner(game.players, *setup.learner_arguments, setup.network)
    return setup.one_stage(learner, all_together(game))
