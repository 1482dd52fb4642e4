"""botcade play"""

from pathlib import Path
from typing import Annotated

from typer import Option

import botcade
from botcade.cli import options
from botcade.cli.output import metrics_line, print_json


def command(
    game: options.Game,
    against: options.Against = None,
    nodes: options.Nodes = None,
    overlay: options.Overlay = False,
    save: Annotated[
        str | None,
        Option(metavar="FILE", help="Save each episode's replay; later ones are numbered."),
    ] = None,
    rules: options.Rules = None,
    changes: options.Changes = None,
    level: options.Level = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Play a game yourself. P pauses and Q quits."""

    def on_episode(metrics: dict[str, float], replay: Path | None) -> None:
        if as_json:
            print_json({"metrics": metrics, "replay": replay and str(replay)})
        else:
            print(metrics_line(metrics) + (f"; saved {replay}" if replay else ""), flush=True)

    botcade.play(
        game, overlay=overlay, save=save, seed=seed, on_episode=on_episode,
        against=against, nodes=nodes, rules=rules, set=changes, level=level,
    )  # fmt: skip
