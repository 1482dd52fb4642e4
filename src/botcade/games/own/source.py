"""Running a user's file, and saying where in it a mistake is."""

import ast
import importlib
import linecache
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from numba import NumbaError

from botcade.core.cache import digest
from botcade.core.errors import InputError
from botcade.games.own.chance import seeded_globally
from botcade.games.own.functions import is_users

MOST_TURNS = 200_000_000  # of one `while` loop: compiled code cannot be interrupted
_imported: set[str] = set()  # the user's own modules that game files have brought in


class _LimitLoops(ast.NodeTransformer):
    def visit_While(self, loop: ast.While) -> list[ast.stmt]:
        self.generic_visit(loop)
        turns, message = f"_turns_{loop.lineno}", f"the loop at line {loop.lineno} does not end"
        start, *guard = added = ast.parse(
            f"{turns} = 0\n{turns} += 1\nif {turns} > {MOST_TURNS}: raise RuntimeError({message!r})"
        ).body
        for statement in added:
            for node in ast.walk(statement):
                ast.copy_location(node, loop)
        loop.body[:0] = guard
        return [start, loop]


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
        sys.modules.pop(_imported.pop(), None)
    importlib.invalidate_caches()
    before = set(sys.modules)
    with blamed_on(path):
        tree = _LimitLoops().visit(ast.parse(source, path))
        try:
            with seeded_globally(0):  # A table drawn at random must be the same in every process.
                exec(compile(tree, path, "exec", dont_inherit=True), vars(module))
        finally:
            _imported.update(it for it in set(sys.modules) - before if is_users(sys.modules[it]))
            # Behind the libraries again, so that a user's random.py does not replace theirs.
            sys.path.append(sys.path.pop(sys.path.index(folder)))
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
    if isinstance(error, NumbaError):
        return InputError(_compiler_message(error, path))
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == path]
    line = lines[-1] if lines else getattr(error, "lineno", None)
    reason = error.msg if isinstance(error, SyntaxError) else error
    place = f"{path}{f', line {line}' if line else ''}{doing}"
    return InputError(f"{place}: {type(error).__name__}: {reason}")


def _compiler_message(error: Exception, path: str) -> str:
    """The heart of one of Numba's long messages, and the user's line that it is about."""
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    place = re.search(rf'{re.escape(Path(path).name)}(?:", line | \()(\d+)', text)
    causes = re.findall(r"(?:Failed in nopython mode pipeline.*\n)+\s*(.+)", text)
    ours = [cause for cause in causes if "Function(<function" not in cause]
    cause = (ours or causes or text.strip().splitlines())[0]
    cause = re.sub(r"Record\(.*?;\d+;\w+\)", "the state or rules", cause)
    return (
        f"{path}{f', line {place[1]}' if place else ''}: cannot be compiled: {cause.strip():.200}. "
        "Game functions may use numbers, tuples, NumPy arrays, math and each other."
    )
