"""Changes to a user's code that make what is plain in Python hold when it is compiled.

Numba has no constant lists, cannot be interrupted in an endless loop, and fills arrays badly.
"""

import ast
import copy
import functools
import linecache
from collections.abc import Iterator
from types import CodeType
from typing import Any

import numba
import numpy as np

from botcade.games.own.filling import apart, fill, operand, put
from botcade.games.own.habits import ReplaceCalls, index_of
from botcade.games.own.tables import LookUpTables, Tables, place_of, value_or

Arrays = tuple[tuple[str, int], ...]  # the state's fields that are arrays, with their axes
HELPERS = {
    f"_botcade_{helper.__name__}": helper
    for helper in (apart, fill, index_of, operand, place_of, put, slice, value_or)
}
# Of one `while` loop. Either takes a second or a few.
MOST_TURNS_COMPILED, MOST_TURNS_IN_PYTHON = 200_000_000, 20_000_000
_LONGEST_TUPLE = 1000  # Numba's limit
_SHORT = 16  # items of a list that are quicker to pick from a tuple than from an array


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


class _LimitLoops(ast.NodeTransformer):
    def __init__(self, limit: int) -> None:
        self._limit = limit

    def visit_While(self, loop: ast.While) -> list[ast.stmt]:
        self.generic_visit(loop)
        turns, message = f"_turns_{loop.lineno}", f"the loop at line {loop.lineno} does not end"
        check = f"if {turns} > {self._limit}: raise RuntimeError({message!r})"
        start, *guard = added = ast.parse(f"{turns} = 0\n{turns} += 1\n{check}").body
        for statement in added:
            for node in ast.walk(statement):
                ast.copy_location(node, loop)
        loop.body[:0] = guard
        return [start, loop]


class _FillArrays(ast.NodeTransformer):
    """Hands assignments to the state's arrays, or to their rows, to `fill` and `put`."""

    def __init__(self, arrays: Arrays) -> None:
        self._axes = dict(arrays)

    def _axes_of(self, node: ast.expr) -> int:
        """The most that a field or a part of one can have; 0 for anything else."""
        if isinstance(node, ast.Attribute):
            return self._axes.get(node.attr, 0)
        if not isinstance(node, ast.Subscript):
            return 0
        parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        return max(0, self._axes_of(node.value) - sum(not _is_slice(part) for part in parts))

    def _operands(self, left: ast.expr, right: ast.expr) -> tuple[ast.expr, ast.expr]:
        if self._axes_of(left) and not isinstance(right, ast.Constant):
            return left, _call("operand", right)
        if self._axes_of(right) and not isinstance(left, ast.Constant):
            return _call("operand", left), right
        return left, right

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        node.left, node.right = self._operands(node.left, node.right)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ops[0], ast.Eq | ast.NotEq):
            node.left, node.comparators[0] = self._operands(node.left, node.comparators[0])
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        """Numba cannot add a tuple, or a wider kind of integer, to an array in place."""
        calls = any(isinstance(part, ast.Call) for part in ast.walk(node.target))
        if calls or not self._axes_of(node.target):
            return self.generic_visit(node)
        value = ast.BinOp(_loaded(node.target), node.op, node.value)
        return self.visit_Assign(_located(ast.Assign([node.target], value), node))

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        self.generic_visit(node)
        fills: list[ast.stmt] = []

        def through_name(target: ast.expr) -> ast.expr:
            if isinstance(target, ast.Tuple):
                target.elts = list(map(through_name, target.elts))
            if not self._axes_of(target):
                return target
            name = f"_value_{node.lineno}_{target.col_offset}"
            value, place = ast.Name(name, ast.Load()), _loaded(target)
            if isinstance(place, ast.Subscript):  # Not `fill`, as a mask would pick a copy.
                fills.append(ast.Expr(_call("put", place.value, _index(place.slice), value)))
            else:
                fills.append(ast.Expr(_call("fill", place, value)))
            return ast.Name(name, ast.Store())

        first = node.targets[0]
        if isinstance(first, ast.Tuple) and isinstance(node.value, ast.Tuple):
            # In a swap, the first array would be overwritten before it had been read.
            for at, (target, value) in enumerate(zip(first.elts, node.value.elts, strict=False)):
                if self._axes_of(target) and self._axes_of(value):
                    node.value.elts[at] = _call("apart", value)
        node.targets = list(map(through_name, node.targets))
        return [_located(statement, node) for statement in (node, *fills)]


def _is_slice(index: ast.AST) -> bool:
    return isinstance(index, ast.Slice) or getattr(index, "value", None) is ...


def _index(index: ast.expr) -> ast.expr:
    """As an argument, in which a colon cannot stand."""
    if isinstance(index, ast.Tuple):
        return ast.Tuple(list(map(_index, index.elts)), ast.Load())
    if isinstance(index, ast.Slice):
        ends = [index.lower, index.upper, *filter(None, [index.step])]
        return _call("slice", *(end or ast.Constant(None) for end in ends))
    return index


def _loaded(target: Any) -> Any:
    twin = copy.deepcopy(target)
    twin.ctx = ast.Load()
    return twin


def _located(statement: Any, original: ast.stmt) -> Any:
    return ast.fix_missing_locations(ast.copy_location(statement, original))


def _call(helper: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(f"_botcade_{helper}", ast.Load()), list(arguments), [])


def rewritten(code: CodeType, arrays: Arrays, tables: Tables, most_turns: int) -> CodeType:
    """A function's code with these changes, or as it is if its source is not to be had."""
    source = "".join(linecache.getlines(code.co_filename))
    found = _rewritten_file(source, code.co_filename, arrays, tables, most_turns)
    twins = found.get(_identity(code), [])
    return twins[0] if len(twins) == 1 else code


def _identity(code: CodeType) -> tuple[Any, ...]:
    return code.co_name, code.co_firstlineno, code.co_freevars


@functools.lru_cache(maxsize=16)
def _rewritten_file(
    source: str, path: str, arrays: Arrays, tables: Tables, most_turns: int
) -> dict[Any, list[CodeType]]:
    tree = ast.parse(source, path)
    changes = LookUpTables(tables), ReplaceCalls(), _LimitLoops(most_turns), _FillArrays(arrays)
    for change in changes:
        tree = change.visit(tree)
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
