"""From a preset or a rules file, and single changes, to a game's checked settings."""

import tomllib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from botcade.core.documents import validate
from botcade.core.errors import InputError, unknown
from botcade.core.files import PathLike, read_text
from botcade.core.game import Game, Settings


def parse_value(text: str) -> Any:
    """A value typed on the command line: TOML if it is that, or else the bare text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text.strip()


def parse_assignments(
    assignments: Iterable[str], option: str = "--set", parse: Callable[[str], Any] = parse_value
) -> dict[str, Any]:
    """Settings from KEY=VALUE strings."""
    changes = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"{option} {assignment}: write it as KEY=VALUE")
        changes[key.strip()] = parse(value)
    return changes


def read_toml(path: PathLike) -> dict[str, Any]:
    """A TOML file's top-level keys, in lower case, with their values."""
    text = read_text(path)
    try:
        return _lowered(tomllib.loads(text), path)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None


def _lowered(values: Mapping[str, Any], source: PathLike) -> dict[str, Any]:
    lowered = {str(key).lower(): value for key, value in values.items()}
    if len(lowered) < len(values):
        raise InputError(f"{source}: a key is given twice, in different letter case")
    return lowered


def resolve_settings(
    kind: type[Game],
    presets: Mapping[str, Mapping[str, Any]],
    rules: PathLike | None = None,
    changes: Mapping[str, Any] | None = None,
) -> Settings:
    """`rules` is a preset's name, or a TOML file of settings that may name a `preset` to alter."""
    preset, from_file, sources = next(iter(presets)), {}, []
    if rules is not None and str(rules).lower() in presets:
        preset = str(rules).lower()
    elif rules is not None:
        if not Path(rules).suffix and not Path(rules).exists():
            raise InputError(unknown(f"{kind.name} preset", str(rules), presets))
        from_file = read_toml(rules)
        if not from_file:
            raise InputError(f"{rules}: holds no settings; write one a line, as in `key = 1`")
        preset = str(from_file.pop("preset", preset)).lower()
        if preset not in presets:
            raise InputError(f"{rules}: {unknown('preset', preset, presets)}")
        sources.append(str(rules))
    if changes or not sources:
        sources.append(f"{kind.name} settings")
    values = {**presets[preset], **from_file, **_lowered(changes or {}, "--set")}
    return validate(kind.settings_type, values, " with ".join(sources))
