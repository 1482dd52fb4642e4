"""`check tilemap` on other people's levels, and at its limits. One core; CPU seconds.

`square_bros` and `length` need BOTCADE_DATA/tile-maps/square-bros, with levels 0 to 2 of
ThePythonator's Super Square Bros.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

import botcade
from botcade import nav

from harness import figure, in_new_process, main, outside_data

EXAMPLE = Path(botcade.__file__).parent / "examples/tiled"
PHYSICS = {
    "gravity": 600, "jump_speed": 190, "run_speed": 87, "acceleration": 370, "deceleration": 330,
    "max_fall": 190, "width": 6, "height": 8,
}  # fmt: skip
LEGEND = {
    "start": ["Entity Spawns:192"],
    "exit": ["Entity Spawns:432"],
    "solid": ["Foreground"],
    "one_way": ["Platforms"],
    "coin": ["Foreground:384"],
    "hazard": ["Entity Spawns:480-483"],
    "ignore": ["Entity Spawns", "Background", "Parallax Background", "Parallax Foreground"],
}
START, EXIT, SOLID = 1, 2, 3
# The command, for which a verdict other than `winnable` is no failure.
COMMAND = """
from botcade.cli.main import main
try:
    main()
except SystemExit as stop:
    raise SystemExit(stop.code == 2)
"""


def timed_check(level, **settings):
    """The verdict, the seconds to read and check the level, and those with the margin too."""
    start = time.process_time()
    verdict = botcade.check("tilemap", level, **PHYSICS | settings)
    checked = time.process_time()
    return verdict.complete(), checked - start, time.process_time() - start


def square_bros():
    """The exit, every coin and no trap; and no exit with a weaker jump."""
    if not (data := outside_data("tile-maps")):
        return
    levels = sorted(data.glob("square-bros/*.tmx"))
    timed_check(levels[0], legend=LEGEND)  # compiles
    for level in levels:
        verdict, seconds, in_all = timed_check(level, legend=LEGEND)
        assert verdict.passed
        note = f"{seconds:.2f} s without the margin; {verdict.states:,} states"
        figure(level.name, in_all, "s", at_most=1, note=note)
    weak = [timed_check(level, legend=LEGEND, jump_speed=120)[0].verdict for level in levels]
    figure("proved unwinnable with jump_speed 120", weak.count("unwinnable"), at_least=3)


def length():
    """Level 0 and ten copies of it in a row, with a floor across each joint."""
    if not (data := outside_data("tile-maps")):
        return
    one = nav.read_map(data / "square-bros/level0.tmx").grid(LEGEND)
    one[17, -8:] = one[20, :8] = SOLID
    legend = {role: [str(number)] for number, role in enumerate(list(LEGEND)[:-1], 1)}
    results = []
    for copies in (1, 1, 10):  # The first compiles.
        level = np.tile(one, copies)
        level[:, one.shape[1] :][level[:, one.shape[1] :] == START] = 0
        level[:, : -one.shape[1]][level[:, : -one.shape[1]] == EXIT] = 0
        results.append(timed_check(level, legend=legend, tile_size=8))
        assert results[-1][0].verdict == "winnable"
    (_, _, short), (verdict, _, long) = results[1:]
    note = f"{long:.1f} s against {short:.2f} s; {verdict.states:,} states"
    figure("ten times as long costs", long / short, "x", at_most=13, note=note)


def command_line():
    """Start to finish, with compiled kernels on disk; wall time and peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        (rules := Path(folder, "rules.toml")).write_text('[legend]\nstart="P"\nexit="E"\nsolid="#"')
        rows = [("#" * 5 + "." * 3) * 125 if row % 3 == 2 else "." * 1000 for row in range(999)]
        (vast := Path(folder, "vast.txt")).write_text("\n".join(["P" + "." * 998 + "E", *rows]))
        meadow = EXAMPLE / "maps/1-meadow.tmx", "--rules", EXAMPLE / "rules.toml"
        jobs = {
            "the example's first level": meadow,
            "the same with a report": (*meadow, "--report", Path(folder, "report.html")),
            "a million cells, past --nodes 100000": (vast, "--rules", rules, "--nodes", 100_000),
        }
        for name, words in jobs.items():
            runs = [in_new_process("-c", COMMAND, "check", "tilemap", *words) for _ in range(2)]
            figure(name, min(runs)[0], "s", note=f"{min(runs)[1]:.0f} MB")


if __name__ == "__main__":
    main(square_bros, length, command_line)
