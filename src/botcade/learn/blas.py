"""Linear algebra that gives the same result on any number of cores."""

from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_libraries = cache(ThreadpoolController)


def one_blas_thread() -> Any:
    """Threaded linear algebra rounds differently for each number of cores."""
    return _libraries().limit(limits=1, user_api="blas")
