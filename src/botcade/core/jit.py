"""The decorators that compile our kernels.

Kernels release the GIL, are cached on disk, and divide by zero as NumPy does. All but
`allocating` ones run without reference counting, which would otherwise cost two atomic
operations for every array that they slice or pass on; in exchange they cannot create or
return arrays, or assign one array to a slice of another.
"""

import functools
import logging
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypeVar, cast

import numba
from numba.extending import register_jitable

from botcade.core.cache import digest, module_stamp
from botcade.core.internals import compiling
from botcade.core.types import Kernel

F = TypeVar("F", bound=Callable[..., Any])

_options = functools.partial(compiling.options, counts_references=False, error_model="numpy")

compiling.on_compile(lambda: logging.getLogger("botcade.compiling").info("compiling a kernel"))


class Origin(NamedTuple):
    """What a compiled function is called, and a hash of its sources (None: do not cache)."""

    name: str
    stamp: str | None


def origin(part: Any) -> Origin:
    """The origin of a kernel, or of a constant that is compiled into one."""
    if not callable(part):
        return Origin(repr(part), "")
    function = getattr(part, "py_func", part)
    if not hasattr(function, "origin"):
        name = f"{function.__module__}.{function.__name__}"
        function.origin = Origin(name, module_stamp(function.__module__))
    return cast(Origin, function.origin)


def _compile(function: F, *, counts_references: bool = False, **options: Any) -> F:
    options = _options(counts_references=counts_references, **{"nogil": True} | options)
    dispatcher = numba.njit(**options)(function)
    name, stamp = origin(function)
    if stamp is not None:
        compiling.keep_on_disk(dispatcher, name, stamp)
    return cast(F, dispatcher)


def kernel(function: F) -> F:
    """Compile a function that Python calls, or that is too large to inline."""
    return _compile(function)


def allocating(function: F) -> F:
    """Compile a kernel that creates arrays or lists."""
    return _compile(function, counts_references=True)


def holding_gil(function: F) -> F:
    """Compile a kernel that touches Python objects, or is too brief to repay releasing the GIL."""
    return _compile(function, nogil=False)


def inline(function: F) -> F:
    """Compile a function into the kernels that call it. From Python it runs uncompiled."""
    return cast(F, register_jitable(**_options(forceinline=True))(function))


def linked(function: F, *, counts_references: bool = False) -> F:
    """Like `inline`, but kept on disk, so that a caller that has changed need not compile it again.

    From Python, call its `py_func`.
    """
    options = {"forceinline": True, "no_cpython_wrapper": True}
    dispatcher = _compile(function, counts_references=counts_references, **options)
    compiling.ignore_literals(dispatcher)
    return dispatcher


def helper(function: F) -> F:
    """Like `inline`, but compiled once and called: for larger functions with several callers."""
    return cast(F, register_jitable(**_options(forceinline=False))(function))


def template(compile_with: Callable[[Kernel], Kernel]) -> Callable[[F], F]:
    """Make a function that returns a closure over kernels and constants return it compiled.

    Each set of arguments gives one kernel, with those parts compiled into it and its own place
    in the disk cache. This is how one loop serves every game and bot at full speed.
    """

    def decorate(factory: F) -> F:
        @functools.cache
        def specialise(*parts: Any) -> Kernel:
            function = factory(*parts)
            names, stamps = zip(*map(origin, (factory, *parts)), strict=True)
            stamp = None if None in stamps else digest(stamps)
            function.origin = Origin(f"{names[0]}.{digest(names)}", stamp)
            # Symbols in machine code are named after this, and must differ between versions.
            function.__qualname__ = f"{function.__name__}_{digest(names, stamps)}"
            function.made_by = (specialise, parts)
            return compile_with(function)

        return cast(F, functools.wraps(factory)(specialise))

    return decorate


class Portable:
    """Unpickles as the kernel that it wraps, made again or imported where it is opened."""

    def __init__(self, part: Any) -> None:
        self.part = part

    def __reduce__(self) -> tuple[Any, ...]:
        function = getattr(self.part, "py_func", self.part)
        if hasattr(function, "made_by"):
            specialise, parts = function.made_by
            return specialise, tuple(Portable(part) if callable(part) else part for part in parts)
        return resolve_name, (f"{function.__module__}:{function.__qualname__}",)


def compiled_for(function: Kernel, *arguments: Any) -> Kernel:
    """A kernel that skips Numba's look at its arguments, which must have these ones' types."""
    return function.compile(tuple(map(numba.typeof, arguments)))  # type: ignore[attr-defined]
