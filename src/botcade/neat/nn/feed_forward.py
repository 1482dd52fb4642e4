"""Networks in which each node is computed after all that feed it."""

import numpy as np

from botcade.neat.config import Config
from botcade.neat.genome import DefaultGenome
from botcade.neat.nn.network import Network


class FeedForwardNetwork(Network):
    RECURRENT = False

    @staticmethod
    def create(genome: DefaultGenome, config: Config) -> "FeedForwardNetwork":
        cohort = genome._cohort
        if cohort is None or cohort.ready[0] is not config or genome._packed_as is not None:
            return FeedForwardNetwork._first(genome, config)
        # The rest of a generation: its networks are already compiled and checked.
        network = _new(FeedForwardNetwork)
        _, network._run, network._networks, network._rows, network._pool = cohort.ready
        network._index = network._row = genome._place
        return network

    @classmethod
    def _first(cls, genome: DefaultGenome, config: Config) -> "FeedForwardNetwork":
        genome = genome.as_feed_forward(config.genome_config)
        network, cohort = cls._of(genome, config), genome._cohort
        plain = all(known.all_compiled for known in config.genome_config.functions)
        if plain and cohort is not None and cohort.ready[0] is None:
            networks = network._networks
            rows = np.zeros((len(networks.starts) - 1, networks.size))
            cohort.ready = (config, network._run, networks, rows, cohort.pool)
        return network

    @property
    def values(self) -> dict[int, float]:
        """Each node's value after the last activation, by key."""
        return self._values()


_new = object.__new__
