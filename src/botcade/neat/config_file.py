"""Reading and writing neat-python's config files."""

import configparser
import warnings
from collections.abc import Mapping
from typing import Any

from botcade.core.errors import InputError, nearest, unknown
from botcade.core.files import PathLike, read_text, write_text
from botcade.neat.sections import OUR_KEYS, SECTIONS

# What neat-python assumes for keys that a section leaves out, where that is not our default.
ASSUMED: dict[str, dict[str, Any]] = {
    "DefaultGenome": {
        "initial_connection": "unconnected",
        "enabled_rate_to_true_add": 0,
        "blend_prob": 0,
        "mutate_power_halvings": 0,
    },
    "DefaultSpeciesSet": {"target_species": 0},
    "DefaultStagnation": {
        "species_fitness_func": "mean",
        "max_stagnation": 15,
        "least_progress": 0,
        "restart_after": 0,
        "prune_after": 0,
        "species_elitism": 0,
    },
    "DefaultReproduction": {"elitism": 0, "survival_threshold": 0.2, "min_species_size": 1},
}
_OPTIONAL_IN_GENOME = (
    "_init_type", "_add", "_surer", "single_structural_mutation", "initial_connection",
    "activation_default", "aggregation_default",
)  # fmt: skip


def read_config(path: PathLike) -> dict[str, Any]:
    """The keys of all sections of a config file together, their values not yet checked."""
    parser = _parse(path)
    sections = {name.strip().lower(): name for name in parser.sections()}
    _check_sections(path, parser)
    values: dict[str, Any] = {}
    for name, model in SECTIONS.items():
        if name.lower() not in sections:
            continue
        given = {key: value.strip("\"'") for key, value in parser[sections[name.lower()]].items()}
        for key in [key for key in given if key not in model.model_fields]:
            if key not in parser.defaults():
                _report_stray_key(path, name, key, given)
            del given[key]
        # A genome section that gives only a few keys is not one of neat-python's, which need most.
        if name != "DefaultGenome" or "num_inputs" in given:
            values |= ASSUMED.get(name, {})
        values |= given
        for kind in ("activation", "aggregation"):
            if f"{kind}_options" in given:
                values.setdefault(f"{kind}_default", "random")
    if str(values.get("seed")).lower() in ("none", ""):
        values.pop("seed", None)
    return values


def _parse(path: PathLike) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(inline_comment_prefixes=("#", ";"), interpolation=None)
    # No value spans lines, so indentation means nothing; nor does a value hold a "#".
    lines = [line.partition("#")[0].strip() for line in read_text(path).split("\n")]
    try:
        parser.read_file(lines, str(path))
    except configparser.MissingSectionHeaderError as error:
        raise InputError(
            f"{path}, line {error.lineno}: comes before any section; a config starts with [NEAT]"
        ) from None
    except configparser.ParsingError as error:
        raise InputError(f"{path}, line {error.errors[0][0]}: expected 'key = value'") from None
    except (configparser.DuplicateOptionError, configparser.DuplicateSectionError) as error:
        what = getattr(error, "option", f"[{error.section}]")
        raise InputError(f"{path}, line {error.lineno}: {what} is given twice; keep one") from None
    return parser


def _check_sections(path: PathLike, parser: configparser.ConfigParser) -> None:
    present = {name.strip().lower() for name in parser.sections()}
    if {"phenotype", "genetic"} & present:
        raise InputError(
            f"{path}: is in another, older format, from before neat-python 0.9; rewrite its "
            "[phenotype] and [genetic] sections as [NEAT] and [DefaultGenome]"
        )
    known = {name.lower(): name for name in SECTIONS}
    strangers = [name for name in parser.sections() if name.strip().lower() not in known]
    if "gym" in present and not parser.has_option("DefaultGenome", "num_inputs"):
        raise InputError(
            f"{path}: was written for another loader, which reads its sections "
            f"[{'], ['.join(strangers)}]; remove those and give num_inputs and num_outputs"
        )
    missing = [name for name in known if name not in present]
    for name in strangers:
        for part in ("Genome", "Reproduction", "SpeciesSet", "Stagnation"):
            default = f"Default{part}"
            if default.lower() in missing and name.endswith(part) and not name.startswith("Def"):
                raise InputError(
                    f"{path}: [{name}] names its own {part.lower()} class, which botcade does "
                    f"not support; only [{default}] is"
                )
        if guess := nearest(name, missing):
            raise InputError(f"{path}: unknown section [{name}]; did you mean [{known[guess]}]?")
    if len(missing) == len(known):
        raise InputError(f"{path}: not a NEAT config; it has no [NEAT] section")


def _report_stray_key(path: PathLike, section: str, key: str, given: Mapping[str, str]) -> None:
    fields = SECTIONS[section].model_fields
    home = next((name for name, model in SECTIONS.items() if key in model.model_fields), None)
    problem = f"{key} belongs in [{home}]" if home else unknown("key", key, fields)
    message = f"{path}, [{section}]: {problem}"
    guess = None if home else nearest(key, fields)
    needed = guess and guess not in given and not guess.endswith(_OPTIONAL_IN_GENOME)
    # neat-python ignores a stray key in the genome section, so programs that have one must run.
    if section != "DefaultGenome" or (needed and not str(guess).startswith("time_constant")):
        raise InputError(message)
    warnings.warn(f"{message} (ignored)", stacklevel=4)


def write_config(path: PathLike, values: Mapping[str, Any]) -> None:
    lines = []
    for name, model in SECTIONS.items():
        lines.append(f"[{name}]")
        for key in model.model_fields:
            value = values[key]
            # Left out where they say nothing, so that neat-python can read the file too.
            if value is not None and (key not in OUR_KEYS or value):
                lines.append(f"{key} = {' '.join(value) if isinstance(value, list) else value}")
        lines.append("")
    write_text(path, "\n".join(lines))
