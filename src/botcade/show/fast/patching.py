"""Replacing a library's functions under a program that does not know of it."""

import ctypes
import functools
import gc
import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Function = Callable[..., Any]


def replace(owner: Any, name: str, wrap: Callable[[Function], Function]) -> None:
    """Put `wrap(the function)` in the place of a module's function or a class's method."""
    if not hasattr(owner, name):  # pygame's versions differ
        return
    real = getattr(owner, name)
    wrapper = functools.wraps(real)(wrap(real))
    if isinstance(owner, type):
        # A class written in C refuses `setattr`. A subclass would not do, since pygame makes
        # most surfaces itself, so this writes to the dictionary behind the class's read-only one.
        gc.get_referents(vars(owner))[0][name] = wrapper
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))
    else:
        # Like the built-in function that it replaces, it must not bind as a class's attribute.
        setattr(owner, name, staticmethod(wrapper))


def after_import(name: str, action: Callable[[ModuleType], None]) -> None:
    """Call `action(module)` once the module is loaded, before its importer can use it."""

    class Finder:
        def find_spec(self, wanted: str, *where: Any) -> ModuleSpec | None:
            if wanted != name:
                return None
            sys.meta_path.remove(self)
            spec: Any = importlib.util.find_spec(name)
            sys.meta_path.insert(0, self)
            if spec is not None:
                load = spec.loader.exec_module

                def load_then_act(module: ModuleType) -> None:
                    load(module)
                    action(module)

                spec.loader.exec_module = load_then_act
            return spec

    if name in sys.modules:
        action(sys.modules[name])
    else:
        sys.meta_path.insert(0, Finder())
