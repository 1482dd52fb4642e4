"""Where a genome keeps its genes: in a cohort's arrays, and as objects once a program asks."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from numbers import Integral
from operator import attrgetter
from typing import Any, Self

import numpy as np

from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.neat.brain import link_values, node_values, pack_genes
from botcade.neat.cohort import Cohort, cohort_of, functions_of, lone_pool
from botcade.neat.engine.evolution import built_in_functions
from botcade.neat.engine.genes import LINK, MAX_NODE_KEY, NODE, genes_of, pool_of_bytes
from botcade.neat.genes import DefaultConnectionGene, DefaultNodeGene

PICKLE_VERSION = 1
_PRIVATE = {
    "_cohort", "_place", "_packed_as", "_is_edited", "_nodes", "_connections", "_from_0_92",
    "_planned",
}  # fmt: skip
Rows = tuple[list[Any], list[Any]]  # each node's attributes, and each link's
_NO_ROWS: Rows = [], []
_NODE_FIELDS = attrgetter(*NODE.names or ())
_LINK_FIELDS = attrgetter(*LINK.names or ())


def _as_objects(kind: type, rows: list[dict[str, Any]]) -> dict[Any, Any]:
    genes: dict[Any, Any] = {}
    for row in rows:
        gene: Any = object.__new__(kind)
        genes[row["key"]] = gene
        gene.__dict__ = row.copy()
    return genes


class PackedGenome:
    """`nodes` and `connections` may be changed freely; the changes count from the next use."""

    _cohort: Cohort | None = None
    _place = 0
    # Once the genes are objects: their values when they last matched the cohort's.
    _packed_as: Rows | None = None
    _is_edited = False  # whether the objects may hold more than the arrays can
    _from_0_92 = False  # whether that neat-python pickled it

    def __init__(self, key: Any, _cohort: Cohort | None = None, _place: int = 0) -> None:
        self.key = key
        self.fitness: Any = None
        self._cohort = _cohort
        self._place = _place

    def _unpack(self) -> None:
        if self._cohort is None:
            self._nodes, self._connections, self._packed_as = {}, {}, _NO_ROWS
            return
        self._cohort.touched.add(self._place)
        nodes, links = genes_of(self._cohort.pool, self._place)
        rows = node_values(nodes, self._cohort.functions), link_values(links)
        self._nodes = _as_objects(DefaultNodeGene, rows[0])
        self._connections = _as_objects(DefaultConnectionGene, rows[1])
        self._packed_as = rows

    @property
    def nodes(self) -> dict[int, Any]:
        if self._packed_as is None:
            self._unpack()
        return self._nodes

    @nodes.setter
    def nodes(self, nodes: dict[int, Any]) -> None:
        if self._packed_as is None:
            self._unpack()
        self._nodes = nodes

    @property
    def connections(self) -> dict[tuple[int, int], Any]:
        if self._packed_as is None:
            self._unpack()
        return self._connections

    @connections.setter
    def connections(self, connections: dict[tuple[int, int], Any]) -> None:
        if self._packed_as is None:
            self._unpack()
        self._connections = connections

    def _objects(self) -> tuple[dict[int, Any], dict[tuple[int, int], Any]]:
        """`nodes` and `connections`, in one call."""
        if self._packed_as is None:
            self._unpack()
        return self._nodes, self._connections

    def _rows(self) -> Rows:
        """Once a genome is known to be edited, only what arrays hold needs watching."""
        nodes, links = self._nodes.values(), self._connections.values()
        if self._is_edited:
            try:
                return list(map(_NODE_FIELDS, nodes)), list(map(_LINK_FIELDS, links))
            except AttributeError:  # a node class from before time constants
                return [vars(node).copy() for node in nodes], list(map(_LINK_FIELDS, links))
        return list(map(vars, nodes)), list(map(vars, links))

    def _is_packed(self) -> bool:
        return self._cohort is not None and (
            self._packed_as is None or self._packed_as == self._rows()
        )

    def _is_only_arrays(self) -> bool:
        return not (self._is_edited or self._from_0_92) and self._is_packed()

    def _move(self, cohort: Cohort, place: int) -> None:
        """Go to a place that holds this genome as it now is."""
        if self._packed_as is not None:
            cohort.touched.add(place)
            if self._is_edited or not self._is_packed():
                self._is_edited = True
                self._packed_as = self._rows()
        if self._cohort is not None:
            self._cohort.touched.add(self._place)
        self._cohort, self._place = cohort, place

    def _become(self, cohort: Cohort, place: int) -> None:
        """Take the genes at this place instead of its own."""
        self._packed_as, self._is_edited, self._from_0_92 = None, False, False
        self._move(cohort, place)

    def genes(self, config: Any) -> tuple[Array, Array]:
        cohort, place = packed(self, config)
        return genes_of(cohort.pool, place)

    def detach(self) -> None:
        """Stop keeping the rest of this genome's generation in memory."""
        if self._cohort is not None and len(self._cohort.pool.node_starts) > 2:
            self._cohort.touched.add(self._place)
            self._cohort, self._place = self._cohort.part(self._place), 0
            self._cohort.touched.add(0)

    def extras(self) -> dict[str, Any]:
        """The key, the fitness, and whatever attributes a program has added."""
        return {name: value for name, value in vars(self).items() if name not in _PRIVATE}

    def size(self) -> tuple[int, int]:
        """The numbers of nodes and of enabled connections."""
        if self._cohort is not None and self._packed_as is None:
            nodes, links = genes_of(self._cohort.pool, self._place)
            return len(nodes), int(np.count_nonzero(links["enabled"]))
        return len(self.nodes), sum(bool(gene.enabled) for gene in self.connections.values())

    def twin(self) -> Self:
        """A copy with genes of its own, that shares any attributes that a program has added."""
        twin = object.__new__(type(self))
        if self._cohort is not None and self._is_only_arrays():
            twin._cohort = self._cohort.part(self._place)
        else:
            twin.nodes, twin.connections = copy.deepcopy((self.nodes, self.connections))
        vars(twin).update(self.extras(), _from_0_92=self._from_0_92)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = self.twin()
        vars(twin).update(copy.deepcopy(self.extras(), memo))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        cohort = self._cohort
        if cohort is None or not self._is_only_arrays():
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


_STAND_INS: dict[int, PackedGenome] = {}  # by the `id` of the genome that each stands for


@contextmanager
def compiling_together(genomes: Sequence[Any], section: Any) -> Iterator[None]:
    """For genomes of a class that shares nothing with ours: meanwhile each has a `stand_in`."""
    stand_ins = {id(genome): PackedGenome(None) for genome in genomes}
    with suppress(InputError, AttributeError, TypeError):  # then each is compiled alone
        for genome in genomes:
            own = stand_ins[id(genome)]
            own._nodes, own._connections = genome.nodes, genome.connections
            own._packed_as = _NO_ROWS
        gather(list(stand_ins.values()), section)
        _STAND_INS.update(stand_ins)
    try:
        yield
    finally:
        for key in stand_ins:
            _STAND_INS.pop(key, None)


def stand_in(genome: Any) -> Any:
    """A PackedGenome with this genome's own genes, if it has one, or else the genome itself."""
    if own := _STAND_INS.get(id(genome)):
        own.key, own._nodes, own._connections = genome.key, genome.nodes, genome.connections
    return own or genome


def _cohort_holding(genome: Any, section: Any) -> Cohort | None:
    if isinstance(genome, PackedGenome) and genome._cohort is not None and genome._is_packed():
        return genome._cohort if genome._cohort.fits(section) else None
    return None


def packed(genome: Any, section: Any) -> tuple[Cohort, int]:
    """The cohort that holds a genome as it now is, fit for `section`, and its place there.

    The genome may be of any class that has `nodes` and `connections`.
    """
    if cohort := _cohort_holding(genome, section):
        return cohort, genome._place
    return gather([genome], section), 0


def whole_cohort(genomes: Sequence[Any], section: Any) -> Cohort | None:
    """The cohort that holds exactly these genomes, in this order, if there is one."""
    cohort = _cohort_holding(genomes[0], section)
    if cohort is None or len(genomes) != len(cohort.pool.node_starts) - 1:
        return None
    return cohort if are_in_place(genomes, cohort, range(len(genomes))) else None


def gather(genomes: Sequence[Any], section: Any) -> Cohort:
    """Their whole cohort; if they have none, they move to a new one."""
    cohort = whole_cohort(genomes, section)
    if cohort is None:
        cohort = copied(genomes, section)
        for place, genome in enumerate(genomes):
            if isinstance(genome, PackedGenome):
                genome._move(cohort, place)
            else:
                cohort.touched.add(place)
    return cohort


def copied(genomes: Sequence[Any], section: Any) -> Cohort:
    """A new cohort of these genomes' genes, which they do not know of."""
    return cohort_of(pool_of_bytes([_records(genome, section) for genome in genomes]), section)


def are_in_place(genomes: Sequence[Any], cohort: Cohort, places: Any) -> bool:
    """Whether the genomes at these places are the cohort's, and unchanged."""
    for place in places:
        genome = genomes[place]
        if getattr(genome, "_cohort", None) is not cohort or genome._place != place:
            return False
        if genome._packed_as is not None and not genome._is_packed():
            return False
    return True


def _records(genome: Any, section: Any) -> tuple[bytes, bytes]:
    if cohort := _cohort_holding(genome, section):
        nodes, links = genes_of(cohort.pool, genome._place)
        return nodes.tobytes(), links.tobytes()
    genes = genome.nodes.values(), genome.connections.values()
    _check_shape(genome, *genes, section.num_inputs, section.num_outputs)
    return pack_genes(*genes, functions_of(section))


def _check_shape(genome: Any, nodes: Any, connections: Any, inputs: int, outputs: int) -> None:
    keys = {gene.key for gene in nodes}
    links = {tuple(gene.key) for gene in connections}
    fault = None
    if not keys.issuperset(range(outputs)):
        fault = f"lacks some of the output nodes 0 to {outputs - 1}"
    elif len(keys) < len(nodes) or len(links) < len(connections):
        fault = "has two genes with the same key"
    for key in keys:
        if not (isinstance(key, (int, Integral)) and 0 <= int(key) <= MAX_NODE_KEY):
            fault = "has a node whose key is not a whole number from 0 up"
    for source, target in links:
        if target not in keys or not (source in keys or -inputs <= source < 0):
            fault = f"has the connection {(source, target)}, which joins a node that it lacks"
    if fault:
        raise InputError(
            f"genome {genome.key} {fault}; the config has {inputs} inputs and {outputs} outputs"
        )


def as_feed_forward(genome: Any, section: Any) -> Any:
    """The genome whose feed-forward network plays as this one did where it was evolved.

    To neat-python 0.92, a node that has no inputs is 0, and so is every node that it feeds.
    """
    if not (isinstance(genome, PackedGenome) and genome._from_0_92):
        return genome
    feeders: dict[int, set[int]] = {}
    for gene in genome.connections.values():
        if gene.enabled:
            feeders.setdefault(gene.key[1], set()).add(gene.key[0])
    computed = set(section.input_keys)
    while ready := {key for key in feeders.keys() - computed if feeders[key] <= computed}:
        computed |= ready
    played = genome.twin()
    played._from_0_92 = False
    for key in (played.nodes.keys() & section.output_keys) - computed:
        vars(played.nodes[key]).update(bias=0.0, response=0.0, activation="identity")
    return played
