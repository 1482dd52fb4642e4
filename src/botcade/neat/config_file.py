"""Reading neat-python's config files."""

import configparser
import warnings
from collections.abc import Mapping
from typing import Any

from botcade.core.errors import nearest, unknown
from botcade.core.files import PathLike, read_text
from botcade.neat.config_items import ConfigError, UnknownConfigItemError
from botcade.neat.sections import ASSUMED, SECTIONS

_OPTIONAL_IN_GENOME = (
    "_init_type", "_add", "_surer", "single_structural_mutation", "initial_connection",
    "activation_default", "aggregation_default",
)  # fmt: skip
_SIZES = (("NEAT", "pop_size"), ("DefaultGenome", "num_inputs"), ("DefaultGenome", "num_outputs"))


class ConfigFile:
    """A config file's sections, by their usual names. With no path it is empty.

    `titles` gives the name of the class that stands for a usual one, and so of its section.
    """

    def __init__(self, path: PathLike | None, titles: Mapping[str, str] | None = None) -> None:
        self._path = path or ""
        self._parser = configparser.ConfigParser() if path is None else _parse(path)
        present = {title.strip().lower(): title for title in self._parser.sections()}
        self._titles = {}
        for name in SECTIONS:
            if title := present.get(
                (titles or {}).get(name, name).lower(), present.get(name.lower())
            ):
                self._titles[name] = title
        if path is not None:
            _check_sections(path, self._parser, self._titles)

    def take_placeholders(self, of_genome: bool) -> list[str]:
        """The sizes that are 0, for a program to fill in. From now on they read as 1."""
        taken = []
        for name, key in _SIZES:
            if self.texts(name).get(key) == "0" and (of_genome or name == "NEAT"):
                self._parser[self._titles[name]][key] = "1"
                taken.append(key)
        return taken

    def texts(self, name: str) -> dict[str, Any]:
        """A section's keys and values, as they are written."""
        section = self._parser[self._titles[name]] if name in self._titles else {}
        return {key: value.strip("\"'") for key, value in section.items()}

    def values(self, name: str) -> dict[str, Any]:
        """A usual section's keys, with what neat-python would assume; not yet checked."""
        if name not in self._titles:
            return {}
        given = self.texts(name)
        for key in [key for key in given if key not in SECTIONS[name].model_fields]:
            if key not in self._parser.defaults():
                _report_stray_key(self._path, name, key, given)
            del given[key]
        # A genome section that gives only a few keys is not one of neat-python's, which need most.
        if name != "DefaultGenome" or "num_inputs" in given:
            given = ASSUMED.get(name, {}) | given
        for kind in ("activation", "aggregation"):
            if f"{kind}_options" in given:
                given.setdefault(f"{kind}_default", "random")
        if str(given.get("seed")).lower() in ("none", ""):
            given.pop("seed", None)
        return given


def read_config(path: PathLike) -> dict[str, Any]:
    """The keys of all sections of a config file together, their values not yet checked."""
    file = ConfigFile(path)
    return {key: value for name in SECTIONS for key, value in file.values(name).items()}


def _parse(path: PathLike) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(inline_comment_prefixes=("#", ";"), interpolation=None)
    # No value spans lines, so indentation means nothing; nor does a value hold a "#".
    lines = [line.partition("#")[0].strip() for line in read_text(path).split("\n")]
    try:
        parser.read_file(lines, str(path))
    except configparser.MissingSectionHeaderError as error:
        raise ConfigError(
            f"{path}, line {error.lineno}: comes before any section; a config starts with [NEAT]"
        ) from None
    except configparser.ParsingError as error:
        raise ConfigError(f"{path}, line {error.errors[0][0]}: expected 'key = value'") from None
    except (configparser.DuplicateOptionError, configparser.DuplicateSectionError) as error:
        what = getattr(error, "option", f"[{error.section}]")
        raise ConfigError(f"{path}, line {error.lineno}: {what} is given twice; keep one") from None
    return parser


def _check_sections(
    path: PathLike, parser: configparser.ConfigParser, titles: Mapping[str, str]
) -> None:
    present = {name.strip().lower() for name in parser.sections()}
    if {"phenotype", "genetic"} & present:
        raise ConfigError(
            f"{path}: is in another, older format, from before neat-python 0.9; rewrite its "
            "[phenotype] and [genetic] sections as [NEAT] and [DefaultGenome]"
        )
    known = {name.lower(): name for name in SECTIONS}
    strangers = [name for name in parser.sections() if name not in titles.values()]
    if "gym" in present and not parser.has_option("DefaultGenome", "num_inputs"):
        raise ConfigError(
            f"{path}: was written for another loader, which reads its sections "
            f"[{'], ['.join(strangers)}]; remove those and give num_inputs and num_outputs"
        )
    missing = [name for name in known if known[name] not in titles]
    for name in strangers:
        for part in ("Genome", "Reproduction", "SpeciesSet", "Stagnation"):
            default = f"Default{part}"
            if default.lower() in missing and name.endswith(part) and not name.startswith("Def"):
                raise ConfigError(
                    f"{path}: [{name}] names its own {part.lower()} class; give that class to "
                    f"Config in place of {default}, or rename the section"
                )
        if guess := nearest(name, missing):
            raise ConfigError(f"{path}: unknown section [{name}]; did you mean [{known[guess]}]?")
    if len(missing) == len(known):
        raise ConfigError(f"{path}: not a NEAT config; it has no [NEAT] section")


def _report_stray_key(path: PathLike, section: str, key: str, given: Mapping[str, str]) -> None:
    fields = SECTIONS[section].model_fields
    home = next((name for name, model in SECTIONS.items() if key in model.model_fields), None)
    problem = f"{key} belongs in [{home}]" if home else unknown("key", key, fields)
    message = f"{path}, [{section}]: {problem}"
    guess = None if home else nearest(key, fields)
    needed = guess and guess not in given and not guess.endswith(_OPTIONAL_IN_GENOME)
    # neat-python ignores a stray key in the genome section, so programs that have one must run.
    if section != "DefaultGenome" or (needed and not str(guess).startswith("time_constant")):
        raise UnknownConfigItemError(message)
    warnings.warn(f"{message} (ignored)", stacklevel=5)
