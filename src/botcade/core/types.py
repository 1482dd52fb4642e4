"""Type names used throughout."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
# One element of a structured array, whose fields are read and written as record["name"].
Record = Any
# A function that compiled code can call.
Kernel = Callable[..., Any]
