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
    cells: Array  # the (row, column) of those that the player can move about in
    proved: bool  # or else a finer search found no way out either


def find_traps(explorer: Explorer, survey: Survey) -> tuple[list[Trap], bool]:
    """Only the first trap on the way to each. Also, whether any proved false at a finer grain."""
    graph, rules = survey.graph, explorer.game.rules
    trapped = graph.trapped()
    if not trapped.any() or (rules.has_exit and trapped[0]):  # then no one place is to blame
        return [], False
    entrances = _entrances(survey, trapped)
    if not rules.has_exit:
        entrances = {
            component: node
            for component, node in entrances.items()
            if _missing(explorer, survey, node, survey.coins_ahead(node)).any()
        }
    met = graph.first_met(np.isin(graph.components, list(entrances)))
    traps: list[Trap] = []
    areas, any_false = set[bytes](), False
    for component in dict.fromkeys(graph.components[met].tolist()):
        members = survey.nodes[graph.components == component]
        floor = np.flatnonzero(cells_of(rules, members[members["is_at_rest"]])).tobytes()
        if floor in areas or len(traps) == MOST_TRAPS:  # the same place, with other keys
            continue
        areas |= {floor} - {b""}
        trap = _confirmed(explorer, survey, entrances[component], members)
        traps += [trap] if trap else []
        any_false |= trap is None
    return traps, any_false


def _entrances(survey: Survey, trapped: Array) -> dict[int, int]:
    """For each trapped component in which the player can stay, the first node to do so."""
    nodes, edges, components = np.flatnonzero(trapped), survey.graph.edges, survey.graph.components
    resting = nodes[survey.nodes["is_at_rest"][nodes] & (edges[nodes, IDLE] == nodes)]
    leaving = nodes[(components[edges[nodes]] != components[nodes, None]).any(1)]
    circling = nodes[~np.isin(components[nodes], components[leaving])]
    candidates = np.concatenate([resting, circling])
    found, firsts = np.unique(components[candidates], return_index=True)
    return dict(zip(found.tolist(), candidates[firsts].tolist(), strict=True))


def _missing(explorer: Explorer, survey: Survey, node: int, ahead: Array) -> Array:
    """The coins that some run reaches, but that the run to a node has neither taken nor ahead."""
    missing = survey.coins & ~ahead
    if missing.any():
        missing &= ~coins_taken(explorer.after(survey.actions_to(node)), len(missing))
    return missing


def _confirmed(explorer: Explorer, survey: Survey, node: int, members: Array) -> Trap | None:
    """Merging may have hidden the way out, so look again from the very state."""
    rules, actions = explorer.game.rules, survey.actions_to(node)
    state = explorer.after(actions)
    bound = Bound(rules, bodies(state), is_flying=not survey.nodes["is_at_rest"][node])
    wanted = survey.coins & ~coins_taken(state, rules.coins)
    may_win = bound.touches(t.EXIT).any() if rules.has_exit else bound.touches(t.COIN)[wanted].all()
    proved = not (may_win or bound.may_die)
    if not proved:
        for layer, endings in explorer.layers(explorer.walk(survey.halvings + 1, state)):
            if not rules.has_exit:
                wanted[explorer.touches(bodies(layer["state"]))[1]] = False
            if len(endings) or not (rules.has_exit or wanted.any()):
                return None
    return Trap(bodies(state), actions, np.argwhere(cells_of(rules, members)), proved)
