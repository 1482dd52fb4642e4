"""The `botcade` command."""

import os
import sys
import warnings
from typing import Any

import typer

from botcade.cli import check, evaluate, listing, play, train, watch
from botcade.core.errors import InputError

BAD_INPUT, INTERRUPTED = 2, 130

app = typer.Typer(
    help="Make bots for games, fast. Start with: botcade train flappy",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help, as importing Rich would double the time it takes
)
app.command("list")(listing.command)
app.command("train")(train.command)
app.command("eval")(evaluate.command)
app.command("watch")(watch.command)
app.command("play")(play.command)
app.command("check")(check.command)


def _plain_warning(message: Any, *details: Any, **more: Any) -> str:
    return f"warning: {message}\n"


def main() -> None:
    warnings.formatwarning = _plain_warning
    try:
        app()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except SystemExit as stop:
        if stop.code == INTERRUPTED and sys.argv[1:2] != ["run"]:
            # Worker threads may be deep in a kernel, and every file is already whole.
            sys.stdout.flush()
            os._exit(INTERRUPTED)
        raise
