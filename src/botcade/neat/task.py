"""Whether a population from a checkpoint is still being run on the task that it was saved from."""

import inspect
import linecache
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from botcade.core.cache import digest
from botcade.core.documents import Model
from botcade.core.types import Array

LEEWAY = 3  # times the noise seen so far


class Task(Model):
    program: str = ""  # a hash of the fitness function's name and file
    noise: float = 0.0  # the most that an elite's fitness has changed in a generation

    def run_by(self, function: Callable[..., Any]) -> Self:
        code = getattr(inspect.unwrap(function), "__code__", None)
        source = code and linecache.getlines(code.co_filename)
        program = digest(function.__qualname__, source) if source else ""
        return self.model_copy(update={"program": program})

    def explains(self, saved: "Task", changes: Array) -> bool:
        """Whether the elites' `changes` of fitness since `saved` are just what it would give."""
        if len(changes) and not changes.any():
            return True
        same_program = saved.program and saved.program == self.program
        return bool(same_program and len(changes) and changes.max() <= LEEWAY * saved.noise)


def elite_changes(before: Array, after: Array) -> Array:
    """`before` is NaN for the genomes that are new."""
    if len(before) != len(after):
        return after[:0]
    return (changes := np.abs(after - before))[np.isfinite(changes)]
