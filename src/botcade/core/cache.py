"""A disk cache for compiled kernels that notices edits to every file a kernel depends on.

Numba's own cache looks at one file only, misses for closures, and fails with nowhere to write.
"""

import functools
import hashlib
import os
import re
import sys
from pathlib import Path

import platformdirs

from botcade.core.files import replacing

SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(rb"^from (botcade[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def cache_folder() -> Path:
    return Path(os.environ.get("BOTCADE_CACHE") or platformdirs.user_cache_dir("botcade"))


@functools.cache
def _scan(path: Path) -> tuple[str, list[Path]]:
    """A source file's hash, and the botcade files that it imports at its top level."""
    source = path.read_bytes()
    imported = []
    for package, names in _IMPORT.findall(source):
        folder = SOURCE_ROOT.joinpath(*package.decode().split("."))
        module = folder.with_suffix(".py")
        if module.is_file():
            imported.append(module)
        else:
            inside = [folder / f"{name.decode()}.py" for name in re.findall(rb"\w+", names)]
            imported += [file for file in inside if file.is_file()]
    return hashlib.sha256(source).hexdigest(), imported


@functools.cache
def source_stamp(path: Path) -> str:
    """A hash of a source file and of every botcade file that it imports, however indirectly."""
    reached = [path]
    for file in reached:
        reached += [other for other in dict.fromkeys(_scan(file)[1]) if other not in reached]
    return digest([_scan(file)[0] for file in reached])


def module_stamp(module: str) -> str | None:
    """The stamp of one of botcade's modules, or None if its source is not there to vouch for it.

    The file is found by the module's name, as a frozen program's code does not know its path.
    """
    path = SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py")
    # Outside botcade a function may depend on anything, so its file vouches for nothing.
    return source_stamp(path) if module.startswith("botcade.") and path.is_file() else None


def _path(name: str, stamp: str) -> Path:
    # Frozen programs each carry their own botcade, and must not replace one another's kernels.
    release = digest(sys.version, stamp) if getattr(sys, "frozen", False) else digest(sys.version)
    return cache_folder() / f"{name}-{release[:6]}.kernel"


def _seal(stamp: str, payload: bytes) -> bytes:
    """Covers the payload too, as damaged machine code would crash the process."""
    return hashlib.sha256(stamp.encode() + payload).hexdigest().encode()


def load(name: str, stamp: str) -> bytes | None:
    """What was stored under this name, if its stamp was the same and it is whole."""
    seal, _, payload = _path(name, stamp).read_bytes().partition(b"\n")
    return payload if seal == _seal(stamp, payload) else None


def store(name: str, stamp: str, payload: bytes) -> None:
    with replacing(_path(name, stamp), durable=False) as draft:
        draft.write_bytes(_seal(stamp, payload) + b"\n" + payload)
