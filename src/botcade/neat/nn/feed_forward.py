"""Networks in which each node is computed after all that feed it."""

import random
from typing import Any

import numpy as np

from botcade.neat.cohort import functions_of
from botcade.neat.nn.network import SteppedNetwork
from botcade.neat.packing import as_feed_forward, stand_in


class FeedForwardNetwork(SteppedNetwork):
    RECURRENT = False

    @staticmethod
    def create(
        genome: Any, config: Any, unique_value: Any = False, random_values: bool = False
    ) -> "FeedForwardNetwork":
        """`unique_value` sets the genome's weights to that value, and `random_values` at random."""
        if unique_value or random_values:
            _set_weights(genome, config, unique_value)
        try:
            cohort = genome._cohort
        except AttributeError:
            cohort = getattr(genome := stand_in(genome), "_cohort", None)
        if cohort is not None and cohort.ready[0] is config:
            # The rest of a generation: its networks are already compiled and checked.
            network = _new(FeedForwardNetwork)
            _, network._run, network._networks, network._rows, network._pool, free = cohort.ready
            is_unchanged = genome._packed_as is None or (
                genome._is_packed() and not genome._from_0_92
            )
            if free and is_unchanged:
                network._index, network._row = genome._place, free.pop()
                return network
        return FeedForwardNetwork._first(genome, config)

    @classmethod
    def _first(cls, genome: Any, config: Any) -> "FeedForwardNetwork":
        genome = as_feed_forward(genome, config.genome_config)
        network = cls._of(genome, config)
        cohort, networks = getattr(genome, "_cohort", None), network._networks
        count = len(networks.starts) - 1
        if count > 1 and all(known.all_compiled for known in functions_of(config.genome_config)):
            # Each network that is made from now on takes one of these rows for its values.
            rows, free = np.zeros((count, networks.size)), list(range(count))
            cohort.ready = (config, network._run, networks, rows, cohort.pool, free)  # type: ignore[union-attr]
        return network


def _set_weights(genome: Any, config: Any, weight: Any) -> None:
    for node, *_, links in FeedForwardNetwork.create(genome, config).node_evals:
        for source, _ in links:
            genome.connections[source, node].weight = weight or random.uniform(-1.0, 1.0)


_new = object.__new__
