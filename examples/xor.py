"""XOR, as a neat-python program is usually written: botcade run examples/xor.py"""

from pathlib import Path

import neat

CASES = [(0.0, 0.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0)]
ANSWERS = [(0.0,), (1.0,), (1.0,), (0.0,)]


def eval_genomes(genomes, config):
    for _, genome in genomes:
        genome.fitness = 4.0
        net = neat.nn.FeedForwardNetwork.create(genome, config)
        for case, answer in zip(CASES, ANSWERS, strict=False):
            output = net.activate(case)
            genome.fitness -= (output[0] - answer[0]) ** 2


if __name__ == "__main__":
    config = neat.Config(
        neat.DefaultGenome,
        neat.DefaultReproduction,
        neat.DefaultSpeciesSet,
        neat.DefaultStagnation,
        Path(__file__).with_name("xor.cfg"),
    )
    population = neat.Population(config)
    population.add_reporter(neat.StdOutReporter(True))
    population.add_reporter(neat.StatisticsReporter())
    winner = population.run(eval_genomes, 300)

    print(f"\nBest genome:\n{winner}")
    net = neat.nn.FeedForwardNetwork.create(winner, config)
    for case in CASES:
        print(case, "->", net.activate(case))
