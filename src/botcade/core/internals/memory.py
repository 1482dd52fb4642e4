"""For kernels: borrowed arrays, bit counts, and records and tuples in arrays of words."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import leading_zeros as leading_zeros
from numba.cpython.unsafe.numbers import trailing_zeros as trailing_zeros
from numba.extending import (
    intrinsic,
)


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
