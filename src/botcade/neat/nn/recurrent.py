"""Networks in which each node is computed from the last activation's values."""

from botcade.neat.config import Config
from botcade.neat.genome import DefaultGenome
from botcade.neat.nn.network import Network


class RecurrentNetwork(Network):
    RECURRENT = True
    active = 0  # which of `values` is current

    @staticmethod
    def create(genome: DefaultGenome, config: Config) -> "RecurrentNetwork":
        return RecurrentNetwork._of(genome, config)

    def reset(self) -> None:
        self._rows[:] = 0.0

    @property
    def values(self) -> list[dict[int, float]]:
        """Each node's value by key; twice, as neat-python keeps two copies."""
        return [self._values(), self._values()]
