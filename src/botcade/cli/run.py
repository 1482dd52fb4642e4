"""botcade run"""

from typing import Annotated

from typer import Argument, Option

from botcade.core.errors import InputError, unknown

FAST = "--fast"


def command(
    script: Annotated[str, Argument(metavar="SCRIPT", help="A program that says `import neat`.")],
    arguments: Annotated[
        list[str] | None, Argument(metavar="[ARG]...", help="Passed on to it.")
    ] = None,
    fast: Annotated[
        bool,
        Option(FAST, help="Skip its waiting and most of its drawing. F9 returns to real speed."),
    ] = False,
) -> None:
    """Run a neat-python program, unchanged, on botcade's engine."""
    from botcade.api.programs import become

    become(script, arguments or [], fast)


def from_words(words: list[str]) -> None:
    """The command, from all that follows `botcade run`. Ours come before SCRIPT."""
    fast = words[0] == FAST
    if not words[fast:]:
        raise InputError(f"give the program to run: botcade run {FAST} SCRIPT")
    script, *arguments = words[fast:]
    if script.startswith("--"):
        raise InputError(unknown("option", script, [FAST]))
    command(script, arguments, fast)
