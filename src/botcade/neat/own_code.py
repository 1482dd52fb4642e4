"""Telling a program's own files from those of Python, its libraries and botcade."""

import functools
import sysconfig
from pathlib import Path

_NOT_OWN = (Path(sysconfig.get_path("stdlib")).resolve(), Path(__file__).resolve().parents[1])


@functools.cache
def is_own_file(filename: str) -> bool:
    path = Path(filename).resolve()
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    return not (installed or filename.startswith("<frozen") or set(_NOT_OWN) & set(path.parents))
