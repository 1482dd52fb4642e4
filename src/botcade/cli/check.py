"""botcade check"""

import sys
from collections import Counter
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import botcade
from botcade.cli import options
from botcade.cli.output import print_json

if TYPE_CHECKING:
    from botcade.core.verdict import Verdict

BAR, STATUS_WIDTH = 30, 60  # characters


def _status(text: str) -> None:
    """Write over the terminal's last line."""
    print(f"\r{text:<{STATUS_WIDTH}}", end="\r", file=sys.stderr, flush=True)


def command(
    game: options.Game,
    levels: Annotated[
        list[str] | None, Argument(metavar="[LEVEL_OR_FOLDER]...", help="The levels to check.")
    ] = None,
    nodes: Annotated[int | None, Option(metavar="N", help="The search's budget.")] = None,
    sweep: Annotated[
        list[str] | None, Option(metavar="KEY=LOW:HIGH[:POINTS]", help="Vary one or two settings.")
    ] = None,
    report: Annotated[
        str | None, Option(metavar="FILE", help="Write an .html page or a .png.")
    ] = None,
    replays: Annotated[
        str | None, Option(metavar="FOLDER", help="Save each route, and the way into each trap.")
    ] = None,
    rules: options.Rules = None,
    changes: options.Changes = None,
    level: options.Level = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Can it be won? Exits with 1 unless all is winnable, with no trap or missed coin."""

    # Where the verdicts go to a file or a program, a person sees nothing else.
    shows_progress = sys.stderr.isatty() and (as_json or not sys.stdout.isatty())

    def on_verdict(verdict: "Verdict") -> None:
        if shows_progress:
            _status("")
        if verdict.verdict == "error":
            print(f"error: {verdict.reason}", file=sys.stderr)
        if as_json:
            print_json(verdict.to_json())
        elif verdict.verdict != "error":
            swept = (f"{key}={value}" for key, value in verdict.swept.items())
            name = " ".join([verdict.level or game, *swept])
            print(f"{name}: {verdict.outcome}. {verdict.summary}", flush=True)

    def on_progress(done: int, total: int) -> None:
        if done == total and report and sys.stderr.isatty():
            _status("Writing the report")
        elif done < total and shows_progress:
            _status(f"{'#' * (BAR * done // total):.<{BAR}} {done:,} of {total:,}")

    try:
        found = botcade.check(
            game, level, levels=levels or None, nodes=nodes, sweep=sweep, report=report,
            replays=replays, rules=rules, set=changes, seed=seed, workers=workers, cluster=cluster,
            on_verdict=on_verdict, on_progress=on_progress,
        )  # fmt: skip
    finally:
        if sys.stderr.isatty():
            _status("")
    tally = Counter(verdict.outcome for verdict in (found if isinstance(found, list) else [found]))
    if not as_json and tally.total() > 1:
        print(", ".join(f"{count} {verdict}" for verdict, count in tally.most_common()))
    if not as_json and report:
        print(f"Report: {report}")
    raise Exit(2 if tally["error"] else int(tally["winnable"] < tally.total()))
