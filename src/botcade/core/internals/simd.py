"""For kernels: SIMD vectors."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    register_model,
    type_callable,
)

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
