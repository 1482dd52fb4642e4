"""What feed-forward and recurrent networks share."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from botcade.core.types import Array
from botcade.neat.activations import ACTIVATIONS
from botcade.neat.aggregations import AGGREGATIONS
from botcade.neat.config import Config
from botcade.neat.engine.genes import genes_of
from botcade.neat.engine.networks import UNIT, WIRE, Networks
from botcade.neat.functions import Function
from botcade.neat.genome import DefaultGenome
from botcade.neat.nn.calling import activator

# neat-python's form of a node: key, activation, aggregation, bias, response, [(source, weight)].
NodeEval = tuple[int, Function, Function, float, float, list[tuple[int, float]]]

_TABLES: tuple[list[Any], list[Any]] = (list(ACTIVATIONS.values()), list(AGGREGATIONS.values()))


class WrongInputs(RuntimeError, ValueError):
    """neat-python raises a RuntimeError for this, and programs catch it."""


class Network:
    """One of a cohort's compiled networks. With functions of the user's own it runs in Python."""

    RECURRENT: ClassVar[bool]

    _run: Any  # see `activator`
    _networks: Networks
    _index: int
    _rows: Array
    _row: int
    _pool: Any = None  # where the nodes' keys are, if it was made from a genome
    _tables: tuple[list[Any], list[Any]] = _TABLES  # the functions that codes stand for

    def __init__(
        self, inputs: Sequence[int], outputs: Sequence[int], node_evals: Sequence[NodeEval]
    ) -> None:
        mentioned = [
            key for node, *_, links in node_evals for key in (node, *(link[0] for link in links))
        ]
        self._keys = list(dict.fromkeys([*inputs, *outputs, *mentioned]))
        if not outputs or self._keys[: len(inputs) + len(outputs)] != [*inputs, *outputs]:
            raise ValueError("a network needs outputs, and its input and output keys must differ")
        slots = {key: slot for slot, key in enumerate(self._keys)}
        self._tables = tables = (list(_TABLES[0]), list(_TABLES[1]))
        units: list[Any] = []
        wires: list[Any] = []
        for node, activation, aggregation, bias, response, links in node_evals:
            codes = _code(tables[0], activation), _code(tables[1], aggregation)
            units.append((bias, response, slots[node], len(wires), len(wires) + len(links), *codes))
            wires += [(weight, slots[source]) for source, weight in links]
        delay = len(slots) if self.RECURRENT else 0
        terms = len(slots) + delay
        self._load(
            Networks(
                np.array(units, UNIT), np.array([0, len(units)], np.uint64), np.array(wires, WIRE),
                len(inputs), len(outputs), delay, terms, terms + len(wires),
            ),
            0,
        )  # fmt: skip

    @classmethod
    def _of(cls, genome: DefaultGenome, config: Config) -> Self:
        section = config.genome_config
        cohort, place = genome.packed(section)
        network = object.__new__(cls)
        network._pool = cohort.pool
        if not all(known.all_compiled for known in section.functions):
            nodes = genes_of(cohort.pool, place)[0]
            activations, aggregations = (
                known.table(nodes[known.kind]) for known in section.functions
            )
            network._tables = activations, aggregations
        network._load(cohort.networks(cls.RECURRENT), place)
        return network

    def _load(self, networks: Networks, index: int) -> None:
        self._networks, self._index = networks, index
        self._rows, self._row = np.zeros((1, networks.size)), 0
        self._run = activator()
        if self._tables is not _TABLES:
            units = self._units()
            for ours, table, kind in zip(
                _TABLES, self._tables, ("activation", "aggregation"), strict=True
            ):
                if any(
                    code >= len(ours) or table[code] is not ours[code]
                    for code in units[kind].tolist()
                ):
                    self._run = _Interpreter(self._program(), networks.outputs, networks.delay)

    def activate(self, inputs: Sequence[float]) -> list[float]:
        outputs = self._run(self._networks, self._index, self._rows, self._row, inputs)
        return outputs or self._activate_unusual(inputs)

    def _activate_unusual(self, inputs: Any) -> list[float]:
        """For inputs such as a column of a matrix, and to explain ones that do not fit."""
        expected = self._networks.inputs
        if len(inputs) != expected:
            raise WrongInputs(f"Expected {expected} inputs, got {len(inputs)}")
        numbers = np.asarray(inputs)
        if numbers.dtype.kind not in "biuf" or numbers.size != expected:
            raise TypeError(f"each input must be one number, not {inputs!r:.80}")
        return self.activate(numbers.ravel().tolist())

    def _units(self) -> Array:
        first, end = self._networks.starts[self._index : self._index + 2]
        return self._networks.units[first:end]

    def _program(self) -> list[NodeEval]:
        """`node_evals`, with slots in place of keys."""
        activations, aggregations = self._tables
        return [
            (
                slot, activations[activation], aggregations[aggregation], bias, response,
                [(source, weight) for weight, source in self._networks.wires[first:end].tolist()],
            )
            for bias, response, slot, first, end, activation, aggregation in self._units().tolist()
        ]  # fmt: skip

    def _slot_keys(self) -> list[int]:
        if self._pool is None:
            return self._keys
        nodes = genes_of(self._pool, self._index)[0]["key"].tolist()
        return [*range(-1, -1 - self._networks.inputs, -1), *nodes]

    @property
    def input_nodes(self) -> list[int]:
        return self._slot_keys()[: self._networks.inputs]

    @property
    def output_nodes(self) -> list[int]:
        return self._slot_keys()[self._networks.inputs :][: self._networks.outputs]

    @property
    def node_evals(self) -> list[NodeEval]:
        keys = self._slot_keys()
        return [
            (
                keys[slot],
                activation,
                aggregation,
                bias,
                response,
                [(keys[at], weight) for at, weight in links],
            )
            for slot, activation, aggregation, bias, response, links in self._program()
        ]

    def _values(self) -> dict[int, float]:
        return dict(zip(self._slot_keys(), self._rows[self._row].tolist(), strict=False))

    def __getstate__(self) -> dict[str, Any]:
        """The attributes of neat-python's networks, so that one `__setstate__` serves both."""
        extras = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return extras | {
            "input_nodes": self.input_nodes,
            "output_nodes": self.output_nodes,
            "node_evals": self.node_evals,
            "values": [self._values()] if self.RECURRENT else self._values(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        Network.__init__(self, *map(state.pop, ("input_nodes", "output_nodes", "node_evals")))
        values = state.pop("values")
        if self.RECURRENT:
            values = values[state.pop("active", 0)]
        self._rows[0, : len(self._keys)] = [values.get(key, 0.0) for key in self._keys]
        vars(self).update(state)


def _code(table: list[Any], function: Function) -> int:
    if function not in table:
        table.append(function)
    return table.index(function)


class _Interpreter:
    """Stands in for the compiled kernel, which cannot call Python functions."""

    def __init__(self, program: list[NodeEval], outputs: int, delay: int) -> None:
        self.program, self.outputs, self.recurrent = program, outputs, delay > 0

    def __call__(
        self, networks: Networks, index: int, rows: Array, row: int, inputs: Any
    ) -> list[float]:
        if len(inputs) != networks.inputs:
            return []
        values = [*inputs, *rows[row, networks.inputs : networks.terms].tolist()]
        before = values.copy() if self.recurrent else values
        for slot, activation, aggregation, bias, response, links in self.program:
            total = aggregation([before[source] * weight for source, weight in links])
            values[slot] = activation(bias + response * total)
        rows[row, : len(values)] = values
        return values[networks.inputs : networks.inputs + self.outputs]
