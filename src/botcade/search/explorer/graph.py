"""The graph that a walk has covered, and what can be reached from where in it."""

from functools import cached_property

import numpy as np
from scipy.sparse import csgraph, csr_array

from botcade.core.jit import kernel
from botcade.core.types import Array
from botcade.search.explorer.visited import ENDED


@kernel
def _spread_back(edges: Array, components: Array, order: Array, bits: Array) -> bool:
    """Give each component the bits of those that it leads to. Returns whether any were new."""
    changed = False
    for node in order:
        own = components[node]
        for target in edges[node]:
            if target != ENDED and components[target] != own:
                for word in range(bits.shape[1]):
                    changed |= bits[components[target], word] & ~bits[own, word] != 0
                    bits[own, word] |= bits[components[target], word]
    return changed


class Graph:
    """`edges[node, move]` is the node that a move leads to, or ENDED."""

    def __init__(self, edges: Array) -> None:
        self.edges = edges
        self.can_end = (edges == ENDED).any(1)

    def _matrix(self, stops: Array | None = None) -> csr_array:
        """With no way on from the nodes that are `stops`."""
        count = len(self.edges)
        kept = (self.edges != ENDED) & (self.edges != np.arange(count, dtype=np.int32)[:, None])
        if stops is not None:
            kept[stops] = False
        firsts = np.zeros(count + 1, np.int32)
        np.cumsum(kept.sum(1, np.int32), out=firsts[1:])
        matrix = csr_array((np.ones(firsts[-1]), self.edges[kept], firsts), (count, count))
        matrix.sum_duplicates()  # SciPy's graph routines take each edge once.
        return matrix

    @cached_property
    def components(self) -> Array:
        """For each node, a number that it shares with those that it can go to and return from."""
        return csgraph.connected_components(self._matrix(), connection="strong")[1]

    def reachable(self, nodes: Array, labels: Array, count: int) -> Array:
        """Which of `count` labels each component leads to, as packed bits [component, :].

        Node nodes[i] has label labels[i].
        """
        bits = np.zeros((self.components.max() + 1, 8 * -(-count // 64)), np.uint8)
        np.bitwise_or.at(
            bits, (self.components[nodes], labels // 8), (128 >> labels % 8).astype("u1")
        )
        # SciPy numbers components after those that they lead to, so the second pass finds nothing.
        order = np.argsort(self.components, kind="stable")
        while _spread_back(self.edges, self.components, order, bits.view(np.uint64)):
            pass
        return bits

    def trapped(self) -> Array:
        """Whether each node is one from which the episode can never end."""
        last = np.flatnonzero(self.can_end)
        return self.reachable(last, np.zeros_like(last), 1)[self.components, 0] == 0

    def first_met(self, stops: Array) -> Array:
        """The nodes among `stops` that the first node leads to without passing another."""
        met = csgraph.breadth_first_order(self._matrix(stops), 0, return_predecessors=False)
        return np.sort(met[stops[met]])
