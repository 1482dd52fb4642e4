"""Play many episodes to their ends, on all workers, with results that depend on the seeds alone."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from botcade.core.bot import Bot
from botcade.core.game import Game
from botcade.core.match import LOCKSTEP
from botcade.core.types import Array
from botcade.core.workers import ALONE, Workers

JOBS_PER_WORKER = 3  # enough that one slow job does not leave the other workers idle
JOB_BYTES = 16 << 20
# Python, and so Ctrl-C, gets a look in after about this many player-steps.
STRETCH = 4_000_000


@dataclass(frozen=True)
class Outcome:
    metrics: dict[str, Array]  # name -> [brain, episode]
    steps: int  # player-steps

    def means(self) -> dict[str, float]:
        return {name: float(values.mean()) for name, values in self.metrics.items()}


def _play(
    game: Game, bot: Bot, seeds: Array, brains: Array | None, max_steps: int | None
) -> tuple[dict[str, Array], int]:
    match = game.start(bot, seeds, brains)
    limit = max_steps or game.max_steps
    while match.tick < limit and (playing := np.count_nonzero(~match.episodes.done)):
        match.advance(min(limit - match.tick, max(256, STRETCH // int(playing * game.players))))
    return match.metrics(), int(match.episodes.player_steps.sum())


def rollout(
    game: Game,
    bot: Bot,
    seeds: Array,
    *,
    each_brain: bool = False,
    max_steps: int | None = None,
    first_episode: int = 0,
    workers: Workers = ALONE,
) -> Outcome:
    """Play an episode for each seed: once, or with `each_brain` once for each of the bot's brains.

    `first_episode` numbers the first seed's episode, for games whose episodes take levels in turn.
    """
    if bot.solitary or (not game.compiled and isinstance(workers.executor, ThreadPoolExecutor)):
        workers = ALONE
    rows = bot.brains if each_brain else 1
    by_level: dict[Game, list[int]] = {}
    for episode, seed in enumerate(seeds.tolist()):
        by_level.setdefault(game.for_episode(first_episode + episode, seed), []).append(episode)

    wanted = 1 if workers.count == 1 else workers.count * JOBS_PER_WORKER
    fair_share = -(-rows * len(seeds) // wanted)
    if rows * len(seeds) >= workers.count * LOCKSTEP:
        fair_share = max(fair_share, LOCKSTEP)
    shares, jobs = [], []
    for level, episodes in by_level.items():
        cells = (np.arange(rows)[:, None] * len(seeds) + episodes).ravel()
        size = min(fair_share, max(1, JOB_BYTES // _episode_bytes(level, bot)))
        parts = len(cells) if bot.solitary else -(-len(cells) // size)
        # Interleaved, as neighbours in a population tend to last equally long.
        for share in (cells[part::parts] for part in range(parts)):
            brains = share // len(seeds) if each_brain else None
            shares.append(share)
            jobs.append((level, bot, seeds[share % len(seeds)], brains, max_steps))

    metrics: dict[str, Array] = {}
    steps = 0
    for share, (measured, played) in zip(shares, workers.map(_play, jobs), strict=True):
        steps += played
        for name, values in measured.items():
            if name not in metrics:
                metrics[name] = np.zeros(
                    (rows, len(seeds)), bool if values.dtype == bool else float
                )
            metrics[name].reshape(-1)[share] = values
    return Outcome(metrics, steps)


def _episode_bytes(game: Game, bot: Bot) -> int:
    seen = 0 if bot.observation is None else game.observation(bot.observation).size
    floats = game.players * (bot.memory_size + seen + game.actions.width + 4)
    return game.state_size * game.state_dtype.itemsize + 8 * floats
