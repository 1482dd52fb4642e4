"""How many evaluations NEAT needs, beside neat-python 2.0.0 and the 2002 paper. Nothing is timed.

An evaluation is one genome scored once, elites included, and a generation counts whole.
"""

import itertools
import math
import statistics
from pathlib import Path

import neat as peer
import numpy as np
from scipy import stats

import botcade
from botcade import neat as ours
from botcade.core.bot import Interface
from botcade.neat.brain import bot_of

from harness import figure, main
from neat_speed import ANSWERS, CASES, batched_fitness, config_as, config_for

POLES = Path(__file__).parents[1] / "examples/poles.py"
SHARES = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
# Gruau's ranges, either side of 0: m, m/s, radians and radians a second.
START_RANGES = {"x": 2.16, "speed": 1.35, "long": math.radians(3.6), "long_spin": math.radians(8.6)}


class Solved(Exception):
    pass


def evaluations(neat, config, seed, score, limit):
    """Evaluations until `score(networks)` raises Solved; None if `limit` pass first."""
    population, count = neat.Population(config, seed=seed), 0

    def counted(networks):
        nonlocal count
        count += len(networks)
        return score(networks)

    def for_peer(genomes, _):
        # The peer evolves, and our simulator scores: the two libraries' networks are equal.
        twins = [ours.DefaultGenome(key) for key, _ in genomes]
        for twin, (_, genome) in zip(twins, genomes, strict=True):
            twin.nodes, twin.connections = genome.nodes, genome.connections
        fitness = counted(ours.nn.NetworkBatch.create(twins, config.as_ours))
        for (_, genome), value in zip(genomes, fitness.tolist(), strict=True):
            genome.fitness = value

    try:
        if neat is ours:
            population.run_batched(counted, limit // config.pop_size)
        else:
            population.run(for_peer, limit // config.pop_size)
    except Solved:
        return count
    except RuntimeError as error:  # the peer gives up when it has too many species
        print(f"seed {seed}: {str(error)[:60]}")
    return None


def same_config():
    """The usual XOR config and threshold of 3.9, 100 seeds, at most 300 generations."""

    def score(networks):
        fitness = batched_fitness(networks)
        if fitness.max() >= 3.9:
            raise Solved
        return fitness

    counts = {}
    for neat in (ours, peer):
        config = config_for(neat)
        config.as_ours = config_for(ours)
        runs = (evaluations(neat, config, seed, score, 45_000) for seed in range(100))
        counts[neat] = [count for count in runs if count]
        note = f"in a mean of {statistics.mean(counts[neat]):,.0f} evaluations"
        figure(f"seeds solved by {neat.__name__}", len(counts[neat]), "of 100", note=note)
    solved = [[len(runs), 100 - len(runs)] for runs in counts.values()]
    slower = stats.mannwhitneyu(*counts.values(), alternative="greater").pvalue
    figure(
        "p that we solve it less often", stats.fisher_exact(solved, "less").pvalue, at_least=0.05
    )
    figure("p that we need more evaluations", slower, at_least=0.05)


def xor_task():
    def score(networks):
        errors = networks.activate(CASES)[:, :, 0] - ANSWERS
        if (abs(errors) < 0.5).all(axis=1).any():
            raise Solved
        return 4 - (errors**2).sum(axis=1)

    return {"num_inputs": 2}, score


def pole_task(velocities):
    game = botcade.make_game(POLES, damping=not velocities)
    sight = "default" if velocities else "positions"
    interface = Interface(sight, tuple(game.observations[sight].features), game.actions)
    starts = np.array(list(itertools.product(2 * SHARES - 1, repeat=4)))

    failed = set()

    def lasts(bot, brain, steps, count=1):
        batch = game.start(bot, [0] * count, [brain] * count)
        for column, (name, reach) in enumerate(START_RANGES.items() if count > 1 else ()):
            batch.episodes.states[name][:, 0] = starts[:, column] * reach
        batch.advance(steps)
        return np.count_nonzero(~batch.episodes.done)

    def score(networks):
        bot = bot_of(networks.compiled, interface, centre=0.5)
        batch = game.start(bot, [0] * bot.brains, np.arange(bot.brains))
        batch.advance(100_000 if velocities else 1000)
        fitness = batch.episodes.returns[:, 0]
        best = int(fitness.argmax())
        if not batch.episodes.done[best] and fitness[best] not in failed:
            if velocities or (lasts(bot, best, 100_000) and lasts(bot, best, 1000, 625) >= 200):
                raise Solved
            failed.add(fitness[best])  # so that an elite does not take the same tests again
        return fitness

    return {"num_inputs": len(interface.features), "feed_forward": velocities}, score


def paper():
    """`Config(num_inputs, num_outputs, feed_forward)` and nothing else; the peer gets the same keys
    where it has them. A run that fails counts all its evaluations."""
    for name, (keys, score), published, seeds in (
        ("XOR", xor_task(), 4755, (100, 30)),
        ("double pole, with velocities", pole_task(True), 3600, (100, 20)),
        ("double pole, without", pole_task(False), 33_184, (30, 6)),
    ):
        mine, limit = ours.Config(num_outputs=1, no_fitness_termination=True, **keys), 6 * published
        for neat, count in zip((ours, peer), seeds, strict=True):
            config = mine if neat is ours else config_as(peer, mine)
            config.as_ours = mine
            runs = [evaluations(neat, config, seed, score, limit) for seed in range(count)]
            solved = [run for run in runs if run]
            mean = (sum(solved) + limit * (count - len(solved))) / max(1, len(solved))
            note = f"{len(solved)} of {count} solved; the paper has {published:,}"
            target = published // 2 if neat is ours else None
            figure(f"{name}, {neat.__name__}", mean, "evals", at_most=target, note=note)


if __name__ == "__main__":
    main(same_config, paper)
