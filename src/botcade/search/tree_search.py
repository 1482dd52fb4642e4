"""The `search` bot: Monte Carlo tree search, for any game with discrete moves."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.bot import Bot, Situation, keep_action
from botcade.core.errors import InputError, whole_number
from botcade.core.game import Game
from botcade.core.jit import kernel
from botcade.core.types import Array
from botcade.search import tree
from botcade.search.copies import new_copy
from botcade.search.simulation import Table, simulator
from botcade.search.tree import Style

MAX_NODES = 10**9
MAX_BUTTONS = 8  # each combination is a move
MAX_PLAYERS = 16
STRETCH = 5000  # simulations, after which Python, and so Ctrl-C, gets a look in
# For each move, unless the user says otherwise: in a contest by turns, and in any other game, which
# tends to have many more moves. Plain Python gets the second of each pair.
NODES_BY_TURNS, NODES_OTHERWISE = (10_000, 500), (400, 100)

TO_THE_END = Style(competitive=True, discount=0.9999, playout=1000)
AT_ONCE = Style(competitive=True, discount=0.99, playout=200)
LONGEST_PLAYOUT = 500  # with no opponent
CHANGES_AHEAD, CHANGES_TO_BE_SURE = 10, 30
CHANGES, LAST_REWARD = range(2)  # the places in the bot's memory


def style_for(game: Game, competitive: bool, steps: int, changes: float) -> Style:
    """For an episode in whose `steps` so far the reward has changed so many times.

    Far ahead, random play's rewards are mostly noise. So once a game with no opponent has shown
    that it is long and pays often, only its next few rewards are looked at.
    """
    if competitive:
        return TO_THE_END if game.turn else AT_ONCE
    if not changes:
        return TO_THE_END._replace(competitive=False, playout=LONGEST_PLAYOUT)
    horizon = CHANGES_AHEAD * steps / changes * (1 + (CHANGES_TO_BE_SURE / changes) ** 2)
    return Style(
        False, float(min(1 - 1 / horizon, TO_THE_END.discount)), min(int(horizon), LONGEST_PLAYOUT)
    )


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


class Position(NamedTuple):
    """A moment of an episode."""

    state: Array
    steps: int
    returns: Array  # [seat]
    alive: Array


class TreeSearch:
    """Searches one position after another of one game, in the same memory."""

    def __init__(self, game: Game, nodes: int) -> None:
        players, moves = game.players, move_count(game)
        self.game, self.nodes = game, nodes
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
            np.arange(moves),
        )

    def best_action(self, position: Position, seat: int, style: Style, seed: int) -> Array:
        state, steps, returns, alive = position
        game, copy, action = self.game, self._copy, np.zeros(self.game.actions.width)
        if not (game.compiled or hasattr(state[0], "clone")):
            raise InputError(f"{game.name} cannot be searched, as its state cannot be copied")
        copy.original[:], self._table.alive_at_root[:] = state, alive
        # An episode that is past the game's limit has been given a longer one.
        steps_left = game.max_steps - steps if steps < game.max_steps else 2**62
        tree.plant(self.tree, style, np.uint64(seed), seat, returns, steps, steps_left)
        arguments = game.rules, self._scratch, copy, self._table, self.tree, style
        try:
            for done in range(0, self.nodes, STRETCH):
                if self._simulate(*arguments, min(STRETCH, self.nodes - done)):
                    break
        except Exception as error:
            explained = game.explain(error, copy.state[None])
            raise explained from (error.__cause__ if explained is error else None)
        tree.decide(self.tree, action)
        return action


@kernel
def _next_seed(generator: Array) -> np.uint64:
    return rng.bits(generator)


@dataclass(frozen=True)
class _Plan:
    nodes: int
    competitive: bool

    def __call__(self, batch: Situation) -> int:
        game, run, rewards = batch.game, batch.episodes, batch.episodes.rewards
        run.memory[..., CHANGES] += rewards != run.memory[..., LAST_REWARD]
        run.memory[..., LAST_REWARD] = rewards
        if due := np.argwhere(batch.planned_seats & batch.acting()).tolist():
            search = TreeSearch(game, self.nodes)
        for at, seat in due:
            position = Position(run.states[at], int(run.steps[at]), run.returns[at], run.alive[at])
            style = style_for(game, self.competitive, position.steps, run.memory[at, seat, CHANGES])
            seed = int(_next_seed(run.generators[at, seat]))
            run.actions[at, seat] = search.best_action(position, seat, style, seed)
        return 1


def usual_nodes(game: Game, competitive: bool) -> int:
    return (NODES_BY_TURNS if competitive and game.turn else NODES_OTHERWISE)[not game.compiled]


def search_bot(game: Game, competitive: bool, nodes: int | None = None) -> Bot:
    """It runs up to `nodes` simulations for each move, and each adds a node to its tree."""
    if reason := why_unsearchable(game):
        raise InputError(f"{game.name} has no search bot, as {reason}")
    nodes = usual_nodes(game, competitive) if nodes is None else nodes
    plan = _Plan(whole_number("nodes", nodes, 1, MAX_NODES), competitive)
    return Bot(keep_action, 0, memory_size=2, plan=plan)
