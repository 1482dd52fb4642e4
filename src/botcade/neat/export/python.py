"""A genome as a Python module that needs nothing but the standard library."""

import ast
import inspect
import sys
from typing import Any

from botcade.core.errors import InputError
from botcade.core.files import PathLike, check_target, write_text
from botcade.neat.aggregations import mean_aggregation, sum_aggregation
from botcade.neat.config import Config
from botcade.neat.genome import DefaultGenome
from botcade.neat.nn import FeedForwardNetwork, RecurrentNetwork


def export_python(genome: DefaultGenome, config: Config, path: PathLike | None = None) -> str:
    """The source of a module whose `activate(inputs)` gives the network's outputs.

    A recurrent network's module also has `reset()`. It is written to `path` if one is given.
    """
    recurrent = not config.genome_config.feed_forward
    network = (RecurrentNetwork if recurrent else FeedForwardNetwork).create(genome, config)
    inputs, outputs, nodes = network.input_nodes, network.output_nodes, network.node_evals
    used = dict.fromkeys(function for node in nodes for function in node[1:3])
    if mean_aggregation in used:
        used[sum_aggregation] = None
    computed = {node[0] for node in nodes}

    def value(key: int, memory: bool = recurrent) -> str:
        if key < 0:
            return f"inputs[{-1 - key}]"
        return "0.0" if key not in computed else f"memory[{key}]" if memory else f"node_{key}"

    body = [
        f"if len(inputs) != {len(inputs)}:",
        f'    raise ValueError(f"expected {len(inputs)} inputs, got {{len(inputs)}}")',
    ]
    for key, activation, aggregation, bias, response, links in nodes:
        terms = ", ".join(f"{value(source)} * {weight!r}" for source, weight in links)
        total = f"{aggregation.__name__}([{terms}])"
        body.append(f"node_{key} = {activation.__name__}({bias!r} + {response!r} * {total})")
    parts = ['"""A neural network evolved by NEAT."""\n\nimport math', *map(plain_source, used)]
    if recurrent:
        body += [f"memory[{key}] = node_{key}" for key in sorted(computed)]
        parts.append(f"memory = dict.fromkeys({sorted(computed)}, 0.0)")
        parts.append("def reset():\n    memory.update(dict.fromkeys(memory, 0.0))")
    body.append(f"return [{', '.join(value(key, memory=False) for key in outputs)}]")
    parts.append("\n    ".join(["def activate(inputs):", *body]))
    source = "\n\n\n".join(parts) + "\n"
    if path is not None:
        check_target(path, inputs=sys.argv[:1])
        write_text(path, source)
    return source


def plain_source(function: Any) -> str:
    """One of our functions, without its decorator and annotations."""
    if not str(getattr(function, "__module__", "")).startswith("botcade."):
        raise InputError(f"{function!r} is a function of your own, which cannot be exported")
    definition: Any = ast.parse(inspect.getsource(function)).body[0]
    definition.decorator_list, definition.returns, definition.args.args[0].annotation = (
        [],
        None,
        None,
    )
    return ast.unparse(definition)
