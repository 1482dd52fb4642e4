"""The states that a search has visited. Each is only a 128-bit fingerprint and how it was reached.

As in a model checker, equal fingerprints are taken for equal states. Among a billion states the
chance that any two differ and share one is below one in 10^20.
"""

import numpy as np

from botcade.core.internals.memory import prefetch
from botcade.core.jit import inline, kernel
from botcade.core.types import Array

ENDED, NEW = -1, -2  # in place of a node: the move ends the episode, or is yet to be looked up
# What the search knows of a state besides the state itself.
ARRIVAL = [
    ("low", np.uint64),  # the fingerprint's two halves
    ("high", np.uint64),
    ("parent", np.int32),  # the node that it came from, by holding `move` for `held` steps
    ("move", np.uint16),
    ("held", np.uint16),
]
_NODE, _PLAIN_ROW = np.dtype(ARRIVAL), np.dtype([*ARRIVAL, ("node", np.int32)])
# A slot is 0, or else 32 bits of the fingerprint above the node's number plus one.
_NUMBER = np.uint64(0xFFFFFFFF)
_TAG = ~_NUMBER
MOST_NODES = 2**31 - 2
_FULLEST, _SMALL_TABLE, _NODE_GROWTH = 0.6, 1 << 18, 1.2
_FEW_NODES, _MANY_NODES = 1 << 16, 1 << 23  # that room is made for at first, and then at once
_AHEAD = 12  # rows


@inline
def _probe(slots: Array, nodes: Array, low: np.uint64, high: np.uint64) -> np.uint64:
    """The slot that holds a fingerprint, or else the empty one where it belongs."""
    last = np.uint64(len(slots) - 1)
    place = low & last
    while slots[place]:
        if (slots[place] ^ low) & _TAG == 0:
            node = nodes[(slots[place] & _NUMBER) - np.uint64(1)]
            if node.high == high and node.low == low:
                break
        place = (place + np.uint64(1)) & last
    return place


@inline
def _look_ahead(slots: Array, nodes: Array, rows: Array, index: int) -> None:
    """Fetch the slot of a row well ahead, and the node in a nearer one's, to overlap misses."""
    last = np.uint64(len(slots) - 1)
    prefetch(slots, rows[min(index + 2 * _AHEAD, len(rows) - 1)].low & last)
    low = rows[min(index + _AHEAD, len(rows) - 1)].low
    slot = slots[low & last]
    prefetch(nodes, (slot & _NUMBER) * np.uint64((slot ^ low) & _TAG == 0) - np.uint64(1))


@kernel
def _admit(
    slots: Array, nodes: Array, count: int, limit: int, rows: Array, fresh: Array
) -> tuple[int, bool]:
    """Give each NEW row its node, and list in `fresh` the rows that made one.

    Returns how many did, and whether there was room for all.
    """
    added = 0
    for index in range(len(rows)):
        _look_ahead(slots, nodes, rows, index)
        row = rows[index]
        if row.node != NEW:
            continue
        place = _probe(slots, nodes, row.low, row.high)
        if not slots[place]:
            if count + added >= limit:
                return added, False
            node = nodes[count + added]
            node.low, node.high = row.low, row.high
            node.parent, node.move, node.held = row.parent, row.move, row.held
            fresh[added] = index
            added += 1
            slots[place] = row.low & _TAG | np.uint64(count + added)
        row.node = (slots[place] & _NUMBER) - np.uint64(1)
    return added, True


@kernel
def _refill(slots: Array, nodes: Array) -> None:
    last = np.uint64(len(slots) - 1)
    for index in range(len(nodes)):
        prefetch(slots, nodes[min(index + 2 * _AHEAD, len(nodes) - 1)].low & last)
        low = nodes[index].low
        place = low & last
        while slots[place]:
            place = (place + np.uint64(1)) & last
        slots[place] = low & _TAG | np.uint64(index + 1)


@kernel
def _find(slots: Array, nodes: Array, low: np.uint64, high: np.uint64) -> int:
    return np.int64(slots[_probe(slots, nodes, low, high)] & _NUMBER) - 1  # type: ignore[return-value]


@kernel
def _ancestors(nodes: Array, node: int, out: Array) -> int:
    """List the nodes from `node` back to the first, as far as they fit. Returns how many."""
    count = 0
    while node > 0:
        if count < len(out):
            out[count] = node
        node, count = nodes[node].parent, count + 1
    return count


class Visited:
    """Nodes are numbered in the order of their arrival, from 0."""

    def __init__(self) -> None:
        self.count = 0
        self._slots, self._nodes = np.zeros(1 << 12, np.uint64), np.empty(_FEW_NODES, _NODE)

    @property
    def bytes(self) -> int:
        """That have been written to."""
        nodes = self._nodes if len(self._nodes) > _MANY_NODES else self._nodes[: self.count]
        return self._slots.nbytes + nodes.nbytes

    def admit(self, rows: Array, limit: int = MOST_NODES) -> Array | None:
        """Set the `node` of each NEW row.

        Returns the indexes of the new ones, or None if they would make more than `limit` nodes.
        """
        if rows.dtype.hasobject:  # Numba takes no array that holds objects, even unread ones.
            plain = rows[list(_PLAIN_ROW.names or ())].astype(_PLAIN_ROW)
            admitted, rows["node"] = self.admit(plain, limit), plain["node"]
            return admitted
        self._reserve(self.count + len(rows), limit)
        fresh = np.empty(len(rows), np.intp)
        added, fitted = _admit(self._slots, self._nodes, self.count, limit, rows, fresh)
        self.count += added
        return fresh[:added] if fitted else None

    def _reserve(self, count: int, limit: int) -> None:
        if count > _FEW_NODES == len(self._nodes):
            # Memory costs nothing until it is written to, and a large block gets large pages.
            few, self._nodes = self._nodes, np.empty(max(count, min(limit, _MANY_NODES)), _NODE)
            self._nodes[:_FEW_NODES] = few
        if count > len(self._nodes):
            self._nodes.resize(int(count * _NODE_GROWTH), refcheck=False)
        size = len(self._slots)
        while count > _FULLEST * size:
            size *= 4 if size < _SMALL_TABLE else 2
        if size > len(self._slots):
            del self._slots  # The nodes say all that it did, so two are never held at once.
            self._slots = np.zeros(size, np.uint64)
            _refill(self._slots, self._nodes[: self.count])

    def find(self, low: int, high: int) -> int | None:
        node = _find(self._slots, self._nodes, np.uint64(low), np.uint64(high))
        return None if node < 0 else node

    def moves_to(self, node: int) -> Array:
        """The move of each step from the first node to this one."""
        path = np.empty(_ancestors(self._nodes, node, np.empty(0, np.intp)), np.intp)
        _ancestors(self._nodes, node, path)
        arrivals = self._nodes[path[::-1]]
        return np.repeat(arrivals["move"], arrivals["held"])
