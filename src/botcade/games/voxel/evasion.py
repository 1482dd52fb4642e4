"""Fleeing in a small world, where a mob that only keeps its distance is soon cornered.

The mob plays the chase out ahead, against a player who takes the shortest way to it. Of all its
ways to be in one cell after so many moves, it keeps only the least risky.
"""

import math
from typing import NamedTuple

import numpy as np

from botcade import nav
from botcade.core.jit import allocating, inline, kernel
from botcade.core.types import Array
from botcade.games.voxel.game import Voxel
from botcade.games.voxel.rules.episode import CONTACT
from botcade.games.voxel.rules.mobs import move_mob
from botcade.games.voxel.rules.state import MOVE_TICKS, MOVES, Rules, mob_at, put
from botcade.nav.graph import NOWHERE, Graph, link_at, link_range, node_at

MOST_CELLS = 2600  # to stand in, as the distance between every two is kept
MOST_MOVES, BUDGET = 96, 12_000  # how far ahead a mob looks, and at how many cells in all

# A way for the mob to be in a cell: its risk so far, and the player's node and distance beyond it.
_WAY = np.dtype([("risk", "f8"), ("player", "i8"), ("beyond", "f8")])


class Pen(NamedTuple):
    graph: Graph
    lengths: Array  # of links, by their codes
    distances: Array  # [to, from], on foot
    successors: Array  # [node, move]; a mob cuts some corners that the graph does not
    speed: float  # the player's, in blocks for each of a mob's moves


@kernel
def _fill_successors(rules: Rules, state: Array, graph: Graph, successors: Array) -> None:
    mob = mob_at(state, 0)
    for node in range(len(successors)):
        for move in range(len(MOVES)):
            put(mob["cell"], graph.cells[node])
            move_mob(rules, state, mob, move)
            x, y, z = mob["cell"]
            successors[node, move] = node_at(graph, x, y, z)


def survey(game: Voxel, terrain: nav.Terrain) -> Pen | None:
    """The tables for the mobs' unedited terrain, or None if it is too large."""
    graph, cells = terrain.atlas.graph, terrain.standing_cells()
    if len(cells) > MOST_CELLS:
        return None
    distances, field = np.empty((len(cells), len(cells)), np.float32), terrain.field_to(cells[0])
    for row, cell in zip(distances, cells.tolist(), strict=True):
        field.retarget(tuple(cell))
        row[:] = field.distances(cells)
    successors = np.empty((len(cells), len(MOVES)), np.int32)
    _fill_successors(game.rules, game.new_states(1)[0], graph, successors)
    return Pen(
        graph, terrain.true_metric.lengths, distances, successors, game.rules.speed * MOVE_TICKS
    )


@inline
def _pursued(pen: Pen, mob: int, player: int, beyond: float) -> tuple[int, float]:
    """Where the player is after one more of the mob's moves."""
    beyond, distances = beyond + pen.speed, pen.distances[mob]
    while beyond > 0:
        best, stride, least = NOWHERE, 0.0, math.inf
        for index in link_range(pen.graph.leaving, player):
            other, code = link_at(pen.graph, player, index)
            # Of equal ways the straight step comes first, so that rounding does not choose.
            length = 1.001 * pen.lengths[code] + distances[other]
            if length < least:
                best, stride, least = other, pen.lengths[code], length
        if best == NOWHERE:
            return player, 0.0
        player, beyond = best, beyond - stride
    return player, beyond


@allocating
def plan_escape(pen: Pen, x: int, y: int, z: int, beyond: float, route: Array) -> None:
    """Fill route[1:] with the cells that follow route[0].

    The player is in the cell x, y, z or, if `beyond` is negative, that far from reaching it.
    """
    count, start = len(pen.distances), node_at(pen.graph, route[0, 0], route[0, 1], route[0, 2])
    ways, next_ways = np.zeros(count, _WAY), np.zeros(count, _WAY)
    parents = np.empty((MOST_MOVES + 1, count), np.int16)
    reached_at = np.zeros(count, np.int16)
    ways[start]["player"], ways[start]["beyond"] = node_at(pen.graph, x, y, z), beyond
    cells, depth, spent = [start], 0, 0
    while depth < MOST_MOVES and spent < BUDGET:
        next_cells = cells[:0]
        for cell in cells:
            way = ways[cell]
            for to in pen.successors[cell]:
                lead = pen.distances[to, way["player"]] - way["beyond"] - pen.speed - CONTACT
                risk = way["risk"] + 1 / ((lead * lead) * (lead * lead))
                fresh = reached_at[to] <= depth
                if lead > 0 and (fresh or risk < next_ways[to]["risk"]):
                    if fresh:
                        next_cells.append(to)
                    next_ways[to]["risk"] = risk
                    reached_at[to], parents[depth + 1, to] = depth + 1, cell
        if not next_cells:
            break
        depth, spent = depth + 1, spent + len(next_cells)
        for cell in next_cells:
            way, kept = ways[parents[depth, cell]], next_ways[cell]
            kept["player"], kept["beyond"] = _pursued(pen, cell, way["player"], way["beyond"])
        cells, ways, next_ways = next_cells, next_ways, ways

    end = cells[np.argmin(np.array([ways[cell]["risk"] for cell in cells]))]
    for at in range(max(depth, len(route) - 1), 0, -1):
        if at < len(route):
            put(route[at], pen.graph.cells[end])
        if at <= depth:
            end = parents[at, end]
