"""The `search` bot: Monte Carlo tree search, for any game with discrete moves."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.bot import Bot, Situation, keep_action
from botcade.core.errors import InputError, whole_number
from botcade.core.game import Game
from botcade.core.types import Array
from botcade.search import tree
from botcade.search.copies import new_copy
from botcade.search.simulation import Table, simulator
from botcade.search.tree import Style

MAX_NODES = 10**9
MAX_BUTTONS = 8  # each combination is a move
MAX_PLAYERS = 16
STRETCH = 5000  # simulations, after which Python, and so Ctrl-C, gets a look in
UNCOMPILED_SHARE = 0.05  # of the usual nodes, for a game in plain Python


class Kind(NamedTuple):
    nodes: int  # for each move, unless the user says otherwise
    style: Style


ALONE = Kind(400, Style(False, exploration=0.5, discount=0.99, longest=200, changes=16))
BY_TURNS = Kind(10_000, Style(True, exploration=1.0, discount=0.9999, longest=1000, changes=1000))
AT_ONCE = Kind(400, Style(True, exploration=1.0, discount=0.99, longest=200, changes=16))


def move_count(game: Game) -> int:
    names = len(game.actions.names)
    return names if game.actions.kind == "choice" else 2**names


def why_unsearchable(game: Game) -> str | None:
    if game.actions.kind == "continuous":
        return "its actions are continuous"
    if game.actions.kind == "buttons" and game.actions.width > MAX_BUTTONS:
        return f"it has more than {MAX_BUTTONS} buttons"
    if game.players > MAX_PLAYERS:
        return f"it has more than {MAX_PLAYERS} players"
    return None


def kind_of(game: Game, competitive: bool) -> Kind:
    return ALONE if not competitive else BY_TURNS if game.turn else AT_ONCE


class TreeSearch:
    """Searches one position after another of one game, in the same memory."""

    def __init__(self, game: Game, nodes: int, style: Style) -> None:
        players, moves = game.players, move_count(game)
        self.game, self.nodes, self.style = game, nodes, style
        self.tree = tree.new_tree(nodes, players, moves * (1 if game.turn else players))
        self._simulate, self._scratch = simulator(game), game.new_scratch()
        self._copy = new_copy(game)
        self._table = Table(
            np.ones(players, bool),
            np.ones(players, bool),
            np.ones((players, moves), bool),
            np.zeros((players, game.actions.width)),
            np.zeros(players),
            np.zeros(1, np.uint64),
        )

    def best_action(
        self, state: Array, seat: int, seed: int, steps: int, returns: Array, alive: Array
    ) -> Array:
        """For `seat`, in an episode that has come to `state` with these `returns` in `steps`."""
        game, copy, action = self.game, self._copy, np.zeros(self.game.actions.width)
        if not (game.compiled or hasattr(state[0], "clone")):
            raise InputError(f"{game.name} cannot be searched, as its state cannot be copied")
        copy.original[:], self._table.alive_at_root[:] = state, alive
        # An episode that is past the game's limit has been given a longer one.
        steps_left = game.max_steps - steps if steps < game.max_steps else 2**62
        tree.plant(self.tree, np.uint64(seed), seat, returns, steps, steps_left)
        arguments = game.rules, self._scratch, copy, self._table, self.tree, self.style
        try:
            for done in range(0, self.nodes, STRETCH):
                if self._simulate(*arguments, min(STRETCH, self.nodes - done)):
                    break
        except Exception as error:
            explained = game.explain(error, copy.state[None])
            raise explained from (error.__cause__ if explained is error else None)
        tree.decide(self.tree, self.style, action)
        return action


@dataclass(frozen=True)
class _Plan:
    nodes: int
    style: Style

    def __call__(self, batch: Situation) -> int:
        run, due = batch.episodes, np.argwhere(batch.planned_seats & batch.acting()).tolist()
        if due:
            search = TreeSearch(batch.game, self.nodes, self.style)
        for at, seat in due:
            with np.errstate(over="ignore"):
                seed = int(rng.bits(run.generators[at, seat]))
            run.actions[at, seat] = search.best_action(
                run.states[at], seat, seed, run.steps[at], run.returns[at], run.alive[at]
            )
        return 1


def search_bot(game: Game, competitive: bool, nodes: int | None = None) -> Bot:
    """It runs up to `nodes` simulations for each move, and each adds a node to its tree."""
    if reason := why_unsearchable(game):
        raise InputError(f"{game.name} has no search bot, as {reason}")
    kind = kind_of(game, competitive)
    if nodes is None:
        nodes = kind.nodes if game.compiled else max(100, int(UNCOMPILED_SHARE * kind.nodes))
    return Bot(keep_action, 0, plan=_Plan(whole_number("nodes", nodes, 1, MAX_NODES), kind.style))
