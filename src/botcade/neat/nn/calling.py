"""The kernel behind `activate`, which takes and returns Python's own sequences.

Going through NumPy arrays would cost several times what a small network takes to run.
"""

import functools
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, box, intrinsic, models, register_model, unbox

from botcade.core.jit import holding_gil
from botcade.core.types import Array
from botcade.neat.engine.networks import SKIP_NONE, UNIT, WIRE, Networks, propagate


class _PythonObject(types.Opaque):
    """An object that passes into or out of a kernel as it is."""


_PYTHON_OBJECT = _PythonObject("python object")
register_model(_PythonObject)(models.OpaqueModel)
unbox(_PythonObject)(lambda kind, value, context: NativeValue(value))
box(_PythonObject)(lambda kind, value, context: value)


@intrinsic
def _read_floats(typing: Any, sequence: Any, out: Any) -> Any:
    """Fill `out` from a Python sequence. False if that is not as many numbers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        array = context.make_array(out)(context, builder, arguments[1])
        getter = ir.FunctionType(python.pyobj, [python.pyobj, python.py_ssize_t])
        get_item = cgutils.get_or_insert_function(builder.module, getter, "PyTuple_GetItem")
        items = python.sequence_tuple(arguments[0])
        fits = cgutils.alloca_once_value(builder, cgutils.false_bit)
        with builder.if_then(cgutils.is_not_null(builder, items)):
            with builder.if_then(builder.icmp_signed("==", python.tuple_size(items), array.nitems)):
                with cgutils.for_range(builder, array.nitems) as loop:
                    number = python.float_as_double(builder.call(get_item, [items, loop.index]))
                    builder.store(number, builder.gep(array.data, [loop.index]))
                builder.store(builder.not_(python.c_api_error()), fits)
            python.decref(items)
        python.err_clear()
        return builder.load(fits)

    return types.boolean(sequence, out), generate


@intrinsic
def _float_list(typing: Any, numbers: Any) -> Any:
    """A new Python list of an array's floats."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        array = context.make_array(numbers)(context, builder, arguments[0])
        made = python.list_new(array.nitems)
        with cgutils.for_range(builder, array.nitems) as loop:
            number = builder.load(builder.gep(array.data, [loop.index]))
            python.list_setitem(made, loop.index, python.float_from_double(number))
        return made

    return _PYTHON_OBJECT(numbers), generate


@holding_gil
def _activate(networks: Networks, network: int, rows: Array, row: int, inputs: Any) -> Any:
    values, first_output = rows[row], networks.inputs
    if not _read_floats(inputs, values[:first_output]):
        return _float_list(values[:0])
    propagate(networks, network, values, networks.delay > 0, SKIP_NONE)
    return _float_list(values[first_output : first_output + networks.outputs])


@functools.cache
def activator() -> Callable[..., list[float]]:
    """activate(networks, network, rows, row, inputs) -> outputs, or [] if the inputs do not fit.

    It skips Numba's look at its arguments' types, so they must be exactly these.
    """
    arrays = [types.Array(numba.from_dtype(dtype), 1, "C") for dtype in (UNIT, WIRE)]
    fields = [arrays[0], types.uint64[::1], arrays[1], *[types.int64] * 5]
    networks = types.NamedTuple(fields, Networks)
    signature = (networks, types.int64, types.float64[:, ::1], types.int64, _PYTHON_OBJECT)
    return _activate.compile(signature)  # type: ignore[attr-defined]
