"""botcade train"""

import shlex
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import botcade
from botcade.cli import options
from botcade.cli.output import metrics_line, number, print_json
from botcade.core.errors import InputError

if TYPE_CHECKING:
    from botcade.learn.trainer import Generation


def _print_generation(row: "Generation", with_header: bool) -> None:
    values = {"generation": row.generation, "best": row.best, "mean": row.mean, "s.d.": row.stdev}
    if row.species:
        values["species"] = len(row.species)
    if row.rating is None:
        values["val. passed"] = row.validation_passed
    else:
        values["Elo"] = round(row.rating)
    values |= {
        "val. reward": row.validation_reward,
        "steps": row.steps,
    }
    if with_header:
        print("".join(f"{name:>12}" for name in values))
    print("".join(f" {number(value):>11}" for value in values.values()), flush=True)


def command(
    game: options.Game,
    # A shell turns `--demos *.json` into one value for the option and then bare words.
    more_demos: Annotated[list[str] | None, Argument(metavar="", hidden=True)] = None,
    method: Annotated[
        str | None, Option(metavar="NAME", help="ppo, neat, ga, live, cma, mimic or hybrid.")
    ] = None,
    config: Annotated[
        str | None, Option(metavar="FILE", help="A neat-python config, or a TOML file of options.")
    ] = None,
    demos: Annotated[
        list[str] | None,
        Option(metavar="FILE ...", help="For mimic and hybrid: recordings, folders, or a bot."),
    ] = None,
    against: options.Against = None,
    nodes: options.Nodes = None,
    observation: Annotated[
        str | None, Option(metavar="NAME", help="What the bot sees; see `botcade list GAME`.")
    ] = None,
    generations: Annotated[int | None, Option(metavar="N", help="Stop after this many.")] = None,
    out: Annotated[
        str | None, Option(metavar="DIR", help="The run's folder.  [default: a new one in runs/]")
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Go on with --out, or the latest run.")
    ] = False,
    watch: Annotated[bool, Option("--watch", help="Show each generation in a window.")] = False,
    report: Annotated[bool, Option(help="Write report.html.")] = True,
    rules: options.Rules = None,
    changes: options.Changes = None,
    level: options.Level = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="Decides the episodes and the luck.  [default: 0]")
    ] = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Train a bot, and write it with a report of how it learned."""
    from rich.console import Console

    if more_demos and not demos:
        raise InputError(f"unexpected {more_demos[0]!r}; if it is a recording, put --demos first")
    recordings = [*demos, *(more_demos or ())] if demos else None
    console, shown = Console(stderr=True, quiet=as_json), 0
    status = console.status("Starting")

    def on_generation(row: "Generation") -> None:
        nonlocal shown
        status.stop()
        _print_generation(row, with_header=shown % 40 == 0)
        shown += 1

    try:
        with status:
            result = botcade.train(
                game, method=method, config=config, demos=recordings, observation=observation,
                generations=generations, out=out, resume=resume, watch=watch, report=report,
                seed=seed, workers=workers, cluster=cluster, against=against, nodes=nodes,
                on_generation=None if as_json else on_generation,
                rules=rules, set=changes, level=level,
            )  # fmt: skip
    except KeyboardInterrupt:
        print("\nStopped. Add --resume to go on from the last checkpoint.", file=sys.stderr)
        raise
    if as_json:
        print_json(result.to_json())
        return
    print(f"\n{result.generations} generation(s) in {result.seconds:.2f} s. {result.summary}")
    print(f"  {metrics_line(result.metrics)}")
    if result.report:
        print(f"Report: {result.report}")
    given = [
        ("--rules", rules),
        ("--level", level),
        ("--against", against),
        ("--nodes", nodes),
        *(("--set", change) for change in changes or ()),
    ]
    same = [word for pair in given if pair[1] for word in pair]
    print("Watch:  " + shlex.join(map(str, ["botcade", "watch", game, "--bot", result.bot, *same])))
