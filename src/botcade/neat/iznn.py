"""Networks of spiking neurons (Izhikevich, "Simple Model of Spiking Neurons", 2003).

Times are in milliseconds and potentials in millivolts.
"""

import functools
import math
from array import array
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any, ClassVar

import numba
import numpy as np
from numba import types

from botcade.core.internals.objects import float_list
from botcade.core.jit import holding_gil, inline
from botcade.core.types import Array
from botcade.neat.attributes import FloatAttribute
from botcade.neat.genes import BaseGene, DefaultConnectionGene
from botcade.neat.genome import DefaultGenome
from botcade.neat.genome_config import DefaultGenomeConfig
from botcade.neat.graphs import required_for_output
from botcade.neat.nn.network import WrongInputs
from botcade.neat.nn.node_evals import snapshot
from botcade.neat.overrides import SetsStateByName, Stock


def _kind(a: float, b: float, c: float, d: float) -> dict[str, float]:
    return {"a": a, "b": b, "c": c, "d": d}


REGULAR_SPIKING_PARAMS = _kind(0.02, 0.2, -65.0, 8.0)
INTRINSICALLY_BURSTING_PARAMS = _kind(0.02, 0.2, -55.0, 4.0)
CHATTERING_PARAMS = _kind(0.02, 0.2, -50.0, 2.0)
FAST_SPIKING_PARAMS = _kind(0.1, 0.2, -65.0, 2.0)
THALAMO_CORTICAL_PARAMS = _kind(0.02, 0.25, -65.0, 0.05)
RESONATOR_PARAMS = _kind(0.1, 0.25, -65.0, 2.0)
LOW_THRESHOLD_SPIKING_PARAMS = _kind(0.02, 0.25, -65.0, 2.0)

SPIKE = 30.0  # the potential above which a neuron fires
# A neuron is a row of these numbers. A network's input is one too, of which only FIRED is used.
_FIELDS = ("v", "u", "fired", "current", "bias", "a", "b", "c", "d")
V, U, FIRED, CURRENT, BIAS, A, B, C, D = range(len(_FIELDS))
_SYNAPSE = np.dtype([("source", np.uint32), ("target", np.uint32), ("weight", np.float64)])


class IZNodeGene(BaseGene):
    _gene_attributes: ClassVar[list[Any]] = [FloatAttribute(name) for name in _FIELDS[BIAS:]]
    a: float
    b: float
    c: float
    d: float

    def distance(self, other: "IZNodeGene", config: Any) -> float:
        apart = abs(self.a - other.a) + abs(self.b - other.b)
        apart = apart + abs(self.c - other.c) + abs(self.d - other.d)
        return apart * config.compatibility_weight_coefficient


class IZGenome(DefaultGenome):
    @classmethod
    def parse_config(cls, param_dict: dict[str, Any]) -> Any:
        genes = {"node_gene_type": IZNodeGene, "connection_gene_type": DefaultConnectionGene}
        return DefaultGenomeConfig(param_dict | genes, cls.__name__)


@inline
def _integrate(neuron: Array, dt: float) -> None:
    """Two half steps for the potential, as in the paper, and a whole one for its recovery."""
    v, u, has_overflowed = neuron[V], neuron[U], False
    for _ in range(2):
        has_overflowed |= v * v == math.inf
        v += 0.5 * dt * (0.04 * (v * v) + 5 * v + 140 - u + neuron[CURRENT])
    u += dt * neuron[A] * (neuron[B] * v - u)
    if has_overflowed:
        v, u = neuron[C], neuron[B] * neuron[C]
    neuron[FIRED] = v > SPIKE
    neuron[V], neuron[U] = (neuron[C], u + neuron[D]) if v > SPIKE else (v, u)


@holding_gil
def _advance_one(neuron: Array, dt: float) -> None:
    _integrate(neuron, float(dt))


@holding_gil
def _advance_all(
    rows: Array, neurons: int, synapses: Array, outputs: Array, fired: Array, dt: float
) -> Any:
    """`rows` are the neurons and then the inputs. Returns whether each of `outputs` has fired."""
    _sum_currents(rows, neurons, synapses)
    for neuron in range(neurons):
        _integrate(rows[neuron], dt)
    for index in range(len(outputs)):
        fired[index] = rows[outputs[index], FIRED]
    return float_list(fired)


@holding_gil
def _sum_currents(rows: Array, neurons: int, synapses: Array) -> None:
    for neuron in range(neurons):
        rows[neuron, CURRENT] = rows[neuron, BIAS]
    for synapse in synapses:
        rows[synapse["target"], CURRENT] += rows[synapse["source"], FIRED] * synapse["weight"]


@functools.cache
def _advancer() -> Callable[..., list[float]]:
    rows, synapses = types.float64[:, ::1], types.Array(numba.from_dtype(_SYNAPSE), 1, "C")
    signature = rows, types.int64, synapses, types.uint64[::1], types.float64[::1], types.float64
    return _advance_all.compile(signature)  # type: ignore[attr-defined]


def _field(index: int) -> Any:
    def write(neuron: "IZNeuron", value: float) -> None:
        neuron._cells[index] = value

    return property(lambda neuron: neuron._cells[index], write)


class IZNeuron(SetsStateByName):
    """`inputs` are (key, weight) pairs. Its numbers are a row of its network's array."""

    v, u, fired, current, bias, a, b, c, d = map(_field, range(len(_FIELDS)))
    _home: Any = None  # stands for the network's array

    def __init__(
        self, bias: float, a: float, b: float, c: float, d: float, inputs: list[tuple[int, float]]
    ) -> None:
        self._cells: Any = array("d", (c, b * c, 0.0, bias, bias, a, b, c, d))
        self.inputs = inputs

    def advance(self, dt_msec: float) -> None:
        _advance_one(self._cells, dt_msec)

    def reset(self) -> None:
        cells = self._cells
        cells[V], cells[U] = cells[C], cells[B] * cells[C]
        cells[FIRED], cells[CURRENT] = 0.0, cells[BIAS]

    def __getstate__(self) -> dict[str, Any]:
        state = {
            name: value for name, value in vars(self).items() if name not in ("_cells", "_home")
        }
        return state | dict(zip(_FIELDS, self._cells, strict=True))

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._cells = array("d", [0.0] * len(_FIELDS))
        super().__setstate__(state)


_NEURON = Stock(IZNeuron, "advance")
_WIRING = attrgetter("_home", "inputs")


def _part(name: str) -> Any:
    """An attribute that, once a program has it, is looked at before each step."""

    def read(network: "IZNN") -> Any:
        network._step = None
        network._held.add(name)
        return getattr(network, f"_{name}")

    def write(network: "IZNN", value: Any) -> None:
        setattr(network, f"_{name}", value)
        read(network)

    return property(read, write)


class IZNN(SetsStateByName):
    neurons, inputs, outputs = _part("neurons"), _part("inputs"), _part("outputs")
    input_values = _part("input_values")

    _neurons: dict[int, IZNeuron]
    _inputs: list[int]
    _outputs: list[int]
    _input_values: dict[int, float]
    _step: Any = None  # the kernel, while nothing can have changed
    _as_compiled: Any = None

    def __init__(self, neurons: dict[int, IZNeuron], inputs: list[int], outputs: list[int]) -> None:
        self.neurons, self.inputs, self.outputs = neurons, inputs, outputs
        self._input_values = {}

    @functools.cached_property
    def _held(self) -> set[str]:
        return set()

    @staticmethod
    def create(genome: Any, config: Any) -> "IZNN":
        inputs, outputs = config.genome_config.input_keys, config.genome_config.output_keys
        neurons = {}
        for key in required_for_output(inputs, outputs, genome.connections):
            gene = genome.nodes[key]
            neurons[key] = IZNeuron(gene.bias, gene.a, gene.b, gene.c, gene.d, [])
        for gene in genome.connections.values():
            if gene.enabled and gene.key[1] in neurons:
                neurons[gene.key[1]].inputs.append((gene.key[0], gene.weight))
        network = IZNN(neurons, inputs, outputs)
        network._held.clear()
        return network

    def get_time_step_msec(self) -> float:
        return 0.05

    def set_inputs(self, inputs: Sequence[float]) -> None:
        if len(inputs) != len(self._inputs):
            raise WrongInputs(len(self._inputs), len(inputs))
        self._input_values.update(zip(self._inputs, inputs))  # noqa: B905
        if self._as_compiled is not None:
            self._copy_inputs()

    def reset(self) -> None:
        for neuron in self._neurons.values():
            neuron.reset()

    def advance(self, dt_msec: float) -> list[float]:
        """Whether each output has fired, as 1.0 or 0.0."""
        if self._step is not None:
            return self._step(dt_msec)
        if self._wiring() != self._as_compiled:
            self._compile()
        elif "input_values" in self._held:
            self._copy_inputs()
        if self._kernel is None:
            _sum_currents(*self._arrays)
            for neuron in self._neurons.values():
                neuron.advance(dt_msec)
            return [self._neurons[key].fired for key in self._outputs]
        if not self._held:
            self._step = self._kernel
        return self._kernel(dt_msec)

    def _wiring(self) -> Any:
        neurons = self._neurons
        return neurons, self._inputs, self._outputs, list(map(_WIRING, neurons.values()))

    def _compile(self) -> None:
        """Move the neurons' numbers into one array, and list their synapses."""
        neurons, home = self._neurons, object()
        keys = dict.fromkeys([*neurons, *self._inputs, *self._input_values])
        places = {key: place for place, key in enumerate(keys)}
        rows = np.zeros((len(places), len(_FIELDS)))
        cells, synapses = rows.reshape(-1).data, []
        for place, neuron in enumerate(neurons.values()):
            row = cells[place * len(_FIELDS) : (place + 1) * len(_FIELDS)]
            row[:] = neuron._cells
            neuron._cells, neuron._home = row, home
            synapses += [(places[source], place, weight) for source, weight in neuron.inputs]
        self._arrays = rows, len(neurons), np.array(synapses, _SYNAPSE)
        self._cells: Any = cells
        self._input_cells = [
            (key, place * len(_FIELDS) + FIRED)
            for key, place in places.items()
            if key not in neurons
        ]
        outputs = np.array([places[key] for key in self._outputs], np.uint64)
        self._kernel: Any = None  # if a neuron has an `advance` of the program's own
        if all(map(_NEURON.in_object, neurons.values())):
            self._kernel = functools.partial(
                _advancer(), *self._arrays, outputs, np.empty(len(outputs))
            )
        self._as_compiled = snapshot(self._wiring()) if self._held else ()
        self._copy_inputs()

    def _copy_inputs(self) -> None:
        cells, values = self._cells, self._input_values
        for key, cell in self._input_cells:
            cells[cell] = values.get(key, 0.0)

    def __getstate__(self) -> dict[str, Any]:
        """The attributes of neat-python's networks."""
        state = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        names = ("neurons", "inputs", "outputs", "input_values")
        return state | {name: getattr(self, f"_{name}") for name in names}
