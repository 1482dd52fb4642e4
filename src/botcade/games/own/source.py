"""Running a user's file, and saying where in it a mistake is."""

import importlib
import linecache
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from botcade.core.cache import digest
from botcade.core.errors import InputError
from botcade.games.own.chance import seeded_globally
from botcade.games.own.functions import is_users
from botcade.games.own.refusals import is_refusal, refusal
from botcade.games.own.screen import off_screen

_imported: set[str] = set()  # the user's own modules that game files have brought in
_folders: set[str] = set()  # of those files; the latest comes first on the path
_INDEX = "; write int(...) around the index, or give the field the type int in STATE"
_HINTS = {
    "only integers, slices": _INDEX,
    "indices must be integers": _INDEX,
    "'numpy.float64' object cannot be interpreted": "; give the field the type int in STATE",
    "truth value of an array": "; note that in STATE a whole number is an array's size",
    "'tuple' object has no attribute": "; with a STATE, a constant list cannot change",
    "'rules' object has no attribute": "; add it to SETTINGS",
    "'State' object has no attribute": "; set it in reset",
    "'Random' object has no attribute": (
        "; rng has random, uniform, normal, integers, choice, permutation and shuffle"
    ),
}


def run_file(source: str, path: str) -> ModuleType:
    """Run it and its own imports afresh, as they may read data that has changed."""
    module = ModuleType(f"botcade_game_{digest(path)}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    linecache.checkcache()
    linecache.cache[path] = len(source), None, source.splitlines(True), path
    folder = str(Path(path).parent)
    sys.path[:] = [folder, *(entry for entry in sys.path if entry != folder)]
    while _imported:
        if is_users(sys.modules.get(name := _imported.pop())):
            del sys.modules[name]
    importlib.invalidate_caches()
    before = set(sys.modules)
    # By name, as a function such as `draw` may import one later.
    named = re.findall(r"(?:from|import) +(\w+)", source)
    beside = [file for name in named if (file := Path(folder, f"{name}.py")).is_file()]
    _imported.update(file.stem for file in beside if file.stem not in before)
    with blamed_on(path):
        try:
            # A table drawn at random must be the same in every process.
            with seeded_globally(0), off_screen(source, beside) as screens:
                exec(compile(source, path, "exec", dont_inherit=True), vars(module))
            vars(module)["__screen__"] = screens[-1] if screens else None
        finally:
            _imported.update(it for it in set(sys.modules) - before if is_users(sys.modules[it]))
            # Behind the libraries again, so that a user's random.py does not replace theirs.
            _folders.add(folder)
            sys.path.sort(key=lambda entry: entry in _folders)
    return module


@contextmanager
def blamed_on(path: str, doing: str = "") -> Iterator[None]:
    """Turn whatever a user's code raises into one message that says where."""
    try:
        yield
    except Exception as error:
        raise explain(error, path, doing) from None


def explain(error: Exception, path: str, doing: str = "") -> InputError:
    if isinstance(error, InputError):
        return error
    files = [str(sys.modules[it].__file__) for it in _imported if is_users(sys.modules.get(it))]
    if is_refusal(error):
        return InputError(refusal(error, path, files))
    frames = traceback.extract_tb(error.__traceback__)
    places = [(it.filename, it.lineno) for it in frames if it.filename in (path, *files)]
    path, line = places[-1] if places else (path, getattr(error, "lineno", None))
    reason = error.msg if isinstance(error, SyntaxError) else error
    place = f"{path}{f', line {line}' if line else ''}{doing}"
    hints = (hint for words, hint in _HINTS.items() if words in str(reason))
    return InputError(f"{place}: {type(error).__name__}: {reason}{next(hints, '')}")
