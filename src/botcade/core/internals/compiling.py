"""Compiling: its options, its events and the disk cache."""

import contextlib
import gc
import pickle
import traceback
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import compiler, event, serialize
from numba.core.runtime import rtsys

from botcade.core import cache


def options(*, counts_references: bool, **public: Any) -> dict[str, Any]:
    """Keywords for Numba's decorators."""
    return {"_nrt": counts_references, "no_cfunc_wrapper": True, **public}


def time_compiling() -> Any:
    """A context whose value has the `duration` spent compiling or loading, if that is `done`."""
    return event.install_listener("numba:compiler_lock", event.TimingListener())


def on_compile(callback: Callable[[], None]) -> None:
    """Call this whenever Numba begins to compile a function that no cache had."""

    class Listener(event.Listener):
        def on_start(self, details: Any) -> None:
            callback()

        def on_end(self, details: Any) -> None:
            pass

    event.register("numba:compile", Listener())


class _PauseCollector(event.Listener):
    """Compiling makes so many objects that looking for cycles would take a twentieth of it."""

    depth, was_on = 0, False

    def on_start(self, details: Any) -> None:
        if self.depth == 0:
            self.was_on = gc.isenabled()
            gc.disable()
        self.depth += 1

    def on_end(self, details: Any) -> None:
        self.depth -= 1
        if self.depth == 0 and self.was_on:
            gc.enable()


event.register("numba:compile", _PauseCollector())


class _KernelCache:
    """Stands in for a dispatcher's own cache. Whatever goes wrong, the kernel is compiled."""

    cache_path = None

    def __init__(self, name: str, stamp: str) -> None:
        self._name, self._stamp = name, stamp

    def _file(self, arguments: Any, context: Any) -> str:
        toolchain = numba.__version__, np.__version__, numba.config.BOUNDSCHECK
        key = cache.digest(str(tuple(arguments)), context.codegen().magic_tuple(), toolchain)
        return f"{self._name}-{key}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        with contextlib.suppress(Exception):
            if payload := cache.load(self._file(signature, context), self._stamp):
                # Refreshing imports the whole compiler, which is most of a warm start. Of all that,
                # compiled code needs only the allocator and, if it hashes strings, their secret.
                rtsys.initialize(context)
                if b"_numba_hashsecret" in payload:
                    context.refresh()
                compiled = compiler.CompileResult._rebuild(context, *pickle.loads(payload))
                # A class of the user's may have the name that another had.
                return compiled if compiled.signature.args == tuple(signature) else None
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):
            if not (compiled.library.has_dynamic_globals or compiled.lifted):
                file = self._file(compiled.signature.args, compiled.target_context)
                cache.store(file, self._stamp, serialize.dumps(compiled._reduce()))

    def flush(self) -> None:
        pass


def keep_on_disk(dispatcher: Any, name: str, stamp: str) -> None:
    dispatcher._cache = _KernelCache(name, stamp)


def ignore_literals(dispatcher: Any) -> None:
    """Numba would compile it again for a call in which a number happens to be known."""
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: template(
        tuple(map(types.unliteral, given)), named
    )


def places_compiled(error: Exception) -> str:
    """The lines, innermost first, that Numba was at when it failed with no message of its own."""
    workers = [frame.f_locals.get("self") for frame, _ in traceback.walk_tb(error.__traceback__)]
    return " ".join(str(it.loc) for it in reversed(workers) if hasattr(it, "loc"))


# Numba asks this of the items of an array in a record, and its own Boolean does not say.
types.Boolean.bitwidth = 8
