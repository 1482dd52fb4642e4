"""The `botcade` command."""

import os
import sys
import warnings
from typing import Any

import typer

from botcade.cli import check, evaluate, listing, play, run, train, watch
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
app.command("run")(run.command)


def _plain_warning(message: Any, *details: Any, **more: Any) -> str:
    return f"warning: {message}\n"


def main() -> None:
    warnings.formatwarning = _plain_warning
    script_follows = sys.argv[1:2] == ["run"] and len(sys.argv) > 2 and sys.argv[2] != "--help"
    try:
        if script_follows:
            # Not through Typer, which would read the script's options and hide some of its errors.
            run.command(sys.argv[2], sys.argv[3:])
            sys.exit(0)
        app()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except SystemExit as stop:
        if stop.code == INTERRUPTED and not script_follows:
            # Worker threads may be deep in a kernel, and every file is already whole.
            sys.stdout.flush()
            os._exit(INTERRUPTED)
        raise
