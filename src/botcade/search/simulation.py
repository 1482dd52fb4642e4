"""A tree search's simulations: down the tree, on at random, and back up.

This is the only part that calls the game. For a game that is not compiled it runs as Python,
around the same compiled tree.
"""

from typing import Any, NamedTuple

from botcade.core import rng
from botcade.core.episodes import NO_MOVE, checked_turn
from botcade.core.errors import InputError
from botcade.core.game import Game
from botcade.core.jit import inline, kernel, template
from botcade.core.types import Array, Kernel
from botcade.search import copies, tree
from botcade.search.copies import Copy
from botcade.search.tree import ALL_SEATS, MAX_DEPTH, NOWHERE, ROOT, Style, Tree, write_move


class Table(NamedTuple):
    """The arrays that a game's kernels fill and read. The first axis is the seat."""

    alive_at_root: Array
    alive: Array
    mask: Array
    actions: Array
    rewards: Array
    generator: Array  # of the playouts' moves
    deck: Array  # all the moves, in any order


def _deal(deck: Array, left: int, generator: Array) -> int:
    """One of the first `left` moves, which is put behind the others."""
    at = rng.below(generator, left)
    deck[at], deck[left - 1] = deck[left - 1], deck[at]
    return deck[left - 1]


@template(inline)
def _random_mover(whose_turn: Kernel, allows: Kernel | None, deal: Kernel) -> Kernel:
    singly = allows is not None

    def move_at_random(rules: Any, scratch: Any, state: Array, table: Table) -> None:
        """Asking after one move at a time is far cheaper than a whole mask, on a large board."""
        turn, deck = whose_turn(rules, scratch, state, table), table.deck
        for seat in range(max(turn, 0), len(table.alive) if turn == ALL_SEATS else turn + 1):
            if not table.alive[seat]:
                continue
            for left in range(len(deck), 0, -1):
                move = deal(deck, left, table.generator)
                if allows(rules, state, seat, move) if singly else table.mask[seat, move]:  # type: ignore[misc]
                    break
            else:
                raise InputError(NO_MOVE)
            write_move(move, table.actions[seat])

    return move_at_random


def _begin(table: Table, seed: int) -> None:
    table.generator[0] = seed
    for move in range(len(table.deck)):
        table.deck[move] = move


def _collect(rewards: Array, weight: float, seats: Array) -> None:
    for seat in range(len(rewards)):
        seats[seat]["gained"] += rewards[seat]
        seats[seat]["value"] += weight * rewards[seat]


def _expect_the_usual(steps: float, alive: Array, seats: Array) -> None:
    """Play that is cut short is taken to go on as it has in the episode so far."""
    for seat in range(len(alive)):
        seats[seat]["value"] += steps * alive[seat] * seats[seat]["rate"]


@template(inline)
def _referee(turn: Kernel | None, legal: Kernel | None) -> Kernel:
    by_turns, masked = turn is not None, legal is not None

    def whose_turn(rules: Any, scratch: Any, state: Array, table: Table) -> int:
        """Also brings the mask up to date."""
        seat = ALL_SEATS
        if by_turns:
            seat = checked_turn(turn(rules, state), len(table.alive))  # type: ignore[misc]
        if masked:
            legal(rules, state, scratch, table.mask)  # type: ignore[misc]
        return seat

    return whose_turn


def _simulator(
    step: Kernel,
    whose_turn: Kernel,
    restore: Kernel,
    rolls: Kernel,
    key: Kernel,
    move_at_random: Kernel,
    begin: Kernel,
    collect: Kernel,
    expect_the_usual: Kernel,
) -> Kernel:
    def simulate(
        rules: Any, scratch: Any, copy: Copy, table: Table, stats: Tree, style: Style, count: int
    ) -> bool:
        """Run `count` more simulations. Returns whether the move is settled, so more are no use."""
        state, nodes, seats = copy.state, stats.nodes, stats.seats
        alive, actions, rewards, mask = table.alive, table.actions, table.rewards, table.mask
        steps_left = stats.status[0]["steps_left"]
        for _ in range(count):
            for seat in range(len(alive)):
                alive[seat] = table.alive_at_root[seat]
            if nodes[ROOT]["first_edge"] == NOWHERE:
                restore(copy, 0)
                tree.expand(stats, ROOT, whose_turn(rules, scratch, state, table), alive, mask)
            if nodes[ROOT]["proved"] or nodes[ROOT]["end_edge"] == 1:
                return True
            child = tree.select(stats, ROOT, actions)
            seed = tree.simulation_seed(stats)
            restore(copy, seed)
            begin(table, seed)
            first_rolls = rolls(copy)

            node, depth, weight = ROOT, 0, 1.0
            while True:
                before = rolls(copy)
                over = step(rules, state, scratch, actions, rewards, alive)
                collect(rewards, weight, seats)
                depth, weight = depth + 1, weight * style.discount
                over = bool(over or depth == steps_left)
                if child == NOWHERE:
                    by_chance = rolls(copy) != before
                    child = tree.arrive(stats, style, node, key(copy), depth, by_chance, over)
                node = child
                if node == NOWHERE or depth == MAX_DEPTH:
                    break
                if nodes[node]["proved"] or nodes[node]["visits"] == 0:
                    break
                if nodes[node]["first_edge"] == NOWHERE:
                    turn = whose_turn(rules, scratch, state, table)
                    if not tree.expand(stats, node, turn, alive, mask):
                        break
                child = tree.select(stats, node, actions)

            if node == NOWHERE or not nodes[node]["proved"]:
                last = min(steps_left, depth + style.playout)
                while not over and depth < last:
                    move_at_random(rules, scratch, state, table)
                    over = step(rules, state, scratch, actions, rewards, alive)
                    collect(rewards, weight, seats)
                    depth, weight = depth + 1, weight * style.discount
                if not (over or style.competitive):
                    to_come = min(steps_left - depth, 1.0 / (1.0 - style.discount))
                    expect_the_usual(weight * to_come, alive, seats)
            tree.back_up(stats, style, node, rolls(copy) != first_rolls)
        return False

    return simulate


_PARTS: tuple[Kernel, ...] = _deal, _begin, _collect, _expect_the_usual
_INLINED, _COMPILED = tuple(map(inline, _PARTS)), tuple(map(kernel, _PARTS))
_compiled_simulator = template(kernel)(_simulator)


def simulator(game: Game) -> Kernel:
    """`simulate(rules, scratch, copy, table, tree, style, count)` for a game."""
    deal, *parts = _INLINED if game.compiled else _COMPILED
    whose_turn = _referee(game.turn, game.legal)
    in_playouts = _referee(game.turn, None) if game.allows else whose_turn
    move_at_random = _random_mover(in_playouts, game.allows, deal)
    if game.compiled:
        return _compiled_simulator(game.step, whose_turn, *copies.WORDS, move_at_random, *parts)
    return _simulator(game.step, whose_turn, *copies.OBJECTS, move_at_random, *parts)
