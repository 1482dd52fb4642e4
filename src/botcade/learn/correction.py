"""Correcting a pupil in the states that it reaches itself (DAgger: Ross and others, 2011).

A teacher's move may work only with flawless play after it. So the pupil also tries each move and
plays on from it (as in Chang and others, 2015), which shows what is at stake in following the
advice, and overrules it where the pupil would come to grief.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from botcade.core.bot import PUPPET, Bot
from botcade.core.game import Game
from botcade.core.types import Array
from botcade.learn.fitting import signs

STRETCHES, STRETCH = 4, 3  # a trial lasts for this many stretches, each of this many decisions
DISCOUNT = 0.75  # for each stretch: a late mishap says little about the first move
HIGHEST_STAKE = 20  # in units of trust, so that one windfall does not drown the other examples


@dataclass(frozen=True)
class Teacher:
    """A game's expert, for `Game.teacher`.

    `advise(game, states, every)` gives the index of its move in each of states[case, :], for a
    player who holds a move for `every` steps; and the number of steps that it simulated.
    """

    moves: Array  # [move, :]: the actions worth considering
    advise: Callable[[Any, Array, int], tuple[Array, int]]
    trust: float  # the reward that another move must gain over the advised one, to overrule it


class Lesson(NamedTuple):
    seen: Array  # [example, feature]
    stakes: Array  # [example, output], as `fitting` takes them
    steps: int  # that it cost


def _visit(game: Game, pupil: Bot, seed: int) -> tuple[Array, Array, int]:
    """The different states in which it decides in one episode, what it sees, and the steps."""
    match = game.start(pupil, [seed])
    run, visits = match.episodes, {}
    while not match.over and match.tick < game.max_steps:
        state = run.states[0].copy()
        match.advance(pupil.every)
        visits[run.seen[0, 0].tobytes()] = state, run.seen[0, 0].astype(np.float16)
    states, seen = map(np.array, zip(*visits.values(), strict=True))
    return states, seen, int(run.steps[0])


def _try_moves(game: Game, pupil: Bot, states: Array, moves: Array) -> tuple[Array, int]:
    """The reward [state, move] for making a move and leaving the rest to the pupil; and steps."""
    seeds = np.zeros(len(states) * len(moves), np.uint64)
    forced, free = game.start(PUPPET, seeds), game.start(pupil, seeds)
    forced.episodes.states[:] = states.repeat(len(moves), axis=0)
    forced.episodes.actions[:, 0] = np.tile(moves, (len(states), 1))
    forced.advance(pupil.every)
    after, worth = forced.episodes.states, forced.episodes.returns[:, 0]
    # A move that made no difference from the one before shares its trial.
    words = after.view(np.uint8)
    new = np.append(True, (words[1:] != words[:-1]).any(axis=1))
    trial = np.flatnonzero(new)[np.cumsum(new) - 1]
    free.episodes.states[:], free.episodes.done[:] = after, forced.episodes.done | ~new
    for stretch in range(STRETCHES):
        free.episodes.returns[:] = 0
        free.advance(STRETCH * pupil.every)
        worth += DISCOUNT**stretch * free.episodes.returns[trial, 0]
    steps = forced.episodes.steps.sum() + free.episodes.steps.sum()
    return worth.reshape(len(states), -1), int(steps)


def correct(game: Game, pupil: Bot, seed: int) -> Lesson:
    """Let the pupil play one episode, and say what it should have done at each decision."""
    teacher: Teacher = game.teacher
    states, seen, played = _visit(game, pupil, seed)
    advice, searched = teacher.advise(game, states, pupil.every)
    worth, tried = _try_moves(game, pupil, states, teacher.moves)
    worth = worth / teacher.trust
    worth[np.arange(len(states)), advice] += 1

    sides = signs(game.actions, teacher.moves)
    high, low = (np.where(sides == side, worth[:, :, None], -np.inf).max(1) for side in (1, -1))
    # An output that is the same in every move has nothing to be weighed against.
    stakes = np.where(np.isfinite(high - low), high - low, sides[0])
    stakes = stakes.clip(-HIGHEST_STAKE, HIGHEST_STAKE).astype(np.float32)
    return Lesson(seen, stakes, played + searched + tried)
