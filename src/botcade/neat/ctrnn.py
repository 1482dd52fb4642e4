"""Continuous-time recurrent networks, integrated by Euler's method as neat-python does."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from numba import types

from botcade.core.errors import InputError
from botcade.core.internals.objects import PYTHON_OBJECT, float_list, read_floats
from botcade.core.jit import holding_gil
from botcade.core.types import Array
from botcade.neat.activations import apply_activation
from botcade.neat.engine.genes import genes_of
from botcade.neat.engine.networks import Networks, net_input
from botcade.neat.functions import Function
from botcade.neat.nn.calling import networks_type
from botcade.neat.nn.network import Network, WrongInputs
from botcade.neat.nn.node_evals import NodeEval

# A network has two rows of values, which take turns to be read and to be moved on, and then one of
# time constants.
TIME_CONSTANTS = 2
_CLOCK = np.dtype([("seconds", np.float64), ("active", np.int64)])


@dataclass(eq=False)
class CTRNNNodeEval:
    time_constant: float
    activation: Function
    aggregation: Function
    bias: float
    response: float
    links: list[tuple[int, float]]


@holding_gil
def _advance(
    networks: Networks,
    network: int,
    rows: Array,
    clocks: Array,
    inputs: Any,
    duration: float,
    time_step: float,
) -> Any:
    """The outputs, or [] if the inputs or the times do not fit."""
    clock, first_output = clocks[0], networks.inputs
    can_end = time_step > 0.0 and duration < math.inf
    if not (can_end and read_floats(inputs, rows[0, :first_output])):
        return float_list(rows[0, :0])
    for slot in range(first_output):
        rows[1, slot] = rows[0, slot]
    end = clock["seconds"] + duration
    while clock["seconds"] < end:
        step = min(time_step, end - clock["seconds"])
        before, after = rows[clock["active"]], rows[1 - clock["active"]]
        for index in range(networks.starts[network], networks.starts[network + 1]):
            unit = networks.units[index]
            slot = unit["slot"]
            target = apply_activation(unit["activation"], net_input(networks, unit, before))
            after[slot] += step / rows[TIME_CONSTANTS, slot] * (target - after[slot])
        clock["active"] = 1 - clock["active"]
        clock["seconds"] += step
    return float_list(rows[1 - clock["active"], first_output : first_output + networks.outputs])


@functools.cache
def _advancer() -> Callable[..., list[float]]:
    rows, clocks = types.float64[:, ::1], types.Array(numba.from_dtype(_CLOCK), 1, "C")
    times = types.float64, types.float64
    signature = networks_type(), types.int64, rows, clocks, PYTHON_OBJECT, *times
    return _advance.compile(signature)  # type: ignore[attr-defined]


def _clock_field(name: str) -> Any:
    def write(network: "CTRNN", value: Any) -> None:
        network._clock[name] = value % 2 if name == "active" else value

    return property(lambda network: network._clock[name].item(), write)


class CTRNN(Network):
    """`node_evals` maps each node's key to its CTRNNNodeEval."""

    RECURRENT = True
    time_seconds, active = _clock_field("seconds"), _clock_field("active")

    @staticmethod
    def create(genome: Any, config: Any, time_constant: float | None = None) -> "CTRNN":
        """Each node has its gene's time constant, unless one is given for all, as in 0.92."""
        network = CTRNN._of(genome, config)
        if network._parts is None:
            network._run = _advancer()
        if time_constant is not None:
            network._rows[TIME_CONSTANTS] = time_constant
            for node in (network._parts or [{}])[-1].values():
                node.time_constant = time_constant
        return network

    @functools.cached_property
    def _clock(self) -> Array:
        return np.zeros(1, _CLOCK)

    def _load(self, networks: Networks, index: int) -> None:
        self._networks, self._index = networks, index
        self._rows = np.zeros((TIME_CONSTANTS + 1, networks.size))
        if self._parts is None:
            constants = genes_of(self._pool, index)[0]["time_constant"]
            self._rows[TIME_CONSTANTS, networks.inputs :][: len(constants)] = constants
        else:
            for slot, key in enumerate(self._keys):
                if node := self._parts[-1].get(key):
                    self._rows[TIME_CONSTANTS, slot] = node.time_constant

    def _program(self, node_evals: Any) -> Sequence[NodeEval]:
        return [
            (key, node.activation, node.aggregation, node.bias, node.response, node.links)
            for key, node in dict(node_evals).items()
        ]

    def _as_node_evals(self, program: list[NodeEval]) -> Any:
        constants = self._row_of(TIME_CONSTANTS)
        return {node[0]: CTRNNNodeEval(constants[node[0]], *node[1:]) for node in program}

    def _row_of(self, row: int) -> dict[int, float]:
        return dict(zip(self._slot_keys(), self._rows[row].tolist(), strict=False))

    def _comparable(self, parts: list[Any]) -> Any:
        inputs, outputs, nodes = parts
        return inputs, outputs, list(nodes), list(map(vars, nodes.values()))

    def _current_values(self) -> Any:
        if self._values is not None or self._networks is None:
            return super()._current_values()
        return [self._row_by_key(row) for row in self._rows[:TIME_CONSTANTS]]

    def _fill_rows(self, values: Any) -> None:
        for row, side in zip(self._rows, values, strict=False):
            row[: len(self._keys)] = [side.get(key, 0.0) for key in self._keys]

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__() | {"time_seconds": self.time_seconds, "active": self.active}
        state.pop("_clock")
        return state

    def reset(self) -> None:
        self._clock.fill(0)
        if self._values is None:
            self._rows[:TIME_CONSTANTS] = 0.0
        else:
            self._values = [dict.fromkeys(side, 0.0) for side in self._values]

    def set_node_value(self, node_key: int, value: float) -> None:
        if self._values is None and node_key in (keys := self._slot_keys()):
            self._rows[:TIME_CONSTANTS, keys.index(node_key)] = value
        else:
            for side in self.values:
                side[node_key] = value

    def get_max_time_step(self) -> float:
        raise NotImplementedError("give advance a time_step")

    def advance(
        self, inputs: Sequence[float], advance_time: float, time_step: float | None = None
    ) -> list[float]:
        """The outputs after `advance_time` with these inputs, in steps of at most `time_step`."""
        if time_step is None:
            time_step = 0.5 * self.get_max_time_step()
        outputs = self._run(
            self._networks, self._index, self._rows, self._clock, inputs, advance_time, time_step
        )
        return outputs or self._advance_with_care(inputs, advance_time, time_step)

    def _advance_with_care(self, inputs: Any, duration: float, time_step: float) -> list[float]:
        if not (time_step > 0 and duration < math.inf):
            raise InputError("time_step must be above 0, and advance_time finite")
        if self._is_compiled():
            run = functools.partial(
                _advancer(), self._networks, self._index, self._rows, self._clock
            )
            times = duration, time_step
            return run(inputs, *times) or run(self._as_numbers(inputs), *times)
        input_nodes, output_nodes, nodes = self._current_parts()
        if len(inputs) != len(input_nodes):
            raise WrongInputs(len(input_nodes), len(inputs))
        (seconds, active), sides = self._clock.item(), self._values
        for key, value in zip(input_nodes, inputs):  # noqa: B905
            sides[0][key] = sides[1][key] = value
        end = seconds + duration
        while seconds < end:
            step, before, after = min(time_step, end - seconds), sides[active], sides[1 - active]
            for key, node in nodes.items():
                total = node.aggregation([before[source] * weight for source, weight in node.links])
                target = node.activation(node.bias + node.response * total)
                after[key] += step / node.time_constant * (target - after[key])
            seconds, active = seconds + step, 1 - active
        self._clock[0] = seconds, active
        return [sides[1 - active][key] for key in output_nodes]
