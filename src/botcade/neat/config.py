"""neat-python's Config: read from its files, or built in code."""

import copy
import os
from operator import itemgetter
from typing import Any

from botcade.core.documents import validate
from botcade.core.errors import InputError
from botcade.core.files import PathLike, check_target
from botcade.neat.config_file import read_config, write_config
from botcade.neat.genome import DefaultGenome
from botcade.neat.genome_config import DefaultGenomeConfig, Section
from botcade.neat.reproduction import DefaultReproduction
from botcade.neat.sections import SECTIONS, Parameters
from botcade.neat.species import DefaultSpeciesSet
from botcade.neat.stagnation import DefaultStagnation


class Config(Section):
    """Every setting of a NEAT run.

        Config(DefaultGenome, DefaultReproduction, DefaultSpeciesSet, DefaultStagnation, "file")
        Config("file", pop_size=500)
        Config(num_inputs=2, num_outputs=1)

    Keywords are the keys of any section. They override the file, and the rest have defaults.
    """

    pop_size: int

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
        self.genome_type = _only(DefaultGenome, genome_type)
        self.reproduction_type = _only(DefaultReproduction, reproduction_type)
        self.species_set_type = _only(DefaultSpeciesSet, species_set_type)
        self.stagnation_type = _only(DefaultStagnation, stagnation_type)
        self.config_information = config_information
        self.genome_config = DefaultGenomeConfig()
        self.species_set_config = Section()
        self.stagnation_config = Section()
        self.reproduction_config = Section()
        values = {} if filename is None else read_config(filename)
        given = validate(Parameters, values | keys, filename or "Config()")
        for section, model in zip(self._sections(), SECTIONS.values(), strict=True):
            vars(section).update(given.model_dump(include=set(model.model_fields)))
        self._checked: tuple[list[Any], Parameters] = ([], given)

    def _sections(self) -> tuple[Section, ...]:
        return (
            self,
            self.genome_config,
            self.species_set_config,
            self.stagnation_config,
            self.reproduction_config,
        )

    def parameters(self) -> Parameters:
        """The keys as they now stand, checked. It is the same object until one changes."""
        values = [
            read(vars(section)) for read, section in zip(_READERS, self._sections(), strict=True)
        ]
        if values != self._checked[0]:
            keys = {
                key: vars(section)[key]
                for section, model in zip(self._sections(), SECTIONS.values(), strict=True)
                for key in model.model_fields
            }
            self._checked = copy.deepcopy(values), validate(Parameters, keys, "the config")
        return self._checked[1]

    def save(self, filename: PathLike) -> None:
        check_target(filename)
        write_config(filename, self.parameters().model_dump())


_READERS = [itemgetter(*model.model_fields) for model in SECTIONS.values()]


def _only(default: type, given: Any) -> type:
    if given not in (None, default):
        raise InputError(
            f"botcade does not support {getattr(given, '__name__', given)} as a custom class in "
            f"place of {default.__name__}: its engine works on arrays, not on these objects"
        )
    return default
