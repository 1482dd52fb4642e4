"""The sections of a NEAT config: neat-python's keys, with our defaults.

The defaults were tuned together, for the fewest evaluations on XOR and double pole balancing.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from botcade.core.documents import Model

MAX_POPULATION = 1_000_000
MAX_NODES = 1_000_000
FLOAT_ATTRIBUTES = ("weight", "bias", "response", "time_constant")
# The keys that neat-python lacks. 0 turns each off.
OUR_KEYS = (
    "target_species",
    "blend_prob",
    "mutate_power_halvings",
    "least_progress",
    "restart_after",
    "prune_after",
)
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
CONNECTIVITY = (
    "unconnected", "full", "full_direct", "full_nodirect", "partial", "partial_direct",
    "partial_nodirect", "fs_neat", "fs_neat_hidden", "fs_neat_nohidden",
)  # fmt: skip


def _word(value: Any) -> str:
    return str(value).strip().lower()


def _switch(value: Any) -> str:
    spellings = {"1": "true", "yes": "true", "on": "true", "0": "false", "no": "false"}
    return (spellings | {"off": "false", "none": "random"}).get(_word(value), _word(value))


def _names(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _not_nan(value: float) -> float:
    if value != value:
        raise ValueError("should be a number")
    return value


def _connectivity(value: str) -> str:
    kind, *rest = value.split() or [""]
    if kind not in CONNECTIVITY:
        raise ValueError(f"should be one of {', '.join(CONNECTIVITY)}")
    if not kind.startswith("partial"):
        if rest:
            raise ValueError(f"{kind} takes no number")
    elif len(rest) != 1 or not 0 <= float(rest[0]) <= 1:
        raise ValueError(f"needs the share of links to make, from 0 to 1, as in '{kind} 0.5'")
    return value


Word = BeforeValidator(_word)
Switch = BeforeValidator(_switch)
# neat-python takes a rate above 1 for "always", and configs rely on it.
Rate = Annotated[float, Field(ge=0)]
Spread = Annotated[float, Field(ge=0)]
Limit = Annotated[float, Field(allow_inf_nan=True), AfterValidator(_not_nan)]
Count = Annotated[int, Field(ge=0, le=2**31)]
Names = Annotated[list[str], BeforeValidator(_names), Field(min_length=1)]
InitType = Annotated[Literal["gaussian", "gauss", "normal", "uniform"], Word]


class NeatSection(Model):
    pop_size: Annotated[int, Field(ge=1, le=MAX_POPULATION)] = 36
    fitness_criterion: Annotated[Literal["max", "min", "mean"], Word] = "max"
    fitness_threshold: Limit = float("inf")
    no_fitness_termination: bool = False
    reset_on_extinction: bool = True
    seed: int | None = None


class GenomeSection(Model):
    num_inputs: Annotated[int, Field(ge=1, le=MAX_NODES)]
    num_outputs: Annotated[int, Field(ge=1, le=MAX_NODES)]
    num_hidden: Annotated[int, Field(ge=0, le=MAX_NODES)] = 0
    feed_forward: bool = True
    initial_connection: Annotated[str, Word, AfterValidator(_connectivity)] = "full_direct"

    compatibility_disjoint_coefficient: Spread = 1.0
    compatibility_weight_coefficient: Spread = 0.3

    conn_add_prob: Rate = 0.65
    conn_delete_prob: Rate = 0.05
    node_add_prob: Rate = 0.15
    node_delete_prob: Rate = 0.01
    single_structural_mutation: bool = False
    structural_mutation_surer: Annotated[Literal["true", "false", "default"], Switch] = "default"

    # Ours: the chance that a child's weights and biases lie on the line through its parents', which
    # follows a narrow ridge of fitness that mutating each on its own would fall off.
    blend_prob: Rate = 0.45
    # Ours: each child's mutation powers are halved up to this many times, for steps of all sizes.
    mutate_power_halvings: Annotated[float, Field(ge=0, le=50)] = 1.5

    activation_default: str = "sigmoid"
    activation_options: Names = ["sigmoid"]  # noqa: RUF012
    activation_mutate_rate: Rate = 0.0
    aggregation_default: str = "sum"
    aggregation_options: Names = ["sum"]  # noqa: RUF012
    aggregation_mutate_rate: Rate = 0.0

    enabled_default: Annotated[Literal["true", "false", "random"], Switch] = "true"
    enabled_mutate_rate: Rate = 0.01
    enabled_rate_to_true_add: float = 0.2
    enabled_rate_to_false_add: float = 0.0

    weight_init_type: InitType = "gaussian"
    weight_init_mean: float = 0.0
    weight_init_stdev: Spread = 0.6
    weight_min_value: Limit = -30.0
    weight_max_value: Limit = 30.0
    weight_mutate_power: Spread = 0.6
    weight_mutate_rate: Rate = 0.6
    weight_replace_rate: Rate = 0.06

    bias_init_type: InitType = "gaussian"
    bias_init_mean: float = 0.0
    bias_init_stdev: Spread = 0.1
    bias_min_value: Limit = -30.0
    bias_max_value: Limit = 30.0
    bias_mutate_power: Spread = 0.3
    bias_mutate_rate: Rate = 0.35
    bias_replace_rate: Rate = 0.01

    response_init_type: InitType = "gaussian"
    response_init_mean: float = 1.0
    response_init_stdev: Spread = 0.0
    response_min_value: Limit = -30.0
    response_max_value: Limit = 30.0
    response_mutate_power: Spread = 0.0
    response_mutate_rate: Rate = 0.0
    response_replace_rate: Rate = 0.0

    time_constant_init_type: InitType = "gaussian"
    time_constant_init_mean: float = 1.0
    time_constant_init_stdev: Spread = 0.0
    time_constant_min_value: Limit = 0.01
    time_constant_max_value: Limit = 10.0
    time_constant_mutate_power: Spread = 0.0
    time_constant_mutate_rate: Rate = 0.0
    time_constant_replace_rate: Rate = 0.0

    @model_validator(mode="after")
    def _limits_in_order(self) -> Self:
        for name in FLOAT_ATTRIBUTES:
            if getattr(self, f"{name}_min_value") > getattr(self, f"{name}_max_value"):
                raise ValueError(f"{name}_min_value is above {name}_max_value")
        return self


class SpeciesSection(Model):
    compatibility_threshold: Spread = 3.0
    # Ours: if above 0, the threshold moves each generation to keep about this many species.
    target_species: Count = 5


class StagnationSection(Model):
    species_fitness_func: Annotated[Literal["max", "min", "mean", "median", "median2"], Word] = (
        "max"
    )
    max_stagnation: Count = 15
    # Ours: the share of the population's range of fitness by which a species must beat its record
    # to count as improving. Without it, one that creeps up a false summit never ends.
    least_progress: Rate = 0.05
    # Ours: if above 0, every species ends when the best fitness has stood for so many generations.
    restart_after: Count = 150
    # Ours: while the best fitness stands, genomes grow and shrink by turns of so many generations.
    prune_after: Count = 0
    species_elitism: Count = 0


class ReproductionSection(Model):
    elitism: Count = 1
    survival_threshold: Rate = 0.2
    min_species_size: Count = 1


SECTIONS: dict[str, type[Model]] = {
    "NEAT": NeatSection,
    "DefaultGenome": GenomeSection,
    "DefaultSpeciesSet": SpeciesSection,
    "DefaultStagnation": StagnationSection,
    "DefaultReproduction": ReproductionSection,
}


class Parameters(*SECTIONS.values()):  # type: ignore[misc]
    """Every section's keys together: all that the engine needs."""

    model_config = ConfigDict(frozen=True, ser_json_inf_nan="strings")
