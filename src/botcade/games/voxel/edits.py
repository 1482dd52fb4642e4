"""Keeping a copy of the world up to date with the edits in a state."""

import numpy as np

from botcade.core.types import Array
from botcade.games.voxel.rules.state import Rules, edit_table


class EditTracker:
    """The states shown to it need not follow one another, nor come from one episode."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._known = np.zeros(rules.edit_slots, np.int64)

    def changes(self, state: Array) -> tuple[Array, Array]:
        """The cells that differ from the last state's, as rows of x, y, z, and their kinds."""
        table, blocks = edit_table(self._rules, state), self._rules.blocks
        slots = np.flatnonzero(table != self._known)
        undone, made = self._known[slots].tolist(), table[slots].tolist()
        kinds = {(entry >> 8) - 1: blocks.flat[(entry >> 8) - 1] for entry in undone if entry}
        kinds |= {(entry >> 8) - 1: entry & 255 for entry in made if entry}
        self._known[slots] = table[slots]
        cells = np.stack(np.unravel_index(np.array(list(kinds), int), blocks.shape), axis=1)
        return cells, np.array(list(kinds.values()), int)
