"""What a frozen program needs of botcade. PyInstaller finds the hook here by an entry point."""

import ast
from collections.abc import Iterable
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# A program that uses no more than these needs only `nav`, and what that imports.
_WITHIN_NAV = {"nav", "InputError", "kernel", "__version__"}
# These would bring in optional libraries, so they go only to a program that names them.
_ON_REQUEST = {"cli", "envs", "freezing", "__main__"}


def hook_folders() -> list[str]:
    return [str(Path(__file__).parent)]


def names_used(source: str | bytes) -> set[str]:
    """The names that a module takes from the top of `botcade`, by import or as attributes."""
    nodes = list(ast.walk(ast.parse(source)))
    paths, aliases = [], {"botcade"}
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            paths += [f"{node.module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Import):
            paths += [alias.name for alias in node.names]
            aliases |= {
                alias.asname or "botcade" for alias in node.names if alias.name == "botcade"
            }
    for node in nodes:
        match node:
            case ast.Attribute(ast.Name(name), attribute) if name in aliases:
                paths.append(f"botcade.{attribute}")
    return {path.split(".")[1] for path in paths if path.startswith("botcade.")}


def needs(names: Iterable[str]) -> tuple[list[str], list[tuple[str, str]]]:
    """The modules for a program that uses these names, and each data file with its folder."""
    names = set(names)
    everything = {path.stem for path in PACKAGE.iterdir()} - (_ON_REQUEST - names)
    wanted = {"nav"} if names <= _WITHIN_NAV else everything
    modules, data = [], []
    for path in sorted(PACKAGE.rglob("*")):
        place = path.relative_to(PACKAGE.parent)
        if path.is_dir() or place.parts[1] not in wanted or "__pycache__" in place.parts:
            continue
        if path.suffix == ".py" and path.with_name("__init__.py").exists():
            modules.append(".".join(place.with_suffix("").parts).removesuffix(".__init__"))
        else:
            data.append((str(path), str(place.parent)))
    return modules, data
