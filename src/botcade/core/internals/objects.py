"""For kernels: Python objects, passed through without conversion."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    NativeValue,
    box,
    intrinsic,
    models,
    register_model,
    unbox,
)


class _PythonObject(types.Opaque):
    """An object that passes into or out of a kernel as it is."""


PYTHON_OBJECT = _PythonObject("python object")
register_model(_PythonObject)(models.OpaqueModel)
unbox(_PythonObject)(lambda kind, value, context: NativeValue(value))
box(_PythonObject)(lambda kind, value, context: value)


@intrinsic
def read_floats(typing: Any, sequence: Any, out: Any) -> Any:
    """Fill `out` from a Python sequence. False if that is not as many numbers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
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

    return types.boolean(sequence, out), emit


@intrinsic
def float_list(typing: Any, numbers: Any) -> Any:
    """A new Python list of an array's floats."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        array = context.make_array(numbers)(context, builder, arguments[0])
        made = python.list_new(array.nitems)
        with cgutils.for_range(builder, array.nitems) as loop:
            number = builder.load(builder.gep(array.data, [loop.index]))
            python.list_setitem(made, loop.index, python.float_from_double(number))
        return made

    return PYTHON_OBJECT(numbers), emit
