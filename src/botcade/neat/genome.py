"""neat-python's genome: its methods for making, crossing, mutating and comparing genes.

While a genome's genes are only arrays, a method is one call of the engine. Once they are objects,
or a subclass has methods of its own, it changes the objects in place, through those methods.
"""

import copy
import math
import random
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any, NamedTuple, TextIO

import numpy as np

from botcade.neat.cohort import Cohort, cohort_of
from botcade.neat.config_items import initial_connection_of
from botcade.neat.engine import draws
from botcade.neat.engine.attributes import Heredity
from botcade.neat.engine.breeding import make_children
from botcade.neat.engine.distances import costs_of, distance, per_gene
from botcade.neat.engine.founding import joined_layers
from botcade.neat.engine.genes import link_key
from botcade.neat.genes import (
    DefaultConnectionGene,
    DefaultNodeGene,
    has_default_distances,
    has_default_genes,
    takes_innovation,
)
from botcade.neat.genome_config import DefaultGenomeConfig
from botcade.neat.graphs import required_for_output
from botcade.neat.overrides import Stock
from botcade.neat.packing import PackedGenome, copied

__all__ = ["DefaultGenome", "DefaultGenomeConfig", "get_pruned_genes"]

Link = tuple[int, int]


class Plan(NamedTuple):
    """A generation bred ahead in arrays, for a subclass whose methods will likely call ours."""

    old: Cohort
    parents: list[list[int]]  # each child's, as places in `old`
    crossed: Cohort
    mutated: Cohort
    rules: Heredity  # that it holds for

    def has_parents(self, place: int, fitter: Any, other: Any) -> bool:
        return (
            getattr(fitter, "_cohort", None) is getattr(other, "_cohort", None) is self.old
            and [fitter._place, other._place] == self.parents[place]
            and _fitness(fitter) >= _fitness(other)
            and fitter._is_packed()
            and (other is fitter or other._is_packed())
        )


class DefaultGenome(PackedGenome):
    _planned: tuple[Plan, int] | None = None  # and its place there, while it is being bred

    @classmethod
    def parse_config(cls, param_dict: dict[str, Any]) -> Any:
        genes = {"node_gene_type": DefaultNodeGene, "connection_gene_type": DefaultConnectionGene}
        return DefaultGenomeConfig(param_dict | genes, cls.__name__)

    @classmethod
    def write_config(cls, f: TextIO, config: Any) -> None:
        config.save(f)

    def configure_new(self, config: Any) -> None:
        for key in range(config.num_outputs + config.num_hidden):
            self.nodes[key] = self.create_node(config, key)
        kind = initial_connection_of(config).split()[0]
        if kind != "unconnected":
            usual = {"full": "_nodirect", "partial": "_nodirect", "fs_neat": "_nohidden"}
            getattr(self, f"connect_{kind}{usual.get(kind, '')}")(config)

    def configure_crossover(self, genome1: Any, genome2: Any, config: Any) -> None:
        """Take the fitter parent's genes, crossing those that the other has too."""
        is_blank = self._packed_as is None
        if is_blank and self._planned:
            plan, place = self._planned
            if plan.has_parents(place, genome1, genome2):
                self._become(plan.crossed, place)
                return
        first_wins = _fitness(genome1) > _fitness(genome2)
        fitter, other = (genome1, genome2) if first_wins else (genome2, genome1)
        if is_blank and _in_arrays(config, fitter, other):
            cohort, parents = fitter._cohort, [fitter._place, other._place]
            if other._cohort is not cohort:
                cohort, parents = copied([fitter, other], config), [0, 1]
            self._descend(cohort, parents, config, mutating=False)
            return
        for own, genes, mates in (
            (self.nodes, fitter.nodes, other.nodes),
            (self.connections, fitter.connections, other.connections),
        ):
            for key, gene in genes.items():
                own[key] = gene.crossover(mates[key]) if key in mates else gene.copy()

    def mutate(self, config: Any) -> None:
        if self._packed_as is None and self._planned:
            plan, place = self._planned
            if self._cohort is plan.crossed and config.rules() is plan.rules:
                self._become(plan.mutated, place)
                return
        if self._packed_as is None and _in_arrays(config, self, self):
            assert self._cohort is not None
            self._descend(self._cohort, [self._place] * 2, config, mutating=True)
            return
        add_node, delete_node, add_link, delete_link = draws.structural_mutations(config)
        if add_node:
            self.mutate_add_node(config)
        if delete_node:
            self.mutate_delete_node(config)
        if add_link:
            self.mutate_add_connection(config)
        if delete_link:
            self.mutate_delete_connection()
        nodes, connections = self._objects()
        for gene in (*connections.values(), *nodes.values()):
            gene.mutate(config)

    def _descend(self, cohort: Cohort, parents: list[int], config: Any, mutating: bool) -> None:
        pool, generator = cohort.pool, np.array([random.getrandbits(64)], np.uint64)
        last_node = pool.nodes.item(pool.node_starts.item(parents[0] + 1) - 1)[0]
        next_node = max(config.next_node_key, last_node + 1)
        child, config.next_node_key = make_children(
            pool, np.array([parents], np.int64), config.rules(mutating), next_node, generator
        )
        self._become(cohort_of(child, config), 0)

    def mutate_add_node(self, config: Any) -> None:
        if not self.connections:
            if config.check_structural_mutation_surer():
                self.mutate_add_connection(config)
            return
        split = random.choice(list(self.connections.values()))
        key = config.get_new_node_key(self.nodes)
        node = self.nodes[key] = self.create_node(config, key)
        if hasattr(node, "bias"):
            node.bias = 0.0
        split.enabled = False
        self.add_connection(config, split.key[0], key, 1.0, True)
        self.add_connection(config, key, split.key[1], split.weight, True)

    def mutate_add_connection(self, config: Any) -> None:
        nodes, connections = self._objects()
        key = draws.link(nodes, connections, config) if nodes else None
        if key in connections:
            if config.check_structural_mutation_surer():
                connections[key].enabled = True
        elif key is not None:
            self._connect(config, [key])

    def mutate_delete_node(self, config: Any) -> int:
        """Returns the node's key, or -1 if there are only outputs."""
        hidden = [key for key in self.nodes if key >= config.num_outputs]
        if not hidden:
            return -1
        key = random.choice(hidden)
        del self.nodes[key]
        for link in [link for link in self.connections if key in link]:
            del self.connections[link]
        return key

    def mutate_delete_connection(self) -> None:
        if self.connections:
            del self.connections[random.choice(list(self.connections))]

    def add_connection(
        self,
        config: Any,
        input_key: int,
        output_key: int,
        weight: float,
        enabled: bool,
        innovation: int | None = None,
    ) -> None:
        if output_key < 0:
            raise AssertionError(f"a connection cannot lead into the input {output_key}")
        gene = DefaultGenome.create_connection(config, input_key, output_key, innovation)
        gene.weight, gene.enabled = weight, enabled
        self.connections[gene.key] = gene

    @staticmethod
    def create_node(config: Any, node_id: int) -> Any:
        gene = config.node_gene_type(node_id)
        gene.init_attributes(config)
        return gene

    @staticmethod
    def create_connection(
        config: Any, input_id: int, output_id: int, innovation: int | None = None
    ) -> Any:
        kind, key = config.connection_gene_type, (input_id, output_id)
        if takes_innovation(kind):
            gene = kind(
                key, innovation=link_key(*map(int, key)) if innovation is None else innovation
            )
        else:
            gene = kind(key)
        gene.init_attributes(config)
        return gene

    def _connect(self, config: Any, links: Iterable[Link]) -> None:
        create, connections = self.create_connection, self.connections
        is_numbered = takes_innovation(getattr(create, "__func__", create))
        for key in links:
            number = [link_key(*key)] * is_numbered
            connections[key] = create(config, *key, *number)

    def compute_full_connections(self, config: Any, direct: bool) -> list[Link]:
        outputs = config.output_keys
        hidden = [key for key in self.nodes if key not in outputs]
        layers = joined_layers(config.input_keys, hidden, outputs, direct)
        loops = [] if config.feed_forward else [(key, key) for key in self.nodes]
        return [link for below, above in layers for link in product(below, above)] + loops

    def connect_full_direct(self, config: Any) -> None:
        self._connect(config, self.compute_full_connections(config, True))

    def connect_full_nodirect(self, config: Any) -> None:
        self._connect(config, self.compute_full_connections(config, False))

    def connect_partial_direct(self, config: Any) -> None:
        self._connect(config, _share_of(self.compute_full_connections(config, True), config))

    def connect_partial_nodirect(self, config: Any) -> None:
        self._connect(config, _share_of(self.compute_full_connections(config, False), config))

    def connect_fs_neat_hidden(self, config: Any) -> None:
        self._connect(config, product([random.choice(config.input_keys)], self.nodes))

    def connect_fs_neat_nohidden(self, config: Any) -> None:
        self._connect(config, product([random.choice(config.input_keys)], config.output_keys))

    def distance(self, other: Any, config: Any) -> float:
        one, two = self._cohort, getattr(other, "_cohort", None)
        if one and two and self._packed_as is other._packed_as is None:
            same_codes = one.functions == two.functions
            if same_codes and has_default_distances(config):
                return distance(one.pool, self._place, two.pool, other._place, costs_of(config))
        total, cost = 0.0, config.compatibility_disjoint_coefficient
        for ones, twos in ((self.nodes, other.nodes), (self.connections, other.connections)):
            shared, difference = 0, 0.0
            for key, gene in ones.items():
                if key in twos:
                    shared += 1
                    difference += gene.distance(twos[key], config)
            total += per_gene(len(ones), len(twos), shared, difference, cost)
        return total

    def get_pruned_copy(self, genome_config: Any) -> "DefaultGenome":
        """A copy with only the nodes that lead to an output, and their enabled connections."""
        pruned = DefaultGenome(None)
        pruned.nodes, pruned.connections = get_pruned_genes(
            self.nodes, self.connections, genome_config.input_keys, genome_config.output_keys
        )
        return pruned

    def __str__(self) -> str:
        lines = [f"Key: {self.key}", f"Fitness: {self.fitness}", "Nodes:"]
        lines += [f"\t{key} {gene}" for key, gene in self.nodes.items()]
        lines += ["Connections:", *(f"\t{gene}" for gene in sorted(self.connections.values()))]
        return "\n".join(lines)


def get_pruned_genes(
    node_genes: Mapping[int, Any],
    connection_genes: Mapping[Link, Any],
    input_keys: Iterable[int],
    output_keys: Iterable[int],
) -> tuple[dict[int, Any], dict[Link, Any]]:
    used = required_for_output(input_keys, output_keys, connection_genes)
    nodes = {key: gene for key, gene in node_genes.items() if key in used}
    links = {key: gene for key, gene in connection_genes.items() if gene.enabled and key[1] in used}
    return copy.deepcopy((nodes, links))


def _fitness(genome: Any) -> Any:
    return -math.inf if genome.fitness is None else genome.fitness


def _share_of(links: list[Link], config: Any) -> list[Link]:
    written = initial_connection_of(config).split()[1:]
    share = float(written[0]) if written else config.connection_fraction
    return random.sample(links, round(len(links) * share))


_STRUCTURE = Stock(
    DefaultGenome,
    "mutate_add_node", "mutate_add_connection", "mutate_delete_node", "mutate_delete_connection",
    "add_connection", "create_node", "create_connection",
)  # fmt: skip
_FOUNDING = Stock(
    DefaultGenome,
    "configure_new",
    "compute_full_connections",
    *(name for name in vars(DefaultGenome) if name.startswith("connect_")),
)
BREEDING = Stock(DefaultGenome, "configure_crossover", "mutate")
_SECTION = Stock(DefaultGenomeConfig, "get_new_node_key", "check_structural_mutation_surer")
_DISTANCE = Stock(DefaultGenome, "distance")


def suits_arrays(kind: type, section: Any) -> bool:
    return (
        has_default_genes(section)
        and _STRUCTURE.in_class(kind)
        and _SECTION.in_class(type(section))
    )


def _in_arrays(section: Any, genome: Any, mate: Any) -> bool:
    return (
        type(genome) is type(mate)
        and not getattr(genome, "_is_edited", True)
        and suits_arrays(type(genome), section)
        and genome._is_only_arrays()
        and genome._cohort.fits(section)
        and (mate is genome or (mate._is_only_arrays() and mate._cohort.fits(section)))
    )


def is_founded_in_arrays(kind: type, section: Any) -> bool:
    return _FOUNDING.in_class(kind) and suits_arrays(kind, section)


def is_bred_in_arrays(kind: type, section: Any) -> bool:
    return BREEDING.in_class(kind) and suits_arrays(kind, section)


def is_compared_in_arrays(kind: type, section: Any) -> bool:
    return _DISTANCE.in_class(kind) and has_default_distances(section)
