"""The kernel cache, on a copy of the package that the tests may edit."""

import os
import shutil
from pathlib import Path

import pytest

import botcade

from support import run_python

CALL = """
from botcade.outer import twice
print(twice(5), sum(twice.stats.cache_misses.values()))
"""


@pytest.fixture
def package(tmp_path):
    copy = shutil.copytree(Path(botcade.__file__).parent / "core", tmp_path / "botcade/core").parent
    (copy / "__init__.py").touch()
    (copy / "numbers.py").write_text("STEP = 1\n")
    (copy / "inner.py").write_text(
        "from botcade.core.jit import inline\nfrom botcade.numbers import STEP\n"
        "@inline\ndef once(x):\n    return x + STEP\n"
    )
    (copy / "outer.py").write_text(
        "from botcade.core.jit import kernel, template\nfrom botcade.inner import once\n"
        "@template(kernel)\ndef repeat(f):\n    return lambda x: f(f(x))\ntwice = repeat(once)\n"
    )
    return copy


def call(package, cache):
    environment = os.environ | {"BOTCADE_CACHE": str(cache)}
    done = run_python("-B", "-c", CALL, cwd=package.parent, env=environment)
    assert done.stderr == ""
    return tuple(map(int, done.stdout.split()))


def test_a_second_start_compiles_nothing_until_a_file_two_imports_away_changes(package, tmp_path):
    assert call(package, tmp_path / "cache") == (7, 1)
    assert call(package, tmp_path / "cache") == (7, 0)
    (package / "numbers.py").write_text("STEP = 10\n")
    assert call(package, tmp_path / "cache") == (25, 1)
    (cached,) = (tmp_path / "cache").iterdir()
    whole = cached.read_bytes()
    code = whole.index(b"ELF" if b"ELF" in whole else b"lambda") + 100
    for damaged in (whole[:200], whole[:code] + bytes(300) + whole[code + 300 :]):
        cached.write_bytes(damaged)
        assert call(package, tmp_path / "cache") == (25, 1)


def test_the_cache_holds_after_the_install_has_moved(package, tmp_path):
    assert call(package, tmp_path / "cache") == (7, 1)
    (tmp_path / "elsewhere").mkdir()
    assert call(package.rename(tmp_path / "elsewhere/botcade"), tmp_path / "cache") == (7, 0)


def test_kernels_run_if_numba_no_longer_has_what_the_cache_uses(package, tmp_path):
    broken = "from numba.core import compiler\ndel compiler.CompileResult._rebuild\n"
    (package / "__init__.py").write_text(broken)
    assert call(package, tmp_path / "cache") == call(package, tmp_path / "cache") == (7, 1)


def test_kernels_run_with_nowhere_to_keep_them(package):
    assert call(package, package / "inner.py" / "cache") == (7, 1)


VARIED = """
import numpy as np
from botcade.core.errors import InputError
from botcade.core.jit import allocating

@allocating
def collect(count):
    squares = {number: number * number for number in range(count)}
    print("made", len(squares))
    if count > 5:
        raise InputError("too many")
    return [squares[2], len({1, count})], np.arange(count) * -1.5, np.random.random() < 2

@allocating
def look_up(word):
    return hash(word) == hash("two")
"""
USE_VARIED = """
import sys
from botcade.varied import collect, look_up
print(collect(3))
try:
    collect(6)
except ValueError as error:
    print(repr(error))
compiler_loaded = "numba.np.linalg" in sys.modules
print(look_up("two"))
print(compiler_loaded, len(collect.stats.cache_misses) + len(look_up.stats.cache_misses))
"""


def test_kernels_that_raise_print_and_hash_run_from_the_cache_alone(package, tmp_path):
    (package / "varied.py").write_text(VARIED)
    environment = os.environ | {"BOTCADE_CACHE": str(tmp_path / "cache")}
    first, second = (
        run_python("-B", "-c", USE_VARIED, cwd=package.parent, env=environment).stdout.splitlines()
        for _ in range(2)
    )
    assert first[:-1] == second[:-1] and "InputError('too many')" in second
    assert (first[-1], second[-1]) == ("True 2", "False 0")


def test_frozen_programs_with_different_sources_keep_their_own_kernels(package, tmp_path):
    (package / "__init__.py").write_text("import sys\nsys.frozen = True\n")
    for step, misses in ((1, 1), (2, 1), (1, 0)):
        (package / "numbers.py").write_text(f"STEP = {step}\n")
        assert call(package, tmp_path / "cache") == (5 + 2 * step, misses)
