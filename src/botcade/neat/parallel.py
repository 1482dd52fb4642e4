"""Evaluating genomes in several processes."""

import multiprocessing
import multiprocessing.pool
import pickle
import random
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any, Self

from botcade.core.workers import all_cores
from botcade.neat.nn.calling import activator

CHUNKS_PER_WORKER = 8
Evaluator = Callable[[Any, Any], float]


class EvaluationTimeout(multiprocessing.TimeoutError, TimeoutError):
    """neat-python raises multiprocessing's, and programs catch it."""


def _score(job: bytes) -> list[float]:
    function, config, seed, genomes = pickle.loads(job)
    scores = []
    for genome in genomes:
        if seed is not None:
            random.seed(seed + genome.key)
        scores.append(function(genome, config))
    return scores


class ParallelEvaluator:
    """`evaluate` is a fitness function that sets `fitness = eval_function(genome, config)`.

    A worker that dies, or cannot load `eval_function`, raises an error instead of hanging.
    """

    _executor: ProcessPoolExecutor | None = None
    _pool: Any = None  # the program's, once it has asked for one
    _closed = False

    def __init__(
        self,
        num_workers: int | None,
        eval_function: Evaluator,
        timeout: float | None = None,
        initializer: Callable[..., Any] | None = None,
        initargs: tuple[Any, ...] = (),
        maxtasksperchild: int | None = None,
        seed: int | None = None,
    ) -> None:
        self.num_workers = num_workers or all_cores()
        self.eval_function, self.timeout, self.seed = eval_function, timeout, seed
        self.initializer, self.initargs = initializer, initargs
        self.maxtasksperchild = maxtasksperchild
        self._workers: set[Any] = set()
        self._genomes_scored = 0

    @property
    def pool(self) -> Any:
        """A `multiprocessing.Pool`, which evaluates from then on. It hangs if a worker dies."""
        if self._pool is None and not self._closed:
            self._shut_down()
            self._pool = multiprocessing.Pool(
                self.num_workers, self.initializer, self.initargs, self.maxtasksperchild
            )
        return self._pool

    @pool.setter
    def pool(self, pool: Any) -> None:
        self._pool = pool

    def evaluate(self, genomes: Iterable[tuple[Any, Any]], config: Any) -> None:
        listed = [genome for _, genome in genomes]
        size = max(1, len(listed) // (self.num_workers * CHUNKS_PER_WORKER))
        chunks = [listed[start : start + size] for start in range(0, len(listed), size)]
        # Pickled here, where an error can be raised; in the executor's thread it can hang the exit.
        jobs = [pickle.dumps((self.eval_function, config, self.seed, chunk)) for chunk in chunks]
        try:
            for chunk, result in zip(chunks, self._submit(jobs), strict=True):
                for genome, score in zip(
                    chunk, result(self.timeout and self.timeout * size), strict=True
                ):
                    genome.fitness = score
        except BaseException as error:
            for worker in self._workers:
                worker.kill()  # it may be in a long or endless evaluation
            self._shut_down()
            if isinstance(error, BrokenExecutor):
                error.add_note(
                    "A worker process died. Define the evaluation function at the top level of a "
                    'file, and start the run under `if __name__ == "__main__":`; in a notebook, '
                    "import the function from a file or use ThreadedEvaluator."
                )
            if type(error) is TimeoutError and self.timeout and not error.args:
                raise EvaluationTimeout(f"no fitness after {self.timeout} seconds") from None
            raise
        self._genomes_scored += len(listed)
        if (
            self.maxtasksperchild
            and self._genomes_scored >= self.maxtasksperchild * self.num_workers
        ):
            self._shut_down()  # fresh workers for the next generation

    def _submit(self, jobs: list[bytes]) -> list[Callable[[float | None], list[float]]]:
        """For each job, a function that waits for its scores."""
        if self._pool is not None:
            return [self._pool.apply_async(_score, (job,)).get for job in jobs]
        if self._executor is None:
            activator()  # compiled once here, not in every worker
            self._executor = ProcessPoolExecutor(
                self.num_workers, None, self.initializer, self.initargs
            )
        others = set(multiprocessing.active_children())
        results = [self._executor.submit(_score, job).result for job in jobs]
        self._workers |= set(multiprocessing.active_children()) - others
        return results  # type: ignore[return-value]

    def _shut_down(self) -> None:
        if self._executor is not None:
            self._executor.shutdown()
        self._executor, self._workers, self._genomes_scored = None, set(), 0

    def close(self) -> None:
        self._shut_down()
        if self._pool is not None:
            self._pool.close()
            self._pool.join()
        self._pool, self._closed = None, True

    stop = close

    def __del__(self) -> None:
        # An executor that is only dropped closes its pipe while the exit may be writing to it.
        self._shut_down()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
