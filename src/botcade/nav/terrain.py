"""Paths in a voxel world, for a body that walks, steps, drops, jumps, climbs and swims."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from botcade.core.errors import InputError, whole_number
from botcade.core.types import Array
from botcade.nav import checks, linking, moves
from botcade.nav.graph import LINK, MAX_SIDE, NOWHERE, SPAN, Graph
from botcade.nav.linking import Influence, Site
from botcade.nav.moves import LADDER, SOLID, WATER, Body
from botcade.nav.space import Space

MAX_BODY = 64  # blocks: for its height, width, step and gap
MAX_NODES = 1 << 24
_KINDS = {"solid": SOLID, "ladders": LADDER, "water": WATER}
# One block's edit takes about as long as building this many nodes from nothing.
_NODES_AN_EDIT = 50

# The bits of a block to clear, and for each edited block those to set.
Change = tuple[int, Sequence[int]]


def checked_body(tall: int, height: Any, width: Any, step: Any, drop: Any, gap: Any) -> Body:
    return Body(
        height=whole_number("height", height, 1, MAX_BODY),
        width=whole_number("width", width, 1, MAX_BODY),
        step=whole_number("step", step, 0, MAX_BODY),
        drop=tall if drop is None else min(whole_number("drop", drop, 0, MAX_SIDE), tall),
        gap=whole_number("gap", gap, 0, MAX_BODY),
    )


class Terrain(Space):
    """A world indexed [x, y, z], y up, with air above it. A cell is where the feet are.

    The body is `height` tall and `width` square, reaching from its cell towards +x and +z. It
    steps up `step` blocks, drops at most `drop` (None: any distance) and jumps gaps up to `gap`
    wide. `ladders` and `water` are masks of blocks to climb and to swim in. A move's length is
    multiplied by the `costs` of the cell that it ends in; inf forbids a cell, and cells in the
    mask `avoid` cost a thousand times more. `landmarks` trade memory and set-up for speed.
    The terrain keeps its own copy of the arrays.
    """

    _rules = moves.weight_of, moves.link_from
    _landing = staticmethod(moves.landing)
    _replaced = _KINDS  # the bits that each kind of edit clears

    def __init__(
        self,
        solid: Any,
        *,
        height: int = 2,
        width: int = 1,
        step: int = 1,
        drop: int | None = 3,
        gap: int = 0,
        ladders: Any = None,
        water: Any = None,
        costs: Any = None,
        avoid: Any = None,
        landmarks: int | None = None,
    ) -> None:
        blocks = checks.layout("solid", solid, "[x, y, z]").astype(np.uint8, order="C")
        self.shape = across, tall, along = blocks.shape
        super().__init__((across, tall + 1, along), landmarks, diagonals=True)
        self.body = body = checked_body(tall, height, width, step, drop, gap)
        self._longest = 2 + max(body.step, body.drop, body.gap)
        influence = Influence(body.height - 1, 1, body.height + body.step, max(body.drop, 1) + 1)
        self._populate(blocks, body, influence, ladders, water, costs, avoid)

    def _populate(
        self, blocks: Array, body: Any, influence: Influence,
        ladders: Any, water: Any, costs: Any, avoid: Any,
    ) -> None:  # fmt: skip
        for name, mask in (("ladders", ladders), ("water", water)):
            if mask is not None:
                blocks[checks.as_mask(name, checks.shaped(name, mask, self.shape))] |= _KINDS[name]
        plain = costs is None and avoid is None
        weights = np.empty((0, 0, 0)) if plain else checks.weights(costs, avoid, self.shape)
        self._site = Site(blocks, weights, body, influence, np.zeros(3, np.int64))
        self._build()

    def edit(
        self,
        cells: Any,
        *,
        solid: Any = None,
        ladders: Any = None,
        water: Any = None,
        costs: Any = None,
    ) -> None:
        """Change one block or several. Give one value for all, or one for each."""
        points, _ = checks.cells("block", cells, self.shape)
        self._change(points, self._changes(len(points), solid, ladders, water), costs)

    def _changes(self, count: int, solid: Any, ladders: Any, water: Any) -> list[Change]:
        return [
            (self._replaced[name], self._each(name, given, count))
            for name, given in (("solid", solid), ("ladders", ladders), ("water", water))
            if given is not None
        ]

    def _change(self, points: Array, changes: list[Change], costs: Any) -> None:
        count, relink = len(points), linking.relinker(*self._rules)
        if costs is not None:
            costs = checks.weights(costs, None, (count,))
        elif not changes:
            raise InputError("say what to change: solid, ladders, water or costs")
        with self._editing():
            if costs is not None and self._site.costs.size == 0:
                self._site = self._site._replace(costs=np.ones(self.shape))
            site, (graph, _, table) = self._site, self.atlas
            rebuild = count > 100 + len(graph.cells) // _NODES_AN_EDIT
            changed = self._spare_workspace().listed
            for at, (x, y, z) in enumerate(points.tolist()):
                bits = site.blocks.item(x, y, z)
                for replaced, wanted in changes:
                    bits = bits & ~replaced | wanted[at]
                site.blocks[x, y, z] = bits
                if costs is not None:
                    site.costs[x, y, z] = costs[at]
                if not rebuild:
                    listed, least = relink(site, graph, table, x, y, z, changed)
                    rebuild = site.ledger[linking.OVERFLOWED]
                    if not rebuild:
                        self._relinked(changed[:listed], least)
            if rebuild:
                self._build()

    def ground(self, cell: Any) -> tuple[int, int, int] | None:
        """Where a body dropped in a cell comes to rest; None if in a wall or over the void."""
        points, single = self.checked_cells("cell", cell)
        if not single:
            raise InputError("ground takes one cell")
        x, y, z = points[0].tolist()
        with self.reading():
            level = self._landing(self._site, self.atlas.graph, x, y, z)
        return None if level == NOWHERE else (x, level, z)

    @staticmethod
    def _each(name: str, given: Any, count: int) -> list[int]:
        if type(given) is bool:
            return [given * _KINDS[name]] * count
        return (checks.as_mask(name, checks.shaped(name, given, (count,))) * _KINDS[name]).tolist()

    @staticmethod
    def _held(blocks: Array) -> Array:
        held = np.zeros((blocks.shape[0], blocks.shape[1] + 1, blocks.shape[2]), np.bool_)
        held[:, 1:] = blocks & (SOLID | LADDER)
        held[:, :-1] |= blocks > SOLID
        held[:, :-1] &= (blocks & SOLID) == 0
        return held

    def _candidates(self) -> Array:
        """Cells that something holds up, in the order of their columns."""
        blocks, width = self._site.blocks, self.body.width
        for axis in (0, 2):
            wide = blocks.swapaxes(0, axis)
            for _ in range(width - 1):
                wide = wide[1:] | wide[:-1]
            blocks = wide.swapaxes(0, axis)
        held = self._held(blocks)
        if (count := np.count_nonzero(held)) > MAX_NODES:
            raise InputError(
                f"solid: has {count:,} places to stand, past the limit of {MAX_NODES:,}"
            )
        x, y, z = np.unravel_index(np.flatnonzero(held), held.shape)
        return np.stack([x, y, z], 1)[np.argsort(x * held.shape[2] + z, kind="stable")]

    def _build(self) -> None:
        site, candidates = self._site, self._candidates()
        nodes = len(candidates) + len(candidates) // 8 + 256
        room = 8 + 2 * bool(np.bitwise_or.reduce(site.blocks, None) & (LADDER | WATER))
        spare_links = nodes + 4096
        while True:
            graph = self._empty_graph(nodes, room, spare_links)
            site.ledger[:] = 0, 2 * nodes * room, False
            linking.linker(*self._rules)(site, graph, candidates)
            if not site.ledger[linking.OVERFLOWED]:
                break
            spare_links *= 4
        self._adopt(graph, self._longest, ways=2)

    def _empty_graph(self, nodes: int, room: int, spare_links: int) -> Graph:
        spans = np.zeros((2, nodes), SPAN)
        spans["first"], spans["room"] = room * np.arange(2 * nodes).reshape(2, -1), room
        stacked = np.arange(1, nodes + 1, dtype=np.int32)
        stacked[-1] = NOWHERE
        return Graph(
            cells=np.full((nodes, 3), linking.UNUSED, np.int16),
            columns=np.full(self.shape[::2], NOWHERE, np.int32),
            stacked=stacked,
            leaving=spans[0],
            entering=spans[1],
            links=np.zeros(2 * nodes * room + spare_links, LINK),
            weights=np.ones(nodes),
        )

    def _in_use(self) -> Array:
        return self.atlas.graph.cells[:, 1] != linking.UNUSED

    def _why_not_standing(self, x: int, y: int, z: int) -> str:
        site, width = self._site, self.body.width
        if x + width > self.shape[0] or z + width > self.shape[2]:
            return f"puts a body {width} wide over the edge of the world"
        if moves.touching(site, x, y, z, 1) & SOLID:
            return "is inside a wall; a cell is where the feet are, one above the floor"
        if moves.touching(site, x, y, z, self.body.height) & SOLID:
            return f"has a wall within the body's height of {self.body.height}"
        if y < site.costs.shape[1] and site.costs[x, y, z] == np.inf:
            return "is forbidden by its cost of inf"
        return "is in mid-air; ground(cell) gives the cell where the body would land"
