"""DAgger (Ross and others, 2011): an expert corrects a bot in the states that it reaches itself.

An expert's move may work only with flawless play after it. So the bot also tries each move and
plays on from it (as in Chang and others, 2015), which shows what is at stake in following the
advice, and overrules it where the bot would come to grief.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from botcade.core.batch import Batch
from botcade.core.bot import PUPPET, Bot
from botcade.core.game import Game
from botcade.core.types import Array
from botcade.learn.evaluators import Round
from botcade.learn.fitting import Examples, signs
from botcade.learn.tuner import Tuner

STRETCHES, STRETCH = 4, 3  # a trial lasts for this many stretches, each of this many decisions
DISCOUNT = 0.75  # for each stretch: a late mishap says little about the first move
HEAVIEST = 20  # in units of trust, so that one windfall does not drown the other examples


@dataclass(frozen=True)
class Expert:
    """A player who can say what to do in any state.

    `advise(game, states, every)` gives the index of its move in each of states[case, :], for a
    player who holds a move for `every` steps; and the number of steps that it simulated.
    """

    moves: Array  # [move, :]: the actions to consider
    advise: Callable[[Any, Array, int], tuple[Array, int]]
    trust: float  # the reward that another move must gain over the advised one, to overrule it


def _visit(game: Game, bot: Bot, seed: int) -> tuple[Array, Array, int]:
    """The different states in which it decides in one episode, what it sees, and the steps."""
    batch = Batch(game, bot, [seed])
    run, visits = batch.episodes, {}
    while not batch.over and batch.tick < game.max_steps:
        state = run.states[0].copy()
        batch.advance(bot.every)
        visits[run.obs[0, 0].tobytes()] = state, run.obs[0, 0].astype(np.float16)
    states, obs = map(np.array, zip(*visits.values(), strict=True))
    return states, obs, int(run.steps[0])


def _try_moves(game: Game, bot: Bot, states: Array, moves: Array) -> tuple[Array, int]:
    """The reward [state, move] for making a move and leaving the rest to the bot; and steps."""
    seeds = np.zeros(len(states) * len(moves), np.uint64)
    forced, free = Batch(game, PUPPET, seeds), Batch(game, bot, seeds)
    forced.episodes.states[:] = states.repeat(len(moves), axis=0)
    forced.episodes.actions[:, 0] = np.tile(moves, (len(states), 1))
    forced.advance(bot.every)
    after, values = forced.episodes.states, forced.episodes.returns[:, 0]
    # A move that made no difference from the one before shares its trial.
    words = after.view(np.uint8)
    new = np.append(True, (words[1:] != words[:-1]).any(axis=1))
    trial = np.flatnonzero(new)[np.cumsum(new) - 1]
    free.episodes.states[:], free.episodes.done[:] = after, forced.episodes.done | ~new
    for stretch in range(STRETCHES):
        free.episodes.returns[:] = 0
        free.advance(STRETCH * bot.every)
        values += DISCOUNT**stretch * free.episodes.returns[trial, 0]
    steps = forced.episodes.steps.sum() + free.episodes.steps.sum()
    return values.reshape(len(states), -1), int(steps)


def correct(game: Game, expert: Expert, bot: Bot, seed: int) -> tuple[Array, Array, int]:
    """Let the bot play one episode, and say what it should have done at each decision.

    Returns the columns of `Examples`, and the steps that they cost.
    """
    states, obs, played = _visit(game, bot, seed)
    advice, searched = expert.advise(game, states, bot.every)
    values, tried = _try_moves(game, bot, states, expert.moves)
    values = values / expert.trust
    values[np.arange(len(states)), advice] += 1

    sides = signs(game.actions, expert.moves)
    high, low = (np.where(sides == side, values[:, :, None], -np.inf).max(1) for side in (1, -1))
    # An output that is the same in every move has nothing to be weighed against.
    targets = np.where(np.isfinite(high - low), high - low, sides[0])
    targets = targets.clip(-HEAVIEST, HEAVIEST).astype(np.float32)
    return obs, targets, played + searched + tried


@dataclass(frozen=True)
class Corrections:
    """A source of experience: the corrections of this many episodes in each generation."""

    game: Game
    expert: Expert
    episodes: int

    def __call__(self, learner: Tuner, now: Round) -> Iterator[tuple[Examples, int]]:
        chance, first = np.random.default_rng(learner.generator()), now.generation * self.episodes
        seeds = enumerate(chance.integers(2**63, size=self.episodes).tolist(), first)
        # A level is played once in a generation, however often its turn comes.
        levels = {self.game.for_episode(index, seed): seed for index, seed in seeds}
        jobs = [(level, self.expert, learner.ask(), seed) for level, seed in levels.items()]
        obs, targets, steps = zip(*now.workers.map(correct, jobs), strict=True)
        yield Examples(np.concatenate(obs), np.concatenate(targets)), sum(steps)
