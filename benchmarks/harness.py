"""What every benchmark needs: timing, and a table of figures beside their targets."""

import os
import subprocess
import sys
import time
from pathlib import Path

missed = []


def best_seconds(work, repeats=3):
    """The shortest wall time of `work()`, after one untimed call that pays for compiling."""
    work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def in_new_process(*words, **environment):
    """Run Python with these arguments. Returns its seconds, peak megabytes and output."""
    start = time.perf_counter()
    command = [sys.executable, *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment) as child:
        output = child.stdout.read().decode()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return time.perf_counter() - start, kilobytes / 1024, output


def outside_data(folder):
    """A folder of files that other people wrote, or None, with a note, if there is none."""
    path = Path(os.environ.get("BOTCADE_DATA", "")) / folder
    if "BOTCADE_DATA" in os.environ and path.is_dir():
        return path
    print(f"skipped: set BOTCADE_DATA to a folder that holds {folder}/")
    return None


def figure(name, value, unit="", at_least=None, at_most=None, note=""):
    """Print one figure, and remember it if it misses its target."""
    target = ""
    if at_least is not None or at_most is not None:
        met = value >= at_least if at_most is None else value <= at_most
        bound = f">= {at_least:,}" if at_most is None else f"<= {at_most:,}"
        target = f"{bound} {'ok' if met else 'MISSED'}"
        if not met:
            missed.append(name)
    shown = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    print(f"{name:<58} {shown:>11} {unit:<9} {target:<16} {note}".rstrip(), flush=True)


def main(*parts):
    """Run the parts named on the command line, or all. Exits with 1 if a target was missed."""
    by_name = {part.__name__: part for part in parts}
    if unknown := set(sys.argv[1:]) - set(by_name):
        sys.exit(f"no part {', '.join(unknown)}; choose from {', '.join(by_name)}")
    for name in sys.argv[1:] or by_name:
        print(f"\n{name}: {' '.join(by_name[name].__doc__.split())}")
        by_name[name]()
    sys.exit(bool(missed))
