"""Exported bots beside botcade's own, on the observations of real play."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime

import botcade

from harness import figure, main

COUNT, LONGEST = 10_000, 500
POLES = Path(__file__).parents[1] / "examples/poles.py"
RUNNER = """
import json, runpy, sys, time
bot, episodes, actions = runpy.run_path(sys.argv[1]), json.load(sys.stdin), []
start = time.process_time()
for episode in episodes:
    bot["reset"]()
    actions += map(bot["act"], episode)
print(json.dumps([actions, time.process_time() - start]))
"""


def played(game, bot):
    """Each episode's observations, and all the actions that the bot took."""
    episodes, actions = [], []
    while len(actions) < COUNT:
        seed = len(episodes)
        batch = game.for_episode(seed, seed).start(bot, [seed])
        episodes.append([])
        while not batch.over and batch.tick < LONGEST and len(actions) < COUNT:
            episodes[-1].append(batch.observe(bot.observation)[0, 0].tolist())
            batch.advance()
            actions.append(batch.episodes.actions[0, 0].copy())
    return episodes, np.array(actions)


def report(name, ours, theirs, note=""):
    gaps = np.abs(np.reshape(theirs, ours.shape) - ours).max(1)
    note = f"largest difference {gaps.max():.1g}{note}"
    figure(name, np.count_nonzero(gaps > 1e-3), f"of {len(ours):,}", at_most=0, note=note)


def compare(name, game, bot, folder):
    episodes, ours = played(game, bot)
    command = [sys.executable, "-I", "-S", "-c", RUNNER, botcade.export(bot, folder / "b.py").path]
    done = subprocess.run(command, input=json.dumps(episodes), stdout=subprocess.PIPE, text=True)
    theirs, seconds = json.loads(done.stdout)
    report(f"{name}, Python", ours, theirs, f"; {1e6 * seconds / COUNT:.0f} µs a call")
    if bot.saved.kind == "dense":
        model = onnxruntime.InferenceSession(botcade.export(bot, folder / "b.onnx").path)
        runs = (model.run(None, {"observation": np.float32(obs)})[0] for obs in episodes)
        held = [actions[:: bot.every].repeat(bot.every, 0)[: len(actions)] for actions in runs]
        report(f"{name}, ONNX", ours, np.concatenate(held))


def agreement():
    """Actions that differ by more than 0.001, under `python -I -S` and under onnxruntime."""
    with tempfile.TemporaryDirectory() as folder:
        for name, game, options in (
            ("NEAT, flappy", "flappy", {"generations": 20}),
            (
                "recurrent NEAT, poles",
                POLES,
                {"config": {"feed_forward": False}, "generations": 20},
            ),
            ("ppo, flappy", "flappy", {"method": "ppo", "generations": 3}),
            ("ppo, poles", POLES, {"method": "ppo", "generations": 3}),
        ):
            run = botcade.train(game, out=Path(folder, name), report=False, workers=1, **options)
            compare(name, botcade.make_game(game), botcade.load_bot(run.bot), Path(folder))
        game = botcade.make_game("platformer")
        for name, bot in (("ga", "neural"), ("mimic", "mimic"), ("hybrid", "hybrid")):
            compare(f"{name}, platformer", game, game.make_bot(bot), Path(folder))


if __name__ == "__main__":
    main(agreement)
