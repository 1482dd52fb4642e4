"""Questions about a genome's connections, given as (source, target) pairs."""

from collections import defaultdict
from collections.abc import Iterable

Connections = Iterable[tuple[int, int]]


def _upstream(nodes: Iterable[int], connections: Connections) -> set[int]:
    feeders = defaultdict(list)
    for source, target in connections:
        feeders[target].append(source)
    reached = set(nodes)
    waiting = list(reached)
    while waiting:
        fresh = set(feeders[waiting.pop()]) - reached
        reached |= fresh
        waiting += fresh
    return reached


def required_for_output(
    inputs: Iterable[int], outputs: Iterable[int], connections: Connections
) -> set[int]:
    """The outputs, and the hidden nodes that lead to them."""
    return _upstream(outputs, connections) - set(inputs)


def creates_cycle(connections: Connections, test: tuple[int, int]) -> bool:
    return test[1] in _upstream([test[0]], connections)
