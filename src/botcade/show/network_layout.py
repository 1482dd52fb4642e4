"""Where a network's nodes go in a picture."""

from collections import Counter, defaultdict

from botcade.core.bot import Diagram

MOST_LINKS = 400  # the strongest are drawn; more would be a smear
MOST_IDLE_INPUTS = 24


def _strongest(links: list[tuple[int, int, float]]) -> list[tuple[int, int, float]]:
    """Weakest first. Each node keeps its share, as one layer's weights may dwarf another's."""
    ranked: list[tuple[int, int, tuple[int, int, float]]] = []
    into = Counter[int]()
    for link in sorted(links, key=lambda link: -abs(link[2])):
        ranked.append((into[link[1]], len(ranked), link))
        into[link[1]] += 1
    return sorted((link for *_, link in sorted(ranked)[:MOST_LINKS]), key=lambda it: abs(it[2]))


def layout(diagram: Diagram) -> tuple[dict[int, tuple[float, float]], list[tuple[int, int, float]]]:
    """Each node's (x, y) from 0 to 1, inputs on the left, and the links worth drawing."""
    links = _strongest(diagram.links)
    linked = {node for link in links for node in link[:2]}
    few = len(diagram.inputs) <= MOST_IDLE_INPUTS
    inputs = [node for node in diagram.inputs if few or node in linked]
    hidden = linked - set(inputs) - set(diagram.outputs)

    feeders = defaultdict(set)
    for source, target, _ in diagram.links:
        if source in hidden and source != target:
            feeders[target].add(source)
    columns = [inputs]
    while hidden:
        # In a cycle no node is ready, and any one will do to break it.
        ready = sorted(node for node in hidden if not feeders[node] & hidden) or [min(hidden)]
        columns.append(ready)
        hidden -= set(ready)
    columns.append(diagram.outputs)

    places = {}
    for depth, column in enumerate(columns):
        # Off centre, so that a link that skips a column does not run through its node.
        nudge = 0.5 if depth in (0, len(columns) - 1) else (0.3, 0.7)[depth % 2]
        for row, node in enumerate(column):
            places[node] = (depth / (len(columns) - 1), (row + nudge) / len(column))
    return places, links


def output_names(names: tuple[str, ...], count: int) -> tuple[str, ...]:
    """A lone output that chooses between two moves stands for the second."""
    return names[-count:]
