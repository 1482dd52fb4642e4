"""A disk cache for compiled kernels that notices edits to every file a kernel depends on.

Numba's own cache looks at one file only, misses for closures, and fails with nowhere to write.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, serialize

from botcade.core.errors import InputError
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


class KernelCache(caching.NullCache):
    """Keeps one file for each signature of a kernel, valid while its sources' stamp holds."""

    def __init__(self, name: str, stamp: str) -> None:
        self._name = name
        self._stamp = stamp.encode()

    def _path(self, signature: Any, context: Any) -> Path:
        toolchain = (sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK)
        key = digest(str(signature), context.codegen().magic_tuple(), toolchain, SOURCE_ROOT)
        return cache_folder() / f"{self._name}-{key}.kernel"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        try:
            stamp, _, payload = self._path(signature, context).read_bytes().partition(b"\n")
            if stamp == self._stamp:
                return compiler.CompileResult._rebuild(context, *pickle.loads(payload))
        except (OSError, EOFError, pickle.UnpicklingError):
            pass
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals or compiled.lifted:
            return
        path = self._path(tuple(compiled.signature.args), compiled.target_context)
        # With nowhere to write, the only cost is compiling again next time.
        with contextlib.suppress(InputError), replacing(path, durable=False) as draft:
            draft.write_bytes(self._stamp + b"\n" + serialize.dumps(compiled._reduce()))
