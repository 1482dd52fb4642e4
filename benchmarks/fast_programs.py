"""`botcade run --fast` on unedited pygame programs, each seeded and stopped after FRAMES frames.

PROGRAMS may list other programs' paths, separated as in PATH. Each runs in its own folder.
"""

import contextlib
import functools
import io
import json
import os
import random
import runpy
import sys
import time
from pathlib import Path
from typing import NamedTuple

from harness import figure, in_new_process, main

EXAMPLE = Path(__file__).parents[1] / "examples/meteors.py"
PROGRAMS = [Path(path).resolve() for path in os.getenv("PROGRAMS", str(EXAMPLE)).split(os.pathsep)]
FRAMES = int(os.getenv("FRAMES", "1800"))


class Run(NamedTuple):
    seconds: float
    since_first_frame: float
    cpu_seconds: float
    fitnesses: list


class Finished(BaseException):
    pass


def remove_waiting_and_drawing(pygame):
    """What is left is the program's own logic, in which we count making images and text."""

    def nothing(*arguments, **keywords):
        pass

    class Screen(pygame.Surface):
        blit = blits = fill = nothing

    class Clock:
        tick = nothing

    def set_mode(size, *arguments, real=pygame.display.set_mode, **keywords):
        screen = Screen(real(size, *arguments, **keywords).get_size())
        pygame.display.get_surface = lambda: screen
        return screen

    pygame.display.set_mode, pygame.time.Clock = set_mode, Clock
    pygame.display.flip = pygame.display.update = nothing
    for name in ("line", "lines", "aaline", "rect", "circle", "ellipse", "polygon", "arc"):
        setattr(pygame.draw, name, nothing)


def play(program, only_logic):
    """Under `botcade run`. Prints the rest of a Run."""
    import neat
    import pygame

    if only_logic:
        remove_waiting_and_drawing(pygame)
    genomes, frames, start = [], 0, 0.0
    real_time = functools.partial(time.clock_gettime, time.CLOCK_MONOTONIC)

    def counted(end_frame, *arguments):
        nonlocal frames, start
        end_frame(*arguments)
        frames, start = frames + 1, start or real_time()
        if frames == FRAMES:
            raise Finished

    def run(population, evaluate, generations=None, real=neat.Population.run):
        def recorded(listed, config):
            genomes.extend(genome for _, genome in listed)
            evaluate(listed, config)

        return real(population, recorded, generations)

    for name in ("flip", "update"):
        setattr(pygame.display, name, functools.partial(counted, getattr(pygame.display, name)))
    neat.Population.run = run
    os.chdir(program.parent)
    sys.path.insert(0, str(program.parent))
    random.seed(1)
    with contextlib.suppress(Finished), contextlib.redirect_stdout(io.StringIO()):
        runpy.run_path(str(program), run_name="__main__")
    fitnesses = [genome.fitness for genome in genomes]
    print(json.dumps([real_time() - start, time.process_time(), fitnesses]))


def measure(program, *options, **environment):
    words = "-m", "botcade", "run", *options, __file__
    seconds, _, output = in_new_process(*words, PLAY=str(program), **environment)
    return Run(seconds, *json.loads(output.splitlines()[-1]))


def normal():
    """Beside a run without --fast, by the wall clock, with Python's start counted on both sides."""
    for program in PROGRAMS:
        measure(program, "--fast", FRAMES="100")  # to compile
        slow, fast = measure(program), measure(program, "--fast")
        started = slow.since_first_frame / fast.since_first_frame
        note = f"{fast.seconds:.3g} s against {slow.seconds:.3g} s; {started:.3g}x once started"
        figure(f"{program.parent.name}/{program.name}", slow.seconds / fast.seconds, "x", note=note)
        pairs = zip(fast.fitnesses, slow.fitnesses, strict=True)
        differing = sum(one != other for one, other in pairs)
        figure(f"  fitnesses that differ, of {len(slow.fitnesses)}", differing, at_most=0)


def logic():
    """Beside the same program with its waiting and drawing removed; CPU time, the best of two."""
    for program in PROGRAMS:
        measure(program, "--fast", FRAMES="100")
        runs = [(measure(program, "--fast"), measure(program, ONLY_LOGIC="1")) for _ in range(2)]
        fast, bare = (min(run.cpu_seconds for run in side) for side in zip(*runs, strict=True))
        note = f"{fast:.3g} s against {bare:.3g} s"
        figure(f"{program.parent.name}/{program.name}", fast / bare, "x", at_most=1.25, note=note)


if __name__ == "__main__":
    if "PLAY" in os.environ:
        play(Path(os.environ["PLAY"]), "ONLY_LOGIC" in os.environ)
    else:
        main(normal, logic)
