"""A user's own game: its speed compiled and as ordinary Python, and the wait after an edit."""

import importlib
import random
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np

import botcade
from botcade.core.cache import cache_folder
from botcade.core.jit import inline
from botcade.core.rollout import rollout
from botcade.core.workers import all_cores, local_workers
from botcade.games.own.dice import Random
from botcade.games.own.functions import copied
from botcade.games.own.state import array_fields

from harness import best_seconds, figure, in_new_process, main

EXAMPLES = Path(botcade.__file__).parent / "examples"
SNAKE, PLAIN_SNAKE = EXAMPLES / "snake/snake.py", EXAMPLES / "snake/snake_plain.py"
CATCH = """
STATE = {"paddle": int, "ball": int, "height": int}
ACTIONS = ["left", "stay", "right"]
def reset(rules, state, rng):
    state.ball, state.height = rng.integers(6), 6
def observe(rules, state):
    return (state.ball - state.paddle,)
def step(rules, state, action, rng):
    state.paddle += action - 1
    state.height -= 1
    if state.height > 0:
        return 0.0, False
    caught = state.paddle == state.ball
    reset(rules, state, rng)
    return float(caught), False
"""


def evolved(path, generations):
    with tempfile.TemporaryDirectory() as folder:
        result = botcade.train(
            path, method="neat", generations=generations, out=folder, report=False, workers=1
        )
        return botcade.load_bot(result.bot)


def steps_a_second(game, bot, episodes, **where):
    seeds = np.arange(episodes, dtype=np.uint64)
    steps = rollout(game, bot, seeds, **where).steps
    return steps / best_seconds(lambda: rollout(game, bot, seeds, **where))


def neat_python_network(bot):
    """The same network, as neat-python runs it."""
    import neat

    brain, activations = bot.saved.brain, neat.activations.ActivationFunctionSet()
    nodes = {node["key"]: node for node in brain["nodes"]}
    links = {tuple(link["key"]): link["weight"] for link in brain["connections"] if link["enabled"]}
    inputs, outputs = list(range(-1, -brain["inputs"] - 1, -1)), list(range(brain["outputs"]))
    evaluations, total = [], neat.aggregations.sum_aggregation
    for layer in neat.graphs.feed_forward_layers(inputs, outputs, list(links))[0]:
        for key in layer:
            node, sources = (
                nodes[key],
                [(a, weight) for (a, b), weight in links.items() if b == key],
            )
            activation = activations.get(node["activation"])
            evaluations.append((key, activation, total, node["bias"], node["response"], sources))
    return neat.nn.FeedForwardNetwork(inputs, outputs, evaluations)


def python():
    """Snake in ordinary Python with an evolved network, beside a neat-python loop, on one core."""
    bot, episodes = evolved(SNAKE, 30), 200
    network = neat_python_network(bot)
    sys.path.append(str(PLAIN_SNAKE.parent))
    rules = importlib.import_module(PLAIN_SNAKE.stem)

    def plain_loop():
        random.seed(0)
        steps = 0
        for _ in range(episodes):
            state, over, total = SimpleNamespace(), False, 0
            rules.reset(None, state, None)
            while not over:
                outputs = network.activate(rules.observe(None, state))
                reward, over = rules.step(None, state, outputs.index(max(outputs)), None)
                steps, total = steps + 1, total + reward
        return steps

    peer, game = plain_loop() / best_seconds(plain_loop), botcade.make_game(PLAIN_SNAKE)
    ours = steps_a_second(game, bot, episodes)
    compiled = steps_a_second(botcade.make_game(SNAKE), bot, 50 * episodes)
    links = sum(len(node[-1]) for node in network.node_evals)
    figure("neat-python loop", peer, "steps/s", note=f"a network of {links} connections")
    figure("botcade, ordinary Python", ours, "steps/s")
    figure("  as a multiple of neat-python", ours / peer, "x", at_least=2)
    figure("botcade, compiled", compiled, "steps/s", note=f"{compiled / peer:.0f}x")


def guide():
    """The two listings of docs/own-games.md, with a trained bot, on one core."""
    page = (Path(__file__).parents[1] / "docs/own-games.md").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        for name, source in re.findall(r"```python\n# (\w+\.py)\n(.*?)```", page, re.S):
            (path := Path(folder, name)).write_text(source)
            run = botcade.train(path, out=path.with_suffix(""), report=False, workers=1)
            speed = steps_a_second(botcade.make_game(path), botcade.load_bot(run.bot), 200)
            figure(name, speed, "steps/s", note=f"trained in {run.seconds:.2f} s")


def processes():
    """Snake in ordinary Python on all cores, beside one."""
    bot, game = evolved(SNAKE, 30), botcade.make_game(PLAIN_SNAKE)
    with local_workers() as workers:
        rollout(game, bot, np.arange(4000, dtype=np.uint64), workers=workers)  # starts them
        shared = steps_a_second(game, bot, 400, workers=workers)
    figure(f"{all_cores()} processes", shared / steps_a_second(game, bot, 400), "x")


def as_built_in(game):
    """The file's own functions, compiled as a built-in game's are: inline, with no checks."""
    reset, observe, step = (
        copied(game.hook(name), array_fields(game.state_dtype), 2**62, lambda own, _: inline(own))
        for name in ("reset", "observe", "step")
    )

    @inline
    def reset_kernel(rules, state, seed):
        state[0] = rules[0][0]
        state[0]["_rng"][0] = seed
        reset(None, state[0], Random(state[0]["_rng"]))

    @inline
    def observe_kernel(rules, state, scratch, obs):
        for index, value in enumerate(observe(None, state[0])):
            obs[0, index] = value

    @inline
    def step_kernel(rules, state, scratch, actions, rewards, alive):
        rewards[0], over = step(None, state[0], int(actions[0, 0]), Random(state[0]["_rng"]))
        return over

    twin = object.__new__(type(game))
    vars(twin).update(vars(game), reset=reset_kernel, step=step_kernel)
    features = game.observation("default").features
    twin.observations = {"default": botcade.Observation(observe_kernel, features)}
    return twin


def compiled():
    """A game file beside the same rules built in, with an evolved network, on one core."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "catch.py").write_text(CATCH)
        for path, episodes in ((SNAKE, 10_000), (Path(folder, "catch.py"), 5000)):
            game, bot = botcade.make_game(path), evolved(path, 30)
            ours, built_in = (steps_a_second(it, bot, episodes) for it in (game, as_built_in(game)))
            note = f"{ours / 1e6:.1f}M against {built_in / 1e6:.1f}M steps/s"
            figure(f"{path.name}: time for a step", built_in / ours, "x", at_most=1.3, note=note)


# An installed copy has its bytecode.
INSTALLED = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(cache_folder() / "bytecode")}
FIRST_GENERATION = """
import os, sys, time, botcade
def started(record):
    print(time.time(), flush=True)
    os._exit(0)
botcade.train(sys.argv[1], method=sys.argv[2], out=sys.argv[3], on_generation=started)
"""


def edit():
    """From starting Python to the end of the first generation, after an edit to `step`."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(SNAKE.parent, folder, dirs_exist_ok=True)
        Path(folder, "catch.py").write_text(CATCH)
        for name in ("catch.py", "snake.py"):
            for method in ("neat", "ppo"):
                path, waits = Path(folder, name), []
                for edited in (False, True, False):
                    if edited:
                        penalty = f"return {-random.random() / 1000}, False"
                        path.write_text(
                            re.sub(r"return \S+, False", penalty, path.read_text(), count=1)
                        )
                    start, out = time.time(), tempfile.mkdtemp(dir=folder)
                    output = in_new_process("-c", FIRST_GENERATION, path, method, out, **INSTALLED)[
                        2
                    ]
                    waits.append(float(output) - start)
                note = f"{waits[2]:.1f} s with no edit"
                figure(f"{name}, {method}", waits[1], "s", at_most=3, note=note)


if __name__ == "__main__":
    main(guide, python, processes, compiled, edit)
