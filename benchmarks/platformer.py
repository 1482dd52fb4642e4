"""The side-scroller and its checker, beside the Java tools' figures for the same levels.

python benchmarks/platformer.py [stepping] [shared_levels] [scaling] [start_up]

The Java programs are not run here. Their figures were measured on one core of the same kind.
"""

import csv
import statistics
import tempfile
import time
import warnings

import numpy as np

import botcade
from botcade.core.bot import Bot
from botcade.core.jit import inline, kernel
from botcade.games.platformer.generator import generate
from botcade.games.platformer.rules.tick import tick

from harness import best_seconds, figure, in_new_process, main, outside_data

JAVA_TICKS, MFF_CLONE_AND_STEP = 305_000, 541_000  # a second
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
    for name, seconds, peer, target in (
        ("ticks / the Java engine's", stepped, JAVA_TICKS, 10),
        ("clone and step / MFF's", cloned, MFF_CLONE_AND_STEP, 4),
    ):
        rate = ticks / seconds
        figure(name, rate / peer, "x", at_least=target, note=f"{rate:,.0f} a second")


def shared_levels():
    """The 87 levels of peers.tsv, each through `botcade.check` on one core, reading included."""
    folder = outside_data("platformer-levels")
    if folder is None:
        return
    with (folder / "peers.tsv").open() as file:
        peers = list(csv.DictReader(file, delimiter="\t"))
    botcade.check("platformer", "meadow").complete()
    ours, extra, missed, tally = [], [], 0, []
    for peer in peers:
        start = time.perf_counter()
        verdict = botcade.check("platformer", folder / peer["level"], seconds=30, workers=1)
        ours.append(time.perf_counter() - start)
        verdict.complete()
        extra.append(time.perf_counter() - start - ours[-1])
        missed += peer["known_winnable"] == "yes" and verdict.verdict != "winnable"
        tally.append(verdict.verdict)
    theirs = [float(peer["mff_grid_cpu_s"]) for peer in peers]
    counts = ", ".join(f"{tally.count(name)} {name}" for name in sorted(set(tally)))
    figure("winnable levels not won", missed, at_most=0, note=counts)
    for name, measure, target in (("median", statistics.median, 3), ("total", sum, 10)):
        note = f"{1000 * measure(ours):,.1f} ms"
        figure(
            f"{name}: MFF A* Grid / ours", measure(theirs) / measure(ours), "x", target, note=note
        )
    figure("median time for the sloppy player's 20 runs", 1000 * statistics.median(extra), "ms")
    paths = [str(folder / peer["level"]) for peer in peers]
    script = (
        "import botcade, sys, warnings; warnings.simplefilter('ignore');"
        "botcade.check('platformer', sys.argv[1:], seconds=30, workers=1)"
    )
    figure("peak memory", in_new_process("-c", script, *paths)[1], "MB", at_most=500)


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
    main(stepping, shared_levels, scaling, start_up)
