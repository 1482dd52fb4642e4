"""A batch of episodes in progress, and the one compiled loop that advances them."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.bot import Bot, Turn
from botcade.core.errors import InputError
from botcade.core.jit import inline, kernel, template
from botcade.core.types import Array, Kernel

if TYPE_CHECKING:
    from botcade.core.game import Game

# One episode alone waits on the latency of each step; the processor overlaps this many.
LOCKSTEP = 32
_BOTS = int(rng.Stream.BOTS)


class Episodes(NamedTuple):
    """The arrays of a match. The first axis is the episode and the second, if any, the player."""

    states: Array
    steps: Array
    player_steps: Array
    done: Array
    brains: Array
    memory: Array
    generators: Array
    seen: Array
    actions: Array
    rewards: Array
    returns: Array
    alive: Array


@inline
def _see_nothing(rules: Any, state: Array, scratch: Any, seen: Array) -> None:
    pass


@template(kernel)
def _starter(reset: Kernel) -> Kernel:
    def start(rules: Any, states: Array, seeds: Array, bot_seeds: Array, generators: Array) -> None:
        for episode in range(len(seeds)):
            reset(rules, states[episode], seeds[episode])
            for player in range(generators.shape[1]):
                stream = rng.derive(bot_seeds[episode], _BOTS)
                generators[episode, player, 0] = rng.derive(stream, player)

    return start


@template(kernel)
def _advancer(observe: Kernel, act: Kernel, step: Kernel, solo: bool, every: int) -> Kernel:
    def advance(
        rules: Any, params: Any, scratch: Any, run: Episodes, lanes: Array, until: int
    ) -> None:
        players = 1 if solo else run.alive.shape[1]
        active = waiting = 0
        while True:
            while active < len(lanes) and waiting < len(run.done):
                if not run.done[waiting] and run.steps[waiting] < until:
                    lanes[active] = waiting
                    active += 1
                waiting += 1
            if active == 0:
                return

            for lane in range(active):
                at = lanes[lane]
                if every == 1 or run.steps[at] % every == 0:
                    observe(rules, run.states[at], scratch, run.seen[at])

            for lane in range(active):
                at, playing = lanes[lane], 0
                for player in range(players):
                    memory = run.memory[at, player]
                    if solo or run.alive[at, player]:
                        seen, generator = run.seen[at, player], run.generators[at, player]
                        turn = Turn(seen, generator, player, rules, run.states[at])
                        act(params, run.brains[at, player], memory, turn, run.actions[at, player])
                        playing += 1
                    else:
                        for index in range(len(memory)):
                            memory[index] = 0.0
                if not solo:
                    run.player_steps[at] += playing

            going = 0
            for lane in range(active):
                at = lanes[lane]
                rewards = run.rewards[at]
                over = step(rules, run.states[at], scratch, run.actions[at], rewards, run.alive[at])
                for player in range(players):
                    run.returns[at, player] += rewards[player]
                run.steps[at] += 1
                if over:
                    run.done[at] = True
                elif run.steps[at] < until:
                    lanes[going] = at
                    going += 1
            active = going

    return advance


class Match:
    """Episodes of one game, one for each seed, played by one bot.

    `brains` gives each episode's brain, or one for each [episode, player]; by default the
    players take the bot's brains in turn. The bots' own randomness follows from `bot_seeds`,
    which default to the episodes' seeds. The arrays are in `episodes`.
    """

    def __init__(
        self, game: "Game", bot: Bot, seeds: Any, brains: Any = None, bot_seeds: Any = None
    ) -> None:
        self.game = game
        self.bot = bot
        self.seeds = np.array(seeds, np.uint64, ndmin=1)
        self.tick = 0
        self._next_plan = 0
        count, players = len(self.seeds), game.players
        steps = np.zeros(count, np.int64)
        sight = None if bot.observation is None else game.observation(bot.observation)
        self.episodes = Episodes(
            states=game.new_states(count),
            steps=steps,
            player_steps=steps if players == 1 else np.zeros(count, np.int64),
            done=np.zeros(count, np.bool_),
            brains=self._cast(brains),
            memory=np.zeros((count, players, bot.memory_size)),
            generators=np.zeros((count, players, 1), np.uint64),
            seen=np.zeros((count, players, sight.size if sight else 0)),
            actions=np.zeros((count, players, game.actions.width)),
            rewards=np.zeros((count, players)),
            returns=np.zeros((count, players)),
            alive=np.ones((count, players), np.bool_),
        )
        bot_seeds = (
            self.seeds if bot_seeds is None else np.array(bot_seeds, np.uint64).reshape(count)
        )
        self._begin(bot_seeds)

    def _cast(self, brains: Any) -> Array:
        cast = np.empty((len(self.seeds), self.game.players), np.uint32)
        if brains is None:
            cast[:] = np.arange(self.game.players) % self.bot.brains
            return cast
        brains = np.asarray(brains)
        if brains.min() < 0 or brains.max() >= self.bot.brains:
            raise InputError(f"the bot has brains 0 to {self.bot.brains - 1} only")
        cast[:] = brains.reshape(len(cast), -1)
        return cast

    def _begin(self, bot_seeds: Array) -> None:
        game, bot, run = self.game, self.bot, self.episodes
        _starter(game.reset)(game.rules, run.states, self.seeds, bot_seeds, run.generators)
        observe = (
            _see_nothing if bot.observation is None else game.observation(bot.observation).observe
        )
        self._advance = _advancer(observe, bot.act, game.step, game.players == 1, bot.every)
        self._scratch = game.new_scratch()
        self._lanes = np.empty(max(1, LOCKSTEP // game.players), np.uint32)

    def _run_until(self, tick: int) -> None:
        self._advance(
            self.game.rules, self.bot.params, self._scratch, self.episodes, self._lanes, tick
        )

    @property
    def over(self) -> bool:
        return bool(self.episodes.done.all())

    def advance(self, steps: int = 1) -> None:
        """Play `steps` more steps of every episode that has not ended."""
        end = self.tick + steps
        if self.bot.plan is not None:
            while self.tick < end and not self.over:
                if self.tick >= self._next_plan:
                    self._next_plan = self.tick + max(1, self.bot.plan(self))
                self.tick = min(end, self._next_plan)
                self._run_until(self.tick)
        else:
            self._run_until(end)
        self.tick = end

    def observe(self, name: str | None = None) -> Array:
        """What the players see now, as a new array [episode, player, feature]."""
        sight = self.game.observation(name or next(iter(self.game.observations)))
        seen = np.zeros((*self.episodes.alive.shape, sight.size))
        _observer(sight.observe)(self.game.rules, self.episodes.states, self._scratch, seen)
        return seen

    def metrics(self) -> dict[str, Array]:
        """Each episode's metrics so far: the game's, the bot's, and the players' mean `reward`."""
        run = self.episodes
        counted = {name: run.memory[:, :, at].sum(1) for name, at in self.bot.counters.items()}
        return self.game.metrics(run.states) | counted | {"reward": run.returns.mean(1)}


@template(kernel)
def _observer(observe: Kernel) -> Kernel:
    def observe_all(rules: Any, states: Array, scratch: Any, seen: Array) -> None:
        for episode in range(len(states)):
            observe(rules, states[episode], scratch, seen[episode])

    return observe_all
