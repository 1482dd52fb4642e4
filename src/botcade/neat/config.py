"""neat-python's Config: read from its files, or built in code."""

import io
import os
from typing import Any

from botcade.core.errors import unknown
from botcade.core.files import PathLike, check_target, write_text
from botcade.neat.config_file import ConfigFile
from botcade.neat.config_items import (
    Component,
    ConfigError,
    ConfigParameter,
    DefaultClassConfig,
    Section,
    UnknownConfigItemError,
    checked,
    params_of,
    parse,
    write_pretty_params,
)
from botcade.neat.genome import DefaultGenome
from botcade.neat.genome_config import DefaultGenomeConfig
from botcade.neat.reproduction import DefaultReproduction
from botcade.neat.sections import ASSUMED, SECTIONS, GenomeSection, NeatSection, Parameters
from botcade.neat.species import DefaultSpeciesSet
from botcade.neat.stagnation import DefaultStagnation

__all__ = [
    "Config", "ConfigParameter", "DefaultClassConfig", "UnknownConfigItemError",
    "write_pretty_params",
]  # fmt: skip

# A section's usual name -> how the attributes for its class and its keys begin.
PARTS = {
    "DefaultGenome": "genome",
    "DefaultSpeciesSet": "species_set",
    "DefaultStagnation": "stagnation",
    "DefaultReproduction": "reproduction",
}
_OUR_PARSERS = [vars(kind)["parse_config"].__func__ for kind in (DefaultGenome, Component)]


class Config(Section):
    """Every setting of a NEAT run.

        Config(DefaultGenome, DefaultReproduction, DefaultSpeciesSet, DefaultStagnation, "file")
        Config("file", pop_size=500)
        Config(num_inputs=2, num_outputs=1)

    Keywords are the keys of any section. They override the file, and the rest have defaults.
    """

    pop_size: int
    genome_config: DefaultGenomeConfig

    def __init__(
        self,
        genome_type: Any = None,
        reproduction_type: Any = None,
        species_set_type: Any = None,
        stagnation_type: Any = None,
        filename: PathLike | None = None,
        config_information: Any = None,
        **keys: Any,
    ) -> None:
        if isinstance(genome_type, str | os.PathLike):
            genome_type, filename = None, genome_type
        self.genome_type = genome_type or DefaultGenome
        self.reproduction_type = reproduction_type or DefaultReproduction
        self.species_set_type = species_set_type or DefaultSpeciesSet
        self.stagnation_type = stagnation_type or DefaultStagnation
        self.config_information = config_information
        kinds = {name: getattr(self, f"{part}_type") for name, part in PARTS.items()}
        for kind in kinds.values():
            if not hasattr(kind, "parse_config"):
                raise ConfigError(f"{kind!r} needs a class method parse_config(param_dict)")
        file = ConfigFile(filename, {name: kind.__name__ for name, kind in kinds.items()})
        source = filename or "Config()"
        placeholders = file.take_placeholders(issubclass(self.genome_type, DefaultGenome))
        others = {key: keys[key] for key in keys if key not in Parameters.model_fields}
        if others and _parses_as_we_do(self.genome_type):
            stray = unknown("key", next(iter(others)), Parameters.model_fields)
            raise UnknownConfigItemError(f"{source}: {stray}")

        def keywords(name: str) -> dict[str, Any]:
            return {key: keys[key] for key in keys if key in SECTIONS[name].model_fields}

        super().__init__(parse(NeatSection, file.values("NEAT") | keywords("NEAT"), source))
        for name, kind in kinds.items():
            section: Any
            if _parses_as_we_do(kind):
                given = parse(SECTIONS[name], file.values(name) | keywords(name), source)
                section = (
                    Section(given) if name != "DefaultGenome" else DefaultGenomeConfig(dict(given))
                )
            elif name == "DefaultGenome":
                texts = file.texts(name) or _our_genome_defaults()
                section = kind.parse_config(texts | keywords(name) | others)
            else:
                section = kind.parse_config(file.texts(name) | keywords(name))
            setattr(self, f"{PARTS[name]}_config", section)
        for key in set(placeholders) - keys.keys():  # refused on first use, if still 0 then
            setattr(self if key == "pop_size" else self.genome_config, key, 0)

    def parameters(self) -> Parameters:
        """All the usual keys as they now stand, checked."""
        keys = dict(checked(self, NeatSection))
        for name, part in PARTS.items():
            keys |= dict(checked(getattr(self, f"{part}_config"), SECTIONS[name]))
        return parse(Parameters, keys, "the config")

    def save(self, filename: PathLike) -> None:
        check_target(filename)
        text, given = io.StringIO(), checked(self, NeatSection)
        text.write("[NEAT]\n")
        write_pretty_params(text, given, params_of(given))
        for part in PARTS.values():
            kind = getattr(self, f"{part}_type")
            text.write(f"\n[{kind.__name__}]\n")
            kind.write_config(text, getattr(self, f"{part}_config"))
        write_text(filename, text.getvalue())


def _parses_as_we_do(kind: Any) -> bool:
    return getattr(kind.parse_config, "__func__", None) in _OUR_PARSERS


def _our_genome_defaults() -> dict[str, Any]:
    return {key: GenomeSection.model_fields[key].default for key in ASSUMED["DefaultGenome"]}
