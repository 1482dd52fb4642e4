"""Who a learner plays in a competitive game: a given bot, or else its own past champions.

Playing only the latest champion goes in circles, as rock, paper and scissors do. So older ones stay
in a pool, and a new champion must do better than the last against all of it.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from botcade.core import rng
from botcade.core.bot import Bot, BotFile, random_bot
from botcade.core.documents import Model
from botcade.core.episodes import Turn
from botcade.core.game import Game
from botcade.core.jit import inline, template
from botcade.core.types import Array, Kernel
from botcade.learn.evaluators import Round
from botcade.learn.methods import revive
from botcade.learn.ratings import performance

POOL, NEWEST = 10, 3  # champions kept, and how many of the latest are sure to be among them
OPPONENTS = 4  # in a generation
MIRROR = 0.25  # the share of PPO's episodes that it plays against itself as it is now
SLIPS = 2.5  # a player's nth move is random with a chance of this in (n + 1) squared


class Member(Model):
    bot: BotFile
    rating: float


class Standings(Model):
    """What self-play has found so far."""

    pool: list[Member] = []  # noqa: RUF012  # oldest first
    champions: int = 0  # that there have been
    reviewed: BotFile | None = None  # the champion at the last review


@template(inline)
def _slipping(act: Kernel, act_at_random: Kernel, moves: int) -> Kernel:
    def act_or_slip(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
        own, space, slips = params
        act(own, brain, memory, turn, action)
        memory[moves] += 1.0
        if rng.uniform(turn.rng) * (memory[moves] + 1.0) ** 2 < slips:
            act_at_random(space, brain, memory, turn, action)

    return act_or_slip


def erratic(game: Game, bot: Bot, slips: float = SLIPS) -> Bot:
    """A network that makes a few random moves, mostly early. Two would only ever play one game."""
    chance = random_bot(game.actions)
    act = _slipping(bot.act, chance.act, bot.memory_size)
    params = bot.params, chance.params, slips
    return replace(bot, act=act, params=params, memory_size=bot.memory_size + 1)


@dataclass
class League:
    """With a `rival`, that is the only opponent. The first opponent is rated 0."""

    game: Game
    rival: Bot | None = None
    standings: Standings = field(default_factory=Standings)
    _panel: list[Bot] = field(default_factory=list)

    def open(self, standings: Standings, network: Bot) -> None:
        """Begin or resume. `network` is of the learner's kind, and any will do."""
        self.standings = standings
        # A network that always slips plays at random, and needs no loop compiled for it alone.
        self._panel = [self.rival or erratic(self.game, network, np.inf)]
        self._panel += [self.entrant(revive(it.bot, "the pool")) for it in standings.pool]

    @property
    def panel(self) -> list[Bot]:
        """Those that a challenger is validated against, the newest first."""
        return self._panel[::-1]

    @property
    def mirror(self) -> float:
        return 0.0 if self.rival else MIRROR

    def entrant(self, bot: Bot) -> Bot:
        """A bot as it plays in validation: in self-play, on the same terms as the pool."""
        return bot if self.rival else erratic(self.game, bot)

    def opponents(self, now: Round) -> list[Bot]:
        """For a generation: the champion, and some of the others."""
        champion, *others = self.panel
        seed = rng.seeds(now.seed, rng.Stream.BOTS, 1, now.generation)
        drawn = np.random.default_rng(seed).permutation(len(others))[: OPPONENTS - 1]
        return [champion, *(others[index] for index in drawn)]

    def pairings(self, episodes: Array) -> tuple[Array, Array]:
        """For each of these validation episodes, who of the panel is faced, and from which seat."""
        turns, seats = np.divmod(episodes, self.game.players)
        return turns % len(self._panel), seats

    def rating(self, leads: Array) -> float:
        """Of a bot with these leads in the validation episodes."""
        rated = np.array([0.0, *(member.rating for member in self.standings.pool)])[::-1]
        faced = rated[self.pairings(np.arange(len(leads)))[0]]
        return performance((np.sign(leads) + 1) / 2, faced)

    def admit(self, champion: Bot, rating: float) -> None:
        standings = self.standings
        assert champion.saved is not None
        standings.pool.append(Member(bot=champion.saved, rating=rating))
        self._panel.append(self.entrant(champion))
        standings.champions += 1
        if len(standings.pool) > POOL:
            # As on a ruler, the older places change ever more rarely, so all ages stay.
            rarity = (standings.champions & -standings.champions).bit_length()
            place = max(0, POOL - NEWEST + 1 - rarity)
            del standings.pool[place], self._panel[1 + place]
