"""`botcade.examples` and `botcade.write_example`: the game files that come with botcade."""

import ast
import os
from dataclasses import dataclass
from pathlib import Path

from botcade.core.errors import InputError, unknown
from botcade.core.files import PathLike, replacing

FOLDER = Path(__file__).parents[1] / "examples"


@dataclass(frozen=True)
class Example:
    name: str
    summary: str
    files: tuple[Path, ...]  # the program first
    commands: tuple[str, ...]  # to try, in the program's folder


def _read(program: Path) -> Example:
    lines = (ast.get_docstring(ast.parse(program.read_bytes())) or program.stem).splitlines()
    beside = (path for path in sorted(program.parent.rglob("*")) if path.is_file())
    data = [path for path in beside if path != program and path.parent.name != "__pycache__"]
    commands = [it.strip() for it in lines[1:] if it.lstrip().startswith(("botcade ", "python "))]
    return Example(program.stem, lines[0], (program, *data), tuple(commands))


def examples() -> list[Example]:
    """The packaged examples, whose `files` are in the installed package."""
    programs = (folder / f"{folder.name}.py" for folder in sorted(FOLDER.iterdir()))
    return [_read(program) for program in programs if program.is_file()]


def write_example(name: str, folder: PathLike = ".") -> Example:
    """Copy an example into a folder, and return the copy. It replaces no file."""
    known = {example.name: example for example in examples()}
    wanted = name.lower().removesuffix(".py").replace("-", "_")
    example = known.get(wanted) or known.get(f"game{wanted}")  # No module can be named 2048.
    if example is None:
        raise InputError(unknown("example", name, known))
    home = example.files[0].parent
    copies = {Path(folder, path.relative_to(home)): path.read_bytes() for path in example.files}
    missing = [path for path in copies if not os.path.lexists(path)]
    for path, data in copies.items():
        if path not in missing and not (os.access(path, os.R_OK) and _holds(path, data)):
            raise InputError(f"{path}: is there already, and would be lost; name another folder")
    for path in missing:
        with replacing(path) as draft:
            draft.write_bytes(copies[path])
    return Example(example.name, example.summary, tuple(copies), example.commands)


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
