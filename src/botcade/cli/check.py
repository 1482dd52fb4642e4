"""botcade check"""

import sys
from collections import Counter
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import botcade
from botcade.cli import options
from botcade.cli.output import print_json
from botcade.cli.progress import ProgressBar

if TYPE_CHECKING:
    from botcade.core.verdict import Verdict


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
    bar = ProgressBar(afterwards="Writing the report" if report else "")

    def on_verdict(verdict: "Verdict") -> None:
        bar.clear()
        if verdict.verdict == "error":
            print(f"error: {verdict.reason}", file=sys.stderr)
        if as_json:
            print_json(verdict.to_json())
        elif verdict.verdict != "error":
            swept = (f"{key}={value}" for key, value in verdict.swept.items())
            name = " ".join([verdict.level or game, *swept])
            print(f"{name}: {verdict.outcome}. {verdict.summary}", flush=True)

    try:
        found = botcade.check(
            game, level, levels=levels or None, nodes=nodes, sweep=sweep, report=report,
            replays=replays, rules=rules, set=changes, seed=seed, workers=workers, cluster=cluster,
            on_verdict=on_verdict, on_progress=bar.show,
        )  # fmt: skip
    finally:
        bar.clear()
    tally = Counter(verdict.outcome for verdict in (found if isinstance(found, list) else [found]))
    if not as_json and tally.total() > 1:
        print(", ".join(f"{count} {verdict}" for verdict, count in tally.most_common()))
    if not as_json and report:
        print(f"Report: {report}")
    raise Exit(2 if tally["error"] else int(tally["winnable"] < tally.total()))
