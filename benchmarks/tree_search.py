"""The `search` bot beside OpenSpiel 2.0's C++ MCTS, and on 2048. One core; needs `open_spiel`."""

import time
from pathlib import Path

import numpy as np
import pyspiel

import botcade
from botcade.core.bot import PUPPET
from botcade.core.matches import facing

from harness import best_seconds, figure, main

EXAMPLES = Path(botcade.__file__).parent / "examples"
GAMES, SIMULATIONS = 200, 500


def connect_four():
    return botcade.make_game(EXAMPLES / "connect_four/connect_four.py")


def peer_bot(simulations, seed):
    """UCT with one random playout and proofs, as ours is."""
    game, playout = pyspiel.load_game("connect_four"), pyspiel.RandomRolloutEvaluator(1, seed)
    return game, pyspiel.MCTSBot(game, playout, 2**0.5, simulations, 1000, True, seed, False)


def speed():
    """Simulations a second from the empty board, with the rules in the example's plain file."""
    game = connect_four()
    for count in (1000, 10_000, 100_000):
        (their_game, peer), bot = peer_bot(count, 0), game.search_bot(count)
        start = their_game.new_initial_state()
        theirs = count / best_seconds(lambda: peer.step(start))  # noqa: B023
        ours = count / best_seconds(lambda: game.start(bot, [0]).advance())  # noqa: B023
        note = f"{ours:,.0f} against {theirs:,.0f} a second"
        figure(f"Connect Four, {count:,} simulations", ours / theirs, "x", at_least=4, note=note)


def duel(nodes, games):
    """Our results, and the CPU seconds of our moves and of theirs."""
    game, results, seconds = connect_four(), [], [0.0, 0.0]
    bot = game.search_bot(nodes)
    game.start(facing(game, bot, PUPPET, 0), [0]).advance()  # compiles
    for number in range(games):
        (their_game, peer), seat = peer_bot(SIMULATIONS, number), number % 2
        batch = game.start(facing(game, bot, PUPPET, seat), [number])
        state, actions = their_game.new_initial_state(), batch.episodes.actions[0, :, 0]
        while not batch.over:
            mover, start = state.current_player(), time.process_time()
            if mover != seat:
                actions[mover] = peer.step(state)
            batch.advance()
            seconds[mover != seat] += time.process_time() - start
            state.apply_action(int(actions[mover]))
        assert state.returns() == batch.episodes.returns[0].tolist()
        results.append(state.returns()[seat])
    return np.array(results), seconds


def strength():
    """Games of Connect Four, seats alternating, against its 500 simulations a move."""
    nodes = SIMULATIONS
    for name, target in (("equal simulations", 50), ("equal time", 65)):
        results, (ours, theirs) = duel(nodes, GAMES)
        won, lost = (results > 0).sum(), (results < 0).sum()
        note = f"{won}-{lost} of {GAMES}; {nodes:,} nodes; {ours:.1f} s against {theirs:.1f} s"
        figure(f"{name}: won of those decided", 100 * won / (won + lost), "%", target, note=note)
        nodes = int(nodes * theirs / ours)


def game_2048():
    """The example with the default nodes, over 20 games."""
    path = EXAMPLES / "game2048/game2048.py"
    result = botcade.evaluate(path, "search", episodes=20, workers=1)
    note = "95% interval {:,.0f} to {:,.0f}".format(*result.intervals["score"])
    figure("2048, mean score", result.metrics["score"], at_least=37_000, note=note)
    figure("2048, time for a game", result.seconds / result.episodes, "s", at_most=5)


if __name__ == "__main__":
    main(speed, strength, game_2048)
