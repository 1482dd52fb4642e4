"""Evaluating genomes in several processes, or on several threads."""

import random
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any, Self

from botcade.core.workers import all_cores
from botcade.neat.config import Config
from botcade.neat.genome import DefaultGenome
from botcade.neat.nn.calling import activator

CHUNKS_PER_WORKER = 8
Evaluator = Callable[[DefaultGenome, Config], float]


def _score(
    function: Evaluator, config: Config, seed: int | None, genomes: list[DefaultGenome]
) -> list[float]:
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
        self._initializer = initializer, initargs
        self._tasks_per_child = maxtasksperchild
        self._pool: Executor | None = None
        self._genomes_scored = 0

    def _open(self) -> Executor:
        activator()  # compiled once here, not in every worker
        return ProcessPoolExecutor(self.num_workers, None, *self._initializer)

    def evaluate(self, genomes: Iterable[tuple[Any, DefaultGenome]], config: Config) -> None:
        listed = [genome for _, genome in genomes]
        self._pool = self._pool or self._open()
        size = max(1, len(listed) // (self.num_workers * CHUNKS_PER_WORKER))
        chunks = [listed[start : start + size] for start in range(0, len(listed), size)]
        jobs = [
            self._pool.submit(_score, self.eval_function, config, self.seed, chunk)
            for chunk in chunks
        ]
        try:
            for chunk, job in zip(chunks, jobs, strict=True):
                for genome, score in zip(
                    chunk, job.result(self.timeout and self.timeout * size), strict=True
                ):
                    genome.fitness = score
        except BaseException as error:
            self._pool.shutdown(wait=False, cancel_futures=True)
            self._pool = None
            if isinstance(error, BrokenExecutor):
                error.add_note(
                    "A worker process died. Define the evaluation function at the top level of a "
                    'file, and start the run under `if __name__ == "__main__":`; in a notebook, '
                    "import the function from a file or use ThreadedEvaluator."
                )
            raise
        self._genomes_scored += len(listed)
        if (
            self._tasks_per_child
            and self._genomes_scored >= self._tasks_per_child * self.num_workers
        ):
            self.close()  # fresh workers for the next generation

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown()
        self._pool, self._genomes_scored = None, 0

    stop = close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class ThreadedEvaluator(ParallelEvaluator):
    def _open(self) -> Executor:
        return ThreadPoolExecutor(self.num_workers)
