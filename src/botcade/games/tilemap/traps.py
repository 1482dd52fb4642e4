"""Traps: places that the player can reach alive, and then neither win nor die from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from botcade.core.types import Array
from botcade.games.tilemap import terrain as t
from botcade.games.tilemap.bound import Bound
from botcade.games.tilemap.exploring import IDLE, Explorer, Survey, cells_of
from botcade.games.tilemap.rules import bodies, coins_taken

MOST_TRAPS = 100  # that are looked into and reported


@dataclass
class Trap:
    body: Any  # where the player first comes to rest in it
    actions: Array  # that lead there
    proved: bool  # or else a finer search found no way out either
    door: int | None  # the one whose opening loses the level, if that is what does
    cells: Array  # the (row, column) of those that the player can move about in, unless by a door


def find_traps(explorer: Explorer, survey: Survey) -> tuple[list[Trap], bool]:
    """Only the first trap on the way to each. Also, whether any proved false at a finer grain."""
    graph, rules = survey.graph, explorer.game.rules
    trapped = graph.trapped()
    if not trapped.any() or (rules.has_exit and trapped[0]):  # then no one place is to blame
        return [], False
    entrances, missing = _entrances(survey, trapped), {}
    if not rules.has_exit:
        missing = {node: _missing(explorer, survey, node) for node in entrances.values()}
        entrances = {it: node for it, node in entrances.items() if missing[node].any()}
    met = graph.first_met(np.isin(graph.components, list(entrances)))
    traps: list[Trap] = []
    covered, any_false = np.zeros((rules.rows, rules.columns), bool), False
    for component in dict.fromkeys(graph.components[met].tolist()):
        node = entrances[component]
        door = _door_to_blame(survey, node, trapped, missing.get(node))
        # The same door or the same pit, met with other keys or at another speed, is one trap.
        if door is not None and any(trap.door == door for trap in traps):
            continue
        if door is None and covered[cells_of(rules, survey.nodes[[node]])].any():
            continue
        actions = survey.actions_to(node)
        state = explorer.after(actions)
        proved = _is_proved(explorer, survey, node, state)
        if not proved and _has_way_out(explorer, survey, state):
            any_false = True
            continue
        cells = cells_of(rules, survey.nodes[(graph.components == component) & (door is None)])
        covered |= cells
        traps.append(Trap(bodies(state), actions, proved, door, np.argwhere(cells)))
        if len(traps) == MOST_TRAPS:
            break
    return traps, any_false


def _door_to_blame(survey: Survey, node: int, trapped: Array, missing: Array | None) -> int | None:
    """The door, if any, that opens at the point of no return on the way to a trapped node."""

    def is_lost(node: int) -> bool:
        return trapped[node] if missing is None else not survey.coins_ahead(node)[missing].all()

    parents, doors = survey.nodes["parent"], survey.nodes["doors_open"]
    while doors[node] and is_lost(parents[node]):
        node = parents[node]
    opened = int(doors[node] ^ doors[parents[node]])
    return opened.bit_length() - 1 if opened else None


def _entrances(survey: Survey, trapped: Array) -> dict[int, int]:
    """For each trapped component in which the player can stay, the first node to do so."""
    nodes, edges, components = np.flatnonzero(trapped), survey.graph.edges, survey.graph.components
    resting = nodes[survey.nodes["is_at_rest"][nodes] & (edges[nodes, IDLE] == nodes)]
    leaving = nodes[(components[edges[nodes]] != components[nodes, None]).any(1)]
    circling = nodes[~np.isin(components[nodes], components[leaving])]
    candidates = np.concatenate([resting, circling])
    found, firsts = np.unique(components[candidates], return_index=True)
    return dict(zip(found.tolist(), candidates[firsts].tolist(), strict=True))


def _missing(explorer: Explorer, survey: Survey, node: int) -> Array:
    """The coins that some run reaches, but that the run to a node has neither taken nor ahead."""
    missing = survey.coins & ~survey.coins_ahead(node)
    if missing.any():
        missing &= ~coins_taken(explorer.after(survey.actions_to(node)), len(missing))
    return missing


def _is_proved(explorer: Explorer, survey: Survey, node: int, state: Array) -> bool:
    rules = explorer.game.rules
    bound = Bound(rules, bodies(state), is_flying=not survey.nodes["is_at_rest"][node])
    wanted = survey.coins & ~coins_taken(state, rules.coins)
    may_win = bound.touches(t.EXIT).any() if rules.has_exit else bound.touches(t.COIN)[wanted].all()
    return not (may_win or bound.may_die)


def _has_way_out(explorer: Explorer, survey: Survey, state: Array) -> bool:
    """Merging may have hidden one, so look again from the very state, at a finer grain."""
    rules = explorer.game.rules
    wanted = survey.coins & ~coins_taken(state, rules.coins)
    for layer, endings in explorer.layers(explorer.walk(survey.halvings + 1, state)):
        if not rules.has_exit:
            wanted[explorer.touches(bodies(layer["state"]))[1]] = False
        if len(endings) or not (rules.has_exit or wanted.any()):
            return True
    return False
