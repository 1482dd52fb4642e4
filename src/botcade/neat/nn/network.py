"""What feed-forward, recurrent and continuous-time networks share."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from botcade.core.types import Array
from botcade.neat.cohort import functions_of
from botcade.neat.engine.genes import genes_of
from botcade.neat.engine.networks import Networks
from botcade.neat.nn.calling import activator
from botcade.neat.nn.node_evals import TABLES, NodeEval, compile_node_evals, node_evals_of, snapshot
from botcade.neat.packing import packed, stand_in


class WrongInputs(RuntimeError, ValueError):
    """neat-python raises a RuntimeError for this, and programs catch it."""

    def __init__(self, *counts: Any) -> None:
        message = "Expected {} inputs, got {}".format(*counts) if len(counts) == 2 else counts[0]
        super().__init__(message)


def _declined(*arguments: Any) -> None:
    """Stands in for the kernel of a network that cannot go straight to it."""


def _part(index: int) -> Any:
    def read(network: "Network") -> Any:
        return network._hand_out_parts()[index]

    def write(network: "Network", value: Any) -> None:
        network._hand_out_parts()[index] = value

    return property(read, write)


class Network:
    """A compiled network, that a program may also take apart.

    Once a program has `input_nodes`, `output_nodes` or `node_evals`, each activation first looks
    whether they have changed. If they have, if it has `values`, or if a function is its own, the
    network runs in Python from then on, on exactly those lists and dictionaries.
    """

    RECURRENT: ClassVar[bool]

    _run: Any = staticmethod(_declined)  # see `activator`
    _networks: Any = None
    _index = 0
    _rows: Any = None
    _row = 0
    _pool: Any = None  # where the nodes' keys are, if it was made from a genome
    _keys: list[Any]  # and if it was not, the key of each slot
    _tables: tuple[list[Any], list[Any]] = TABLES  # the functions that codes stand for
    _parts: list[Any] | None = None
    _parts_as_compiled: Any = None
    _values: Any = None  # once it runs in Python

    input_nodes, output_nodes, node_evals = _part(0), _part(1), _part(2)

    def __init__(self, inputs: Sequence[int], outputs: Sequence[int], node_evals: Any) -> None:
        self._parts, self._run = [inputs, outputs, node_evals], _declined
        self._pool = self._networks = self._values = None
        compiled = compile_node_evals(inputs, outputs, self._program(node_evals), self.RECURRENT)
        if compiled is None:
            self._leave_kernel()
        else:
            networks, self._keys = compiled
            self._load(networks, 0)
            self._parts_as_compiled = snapshot(self._comparable(self._parts))

    @classmethod
    def _of(cls, genome: Any, config: Any) -> Self:
        section = config.genome_config
        cohort, place = packed(stand_in(genome), section)
        network = object.__new__(cls)
        network._pool, network._run = cohort.pool, activator()
        network._load(cohort.networks(cls.RECURRENT), place)
        functions = functions_of(section)
        if not (functions[0].all_compiled and functions[1].all_compiled):
            nodes = genes_of(cohort.pool, place)[0]
            activations, aggregations = (known.table(nodes[known.kind]) for known in functions)
            network._tables = activations, aggregations
            if not all(
                known.is_compiled(known.names[code])
                for known in functions
                for code in set(nodes[known.kind].tolist())
            ):
                network._leave_kernel()
        return network

    def _load(self, networks: Networks, index: int) -> None:
        self._networks, self._index = networks, index
        self._rows, self._row = np.zeros((1, networks.size)), 0

    # A subclass whose `node_evals` are not a list of NodeEvals converts them in these three.
    def _program(self, node_evals: Any) -> Sequence[NodeEval]:
        return node_evals

    def _as_node_evals(self, program: list[NodeEval]) -> Any:
        return program

    def _comparable(self, parts: list[Any]) -> Any:
        return parts

    def _slot_keys(self) -> list[int]:
        if self._pool is None:
            return self._keys
        nodes = genes_of(self._pool, self._index)[0]["key"].tolist()
        return [*range(-1, -1 - self._networks.inputs, -1), *nodes]

    def _current_parts(self) -> list[Any]:
        if self._parts is not None:
            return self._parts
        if self._networks is None:  # a subclass sets them without calling `__init__`
            return [[], [], []]
        keys, networks = self._slot_keys(), self._networks
        program = node_evals_of(networks, self._index, keys, self._tables)
        inputs, outputs = keys[: networks.inputs], keys[networks.inputs :][: networks.outputs]
        return [inputs, outputs, self._as_node_evals(program)]

    def _hand_out_parts(self) -> list[Any]:
        if self._parts is None:
            self._parts, self._run = self._current_parts(), _declined
            if self._networks is not None:
                self._parts_as_compiled = snapshot(self._comparable(self._parts))
        return self._parts

    def _row_by_key(self, row: Array | None) -> dict[int, float]:
        inputs, outputs, node_evals = self._current_parts()
        program = self._program(node_evals)
        used = [key for node, *_, links in program for key in (node, *(link[0] for link in links))]
        known = {} if row is None else dict(zip(self._slot_keys(), row.tolist(), strict=False))
        return {key: known.get(key, 0.0) for key in (*inputs, *outputs, *used)}

    def _current_values(self) -> Any:
        """`values` as neat-python has them: twice, if the network is recurrent."""
        if self._values is not None:
            return self._values
        values = self._row_by_key(None if self._networks is None else self._rows[self._row])
        return [values, dict(values)] if self.RECURRENT else values

    def _leave_kernel(self) -> None:
        self._hand_out_parts()
        self._values = self._current_values()

    @property
    def values(self) -> Any:
        """Each node's value after the last activation, by key."""
        if self._values is None:
            self._leave_kernel()
        return self._values

    @values.setter
    def values(self, values: Any) -> None:
        self._hand_out_parts()
        self._values = values

    def _is_compiled(self) -> bool:
        is_watched = self._values is None and self._parts is not None
        if is_watched and self._comparable(self._current_parts()) != self._parts_as_compiled:
            self._leave_kernel()
        return self._values is None

    def _as_numbers(self, inputs: Any) -> list[float]:
        """For inputs such as a column of a matrix, and to explain ones that do not fit."""
        expected = self._networks.inputs
        if len(inputs) != expected:
            raise WrongInputs(expected, len(inputs))
        numbers = np.asarray(inputs)
        if numbers.dtype.kind not in "biuf" or numbers.size != expected:
            raise TypeError(f"each input must be one number, not {inputs!r:.80}")
        return numbers.ravel().tolist()

    def __getstate__(self) -> dict[str, Any]:
        """The attributes of neat-python's networks, so that one `__setstate__` serves both."""
        names = ("input_nodes", "output_nodes", "node_evals")
        state = {name: value for name, value in vars(self).items() if name not in _PRIVATE}
        state |= zip(names, self._current_parts(), strict=True)
        return state | {"values": self._current_values()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        Network.__init__(self, *map(state.pop, ("input_nodes", "output_nodes", "node_evals")))
        values = state.pop("values")
        for name, value in state.items():
            setattr(self, name, value)
        if self._values is None:
            self._fill_rows(values)
        else:
            self._values = values

    def _fill_rows(self, values: Any) -> None:
        self._rows[0, : len(self._keys)] = [values.get(key, 0.0) for key in self._keys]


_PRIVATE = {name for name in Network.__annotations__ if name.startswith("_")} | {"_index", "_row"}


class SteppedNetwork(Network):
    """A network that takes one step for each set of inputs."""

    def activate(self, inputs: Sequence[float]) -> list[float]:
        outputs = self._run(self._networks, self._index, self._rows, self._row, inputs)
        return outputs or self._activate_with_care(inputs)

    def _activate_with_care(self, inputs: Any) -> list[float]:
        if self._values is None and self._is_compiled():
            run, place = activator(), (self._networks, self._index, self._rows, self._row)
            return run(*place, inputs) or run(*place, self._as_numbers(inputs))
        input_nodes, output_nodes, node_evals = self._current_parts()
        if len(inputs) != len(input_nodes):
            raise WrongInputs(len(input_nodes), len(inputs))
        before, after = self._take_turn()
        for key, value in zip(input_nodes, inputs):  # noqa: B905
            before[key] = after[key] = value
        for key, activation, aggregation, bias, response, links in node_evals:
            total = aggregation([before[source] * weight for source, weight in links])
            after[key] = activation(bias + response * total)
        return [after[key] for key in output_nodes]

    def _take_turn(self) -> tuple[dict[int, Any], dict[int, Any]]:
        """The values that a step in Python reads, and those that it writes."""
        return self._values, self._values
