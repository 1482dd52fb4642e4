"""A level as the explorer sees it: the moves worth trying, and which states are near enough."""

import itertools
import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.jit import inline, kernel
from botcade.core.types import Array
from botcade.games.tilemap.game import Tilemap
from botcade.games.tilemap.rules import (
    BODY_WORDS,
    BUTTONS,
    DASH,
    DOWN,
    JUMP,
    LEFT,
    RIGHT,
    UP,
    WON,
    bodies,
    body_at,
    can_jump,
)
from botcade.games.tilemap.terrain import Rules, column_of, row_of
from botcade.search.explorer.expansion import Grain, Workspace
from botcade.search.explorer.graph import Graph
from botcade.search.explorer.space import StateSpace
from botcade.search.explorer.walk import Walk, storage_for

IDLE = 0  # the move that presses nothing
LONGEST_HOLD = 240  # steps, for a slow start or a slow climb
MOST_SPEEDS = 8  # cells between rest and top speed, at the first grain
_EXTRAS = (None, JUMP, UP, DOWN, DASH)  # each goes with no direction, left and right


def _moves(rules: Rules) -> Array:
    physics = rules.physics
    kinds = 5 if physics.dash_steps else 4 if physics.climb_speed or physics.drop_through else 2
    presses = itertools.product(_EXTRAS[:kinds], (None, LEFT, RIGHT))
    return np.array([[button in pair for button in range(len(BUTTONS))] for pair in presses], float)


@inline
def _useful(rules: Rules, state: Array, scratch: Any, mask: Array) -> None:
    """Leave out the buttons that would do nothing now."""
    body, physics = body_at(state, 0), rules.physics
    in_air = not body.jump_held and (body.air_jumps > 0 or (physics.wall_jump and body.wall != 0))
    jumps = can_jump(body) or in_air or (body.can_cut and body.vy < 0)
    extras = True, jumps, body.at_ladder, body.at_ladder or body.grounded, body.can_dash
    for move in range(mask.shape[1]):
        mask[0, move] = extras[move // 3]


class _Scales(NamedTuple):
    """Cells to a unit."""

    place: float
    vx: float
    vy: float


@inline
def _mixed(total: np.uint64, number: Any) -> np.uint64:
    return total * np.uint64(0x9E3779B97F4A7C15) + np.uint64(np.int64(number))


@inline
def _fingerprint(
    rules: Rules, scales: _Scales, work: Workspace, parents: Array, index: int, low: Any, high: Any
) -> Any:
    """The high half has the events at which a held move must be let go."""
    body, physics = body_at(work.state, 0), rules.physics
    footing = body.grounded + 2 * body.at_ladder + 4 * body.climbing
    events = _mixed(body.touching, footing + 8 * body.wall * physics.wall_jump)
    if body.keys_taken:
        events += rng.derive(body.keys_taken, body.doors_open)
    # A change of speed must reach the next cell of speeds, or its siblings would hide it.
    vx, before = body.vx, body_at(parents[index], 0).vx
    is_changing = vx != before and 0 < abs(vx) < physics.run_speed
    if is_changing and events == high and int(vx * scales.vx) == int(before * scales.vx):
        return low, high
    rising = min(body.vy, 0.0)
    top_of_arc = body.y - rising * rising / (2 * physics.gravity)
    needs_release = body.jump_held and (body.air_jumps > 0 or physics.wall_jump)
    flags = needs_release + 2 * (body.can_cut and body.vy < 0) + 4 * body.can_dash
    timers = (body.coyote > 0) + 2 * (body.locked > 0) + 4 * body.dashing
    cell = _mixed(np.uint64(0), math.floor(body.x * scales.place))
    cell = _mixed(cell, math.floor(body.y * scales.place))
    cell = _mixed(cell, math.floor(top_of_arc * scales.place))
    cell = _mixed(cell, int(body.vx * scales.vx))
    cell = _mixed(cell, math.floor(body.vy * scales.vy))
    cell = _mixed(cell, flags + 8 * body.air_jumps + 1024 * timers)
    return rng.derive(cell, events), events  # type: ignore[arg-type]


class Explorer:
    """Walks through one level at any grain, within one budget of states."""

    def __init__(self, game: Tilemap, nodes: int, seed: int) -> None:
        self.game, self.nodes, self.seed, self.states = game, nodes, seed, 0
        self.whole = StateSpace(game)
        coinless = game.altered(state_size=BODY_WORDS)
        self._space = StateSpace(coinless, actions=_moves(game.rules), useful=_useful)
        self._storage = storage_for(self._space)
        self.start = self.whole.start(seed)

    def grain(self, halvings: int) -> Grain:
        """At first a move is held for about half a tile's run, and a cell is a little less."""
        rules, physics = self.game.rules, self.game.rules.physics
        half_tile = 0.5 / max(rules.columns_a_pixel, rules.rows_a_pixel)
        # A jump that is over in a few steps needs short holds, however slow the run.
        rise = physics.jump_speed / physics.gravity
        steps = max(1, round(min(half_tile / physics.run_speed, max(rise / 4, 2)))) / 2**halvings
        side = min(0.7 * steps * physics.run_speed, half_tile / 2**halvings)
        # Steering should cross a cell of speeds in a third of a jump's rise.
        steering = physics.acceleration * min(physics.air_control or 1, 1) * max(rise / 3, 4)
        speeds = min(max(round(physics.run_speed / steering), 2), MOST_SPEEDS) * 2**halvings
        to_speeds = speeds / physics.run_speed * (1 + 1e-9)  # Top speed has a cell of its own.
        scales = _Scales(1 / side, to_speeds, 1 / (steps * physics.gravity))
        return Grain(_fingerprint, scales, math.ceil(steps), LONGEST_HOLD)

    def walk(self, halvings: int, start: Array | None = None, keeps_edges: bool = False) -> Walk:
        start = (self.start if start is None else start)[:BODY_WORDS]
        grain = self.grain(halvings)
        return Walk(self._space, self._storage, grain, start, keeps_edges=keeps_edges)

    def layers(self, walk: Walk) -> Iterator[tuple[Array, Array]]:
        """The rows of each further layer, and of the episodes that ended on the way to it."""
        while len(walk.layer):
            before = walk.visited.count
            endings = list(walk.advance(before + self.nodes - self.states))
            self.states += walk.visited.count - before
            yield (
                walk.layer,
                endings[0] if len(endings) == 1 else np.concatenate([walk.layer[:0], *endings]),
            )

    def after(self, actions: Array) -> Array:
        """The whole state, with its coins, that some actions lead to."""
        return self.whole.play(self.seed, actions).episodes.states[0]

    def coins_at(self, body: Any) -> Array:
        """The numbers of the coins that a body touches."""
        rules, x, y = self.game.rules, body["x"], body["y"]
        coins = rules.boxes[rules.first_coin : rules.first_coin + rules.coins]
        across = (coins["left"] < x) & (x < coins["right"])
        return np.flatnonzero(across & (coins["top"] < y) & (y < coins["bottom"]))

    def touches(self, touching: Array) -> tuple[Array, Array]:
        """Each touch of a coin by one of some bodies: the body's index, and the coin's number."""
        at = np.flatnonzero(touching["touching"])
        _, firsts, kinds = np.unique(touching["touching"][at], True, True)
        coins = [self.coins_at(touching[first]) for first in at[firsts]]
        each = [coins[kind] for kind in kinds.tolist()]
        return np.repeat(at, list(map(len, each))), np.concatenate([at[:0], *each])


def first_win(endings: Array) -> Any:
    """The row of the quickest, or None."""
    wins = endings[bodies(endings["state"])["status"] == WON] if len(endings) else endings
    return wins[wins["steps"].argmin()] if len(wins) else None


_KEPT = np.dtype(
    [("x", float), ("y", float), ("touching", np.uint64), ("doors_open", np.uint64),
     ("parent", np.int32), ("is_at_rest", bool)]
)  # fmt: skip


def _kept(rows: Array) -> Array:
    body, kept = bodies(rows["state"]), np.empty(len(rows), _KEPT)
    for name in ("x", "y", "touching", "doors_open"):
        kept[name] = body[name]
    kept["parent"] = rows["parent"]
    kept["is_at_rest"] = (body["grounded"] | body["climbing"]) & (body["vx"] == 0)
    return kept


class Survey:
    """Everything that can be reached at one grain, or as much as the budget allowed."""

    def __init__(self, explorer: Explorer, halvings: int) -> None:
        self.halvings, self.route = halvings, None
        self.walk = walk = explorer.walk(halvings, keeps_edges=True)
        nodes, last_touches = [_kept(walk.layer)], []
        for layer, endings in explorer.layers(walk):
            nodes.append(_kept(layer))
            if (win := first_win(endings)) is not None:
                self.route = walk.actions_to(win) if self.route is None else self.route
                last_touches.append(_kept(endings))
        self.nodes, self.is_whole = np.concatenate(nodes), not walk.was_cut
        self.touching_nodes, self.touched_coins = explorer.touches(self.nodes)
        self.coins = np.zeros(explorer.game.rules.coins, bool)  # whether each was reached
        for coins in (self.touched_coins, *(explorer.touches(it)[1] for it in last_touches)):
            self.coins[coins] = True

    @cached_property
    def graph(self) -> Graph:
        return Graph(np.concatenate(self.walk.edges))  # type: ignore[arg-type]

    @cached_property
    def _coins_ahead(self) -> Array:
        return self.graph.reachable(self.touching_nodes, self.touched_coins, len(self.coins))

    def coins_ahead(self, node: int) -> Array:
        """Whether each coin can still be reached from a node."""
        bits = self._coins_ahead[self.graph.components[node]]
        return np.unpackbits(bits, count=len(self.coins)).astype(bool)

    def actions_to(self, node: int) -> Array:
        return self.walk.space.moves[self.walk.visited.moves_to(node)]


@kernel
def mark_passed(rules: Rules, nodes: Array, cells: Array) -> None:
    """Mark each cell that the middle of the body is in at a node, or on a straight way to one."""
    for node in nodes:
        parent = nodes[node.parent]
        across, down = node.x - parent.x, node.y - parent.y
        parts = 1 + int(max(abs(across) * rules.columns_a_pixel, abs(down) * rules.rows_a_pixel))
        for part in range(parts):
            x = node.x - across * part / parts + rules.width / 2
            y = node.y - down * part / parts + rules.height / 2
            if 0 <= y < rules.deadly_y:
                cells[row_of(rules, y), column_of(rules, x)] = True


def cells_of(rules: Rules, nodes: Array) -> Array:
    """Whether the middle of the body is in each [row, column] at one of some nodes."""
    cells = np.zeros((rules.rows, rules.columns), bool)
    rows = np.floor((nodes["y"] + rules.height / 2) * rules.rows_a_pixel).astype(np.intp)
    columns = ((nodes["x"] + rules.width / 2) * rules.columns_a_pixel).astype(np.intp)
    inside = (rows >= 0) & (rows < rules.rows)
    cells[rows[inside], columns[inside].clip(0, rules.columns - 1)] = True
    return cells
