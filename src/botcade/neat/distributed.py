"""neat-python 0.92's evaluation on several machines, each of which runs the same program.

The primary evolves and hands out genomes; secondaries connect to it and evaluate them. They
exchange pickles, so whoever knows the `authkey` can run code on them.
"""

import ipaddress
import queue
import socket
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener
from typing import Any

from botcade.core.workers import all_cores
from botcade.neat.parallel import Evaluator, ParallelEvaluator

MODE_AUTO = 0
MODE_PRIMARY = MODE_MASTER = 1
MODE_SECONDARY = MODE_SLAVE = 2
RETRY_SECONDS = 0.2
_STOP, _FORCED_STOP = "stop", "forced stop"


class ModeError(RuntimeError):
    """Only the primary can do that."""


def host_is_local(hostname: str, port: int = 22) -> bool:
    def addresses(name: str) -> set[Any]:
        return {about[4][0] for about in socket.getaddrinfo(name, port)}

    if hostname in ("", "localhost", socket.gethostname()):
        return True
    theirs = addresses(hostname)
    is_loopback = any(
        one.is_loopback or one.is_unspecified for one in map(ipaddress.ip_address, theirs)
    )
    return is_loopback or bool(theirs & addresses(socket.gethostname()))


def chunked(data: Iterable[Any], chunksize: int) -> list[list[Any]]:
    if chunksize < 1 or int(chunksize) != chunksize:
        raise ValueError(f"chunksize must be a whole number from 1 up, not {chunksize}")
    items, size = list(data), int(chunksize)
    return [items[start : start + size] for start in range(0, len(items), size)]


class DistributedEvaluator:
    """`addr` is the primary's (host, port). With MODE_AUTO, that host is the primary."""

    def __init__(
        self,
        addr: tuple[str, int],
        authkey: bytes | str,
        eval_function: Evaluator,
        secondary_chunksize: int = 1,
        num_workers: int | None = None,
        worker_timeout: float | None = 60,
        mode: int = MODE_AUTO,
    ) -> None:
        authkey = authkey.encode() if isinstance(authkey, str) else authkey
        if not (isinstance(addr, tuple) and isinstance(authkey, bytes) and authkey):
            raise TypeError("addr must be (host, port), and authkey a password")
        if mode not in (MODE_AUTO, MODE_PRIMARY, MODE_SECONDARY):
            raise ValueError("mode must be MODE_AUTO, MODE_PRIMARY or MODE_SECONDARY")
        self.addr, self.authkey, self.eval_function = addr, authkey, eval_function
        self.secondary_chunksize, self.worker_timeout = secondary_chunksize, worker_timeout
        self.num_workers = num_workers or all_cores()
        self.mode = mode or (MODE_PRIMARY if host_is_local(addr[0]) else MODE_SECONDARY)
        self.started = False

    def is_primary(self) -> bool:
        return self.mode == MODE_PRIMARY

    is_master = is_primary

    def start(
        self, exit_on_stop: bool = True, secondary_wait: float = 0, reconnect: bool = False
    ) -> None:
        """On the primary this returns at once; a secondary works until it is stopped."""
        if self.started:
            raise RuntimeError("this DistributedEvaluator has already been started")
        self.started = True
        if self.is_primary():
            # Each job is a chunk, its config, and the queue for its result.
            self._jobs: queue.Queue[Any] = queue.Queue()
            self._listener = Listener(self.addr, backlog=64, authkey=self.authkey)
            threading.Thread(target=self._accept, args=(self._listener,), daemon=True).start()
            return
        time.sleep(secondary_wait)
        while self._work() != _FORCED_STOP and reconnect:
            time.sleep(RETRY_SECONDS)
        if exit_on_stop:
            sys.exit(0)

    def stop(
        self, wait: float = 1, shutdown: bool = True, force_secondary_shutdown: bool = False
    ) -> None:
        self._check_running()
        self.started = False
        self._jobs.put(_FORCED_STOP if force_secondary_shutdown else _STOP)
        time.sleep(wait)
        with suppress(OSError):  # wakes the thread that is accepting, which closes the listener
            socket.create_connection(self._listener.address).close()

    def evaluate(self, genomes: Iterable[tuple[Any, Any]], config: Any) -> None:
        self._check_running()
        results: queue.Queue[Any] = queue.Queue()
        chunks = chunked(genomes, self.secondary_chunksize)
        for chunk in chunks:
            self._jobs.put((chunk, config, results))
        for _ in chunks:
            chunk, scores = results.get()
            if isinstance(scores, Exception):
                raise scores
            for (_, genome), score in zip(chunk, scores, strict=True):
                genome.fitness = score

    def _check_running(self) -> None:
        if not self.is_primary():
            raise ModeError("only the primary can evaluate or stop")
        if not self.started:
            raise RuntimeError("start this DistributedEvaluator first")

    def _accept(self, listener: Listener) -> None:
        with listener:
            while self.started:
                with suppress(OSError, EOFError, AuthenticationError):
                    arguments = listener.accept(), self._jobs
                    threading.Thread(target=_feed, args=arguments, daemon=True).start()

    def _work(self) -> str:
        """Evaluate for the primary, once it is there, until it stops or is lost."""
        while True:
            try:
                primary = Client(self.addr, authkey=self.authkey)
                break
            except ConnectionError:
                time.sleep(RETRY_SECONDS)
        workers = ParallelEvaluator(self.num_workers, self.eval_function, self.worker_timeout)
        with closing(primary), workers, suppress(OSError, EOFError):
            while not isinstance(job := primary.recv(), str):
                try:
                    primary.send(self._scores(workers, *job))
                except Exception as error:
                    primary.send(error)
            return job
        return _STOP

    def _scores(self, workers: ParallelEvaluator, chunk: Sequence[Any], config: Any) -> list[float]:
        if self.num_workers == 1:
            return [self.eval_function(genome, config) for _, genome in chunk]
        workers.evaluate(chunk, config)
        return [genome.fitness for _, genome in chunk]


def _feed(secondary: Connection, jobs: queue.Queue[Any]) -> None:
    """Pass jobs to one secondary. If it is lost, its job goes to another."""
    with closing(secondary):
        while not isinstance(job := jobs.get(), str):
            chunk, config, results = job
            try:
                secondary.send((chunk, config))
                results.put((chunk, secondary.recv()))
            except (OSError, EOFError):
                jobs.put(job)
                return
            except Exception as error:  # something could not be pickled
                results.put((chunk, error))
        jobs.put(job)  # for the other secondaries
        with suppress(OSError):
            secondary.send(job)
