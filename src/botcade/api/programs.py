"""Running a neat-python program, unchanged, on botcade's engine."""

import os
import subprocess
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from botcade.core.errors import InputError
from botcade.core.files import PathLike
from botcade.neat import install
from botcade.show.fast.hint import WaitMeter
from botcade.show.fast.patching import after_import
from botcade.show.fast.timeline import Timeline


def run(script: PathLike, *arguments: str, fast: bool = False) -> int:
    """Run the program in a process of its own, and return its exit status.

    With `fast`, it does not wait for its clocks, and draws only as often as a person can see.
    """
    words = ["run", *["--fast"] * fast, str(_checked(script)), *arguments]
    return subprocess.call([sys.executable, "-m", "botcade", *words])


def become(script: str, arguments: list[str], fast: bool) -> None:
    """Turn this process into the program, as `python script` would be."""
    path = _checked(script)
    sys.argv = [script, *arguments]
    sys.path.insert(0, str(path.resolve().parent))
    install()
    if fast:
        _speed_up()
    else:
        WaitMeter().start()
    # Not runpy, which would put our own `__main__` back while the program's workers still need it.
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__, main.__loader__ = str(path), SourceFileLoader("__main__", str(path))
    exec(compile(path.read_bytes(), path, "exec"), vars(main))


def _checked(script: PathLike) -> Path:
    if not Path(script).is_file():
        raise InputError(f"{script}: no such file; give the path of a Python program")
    return Path(script).absolute()


def _speed_up() -> None:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
        os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
    timeline = Timeline()
    timeline.take_over_time_module()

    def take_over(pygame: ModuleType) -> None:
        from botcade.show.fast.window import FastWindow

        FastWindow(timeline).take_over_pygame()

    after_import("pygame", take_over)
