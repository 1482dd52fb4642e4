"""One genome as JSON values, and NEAT networks as bots."""

import struct
from itertools import starmap
from operator import attrgetter
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from botcade.core.bot import Bot, BotFile, Diagram, Interface
from botcade.core.documents import Model, validate
from botcade.core.episodes import Turn
from botcade.core.errors import InputError
from botcade.core.jit import inline, template
from botcade.core.spaces import CONTINUOUS, decode
from botcade.core.types import Array, Kernel
from botcade.neat.activations import TANH
from botcade.neat.engine.evolution import Functions, built_in_functions
from botcade.neat.engine.genes import (
    MAX_NODE_KEY,
    Pool,
    link_key,
    pool_fault,
    pool_of_bytes,
    source_of,
    target_of,
)
from botcade.neat.engine.networks import SKIP_NONE, Networks, compile_networks, propagate
from botcade.neat.sections import MAX_NODES

NodeKey = Annotated[int, Field(ge=-MAX_NODES, le=MAX_NODE_KEY)]


class NodeValues(Model):
    key: NodeKey
    bias: float
    response: float
    time_constant: float = 1.0
    activation: str
    aggregation: str


class LinkValues(Model):
    key: tuple[NodeKey, NodeKey]
    weight: float
    enabled: bool


_NODE_BYTES, _LINK_BYTES = struct.Struct("=iHHddd").pack, struct.Struct("=qdq").pack
_KEY = attrgetter("key")


def pack_genes(nodes: Any, links: Any, functions: Functions) -> tuple[bytes, bytes]:
    """NODE and LINK records, from objects with the attributes of NodeValues and LinkValues."""
    activation, aggregation = functions[0].code, functions[1].code
    node_records = [
        _NODE_BYTES(
            node.key,
            activation(node.activation),
            aggregation(node.aggregation),
            node.bias,
            node.response,
            getattr(node, "time_constant", 1.0),
        )
        for node in sorted(nodes, key=_KEY)
    ]
    link_rows = [
        (link_key(int(link.key[0]), int(link.key[1])), link.weight, bool(link.enabled))
        for link in links
    ]
    return b"".join(node_records), b"".join(starmap(_LINK_BYTES, sorted(link_rows)))


def node_values(nodes: Array, functions: Functions) -> list[dict[str, Any]]:
    return [
        {
            "key": key,
            "bias": bias,
            "response": response,
            "activation": functions[0].names[activation],
            "aggregation": functions[1].names[aggregation],
            "time_constant": time_constant,
        }
        for key, activation, aggregation, bias, response, time_constant in nodes.tolist()
    ]


def link_values(links: Array) -> list[dict[str, Any]]:
    return [
        {"key": (source_of(key), target_of(key)), "weight": weight, "enabled": bool(enabled)}
        for key, weight, enabled in links.tolist()
    ]


class Brain(Model):
    """A genome, with all that is needed to run it."""

    inputs: Annotated[int, Field(ge=1, le=MAX_NODES)]
    outputs: Annotated[int, Field(ge=1, le=MAX_NODES)]
    recurrent: bool
    centre: Annotated[float, Field(ge=0, le=0.5)] = 0.0  # of the outputs' range
    nodes: list[NodeValues]
    connections: list[LinkValues]

    @classmethod
    def of(cls, genes: tuple[Array, Array], functions: Functions, **shape: Any) -> Self:
        values = {"nodes": node_values(genes[0], functions), "connections": link_values(genes[1])}
        return validate(cls, shape | values, "the genome")

    def pool(self, functions: Functions, source: str) -> Pool:
        """The genome as a checked pool of one."""
        pool = pool_of_bytes([pack_genes(self.nodes, self.connections, functions)])
        if fault := pool_fault(pool, self.inputs, self.outputs):
            raise InputError(f"{source}: {fault}")
        return pool


@template(inline)
def _actor(inputs: int, outputs: int, kind: int, recurrent: bool, centre: float) -> Kernel:
    """With these known while compiling, a small network's loops and tests all but vanish."""

    # A lone tanh output is above 0 exactly when its input is, which saves a third of Flappy's time.
    sign_only = outputs == 1 and kind != CONTINUOUS and not recurrent and centre == 0
    skip = TANH if sign_only else SKIP_NONE

    def act(params: Any, brain: int, memory: Array, turn: Turn, action: Array) -> None:
        networks, bounds = params
        for index in range(inputs):
            memory[index] = turn.obs[index]
        propagate(networks, brain, memory, recurrent, skip)
        decode(kind, bounds, memory, inputs, outputs, centre, turn.legal, action)

    return act


def bot_of(networks: Networks, interface: Interface, centre: float, **extras: Any) -> Bot:
    """A bot with a brain for each network."""
    kind, bounds = interface.actions.compiled()
    act = _actor(networks.inputs, networks.outputs, kind, networks.delay > 0, centre)
    brains = len(networks.starts) - 1
    bot = Bot(act, (networks, bounds), interface.observation, networks.size, brains, **extras)
    return bot.divided_by(
        lambda some: (
            bot_of(_only(networks, some), interface, centre, **extras),
            np.arange(len(some)),
        )
    )


def _only(networks: Networks, some: Array) -> Networks:
    places, starts = _gathered(networks.starts[some], networks.starts[some + 1])
    units = networks.units.take(places)
    places, firsts = _gathered(units["first_wire"], units["end_wire"])
    units["first_wire"], units["end_wire"] = firsts[:-1], firsts[1:]
    wires = networks.wires.take(places)
    return networks._replace(units=units, starts=starts.astype(np.uint64), wires=wires)


def _gathered(firsts: Array, ends: Array) -> tuple[Array, Array]:
    """The places in all these ranges, and the bounds of each range among them."""
    counts = (ends - firsts).astype(np.int64)
    starts = np.concatenate([[0], counts.cumsum()])
    return np.arange(starts[-1]) + (firsts.astype(np.int64) - starts[:-1]).repeat(counts), starts


def diagram(networks: Networks) -> Diagram:
    """The first network's shape."""
    links = [
        (int(wire["slot"]), int(unit["slot"]), float(wire["weight"]))
        for unit in networks.units[: networks.starts[1]]
        for wire in networks.wires[unit["first_wire"] : unit["end_wire"]]
    ]
    outputs = range(networks.inputs, networks.inputs + networks.outputs)
    return Diagram(list(range(networks.inputs)), list(outputs), links)


def load_bot(saved: BotFile, source: str) -> Bot:
    brain = validate(Brain, saved.brain, source)
    if brain.inputs != len(saved.features) or not saved.actions.takes_outputs(brain.outputs):
        raise InputError(f"{source}: the network does not fit the bot's features and actions")
    functions = built_in_functions()
    for node in brain.nodes:
        for known, name in zip(functions, (node.activation, node.aggregation), strict=True):
            if not known.is_valid(name):
                raise InputError(f"{source}: node {node.key} has the unknown {known.kind} {name!r}")
    pool = brain.pool(functions, source)
    networks = compile_networks(pool, brain.inputs, brain.outputs, brain.recurrent)
    return bot_of(networks, saved.interface, brain.centre, saved=saved, diagram=diagram(networks))
