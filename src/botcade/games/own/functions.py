"""A user's functions with all that they use: copying them for compiling, and hashing them."""

import ast
import dis
import enum
import functools
import inspect
import itertools
import linecache
import site
import sys
import sysconfig
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.extending import is_jitted

from botcade.core.cache import digest
from botcade.core.errors import InputError
from botcade.games.own.rewriting import HELPERS, Arrays, codes_in, frozen, rewritten
from botcade.games.own.tables import PARTS, is_table, part_name

_INSTALLED = (
    *site.getsitepackages(),
    site.getusersitepackages(),
    sysconfig.get_path("stdlib"),
    str(Path(__file__).parents[2]),
)
_EXAMPLES = str(Path(__file__).parents[2] / "examples")


def is_users(value: Any) -> bool:
    """Whether it is a function or a module that is not an installed library's."""
    if is_jitted(value):
        value = value.py_func
    if inspect.isfunction(value):
        file = value.__code__.co_filename
    else:
        file = str(vars(value).get("__file__") or "") if inspect.ismodule(value) else ""
    installed = file.startswith((*_INSTALLED, "<frozen")) and not file.startswith(_EXAMPLES)
    return bool(file) and not installed


def _is_users_class(value: Any) -> bool:
    return inspect.isclass(value) and is_users(sys.modules.get(value.__module__))


def users_modules(module: ModuleType) -> list[ModuleType]:
    """A module, and those of the user's that it imports or takes names from."""
    found = [module]
    for each in found:
        for value in list(vars(each).values()):
            named = value if inspect.isfunction(value) else type(value)
            named = value if inspect.isclass(value) else named
            home = value if inspect.ismodule(value) else sys.modules.get(named.__module__)
            if home is not None and home not in found and is_users(home):
                found.append(home)
    return found


def _names(function: FunctionType) -> list[str]:
    return sorted({name for code in codes_in(function.__code__) for name in code.co_names})


def _among(home: dict[str, Any], names: list[str]) -> dict[str, Any]:
    return {name: home[name] for name in names if name in home}


def copied(
    function: Any,
    arrays: Arrays,
    most_turns: int,
    prepare: Callable[[FunctionType, bool], Any],
) -> Any:
    """A function that calls copies of the user's other functions, whatever their decorators.

    Each copy is `rewritten`, and passed through `prepare`, which is told if it had been `@njit`.
    """
    made: dict[Any, Any] = {}

    def copy(value: Any, names: list[str]) -> Any:
        if not is_users(value):
            return frozen(value)
        if inspect.ismodule(value):
            module = made.setdefault(value, ModuleType(value.__name__))
            for name in _among(vars(value), names).keys() - vars(module).keys():
                vars(module)[name] = None  # Modules may import each other.
                vars(module)[name] = copy(vars(value)[name], names)
            return module
        if value not in made:
            plain = getattr(value, "py_func", value)
            _refuse_global_randomness(plain)
            cells = tuple(CellType() for _ in plain.__closure__ or ())
            home = {"__name__": __name__, "__builtins__": plain.__builtins__, **HELPERS}
            tables = _tables(plain)
            for (name, table), part in itertools.product(tables.items(), PARTS):
                home[part_name(name, part)] = frozen(list(getattr(table, part)()))
            keys = tuple((name, tuple(table)) for name, table in tables.items())
            code = rewritten(plain.__code__, arrays, keys, most_turns)
            twin = FunctionType(code, home, plain.__name__, plain.__defaults__, cells)
            twin.__kwdefaults__ = plain.__kwdefaults__
            made[value], names = prepare(twin, is_jitted(value)), _names(plain)
            for name, used in _among(plain.__globals__, names).items():
                home[name] = copy(used, names)
            for cell, original in zip(cells, plain.__closure__ or (), strict=True):
                cell.cell_contents = copy(original.cell_contents, names)
        return made[value]

    return copy(function, [])


def _tables(function: FunctionType) -> dict[str, Any]:
    """The constant dicts that it uses, by name."""
    codes = list(codes_in(function.__code__))
    local = {name for it in codes for name in (*it.co_varnames, *it.co_cellvars, *it.co_freevars)}
    used = _among(function.__globals__, _names(function))
    return {name: value for name, value in used.items() if name not in local and is_table(value)}


def _globals_read(function: FunctionType) -> Iterator[Any]:
    """Each global that it reads, and for a module, the member that it takes from it."""
    for code in codes_in(function.__code__):
        steps = [it for it in dis.get_instructions(code) if it.opname != "EXTENDED_ARG"]
        for step, following in itertools.pairwise(steps):
            if step.opname == "LOAD_GLOBAL":
                yield (value := function.__globals__.get(step.argval))
                if value is np and following.argval == "random":
                    yield np.random


def _refuse_global_randomness(function: FunctionType) -> None:
    for value in _globals_read(function):
        owner = type(getattr(value, "__self__", value))
        home = value.__name__ if inspect.ismodule(value) else owner.__module__
        home = getattr(value, "__module__", None) or home
        if home == "random" or home.startswith("numpy.random"):
            code = function.__code__
            raise InputError(
                f"{code.co_filename}, line {code.co_firstlineno}: {function.__name__} draws random "
                "numbers that no seed controls; use rng.uniform, rng.integers or rng.choice, or "
                "remove STATE to run the game as ordinary Python, where `random` is seeded"
            )


def cache_stamp(function: Any) -> str:
    """Changes with anything that is compiled into the function, down to the last bit."""
    return digest(_Describer(exact=True).describe(function, []))


def fingerprint(*parts: Any) -> str:
    """Changes with what the parts do, but not with comments, the machine or Python's version."""
    describer = _Describer(exact=False)
    return digest(describer.describe(parts, []), *describer.members())


class _Describer:
    def __init__(self, exact: bool) -> None:
        self._exact, self._met = exact, list[Any]()
        self._objects: dict[int, Any] = {}  # the user's classes and their instances
        self._mentioned: set[str] = set()

    def members(self) -> Iterator[Any]:
        """Those of the objects met that anything described mentions, which leaves out `draw`."""
        done: set[tuple[int, str]] = set()
        while waiting := [
            (key, name, member)
            for key, owner in self._objects.items()
            for name, member in getattr(owner, "__dict__", {}).items()
            if (key, name) not in done
            and (name in self._mentioned or (name.startswith("__") and is_users(member)))
        ]:
            for key, name, member in waiting:
                done.add((key, name))
                member = getattr(member, "fget", None) or getattr(member, "func", member)
                yield name, self.describe(member, [])

    def describe(self, value: Any, names: list[str]) -> Any:
        """Plain values whose repr leaves nothing out. `names` are those that its user mentions."""
        value = getattr(value, "py_func", value)
        if not self._exact and callable(value) and not inspect.isclass(value):
            value = inspect.unwrap(getattr(value, "__func__", value))
        if is_users(value):
            key = (value, names) if inspect.ismodule(value) else value
            if key in self._met:
                return self._met.index(key)
            self._met.append(key)
            if inspect.ismodule(value):
                return self.describe(_among(vars(value), names), names)
            names, cells = _names(value), [cell.cell_contents for cell in value.__closure__ or ()]
            self._mentioned.update(names)
            used = _among(value.__globals__, names), cells, value.__defaults__, value.__kwdefaults__
            return self._body(value.__code__), self.describe(used, names)
        if isinstance(value, dict):
            return self.describe(list(value.items()), names)
        if isinstance(value, list | tuple):
            return getattr(value, "_fields", ()), [self.describe(item, names) for item in value]
        if isinstance(value, np.ndarray | np.generic | float):
            array = np.asarray(value)
            if array.dtype.kind == "f" and not self._exact:
                # Another machine's libm may differ in the last bits.
                with np.errstate(over="ignore"):
                    array = array.astype(np.float32)
            return array.shape, str(array.dtype), array.tobytes()
        if isinstance(value, enum.EnumType):
            return self.describe({member.name: member.value for member in value}, names)  # type: ignore[var-annotated]
        if value is None or isinstance(value, int | complex | str | bytes | range | enum.Enum):
            return repr(value)
        if isinstance(value, set | frozenset):
            return sorted(repr(self.describe(item, names)) for item in value)
        if not self._exact and (_is_users_class(value) or _is_users_class(type(value))):
            kind = value if inspect.isclass(value) else type(value)
            self._objects |= {id(it): it for it in (value, *filter(_is_users_class, kind.__mro__))}
            return kind.__name__
        if not self._exact and (pixels := pixels_of(value)) is not None:
            return pixels
        name = getattr(value, "__name__", None)
        steady = inspect.ismodule(value) or inspect.isclass(value) or inspect.isroutine(value)
        if self._exact and not (steady or isinstance(value, np.ufunc) or name in vars(np)):
            return uuid.uuid4().hex  # It may hold anything, so the cache cannot be trusted.
        return name, getattr(value, "_fields", ())

    def _body(self, code: CodeType) -> Any:
        if self._exact:
            return sys.version, [
                (it.co_code, it.co_names, it.co_varnames, it.co_argcount, _constants(it))
                for it in codes_in(code)
            ]
        source = "".join(linecache.getlines(code.co_filename))
        return _function_texts(source).get(code.co_firstlineno, code.co_name)


@functools.lru_cache(maxsize=8)
def _function_texts(source: str) -> dict[int, str]:
    """Each function by its first line, without its comments, docstring and decorators."""
    texts: dict[int, str] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            first = min(it.lineno for it in [node, *getattr(node, "decorator_list", ())])
            if isinstance(node, ast.FunctionDef):
                node.body = node.body[ast.get_docstring(node) is not None :]
                node.decorator_list = []
            texts.setdefault(first, ast.unparse(node))
    return texts


def pixels_of(value: Any) -> bytes | None:
    """What a pygame surface or mask holds; None for anything else."""
    kind = type(value)
    if kind.__module__.startswith("pygame") and kind.__name__ in ("Surface", "Mask"):
        surface = value.to_surface() if kind.__name__ == "Mask" else value
        return bytes(sys.modules["pygame"].image.tobytes(surface, "RGBA"))
    return None


def _constants(code: CodeType) -> list[str]:
    return [repr(constant) for constant in code.co_consts if not isinstance(constant, CodeType)]
