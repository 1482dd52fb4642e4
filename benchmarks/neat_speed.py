"""neat-python's interface beside neat-python 2.0.0, on one core."""

import contextlib
import io
import os
import random
import runpy
import sys
import tempfile
import time
import timeit
from pathlib import Path

import neat as peer
import numpy as np

from botcade import neat as ours
from botcade.neat.sections import OUR_KEYS

from harness import figure, in_new_process, main, outside_data

EXAMPLES = Path(__file__).parents[1] / "examples"
CASES = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
ANSWERS = np.array([0.0, 1.0, 1.0, 0.0])
# Population -> (generations, seeds). Genomes and species grow, so both sides run as long.
XOR_RUNS = {150: (60, 4), 1000: (30, 2), 10_000: (12, 1)}


def config_as(neat, config):
    """One of our configs as either library reads it, less the keys that only we have."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "config")
        config.save(path)
        lines = [line for line in path.read_text().splitlines() if not line.startswith(OUR_KEYS)]
        path.write_text("\n".join(lines))
        parts = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet
        return neat.Config(*parts, neat.DefaultStagnation, path)


def config_for(neat, path=EXAMPLES / "xor.cfg", **keys):
    return config_as(neat, ours.Config(path, no_fitness_termination=True, **keys))


def usual_fitness(neat):
    """The example's own function, with `neat` standing for either library."""
    function = runpy.run_path(str(EXAMPLES / "xor.py"))["eval_genomes"]
    function.__globals__["neat"] = neat
    return function


def batched_fitness(networks):
    errors = networks.activate(CASES)[:, :, 0] - ANSWERS
    return 4 - np.einsum("ij,ij->i", errors, errors)


def generation_seconds(neat, size, run, reporters=False):
    (generations, seeds), total = XOR_RUNS[size], 0
    for seed in range(seeds):
        population = neat.Population(config_for(neat, pop_size=size), seed=seed)
        for reporter in (neat.StdOutReporter(True), neat.StatisticsReporter()) * reporters:
            population.add_reporter(reporter)
        with contextlib.redirect_stdout(io.StringIO()):
            start = time.perf_counter()
            run(population, generations)
            total += time.perf_counter() - start
    return total / generations / seeds


def xor():
    """A whole generation: batched with no reporters on either side, the usual program with two."""
    theirs, mine = usual_fitness(peer), usual_fitness(ours)
    ours.Population(config_for(ours)).run(mine, 2)
    ours.Population(config_for(ours)).run_batched(batched_fitness, 2)
    for size in XOR_RUNS:
        for name, reporters, target, run in (
            (
                "batched",
                False,
                40 if size == 150 else 75,
                lambda p, n: p.run_batched(batched_fitness, n),
            ),
            ("the usual program", True, 10, lambda p, n: p.run(mine, n)),
        ):
            slow = generation_seconds(peer, size, lambda p, n: p.run(theirs, n), reporters)
            fast = generation_seconds(ours, size, run, reporters)
            note = f"{fast * 1e3:.3g} ms against {slow * 1e3:.3g} ms"
            figure(f"{name}, population {size:,}", slow / fast, "x", at_least=target, note=note)


def activate():
    """One call, with a list of floats."""
    for shape, target in (((3, 0, 1), 2), ((20, 10, 4), 10)):
        sizes = dict(zip(("num_inputs", "num_hidden", "num_outputs"), shape, strict=True))
        inputs, seconds = [random.random() for _ in range(shape[0])], []
        for neat in (ours, peer):
            config = config_for(neat, initial_connection="full_nodirect", pop_size=4, **sizes)
            genome = next(iter(neat.Population(config).population.values()))
            names = {"net": neat.nn.FeedForwardNetwork.create(genome, config), "inputs": inputs}
            seconds.append(
                min(timeit.repeat("net.activate(inputs)", number=4000, globals=names)) / 4000
            )
        note = f"{seconds[0] * 1e6:.2f} us against {seconds[1] * 1e6:.2f} us"
        name = f"{'-'.join(str(size) for size in shape if size)}, {genome.size()[1]} connections"
        figure(name, seconds[1] / seconds[0], "x", at_least=target, note=note)


def wide_generations(neat, path):
    """Print the mean seconds of a generation in which each network is made and activated once."""
    inputs = [random.random() for _ in range(1120)]

    def fitness(genomes, config):
        for _, genome in genomes:
            genome.fitness = neat.nn.RecurrentNetwork.create(genome, config).activate(inputs)[0]

    population = neat.Population(config_for(neat, path), seed=0)
    population.run(fitness, 1)
    start = time.perf_counter()
    population.run(fitness, 3)
    print((time.perf_counter() - start) / 3)


def wide():
    """A public config with 1,120 inputs, 12 outputs and 100 recurrent genomes; a process each."""
    if folder := outside_data("neat-configs"):
        path = folder / "KritikPant__Sonic-NEAT.cfg"
        runs = [
            in_new_process(__file__, WIDE=side, WIDE_CONFIG=str(path)) for side in ("ours", "peer")
        ]
        (fast, small), (slow, large) = ((float(output), memory) for _, memory, output in runs)
        figure(
            "a generation", slow / fast, "x", at_least=30, note=f"{fast:.3g} s against {slow:.3g} s"
        )
        note = f"{small:.0f} MB against {large:.0f} MB"
        figure("peak memory, as a share of the peer's", small / large, "x", at_most=1, note=note)


if __name__ == "__main__":
    if "WIDE" in os.environ:
        wide_generations(globals()[os.environ["WIDE"]], os.environ["WIDE_CONFIG"])
        sys.exit()
    main(xor, activate, wide)
