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
    cached.write_bytes(cached.read_bytes()[:200])
    assert call(package, tmp_path / "cache") == (25, 1)


def test_kernels_run_with_nowhere_to_keep_them(package):
    assert call(package, package / "inner.py" / "cache") == (7, 1)
