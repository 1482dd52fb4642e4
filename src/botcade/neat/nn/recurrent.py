"""Networks in which each node is computed from the last activation's values."""

from typing import Any

from botcade.neat.nn.network import SteppedNetwork


class RecurrentNetwork(SteppedNetwork):
    RECURRENT = True
    active = 0  # which of `values` is current

    @staticmethod
    def create(genome: Any, config: Any) -> "RecurrentNetwork":
        return RecurrentNetwork._of(genome, config)

    def reset(self) -> None:
        self.active = 0
        if self._values is None:
            self._rows[:] = 0.0
        else:
            self._values = [dict.fromkeys(side, 0.0) for side in self._values]

    def _take_turn(self) -> tuple[dict[int, Any], dict[int, Any]]:
        self.active = 1 - self.active
        return self._values[1 - self.active], self._values[self.active]

    def _fill_rows(self, values: Any) -> None:
        super()._fill_rows(values[self.active])
