"""A genome as an object: a place in a cohort, whose genes become objects only when asked for."""

import copy
import random
from typing import Any

import numpy as np

from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.neat.brain import link_values, node_values, pack_genes
from botcade.neat.cohort import Cohort, lone_pool
from botcade.neat.engine.attributes import heredity
from botcade.neat.engine.breeding import make_children
from botcade.neat.engine.evolution import built_in_functions
from botcade.neat.engine.founding import found
from botcade.neat.engine.genes import LINK, NODE, genes_of, pool_of
from botcade.neat.engine.speciation import distance
from botcade.neat.engine.structure import new_innovations
from botcade.neat.genes import DefaultConnectionGene, DefaultNodeGene
from botcade.neat.genome_config import DefaultGenomeConfig
from botcade.neat.graphs import required_for_output
from botcade.neat.sections import GenomeSection

PICKLE_VERSION = 1
_NO_CHANGE = {key: 0.0 for key in GenomeSection.model_fields if "_rate" in key or "_prob" in key}
_PRIVATE = ("_cohort", "_place", "_packed_as", "_nodes", "_connections", "_from_0_92")


def _as_objects(kind: type, rows: list[dict[str, Any]]) -> dict[Any, Any]:
    genes: dict[Any, Any] = {}
    for row in rows:
        gene: Any = object.__new__(kind)
        genes[row["key"]] = gene
        gene.__dict__ = row.copy()
    return genes


class DefaultGenome:
    """`nodes` and `connections` may be changed freely; the changes count from the next use."""

    _cohort: Cohort | None = None
    _place = 0
    # Once the genes are objects: their values when they last matched the cohort's.
    _packed_as: Any = None
    _from_0_92 = False  # whether that neat-python pickled it

    def __init__(self, key: Any, _cohort: Cohort | None = None, _place: int = 0) -> None:
        self.key = key
        self.fitness: Any = None
        self._cohort = _cohort
        self._place = _place

    def _unpack(self) -> None:
        if self._packed_as is not None:
            return
        rows: tuple[list[Any], list[Any]] = ([], [])
        if self._cohort is not None:
            nodes, links = genes_of(self._cohort.pool, self._place)
            rows = node_values(nodes, self._cohort.functions), link_values(links)
        self._packed_as = rows
        self._nodes = _as_objects(DefaultNodeGene, rows[0])
        self._connections = _as_objects(DefaultConnectionGene, rows[1])

    @property
    def nodes(self) -> dict[int, DefaultNodeGene]:
        self._unpack()
        return self._nodes

    @nodes.setter
    def nodes(self, nodes: dict[int, DefaultNodeGene]) -> None:
        self._unpack()
        self._nodes = nodes

    @property
    def connections(self) -> dict[tuple[int, int], DefaultConnectionGene]:
        self._unpack()
        return self._connections

    @connections.setter
    def connections(self, connections: dict[tuple[int, int], DefaultConnectionGene]) -> None:
        self._unpack()
        self._connections = connections

    def _rows(self) -> tuple[list[Any], list[Any]]:
        return list(map(vars, self.nodes.values())), list(map(vars, self.connections.values()))

    def _is_packed(self) -> bool:
        return self._cohort is not None and (
            self._packed_as is None or self._packed_as == self._rows()
        )

    def packed(self, config: DefaultGenomeConfig) -> tuple[Cohort, int]:
        """The cohort that holds this genome as it now is, fit for `config`, and its place there."""
        old, shape = self._cohort, (config.num_inputs, config.num_outputs)
        if old is not None and (old.inputs, old.outputs) == shape and self._is_packed():
            pairs = zip(old.functions, config.functions, strict=True)
            if all(ours.names == theirs.names[: len(ours.names)] for ours, theirs in pairs):
                return old, self._place
        self._check_shape(*shape)
        genes = pack_genes(self.nodes.values(), self.connections.values(), config.functions)
        self._cohort, self._place = Cohort(lone_pool(*genes), *shape, config.functions), 0
        self._packed_as = tuple([row.copy() for row in rows] for rows in self._rows())
        return self._cohort, 0

    def _check_shape(self, inputs: int, outputs: int) -> None:
        keys = {gene.key for gene in self.nodes.values()}
        links = {tuple(gene.key) for gene in self.connections.values()}
        fault = None
        if not keys.issuperset(range(outputs)):
            fault = f"lacks some of the output nodes 0 to {outputs - 1}"
        elif len(keys) < len(self.nodes) or len(links) < len(self.connections):
            fault = "has two genes with the same key"
        elif not all(isinstance(key, int | np.integer) and 0 <= key < 2**31 for key in keys):
            fault = "has a node whose key is not a whole number from 0 up"
        for source, target in links:
            if target not in keys or not (source in keys or -inputs <= source < 0):
                fault = f"has the connection {(source, target)}, which joins a node that it lacks"
        if fault:
            raise InputError(
                f"genome {self.key} {fault}; the config has {inputs} inputs and {outputs} outputs"
            )

    def genes(self, config: DefaultGenomeConfig) -> tuple[Array, Array]:
        cohort, place = self.packed(config)
        return genes_of(cohort.pool, place)

    def as_feed_forward(self, config: DefaultGenomeConfig) -> "DefaultGenome":
        """The genome whose feed-forward network plays as this one did where it was evolved.

        To neat-python 0.92, a node that has no inputs is 0, and so is every node that it feeds.
        """
        if not self._from_0_92:
            return self
        feeders: dict[int, set[int]] = {}
        for gene in self.connections.values():
            if gene.enabled:
                feeders.setdefault(gene.key[1], set()).add(gene.key[0])
        computed = set(config.input_keys)
        while ready := {key for key in feeders.keys() - computed if feeders[key] <= computed}:
            computed |= ready
        played = self.twin()
        played._from_0_92 = False
        for key in (played.nodes.keys() & config.output_keys) - computed:
            vars(played.nodes[key]).update(bias=0.0, response=0.0, activation="identity")
        return played

    def detach(self) -> None:
        """Stop keeping the rest of this genome's generation in memory."""
        if self._cohort is not None and len(self._cohort.pool.node_starts) > 2:
            self._cohort, self._place = self._cohort.part(self._place), 0

    def extras(self) -> dict[str, Any]:
        """The key, the fitness, and whatever attributes a program has added."""
        return {name: value for name, value in vars(self).items() if name not in _PRIVATE}

    def size(self) -> tuple[int, int]:
        """The numbers of nodes and of enabled connections."""
        if self._cohort is not None and self._packed_as is None:
            nodes, links = genes_of(self._cohort.pool, self._place)
            return len(nodes), int(np.count_nonzero(links["enabled"]))
        return len(self.nodes), sum(bool(gene.enabled) for gene in self.connections.values())

    def distance(self, other: "DefaultGenome", config: DefaultGenomeConfig) -> float:
        costs = config.compatibility_disjoint_coefficient, config.compatibility_weight_coefficient
        return distance(self.genes(config), other.genes(config), (float(costs[0]), float(costs[1])))

    def get_pruned_copy(self, genome_config: DefaultGenomeConfig) -> "DefaultGenome":
        """A copy with only the nodes that lead to an output, and their enabled connections."""
        inputs = genome_config.input_keys
        used = required_for_output(inputs, genome_config.output_keys, self.connections)
        pruned = DefaultGenome(None)
        pruned.nodes = {key: gene.copy() for key, gene in self.nodes.items() if key in used}
        pruned.connections = {
            key: gene.copy()
            for key, gene in self.connections.items()
            if gene.enabled and key[1] in used
        }
        return pruned

    def _become(self, pool: Any, config: DefaultGenomeConfig) -> None:
        self._cohort = Cohort(pool, config.num_inputs, config.num_outputs, config.functions)
        self._place, self._packed_as, self._from_0_92 = 0, None, False

    def configure_new(self, config: DefaultGenomeConfig) -> None:
        given = config.parameters()
        self._become(
            found(given, heredity(given, config.functions), 1, random.getrandbits(63)), config
        )

    def _descend(
        self, parents: list["DefaultGenome"], config: DefaultGenomeConfig, **changes: Any
    ) -> None:
        pool = pool_of([parent.genes(config) for parent in parents])
        config.next_node_key = max(config.next_node_key, int(pool.nodes["key"].max()) + 1)
        rules = heredity(config.parameters(**changes), config.functions)
        innovations = new_innovations(1, config.next_node_key)
        generator = np.array([random.getrandbits(64)], np.uint64)
        child = make_children(
            pool, np.array([[0, len(parents) - 1]]), rules, innovations, generator
        )
        config.next_node_key = int(innovations.next_node[0])
        self._become(child, config)

    def configure_crossover(
        self, genome1: "DefaultGenome", genome2: "DefaultGenome", config: DefaultGenomeConfig
    ) -> None:
        parents = [genome1, genome2] if genome1.fitness > genome2.fitness else [genome2, genome1]
        self._descend(parents, config, **_NO_CHANGE)

    def mutate(self, config: DefaultGenomeConfig) -> None:
        self._descend([self], config)

    def mutate_add_node(self, config: DefaultGenomeConfig) -> None:
        self._descend([self], config, **_NO_CHANGE | {"node_add_prob": 1.0})

    def mutate_delete_node(self, config: DefaultGenomeConfig) -> None:
        self._descend([self], config, **_NO_CHANGE | {"node_delete_prob": 1.0})

    def mutate_add_connection(self, config: DefaultGenomeConfig) -> None:
        self._descend([self], config, **_NO_CHANGE | {"conn_add_prob": 1.0})

    def mutate_delete_connection(self) -> None:
        if self.connections:
            del self.connections[random.choice(list(self.connections))]

    def __str__(self) -> str:
        lines = [f"Key: {self.key}", f"Fitness: {self.fitness}", "Nodes:"]
        lines += [f"\t{key} {gene}" for key, gene in self.nodes.items()]
        lines += ["Connections:", *(f"\t{gene}" for gene in sorted(self.connections.values()))]
        return "\n".join(lines)

    def twin(self) -> "DefaultGenome":
        """A copy with genes of its own, that shares any attributes that a program has added."""
        twin = DefaultGenome(self.key, self._cohort, self._place)
        twin.detach()
        if self._from_0_92 or not self._is_packed():
            twin.nodes, twin.connections = copy.deepcopy((self.nodes, self.connections))
        vars(twin).update(self.extras(), _from_0_92=self._from_0_92)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> "DefaultGenome":
        twin = memo[id(self)] = self.twin()
        vars(twin).update(copy.deepcopy(self.extras(), memo))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        cohort = self._cohort
        if cohort is None or self._from_0_92 or not self._is_packed():
            parts = {"nodes": self.nodes, "connections": self.connections}
            return self.extras() | parts | {"_from_0_92": self._from_0_92}
        genes = [part.tobytes() for part in genes_of(cohort.pool, self._place)]
        names = [known.own_names for known in cohort.functions]
        return self.extras() | {
            "_genes": (PICKLE_VERSION, genes, cohort.inputs, cohort.outputs, names)
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Takes neat-python's pickles too, which hold `nodes` and `connections`."""
        for name, value in state.items():
            if name != "_genes":
                setattr(self, name, value)
        # Only neat-python puts the connections first, and later versions add to their genes.
        if [name for name in state if name in ("connections", "nodes")][:1] == ["connections"]:
            genes = [*self.nodes.values(), *self.connections.values()]
            self._from_0_92 = not any(
                vars(gene).keys() & {"innovation", "time_constant"} for gene in genes
            )
        if "_genes" in state:
            if state["_genes"][0] != PICKLE_VERSION:
                raise InputError("this genome was pickled by a later botcade; upgrade botcade")
            _, (nodes, links), inputs, outputs, names = state["_genes"]
            functions = built_in_functions()
            for known, own in zip(functions, names, strict=True):
                for name in own:
                    known.code(name)
            pool = lone_pool(np.frombuffer(nodes, NODE).copy(), np.frombuffer(links, LINK).copy())
            self._cohort = Cohort(pool, inputs, outputs, functions)
