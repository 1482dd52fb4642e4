"""Where jobs run: on this thread, on a pool of threads or of processes, or on any `Executor`."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, TypeVar

from botcade.core.errors import InputError, whole_number
from botcade.core.game import Game

R = TypeVar("R")
QUEUED = 256  # jobs for each worker, so that one slow job does not starve the others
BRIEF = 0.5  # seconds of work that do not repay starting processes
_IN_WORKERS = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Workers:
    """An executor and how many jobs it runs at once. Without one, jobs run right here."""

    executor: Executor | None = None
    count: int = 1
    processes: "Workers | None" = None  # that stand in for threads, where Python holds the GIL
    # The seconds that an episode of each game lately took, to tell when sending is not worth it.
    paces: dict[str, float] = field(default_factory=dict, compare=False)

    @property
    def remote(self) -> bool:
        """Whether jobs are pickled, so that they should carry no more than they need."""
        return not isinstance(self.executor, ThreadPoolExecutor | None)

    def for_game(self, game: Game | type[Game]) -> "Workers":
        """The workers for jobs that play this game."""
        if game.compiled or not isinstance(self.executor, ThreadPoolExecutor):
            return self
        return self.processes or ALONE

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


class _ProcessPool:
    """Processes that start once there has been work for a while, and need no `__main__` guard."""

    def __init__(self, count: int) -> None:
        self.executor: Executor | None = None  # None until they are ready, and if they are no use
        self._count, self._closed, self._lock = count, threading.Event(), threading.Lock()
        self._starter: threading.Thread | None = None
        self._started: Any = None

    def want(self, job: tuple[Any, ...]) -> None:
        """Begin to get ready for jobs like this one."""
        if self._starter is None:
            games = [part for part in job if isinstance(part, Game)]
            self._starter = threading.Thread(target=self._start, args=(games,), daemon=True)
            self._starter.start()

    def _start(self, games: list[Game]) -> None:
        if self._closed.wait(BRIEF):
            return
        from loky import ProcessPoolExecutor

        with self._lock:
            if self._closed.is_set():
                return
            self._started = pool = ProcessPoolExecutor(
                self._count, initializer=_serve, initargs=(os.getpid(),), env=_IN_WORKERS
            )
            loading = [pool.submit(len, games) for _ in range(self._count)]
        with suppress(Exception):
            for future in loading:
                future.result()
            self.executor = pool

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            self.executor = None
            if self._started is not None:
                self._started.shutdown(kill_workers=True)


def _serve(parent: int) -> None:
    """In a worker: leave Ctrl-C to the parent, and end with it however it ends."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@dataclass(frozen=True)
class _OnProcesses(Workers):
    """Jobs run right here until the processes are ready, and if they cannot be sent to them."""

    pool: Any = None

    @property
    def remote(self) -> bool:
        return self.pool.executor is not None

    def map(self, function: Callable[..., R], jobs: Iterable[tuple[Any, ...]]) -> Iterator[R]:
        jobs = iter(jobs)
        while waiting := deque(islice(jobs, QUEUED * self.count)):
            self.pool.want(waiting[0])
            while waiting:
                if self.pool.executor is None or len(waiting) == 1:
                    yield function(*waiting.popleft())
                    continue
                try:
                    for result in Workers(self.pool.executor, self.count).map(function, [*waiting]):
                        waiting.popleft()
                        yield result
                except InputError:
                    raise
                except Exception:  # A fault of the job's own comes again here, with its traceback.
                    self.pool.close()


def all_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def local_workers(count: int | None = None) -> Iterator[Workers]:
    """One for each core by default: threads, as kernels release the GIL, or else processes."""
    count = all_cores() if count is None else whole_number("workers", count, 1, 1024)
    if count == 1:
        yield ALONE
        return
    threads, processes = ThreadPoolExecutor(count, "botcade"), _ProcessPool(count)
    try:
        yield Workers(threads, count, _OnProcesses(count=count, pool=processes))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        processes.close()
