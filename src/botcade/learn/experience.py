"""Playing whole episodes with a network's random actions, to make the experience that PPO needs.

Nothing lasts from one job to the next and every episode has its own seed, so the experience is the
same however the episodes are shared among workers.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple, Protocol

import numpy as np

from botcade.core import rng
from botcade.core.batch import Batch
from botcade.core.bot import Bot
from botcade.core.episodes import LOCKSTEP
from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.jit import inline, template
from botcade.core.seats import combined
from botcade.core.types import Array, Kernel
from botcade.core.workers import ALONE
from botcade.learn.advantages import Critic, generalised_advantages, thinned
from botcade.learn.evaluators import Round, Scores
from botcade.learn.sampling import Behaviour, Decisions, sampler

FEWEST_TRAJECTORIES = 4  # in an update
LONGEST = 2048  # decisions, at which an episode is cut off until the batch is larger
STRETCH_NUMBERS = 1 << 21  # recorded between one look from Python and the next
JOB_NUMBERS = 1 << 23  # that a job is expected to record
MAX_NUMBERS = 1 << 26  # that an episode may record
PLAYS_OF_A_LEVEL = 4  # where levels are made for their episodes, which costs more than playing
NOISE_HOLDS = (8, 16, 32, 64)  # decisions


class Request(NamedTuple):
    """What a learner wants for its next update."""

    behaviour: Behaviour
    critic: Critic
    gamma: float
    gae_lambda: float
    failure_cost: float | None
    decisions: int  # about how many to play
    kept: float  # about how many of them to hand back
    typical_advantage: float  # their mean size, last time
    typical_length: float  # of a trajectory, in decisions, last time
    exploring: float  # the share of trajectories that keep their noise for many decisions
    update: int  # from 0


class Experience(NamedTuple):
    """A row for each decision that was kept; and then one for each trajectory."""

    obs: Array
    earned: Array
    legal: Array
    draws: Array
    values: Array
    advantages: Array
    weights: Array  # how many decisions it stands for
    returns: Array
    succeeded: Array


class EpisodePlans(NamedTuple):
    """Arrays [episode] or [episode, seat] that say how episodes are to be played."""

    seed: Array
    rival: Array  # the opponents' brain in each seat, or -1 for the learner
    noise_hold: Array
    luck: Array


@template(inline)
def _paying_leads(step: Kernel) -> Kernel:
    def zero_sum_step(
        rules: Any, state: Array, scratch: Any, actions: Array, rewards: Array, alive: Array
    ) -> bool:
        over, total = step(rules, state, scratch, actions, rewards, alive), 0.0
        for reward in rewards:
            total += reward
        for seat in range(len(rewards)):
            rewards[seat] -= total / len(rewards)
        return over

    return zero_sum_step


def _zero_sum(game: Game) -> Game:
    """The game with each seat's reward less the seats' mean, so that blocking them pays too."""
    return game.altered(step=_paying_leads(game.step))


def _record(
    game: Game, request: Request, opponents: Bot | None, episodes: EpisodePlans, limit: int
) -> tuple[Batch, Decisions]:
    ours, behaviour = episodes.rival < 0, request.behaviour
    trajectories = int(ours.sum())
    room = max(trajectories, min(STRETCH_NUMBERS // behaviour.sizes[0], trajectories * limit))
    blank = Decisions.blank(behaviour.interface, game.legal is not None, room)
    count = np.zeros(1, np.int64)
    bot = sampler(behaviour, episodes.noise_hold[ours], blank, count)
    brains = np.where(ours, ours.cumsum().reshape(ours.shape) - 1, trajectories + episodes.rival)
    if opponents:
        game, bot = _zero_sum(game), combined(game, bot, opponents)
    batch, stretches = Batch(game, bot, episodes.seed, brains), []
    while batch.tick < limit and not batch.over:
        count[0], playing = 0, int(ours[~batch.episodes.done].sum())
        batch.advance(min(limit - batch.tick, room // playing))
        stretches.append([column[: count[0]].copy() for column in blank])
    return batch, Decisions(*map(np.concatenate, zip(*stretches, strict=True)))


def _endings(
    batch: Batch, decisions: Decisions, request: Request, ours: Array, succeeded: Array
) -> tuple[Array, Array]:
    """For each trajectory: all the reward that counts, and the value of whatever comes after it."""
    game, run, episode = batch.game, batch.episodes, np.nonzero(ours)[0]
    totals, ended = run.returns[ours], (run.done & ~game.truncated(run.states))[episode]
    if game.players > 1:
        ended |= ~run.alive[ours]
    if request.failure_cost is not None:
        # Only failure ends play. A win may come with no warning, and is taken as play that goes on.
        before_last = np.zeros(len(totals))
        before_last[decisions.trajectory] = decisions.earned
        totals = np.where(ended & succeeded, before_last, totals)
        ended &= ~succeeded
        totals -= request.failure_cost * ended
    final_values = np.zeros(len(totals))
    if not ended.all():
        obs = _last_look(batch, request, ours, ended)
        final_values[~ended] = request.critic.values(obs, totals[~ended])
    return totals, final_values


def play(
    game: Game, request: Request, opponents: Bot | None, episodes: EpisodePlans, limit: int
) -> tuple[Experience, int]:
    """The learner's experience of episodes of up to `limit` steps, and their player-steps."""
    batch, decisions = _record(game, request, opponents, episodes, limit)
    run, ours = batch.episodes, episodes.rival < 0
    returns, verdicts = run.returns[ours], game.succeeded(batch.metrics())
    if not (np.isfinite(returns).all() and np.isfinite(decisions.obs).all()):
        raise InputError(f"{game.name} gave a reward or an observation that is NaN or infinite")
    succeeded = np.zeros(len(returns), bool) if verdicts is None else verdicts[np.nonzero(ours)[0]]
    totals, final_values = _endings(batch, decisions, request, ours, succeeded)
    values = request.critic.values(decisions.obs, decisions.earned)
    advantages = generalised_advantages(
        decisions, values, totals, final_values, request.gamma, request.gae_lambda
    )
    surprise = np.abs(advantages) / request.typical_advantage
    share = request.kept / request.decisions
    rows, weights = thinned(decisions.trajectory, surprise, share, episodes.luck[ours])
    columns = decisions.obs, decisions.earned, decisions.legal, decisions.draws, values, advantages
    kept = [column[rows] for column in columns]
    experience = Experience._make([*kept, weights, returns, succeeded])
    return experience, int(run.player_steps.sum())


def _last_look(batch: Batch, request: Request, ours: Array, ended: Array) -> Array:
    """What the players see whose play could go on. A game need not be fit to see once it ends."""
    wanted, states = ours.copy(), batch.episodes.states
    wanted[ours] = ~ended
    going = wanted.any(axis=1)
    states[~going] = states[going.argmax()]
    return batch.observe(request.behaviour.interface.observation)[wanted].astype(np.float32)


class Requester(Protocol):
    def request(self) -> Request: ...


@dataclass
class Rollouts:
    """A stage's source of experience, and its evaluator, which reports on the same episodes.

    The episodes take the `games` in turn. `opponents(now)` may give bots for a generation, which
    take turns too. The learner then has one seat and an opponent the rest, except in a `mirror`
    share of the episodes. In those, and without opponents, the learner has every seat.
    """

    games: Sequence[Game]
    updates: int  # in a generation
    opponents: Callable[[Round], Sequence[Bot]] = lambda now: ()
    mirror: float = 0.0
    _returns: list[Array] = field(default_factory=list)  # of each update in this generation
    _mostly_succeeded: bool = False

    def __call__(self, learner: Requester, now: Round) -> Iterator[tuple[Experience, int]]:
        opponents, self._returns = self.opponents(now), []
        solitary = any(bot.solitary for bot in opponents)
        now = now._replace(workers=ALONE if solitary else now.workers.for_game(self.games[0]))
        for _ in range(self.updates):
            request = learner.request()
            seed = rng.seeds(now.seed, rng.Stream.TRAINING, 1, request.update)
            jobs = self._jobs(request, opponents, now, np.random.default_rng(seed))
            parts, steps = zip(*now.workers.map(play, jobs), strict=True)
            experience = Experience(*map(np.concatenate, zip(*parts, strict=True)))
            self._returns.append(experience.returns)
            self._mostly_succeeded = experience.succeeded.mean() > 0.5
            yield experience, sum(steps)

    def scores(self, candidates: Bot, now: Round) -> Scores:
        """The return of each trajectory in this generation."""
        returns = np.concatenate(self._returns)
        return Scores(returns, np.full(len(returns), self._mostly_succeeded), 0)

    def _jobs(
        self, request: Request, rivals: Sequence[Bot], now: Round, chance: np.random.Generator
    ) -> Iterator[tuple[object, ...]]:
        wanted = max(FEWEST_TRAJECTORIES, request.decisions / request.typical_length)
        features, every = request.behaviour.sizes[0] + 8, request.behaviour.every
        longest = max(LONGEST, request.decisions // 4)
        each_rival: Sequence[Bot | None] = rivals or (None,)
        pairings = list(product(self.games, each_rival))
        for game, opponents in pairings:
            seats = 1 + (game.players - 1) * (self.mirror if opponents else 1)
            count = int(np.ceil(wanted / len(pairings) / seats))
            episodes = self._episodes(game, count, request, opponents, chance)
            steps = every * min(longest, MAX_NUMBERS / features / seats)
            limit = max(1, int(min(now.length * game.max_steps + 1e-6, steps)))
            # Whole episodes may come to far more than was asked for, as those of a crowd do.
            expected = len(pairings) * count * seats * min(request.typical_length, limit)
            request = request._replace(decisions=max(request.decisions, int(expected)))
            most = JOB_NUMBERS / (features * seats * request.typical_length)
            most = min(most, -(-count // now.workers.count), np.inf if game.compiled else LOCKSTEP)
            most = 1 if opponents and opponents.solitary else most
            for level, indices in _by_level(game, episodes.seed):
                for part in np.array_split(indices, np.ceil(len(indices) / max(1, most))):
                    share = EpisodePlans(*(column[part] for column in episodes))
                    yield level, request, opponents, share, limit

    def _episodes(
        self,
        game: Game,
        count: int,
        request: Request,
        opponents: Bot | None,
        chance: np.random.Generator,
    ) -> EpisodePlans:
        shape = count, game.players
        rival = np.full(shape, -1)
        if opponents:
            rival[:] = chance.integers(opponents.brains, size=(count, 1))
            rival[np.arange(count), (np.arange(count) + request.update) % game.players] = -1
            rival[chance.random(count) < self.mirror] = -1
        explores = chance.random(shape) < request.exploring
        holds = np.where(explores, chance.choice(NOISE_HOLDS, shape), 1)
        seeds = chance.integers(2**64, size=count, dtype=np.uint64)
        return EpisodePlans(seeds, rival, holds, chance.random(shape))


def _by_level(game: Game, seeds: Array) -> Iterator[tuple[Game, Array]]:
    """Levels, each with its episodes, in order."""
    count = len(seeds)
    levels = min(len(game.levels), count) or -(-count // PLAYS_OF_A_LEVEL)
    first = int(seeds[0]) % len(game.levels or [game])
    for index, episodes in enumerate(np.array_split(np.arange(count), levels), first):
        level = game.for_episode(index, int(seeds[episodes[0]]))
        if level is game:
            yield game, np.arange(count)
            return
        yield level, episodes
