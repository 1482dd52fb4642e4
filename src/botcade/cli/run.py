"""botcade run"""

import runpy
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument

from botcade.core.errors import InputError

SHIM = Path(__file__).parents[1] / "neat" / "shim"


def command(
    script: Annotated[str, Argument(metavar="SCRIPT", help="A program that says `import neat`.")],
    arguments: Annotated[
        list[str] | None, Argument(metavar="[ARG]...", help="Passed on to it.")
    ] = None,
) -> None:
    """Run a neat-python program, unchanged, on botcade's engine."""
    if not Path(script).is_file():
        raise InputError(f"{script}: no such file; give the path of a Python program")
    sys.argv = [script, *(arguments or ())]
    sys.path[:0] = [str(SHIM), str(Path(script).resolve().parent)]
    runpy.run_path(script, run_name="__main__")


def from_words(words: list[str]) -> None:
    """The command, from all that follows `botcade run`."""
    command(words[0], words[1:])
