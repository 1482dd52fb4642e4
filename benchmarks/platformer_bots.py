"""How well the side-scroller's bots play, and whether demonstrations speed up learning.

python benchmarks/platformer_bots.py [generated] [shared_levels] [one_level] [experiment]

`experiment` draws docs/platformer-bots.png.
"""

import csv
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import botcade
from botcade.core.bot import Bot
from botcade.core.jit import inline
from botcade.games.platformer.generator import generate
from botcade.games.platformer.search import QUICK
from botcade.show import plots

from harness import figure, main, outside_data

BOTS = ["random", "mimic", "neural", "reactive", "hybrid", "search"]
EPISODES = 500
PLOT = Path(__file__).parents[1] / "docs" / "platformer-bots.png"
SEEDS, MOST_STEPS = range(30), 4_000_000
NETWORK = {"hidden": [16, 16], "population": 100, "sigma": 1.0, "observation": "grid"}
TAUGHT = NETWORK | {"lessons": 128, "memory": 300_000, "policy_gradient": 0, "evolution": 10}
WAYS = {
    "from scratch": ("ga", NETWORK),
    "demonstrations only": ("hybrid", TAUGHT | {"corrections": 0}),
    "with corrections": ("hybrid", TAUGHT | {"corrections": 100}),
}
warnings.filterwarnings("ignore", ".*the start has no floor")


@inline
def press_in_rhythm(rhythm, brain, memory, turn, action):
    speed, period, held = rhythm
    action[1], action[3], action[4] = 1, speed, memory[0] % period < held
    memory[0] += 1


def in_rhythm(speed, period, held):
    return Bot(press_in_rhythm, (speed, period, held), memory_size=1)


def scores(bots, episodes=EPISODES, **options):
    results = botcade.evaluate("platformer", bots, episodes=episodes, workers=1, **options)
    return [result.metrics for result in results]


def trained(**options):
    with tempfile.TemporaryDirectory() as folder:
        return botcade.train("platformer", out=folder, report=False, workers=1, **options)


def generated():
    """The built-in bots on 500 unseen levels of each difficulty, and fixed rhythms on easy ones."""
    for difficulty in ("hard", "medium", "easy"):
        measured = dict(zip(BOTS, scores(BOTS, difficulty=difficulty), strict=True))
        for name, metrics in measured.items():
            target = {"reactive": 80, "hybrid": 90}.get(name) if difficulty == "easy" else None
            note = f"gets {metrics['progress']:.0%} of the way"
            figure(f"{difficulty}: {name} wins", 100 * metrics["won"], "%", target, note=note)
    right = max(it["progress"] for it in scores([in_rhythm(speed, 1, 0) for speed in (0, 1)]))
    for name, theirs in (("random", measured["random"]["progress"]), ("holding right", right)):
        figure(f"easy: mimic's progress / {name}", measured["mimic"]["progress"] / theirs, "x", 2)
    rhythms = [
        in_rhythm(speed, period, held)
        for speed in (0, 1)
        for period in (*range(2, 24), 28, 32, 40)
        for held in {1, min(4, period - 1), min(8, period - 1)}
    ]
    best = max(
        zip(scores(rhythms, 100, patience=100), rhythms, strict=True), key=lambda it: it[0]["won"]
    )
    figure("easy: the best fixed rhythm wins", 100 * scores([best[1]])[0]["won"], "%", at_most=10)


def shared_levels():
    """The 87 levels of peers.tsv, which no bot was trained on."""
    folder = outside_data("platformer-levels")
    if folder is None:
        return
    with (folder / "peers.tsv").open() as file:
        paths = [folder / row["level"] for row in csv.DictReader(file, delimiter="\t")]
    wins = sum(np.array([it["won"] for it in scores(BOTS[:-1], 1, level=path)]) for path in paths)
    for name, count in zip(BOTS[:-1], wins, strict=True):
        figure(f"{name} wins", count, "levels", {"reactive": 15, "hybrid": 70}.get(name))


class Enough(Exception):
    """Ends a run from its `on_generation`."""


def one_level():
    """The neural network evolved on each built-in level, for at most a minute of one core."""
    trained(level=1, generations=1)
    wins = 0
    for level in range(1, 11):
        start = time.process_time()

        def watch_the_clock(row, start=start):
            if time.process_time() > start + 60:
                raise Enough

        try:
            won = trained(level=level, on_generation=watch_the_clock).metrics["won"] == 1
        except Enough:
            won = False
        wins += won
        figure(f"level {level}", time.process_time() - start, "s", note="won" if won else "lost")
    figure("levels won", wins, at_least=8)


def steps_to_win(seed, level, method, config, demos, cost):
    """All that is simulated until the first win, `cost` included; infinite past the cap."""

    def count(row):
        if row.steps + cost > MOST_STEPS:
            raise Enough

    options = {"method": method, "config": config, "demos": demos, "generations": 10**6}
    try:
        return cost + trained(level=level, seed=seed, on_generation=count, **options).steps
    except Enough:
        return np.inf


def demonstrated(seed, difficulty):
    """Ten routes by the search, and the steps that finding and recording them took."""
    levels = [generate(1000 + 10 * seed + number, difficulty) for number in range(10)]
    demos = [botcade.record("platformer", "search", level=level) for level in levels]
    nodes = sum(botcade.make_game("platformer", level=it).find_route().nodes for it in levels)
    return demos, nodes * QUICK.hold + sum(len(demo.actions) for demo in demos)


def experiment():
    """Steps to the first win of a level that was not demonstrated, over 30 seeds and levels."""
    plot = Figure((8, 3), layout="constrained")
    panels = plot.subplots(1, 2, sharey=True)
    for difficulty, panel in zip(("easy", "medium"), panels, strict=True):
        steps = {way: [] for way in WAYS}
        for seed in SEEDS:
            level, taught = generate(seed, difficulty), demonstrated(seed, difficulty)
            for way, (method, config) in WAYS.items():
                shown = taught if method == "hybrid" else (None, 0)
                steps[way].append(steps_to_win(seed, level, method, config, *shown))
        for (way, runs), colour in zip(
            steps.items(), (plots.GREY, plots.BLUE, plots.ORANGE), strict=True
        ):
            wins = sorted(run for run in runs if run < np.inf)
            note = f"{len(wins)} of {len(runs)} won"
            figure(f"{difficulty}, {way}: median", np.median(runs), "steps", note=note)
            heights = [*range(len(wins) + 1), len(wins)]
            panel.step([1, *wins, MOST_STEPS], heights, where="post", color=colour, label=way, lw=2)
        panel.set(title=f"{difficulty} levels", xscale="log", xlim=(1e4, MOST_STEPS))
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(alpha=0.2)
    panels[0].set_ylabel(f"runs that have won, of {len(SEEDS)}")
    plot.supxlabel("steps simulated, with those of demonstrations and corrections", size=10)
    panels[1].legend(frameon=False, loc="upper left")
    plot.savefig(PLOT, dpi=100)


if __name__ == "__main__":
    main(generated, shared_levels, one_level, experiment)
