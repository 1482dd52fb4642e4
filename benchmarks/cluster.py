"""What a Dask cluster costs, and from what size of job it pays.

Two worker processes on loopback, with a thread each, beside two local threads.
"""

import logging
import pickle
import tempfile
from contextlib import contextmanager
from time import perf_counter

import numpy as np
from distributed import LocalCluster

import botcade
from botcade.api.executors import open_workers
from botcade.core.rollout import rollout

from harness import best_seconds, figure, main


@contextmanager
def address():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster.scheduler_address


def jobs():
    """One episode of Flappy for each of a population of dense networks."""
    game, seeds = botcade.make_game("flappy"), np.zeros(1, np.uint64)
    network = botcade.DenseNetwork.of(botcade.Interface.of(game), {})

    def seconds(bot, workers):
        lineups = np.arange(bot.brains)[:, None]
        return best_seconds(lambda: rollout(game, bot, seeds, lineups, workers=workers), 5)

    with address() as at, open_workers(None, at) as cluster, open_workers(2) as threads:
        for population in (150, 3000, 30_000):
            vectors = np.random.default_rng(0).standard_normal(
                (population, network.size), np.float32
            )
            bot = network.population(vectors)
            local, remote = seconds(bot, threads), seconds(bot, cluster)
            half = len(pickle.dumps(bot.share(np.arange(population // 2))[0]))
            note = f"{remote * 1e3:.0f} ms against {local * 1e3:.0f}; {half / 1e3:,.0f} kB a job"
            figure(f"population {population:,}: added", 1e3 * (remote - local), "ms", note=note)


def generation_seconds(population, **where):
    """The mean generation after the first, validation included, of a game too hard to solve."""
    times = []
    with tempfile.TemporaryDirectory() as folder:
        botcade.train(
            "flappy", gap=150, generations=6, config={"pop_size": population}, out=folder,
            report=False, on_generation=lambda _: times.append(perf_counter()), **where,
        )  # fmt: skip
    return np.diff(times).mean()


def generations():
    """Evolving a Flappy bot with NEAT."""
    with address() as at:
        for population in (150, 3000, 30_000, 100_000):
            local = generation_seconds(population, workers=2)
            remote = generation_seconds(population, cluster=at)
            note = f"{remote * 1e3:.0f} ms against {local * 1e3:.0f} ms a generation"
            figure(f"population {population:,}", local / remote, "x", note=note)


if __name__ == "__main__":
    main(jobs, generations)
