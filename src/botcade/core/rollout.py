"""Play many episodes to their ends, on all workers, with results that depend on the seeds alone."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from botcade.core.batch import Batch
from botcade.core.bot import Bot
from botcade.core.episodes import LOCKSTEP
from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.seats import observation_for
from botcade.core.types import Array
from botcade.core.workers import ALONE, Workers

JOBS_PER_WORKER = 3  # enough that one slow job does not leave the other workers idle
REMOTE_JOBS_PER_WORKER = 1  # Each costs a scheduler several milliseconds.
RUNS_PER_JOB = 16
ROUND_TRIP = 0.02  # seconds to a cluster and back; one bot's play that is briefer stays here
LEVELS_AT_ONCE = 64  # Making and playing them by turns would empty the processor's caches.
PYTHON_EPISODES = 100  # in one job: enough to share the cost of each call to the compiled bot
JOB_BYTES = 16 << 20
# Python, and so Ctrl-C, gets a look in after about this many player-steps.
STRETCH = 4_000_000


@dataclass(frozen=True)
class Outcome:
    metrics: dict[str, Array]  # name -> [lineup, episode]
    steps: int  # player-steps
    returns: Array | None = None  # [lineup, episode, seat], if they were asked for

    def means(self) -> dict[str, float]:
        return {name: float(values.mean()) for name, values in self.metrics.items()}


def _play(
    game: Game, bot: Bot, cells: Array, seeds: Array, brains: Array | None, limit: int | None
) -> tuple[Array, Outcome, float]:
    start = time.perf_counter()
    batch, limit = Batch(game, bot, seeds, brains), limit or game.max_steps
    run = batch.episodes
    while batch.tick < limit and (playing := np.count_nonzero(~run.done)):
        batch.advance(min(limit - batch.tick, max(256, STRETCH // int(playing * game.players))))
    if not np.isfinite(run.returns).all():
        raise InputError(f"{game.name} gave a reward that is NaN or infinite; check its step")
    outcome = Outcome(batch.metrics(), int(run.player_steps.sum()), run.returns)
    return cells, outcome, time.perf_counter() - start


def _by_level(game: Game, seeds: Array, first: int) -> Iterator[tuple[Game, Array]]:
    """Levels, each with its episodes. One that is made for an episode is made when it is due."""
    if game.levels:
        for start in range(min(len(game.levels), len(seeds))):
            yield game.for_episode(first + start, 0), np.arange(start, len(seeds), len(game.levels))
        return
    for start in range(0, len(seeds), LEVELS_AT_ONCE):
        episodes = np.arange(start, min(start + LEVELS_AT_ONCE, len(seeds)))
        levels = [game.for_episode(first + at, int(seeds[at])) for at in episodes.tolist()]
        if levels[0] is game:
            yield game, np.arange(len(seeds))
            return
        yield from zip(levels, episodes[:, None], strict=True)


def rollout(
    game: Game,
    bot: Bot,
    seeds: Array,
    lineups: Array | None = None,
    *,
    by_seat: bool = False,
    max_steps: int | None = None,
    first_episode: int = 0,
    workers: Workers = ALONE,
) -> Outcome:
    """Play an episode for each seed: once, or once with each of the `lineups`.

    A lineup is one of the bot's brains for all seats, or a row with a brain for each seat.
    `first_episode` numbers the first seed's episode, for games whose episodes take levels in turn.
    """
    workers = ALONE if bot.solitary else workers.for_game(game)
    shape = 1 if lineups is None else len(lineups), len(seeds)
    paces, remote = workers.paces, workers.remote
    if remote and lineups is None and paces.get(game.name, math.inf) * len(seeds) < ROUND_TRIP:
        workers = ALONE
    each = REMOTE_JOBS_PER_WORKER if remote and game.compiled else JOBS_PER_WORKER
    fair_share = -(-shape[0] * shape[1] // (1 if workers.count == 1 else workers.count * each))
    if shape[0] * shape[1] >= workers.count * LOCKSTEP:
        fair_share = max(fair_share, LOCKSTEP)

    def jobs() -> Iterator[tuple[object, ...]]:
        for level, episodes in _by_level(game, seeds, first_episode):
            cells = (np.arange(shape[0])[:, None] * shape[1] + episodes).ravel()
            parts = -(-len(cells) // min(fair_share, _most_episodes(level, bot)))
            for share in _dealt(cells, parts, in_runs=remote):
                players, brains = bot, None if lineups is None else lineups[share // shape[1]]
                if remote and brains is not None:
                    players, brains = bot.share(brains)
                yield level, players, share, seeds[share % shape[1]], brains, max_steps

    metrics: dict[str, Array] = {}
    steps, seconds, returns = 0, 0.0, np.zeros((*shape, game.players)) if by_seat else None
    for cells, played, took in workers.map(_play, jobs()):
        steps, seconds = steps + played.steps, seconds + took
        if returns is not None:
            returns.reshape(-1, game.players)[cells] = played.returns
        for name, values in played.metrics.items():
            if name not in metrics:
                metrics[name] = np.zeros(shape, bool if values.dtype == bool else float)
            metrics[name].reshape(-1)[cells] = values
    if remote and lineups is None and len(seeds):
        paces[game.name] = seconds / len(seeds)
    return Outcome(metrics, steps, returns)


def _dealt(cells: Array, parts: int, in_runs: bool) -> list[Array]:
    """Dealt round like cards, as neighbours in a population tend to last equally long.

    In runs, a brain's episodes mostly stay together, and so it is sent to one worker only.
    """
    if not in_runs:
        return [cells[part::parts] for part in range(parts)]
    runs = np.array_split(cells, parts * RUNS_PER_JOB)
    return [np.concatenate(runs[part::parts]) for part in range(parts)]


def _most_episodes(game: Game, bot: Bot) -> int:
    """In one job."""
    if bot.solitary or not game.compiled:
        return 1 if bot.solitary else PYTHON_EPISODES
    sight = observation_for(game, bot)
    floats = game.players * (
        bot.memory_size + (sight.size if sight else 0) + game.actions.width + 4
    )
    return max(1, JOB_BYTES // (game.state_size * game.state_dtype.itemsize + 8 * floats))
