"""Practice: a network tries its luck, and leans to whatever turned out better than it expected.

This is an actor-critic policy gradient, with the advantages of Schulman and others (2016). The
critic is one more output of the same network, which guesses how well things will go.
"""

import math
import operator
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator, default_rng
from threadpoolctl import threadpool_limits

from botcade.core import rng
from botcade.core.game import Game
from botcade.core.jit import kernel, template
from botcade.core.spaces import decode
from botcade.core.types import Array, Kernel
from botcade.core.workers import local_workers
from botcade.learn.dense import DenseNetwork, forward_pass, layers_of
from botcade.learn.fitting import backpropagate, signs
from botcade.learn.soap import Soap

EPISODES = 32  # for each update
POOL, RENEWED = 128, 3  # levels to pick episodes from, and how many are replaced for each update
LONGEST = 800  # decisions in an episode
DISCOUNT, TRACE = 0.98, 0.8  # for each decision: of a reward, and of the blame for a surprise
CRITIC_WEIGHT = 2.0
DECAY = 0.02  # of the weights, at a rate of 1: it keeps the network unsure enough to experiment
WARM_UP = 10  # updates, while the optimiser takes the gradients' measure


class Regime(NamedTuple):
    updates: int
    rate: float
    peril: float  # the reward that would make up for a lost episode


class Diary(NamedTuple):
    """A row for each decision."""

    neurons: Array  # the inputs, and then each layer
    actions: Array
    worth: Array  # first the reward, and then how much better it went than the critic expected


@template(kernel)
def _player(
    reset: Kernel, observe: Kernel, step: Kernel, sizes: tuple[int, ...], every: int, kind: int
) -> Kernel:
    forward, inputs = forward_pass(sizes, False), sizes[0]
    first, outputs = sum(sizes[:-1]), sizes[-1] - 1

    def play(
        rules: Any, scratch: Any, run: Any, params: Any, diary: Diary, at: int, seed: int
    ) -> tuple[int, bool]:
        """Write an episode into the diary from row `at`. Gives the next row, and if it ended."""
        vector, bounds, one_of_many = params
        state, values, generator = run.states[0], run.memory[0, 0], run.generators[0, 0]
        reset(rules, state, np.uint64(seed))
        for row in range(at, at + LONGEST):
            observe(rules, state, scratch, run.seen[0])
            for index in range(inputs):
                values[index] = run.seen[0, 0, index]
            forward(vector, values)
            for index in range(len(values)):
                diary.neurons[row, index] = values[index]
            # With this noise, an action is drawn with the chance that `_chances` gives it.
            for index in range(first, first + outputs):
                luck = rng.uniform(generator)
                values[index] -= math.log(-math.log(luck) if one_of_many else 1 / luck - 1)
            decode(kind, bounds, values, first, outputs, 0.0, run.actions[0, 0])
            for index in range(len(bounds)):
                diary.actions[row, index] = run.actions[0, 0, index]
            diary.worth[row] = 0.0
            for _ in range(every):
                run.steps[0] += 1
                if step(rules, state, scratch, run.actions[0], run.rewards[0], run.alive[0]):
                    return row + 1, True
                diary.worth[row] += run.rewards[0, 0]
        return at + LONGEST, False

    return play


@kernel
def look_back(worth: Array, expected: Array, lost: bool, peril: float) -> None:
    """Turn an episode's rewards into advantages, in place. A loss counts as -1.

    Any other ending counts as play that goes on, since the network cannot see one coming.
    """
    later, advantage = -1.0 if lost else expected[-1], 0.0
    for row in range(len(worth) - 1, -1, -1):
        surprise = worth[row] / peril + DISCOUNT * later - expected[row]
        advantage = surprise + DISCOUNT * TRACE * advantage
        worth[row], later = advantage, expected[row]


def _chances(outputs: Array, one_of_many: bool) -> Array:
    if not one_of_many:
        return 0.5 + 0.5 * np.tanh(0.5 * outputs)
    odds = np.exp(outputs - outputs.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _timetable(game: Game, chance: Generator) -> Iterator[tuple[list[Game], Array]]:
    """Levels and seeds for each update. A level costs more to make than to play, so it recurs."""
    pool: list[Game] = []
    while True:
        fresh = chance.integers(2**62, size=RENEWED if pool else EPISODES).tolist()
        pool = [*pool, *(game.for_episode(each, each) for each in fresh)][-POOL:]
        levels = [pool[index] for index in chance.choice(len(pool), EPISODES, replace=False)]
        yield levels, chance.integers(2**62, size=EPISODES)


class Apprentice:
    """A network and its critic's weights, which learn in `layers`."""

    def __init__(self, game: Game, network: DenseNetwork, vector: Array, critic: Array) -> None:
        self.space, self.sizes = game.actions, (*network.sizes[:-1], network.sizes[-1] + 1)
        *hidden, last = layers_of(network.sizes, vector)
        self.vector = np.concatenate([*hidden, np.column_stack([last, critic])], axis=None)
        self.layers = layers_of(self.sizes, self.vector)
        self._optimisers = [Soap(layer) for layer in self.layers]
        self._one_of_many = self.space.kind == "choice" and self.space.outputs > 1
        kind, self._bounds = self.space.compiled()
        observe = game.observation(network.interface.observation).observe
        self._play = _player(game.reset, observe, game.step, self.sizes, network.shape.every, kind)
        # A bot's memory has one place more than its neurons, which here holds the critic.
        self.run = game.start(network.flock(vector[None]), [0]).episodes

    def blank_diary(self) -> Diary:
        rows = EPISODES * LONGEST
        shapes = (rows, sum(self.sizes)), (rows, self.space.width), rows
        return Diary(*(np.empty(shape, np.float32) for shape in shapes))

    def play(
        self, vector: Array, levels: Sequence[Game], seeds: Array, peril: float, diary: Diary
    ) -> Diary:
        """An episode on each level. Gives the part of the diary that they fill."""
        params, at = (vector, self._bounds, self._one_of_many), 0
        for level, seed in zip(levels, seeds, strict=True):
            run = self.run._replace(states=level.new_states(1))
            end, over = self._play(level.rules, level.new_scratch(), run, params, diary, at, seed)
            won = level.succeeded(level.metrics(run.states))
            lost = over and (won is None or not won[0])
            look_back(diary.worth[at:end], diary.neurons[at:end, -1], lost, peril)
            at = end
        return Diary(*(column[:at] for column in diary))

    def learn(self, diary: Diary, rate: float) -> None:
        """One step towards better play and a truer critic."""
        starts = np.cumsum((0, *self.sizes))
        *values, outputs = (diary.neurons[:, start:end] for start, end in pairwise(starts))
        chances = _chances(outputs[:, :-1], self._one_of_many)
        luck = signs(self.space, diary.actions).clip(0) - chances
        worth = diary.worth[:, None] / (diary.worth.std() + 1e-6)
        error = np.hstack([luck * (worth - worth.mean()), CRITIC_WEIGHT * worth])
        slopes = backpropagate(self.layers, values, error / len(error))
        for layer, soap, slope in zip(self.layers, self._optimisers, slopes, strict=True):
            layer += rate * (soap.direction(slope) - DECAY * layer)


def practise(
    game: Game,
    network: DenseNetwork,
    vector: Array,
    critic: Array,
    regime: Regime,
    seed: int,
    threads: int,
) -> tuple[Array, Array, int]:
    """The vector and the critic's weights after a round of practice; and the steps it took."""
    pupil, timetable = (
        Apprentice(game, network, vector, critic),
        _timetable(game, default_rng(seed)),
    )
    pupil.run.generators[:] = seed
    diaries = pupil.blank_diary(), pupil.blank_diary()
    with threadpool_limits(1, "blas"), local_workers(min(threads, 2)) as workers:
        played = pupil.play(pupil.vector, *next(timetable), regime.peril, diaries[0])
        for update in range(1, regime.updates + 1):
            # It plays the next episodes, as it was, while it learns from the last.
            lesson = pupil.learn, played, regime.rate * min(1, update / WARM_UP)
            as_it_was, diary = pupil.vector.copy(), diaries[update % 2]
            games = pupil.play, as_it_was, *next(timetable), regime.peril, diary
            played, _ = workers.map(operator.call, [games, lesson])
    *hidden, last = pupil.layers
    vector = np.concatenate([*hidden, last[:, :-1]], axis=None)
    return vector, last[:, -1].copy(), int(pupil.run.steps[0])
