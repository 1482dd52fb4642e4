"""What a Dask cluster costs a generation, and from what size of job it pays."""

import logging
import tempfile
from itertools import pairwise
from statistics import median
from time import perf_counter

from distributed import LocalCluster

import botcade

from harness import figure, main


def generation_seconds(population, **where):
    """The median generation of a game too hard to solve in the time, validation included."""
    times = []
    with tempfile.TemporaryDirectory() as folder:
        botcade.train(
            "flappy", gap=150, generations=8, config={"pop_size": population}, out=folder,
            report=False, on_generation=lambda _: times.append(perf_counter()), **where,
        )  # fmt: skip
    return median(after - before for before, after in pairwise(times))


def overhead():
    """Two worker processes on loopback, with a thread each, against two local threads."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        for population in (150, 3000, 30_000, 100_000):
            local = generation_seconds(population, workers=2)
            remote = generation_seconds(population, cluster=cluster.scheduler_address)
            note = f"{remote * 1e3:.0f} ms against {local * 1e3:.0f} ms a generation"
            figure(f"population {population:,}", local / remote, "x", note=note)


if __name__ == "__main__":
    main(overhead)
