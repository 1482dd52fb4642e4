"""Plain DAgger (Ross and others, 2011): a teacher's move in positions that the learner reaches."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from botcade.core.batch import Batch
from botcade.core.bot import Bot
from botcade.core.game import Game
from botcade.core.types import Array
from botcade.learn.evaluators import Round
from botcade.learn.fitting import Examples, signs
from botcade.learn.league import erratic
from botcade.learn.tuner import Tuner

EPISODES = 16  # in a job
POSITIONS, PYTHON_POSITIONS = 8, 1  # for each episode, on average


def relabel(game: Game, teacher: Bot, bot: Bot, seeds: Array) -> tuple[Array, Array, int]:
    """The columns of `Examples` from random moments of the bot's episodes, and their steps."""
    whole, again = Batch(game, bot, seeds), Batch(game, bot, seeds)
    whole.advance(game.max_steps)
    lengths, chance = whole.episodes.steps, np.random.default_rng(seeds)
    count = len(seeds) * (POSITIONS if game.compiled else PYTHON_POSITIONS)
    episodes = chance.choice(len(seeds), count, p=lengths / lengths.sum())
    ticks = chance.integers(lengths[episodes])
    asked = Batch(game, teacher, chance.integers(2**63, size=count))
    for place in np.argsort(ticks):
        again.advance(int(ticks[place]) - again.tick)
        asked.episodes.states[place] = copy.deepcopy(again.episodes.states[episodes[place]])
        asked.episodes.alive[place] = again.episodes.alive[episodes[place]]
    obs, acting, legal = asked.observe(bot.observation), asked.acting(), asked.legal()
    asked.advance()
    targets = signs(game.actions, asked.episodes.actions[acting])
    if legal is not None and game.actions.outputs > 1:
        targets *= legal[acting]  # The mask rules those out, so the network need not learn to.
    return obs[acting], targets, int(whole.episodes.player_steps.sum())


@dataclass(frozen=True)
class Relabelling:
    """A source of experience, from about this many episodes in each generation."""

    game: Game
    teacher: Bot
    episodes: int

    def __call__(self, learner: Tuner, now: Round) -> Iterator[tuple[Examples, int]]:
        chance, bot = np.random.default_rng(learner.generator()), erratic(self.game, learner.ask())
        seeds = chance.integers(2**63, size=(-(-self.episodes // EPISODES), EPISODES))
        jobs = [
            (self.game.for_episode(index, int(own[0])), self.teacher, bot, own)
            for index, own in enumerate(seeds, now.generation * len(seeds))
        ]
        obs, targets, steps = zip(*now.workers.for_game(self.game).map(relabel, jobs), strict=True)
        yield Examples(np.concatenate(obs), np.concatenate(targets)), sum(steps)
