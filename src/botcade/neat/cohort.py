"""Genomes that share one pool of genes, and so are compiled together."""

from typing import Any

import numpy as np

from botcade.core.types import Array
from botcade.neat.engine.evolution import Functions
from botcade.neat.engine.genes import Pool, genes_of
from botcade.neat.engine.networks import Networks, compile_networks


class Cohort:
    """A pool that is known to fit its numbers of inputs and outputs. It never changes."""

    free_node_key = 0  # if it is known: a key above those of all its nodes

    def __init__(self, pool: Pool, inputs: int, outputs: int, functions: Functions) -> None:
        self.pool, self.inputs, self.outputs, self.functions = pool, inputs, outputs, functions
        self._networks: dict[bool, Networks] = {}
        self.touched: set[int] = set()  # the places whose genomes may since have changed or left
        # For FeedForwardNetwork.create: the config last checked, and what its networks share.
        self.ready: tuple[Any, ...] = (None,)

    def fits(self, section: Any) -> bool:
        """Whether a genome section has these inputs and outputs, and these codes for functions."""
        if self.inputs != section.num_inputs or self.outputs != section.num_outputs:
            return False
        functions = functions_of(section)
        return functions == self.functions or all(
            ours.names == theirs.names[: len(ours.names)]
            for ours, theirs in zip(self.functions, functions, strict=True)
        )

    def networks(self, recurrent: bool) -> Networks:
        if recurrent not in self._networks:
            self._networks[recurrent] = compile_networks(
                self.pool, self.inputs, self.outputs, recurrent
            )
        return self._networks[recurrent]

    def part(self, place: int) -> "Cohort":
        """One genome as a cohort of its own, which keeps none of the others in memory."""
        nodes, links = genes_of(self.pool, place)
        return Cohort(
            lone_pool(nodes.copy(), links.copy()), self.inputs, self.outputs, self.functions
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Cohort, (self.pool, self.inputs, self.outputs, self.functions)


def functions_of(section: Any) -> Functions:
    return section.activation_defs, section.aggregation_function_defs


def cohort_of(pool: Pool, section: Any) -> Cohort:
    return Cohort(pool, int(section.num_inputs), int(section.num_outputs), functions_of(section))


def lone_pool(nodes: Array, links: Array) -> Pool:
    return Pool(nodes, np.array([0, len(nodes)]), links, np.array([0, len(links)]))
