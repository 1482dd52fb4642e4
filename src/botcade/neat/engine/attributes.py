"""Drawing and mutating the values that genes carry."""

from typing import Any, NamedTuple

import numpy as np

from botcade.core import rng
from botcade.core.jit import helper, inline
from botcade.core.types import Array, Record
from botcade.neat.functions import FunctionSet
from botcade.neat.sections import FLOAT_ATTRIBUTES, GenomeSection

WEIGHT, BIAS, RESPONSE, TIME_CONSTANT = range(4)
ACTIVATION, AGGREGATION = range(2)
AT_RANDOM = -1

_FLOAT_KEYS = (
    "init_mean", "init_stdev", "min_value", "max_value", "mutate_power", "mutate_rate",
    "replace_rate",
)  # fmt: skip
FLOAT_RULE = np.dtype([(key, np.float64) for key in (*_FLOAT_KEYS, "uniform")])
NAME_RULE = np.dtype(
    [("default", np.int64), ("first", np.int64), ("count", np.int64), ("mutate_rate", np.float64)]
)
_STRUCTURE_KEYS = (
    "node_add_prob", "node_delete_prob", "conn_add_prob", "conn_delete_prob",
    "single_structural_mutation", "feed_forward", "blend_prob", "mutate_power_halvings",
)  # fmt: skip
SHAPE_RULE = np.dtype(
    [("inputs", np.int64), ("outputs", np.int64)]
    + [(key, np.float64) for key in (*_STRUCTURE_KEYS, "surer", "starts_enabled")]
    + [("rate_if_enabled", np.float64), ("rate_if_disabled", np.float64)]
)


class Heredity(NamedTuple):
    """A config's genome section as kernels take it."""

    shape: Array  # one SHAPE_RULE
    floats: Array  # a FLOAT_RULE for each of WEIGHT, BIAS, RESPONSE and TIME_CONSTANT
    names: Array  # a NAME_RULE for each of ACTIVATION and AGGREGATION
    options: Array  # the codes that those choose from


def heredity(given: GenomeSection, functions: tuple[FunctionSet, FunctionSet]) -> Heredity:
    floats = [
        (
            *(getattr(given, f"{name}_{key}") for key in _FLOAT_KEYS),
            getattr(given, f"{name}_init_type") == "uniform",
        )
        for name in FLOAT_ATTRIBUTES
    ]
    names = []
    options: list[int] = []
    for known in functions:
        default = getattr(given, f"{known.kind}_default")
        chosen = getattr(given, f"{known.kind}_options")
        codes = [known.code(name) for name in (known.built_in if chosen == ["random"] else chosen)]
        start = AT_RANDOM if default.lower() in ("random", "none") else known.code(default)
        names.append((start, len(options), len(codes), getattr(given, f"{known.kind}_mutate_rate")))
        options += codes
    surer = {"true": True, "false": False, "default": given.single_structural_mutation}
    shape = (
        given.num_inputs,
        given.num_outputs,
        *(getattr(given, key) for key in _STRUCTURE_KEYS),
        surer[given.structural_mutation_surer],
        {"true": 1.0, "false": 0.0, "random": 0.5}[given.enabled_default],
        given.enabled_mutate_rate + given.enabled_rate_to_false_add,
        given.enabled_mutate_rate + given.enabled_rate_to_true_add,
    )
    return Heredity(
        np.array([shape], SHAPE_RULE),
        np.array(floats, FLOAT_RULE),
        np.array(names, NAME_RULE),
        np.array(options, np.int64),
    )


@inline
def clamp(value: float, rule: Record) -> float:
    return max(min(value, rule["max_value"]), rule["min_value"])


@inline
def uniform_range(mean: float, stdev: float, low: float, high: float) -> tuple[float, float]:
    """Where a new gene's number may lie, if it is not drawn from the bell curve."""
    return max(min(mean - 2 * stdev, high), low), max(min(mean + 2 * stdev, high), low)


@inline
def flips(rate: float, chance: float) -> bool:
    """As in neat-python, a switch's mutation tosses a coin, so only half of them flip it."""
    return chance < 0.5 * min(rate, 1.0)


@helper
def _fresh_float(rule: Record, generator: Array) -> float:
    mean, stdev = rule["init_mean"], rule["init_stdev"]
    if rule["uniform"]:
        first, last = uniform_range(mean, stdev, rule["min_value"], rule["max_value"])
        return clamp(first + (last - first) * rng.uniform(generator), rule)
    return clamp(mean + stdev * rng.normal(generator), rule)


@inline
def _mutated_float(value: float, rule: Record, scale: float, generator: Array) -> float:
    either_rate = rule["mutate_rate"] + rule["replace_rate"]
    if either_rate == 0.0:
        return value
    chance = rng.uniform(generator)
    if chance < rule["mutate_rate"]:
        return clamp(value + scale * rule["mutate_power"] * rng.normal(generator), rule)
    return _fresh_float(rule, generator) if chance < either_rate else value


@inline
def _name(current: Any, fresh: bool, kind: int, rules: Heredity, generator: Array) -> int:
    rule = rules.names[kind]
    if fresh and rule["default"] != AT_RANDOM:
        return rule["default"]
    if fresh or (rule["mutate_rate"] > 0.0 and rng.uniform(generator) < rule["mutate_rate"]):
        return rules.options[rule["first"] + rng.below(generator, rule["count"])]
    return current


@helper
def fresh_node(node: Record, key: int, rules: Heredity, generator: Array) -> None:
    node["key"] = key
    node["bias"] = _fresh_float(rules.floats[BIAS], generator)
    node["response"] = _fresh_float(rules.floats[RESPONSE], generator)
    node["time_constant"] = _fresh_float(rules.floats[TIME_CONSTANT], generator)
    node["activation"] = _name(0, True, ACTIVATION, rules, generator)
    node["aggregation"] = _name(0, True, AGGREGATION, rules, generator)


@inline
def fresh_link(link: Record, key: int, rules: Heredity, generator: Array) -> None:
    link["key"] = key
    link["weight"] = _fresh_float(rules.floats[WEIGHT], generator)
    link["enabled"] = rng.uniform(generator) < rules.shape[0]["starts_enabled"]


@inline
def mutate_node(node: Record, rules: Heredity, scale: float, generator: Array) -> None:
    floats = rules.floats
    node["bias"] = _mutated_float(node["bias"], floats[BIAS], scale, generator)
    node["response"] = _mutated_float(node["response"], floats[RESPONSE], scale, generator)
    node["time_constant"] = _mutated_float(
        node["time_constant"], floats[TIME_CONSTANT], scale, generator
    )
    node["activation"] = _name(np.int64(node["activation"]), False, ACTIVATION, rules, generator)
    node["aggregation"] = _name(np.int64(node["aggregation"]), False, AGGREGATION, rules, generator)


@inline
def mutate_link(link: Record, rules: Heredity, scale: float, generator: Array) -> None:
    link["weight"] = _mutated_float(link["weight"], rules.floats[WEIGHT], scale, generator)
    shape = rules.shape[0]
    rate = shape["rate_if_enabled"] if link["enabled"] else shape["rate_if_disabled"]
    link["enabled"] ^= flips(rate, rng.uniform(generator))
