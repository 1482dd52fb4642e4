"""Finding a route to the exit: best-first searches in several styles, one after another."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from botcade.core.jit import kernel
from botcade.core.types import Array
from botcade.games.platformer.best_first import Space, Style, explore, make_space
from botcade.games.platformer.rules import terrain as t
from botcade.games.platformer.rules.state import (
    JUMP,
    RUNNING,
    body_at,
    state_words,
    world_of,
)
from botcade.games.platformer.rules.tick import place_player, tick

# The first heads for the exit. The others are drawn to whatever is new, each in its own way: no
# single style passes every kind of obstacle, and the one that does tends to need few nodes.
QUICK = Style(hold=3, grain=4.0, crowding=30.0, haste=2.0, climb=0.0, effort=1)
THOROUGH = (
    Style(hold=4, grain=4.0, crowding=200.0, haste=0.0, climb=2.0),
    Style(hold=6, grain=4.0, crowding=100.0, haste=0.0, climb=1.0, sight=96.0),
    Style(hold=3, grain=4.0, crowding=200.0, haste=0.0, climb=0.0),
    Style(hold=4, grain=4.0, crowding=200.0, haste=0.0, climb=1.0, sight=64.0),
    Style(hold=3, grain=8.0, crowding=20.0, haste=0.0, climb=3.0),
    Style(hold=5, grain=4.0, crowding=300.0, haste=0.0, climb=2.0, sight=128.0),
    Style(hold=2, grain=3.0, crowding=200.0, haste=0.0, climb=1.0, sight=48.0),
    Style(hold=1, grain=1.5, crowding=100.0, haste=0.0, climb=1.0),
)
# Against a clock, a route that dawdles to the obstacle may be too late to finish.
HURRIED = Style(hold=2, grain=3.0, crowding=6.0, haste=9.0, climb=0.0)
MOST_NODES = 1 << 20  # in one attempt
QUICK_NODES = 50  # for each column, in the first attempt
THOROUGH_NODES = 10_000  # in the next, at first
BACK = 16 * t.TILE


class Route(NamedTuple):
    buttons: Array  # for each tick, a sum of LEFT, RIGHT, DOWN, SPEED and JUMP
    arrives: bool  # if not, it leads as far right as the search got
    nodes: int
    furthest: float  # x

    @property
    def actions(self) -> Array:
        """The same as [tick, button], each 0 or 1."""
        return self.buttons[:, None] >> np.arange(5, dtype=np.uint8) & 1


@kernel
def _follow(rules: t.Rules, state: Array, buttons: Array, trail: Array) -> tuple[int, int]:
    world, player, jumps = world_of(state), body_at(state, 0), 0
    if world["bodies"] == 0:
        place_player(rules, state)
        tick(rules, state, 0)
    for turn in range(len(buttons)):
        ready = world["may_jump"] and player["on_ground"] and world["freeze"] == 0
        jumps += ready and buttons[turn] & JUMP != 0
        tick(rules, state, buttons[turn] + 0)  # widened, so that `tick` is compiled once
        trail[turn, 0], trail[turn, 1] = player["x"], player["y"]
        if world["status"] != RUNNING:
            return turn + 1, jumps
    return len(buttons), jumps


def follow(rules: t.Rules, state: Array, buttons: Array) -> tuple[Array, int]:
    """Play `buttons` on `state` until they or the game end; a zeroed state is reset first.

    Returns the player's (x, y) after each tick, and the number of jumps.
    """
    trail = np.empty((len(buttons), 2), np.float32)
    ticks, jumps = _follow(rules, state, buttons, trail)
    return trail[:ticks], jumps


def first_state(rules: t.Rules) -> Array:
    state = np.zeros(state_words(rules), np.uint64)
    follow(rules, state, np.zeros(0, np.uint8))
    return state


def attempt(
    rules: t.Rules, state: Array, space: Space, style: Style, number: int, goal: float = np.inf
) -> Route:
    """One search, for the exit or for firm ground past x = `goal`.

    Attempts that share a space must each have their own `number`.
    """
    salt = number * 0x2545F4914F6CDD1D % 2**62
    length, arrives, nodes, furthest = explore(rules, state, space, style, goal, salt)
    return Route(space.route[:length].copy(), arrives, nodes, furthest)


def default_nodes(rules: t.Rules) -> int:
    return 5000 * max(200, len(rules.cells))


def _lead_in(rules: t.Rules, state: Array, route: Route, back: int) -> tuple[Array, Array]:
    """The part of a route that ends `back` pixels before its end, and the state after it."""
    trail, _ = follow(rules, state.copy(), route.buttons)
    before = np.flatnonzero(trail[:, 0] < trail[-1:, 0] - back) if len(trail) else trail
    buttons, after = route.buttons[: before[-1] if len(before) else 0], state.copy()
    follow(rules, after, buttons)
    return buttons, after


def attempts(rules: t.Rules, state: Array, nodes: int) -> Iterator[Route]:
    """Search in one style after another, until one arrives or `nodes` are spent.

    Each attempt takes up the best route so far, some way before where it stuck. While they gain
    nothing, they get larger and begin further back, so a long level costs no more than its
    obstacles do one by one. Yields the best route after each, with the nodes spent in all.
    """
    size = min(nodes, MOST_NODES, QUICK_NODES * max(100, len(rules.cells)))
    best = attempt(rules, state, make_space(rules, state, size), QUICK, 0)
    yield best
    failures, styles = 0, (*THOROUGH, HURRIED) if rules.milliseconds else THOROUGH
    while best.nodes < nodes and not best.arrives:
        rounds, turn = divmod(failures, len(styles))
        style = styles[turn]._replace(grain=styles[turn].grain / (1 + rounds / 2))
        growth = 1 << min(rounds, 20)
        size, back = THOROUGH_NODES * growth, BACK * growth
        if (rounds + turn) % 2:
            back *= 3 * growth
        if style.haste:  # Time is won back over the whole route, so begin at the start.
            back, size = t.TILE * len(rules.cells), size * (1 + len(rules.cells) // 100)
        lead_in, start = _lead_in(rules, state, best, back)
        size = min(size, nodes - best.nodes, MOST_NODES)
        found = attempt(rules, start, make_space(rules, start, size), style, 0)
        spent = best.nodes + found.nodes
        failures = 0 if found.furthest > best.furthest + 4 * t.TILE else failures + 1
        if found.arrives or found.furthest > best.furthest:
            best = found._replace(buttons=np.concatenate([lead_in, found.buttons]))
        best = best._replace(nodes=spent)
        yield best
        if found.nodes < size // 20 and style.hold == 1 and not len(lead_in):
            return  # Even tick by tick there is nothing more to try.


def search(rules: t.Rules, state: Array, nodes: int) -> Route:
    *_, route = attempts(rules, state, nodes)
    return route
