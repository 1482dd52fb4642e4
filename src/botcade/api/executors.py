"""From a user's `workers` to somewhere for jobs to run."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from botcade.core.workers import Workers, all_cores, local_workers

WorkersSpec = int | Executor | None


@contextmanager
def open_workers(workers: WorkersSpec) -> Iterator[Workers]:
    """That many threads, one for each core if None, or the caller's executor, which stays open."""
    if isinstance(workers, Executor):
        yield Workers(workers, max(2, getattr(workers, "_max_workers", all_cores())))
    else:
        with local_workers(workers) as threads:
            yield threads
