"""The side-scroller and its checker.

python benchmarks/platformer.py [stepping] [shared_levels] [beside_a_solver] [undecided] ...

`beside_a_solver` runs the command in BOTCADE_SOLVER with the levels' paths. For each level that it
wins, it must print a line: its seconds in all, its seconds of searching, and the path.
"""

import csv
import os
import shlex
import statistics
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import botcade
from botcade.core.bot import Bot
from botcade.core.jit import inline, kernel
from botcade.games.platformer.generator import generate
from botcade.games.platformer.rules.tick import tick

from harness import best_seconds, figure, in_new_process, main, outside_data

warnings.filterwarnings("ignore", ".*the start has no floor")


@inline
def play_route(route, brain, memory, turn, action):
    for button in range(5):
        action[button] = route[int(memory[0])] >> button & 1
    memory[0] += 1


@kernel
def clone_and_step(rules, states, route, laps):
    for _ in range(laps):
        for turn in range(len(route)):
            for word in range(states.shape[1]):
                states[turn + 1, word] = states[turn, word]
            tick(rules, states[turn + 1], route[turn] + 0)


def stepping():
    """Winning runs through the ten built-in levels, among their enemies, on one core."""
    ticks = stepped = cloned = 0
    for number in range(1, 11):
        game = botcade.make_game("platformer", level=number)
        route = game.find_route().buttons
        bot, states = Bot(play_route, route, memory_size=1), game.new_states(len(route) + 1)
        states[0] = game.first_state()
        ticks += 200 * len(route)
        stepped += best_seconds(lambda: game.start(bot, range(200)).advance(len(route)))  # noqa: B023
        cloned += best_seconds(lambda: clone_and_step(game.rules, states, route, 200))  # noqa: B023
    figure("ticks", ticks / stepped, "a second", at_least=3_050_000)
    figure("clones and ticks", ticks / cloned, "a second", at_least=2_200_000)


def shared_rows():
    folder = outside_data("platformer-levels")
    if folder is None:
        return []
    with (folder / "peers.tsv").open() as file:
        return [
            row | {"path": folder / row["level"]} for row in csv.DictReader(file, delimiter="\t")
        ]


def shared_levels():
    """The 87 levels of peers.tsv, each through `botcade.check` on one core, reading included."""
    if not (peers := shared_rows()):
        return
    botcade.check("platformer", "meadow").complete()
    ours, extra, missed, tally = [], [], 0, []
    for peer in peers:
        start = time.perf_counter()
        verdict = botcade.check("platformer", peer["path"], seconds=30, workers=1)
        ours.append(time.perf_counter() - start)
        verdict.complete()
        extra.append(time.perf_counter() - start - ours[-1])
        missed += peer["known_winnable"] == "yes" and verdict.verdict != "winnable"
        tally.append(verdict.verdict)
    counts = ", ".join(f"{tally.count(name)} {name}" for name in sorted(set(tally)))
    figure("winnable levels not won", missed, at_most=0, note=counts)
    figure("median verdict", 1000 * statistics.median(ours), "ms", at_most=4.8)
    figure("all verdicts", sum(ours), "s", at_most=5)
    figure("median time for the sloppy player's 20 runs", 1000 * statistics.median(extra), "ms")
    paths = [str(peer["path"]) for peer in peers]
    script = (
        "import botcade, sys, warnings; warnings.simplefilter('ignore');"
        "botcade.check('platformer', sys.argv[1:], seconds=30, workers=1)"
    )
    figure("peak memory", in_new_process("-c", script, *paths)[1], "MB", at_most=500)


def beside_a_solver():
    """Levels that both win. Our time includes reading the file and playing the route again."""
    paths = [str(row["path"]) for row in shared_rows() if row["mff_grid"] == "WIN"]
    if not paths or "BOTCADE_SOLVER" not in os.environ:
        print("skipped: set BOTCADE_SOLVER")
        return
    command = [*shlex.split(os.environ["BOTCADE_SOLVER"]), *paths]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    rows = []
    for whole, searching, path in (line.split(maxsplit=2) for line in lines):
        ours = best_seconds(lambda: botcade.check("platformer", path, seconds=30, workers=1), 1)  # noqa: B023
        rows.append((ours, float(whole), float(searching)))
    ours, whole, searching = np.median(rows, axis=0)
    note = f"{len(rows)} levels; {1000 * ours:.1f} ms"
    figure("median: the solver's whole run / ours", whole / ours, "x", at_least=3, note=note)
    figure("median: its search alone / ours", searching / ours, "x", at_least=2)


def undecided():
    """The 57 of 1,000 framework levels that no search wins, on one core."""
    if folder := outside_data("platformer-undecided"):
        botcade.check("platformer", "meadow")
        verdicts = botcade.check("platformer", folder, workers=1)
        left = sum(verdict.verdict == "unknown" for verdict in verdicts)
        note = f"{sum(verdict.seconds for verdict in verdicts):.1f} s for all"
        figure("left unknown", left, f"of {len(verdicts)}", at_most=14, note=note)


def long_report():
    """A report on 10,000 generated levels, without the sloppy player."""
    levels = [generate(seed, "medium", 200) for seed in range(10_000)]
    with tempfile.TemporaryDirectory() as folder:
        path, start = Path(folder, "report.html"), time.perf_counter()
        botcade.check("platformer", levels=levels, trials=0, report=path)
        note = f"{time.perf_counter() - start:.0f} s with the checks"
        figure("its size", path.stat().st_size / 1e6, "MB", at_most=10, note=note)


def scaling():
    """Twenty hard generated levels of each length, through `botcade.check` on one core."""
    seconds, nodes = {}, {}
    for columns in (200, 2000):
        levels = ["\n".join(generate(seed, "hard", columns)) for seed in range(20)]

        def check(levels=levels):
            return botcade.check("platformer", levels=levels, workers=1)

        seconds[columns] = best_seconds(check)
        assert all(verdict.verdict == "winnable" for verdict in check())
        nodes[columns] = np.mean([verdict.nodes for verdict in check()])
        figure(f"a level of {columns:,} columns", 1000 * seconds[columns] / len(levels), "ms")
    note = f"{nodes[2000] / nodes[200]:.1f}x the nodes"
    figure("2,000 columns / 200", seconds[2000] / seconds[200], "x", at_most=12, note=note)


def start_up():
    """`botcade check platformer meadow` in a new process, with an empty cache and then again."""
    with tempfile.TemporaryDirectory() as cache:
        for name in ("first start", "second start"):
            words = "-m", "botcade", "check", "platformer", "meadow"
            figure(name, in_new_process(*words, BOTCADE_CACHE=cache)[0], "s")


if __name__ == "__main__":
    main(stepping, shared_levels, beside_a_solver, undecided, long_report, scaling, start_up)
