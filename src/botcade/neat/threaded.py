"""Evaluating genomes on several threads."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from botcade.neat.parallel import ParallelEvaluator

HAVE_THREADS = True


class ThreadedEvaluator(ParallelEvaluator):
    """The threads last for one generation, so `start` and `stop` only set `working`."""

    working = False

    def start(self) -> None:
        self.working = True

    def stop(self) -> None:
        self.working = False

    def evaluate(self, genomes: Iterable[tuple[Any, Any]], config: Any) -> None:
        self.start()
        listed = [genome for _, genome in genomes]
        with ThreadPoolExecutor(self.num_workers, "", self.initializer, self.initargs) as threads:
            scores = threads.map(lambda genome: self.eval_function(genome, config), listed)
            for genome, score in zip(listed, scores, strict=True):
                genome.fitness = score
