"""The graph that grids and terrains both become, so that one search serves them."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from botcade.core.jit import inline
from botcade.core.types import Array

MAX_SIDE = 32_000  # so that a coordinate fits in 16 bits
MAX_CELLS = 1 << 27
NOWHERE = -1

# Casts for kernels. An unsigned index spares Numba's check for a negative one, and giving a helper
# one integer type spares compiling it again.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
unsigned: Callable[[Any], int] = np.uint32  # type: ignore[assignment]

# A link's length is given by a code: this one for a diagonal, or else twice the length.
DIAGONAL, STRAIGHT = 0, 2

SPAN = np.dtype([("first", np.uint32), ("count", np.uint16), ("room", np.uint16)])
# An offset, not a node, so that a grid's cells can share the 256 possible runs of links.
LINK = np.dtype([("offset", np.int32), ("code", np.uint32)])


class Graph(NamedTuple):
    """A node is a cell that can be stood in. A grid's cell (row, column) is (row, 0, column)."""

    cells: Array  # [node] -> x, y, z
    columns: Array  # [x, z] -> a node in that column, or NOWHERE
    stacked: Array  # [node] -> the next node in its column, or NOWHERE
    leaving: Array  # [node] -> its SPAN of `links`
    entering: Array
    links: Array
    weights: Array  # [node]: a move costs its length times the weight of the node it ends in


class Metric(NamedTuple):
    """How moves are measured."""

    lengths: Array  # by code
    cheapest: float  # no move costs less
    slant: float  # nor does a step aside add less to a step ahead


def true_lengths(longest: int) -> Array:
    lengths = np.arange(2 * longest + 1) / 2
    lengths[DIAGONAL] = math.sqrt(2)
    return lengths


def whole_lengths(longest: int) -> Array:
    """Lengths as whole numbers, so that equally long routes tie exactly and A* tries only one.

    19601 / 13860 is within two parts in a billion of the square root of 2.
    """
    return np.round(true_lengths(longest) * 13860)


@inline
def node_at(graph: Graph, x: int, y: int, z: int) -> int:
    if not (0 <= x < graph.columns.shape[0] and 0 <= z < graph.columns.shape[1]):
        return NOWHERE
    node = signed(graph.columns[x, z])
    while node != NOWHERE and graph.cells[node, 1] != y:
        node = signed(graph.stacked[node])
    return node


@inline
def link_at(graph: Graph, node: int, index: int) -> tuple[int, int]:
    """The node at the far end of one of a node's links, and the link's code."""
    link = graph.links[unsigned(index)]
    return unsigned(node + link["offset"]), link["code"]


@inline
def link_range(spans: Array, node: int) -> range:
    span = spans[unsigned(node)]
    first = signed(span["first"])
    return range(first, first + span["count"])


@inline
def squared_distance(graph: Graph, node: int, cell: Array) -> int:
    total = 0
    for axis in range(3):
        total += (graph.cells[node, axis] - cell[axis]) ** 2
    return total
