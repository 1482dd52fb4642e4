"""The explorer's inner loop: try every move from each of some states.

For a game that is not compiled, the same code runs as Python.
"""

from typing import Any, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.jit import inline, kernel, template
from botcade.core.types import Array, Kernel
from botcade.search.explorer.visited import ENDED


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


@kernel
def _hashed(steps: int, reward: float) -> np.uint64:
    """Compiled even for a game that is not, as NumPy would warn of the hash's overflow."""
    return rng.derive(np.float64(reward + 0.0).view(np.uint64), steps)


@inline
def _salt(limits: Limits, steps: int, reward: float) -> np.uint64:
    """What the steps and the reward add to a fingerprint."""
    if not (limits.by_steps or limits.by_reward):
        return np.uint64(0)
    return np.uint64(_hashed(np.int64(steps * limits.by_steps), reward * limits.by_reward))


def expansion(step: Kernel, allow: Kernel, copy: Kernel, fingerprint: Kernel) -> Kernel:
    """`copy(source, index, target, index)` clones a stored state.

    `fingerprint(rules, values, work, parents, index, low, high)` gives the two halves for the state
    in `work`, and may work them out from those of its parent.
    """

    def expand(
        rules: Any, scratch: Any, values: Any, work: Workspace, limits: Limits,
        parents: Array, parent_states: Array, children: Array, child_states: Array,
    ) -> int:  # fmt: skip
        """Fill `children` with what the moves lead to, if that is another state. Counts them."""
        count = 0
        for index in range(len(parents)):
            parent = parents[index]
            node, steps, earned = parent["node"], parent["steps"], parent["earned"]
            low, high = parent["low"] ^ parent["salt"], parent["high"]
            copy(parent_states, index, work.stored, 0)
            allow(rules, work.state, scratch, work.allowed)
            untouched = True
            for move in range(len(work.moves)):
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
                    if at_once or held >= (limits.hold if moved else limits.longest_hold):
                        break
                if not (moved or limits.by_steps or (limits.by_reward and reward != earned)):
                    continue
                child, salt = children[count], _salt(limits, steps + held, reward)
                child["low"], child["high"], child["salt"] = halves[0] ^ salt, halves[1], salt
                child["parent"], child["move"], child["held"] = node, move, held
                child["node"] = ENDED if over else 0
                child["steps"], child["earned"] = steps + held, reward
                copy(work.stored, 0, child_states, count)
                count += 1
        return count

    return expand


compiled_expansion = template(kernel)(expansion)
