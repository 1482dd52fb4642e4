"""`check` on a game file: Sokoban, beside a search written for it in Python. One core.

Needs BOTCADE_DATA/sokoban, with boxoban.txt (the first 100 unfiltered test levels of DeepMind's
Boxoban) and shortest.tsv (each one's fewest moves). Times are CPU seconds.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

import botcade
from botcade.search.explorer.walk import Walk, storage_for

from harness import figure, in_new_process, main, outside_data

GAME = Path(botcade.__file__).parent / "examples/sokoban/sokoban.py"
FOLDER = tempfile.TemporaryDirectory()


def boxoban():
    """Each level as a file, with its fewest moves."""
    if not (data := outside_data("sokoban")):
        return []
    texts = (data / "boxoban.txt").read_text().strip().split("\n\n")
    paths = [Path(FOLDER.name, f"{number}.txt") for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    botcade.check(GAME, paths[0], nodes=100)  # compiles
    return list(zip(paths, np.loadtxt(data / "shortest.tsv", int, skiprows=1)[:, 1], strict=True))


def plain_search(path):
    """Breadth first, with a state packed into one integer. Returns the moves and the states."""
    rows = path.read_text().splitlines()[1:]
    cells, width = "".join(rows), len(rows[0])
    boxes, goals = (
        sum(1 << at for at, it in enumerate(cells) if it in kind) for kind in ("$*", ".*+")
    )
    ways = [
        [(at + by, 1 << at + by, cells[at + 2 * by] != "#" and 1 << at + 2 * by)
         for by in (-width, width, -1, 1) if cell != "#" and cells[at + by] != "#"]
        for at, cell in enumerate(cells)
    ]  # fmt: skip
    layer = [boxes << 7 | max(cells.find("@"), cells.find("+"))]
    visited, moves = set(layer), 0
    while layer:
        parents, layer, moves = layer, [], moves + 1
        for state in parents:
            boxes = state >> 7
            for to, here, beyond in ways[state & 127]:
                if not boxes & here:
                    child = boxes << 7 | to
                elif not beyond or boxes & beyond:
                    continue
                elif (pushed := boxes ^ here | beyond) == goals:
                    return moves, len(visited)
                else:
                    child = pushed << 7 | to
                if child not in visited:
                    visited.add(child)
                    layer.append(child)
    return None, len(visited)


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def sokoban():
    """The example's plain game file with default options; the peer on every fifth level."""
    if not (levels := boxoban()):
        return
    (paths, fewest), clock = zip(*levels, strict=True), [time.process_time()]
    verdicts = botcade.check(
        GAME, levels=paths, workers=1, on_verdict=lambda _: clock.append(time.process_time())
    )
    seconds, states = np.diff(clock), sum(it.states for it in verdicts)
    right = sum(it.exact and it.steps == moves for it, moves in zip(verdicts, fewest, strict=True))
    figure("levels solved in the fewest moves", right, at_least=len(levels))
    note = f"{states:,} in {seconds.sum():.1f} s"
    figure("states a second", states / seconds.sum(), at_least=4_000_000, note=note)
    figure("median level", 1000 * np.median(seconds), "ms")
    found, theirs = timed(lambda: [plain_search(path)[0] for path in paths[::5]])
    assert found == list(fewest[::5])
    note = f"{seconds[::5].sum():.1f} s against {theirs:.1f} s"
    figure("beside a search in Python", theirs / seconds[::5].sum(), "x", at_least=6, note=note)


def memory():
    """The table and the nodes of the visited states, after each layer past 100,000 states."""
    sizes = []
    for path, fewest in boxoban()[:10]:
        space = botcade.make_game(GAME, level=path).state_space()
        storage = storage_for(space)
        walk = Walk(space, storage, storage.exact(), space.start(0))
        for _ in range(fewest):
            list(walk.advance(10**9))
            sizes += [walk.visited.bytes / walk.visited.count] * (walk.visited.count > 100_000)
    if sizes:
        figure("bytes a state, at most", max(sizes), at_most=60, note=f"mean {np.mean(sizes):.0f}")


def command_line():
    """Start to finish, with compiled kernels on disk; wall time."""
    jobs = {"the example's smallest level": [GAME.parent / "levels/1-shed.txt"]}
    if levels := boxoban():
        jobs["20 Boxoban levels"] = [path for path, _ in levels[:20]]
    for name, paths in jobs.items():
        command = "-m", "botcade", "check", GAME, *paths, "--workers", 1, "--json"
        seconds, megabytes, _ = min(in_new_process(*command) for _ in range(2))
        inside = timed(lambda: botcade.check(GAME, levels=paths, workers=1))[1]  # noqa: B023
        figure(name, seconds, "s", note=f"{megabytes:.0f} MB; {inside:.2f} s from Python")


if __name__ == "__main__":
    main(sokoban, memory, command_line)
