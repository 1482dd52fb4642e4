"""botcade watch"""

from typing import Annotated

from typer import Option

import botcade
from botcade.cli import options
from botcade.cli.output import print_json


def command(
    game: options.Game,
    bot: Annotated[
        list[str] | None,
        Option(metavar="NAME_OR_FILE", help="A built-in or saved bot; may be repeated."),
    ] = None,
    against: options.Against = None,
    nodes: options.Nodes = None,
    count: Annotated[int | None, Option(metavar="N", help="How many of each bot play.")] = None,
    replay: Annotated[str | None, Option(metavar="FILE", help="Show a saved episode.")] = None,
    overlay: options.Overlay = False,
    shield: options.Shield = False,
    network: Annotated[
        bool, Option("--network", help="Show the first bot's network beside the game.")
    ] = False,
    record: Annotated[
        str | None, Option(metavar="FILE", help="Write a .gif, .mp4 or .png; needs no display.")
    ] = None,
    seconds: Annotated[
        float | None,
        Option(metavar="S", help="The longest to record.  [default: 10, or a whole replay]"),
    ] = None,
    rules: options.Rules = None,
    changes: options.Changes = None,
    level: options.Level = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Watch bots play, in a window or as a recording.

    Keys: P or Space pauses, + and - change speed, N shows the network, O the overlay, Enter
    starts the next episode, Q quits.
    """
    botcade.watch(
        game, bot, count=count, replay=replay, overlay=overlay, shield=shield, network=network,
        against=against, nodes=nodes,
        record=record, seconds=seconds, seed=seed, rules=rules, set=changes, level=level,
    )  # fmt: skip
    if record and as_json:
        print_json({"record": record})
    elif record:
        print(f"Recorded {record}")
