"""neat-python's compatibility distance: how far apart two genomes are.

The functions for one gene take a record in a kernel, and a gene object in Python.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from botcade.core.jit import helper, holding_gil, inline
from botcade.core.types import Array
from botcade.neat.engine.binding import with_fixed_types
from botcade.neat.engine.genes import Pool, genes_of

Costs = tuple[float, float]  # for disjoint genes, and for differences in shared ones
COUNT, TOTAL, SQUARES = range(3)
_NO_TALLY = np.empty(0)


class Measure(NamedTuple):
    costs: Costs
    tally: Array  # empty, or the COUNT, TOTAL and SQUARES of the distances measured so far

    @classmethod
    def of(cls, section: Any, tallying: bool = False) -> "Measure":
        return cls(costs_of(section), np.zeros(3) if tallying else _NO_TALLY)


def costs_of(section: Any) -> Costs:
    return (
        float(section.compatibility_disjoint_coefficient),
        float(section.compatibility_weight_coefficient),
    )


@inline
def node_difference(one: Any, two: Any) -> float:
    return (
        abs(one.bias - two.bias)
        + abs(one.response - two.response)
        + abs(one.time_constant - two.time_constant)
        + ((one.activation != two.activation) + (one.aggregation != two.aggregation))
    )


@inline
def link_difference(one: Any, two: Any) -> float:
    return abs(one.weight - two.weight) + (one.enabled != two.enabled)


@inline
def per_gene(ones: int, twos: int, shared: int, difference: float, disjoint_cost: float) -> float:
    """The distance in one kind of gene, from their numbers and the shared ones' difference."""
    most = ones if ones > twos else twos  # in Python, `max` takes several times as long
    return (difference + disjoint_cost * (ones + twos - 2 * shared)) / (most if most else 1)


@inline
def _distance_in(difference_of: Any, ones: Array, twos: Array, costs: Costs) -> float:
    i = j = shared = 0
    difference = 0.0
    while i < len(ones) and j < len(twos):
        one, two = ones[np.uint64(i)], twos[np.uint64(j)]
        same = one["key"] == two["key"]
        # Without branches, as which genes match is too irregular to predict.
        difference += difference_of(one, two) * same
        shared += same
        i += one["key"] <= two["key"]
        j += two["key"] <= one["key"]
    return per_gene(len(ones), len(twos), shared, costs[1] * difference, costs[0])


@helper
def _distance(one: Any, two: Any, costs: Costs, enough: float) -> float:
    total = _distance_in(node_difference, one[0], two[0], costs)
    if total >= enough:
        return total
    return total + _distance_in(link_difference, one[1], two[1], costs)


@inline
def pool_distance(
    measure: Measure, ones: Pool, one: int, twos: Pool, two: int, enough: float
) -> float:
    """The distance, or, unless it is tallied, any value from `enough` up if it is that far."""
    tally = measure.tally
    enough = math.inf if len(tally) else enough
    apart = _distance(genes_of(ones, one), genes_of(twos, two), measure.costs, enough)
    if len(tally):
        tally[COUNT] += 1
        tally[TOTAL] += apart
        tally[SQUARES] += apart * apart
    return apart


@with_fixed_types
@holding_gil
def distance(ones: Pool, one: int, twos: Pool, two: int, costs: Costs) -> float:
    return _distance(genes_of(ones, one), genes_of(twos, two), costs, math.inf)
