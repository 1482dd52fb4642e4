"""One breadth-first walk through a game's states, a layer at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from botcade.core.episodes import nothing
from botcade.core.jit import compiled_for
from botcade.core.types import Array
from botcade.search.explorer.expansion import Grain, Limits, Workspace
from botcade.search.explorer.objects import Objects
from botcade.search.explorer.records import Records
from botcade.search.explorer.space import StateSpace
from botcade.search.explorer.visited import ARRIVAL, ENDED, MOST_NODES, NEW, Visited

NO_LIMIT = 2**31 - 2**16
LAYER_BYTES = 1 << 30  # a walk stops at a layer of states that needs more
BATCH_BYTES = 3 << 18  # of room for new states at a time; few enough to stay in the cache
_ROW = [
    *ARRIVAL, ("node", np.int32), ("steps", np.int32), ("earned", np.float64), ("salt", np.uint64),
    ("low_before", np.uint64), ("high_before", np.uint64),  # the parent's fingerprint
]  # fmt: skip

Storage = Records | Objects


def storage_for(space: StateSpace) -> Storage:
    return Records(space) if space.game.compiled else Objects(space)


class Walk:
    """`layer` holds the states to expand next, as rows with a `state`, a `node` and `steps`.

    Where a grain merges states, the first to arrive stands for them all. So every node is a state
    that the game really reaches, by the moves that `actions_to` gives.
    """

    def __init__(
        self,
        space: StateSpace,
        storage: Storage,
        grain: Grain,
        start: Array,
        max_steps: int = NO_LIMIT,
        *,
        by_steps: bool = False,
        by_reward: bool = False,
        keeps_edges: bool = False,
    ) -> None:
        self.space, self._storage, self._grain = space, storage, grain
        game, moves = space.game, len(space.moves)
        self.visited, self.was_cut = Visited(), False
        # For each layer, the node that each [state, move] leads to.
        self.edges: list[Array] | None = [] if keeps_edges else None
        row = storage.row_dtype(_ROW)
        self._parents_at_once = max(1, min(BATCH_BYTES // row.itemsize, storage.BATCH) // moves)
        self._children = np.zeros(self._parents_at_once * moves, row)
        self._buffers = [np.zeros(1, row), np.zeros(1, row)]  # for this layer and for the next
        self._own = own = np.zeros(1, row)
        self._work = Workspace(
            np.ndarray(start.shape, start.dtype, own) if game.compiled else own["state"][0],
            storage.stored(own), space.moves[:, None].copy(), np.ones((1, moves), np.bool_),
            np.zeros(1), np.ones(1, np.bool_),
        )  # fmt: skip
        # A move that is held might stop being legal.
        holds = (1, 1) if game.legal else (grain.hold, grain.longest_hold)
        limits = Limits(*holds, min(max_steps, NO_LIMIT), by_steps, by_reward, keeps_edges)
        self._arguments = game.rules, game.new_scratch(), grain.values, self._work, limits
        self._expand = storage.expansion(game.step, space.useful or game.legal or nothing, grain)
        self.layer = self._buffers[0]
        self.layer["state"][0] = start
        if game.compiled:
            sample = self.layer, storage.stored(self.layer)
            self._expand = self._guarded(compiled_for, self._expand, *self._arguments, *sample * 2)
        self.layer["low"], self.layer["high"] = self.fingerprint(start)
        self.layer["node"] = NEW
        self.visited.admit(self.layer)

    def fingerprint(self, state: Array) -> tuple[int, int]:
        """An exact one is counted from the first state, so it is right for that one only."""
        self._own["state"][0] = state
        rules = self.space.game.rules
        return self._guarded(self._storage.fingerprint, self._grain, rules, self._work)

    def _guarded(self, function: Any, *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except Exception as error:
            explained = self.space.game.explain(error, self._work.state[None])
            raise explained from (error.__cause__ if explained is error else None)

    @property
    def is_exhausted(self) -> bool:
        return not (len(self.layer) or self.was_cut)

    def advance(self, nodes: int) -> Iterator[Array]:
        """Go on to the next layer, and yield the rows of moves that end the episode on the way.

        The walk is cut, and left with no layer, rather than visit more than `nodes` states.
        """
        storage, parents, filled = self._storage, self.layer, 0
        stored_children = storage.stored(self._children)
        for first in range(0, len(parents), self._parents_at_once):
            batch = parents[first : first + self._parents_at_once]
            count, endings = self._guarded(
                self._expand, *self._arguments, batch, storage.stored(batch), self._children,
                stored_children,
            )  # fmt: skip
            children = self._children[:count]
            if endings:
                yield children.take(np.flatnonzero(children["node"] == ENDED))
            fresh = self.visited.admit(children, min(nodes, MOST_NODES))
            if fresh is None or (filled + len(fresh)) * parents.itemsize > LAYER_BYTES:
                self.was_cut, filled = True, 0
                break
            if self.edges is not None:
                self.edges.append(self._edges_from(batch, children))
            storage.take(children, fresh, self._room(filled, len(fresh)))
            filled += len(fresh)
        self._buffers.reverse()
        self.layer = self._buffers[0][:filled]

    def _room(self, filled: int, more: int) -> Array:
        buffer = self._buffers[1]
        if filled + more > len(buffer):
            # Generous, as memory costs nothing until it is written to.
            rows = min(4 * (filled + more), LAYER_BYTES // buffer.itemsize)
            self._buffers[1] = np.empty(rows, buffer.dtype)
            self._storage.take(buffer, np.arange(filled), self._buffers[1])
        return self._buffers[1][filled : filled + more]

    def _edges_from(self, parents: Array, children: Array) -> Array:
        edges = np.repeat(parents["node"], len(self.space.moves)).reshape(len(parents), -1)
        edges[children["parent"] - parents["node"][0], children["move"]] = children["node"]
        return edges

    def actions_to(self, row: Any) -> Array:
        """The actions [step, :] from the first state to that of a row, which may have ended."""
        last = np.repeat(row["move"], row["held"])
        return self.space.moves[np.concatenate([self.visited.moves_to(row["parent"]), last])]
