"""Changes to a user's code that make what is plain in Python hold when it is compiled.

Numba would copy the wrong bytes for `state.board = np.rot90(state.board)`, refuses a tuple where
NumPy takes one, has no constant lists, and cannot be interrupted in an endless loop.
"""

import ast
import functools
import linecache
import operator
from collections.abc import Iterator
from types import CodeType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import overload

# Of one `while` loop. Either takes a second or a few.
MOST_TURNS_COMPILED, MOST_TURNS_IN_PYTHON = 200_000_000, 20_000_000
_LONGEST_TUPLE = 1000  # Numba's limit
_SHORT = 16  # items of a list that are quicker to pick from a tuple than from an array


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


class LimitLoops(ast.NodeTransformer):
    def __init__(self, limit: int) -> None:
        self._limit, self._depth = limit, 0

    def visit_FunctionDef(self, function: ast.FunctionDef) -> ast.AST:
        self._depth += 1
        self.generic_visit(function)
        self._depth -= 1
        return function

    def visit_While(self, loop: ast.While) -> list[ast.stmt]:
        self.generic_visit(loop)
        if not self._depth:
            return [loop]
        turns, message = f"_turns_{loop.lineno}", f"the loop at line {loop.lineno} does not end"
        check = f"if {turns} > {self._limit}: raise RuntimeError({message!r})"
        start, *guard = added = ast.parse(f"{turns} = 0\n{turns} += 1\n{check}").body
        for statement in added:
            for node in ast.walk(statement):
                ast.copy_location(node, loop)
        loop.body[:0] = guard
        return [start, loop]


class _FillArrays(ast.NodeTransformer):
    """Makes `state.food = value` into `state.food[...] = value`, for the fields that are arrays."""

    def __init__(self, arrays: tuple[str, ...]) -> None:
        self._arrays = arrays

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if not (isinstance(node.ctx, ast.Store) and node.attr in self._arrays):
            return node
        node.ctx = ast.Load()
        return ast.copy_location(ast.Subscript(node, ast.Constant(...), ast.Store()), node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        target = node.targets[0]
        if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
            # In a swap, the first array would be overwritten before it had been read.
            for at, part in enumerate(target.elts[: len(node.value.elts)]):
                if isinstance(part, ast.Attribute) and self._is_in_array(part):
                    node.value.elts[at] = _called(_apart, node.value.elts[at])
        elif self._is_in_array(target) and len(node.targets) == 1:
            may_be_mixed = isinstance(node.value, ast.Tuple | ast.List)
            if may_be_mixed or isinstance(target, ast.Attribute):
                node.value = _called(_alike, node.value)
        return self.generic_visit(node)

    def _is_in_array(self, node: ast.expr) -> bool:
        while isinstance(node, ast.Subscript):
            node = node.value
        return isinstance(node, ast.Attribute) and node.attr in self._arrays


def _called(function: Any, argument: ast.expr) -> ast.expr:
    name = ast.copy_location(ast.Name(function.__name__, ast.Load()), argument)
    return ast.copy_location(ast.Call(name, [argument], []), argument)


def _alike(values: Any) -> Any:
    """Numbers in a form that Numba can assign to an array."""
    return values


@overload(_alike, jit_options={"forceinline": True})
def _alike_compiled(values):  # type: ignore[no-untyped-def]
    nested = isinstance(getattr(values, "dtype", None), types.BaseTuple | types.List)
    if nested or isinstance(values, types.Tuple):
        return lambda values: np.array(values)
    return lambda values: values


def _apart(values: Any) -> Any:
    return np.array(values)


@overload(_apart, jit_options={"forceinline": True})
def _apart_compiled(values):  # type: ignore[no-untyped-def]
    if isinstance(values, types.Array):
        return lambda values: values.copy()
    return lambda values: _alike(values)


HELPERS = {function.__name__: function for function in (_alike, _apart)}


def _take_tuples(operation: Any) -> None:
    """Let an array be added to a tuple, and so on."""

    @overload(operation)
    def with_tuple(left, right):  # type: ignore[no-untyped-def]
        if isinstance(left, types.Array) and isinstance(right, types.BaseTuple | types.List):
            return lambda left, right: operation(left, np.array(right))
        if isinstance(right, types.Array) and isinstance(left, types.BaseTuple):
            return lambda left, right: operation(np.array(left), right)
        return None


for _name in ("add", "sub", "mul", "mod", "eq", "ne", "iadd", "isub", "imul", "imod"):
    _take_tuples(getattr(operator, _name))


@overload(float)
def _float_of_truth(value):  # type: ignore[no-untyped-def]
    """Numba lacks `float(True)`, which is how people write a reward."""
    return (lambda value: 1.0 * value) if isinstance(value, types.Boolean) else None


def rewritten(code: CodeType, arrays: tuple[str, ...], most_turns: int) -> CodeType:
    """A function's code with these changes, or as it is if its source is not to be had."""
    source = "".join(linecache.getlines(code.co_filename))
    twins = _rewritten_file(source, code.co_filename, arrays, most_turns).get(_identity(code), [])
    return twins[0] if len(twins) == 1 else code


def _identity(code: CodeType) -> tuple[Any, ...]:
    return code.co_name, code.co_firstlineno, code.co_freevars


@functools.lru_cache(maxsize=16)
def _rewritten_file(
    source: str, path: str, arrays: tuple[str, ...], most_turns: int
) -> dict[Any, list[CodeType]]:
    tree = _FillArrays(arrays).visit(LimitLoops(most_turns).visit(ast.parse(source, path)))
    found: dict[Any, list[CodeType]] = {}
    for code in codes_in(compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)):
        found.setdefault(_identity(code), []).append(code)
    return found


def frozen(constant: Any) -> Any:
    """A list or a set as a tuple or an array, which Numba can keep as a constant."""
    if type(constant) not in (list, tuple, set, frozenset):
        return constant
    is_set = isinstance(constant, set | frozenset)
    items = tuple(map(frozen, sorted(constant, key=repr) if is_set else constant))
    try:
        alike = len({numba.typeof(item) for item in items}) <= 1
    except ValueError:
        return items
    if isinstance(constant, tuple) and len(items) <= _LONGEST_TUPLE:
        return items
    # `(x, y) in WALLS` asks another question of an array.
    has_tuples = any(isinstance(item, tuple) for item in constant)
    if alike and len(items) <= (_LONGEST_TUPLE if has_tuples else _SHORT):
        return items
    try:
        array = np.array(items)
    except ValueError:
        return items
    if array.dtype.kind not in "biuf":
        return items
    if has_tuples and array.ndim == 2 and len(items) <= _LONGEST_TUPLE:
        return tuple(zip(*(np.array(it).tolist() for it in zip(*items, strict=True)), strict=True))
    array.flags.writeable = False
    return array
