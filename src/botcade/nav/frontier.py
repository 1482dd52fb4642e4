"""The searches' priority queue: buckets in levels of 64, as in a hierarchical timer wheel.

Keys are whole numbers, and one below the last key popped counts as equal to it. A node waits at
the level of the highest base-64 digit in which its key differs from that last key, and moves down
when its bucket comes up. Equal keys pop newest first. Every operation takes constant time, and
as a node is in one bucket at most, the queue cannot overflow.
"""

from typing import NamedTuple

import numpy as np

from botcade.core.internals.memory import leading_zeros, trailing_zeros
from botcade.core.jit import helper, inline
from botcade.core.types import Array
from botcade.nav.graph import NOWHERE, unsigned

LEVELS = 11
# Buckets are rings of entries. Entry 0 stands for "not queued", the rings' heads come next, and
# then the nodes.
_FIRST_HEAD = 1
_FIRST_NODE = _FIRST_HEAD + 64 * LEVELS
_ENTRY = np.dtype([("key", np.int64), ("before", np.uint32), ("after", np.uint32)])


class Frontier(NamedTuple):
    entries: Array
    filled: Array  # for each level a bit for each bucket that may hold nodes; then the last key


def new_frontier(nodes: int) -> Frontier:
    entries = np.zeros(_FIRST_NODE + nodes, _ENTRY)
    entries["before"][:_FIRST_NODE] = entries["after"][:_FIRST_NODE] = np.arange(_FIRST_NODE)
    return Frontier(entries, np.zeros(LEVELS + 1, np.int64))


@inline
def last_key(frontier: Frontier) -> int:
    return frontier.filled[LEVELS]


@inline
def _unlink(entries: Array, at: int) -> None:
    before, after = entries[at]["before"], entries[at]["after"]
    entries[before]["after"], entries[after]["before"] = after, before


@inline
def push(frontier: Frontier, node: int, key: int) -> None:
    """Queue a node, or change its key."""
    entries, at = frontier.entries, unsigned(node + _FIRST_NODE)
    if entries[at]["after"]:
        _unlink(entries, at)
    key = max(key, last_key(frontier))
    level = unsigned(63 - leading_zeros((key ^ last_key(frontier)) | 1)) // unsigned(6)
    digit = (key >> (6 * level)) & 63
    head = unsigned(_FIRST_HEAD + 64 * level + digit)
    after = entries[head]["after"]
    entries[at]["key"], entries[at]["before"], entries[at]["after"] = key, head, after
    entries[head]["after"] = entries[after]["before"] = at
    frontier.filled[level] |= 1 << digit


@helper
def _bring_down(frontier: Frontier) -> bool:
    """Share the first bucket of the upper levels among the lower ones, if there is one."""
    entries, filled = frontier
    for level in range(1, LEVELS):
        if filled[level]:
            digit, shift = trailing_zeros(filled[level]), 6 * level
            filled[level] &= filled[level] - 1
            filled[LEVELS] = (((filled[LEVELS] >> shift) & ~63) | digit) << shift
            head = _FIRST_HEAD + 64 * level + digit
            while entries[head]["after"] != head:
                at = entries[head]["after"]
                push(frontier, unsigned(at - _FIRST_NODE), entries[at]["key"])
            return True
    return False


@inline
def pop(frontier: Frontier) -> int:
    """A node with the least key, or NOWHERE."""
    entries, filled = frontier
    while True:
        if filled[0] == 0:
            if not _bring_down(frontier):
                return NOWHERE
            continue
        digit = trailing_zeros(filled[0])
        head = unsigned(_FIRST_HEAD + digit)
        at = entries[head]["after"]
        if at != head:
            _unlink(entries, at)
            entries[at]["after"] = 0
            filled[LEVELS] = (filled[LEVELS] & ~63) | digit
            return at - _FIRST_NODE
        filled[0] &= filled[0] - 1


@helper
def clear(frontier: Frontier) -> None:
    entries, filled = frontier
    for level in range(LEVELS):
        while filled[level]:
            head = _FIRST_HEAD + 64 * level + trailing_zeros(filled[level])
            filled[level] &= filled[level] - 1
            at = entries[head]["after"]
            while at != head:
                following = entries[at]["after"]
                entries[at]["after"] = 0
                at = following
            entries[head]["before"] = entries[head]["after"] = head
    filled[LEVELS] = 0
