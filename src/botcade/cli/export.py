"""botcade export"""

from typing import Annotated

from typer import Argument, Option

import botcade
from botcade.cli import options
from botcade.cli.output import print_json


def command(
    bot: Annotated[str, Argument(metavar="BOT", help="A saved bot, or a run's folder.")],
    file: Annotated[str, Argument(metavar="FILE", help="The .py or .onnx file to write.")],
    legal: Annotated[
        bool, Option("--legal", help="Give an ONNX model an input for the legal moves.")
    ] = False,
    game: Annotated[
        str | None, Option("--game", metavar="GAME", help="Lets BOT be one of its built-in bots.")
    ] = None,
    rules: options.Rules = None,
    as_json: options.Json = False,
) -> None:
    """Write a trained bot as a file that runs without botcade."""
    written = botcade.export(bot, file, legal=legal, game=game, rules=rules)
    if as_json:
        print_json(vars(written) | {"path": str(written.path)})
        return
    size, is_python = len(written.features), written.path.suffix.lower() == ".py"
    takes = "Its act(observation) takes" if is_python else 'Its input "observation" is'
    print(f"Wrote {written.path}. {takes} {size:,} number(s).")
    if written.every > 1 and not is_python:
        print(f"Run it once in {written.every} steps, and hold its action in between.")
