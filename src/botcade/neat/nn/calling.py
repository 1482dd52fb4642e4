"""The kernel behind `activate`, which takes and returns Python's own sequences.

Going through NumPy arrays would cost several times what a small network takes to run.
"""

import functools
from collections.abc import Callable
from typing import Any

import numba
from numba import types

from botcade.core.internals.objects import PYTHON_OBJECT, float_list, read_floats
from botcade.core.jit import holding_gil
from botcade.core.types import Array
from botcade.neat.engine.networks import SKIP_NONE, UNIT, WIRE, Networks, propagate


@holding_gil
def _activate(networks: Networks, network: int, rows: Array, row: int, inputs: Any) -> Any:
    values, first_output = rows[row], networks.inputs
    if not read_floats(inputs, values[:first_output]):
        return float_list(values[:0])
    propagate(networks, network, values, networks.delay > 0, SKIP_NONE)
    return float_list(values[first_output : first_output + networks.outputs])


def networks_type() -> Any:
    units, wires = (types.Array(numba.from_dtype(dtype), 1, "C") for dtype in (UNIT, WIRE))
    return types.NamedTuple([units, types.uint64[::1], wires, *[types.int64] * 5], Networks)


@functools.cache
def activator() -> Callable[..., list[float]]:
    """activate(networks, network, rows, row, inputs) -> outputs, or [] if the inputs do not fit.

    It skips Numba's look at its arguments' types, so they must be exactly these.
    """
    signature = (networks_type(), types.int64, types.float64[:, ::1], types.int64, PYTHON_OBJECT)
    return _activate.compile(signature)  # type: ignore[attr-defined]
