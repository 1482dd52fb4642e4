"""Constant dicts in compiled code, which Numba lacks, as tuples of their keys and values."""

import ast
from typing import Any

from numba.extending import register_jitable

Tables = tuple[tuple[str, tuple[Any, ...]], ...]  # each dict's name and keys
PARTS = ("keys", "values", "items")


def is_table(value: Any) -> bool:
    if type(value) is not dict or not value:
        return False
    return all(map(_is_key, value)) and not any(isinstance(it, dict) for it in value.values())


def _is_key(key: Any) -> bool:
    return all(map(_is_key, key)) if type(key) is tuple else isinstance(key, int | float | str)


def part_name(table: str, part: str) -> str:
    return f"_botcade_{part}_of_{table}"


@register_jitable
def place_of(keys: Any, key: Any) -> int:
    for place in range(len(keys)):
        if keys[place] == key:
            return place
    raise LookupError("there is no such key or item")


@register_jitable
def value_or(keys: Any, values: Any, key: Any, default: Any) -> Any:
    for place in range(len(keys)):
        if keys[place] == key:
            return values[place]
    return default


class LookUpTables(ast.NodeTransformer):
    """Any other use of a dict is left as it is, to be refused."""

    def __init__(self, tables: Tables) -> None:
        self._keys = dict(tables)

    def _is_table(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and node.id in self._keys

    def _part(self, table: Any, part: str) -> ast.expr:
        return ast.copy_location(ast.Name(part_name(table.id, part), ast.Load()), table)

    def _as_keys(self, node: ast.expr) -> ast.expr:
        return self._part(node, "keys") if self._is_table(node) else node

    def _value(self, table: Any, key: ast.expr) -> ast.expr:
        keys = self._keys[table.id]
        # A known place lets the values be of different kinds.
        if isinstance(key, ast.Constant) and key.value in keys:
            place: ast.expr = ast.Constant(keys.index(key.value))
        else:
            find = ast.Name("_botcade_place_of", ast.Load())
            place = ast.Call(find, [self._part(table, "keys"), key], [])
        return ast.copy_location(ast.Subscript(self._part(table, "values"), place, ast.Load()), key)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        is_read = self._is_table(node.value) and isinstance(node.ctx, ast.Load)
        return self._value(node.value, node.slice) if is_read else node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ops[-1], ast.In | ast.NotIn):
            node.comparators[-1] = self._as_keys(node.comparators[-1])
        return node

    def visit_For(self, node: Any) -> Any:
        self.generic_visit(node)
        node.iter = self._as_keys(node.iter)
        return node

    visit_comprehension = visit_For

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(func=ast.Name(id="len"), args=[table]):
                node.args = [self._as_keys(table)]
            case ast.Call(func=ast.Attribute(value=table, attr=method)) if self._is_table(table):
                if method in PARTS:
                    return self._part(table, method)
                if method == "get" and len(node.args) == 2:
                    parts = [self._part(table, part) for part in ("keys", "values")]
                    node.func = ast.Name("_botcade_value_or", ast.Load())
                    node.args = [*parts, *node.args]
        return node
