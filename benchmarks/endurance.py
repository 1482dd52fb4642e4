"""Training that is killed, runs out of disk, goes on for long, or is ten times the size."""

import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import botcade
from botcade.api.runs import Checkpoint

from harness import figure, in_new_process, main

# Saves after every generation, so that most kills land in or near a save.
EAGER = """
import sys, botcade
from botcade.api import training
training.CHECKPOINT_SECONDS, training.CHECKPOINT_SHARE = 0, float("inf")
botcade.train("flappy", gap=130, generations=int(sys.argv[2]), out=sys.argv[1], resume=True,
              workers=1, report=False, on_generation=lambda _: print(flush=True))
"""
LONG = """
import resource, sys, tempfile, botcade
def note(record):
    if record.generation in (300, 3000):
        print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
with tempfile.TemporaryDirectory() as folder:
    botcade.train("flappy", gap=100, generations=3000, out=folder, report=False, on_generation=note)
"""
SIZED = """
import sys, tempfile, botcade
with tempfile.TemporaryDirectory() as folder:
    print(botcade.train("flappy", gap=100, generations=10, config={"pop_size": int(sys.argv[1])},
                        out=folder, workers=1, report=False).seconds)
"""


def start(folder, generations, **options):
    command = [sys.executable, "-c", EAGER, folder, str(generations)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, **options)


def whole(folder):
    """Whether every file that a run has saved opens. Returns the checkpoint's generation."""
    checkpoint, _ = Checkpoint.load_with_arrays(Path(folder, "checkpoint.npz"))
    botcade.load_bot(folder)
    rows = [line.count(",") for line in Path(folder, "history.csv").read_text().splitlines()]
    assert len(set(rows)) == 1
    return len(checkpoint.progress.history)


def same_as_unbroken(folder, generations):
    with tempfile.TemporaryDirectory() as unbroken:
        for out in (folder, unbroken):
            botcade.train(
                "flappy", gap=130, generations=generations, out=out, resume=True, report=False
            )
        return all(
            Path(folder, name).read_bytes() == Path(unbroken, name).read_bytes()
            for name in ("best.json", "history.csv")
        )


def kills():
    """One run, killed at 100 random moments and resumed each time; then one whose writes fail."""
    moments = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(100):
            with start(folder, 10**6) as run:
                run.stdout.readline()
                time.sleep(moments.uniform(0, 0.03))
                run.kill()
            done = whole(folder)
        figure(
            "ends as the unbroken run",
            int(same_as_unbroken(folder, done + 5)),
            at_least=1,
            note=f"{done} generations",
        )

    def fill_disk():  # files may grow a little, and then no further
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    with tempfile.TemporaryDirectory() as folder:
        with start(folder, 10**6, preexec_fn=fill_disk, stderr=subprocess.PIPE) as run:
            error = run.communicate()[1].decode()
        clean = "cannot write it" in error and same_as_unbroken(folder, whole(folder) + 5)
        figure("a failed write is reported, and the run resumes", int(clean), at_least=1)


def growth():
    """Ten times the run, and ten times the population."""
    early, late = map(int, in_new_process("-c", LONG)[2].split())
    figure("peak memory, 3,000 generations against 300", late / early, "x", at_most=1.1)
    small, large = (json.loads(in_new_process("-c", SIZED, size)[2]) for size in (10_000, 100_000))
    figure(
        "time, population 100,000 against 10,000",
        large / small,
        "x",
        at_most=15,
        note=f"{large:.2f} s",
    )


if __name__ == "__main__":
    main(kills, growth)
