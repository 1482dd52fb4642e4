"""Every command as a user meets it: in a new process, the first time ever and the second."""

import tempfile
from pathlib import Path

from harness import figure, in_new_process, main

EXAMPLES = Path(__file__).parents[1] / "examples"
COMMANDS = (
    "train flappy",
    "check flappy --report {out}.html",
    "watch flappy --bot safe --count 1000 --overlay --record {out}.gif",
    "eval swarm --bot evolved",
    "watch swarm --record {out}.gif",
    "check platformer 10 --report {out}.html",
    "eval platformer --bot hybrid",
    "watch platformer --record {out}.gif",
    "eval voxel --bot follow",
    "watch voxel --record {out}.gif",
    "run {examples}/xor.py",
    "train {examples}/poles.py",
    "train CartPole-v1",
)


def commands():
    """Each begins with an empty cache. Recordings are of ten seconds; training writes a report."""
    for command in COMMANDS:
        with tempfile.TemporaryDirectory() as folder:
            seconds = []
            for run in ("first", "second"):
                out = f"{folder}/{run}"
                words = [word.format(out=out, examples=EXAMPLES) for word in command.split()]
                words += ["--out", out] * command.startswith("train")
                seconds.append(in_new_process("-m", "botcade", *words, BOTCADE_CACHE=folder)[0])
        name = command.format(out="FILE", examples="examples")[:58]
        figure(name, seconds[1], "s", note=f"{seconds[0]:.1f} s the first time")


if __name__ == "__main__":
    main(commands)
