"""Calling a kernel without Numba's look at its arguments, which can outlast the kernel itself."""

from typing import Any

from botcade.core.jit import compiled_for
from botcade.core.types import Kernel


def with_fixed_types(kernel: Kernel) -> Kernel:
    """`kernel`, for arguments that always have the types that they have in the first call."""
    compiled = None

    def call(*arguments: Any) -> Any:
        nonlocal compiled
        compiled = compiled or compiled_for(kernel, *arguments)
        return compiled(*arguments)

    return call
