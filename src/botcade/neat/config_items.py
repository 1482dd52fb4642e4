"""A config's keys and sections as objects, from which a program's own classes build theirs."""

import copy
from collections.abc import Iterable, Mapping
from configparser import ConfigParser
from dataclasses import dataclass
from operator import itemgetter
from typing import TYPE_CHECKING, Any, ClassVar, TextIO, TypeVar

from botcade.core.documents import Model, validate
from botcade.core.errors import InputError, unknown
from botcade.core.files import PathLike
from botcade.neat.sections import ASSUMED, OUR_KEYS, SECTIONS

M = TypeVar("M", bound=Model)


class ConfigError(InputError, RuntimeError):
    """neat-python raises a RuntimeError for a bad config, and programs catch it."""


class UnknownConfigItemError(ConfigError, NameError):
    """A key that its section does not have."""


@dataclass(eq=False)
class ConfigParameter:
    """A key. With no `default` it must be given, unless it is `optional`."""

    name: str
    value_type: Any
    default: Any = None
    optional: bool = False

    def __repr__(self) -> str:
        shown = (self.name, self.value_type, *([] if self.default is None else [self.default]))
        return f"ConfigParameter{shown}"

    def parse(self, section: str, config_parser: ConfigParser) -> Any:
        return self.interpret(config_parser[section], section)

    def interpret(self, config_dict: Mapping[str, Any], section_name: str | None = None) -> Any:
        value, where = config_dict.get(self.name), f"[{section_name}]: " if section_name else ""
        if value is None:
            if self.default is None and not self.optional:
                raise ConfigError(f"{where}{self.name} is missing")
            if not (self.value_type is bool and isinstance(self.default, str)):
                return self.default
            value = self.default
        if self.value_type not in (bool, int, float, str, list):
            raise ConfigError(f"{where}{self.name} must be a bool, int, float, str or list")
        try:
            if self.value_type is bool:
                return ConfigParser.BOOLEAN_STATES[str(value).lower()]
            is_words = self.value_type is list and isinstance(value, str)
            return value.split() if is_words else self.value_type(value)
        except (KeyError, ValueError, TypeError):
            kind = "true or false" if self.value_type is bool else self.value_type.__name__
            raise ConfigError(f"{where}{self.name} = {value!r}: should be {kind}") from None

    def format(self, value: Any) -> str:
        return " ".join(value) if isinstance(value, list) else str(value)


def write_pretty_params(f: TextIO, config: Any, params: Iterable[ConfigParameter]) -> None:
    for param in params:
        value = getattr(config, param.name)
        # Left out where they say nothing, so that neat-python can read the file too.
        if value is not None and (value or param.name not in OUR_KEYS):
            f.write(f"{param.name} = {param.format(value)}\n")


class DefaultClassConfig:
    """A section's keys as attributes. They may be changed, even between generations."""

    def __init__(
        self,
        param_dict: Mapping[str, Any],
        param_list: list[ConfigParameter],
        section_name: str | None = None,
    ) -> None:
        self._params = param_list
        names = [param.name for param in param_list]
        for key in param_dict:
            if key not in names:
                raise UnknownConfigItemError(unknown("key", key, names))
        for param in param_list:
            setattr(self, param.name, param.interpret(param_dict, section_name))

    @classmethod
    def write_config(cls, f: TextIO, config: Any) -> None:
        write_pretty_params(f, config, config._params)


class Section(DefaultClassConfig):
    """One of the usual sections."""

    def __init__(self, given: Model) -> None:
        vars(self).update(given.model_dump())
        self._params = params_of(given)

    if TYPE_CHECKING:  # for real, it would slow the reading of every key

        def __getattr__(self, name: str) -> Any: ...


def params_of(given: Model) -> list[ConfigParameter]:
    # Only `seed` can be None, whose type a checkpoint may not name.
    return [
        ConfigParameter(name, int if value is None else type(value), value) for name, value in given
    ]


class Component(DefaultClassConfig):
    """The reproduction, species set or stagnation that a Config names."""

    SECTION: ClassVar[str]

    @classmethod
    def parse_config(cls, param_dict: Mapping[str, Any]) -> Any:
        model = SECTIONS[cls.SECTION]
        for key in param_dict:
            if key not in model.model_fields:
                raise UnknownConfigItemError(unknown("key", key, model.model_fields))
        return Section(parse(model, ASSUMED[cls.SECTION] | dict(param_dict), f"[{cls.__name__}]"))


def parse(model: type[M], values: Mapping[str, Any], source: PathLike) -> M:
    try:
        return validate(model, values, source)
    except InputError as error:
        raise ConfigError(*error.args) from None


_NAMES = {model: name for name, model in SECTIONS.items()}
_READERS = {model: itemgetter(*model.model_fields) for model in _NAMES}


def checked(section: Any, model: type[M]) -> M:
    """A section's keys as they now stand, checked. It is the same object until one changes."""
    own = section.__dict__
    try:
        values = _READERS[model](own)
    except KeyError:  # a section of the program's own, or from one of neat-python's pickles
        assumed = ASSUMED.get(_NAMES[model], {})
        values = tuple(
            getattr(section, key, assumed.get(key, field.default))
            for key, field in model.model_fields.items()
        )
    now = values, own.get("connection_fraction")
    before, given = own.get("_checked_keys", (None, None))
    if now != before:
        keys = dict(zip(model.model_fields, values, strict=True))
        if "initial_connection" in keys:
            keys["initial_connection"] = initial_connection_of(section)
        given = parse(model, keys, "the config")
        section._checked_keys = copy.deepcopy(now), given
    return given


def initial_connection_of(section: Any) -> str:
    """As a file has it: with the share of links, if it is partial."""
    kind, share = str(section.initial_connection), getattr(section, "connection_fraction", None)
    needs_share = kind.startswith("partial") and " " not in kind and share is not None
    return f"{kind} {share}" if needs_share else kind
