"""A batch of episodes that bots are playing."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from botcade.core import episodes, rng
from botcade.core.bot import Bot
from botcade.core.episodes import LOCKSTEP, Episodes
from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.jit import compiled_for, holding_gil, kernel, template
from botcade.core.seats import observation_for, seated
from botcade.core.types import Array, Kernel

_BOTS = int(rng.Stream.BOTS)


@kernel
def _seed_bots(seeds: Array, generators: Array) -> None:
    for episode in range(len(seeds)):
        for seat in range(generators.shape[1]):
            generators[episode, seat, 0] = rng.derive(rng.derive(seeds[episode], _BOTS), seat)


@template(kernel)
def _resetter(reset: Kernel) -> Kernel:
    def reset_all(rules: Any, states: Array, seeds: Array) -> None:
        for episode in range(len(seeds)):
            reset(rules, states[episode], seeds[episode])

    return reset_all


@template(kernel)
def _observer(observe: Kernel) -> Kernel:
    def observe_all(rules: Any, states: Array, scratch: Any, obs: Array) -> None:
        for episode in range(len(states)):
            observe(rules, states[episode], scratch, obs[episode])

    return observe_all


@template(kernel)
def _referee(turn: Kernel | None, legal: Kernel | None) -> Kernel:
    phase = episodes.observe_phase(None, turn, legal, 1)

    def update_turns_and_masks(rules: Any, scratch: Any, run: Episodes) -> None:
        phase(rules, scratch, run, len(run.active))

    return update_turns_and_masks


@template(holding_gil)
def _callable_from_python(act_all: Kernel) -> Kernel:
    def act(params: Any, run: Episodes, count: int) -> None:
        act_all(None, params, run, count)

    return act


class Batch:
    """Episodes of one game, one for each seed, played by a bot or by a bot for each seat.

    `brains` gives each episode's brain, or one for each [episode, seat]; by default the seats take
    the bot's brains in turn. The bots' own randomness follows from `bot_seeds`, which default to
    the episodes' seeds. The arrays are in `episodes`.
    """

    def __init__(
        self,
        game: Game,
        bot: Bot | Sequence[Bot],
        seeds: Any,
        brains: Any = None,
        bot_seeds: Any = None,
    ) -> None:
        self.game, self.tick, self._next_plan = game, 0, 0
        self.bot = bot = bot if isinstance(bot, Bot) else seated(game, bot)
        self.seeds = np.array(seeds, np.uint64, ndmin=1)
        count, solo = len(self.seeds), game.players == 1
        seats, sight = (count, game.players), observation_for(game, bot)
        self.planned_seats = np.ones(seats, bool)
        blank, active = (
            Episodes.blank(game, count),
            np.zeros(-(-LOCKSTEP // game.players), np.uint32),
        )
        self.episodes = run = blank._replace(
            done=np.zeros(count, np.bool_),
            active=active,
            player_steps=blank.steps if solo else np.zeros(count, np.int64),
            brains=self._cast(brains),
            memory=np.zeros((*seats, bot.memory_size)),
            generators=np.zeros((*seats, 1), np.uint64),
            obs=np.zeros((*seats, sight.size if sight else 0)),
        )
        own = self.seeds if bot_seeds is None else np.array(bot_seeds, np.uint64).reshape(count)
        _seed_bots(own, run.generators)
        self._call(_resetter(game.reset), game.rules, run.states, self.seeds)

        look = sight.observe if sight else None
        observe = episodes.observe_phase(look, game.turn, game.legal, bot.every)
        act = episodes.act_phase(bot.act, solo, game.turn is not None, game.legal is not None)
        step = episodes.step_phase(episodes.one_step(game.step, solo))
        if game.compiled:
            self._loop, self._run = episodes.compiled_loop(observe, act, step), run
        else:
            self.episodes = run = run._replace(active=np.zeros(count, np.uint32))
            # A kernel in Python may bring a whole phase, which saves a call for each episode.
            if hasattr(look, "phase") and bot.every == 1:
                observe = look.phase(run)  # type: ignore[union-attr]
            step = game.step.phase(run) if hasattr(game.step, "phase") else step
            arguments = bot.params, run._replace(states=run.done)  # the bot cannot see objects
            decide = partial(compiled_for(_callable_from_python(act), *arguments, 0), *arguments)
            self._loop = episodes.episode_loop(observe, lambda *given: decide(given[-1]), step)
            # Python reads single numbers from these several times as fast as from arrays.
            names = "active", "steps", "done", "returns"
            self._run = run._replace(**{name: getattr(run, name).data for name in names})
        self._scratch = game.new_scratch()

    def _cast(self, brains: Any) -> Array:
        cast = np.empty((len(self.seeds), self.game.players), np.uint32)
        if brains is None:
            cast[:] = self.bot.seating or np.arange(self.game.players) % self.bot.brains
            return cast
        brains = np.asarray(brains)
        if brains.min() < 0 or brains.max() >= self.bot.brains:
            raise InputError(f"the bot has brains 0 to {self.bot.brains - 1} only")
        cast[:] = brains.reshape(len(cast), -1)
        return cast

    def _call(self, function: Kernel, *arguments: Any) -> None:
        try:
            (function if self.game.compiled else getattr(function, "py_func", function))(*arguments)
        except Exception as error:
            explained = self.game.explain(error, self.episodes.states)
            raise explained from (error.__cause__ if explained is error else None)

    @property
    def over(self) -> bool:
        return bool(self.episodes.done.all())

    def advance(self, steps: int = 1) -> None:
        """Play `steps` more steps of every episode that has not ended."""
        end, bot = self.tick + steps, self.bot
        while True:
            until = end
            if bot.plan is not None and self.tick < end and not self.over:
                if self.tick >= self._next_plan:
                    self._next_plan = self.tick + max(1, bot.plan(self))
                until = min(end, self._next_plan)
            self._call(self._loop, self.game.rules, bot.params, self._scratch, self._run, until)
            self.tick = until
            if self.tick == end or self.over:
                self.tick = end
                return

    def observe(self, name: str | None = None) -> Array:
        """What the players see now, as a new array [episode, seat, feature]."""
        game, run = self.game, self.episodes
        sight = game.observation(name or next(iter(game.observations)))
        obs = np.zeros((*run.alive.shape, sight.size))
        self._call(_observer(sight.observe), game.rules, run.states, self._scratch, obs)
        return obs

    def _update_turns_and_masks(self) -> None:
        game, run = self.game, self.episodes
        going = run._replace(active=np.flatnonzero(~run.done))
        self._call(_referee(game.turn, game.legal), game.rules, self._scratch, going)

    def acting(self) -> Array:
        """Who must move now, as a new array [episode, seat]."""
        run = self.episodes
        playing = run.alive & ~run.done[:, None]
        if self.game.turn is None:
            return playing
        self._update_turns_and_masks()
        return playing & (run.turns[:, None] == np.arange(self.game.players))

    def legal(self) -> Array | None:
        """The moves that those who must move may make, as [episode, seat, move]; None if all."""
        if self.game.legal is None:
            return None
        self._update_turns_and_masks()
        return self.episodes.legal.copy()

    def metrics(self) -> dict[str, Array]:
        """Each episode's metrics so far: the game's, the bot's, and the seats' mean `reward`."""
        run = self.episodes
        counted = {name: run.memory[:, :, at].sum(1) for name, at in self.bot.counters.items()}
        return self.game.metrics(run.states) | counted | {"reward": run.returns.mean(1)}
