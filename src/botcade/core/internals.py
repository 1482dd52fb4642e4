"""Every use of Numba's private names and of LLVM, so that a new Numba has one file to upset.

In order: compiling and the disk cache; records and tuples in arrays of words; Python objects passed
through kernels; and SIMD vectors. All but the first exist only in kernels.
"""

import contextlib
import gc
import operator
import pickle
import traceback
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, compiler, event, serialize
from numba.core.runtime import rtsys
from numba.cpython.unsafe.numbers import leading_zeros as leading_zeros
from numba.cpython.unsafe.numbers import trailing_zeros as trailing_zeros
from numba.extending import (
    NativeValue,
    box,
    intrinsic,
    lower_builtin,
    models,
    register_model,
    type_callable,
    unbox,
)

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


@intrinsic
def borrowed(typing: Any, value: Any) -> Any:
    """An array, or tuples that hold arrays, without the reference counts that threads fight over.

    The caller must keep the arrays alive.
    """

    def strip(context: Any, builder: Any, kind: Any, held: Any) -> Any:
        if isinstance(kind, types.Array):
            array = context.make_array(kind)(context, builder, held)
            array.meminfo = array.meminfo.type(None)
            return array._getvalue()
        if isinstance(kind, types.BaseTuple):
            pairs = zip(kind, cgutils.unpack_tuple(builder, held, len(kind)), strict=True)
            return context.make_tuple(builder, kind, [strip(context, builder, *it) for it in pairs])
        context.nrt.incref(builder, kind, held)
        return held

    return value(value), lambda context, builder, _, given: strip(context, builder, value, given[0])


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to load an item of a flat array into the processor's cache, and do not wait for it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        place = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        hints = [cgutils.int32_t(it) for it in (0, 3, 1)]  # to read, to keep, and data
        kind = ir.FunctionType(ir.VoidType(), [place.type, *(it.type for it in hints)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [place, *hints])

    return types.none(array, types.uintp), emit


@intrinsic
def copy_words(typing: Any, source: Any, target: Any, count: Any) -> Any:
    """From the front of one flat array of 64-bit words to that of another, in wide moves."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        origin = context.make_array(source)(context, builder, values[0]).data
        end = context.make_array(target)(context, builder, values[1]).data
        cgutils.raw_memcpy(builder, end, origin, values[2], 8, align=8)

    return types.none(source, target, types.intp), emit


def word_comparer(count: int) -> Callable[..., Any]:
    """A function (one, other, first) on flat arrays of 64-bit words, in vector steps.

    It gives a bit for each of `count` words from `first`, set if the two differ there.
    """

    def differing(typing: Any, one: Any, other: Any, first: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            word, vectors = ir.IntType(64), []
            vector = ir.VectorType(word, count)
            for kind, value in zip((one, other), values, strict=False):
                data = context.make_array(kind)(context, builder, value).data
                place = builder.bitcast(builder.gep(data, [values[2]]), vector.as_pointer())
                vectors.append(builder.load(place, align=8, typ=vector))
            flags = builder.icmp_unsigned("!=", *vectors)
            return builder.zext(builder.bitcast(flags, ir.IntType(count)), word)

        return types.uint64(one, other, types.intp), emit

    return intrinsic(differing)


def record_reader(dtype: np.dtype[Any], first_word: int = 0) -> Callable[..., Any]:
    """A function (words, index) for the `index`th record from `first_word` of 64-bit words on.

    It is `ndarray.view` without its checks, which would cost more than a game's whole step.
    """

    def record_at(typing: Any, words: Any, index: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            number, data = (
                values[1].type,
                context.make_array(words)(context, builder, values[0]).data,
            )
            word = builder.mul(values[1], number(dtype.itemsize // 8))
            place = builder.gep(data, [builder.add(word, number(first_word))])
            return builder.bitcast(place, context.get_value_type(signature.return_type))

        return numba.from_dtype(dtype)(words, types.intp), emit

    return intrinsic(record_at)


def _as_pointer(context: Any, builder: Any, words: Any, array: Any, kind: Any) -> Any:
    data = context.make_array(words)(context, builder, array).data
    return builder.bitcast(data, context.get_data_type(kind).as_pointer())


@intrinsic
def words_for(typing: Any, value: Any) -> Any:
    """How many 64-bit words `pack` needs for this value."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        size = context.get_abi_sizeof(context.get_data_type(value))
        return context.get_constant(types.intp, -(-size // 8))

    return types.intp(value), emit


@intrinsic
def pack(typing: Any, words: Any, value: Any, like: Any) -> Any:
    """Keep a tuple of the same type as `like`. Python must keep the arrays in it alive."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        place = _as_pointer(context, builder, words, values[0], like)
        context.pack_value(builder, like, values[1], place)

    return (types.none(words, value, like), emit) if value == like else None


@intrinsic
def unpack(typing: Any, words: Any, like: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        place = _as_pointer(context, builder, words, values[0], like)
        return context.unpack_value(builder, like, place)

    return like(words, like), emit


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


# A SIMD vector is a few 32-bit floats that are worked on at once, with `+`, `-`, `*` and `/`.
# Numba would unroll a layer's short loops into scalar code. The rounding of each operation is
# fixed, so all processors agree to the bit.
Vector = Any


class _VectorType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"simd{width}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.FloatType(), kind.width))


def _address(context: Any, builder: Any, kind: Any, array: Any, first: Any, width: int) -> Any:
    """A pointer to array[first : first + width], whose end is checked if bounds checking is on."""
    view = context.make_array(kind)(context, builder, array)
    last = builder.add(first, first.type(width - 1))
    cgutils.get_item_pointer(
        context, builder, kind, view, [last], boundscheck=context.enable_boundscheck
    )
    row = ir.VectorType(context.get_value_type(kind.dtype), width)
    return builder.bitcast(builder.gep(view.data, [first]), row.as_pointer())


def _is_row(array: Any, dtype: Any) -> bool:
    return bool(array.dtype == dtype and array.ndim == 1 and array.layout == "C")


@intrinsic(prefer_literal=True)
def load_vector(typing: Any, array: Any, first: Any, width: Any) -> Any:
    """array[first : first + width] of a float32 array. `width` must be a constant."""
    if not (_is_row(array, types.float32) and isinstance(width, types.IntegerLiteral)):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        place = _address(context, builder, array, values[0], values[1], width.literal_value)
        return builder.load(place, align=4)

    return _VectorType(width.literal_value)(array, types.intp, width), emit


@intrinsic
def store_vector(typing: Any, array: Any, first: Any, vector: Any) -> Any:
    """Write a vector into an array of floats, from array[first] on."""
    if not (_is_row(array, types.float64) or _is_row(array, types.float32)):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        place = _address(context, builder, array, values[0], values[1], vector.width)
        row = ir.VectorType(context.get_value_type(array.dtype), vector.width)
        stored = builder.fpext(values[2], row) if array.dtype == types.float64 else values[2]
        builder.store(stored, place, align=4)

    return types.void(array, types.intp, vector), emit


def _as_vector(context: Any, builder: Any, value: Any, kind: Any, width: int) -> Any:
    """A vector as it is, or a number in every element."""
    if isinstance(kind, _VectorType):
        return value
    blank = ir.Constant(ir.VectorType(ir.FloatType(), width), ir.Undefined)
    number = context.cast(builder, value, kind, types.float32)
    lone = builder.insert_element(blank, number, ir.IntType(32)(0))
    return builder.shuffle_vector(lone, blank, ir.VectorType(ir.IntType(32), width)(None))


def _elementwise(instruction: Any, name: Any = None) -> Any:
    """Define an operator, or else a new function, for a vector with another or with a number."""

    def function(left: Vector, right: Vector) -> Vector:
        raise NotImplementedError("SIMD vectors exist only in kernels")

    @type_callable(name or function)
    def result_type(typing: Any) -> Any:
        return lambda left, right: _vector_among(left, right)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        width, pairs = signature.return_type.width, zip(values, signature.args, strict=True)
        return instruction(builder, *(_as_vector(context, builder, *pair, width) for pair in pairs))

    for kinds in (
        (_VectorType, _VectorType),
        (_VectorType, types.Float),
        (types.Float, _VectorType),
    ):
        lower_builtin(name or function, *kinds)(emit)
    return function


def _vector_among(*kinds: Any) -> _VectorType | None:
    found = {kind for kind in kinds if isinstance(kind, _VectorType)}
    return found.pop() if len(found) == 1 else None


_elementwise(ir.IRBuilder.fadd, operator.add)
_elementwise(ir.IRBuilder.fsub, operator.sub)
_elementwise(ir.IRBuilder.fmul, operator.mul)
_elementwise(ir.IRBuilder.fdiv, operator.truediv)
# Each gives its second argument where the first is NaN.
at_least = _elementwise(lambda code, a, b: code.select(code.fcmp_ordered(">", a, b), a, b))
at_most = _elementwise(lambda code, a, b: code.select(code.fcmp_ordered("<", a, b), a, b))


@intrinsic
def multiply_add(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    """left * right + addend, rounded once. Any of them may be a number."""
    kind = _vector_among(left, right, addend)
    if kind is None:
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        parts = [_as_vector(context, builder, *pair, kind.width) for pair in pairs]
        shape = ir.FunctionType(parts[0].type, [parts[0].type] * 3)
        fused = cgutils.get_or_insert_function(builder.module, shape, f"llvm.fma.v{kind.width}f32")
        return builder.call(fused, parts)

    return kind(left, right, addend), emit


@intrinsic
def element(typing: Any, vector: Any, index: Any) -> Any:
    """One of the numbers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(*values)

    return types.float32(vector, types.intp), emit
