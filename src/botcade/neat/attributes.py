"""The kinds of value that a gene carries. An attribute `x` reads keys such as `x_max_value`."""

import random
from configparser import ConfigParser
from typing import Any, ClassVar

from botcade.neat.config_items import ConfigError, ConfigParameter
from botcade.neat.engine import draws
from botcade.neat.engine.attributes import flips, uniform_range

_AT_RANDOM = ("random", "none")


class BaseAttribute:
    """Keywords are defaults for its keys. It has `ITEM_name`, the key, for each config item."""

    _config_items: Any  # item -> [type, default or None]

    def __init__(self, name: str, **default_dict: Any) -> None:
        self.name = name
        self._config_items = {item: list(about) for item, about in self._config_items.items()}
        for item, default in default_dict.items():
            self._config_items[item][1] = default
        for item in self._config_items:
            setattr(self, f"{item}_name", self.config_item_name(item))

    def config_item_name(self, config_item_base_name: str) -> str:
        return f"{self.name}_{config_item_base_name}"

    def get_config_params(self) -> list[ConfigParameter]:
        items = self._config_items.items()
        return [ConfigParameter(self.config_item_name(item), *about) for item, about in items]

    def validate(self, config: Any) -> None:
        """Raise an error if the config's keys for this attribute cannot work."""


class _Number(BaseAttribute):
    min_value_name: str
    max_value_name: str
    mutate_rate_name: str
    replace_rate_name: str
    mutate_power_name: str
    _is_whole: ClassVar[bool] = False

    def init_value(self, config: Any) -> Any:
        raise NotImplementedError

    def clamp(self, value: Any, config: Any) -> Any:
        low, high = getattr(config, self.min_value_name), getattr(config, self.max_value_name)
        return low if value < low else high if value > high else value

    def mutate_value(self, value: Any, config: Any) -> Any:
        rate, chance = getattr(config, self.mutate_rate_name), random.random()
        if chance < rate:
            step = getattr(config, self.mutate_power_name) * draws.normal()
            return self.clamp(value + (round(step) if self._is_whole else step), config)
        is_replaced = chance < rate + getattr(config, self.replace_rate_name)
        return self.init_value(config) if is_replaced else value

    def validate(self, config: Any) -> None:
        if getattr(config, self.min_value_name) > getattr(config, self.max_value_name):
            raise ConfigError(f"{self.min_value_name} is above {self.max_value_name}")


_RATES = {item: [float, None] for item in ("replace_rate", "mutate_rate", "mutate_power")}


class FloatAttribute(_Number):
    init_mean_name: str
    init_stdev_name: str
    init_type_name: str
    _config_items = (
        {"init_type": [str, "gaussian"]}
        | _RATES
        | {item: [float, None] for item in ("init_mean", "init_stdev", "max_value", "min_value")}
    )

    def init_value(self, config: Any) -> float:
        kind = getattr(config, self.init_type_name).lower()
        mean, stdev = getattr(config, self.init_mean_name), getattr(config, self.init_stdev_name)
        if "gauss" in kind or "normal" in kind:
            return self.clamp(mean + stdev * draws.normal() if stdev else mean, config)
        if "uniform" not in kind:
            raise ConfigError(f"{self.init_type_name} = {kind!r}: should be gaussian or uniform")
        limits = getattr(config, self.min_value_name), getattr(config, self.max_value_name)
        return random.uniform(*uniform_range(mean, stdev, *limits))


class IntegerAttribute(_Number):
    _config_items = _RATES | {"max_value": [int, None], "min_value": [int, None]}
    _is_whole = True

    def init_value(self, config: Any) -> int:
        low, high = getattr(config, self.min_value_name), getattr(config, self.max_value_name)
        return random.randint(low, high)


class BoolAttribute(BaseAttribute):
    default_name: str
    mutate_rate_name: str
    rate_to_true_add_name: str
    rate_to_false_add_name: str
    _config_items = {"default": [str, None], "mutate_rate": [float, None]} | {
        item: [float, 0.0] for item in ("rate_to_true_add", "rate_to_false_add")
    }

    def _default(self, config: Any) -> bool | None:
        word = str(getattr(config, self.default_name)).lower()
        default = ConfigParser.BOOLEAN_STATES.get(word)
        if default is None and word not in _AT_RANDOM:
            raise ConfigError(f"{self.default_name} = {word!r}: should be true, false or random")
        return default

    def init_value(self, config: Any) -> bool:
        default = self._default(config)
        return random.random() < 0.5 if default is None else default

    def mutate_value(self, value: bool, config: Any) -> bool:
        added = self.rate_to_false_add_name if value else self.rate_to_true_add_name
        rate = getattr(config, self.mutate_rate_name) + getattr(config, added)
        chance = random.random()
        return not value if chance < rate and flips(rate, chance) else value

    def validate(self, config: Any) -> None:
        self._default(config)


class StringAttribute(BaseAttribute):
    default_name: str
    options_name: str
    mutate_rate_name: str
    _config_items = {"default": [str, "random"]} | {
        "options": [list, None],
        "mutate_rate": [float, None],
    }

    def _any_option(self, config: Any) -> str:
        options = getattr(config, self.options_name)
        if options == ["random"] and self.name in ("activation", "aggregation"):
            options = list(getattr(config, f"{self.name}_defs").built_in)
        return random.choice(options)

    def init_value(self, config: Any) -> str:
        default = getattr(config, self.default_name)
        return self._any_option(config) if default.lower() in _AT_RANDOM else default

    def mutate_value(self, value: str, config: Any) -> str:
        rate = getattr(config, self.mutate_rate_name)
        return self._any_option(config) if rate > 0 and random.random() < rate else value
