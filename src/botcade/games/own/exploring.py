"""What the explorer can be sure of in a user's game, from reading its source.

Above all, which fields are only counters. Leaving them out lets states that differ in nothing else
count as one. Whatever is in doubt is kept, which is slower and still right.
"""

import ast
import functools
import inspect
import linecache
import re
from collections.abc import Callable, Iterator
from typing import Any

from botcade.core.types import Array
from botcade.games.own.functions import is_users
from botcade.games.own.objects import Episode, Program
from botcade.search.explorer.space import StateSpace

# Names through which code can reach a field without spelling it.
_INDIRECT = {
    "getattr", "vars", "eval", "exec", "locals", "globals", "attrgetter", "__dict__", "asdict",
    "astuple", "pickle", "repr", "__getattribute__",
}  # fmt: skip


@functools.lru_cache(maxsize=16)
def _facts(path: str, step: Any, has_legal: bool) -> tuple[set[str] | None, set[str], bool]:
    """The same for all of a game's levels: the metrics judged, the counters, and any chance."""
    source = _Source(path, step)
    return source.judged(), source.counters(has_legal), source.uses_chance()


def state_space_of(game: Any) -> StateSpace:
    judged, counters, uses_chance = _facts(game.path, game.hook("step"), game.legal is not None)
    ignored = {"_steps", "_running", *counters}
    return StateSpace(
        game,
        ignored=ignored,
        dice={"_rng"},
        uses_chance=uses_chance,
        timed=judged is None or "length" in judged,
        rewarded=judged is None or "reward" in judged,
        merge_key=game.query("merge_key"),
        distance=game.query("distance"),
        snapshot=None if game.compiled else _snapshotter(game.program, ignored),
        fields=lambda state: vars(state[0].state),
    )


def _snapshotter(program: Program, ignored: set[str]) -> Callable[[Array], bytes]:
    stand_in = Episode(program, 0)

    def snapshot(state: Array) -> bytes:
        fields = vars(state[0].state)
        stand_in.state.__dict__ = {name: fields[name] for name in fields.keys() - ignored}
        return stand_in.key() + state[0].rolls.to_bytes(8)

    return snapshot


class _Source:
    """The code that a game file's functions may run."""

    def __init__(self, path: str, step: Any) -> None:
        self._text = "".join(linecache.getlines(path))
        body = ast.parse(self._text).body
        self._functions = {it.name: it for it in body if isinstance(it, ast.FunctionDef)}
        # Classes, tables of functions and the like may be used from anywhere.
        self._shared = [it for it in body if not isinstance(it, ast.FunctionDef)]
        used = getattr(step, "py_func", step).__globals__.values()
        self._has_other_files = any(_is_from_another_file(value, path) for value in used)

    def _code(self, *names: str) -> list[ast.AST] | None:
        """Every node that these functions may run; None if there is no telling."""
        if self._has_other_files or not self._functions.keys() >= set(names):
            return None
        waiting, met = [*self._shared, *(self._functions[name] for name in names)], set(names)
        nodes: list[ast.AST] = []
        while waiting:
            for node in ast.walk(waiting.pop()):
                nodes.append(node)
                name = getattr(node, "id", None) or getattr(node, "attr", None)
                if name in _INDIRECT:
                    return None
                if isinstance(node, ast.Name) and node.id in self._functions.keys() - met:
                    met.add(node.id)
                    waiting.append(self._functions[node.id])
        return nodes

    def judged(self) -> set[str] | None:
        """The metrics that `succeeded` looks at; None if it may be any."""
        function = self._functions.get("succeeded")
        if function is None or not function.args.args:
            return None
        name, nodes = function.args.args[0].arg, list(ast.walk(function))
        keys = [
            node.slice.value
            for node in nodes
            if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant)
            if _is_name(node.value, name)
        ]
        return set(map(str, keys)) if len(keys) == sum(_is_name(it, name) for it in nodes) else None

    def uses_chance(self) -> bool:
        if re.search(r"\bimport\b.*\brandom\b|\brandom\b.*\bimport\b|\.random\b", self._text):
            return True
        for name, place in (("reset", 2), ("step", 3)):
            function = self._functions.get(name)
            if function is None or len(function.args.args) <= place:
                return True
            if any(_is_name(node, function.args.args[place].arg) for node in ast.walk(function)):
                return True
        return False

    def counters(self, has_legal: bool) -> set[str]:
        """The fields that change nothing but themselves, or end the episode at a time limit."""
        nodes, judged = self._code("step", *["legal"] * has_legal), self.judged()
        if nodes is None or judged is None or len(self._functions["step"].args.args) < 2:
            return set()
        step = self._functions["step"]
        state = step.args.args[1].arg
        harmless = {*_time_limits(step, state, nodes), *_rewards(step, judged)}
        counted, read = set(), set()
        for node in nodes:
            if field := _counted(node):
                counted.add(field)
                harmless |= {it for it in ast.walk(node) if getattr(it, "attr", None) == field}
            elif isinstance(node, ast.Subscript) and _is_name(node.value, state):
                return set()  # state["name"]
        for node in nodes:
            is_read = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)
            if is_read and node not in harmless:
                read.add(node.attr)  # type: ignore[attr-defined]
            elif isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
                read.add(node.slice.value)
        return counted - read - judged


def _is_from_another_file(value: Any, path: str) -> bool:
    if inspect.ismodule(value):
        return is_users(value)
    if inspect.isclass(value) or not callable(value):
        kind = value if inspect.isclass(value) else type(value)
        home = inspect.getmodule(kind)
        return is_users(home) and getattr(home, "__file__", path) != path
    return is_users(value) and getattr(value, "py_func", value).__code__.co_filename != path


def _is_name(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def _counted(node: ast.AST) -> str | None:
    """The field of a statement such as `state.moves += 1` or `state.moves = state.moves + 1`."""
    match node:
        case ast.AugAssign(target=ast.Attribute(attr=field), value=value):
            pass
        case ast.Assign(targets=[ast.Attribute(attr=field)], value=ast.BinOp() as value):
            pass
        case _:
            return None
    has_effects = any(isinstance(it, ast.Call | ast.NamedExpr) for it in ast.walk(value))
    mentions_itself = any(getattr(it, "attr", None) == field for it in ast.walk(value))
    return None if has_effects and mentions_itself else field


def _rewards(step: ast.FunctionDef, judged: set[str]) -> Iterator[ast.AST]:
    """The nodes that only work out the reward that step returns, if that decides nothing."""
    if "reward" not in judged:
        for node in _own_nodes(step):
            match node:
                case ast.Return(value=ast.Tuple(elts=[reward, _])):
                    if not any(isinstance(it, ast.Call) for it in ast.walk(reward)):
                        yield from ast.walk(reward)


def _own_nodes(function: ast.FunctionDef) -> list[ast.AST]:
    """Its nodes, or none if functions within it have returns of their own."""
    nodes = list(ast.walk(function))
    return [] if any(isinstance(it, ast.FunctionDef) for it in nodes[1:]) else nodes


def _time_limits(step: ast.FunctionDef, state: str, code: list[ast.AST]) -> Iterator[ast.AST]:
    """The reads of a clock in tests such as `state.time >= 200` that can only end the episode.

    A breadth-first search meets each state with the least time on the clock, so loses nothing.
    """
    written = [
        it.attr for it in code if isinstance(it, ast.Attribute) and isinstance(it.ctx, ast.Store)
    ]
    clocks = set()
    for statement in step.body:
        match statement:
            case ast.AugAssign(
                target=ast.Attribute(attr=field), op=ast.Add(), value=ast.Constant(value=1)
            ) if written.count(field) == 1:
                clocks.add(field)
        if any(isinstance(it, ast.Return) for it in ast.walk(statement)):
            break
    for node in _own_nodes(step):
        match node:
            case ast.Return(value=ast.Tuple(elts=[_, ending])):
                pass
            case ast.If(
                test=ending, body=[ast.Return(value=ast.Tuple(elts=[_, ast.Constant(value=True)]))]
            ):
                pass
            case _:
                continue
        is_any = isinstance(ending, ast.BoolOp) and isinstance(ending.op, ast.Or)
        for test in ending.values if is_any else [ending]:  # type: ignore[attr-defined]
            match test:
                case ast.Compare(left=ast.Attribute() as clock, ops=[ast.Gt() | ast.GtE()]):
                    if clock.attr in clocks and _is_name(clock.value, state):
                        yield clock
