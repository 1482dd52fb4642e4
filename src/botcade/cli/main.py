"""The `botcade` command."""

import io
import os
import signal
import socket
import sys
import threading
import time
import traceback
import warnings
from typing import Any

import typer

from botcade.cli import check, evaluate, examples, export, listing, play, run, train, watch
from botcade.cli.output import announce_compiling
from botcade.core.errors import InputError

BAD_INPUT, CRASHED, INTERRUPTED = 2, 3, 130
GRACE = 3.0  # seconds from Ctrl-C until the process is ended, whatever it is doing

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
app.command("export")(export.command)
app.command("examples")(examples.command)
app.command("run")(run.command)


def _plain_warning(message: Any, *details: Any, **more: Any) -> str:
    return f"warning: {message}\n"


def _end_soon_after_ctrl_c() -> None:
    """Python hears of a signal only between kernels, and a user's kernel may never return."""
    listener, bell = socket.socketpair()
    bell.setblocking(False)
    signal.set_wakeup_fd(bell.detach())

    def wait() -> None:
        while listener.recv(1) != bytes([signal.SIGINT]):
            pass
        time.sleep(GRACE)
        os._exit(INTERRUPTED)

    threading.Thread(target=wait, daemon=True).start()


def start() -> None:
    """Set the process up, and run the command."""
    if sys.stderr and (sys.stderr.isatty() or "--json" not in sys.argv):
        announce_compiling()
    if sys.argv[1:2] != ["run"]:
        _end_soon_after_ctrl_c()
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
    main()


def main() -> None:
    warnings.formatwarning = _plain_warning
    script_follows = sys.argv[1:2] == ["run"] and len(sys.argv) > 2 and sys.argv[2] != "--help"
    try:
        if script_follows:
            # Not through Typer, which would read the script's options and hide some of its errors.
            run.from_words(sys.argv[2:])
            sys.exit(0)
        app()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except Exception:
        if script_follows:
            raise
        traceback.print_exc()  # Python's own status, 1, would read as a verdict.
        sys.exit(CRASHED)
    except SystemExit as stop:
        if stop.code == INTERRUPTED and not script_follows:
            # Worker threads may be deep in a kernel, and every file is already whole.
            sys.stdout.flush()
            os._exit(INTERRUPTED)
        raise
