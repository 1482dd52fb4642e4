"""Evolving a Flappy player, beside neat-python 2.0.0 with pygame masks."""

import random
import statistics
import tempfile
from functools import partial
from pathlib import Path

import neat as peer
import numpy as np

import botcade
from botcade.core import rng
from botcade.core.bot import Interface
from botcade.core.rollout import rollout
from botcade.core.workers import local_workers
from botcade.games.flappy import art
from botcade.learn.neat import NeatLearner
from botcade.neat import Config

from harness import best_seconds, figure, in_new_process, main
from neat_speed import config_as

COUNT_COMPILES = """
import runpy, sys
from numba.core import event
sys.argv = ["botcade", *sys.argv[1:]]
with event.install_recorder("numba:compile") as compiles:
    try:
        runpy.run_module("botcade", run_name="__main__")
    except SystemExit:
        print(len(compiles.buffer) // 2)
"""


def training():
    """Default settings and 20 seeds on one core; each bot then plays 100 unseen courses."""
    seconds, perfect = [], 0
    for seed in range(20):
        with tempfile.TemporaryDirectory() as folder:
            result = botcade.train("flappy", seed=seed, out=folder, workers=1, report=False)
            played = botcade.evaluate("flappy", result.bot, episodes=100, seed=1000 + seed)
        seconds.append(result.seconds)
        perfect += int(played.per_episode["pipes"].min() >= 1000)
    figure("seeds whose bot passes 1,000 pipes on every course", perfect, "of 20", at_least=19)
    figure("median training time", statistics.median(seconds), "s", at_most=2)


def peer_genome(brain):
    genome = peer.DefaultGenome(0)
    for values in brain["nodes"]:
        genome.nodes[values["key"]] = peer.DefaultNodeGene(values["key"])
        vars(genome.nodes[values["key"]]).update(values)
    for values in brain["connections"]:
        key = tuple(values["key"])
        genome.connections[key] = peer.DefaultConnectionGene(key, 0)
        vars(genome.connections[key]).update(values, key=key)
    return genome


def masks(settings):
    import pygame

    bird = pygame.mask.from_surface(art.bird((68, 48), art.FEATHERS[0], 0, False))
    pair = art.pipes(settings, 640)
    upper = pygame.mask.from_surface(pair.subsurface(0, 0, 104, 640))
    lower = pygame.mask.from_surface(pair.subsurface(0, 860, 104, 640))
    return bird, upper, lower


def lean_loop(networks, bird, upper, lower, frames):
    """Only the movement, `activate` and two cached mask tests. Returns the bird-steps."""
    course, steps = random.Random(0), 0
    birds = [[network.activate, 320.0, 0, 0] for network in networks]
    x, top = 600, course.randrange(40, 450)
    for _ in range(frames):
        x -= 4
        if x + 104 < 210:
            x, top = x + 344, course.randrange(40, 450)
        steps += len(birds)
        living = []
        for state in birds:
            activate, y, speed, ticks = state
            if activate((y, abs(y - top), abs(y - top - 220)))[0] > 0:
                speed, ticks = -10, 0
            ticks += 1
            move = min(speed * ticks + 1.5 * ticks * ticks, 14)
            y += move - 2 if move < 0 else move
            row = round(y)
            if not (
                bird.overlap(upper, (x - 210, top - 640 - row))
                or bird.overlap(lower, (x - 210, top + 220 - row))
                or not -50 <= y < 682
            ):
                state[1:] = y, speed, ticks
                living.append(state)
        birds = living
    return steps


def evaluation():
    """The same 1,000 genomes on both sides, with the tutorial's inputs, as evolution goes on."""
    game = botcade.make_game("flappy")
    sight = game.observations["tutorial"]
    options = {"pop_size": 1000, "activation_default": "tanh", "activation_options": ["tanh"]}
    learner = NeatLearner(
        Interface("tutorial", tuple(sight.features), game.actions), options, 0, ""
    )
    config = config_as(peer, Config(num_inputs=3, num_outputs=1, **options))
    seeds, frames = rng.seeds(0, rng.Stream.TRAINING, 3), game.frames_to_pass(20)

    def ours(**options):
        return rollout(
            game, learner.ask(), seeds, lineups=np.arange(1000), max_steps=frames, **options
        )

    for generation in range(31):
        if generation in (0, 10, 30):
            rate = ours().steps / best_seconds(ours)
            genomes = [peer_genome(learner.candidate(brain).saved.brain) for brain in range(1000)]
            networks = [peer.nn.FeedForwardNetwork.create(genome, config) for genome in genomes]
            loop = partial(lean_loop, networks, *masks(game.settings), frames)
            theirs = loop() / best_seconds(loop)
            note = f"{rate / 1e6:.1f}M against {theirs / 1e3:.0f}k bird-steps a second"
            figure(f"generation {generation}", rate / theirs, "x", at_least=120, note=note)
        learner.tell(ours().metrics["reward"].mean(axis=1))

    with local_workers(2) as two:
        gain = best_seconds(ours, 5) / best_seconds(lambda: ours(workers=two), 5)
        same = np.array_equal(ours().metrics["reward"], ours(workers=two).metrics["reward"])
    figure("two workers against one", gain, "x", at_least=1.7)
    figure("with identical results", int(same), at_least=1)


def starting():
    """Whole commands in new processes, the report included."""
    with tempfile.TemporaryDirectory() as folder:
        cache = {"BOTCADE_CACHE": f"{folder}/cache"}
        train = ("train", "flappy", "--workers", 1, "--json", "--out")
        first, _, _ = in_new_process("-m", "botcade", *train, f"{folder}/1", **cache)
        second, _, output = in_new_process("-c", COUNT_COMPILES, *train, f"{folder}/2", **cache)
        Path(folder, "config").write_text("[NEAT]\npop_size = 10000\n")
        large = (*train, f"{folder}/3", "--config", f"{folder}/config")
        _, memory, _ = in_new_process("-m", "botcade", *large, **cache)
    figure("first ever run", first, "s", at_most=30)
    figure("second run", second, "s")
    figure("functions compiled by the second run", int(output.split()[-1]), at_most=0)
    figure("botcade --help", in_new_process("-m", "botcade", "--help")[0], "s", at_most=0.3)
    figure("peak memory at population 10,000", memory, "MB", at_most=500)


if __name__ == "__main__":
    main(training, evaluation, starting)
