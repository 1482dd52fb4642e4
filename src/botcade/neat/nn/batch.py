"""A whole population's networks, activated on a batch of inputs in one call."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from botcade.core.errors import InputError
from botcade.core.jit import kernel
from botcade.core.types import Array
from botcade.neat.cohort import Cohort
from botcade.neat.config import Config
from botcade.neat.engine.binding import with_fixed_types
from botcade.neat.engine.networks import SKIP_NONE, Networks, propagate
from botcade.neat.genome import DefaultGenome
from botcade.neat.packing import as_feed_forward, copied, whole_cohort


@with_fixed_types
@kernel
def _activate_all(networks: Networks, inputs: Array, rows: Array, outputs: Array) -> None:
    """`inputs` and `rows` have either a part for each network or one that all share."""
    for network in range(outputs.shape[0]):
        given, own = inputs[min(network, len(inputs) - 1)], rows[min(network, len(rows) - 1)]
        for case in range(outputs.shape[1]):
            values = own[case]
            for index in range(networks.inputs):
                values[index] = given[case, index]
            if networks.delay == 0:
                # An output that a cycle blocks must not keep the last network's value.
                for index in range(networks.outputs):
                    values[networks.inputs + index] = 0.0
            propagate(networks, network, values, networks.delay > 0, SKIP_NONE)
            for index in range(networks.outputs):
                outputs[network, case, index] = values[networks.inputs + index]


class NetworkBatch:
    """Many networks. They are recurrent if the config's `feed_forward` is false."""

    def __init__(self, cohort: Cohort, config: Config) -> None:
        section = config.genome_config
        for known in section.functions:
            for code in () if known.all_compiled else np.unique(cohort.pool.nodes[known.kind]):
                if not known.is_compiled(known.names[code]):
                    raise InputError(
                        f"a batch cannot run your own {known.kind} {known.names[code]!r}; "
                        "make each network with FeedForwardNetwork.create"
                    )
        self.compiled = cohort.networks(not section.feed_forward)
        self._memory: Array | None = None

    @classmethod
    def create(
        cls, genomes: Iterable[DefaultGenome | tuple[Any, DefaultGenome]], config: Config
    ) -> Self:
        """From genomes, or from the (key, genome) pairs that a fitness function is given."""
        section = config.genome_config
        listed = [item[1] if isinstance(item, tuple) else item for item in genomes]
        if not listed:
            raise InputError("a batch needs at least one genome")
        if section.feed_forward:
            listed = [as_feed_forward(genome, section) for genome in listed]
        return cls(whole_cohort(listed, section) or copied(listed, section), config)

    def __len__(self) -> int:
        return len(self.compiled.starts) - 1

    def reset(self) -> None:
        """Clear recurrent networks' memory."""
        self._memory = None

    def activate(self, inputs: Any) -> Array:
        """Outputs [network, case, output] from inputs [case, input] or [network, case, input].

        A recurrent network remembers each case separately from one call to the next.
        """
        networks, given = self.compiled, np.array(inputs, np.float64, order="C", ndmin=1)
        if given.ndim == 2:
            given = given[None]
        if given.ndim != 3 or given.shape[2] != networks.inputs or len(given) not in (1, len(self)):
            raise InputError(
                f"inputs must have the shape (cases, {networks.inputs}) or "
                f"({len(self)}, cases, {networks.inputs}), not {np.shape(inputs)}"
            )
        cases = given.shape[1]
        if self._memory is None or not networks.delay:
            self._memory = np.zeros((len(self) if networks.delay else 1, cases, networks.size))
        elif self._memory.shape[1] != cases:
            raise InputError(
                f"these networks remember {self._memory.shape[1]} cases; call reset() first"
            )
        outputs = np.empty((len(self), cases, networks.outputs))
        _activate_all(networks, given, self._memory, outputs)
        return outputs
