"""A game's entry: all that the commands need beside the simulation."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from botcade.core.batch import Batch
from botcade.core.bot import Bot, random_bot
from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.verdict import Verdict
from botcade.learn.defaults import Training
from botcade.search.explorer import checking
from botcade.search.explorer.space import StateSpace
from botcade.search.tree_search import search_bot, why_unsearchable

if TYPE_CHECKING:
    from botcade.show.view import View

SEARCH = "search"
TRIAL_EPISODES, TRIAL_STEPS = 16, 2000  # of random play, to see whether seats are paid alike


class Entry(Game):
    """Mixed in beside a game, as `class FlappyEntry(Flappy, Entry)`. The game does not know of it.

    Whatever it leaves out falls back on what is here.
    """

    summary: ClassVar[str] = ""
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {"default": {}}  # the first is the default
    bots: ClassVar[Mapping[str, str]] = {"random": "acts at random"}  # name -> what it does
    level_suffixes: ClassVar[tuple[str, ...]] = ()  # of level files; none if it takes no levels
    count_setting: ClassVar[str | None] = None  # the number of players, which `--count` sets
    inputs: ClassVar[Sequence[Path]] = ()  # files that it reads, which no output may replace
    # A function (verdicts, path) that writes a .html or .png about what `check` found.
    write_check_report: ClassVar[Any] = None

    featured_bot: str = "random"  # the one that `watch` shows when none is named
    episodes: int = 100  # that an evaluation plays unless the user says otherwise
    training: Training = Training()

    @classmethod
    def levels_in(cls, source: Any) -> list[Any]:
        """What to pass to `read_level` for each level that a file holds."""
        return [source]

    @classmethod
    def check_settings(cls, settings: Any, sources: Sequence[Any]) -> None:
        """Refuse, once for them all, settings under which none of these levels could be read."""

    @classmethod
    def read_level(cls, source: Any, settings: Any) -> Any:
        """A level as JSON values, from a file's Path or from whatever else the user gave."""
        raise InputError(f"{cls.name} takes no level")

    def evaluation_episodes(self, seats: int = 1) -> int:
        """`episodes`, or with several levels, one on each from each seat."""
        return len(self.levels) * seats or self.episodes

    def make_bot(self, name: str) -> Bot:
        """The built-in bot of a name that is in `all_bots`."""
        return self.search_bot(None) if name == SEARCH else random_bot(self.actions)

    def search_bot(self, nodes: int | None) -> Bot:
        """The `search` bot, with `nodes` for each move if the user said how many."""
        return search_bot(self, self.competitive, nodes)

    @property
    def all_bots(self) -> Mapping[str, str]:
        """`bots`, and the tree search where the game allows it and has no planner of its own."""
        if SEARCH in self.bots or why_unsearchable(self):
            return self.bots
        return {**self.bots, SEARCH: "tries moves on copies of the game, hidden state included"}

    @property
    def teacher(self) -> str | None:
        """The bot that `mimic` and `hybrid` learn from when they are given no recordings."""
        if SEARCH in self.all_bots:
            return SEARCH
        return None if self.featured_bot == "random" else self.featured_bot

    @cached_property
    def competitive(self) -> bool:
        """Whether the seats play against each other: they are neither a crowd nor paid alike."""
        if self.players == 1 or self.respawns or self.count_setting:
            return False
        batch = self.for_episode(0, 0).start(random_bot(self.actions), range(TRIAL_EPISODES))
        batch.advance(min(self.max_steps, TRIAL_STEPS))
        returns = batch.episodes.returns
        return not (returns.any() and np.allclose(returns, returns[:, :1]))

    def start(self, bot: Bot | Sequence[Bot], seeds: Any, brains: Any = None) -> Batch:
        """Begin an episode for each seed, with one bot or with one for each seat."""
        return Batch(self, bot, seeds, brains)

    def add_shield(self, bot: Bot) -> Bot:
        """`bot` with a guard that overrules its fatal moves."""
        raise InputError(f"{self.name} has no shield; leave out --shield")

    def for_play(self) -> tuple[Self, Bot | None]:
        """The game in which a person has seat 0, and the bot for any other seats."""
        if self.players == 1:
            return self, None
        return self, self.make_bot(SEARCH if SEARCH in self.all_bots else self.featured_bot)

    def view(self) -> "View | None":
        """Import the drawing here, so that the rules load without it."""
        return None

    def check(self, nodes: int | None, seed: int) -> Verdict:
        """Can this game be won? `nodes` is the budget for searching, if the user gave one."""
        return checking.check(self.for_episode(0, seed).state_space(), nodes, seed)

    def state_space(self) -> StateSpace:
        """What the explorer should know of this game."""
        return StateSpace(self)


def with_entry(game: type[Game], **attributes: Any) -> type[Entry]:
    """A game's class with the plain entry beside it, for whatever it does not define itself."""
    return type(game.__name__, (game,) if issubclass(game, Entry) else (game, Entry), attributes)
