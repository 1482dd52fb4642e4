"""Where jobs run: on this thread, on a pool of threads, or on any `Executor`."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TypeVar

from botcade.core.errors import whole_number

R = TypeVar("R")
QUEUED = 256  # jobs for each worker, so that one slow job does not starve the others


@dataclass(frozen=True)
class Workers:
    """An executor and how many jobs it runs at once. Without one, jobs run right here."""

    executor: Executor | None = None
    count: int = 1

    def map(self, function: Callable[..., R], jobs: Iterable[tuple[Any, ...]]) -> Iterator[R]:
        """`function(*job)` for each job, in order. Jobs are made only as room comes for them."""
        jobs = iter(jobs)
        firsts = list(islice(jobs, 2))
        if self.executor is None or len(firsts) == 1:
            yield from (function(*job) for job in chain(firsts, jobs))
            return
        pending: deque[Future[R]] = deque()
        try:
            for job in chain(firsts, jobs):
                pending.append(self.executor.submit(function, *job))
                if len(pending) > QUEUED * self.count:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


ALONE = Workers()


def all_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def local_workers(count: int | None = None) -> Iterator[Workers]:
    """Threads, one for each core by default. Kernels release the GIL, so they run in parallel."""
    count = all_cores() if count is None else whole_number("workers", count, 1, 1024)
    if count == 1:
        yield ALONE
        return
    pool = ThreadPoolExecutor(count, thread_name_prefix="botcade")
    try:
        yield Workers(pool, count)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
