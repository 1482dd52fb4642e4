"""neat-python's small statistics."""

import math
from collections.abc import Iterable
from statistics import median as median2
from statistics import median_high as median
from typing import Any

import numpy as np


def mean(values: Iterable[Any]) -> float:
    numbers = list(values)
    if np.ndarray in set(map(type, numbers)):
        numbers = [np.asarray(value).item() for value in numbers]
    return sum(map(float, numbers)) / len(numbers)


def variance(values: Iterable[float]) -> float:
    return float(np.var(list(values)))


def stdev(values: Iterable[float]) -> float:
    return float(np.std(list(values)))


def softmax(values: Iterable[float]) -> list[float]:
    numbers = list(values)
    largest = max(numbers)
    powers = [math.exp(number - largest) for number in numbers]
    total = sum(powers)
    return [power / total for power in powers]


stat_functions = {"min": min, "max": max, "mean": mean, "median": median, "median2": median2}
