"""The arguments that several commands share."""

from typing import Annotated

from typer import Argument, Option

Game = Annotated[
    str,
    Argument(
        metavar="GAME", help="A game from `botcade list`, your own game.py, or a Gymnasium id."
    ),
]
Rules = Annotated[
    str | None, Option(metavar="PRESET_OR_TOML", help="A preset's name, or a file of settings.")
]
Changes = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting; may be repeated."),
]
Level = Annotated[
    str | None, Option(metavar="PATH", help="A level file, or a folder of levels to take in turn.")
]
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same result.")]
Workers = Annotated[int | None, Option(metavar="N", help="Threads to use.  [default: all cores]")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler to work on.")]
Json = Annotated[bool, Option("--json", help="Print only JSON Lines, one object a result.")]
Shield = Annotated[bool, Option("--shield", help="Overrule a bot's fatal moves.")]
Overlay = Annotated[bool, Option("--overlay", help="Draw the game's guides, such as safe regions.")]
Against = Annotated[
    str | None, Option(metavar="BOT", help="The opponent, in a game for several. Seats alternate.")
]
Nodes = Annotated[
    int | None, Option(metavar="N", help="The search bot's strength: simulations for each move.")
]
