"""The statistics of a Monte Carlo tree search, which know no game.

Moves are chosen by UCT (Kocsis and Szepesvari, 2006), for each seat apart where several move at
once. A node is a position at a depth, found by its hash, so that transpositions share one and each
outcome of chance has its own. A position is proved as in MCTS-Solver (Winands and others, 2008).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.episodes import NO_MOVE
from botcade.core.errors import InputError
from botcade.core.jit import inline, kernel
from botcade.core.types import Array

ROOT = 0
NOWHERE = ALL_SEATS = NOBODY = -1
MAX_BYTES = 1 << 30  # A tree this large stops growing, and the simulations go on.
MAX_DEPTH = 1024
WELL_KNOWN = 32  # visits, after which the means of a node's moves can be compared
EXPLORATION = 0.5  # UCT's constant, for values from 0 to 1

NODE = np.dtype(
    [
        ("key", np.int64),
        ("visits", np.int64),
        ("first_edge", np.int32),  # NOWHERE until it is expanded; each seat's lie together
        ("end_edge", np.int32),
        ("mover", np.int16),  # or ALL_SEATS
        ("winner", np.int16),  # once it is proved; or NOBODY
        ("proved", np.bool_),
    ],
    align=True,
)
EDGE = np.dtype(
    [
        ("estimate", np.float64),  # of the value to its seat
        ("total", np.float64),
        ("best", np.float64),
        ("visits", np.int64),
        ("doubt", np.float32),  # the share of the exploration bonus that it gets
        ("child", np.int32),  # NOWHERE if chance or another's move has a say in it
        ("move", np.int16),
        ("seat", np.int16),
        ("proved", np.bool_),
    ],
    align=True,
)
VISIT = np.dtype([("node", np.int32), ("edge", np.int32)])
SEAT = np.dtype(
    [
        ("earned", np.float64),  # in the episode, before the search
        ("rate", np.float64),  # the reward for each step that it can expect
        # In this simulation:
        ("gained", np.float64),
        ("value", np.float64),  # the same, discounted
        # Over the simulations so far:
        ("lowest", np.float64),
        ("highest", np.float64),
    ]
)
STATUS = np.dtype(
    [
        ("seed", np.uint64),
        ("ties", rng.GENERATOR),  # for the order in which moves are tried
        ("seat", np.int64),  # whose move is wanted
        ("steps_left", np.int64),  # until the episode is cut off
        ("nodes", np.int64),  # how many are in use
        ("edges", np.int64),
        # Whether there is no opponent and no simulation has drawn dice. Then any line that has
        # been found can be played, and only the best of them matters.
        ("certain", np.int64),
        ("visits", np.int64),  # how many of `path` are in use
    ]
)


class Style(NamedTuple):
    """How one kind of game is searched."""

    competitive: bool  # whether a seat's aim is its lead over the others, not its own reward
    discount: float  # for each step
    playout: int  # the most random steps after leaving the tree


class Tree(NamedTuple):
    status: Array  # one record
    seats: Array
    nodes: Array
    edges: Array
    exact: Array  # [node, seat]: the values of a node that is proved
    table: Array  # nodes by their keys; 0, the root, marks a free slot
    path: Array  # this simulation's visits, one for each seat that chose at each node


def new_tree(simulations: int, players: int, moves_at_once: int) -> Tree:
    """Memory is only claimed as the tree grows into it."""
    nodes = min(simulations + 1, MAX_BYTES // 4 // (NODE.itemsize + 8 * players + 16))
    edges = min(nodes * moves_at_once, 3 * MAX_BYTES // 4 // EDGE.itemsize)
    return Tree(
        np.zeros(1, STATUS),
        np.zeros(players, SEAT),
        np.empty(nodes, NODE),
        np.empty(edges, EDGE),
        np.empty((nodes, players)),
        np.zeros(2 << nodes.bit_length(), np.int32),
        np.empty(MAX_DEPTH * players, VISIT),
    )


@inline
def _add_node(tree: Tree, key: int) -> int:
    index = tree.status[0]["nodes"]
    tree.status[0]["nodes"] += 1
    node = tree.nodes[index]
    node["key"], node["visits"], node["first_edge"], node["proved"] = key, 0, NOWHERE, False
    return index


@kernel
def plant(
    tree: Tree, style: Style, seed: np.uint64, seat: int, returns: Array, steps: int,
    steps_left: int,
) -> None:  # fmt: skip
    """Begin a search for `seat`, in an episode that has given `returns` in `steps`."""
    status = tree.status[0]
    if status["nodes"]:
        for slot in range(len(tree.table)):
            tree.table[slot] = 0
    status["seed"], status["seat"], status["steps_left"] = seed, seat, steps_left
    status["ties"][0] = rng.derive(seed, -1)
    status["nodes"] = status["edges"] = status["visits"] = 0
    status["certain"] = not style.competitive
    for index, record in enumerate(tree.seats):
        record["earned"], record["rate"] = returns[index], returns[index] / max(steps, 1)
        record["gained"] = record["value"] = 0.0
        record["lowest"], record["highest"] = math.inf, -math.inf
    _add_node(tree, 0)


@kernel
def expand(tree: Tree, index: int, turn: int, alive: Array, mask: Array) -> bool:
    """Give a node an edge for each legal move, in random order. False if there is no room."""
    status, node, edges = tree.status[0], tree.nodes[index], tree.edges
    end, movers = status["edges"], 0
    if end + mask.shape[1] * (len(alive) if turn == ALL_SEATS else 1) > len(edges):
        return False
    for seat in range(len(alive)):
        if not alive[seat] or (turn != ALL_SEATS and turn != seat):
            continue
        first, movers, node["mover"] = end, movers + 1, seat
        for move in range(mask.shape[1]):
            if mask[seat, move]:
                edge, other = edges[end], edges[first + rng.below(status["ties"], end - first + 1)]
                edge["move"] = other["move"]
                other["move"] = move
                edge["estimate"], edge["total"], edge["best"] = math.inf, 0.0, -math.inf
                edge["visits"], edge["doubt"], edge["child"] = 0, 0.0, NOWHERE
                edge["seat"], edge["proved"] = seat, False
                end += 1
        if end == first:
            raise InputError(NO_MOVE)
    if movers != 1:
        node["mover"] = ALL_SEATS
    node["first_edge"], node["end_edge"], status["edges"] = status["edges"], end, end
    return True


@inline
def write_move(move: int, action: Array) -> None:
    """With several buttons, a move has a bit for each."""
    if len(action) == 1:
        action[0] = move
    else:
        for button in range(len(action)):
            action[button] = move >> button & 1


@kernel
def select(tree: Tree, index: int, actions: Array) -> int:
    """Write each mover's action at an expanded node. Returns its child, if that is certain."""
    status, node, edges = tree.status[0], tree.nodes[index], tree.edges
    urge = EXPLORATION * math.sqrt(math.log(node["visits"] + 1.0))
    at, chosen, together = node["first_edge"], NOWHERE, node["mover"] == ALL_SEATS
    skips_proved = index == ROOT or status["certain"] != 0
    while at < node["end_edge"]:
        seat, chosen, top = edges[at]["seat"], at, -math.inf
        bonus = urge * max(tree.seats[seat]["highest"] - tree.seats[seat]["lowest"], 1e-9)
        while at < node["end_edge"] and edges[at]["seat"] == seat:
            edge = edges[at]
            score = edge["estimate"] + bonus * edge["doubt"]
            if together:  # or else the seats would fall into step, and learn of each other's moves
                score += bonus * edge["doubt"] * rng.uniform(status["ties"])
            if score > top and not (skips_proved and edge["proved"]):
                chosen, top = at, score
            at += 1
        write_move(edges[chosen]["move"], actions[seat])
        visit = tree.path[status["visits"]]
        visit["node"], visit["edge"] = index, chosen
        status["visits"] += 1
    return NOWHERE if together else edges[chosen]["child"]


@kernel
def simulation_seed(tree: Tree) -> int:
    """Each move at the root meets the same luck on its nth try, so that they compare fairly."""
    status, tries = tree.status[0], 0
    for at in range(status["visits"]):
        edge = tree.edges[tree.path[at]["edge"]]
        if edge["seat"] == status["seat"]:
            tries = edge["visits"]
    return np.int64(rng.derive(status["seed"], tries) >> np.uint64(1))  # type: ignore[return-value]


@inline
def _winner(seats: Array) -> int:
    winner, top = NOBODY, -math.inf
    for index, seat in enumerate(seats):
        total = seat["earned"] + seat["gained"]
        if abs(total - top) <= 1e-9 * (1.0 + abs(total)):
            winner = NOBODY
        elif total > top:
            winner, top = index, total
    return winner


@inline
def _turn_into_leads(seats: Array) -> None:
    total = 0.0
    for seat in seats:
        total += seat["value"]
    for seat in seats:
        seat["value"] = (len(seats) * seat["value"] - total) / (len(seats) - 1)


@kernel
def arrive(
    tree: Tree, style: Style, parent: int, position: int, depth: int, by_chance: bool, over: bool
) -> int:
    """The node, old or new, for the position that the last moves led to; NOWHERE with no room."""
    status, table = tree.status[0], tree.table
    mixed = rng.derive(position, 2 * depth + over)
    for seat in tree.seats:  # A node's values include the rewards on the way to it.
        bits: Any = np.float64(seat["value"]).view(np.int64)
        mixed = rng.derive(mixed, bits)
    key = np.int64(mixed)
    slot = key & (len(table) - 1)
    while table[slot] and tree.nodes[table[slot]]["key"] != key:
        slot = (slot + 1) & (len(table) - 1)
    if not table[slot]:
        if status["nodes"] == len(tree.nodes):
            return NOWHERE
        table[slot] = _add_node(tree, key)  # type: ignore[arg-type]
        if over:
            node = tree.nodes[table[slot]]
            node["proved"], node["winner"] = True, NOBODY
            if style.competitive:
                node["winner"] = _winner(tree.seats)
                _turn_into_leads(tree.seats)
            for index, seat in enumerate(tree.seats):
                tree.exact[table[slot], index] = seat["value"]
    if not by_chance and tree.nodes[parent]["mover"] != ALL_SEATS:
        tree.edges[tree.path[status["visits"] - 1]["edge"]]["child"] = table[slot]
    return table[slot]


@inline
def result(tree: Tree, edge: Array) -> int:
    """Of an edge that is proved: 1 if its seat wins, -1 if another does, and otherwise 0."""
    winner = tree.nodes[edge["child"]]["winner"]
    return 0 if winner == NOBODY else 1 if winner == edge["seat"] else -1


@inline
def _try_to_prove(tree: Tree, index: int) -> None:
    """A node is proved when one of its moves wins, or when all of them are proved."""
    node, all_proved = tree.nodes[index], True
    chosen, top_result, top_value = NOWHERE, -2, 0.0
    for edge in tree.edges[node["first_edge"] : node["end_edge"]]:
        all_proved &= edge["proved"]
        if edge["proved"]:
            outcome, value = result(tree, edge), tree.exact[edge["child"], edge["seat"]]
            if outcome > top_result or (outcome == top_result and value > top_value):
                chosen, top_result, top_value = edge["child"], outcome, value
    if all_proved or top_result == 1:
        node["proved"], node["winner"] = True, tree.nodes[chosen]["winner"]
        for seat in range(len(tree.seats)):
            tree.exact[index, seat] = tree.exact[chosen, seat]


@inline
def _without_exploring(tree: Tree, index: int, tried: Array, value: float) -> float:
    """What a node passes up: if a move that is better known looks better, that one's value."""
    node, best = tree.nodes[index], tried["estimate"]
    if node["visits"] >= WELL_KNOWN:
        for edge in tree.edges[node["first_edge"] : node["end_edge"]]:
            if edge["doubt"] <= tried["doubt"] and edge["visits"] and edge["estimate"] > best:
                best = value = edge["estimate"]
    return value


@kernel
def back_up(tree: Tree, style: Style, leaf: int, by_chance: bool) -> None:
    """Add a simulation that left the tree at `leaf` to its path, and clear up for the next."""
    status, seats = tree.status[0], tree.seats
    status["certain"] &= not by_chance
    if leaf != NOWHERE and tree.nodes[leaf]["proved"]:
        for index, seat in enumerate(seats):
            seat["value"] = tree.exact[leaf, index]
    elif style.competitive:
        _turn_into_leads(seats)
    for seat in seats:
        seat["lowest"] = min(seat["lowest"], seat["value"])
        seat["highest"] = max(seat["highest"], seat["value"])
    if leaf != NOWHERE:
        tree.nodes[leaf]["visits"] += 1
    for at in range(status["visits"] - 1, -1, -1):
        index, edge = tree.path[at]["node"], tree.edges[tree.path[at]["edge"]]
        if at == 0 or tree.path[at - 1]["node"] != index:
            tree.nodes[index]["visits"] += 1
        value = seats[edge["seat"]]["value"]
        edge["visits"] += 1
        edge["total"] += value
        edge["best"] = max(edge["best"], value)
        if edge["child"] != NOWHERE and tree.nodes[edge["child"]]["proved"]:
            edge["proved"], edge["doubt"] = True, 0.0
            edge["estimate"] = -math.inf if result(tree, edge) < 0 else value
            _try_to_prove(tree, index)
        else:
            mean = edge["total"] / edge["visits"]
            edge["estimate"] = 0.5 * (mean + edge["best"]) if status["certain"] else mean
            edge["doubt"] = 1.0 / math.sqrt(edge["visits"])
        if len(seats) == 1 and not status["certain"]:
            seats[0]["value"] = _without_exploring(tree, index, edge, value)
    status["visits"] = 0
    for seat in seats:
        seat["gained"] = seat["value"] = 0.0


@inline
def _mixed_move(tree: Tree) -> int:
    """Where all move at once, a move is drawn from those that may be the best, by its visits."""
    status, root, top = tree.status[0], tree.nodes[ROOT], -math.inf
    seat, edges = tree.seats[status["seat"]], tree.edges[root["first_edge"] : root["end_edge"]]
    error, weights, move = 0.5 * (seat["highest"] - seat["lowest"]), 0, NOWHERE
    for edge in edges:
        if edge["seat"] == status["seat"] and edge["visits"]:
            top = max(top, edge["estimate"] - error * edge["doubt"])
    for edge in edges:
        tried = edge["seat"] == status["seat"] and edge["visits"]
        if tried and edge["estimate"] + error * edge["doubt"] >= top:
            weights += edge["visits"]
            if rng.below(status["ties"], weights) < edge["visits"]:
                move = edge["move"]
    return move


@inline
def _merit(tree: Tree, edge: Array, certain: bool, most_visits: int) -> tuple[int, Any, Any]:
    """What moves at the root are sorted by."""
    mean = edge["total"] / max(edge["visits"], 1)
    if not edge["proved"]:
        trusted = 2 * edge["visits"] >= most_visits  # A mean of fewer simulations may be luck.
        return 0, edge["best"] if certain else mean if trusted else -math.inf, mean
    # Of moves that all draw or all lose, the best is where the others most often went wrong.
    outcome = result(tree, edge)
    return outcome, mean if outcome < 0 else tree.exact[edge["child"], edge["seat"]], mean


@kernel
def decide(tree: Tree, action: Array) -> None:
    """Write the move that the search so far favours."""
    root = tree.nodes[ROOT]
    if root["mover"] == ALL_SEATS:
        write_move(_mixed_move(tree), action)
        return
    certain = tree.status[0]["certain"] != 0
    edges = tree.edges[root["first_edge"] : root["end_edge"]]
    most = 1
    for edge in edges:
        most = max(most, edge["visits"] * (not edge["proved"]))
    move, top = edges[0]["move"], _merit(tree, edges[0], certain, most)
    for edge in edges:
        merit = _merit(tree, edge, certain, most)
        if merit > top:
            move, top = edge["move"], merit
    write_move(move, action)
