"""What people write every day in Python, and Numba lacks."""

import ast
import math
from typing import Any

import numpy as np
from numba import types
from numba.extending import overload

from botcade.games.own.tables import place_of

_SEQUENCE = types.BaseTuple | types.List | types.Array
_HARMLESS = {"abs", "bool", "float", "int", "len", "max", "min", "range", "round", "sum"}


@overload(float)
def _float_of_truth(value):  # type: ignore[no-untyped-def]
    return (lambda value: 1.0 * value) if isinstance(value, types.Boolean) else None


@overload(np.clip)
def _clip_number(a, a_min, a_max, out=None):  # type: ignore[no-untyped-def]
    if all(isinstance(it, types.Number) for it in (a, a_min, a_max)):
        return lambda a, a_min, a_max, out=None: min(max(a, a_min), a_max)
    return None


@overload(any)
def _any(items):  # type: ignore[no-untyped-def]
    def search(items):  # type: ignore[no-untyped-def]
        for item in items:  # noqa: SIM110
            if item:
                return True
        return False

    return search if isinstance(items, _SEQUENCE) else None


@overload(all)
def _all(items):  # type: ignore[no-untyped-def]
    def search(items):  # type: ignore[no-untyped-def]
        for item in items:  # noqa: SIM110
            if not item:
                return False
        return True

    return search if isinstance(items, _SEQUENCE) else None


@overload(math.dist)
def _dist(first, second):  # type: ignore[no-untyped-def]
    def dist(first, second):  # type: ignore[no-untyped-def]
        if len(first) != len(second):
            raise ValueError("both points must have the same number of dimensions")
        squares = 0.0
        for axis in range(len(first)):
            squares += (float(first[axis]) - float(second[axis])) ** 2
        return math.sqrt(squares)

    return dist


def index_of(items: Any, item: Any) -> int:
    return int(items.index(item))


@overload(index_of)
def _index_of(items, item):  # type: ignore[no-untyped-def]
    """Numba's own fails on a constant tuple of words, such as ACTIONS."""
    if isinstance(items, types.BaseTuple):
        return lambda items, item: place_of(items, item)
    return lambda items, item: items.index(item)


class ReplaceCalls(ast.NodeTransformer):
    """Uses `index_of`, and lists a generator expression where that cannot change what it does."""

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        match node:
            case ast.Call(func=ast.Attribute(value=items, attr="index"), args=[item], keywords=[]):
                node.func, node.args = ast.Name("_botcade_index_of", ast.Load()), [items, item]
            case ast.Call(func=ast.Name(id=name), args=[ast.GeneratorExp() as items, *_]):
                stops_early = name in ("any", "all")
                if name in ("sum", "min", "max") or (stops_early and _has_no_effects(items)):
                    node.args[0] = ast.copy_location(
                        ast.ListComp(items.elt, items.generators), items
                    )
        return node


def _has_no_effects(items: ast.GeneratorExp) -> bool:
    calls = (it.func for it in ast.walk(items) if isinstance(it, ast.Call))
    return all(getattr(function, "id", None) in _HARMLESS for function in calls)
