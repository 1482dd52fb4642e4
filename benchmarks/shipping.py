"""A shipped game: `nav.warm_up`, and the army example frozen with PyInstaller (if installed)."""

import importlib.util
import os
import subprocess
import tempfile
import time
from pathlib import Path

import botcade

from harness import figure, in_new_process, main

ARMY = Path(botcade.__file__).parent / "examples/army/army.py"


def warming():
    """A new process that only warms up, with an empty cache and then again."""
    for name in ("Grid", "Crowd", "Terrain", "World"):
        script = f"from botcade import nav; nav.warm_up(nav.{name})"
        with tempfile.TemporaryDirectory() as cache:
            first, later = (in_new_process("-c", script, BOTCADE_CACHE=cache)[0] for _ in range(2))
        figure(f"nav.{name}", later, "s", note=f"{first:.1f} s the first time")


def _first_frame_seconds(folder, cache):
    environment = os.environ | {"BOTCADE_CACHE": str(cache), "SDL_VIDEODRIVER": "dummy"}
    start = time.perf_counter()
    subprocess.run([folder / "army", "1"], env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def frozen():
    """From starting the program to its end after one frame. Its folder is moved in between."""
    if importlib.util.find_spec("PyInstaller") is None:
        print("skipped: pip install pyinstaller")
        return
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        places = [f"--{kind}path={scratch / kind}" for kind in ("dist", "work", "spec")]
        in_new_process("-m", "PyInstaller", "--log-level=ERROR", *places, ARMY)
        folder, cache = scratch / "dist/army", scratch / "cache"
        files = [path for path in folder.rglob("*") if not path.is_symlink()]
        figure("the folder", sum(path.stat().st_size for path in files) / 1e6, "MB")
        figure("the first start", _first_frame_seconds(folder, cache), "s")
        moved = folder.rename(scratch / "moved")
        figure("the second start", _first_frame_seconds(moved, cache), "s", at_most=1)


if __name__ == "__main__":
    main(warming, frozen)
