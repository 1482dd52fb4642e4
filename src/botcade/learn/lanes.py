"""Lanes: a few 32-bit floats that compiled code works on at once, in vector registers.

Numba unrolls a layer's short loops into scalar code. With lanes a layer is written as arithmetic
on whole rows (`+`, `-`, `*`, `/` with lanes or numbers), and is vectorised
on every processor. The rounding of each operation is fixed, so all processors agree to the bit.
These functions exist only in kernels.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from botcade.core.jit import inline

Lanes = Any
TANH_LIMIT = 4.97  # where the fraction in `tanh` reaches 1


class _LanesType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"lanes{width}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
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
def load(typing: Any, array: Any, first: Any, width: Any) -> Any:
    """array[first : first + width] of a float32 array. `width` must be a constant."""
    if not (_is_row(array, types.float32) and isinstance(width, types.IntegerLiteral)):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        place = _address(context, builder, array, values[0], values[1], width.literal_value)
        return builder.load(place, align=4)

    return _LanesType(width.literal_value)(array, types.intp, width), emit


@intrinsic
def store(typing: Any, array: Any, first: Any, lanes: Any) -> Any:
    """Write lanes into a float64 array, from array[first] on."""
    if not _is_row(array, types.float64):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        place = _address(context, builder, array, values[0], values[1], lanes.width)
        wide = builder.fpext(values[2], ir.VectorType(ir.DoubleType(), lanes.width))
        builder.store(wide, place, align=8)

    return types.void(array, types.intp, lanes), emit


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any, width: int) -> Any:
    """Lanes as they are, or a number in every lane."""
    if isinstance(kind, _LanesType):
        return value
    blank = ir.Constant(ir.VectorType(ir.FloatType(), width), ir.Undefined)
    number = context.cast(builder, value, kind, types.float32)
    lone = builder.insert_element(blank, number, ir.IntType(32)(0))
    return builder.shuffle_vector(lone, blank, ir.VectorType(ir.IntType(32), width)(None))


def _lane_by_lane(instruction: Any, name: Any = None) -> Any:
    """Define an operator, or else a new function, for lanes with lanes or with a number."""

    def function(left: Lanes, right: Lanes) -> Lanes:
        raise NotImplementedError("lanes exist only in kernels")

    @type_callable(name or function)
    def result_type(typing: Any) -> Any:
        return lambda left, right: _lanes_among(left, right)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        width, pairs = signature.return_type.width, zip(values, signature.args, strict=True)
        return instruction(builder, *(_as_lanes(context, builder, *pair, width) for pair in pairs))

    for kinds in ((_LanesType, _LanesType), (_LanesType, types.Float), (types.Float, _LanesType)):
        lower_builtin(name or function, *kinds)(emit)
    return function


def _lanes_among(*kinds: Any) -> _LanesType | None:
    found = {kind for kind in kinds if isinstance(kind, _LanesType)}
    return found.pop() if len(found) == 1 else None


_lane_by_lane(ir.IRBuilder.fadd, operator.add)
_lane_by_lane(ir.IRBuilder.fsub, operator.sub)
_lane_by_lane(ir.IRBuilder.fmul, operator.mul)
_lane_by_lane(ir.IRBuilder.fdiv, operator.truediv)
# Each gives its second argument where the first is NaN.
at_least = _lane_by_lane(lambda code, a, b: code.select(code.fcmp_ordered(">", a, b), a, b))
at_most = _lane_by_lane(lambda code, a, b: code.select(code.fcmp_ordered("<", a, b), a, b))


@intrinsic
def multiply_add(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    """left * right + addend, rounded once. Any of them may be a number."""
    kind = _lanes_among(left, right, addend)
    if kind is None:
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        parts = [_as_lanes(context, builder, *pair, kind.width) for pair in pairs]
        shape = ir.FunctionType(parts[0].type, [parts[0].type] * 3)
        fused = cgutils.get_or_insert_function(builder.module, shape, f"llvm.fma.v{kind.width}f32")
        return builder.call(fused, parts)

    return kind(left, right, addend), emit


@intrinsic
def lane(typing: Any, lanes: Any, index: Any) -> Any:
    """One of the numbers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(*values)

    return types.float32(lanes, types.intp), emit


@inline
def tanh(x: Lanes) -> Lanes:
    """Lambert's continued fraction, cut off where it is within 0.0001 of tanh everywhere."""
    x = at_most(at_least(x, -TANH_LIMIT), TANH_LIMIT)
    square = x * x
    above = multiply_add(square, multiply_add(square, square + 378.0, 17325.0), 135135.0)
    below = multiply_add(square, multiply_add(square, 28.0, 3150.0), 62370.0)
    return x * above / multiply_add(square, below, 135135.0)
