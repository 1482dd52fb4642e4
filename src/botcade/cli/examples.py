"""botcade examples"""

import shlex
from typing import TYPE_CHECKING, Annotated

from typer import Argument

import botcade
from botcade.cli import options
from botcade.cli.output import print_json, print_table

if TYPE_CHECKING:
    from botcade.api.packaged_examples import Example


def _print_json(example: "Example") -> None:
    print_json(vars(example) | {"files": list(map(str, example.files))})


def command(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="The one to write out.")] = None,
    folder: Annotated[str, Argument(metavar="[FOLDER]", help="Where to write it.")] = ".",
    as_json: options.Json = False,
) -> None:
    """List the example games, or write one out to try and to change."""
    found = botcade.examples() if name is None else [botcade.write_example(name, folder)]
    if as_json:
        for example in found:
            _print_json(example)
    elif name is None:
        print_table(("example", "what it is"), [(it.name, it.summary) for it in found])
        print("`botcade examples NAME` writes one into this folder.")
    else:
        program, *others = found[0].files
        print(f"Wrote {program}" + f" and {len(others)} more file(s)" * bool(others) + ". Try:")
        moving = [f"cd {shlex.quote(folder)}"] * (folder != ".")
        for line in [*moving, *(found[0].commands or [f"botcade train {program.name}"])]:
            print(f"  {line}")
