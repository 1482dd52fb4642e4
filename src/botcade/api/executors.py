"""From a user's `workers` or `cluster` to somewhere for jobs to run."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager

from botcade.core.errors import InputError, import_extra
from botcade.core.workers import Workers, all_cores, local_workers

WorkersSpec = int | Executor | None
PATIENCE = 10  # seconds to wait for a scheduler to answer, or for its first worker


@contextmanager
def open_workers(workers: WorkersSpec, cluster: str | None = None) -> Iterator[Workers]:
    """That many threads (None: one a core), the caller's executor, left open, or a cluster."""
    if cluster is not None:
        if workers is not None:
            raise InputError("give workers or a cluster, not both: a cluster has its own workers")
        with _cluster(cluster) as remote:
            yield remote
    elif isinstance(workers, Executor):
        yield Workers(workers, max(2, getattr(workers, "_max_workers", all_cores())))
    else:
        with local_workers(workers) as threads:
            yield threads


@contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    distributed = import_extra("distributed", "cluster")
    # Dask logs a page of tracebacks for a lost connection, which is reported below in a line.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"no Dask scheduler answers at {address}; start one with `dask scheduler`"
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise InputError(
                f"{address} has no workers; start one with `dask worker {address}`"
            ) from None
        try:
            yield Workers(client.get_executor(pure=False), max(2, sum(client.nthreads().values())))
        except distributed.KilledWorker:
            raise InputError(
                f"workers of {address} keep dying on the same job; see their logs"
            ) from None
        except Exception as error:
            if client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise InputError(
                f"lost the scheduler at {address}; a training run goes on from its last "
                "checkpoint with --resume"
            ) from None
