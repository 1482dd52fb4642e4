"""NEAT as a learner."""

from collections.abc import Mapping
from typing import Any

from botcade.core.bot import Bot, BotFile, Interface
from botcade.core.documents import validate
from botcade.core.errors import InputError, unknown
from botcade.core.types import Array
from botcade.learn.learner import Learner
from botcade.learn.stages import Setup, Stage
from botcade.neat.activations import NEVER_NEGATIVE
from botcade.neat.brain import Brain, bot_of, load_bot
from botcade.neat.engine.evolution import Evolution
from botcade.neat.engine.genes import genes_of
from botcade.neat.engine.networks import compile_networks
from botcade.neat.sections import Parameters

# A game's scores are noisy, and its episodes cheap, unlike the tasks that NEAT's defaults suit.
FOR_GAMES = {
    "pop_size": 150, "elitism": 2, "species_elitism": 2, "max_stagnation": 20,
    "least_progress": 0, "restart_after": 0, "prune_after": 100,
    "activation_default": "tanh", "activation_options": ["tanh"],
}  # fmt: skip


class NeatLearner(Learner):
    """`options` are the keys of a neat-python config, from all its sections."""

    def __init__(
        self, interface: Interface, options: Mapping[str, Any], seed: int, source: str
    ) -> None:
        inputs, actions = len(interface.features), interface.actions
        sizes = {"num_inputs": inputs, "num_outputs": actions.outputs}
        given = validate(Parameters, FOR_GAMES | sizes | dict(options), source)
        if given.num_inputs != inputs:
            raise InputError(
                f"{source}: num_inputs is {given.num_inputs}, but the game's "
                f"{interface.observation!r} observation has {inputs} numbers"
            )
        if not actions.takes_outputs(given.num_outputs):
            raise InputError(
                f"{source}: num_outputs is {given.num_outputs}, but must be {actions.outputs}"
            )
        self._interface = interface
        self._evolution = Evolution(given, seed)
        for known in self._evolution.functions:
            for name in known.own_names:
                raise InputError(f"{source}: {unknown(known.kind, name, known.built_in)}")
        at_random = given.activation_default.lower() in ("random", "none")
        usual = given.activation_options if at_random else [given.activation_default]
        self._centre = 0.5 if set(usual) <= NEVER_NEGATIVE else 0.0
        self._shape = {
            "inputs": inputs,
            "outputs": given.num_outputs,
            "recurrent": not given.feed_forward,
        }

    def ask(self) -> Bot:
        networks = compile_networks(self._evolution.pool, **self._shape)
        return bot_of(networks, self._interface, self._centre)

    def candidate(self, brain: int) -> Bot:
        genes, functions = genes_of(self._evolution.pool, brain), self._evolution.functions
        values = Brain.of(genes, functions, centre=self._centre, **self._shape).model_dump(
            mode="json"
        )
        return load_bot(BotFile.of("neat", self._interface, values), "the candidate")

    def tell(self, fitness: Array) -> None:
        self._evolution.advance(fitness)
        if not self._evolution.species:
            self._evolution.restart()

    def species(self) -> Mapping[int, int]:
        return {stats.key: stats.size for stats in self._evolution.species}

    def snapshot(self) -> tuple[dict[str, Any], dict[str, Array]]:
        return self._evolution.snapshot()

    def restore(self, values: Any, arrays: dict[str, Array], source: str) -> None:
        self._evolution.restore(values, arrays, source)


def stages(setup: Setup) -> list[Stage]:
    return setup.one_stage(NeatLearner(*setup.learner_arguments))
