"""The explorer's inner loop: try every move from each of some states.

For a game that is not compiled, the same code runs as Python.
"""

from typing import Any, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.jit import inline, kernel, template
from botcade.core.types import Array, Kernel
from botcade.search.explorer.visited import ENDED, NEW


class Workspace(NamedTuple):
    """The one state that the game steps, with the step's other arguments."""

    state: Array
    stored: Array  # the same memory, in the form that `copy` takes: [1, :]
    moves: Array  # [move, seat, :]
    allowed: Array  # [seat, move]
    rewards: Array
    alive: Array


class Grain(NamedTuple):
    """When two states count as one.

    Where near states do, a move must be held for long enough to leave its cell, or standing still
    would claim every cell first. It is let go early if the fingerprint's high half changes.
    """

    fingerprint: Kernel
    values: Any  # passed to it
    hold: int = 1  # steps
    longest_hold: int = 1  # while the fingerprint stays the same


class Limits(NamedTuple):
    hold: int
    longest_hold: int
    steps: int  # where an episode is cut off
    # Whether states differ if only the steps taken, or the rewards earned, do.
    by_steps: bool = False
    by_reward: bool = False
    keeps_edges: bool = False


@kernel
def _hashed(steps: int, reward: float) -> np.uint64:
    """Compiled even for a game that is not, as NumPy would warn of the hash's overflow."""
    return rng.derive(np.float64(reward + 0.0).view(np.uint64), steps)


@inline
def _salt(limits: Limits, steps: int, reward: float) -> np.uint64:
    """What the steps and the reward add to a fingerprint."""
    if not (limits.by_steps or limits.by_reward):
        return np.uint64(0)
    return np.uint64(_hashed(int(steps * limits.by_steps), reward * limits.by_reward))


def expansion(
    step: Kernel, allow: Kernel, copy: Kernel, fingerprint: Kernel, holds: bool
) -> Kernel:
    """`copy(source, index, target, index)` clones a stored state.

    `fingerprint(rules, values, work, parents, index, low, high)` gives the two halves for the state
    in `work`, and may work them out from its parent's. Unless `holds`, a move lasts one step.
    """

    def expand(
        rules: Any, scratch: Any, values: Any, work: Workspace, limits: Limits,
        parents: Array, parent_states: Array, children: Array, child_states: Array,
    ) -> tuple[int, int]:  # fmt: skip
        """Fill `children` with what the moves lead to, if that is another state.

        Returns how many there are, and how many of them end the episode.
        """
        count = endings = 0
        for index in range(len(parents)):
            parent = parents[index]
            node, steps, earned = parent["node"], parent["steps"], parent["earned"]
            low, high = parent["low"] ^ parent["salt"], parent["high"]
            low_before, high_before = parent["low_before"], parent["high_before"]
            copy(parent_states, index, work.stored, 0)
            allow(rules, work.state, scratch, work.allowed)
            untouched = True
            for move in range(np.uint64(len(work.moves))):
                if not work.allowed[0, move]:
                    continue
                if not untouched:
                    copy(parent_states, index, work.stored, 0)
                untouched, held, reward = False, 0, earned
                while True:
                    work.alive[0] = True
                    over = step(
                        rules, work.state, scratch, work.moves[move], work.rewards, work.alive
                    )
                    held, reward = held + 1, reward + work.rewards[0]
                    over = over or steps + held >= limits.steps
                    halves = fingerprint(rules, values, work, parent_states, index, low, high)
                    at_once = over or halves[1] != high
                    moved = at_once or halves[0] != low
                    if (
                        not holds
                        or at_once
                        or held >= (limits.hold if moved else limits.longest_hold)
                    ):
                        break
                if not (moved or limits.by_steps or (limits.by_reward and reward != earned)):
                    continue
                salt = _salt(limits, steps + held, reward)
                is_back = halves[0] ^ salt == low_before and halves[1] == high_before
                if is_back and not (over or limits.keeps_edges):
                    continue  # Many moves only undo the last, and need no copy and no look-up.
                child = children[np.uint64(count)]
                child["low"], child["high"], child["salt"] = halves[0] ^ salt, halves[1], salt
                child["parent"], child["move"], child["held"] = node, move, held
                child["node"] = ENDED if over else NEW
                child["low_before"], child["high_before"] = parent["low"], high
                child["steps"], child["earned"] = steps + held, reward
                copy(work.stored, 0, child_states, count)
                count, endings = count + 1, endings + over
        return count, endings

    return expand


compiled_expansion = template(kernel)(expansion)
