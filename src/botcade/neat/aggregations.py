"""neat-python's ways to combine a node's weighted inputs.

They are plain loops, so that the same source serves kernels, Python and exported networks.
"""

import math
from collections.abc import Sequence
from typing import Any

from botcade.core.errors import InputError
from botcade.core.jit import helper, inline
from botcade.neat.functions import FunctionSet, takes_one_argument


@inline
def sum_aggregation(terms: Sequence[float]) -> float:
    total = 0.0
    for term in terms:
        total += term
    return total


@inline
def product_aggregation(terms: Sequence[float]) -> float:
    product = 1.0
    for term in terms:
        product *= term
    return product


@inline
def max_aggregation(terms: Sequence[float]) -> float:
    best = terms[0] if len(terms) else 0.0
    for term in terms:
        best = term if term > best else best
    return best


@inline
def min_aggregation(terms: Sequence[float]) -> float:
    best = terms[0] if len(terms) else 0.0
    for term in terms:
        best = term if term < best else best
    return best


@inline
def maxabs_aggregation(terms: Sequence[float]) -> float:
    best = 0.0
    for term in terms:
        best = term if abs(term) > abs(best) else best
    return best


@inline
def median_aggregation(terms: Sequence[float]) -> float:
    # Narrow in on the upper middle term, neither sorting nor moving any.
    middle = len(terms) // 2
    low, high = -math.inf, math.inf
    for pivot in terms:
        if low < pivot < high:
            under = equal = 0
            for term in terms:
                under += term < pivot
                equal += term == pivot
            if under > middle:
                high = pivot
            elif under + equal <= middle:
                low = pivot
            elif len(terms) % 2 or under < middle:
                return pivot
            else:
                for term in terms:
                    low = term if low < term < pivot else low
                return (low + pivot) / 2.0
    return 0.0 if len(terms) == 0 else low if low == -math.inf else high


@inline
def mean_aggregation(terms: Sequence[float]) -> float:
    return sum_aggregation(terms) / len(terms) if len(terms) else 0.0


# A function's place in this table is its code in genes and in checkpoints: only append.
AGGREGATIONS = {
    function.__name__.removesuffix("_aggregation"): function
    for function in (
        sum_aggregation, product_aggregation, max_aggregation, min_aggregation,
        maxabs_aggregation, median_aggregation, mean_aggregation,
    )
}  # fmt: skip
SUM = 0


@helper
def apply_aggregation(code: int, terms: Sequence[float]) -> float:
    if code == 1:
        return product_aggregation(terms)
    if code == 2:
        return max_aggregation(terms)
    if code == 3:
        return min_aggregation(terms)
    if code == 4:
        return maxabs_aggregation(terms)
    if code == 5:
        return median_aggregation(terms)
    if code == 6:
        return mean_aggregation(terms)
    return sum_aggregation(terms)


class InvalidAggregationFunction(InputError, TypeError):
    """A name that no aggregation has, or something that cannot be one."""


def validate_aggregation(function: Any) -> None:
    if not takes_one_argument(function):
        raise InvalidAggregationFunction(f"{function!r} is not a function of one list")


class AggregationFunctionSet(FunctionSet):
    kind, built_in, error = "aggregation", AGGREGATIONS, InvalidAggregationFunction
    validate = staticmethod(validate_aggregation)
