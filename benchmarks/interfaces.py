"""Every command as a user meets it: in a new process, the first time ever and the second."""

import re
import tempfile
from pathlib import Path

import botcade

from harness import figure, in_new_process, main

EXAMPLES = Path(__file__).parents[1] / "examples"
GAMES = Path(botcade.__file__).parent / "examples"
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
    "train {games}/snake/snake.py --generations 5",
    "eval {games}/connect_four/connect_four.py --bot search --against careful --episodes 10",
    "watch {games}/racing/racing.py --bot random --count 20 --record {out}.gif",
    "check {games}/sokoban/sokoban.py {games}/sokoban/levels",
    "check tilemap {games}/tiled/maps/1-meadow.tmx --rules {games}/tiled/rules.toml",
)


def commands():
    """Each begins with an empty cache. Recordings are of ten seconds; training writes a report."""
    for command in COMMANDS:
        with tempfile.TemporaryDirectory() as folder:
            seconds = []
            for run in ("first", "second"):
                out = f"{folder}/{run}"
                places = {"out": out, "examples": EXAMPLES, "games": GAMES}
                words = [word.format(**places) for word in command.split()]
                words += ["--out", out] * command.startswith("train")
                seconds.append(in_new_process("-m", "botcade", *words, BOTCADE_CACHE=folder)[0])
        name = re.sub(r"{games}/\w+/", "", command).format(out="FILE", examples="examples")[:58]
        figure(name, seconds[1], "s", note=f"{seconds[0]:.1f} s the first time")


if __name__ == "__main__":
    main(commands)
