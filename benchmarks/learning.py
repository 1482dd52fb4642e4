"""Training with no options, and PPO beside Stable-Baselines3's and rejax's. One core, CPU time.

python benchmarks/learning.py [gymnasium_ids] [untried_ids] [flappy] [peers]

`peers` needs the sb3 extra and, in REJAX_PYTHON, a Python that has rejax and `gymnax<1`.
"""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import botcade
import botcade.envs
from botcade.api.recipes import stages_of, write_recipe
from botcade.learn.trainer import Trainer

from harness import figure, main

SEEDS = range(5)
PARTS = Path(__file__).parent / "learning_parts"
SNAKE = Path(botcade.__file__).parent / "examples/snake/snake.py"
GOALS = {
    "CartPole-v1": 475, "Acrobot-v1": -100, "MountainCar-v0": -110, "MountainCarContinuous-v0": 90,
    "FrozenLake-v1": 0.7, "LunarLander-v3": 200, "Pendulum-v1": -200,
}  # fmt: skip
UNTRIED = {"FrozenLake8x8-v1": 0.85, "Taxi-v4": 7, "LunarLanderContinuous-v3": 200}
# The game, its options, the observation, and the metric's mean that counts as solved.
RACES = {
    "CartPole": (PARTS / "cartpole.py", {}, "default", "reward", 475),
    "Flappy": ("flappy", {"rules": "gymnasium"}, "features", "pipes", 100),
    "Snake": (SNAKE, {}, "default", "reward", 30),
}
SB3 = {"n_epochs": 4, "ent_coef": 0.01}
SB3_SETTINGS = [
    SB3 | {"envs": 16, "n_steps": 32, "batch_size": 256, "learning_rate": 0.01, "hidden": 32},
    SB3 | {"envs": 64, "n_steps": 64, "batch_size": 1024, "learning_rate": 0.003, "hidden": 64},
    SB3 | {"envs": 256, "n_steps": 32, "batch_size": 2048, "learning_rate": 0.01, "hidden": 32},
]
GIVE_UP = 11  # times our seconds


def trained(game, seed, limit, **options):
    """The best bot of a run that is stopped at `limit` CPU seconds, and the seconds it took."""
    start = last = time.process_time()

    def watch_the_clock(row):
        nonlocal last
        now = time.process_time()
        took, last = now - last, now
        if now + 1.5 * took > start + limit:
            raise KeyboardInterrupt

    with tempfile.TemporaryDirectory() as folder:
        try:
            run = {"seed": seed, "out": folder, "workers": 1, "report": False}
            botcade.train(game, on_generation=watch_the_clock, **run, **options)
        except KeyboardInterrupt:
            pass
        return botcade.load_bot(folder), last - start


def _reach(goals, seeds):
    for name, goal in goals.items():
        limit, runs = 300 if name.startswith("Lunar") else 120, []
        trained(name, 0, limit, generations=1, config={"updates": 1})
        for seed in seeds:
            bot, seconds = trained(name, seed, limit)
            episodes = 1000 if name.startswith("Frozen") else 100
            score = botcade.evaluate(name, bot, episodes=episodes, seed=1000 + seed, workers=1)
            runs.append((score.metrics["reward"], seconds))
        note = ", ".join(f"{reward:.3g} in {seconds:.1f} s" for reward, seconds in runs)
        reached = sum(reward >= goal for reward, _ in runs)
        figure(f"{name}: seeds that reach {goal}", reached, "", int(0.8 * len(seeds)), note=note)


def gymnasium_ids():
    """The ids on which the defaults were chosen: five seeds, each scored on unseen episodes."""
    _reach(GOALS, SEEDS)


def untried_ids():
    """Ids that had no part in choosing the defaults: one seed."""
    _reach(UNTRIED, SEEDS[:1])


def flappy():
    """PPO on the raw features of the `gymnasium` rules: pipes for each death, unshielded."""
    options = {"method": "ppo", "observation": "features", "rules": "gymnasium"}
    trained("flappy", 0, 120, generations=1, **options)
    for seed in SEEDS:
        bot, seconds = trained("flappy", seed, 120, **options)
        score = botcade.evaluate("flappy", bot, rules="gymnasium", episodes=300, seed=1, workers=1)
        pipes, deaths = (300 * score.metrics[name] for name in ("pipes", "died"))
        note = f"{deaths:.0f} death(s) in {pipes:,.0f} pipes, after {seconds:.0f} s"
        figure(f"seed {seed}", pipes / max(deaths, 1), "pipes", 26_000, note=note)
    from flappy_proof import package, play

    passed, _ = play(package(30_000), bot, 0)
    figure("the last bot in the real package, one game of up to 30,000", passed, "pipes", 26_000)


def _seconds_to_solve(race, train_a_little, limit):
    """Only the training counts, not these tests of its bot."""
    game, options, _, metric, goal = race
    seconds = 0.0
    while seconds < limit:
        start = time.process_time()
        greedy = train_a_little()
        seconds += time.process_time() - start
        score = botcade.evaluate(game, greedy(), episodes=20, seed=99, workers=1, **options)
        if score.metrics[metric] >= goal:
            return seconds
    return np.inf


def _ours(race, seed):
    """The default settings. Our own validation counts as training."""
    game = botcade.make_game(race[0], **race[1])
    trainer = Trainer(*stages_of(game, write_recipe(game, "ppo", None, race[2], seed), ""), seed)

    def generation():
        trainer.step()
        return lambda: trainer.champion

    return generation


def _sb3(race, seed, envs, hidden, **settings):
    """On our vector environment, with observations and rewards normalised."""
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecNormalize

    torch.set_num_threads(1)
    game, options, observation, *_ = race
    env = botcade.envs.sb3_vec_env(game, envs, observation=observation, **options)
    env, layers = VecNormalize(env, clip_obs=np.inf), {"net_arch": [hidden] * 2}
    model = PPO("MlpPolicy", env, policy_kwargs=layers, seed=seed, device="cpu", **settings)
    interface = botcade.Interface.of(botcade.make_game(game, **options), observation)
    network = botcade.DenseNetwork.of(interface, {"hidden": [hidden] * 2})

    def as_our_bot():
        linear = [*model.policy.mlp_extractor.policy_net[::2], model.policy.action_net]
        weights = [layer.weight.detach().numpy().T.astype(float) for layer in linear]
        biases = [layer.bias.detach().numpy().astype(float) for layer in linear]
        weights[0] /= np.sqrt(env.obs_rms.var + env.epsilon)[:, None]
        biases[0] -= env.obs_rms.mean @ weights[0]
        if network.sizes[-1] == 1:
            weights[-1], biases[-1] = np.diff(weights[-1]), np.diff(biases[-1])
        return network.bot(network.pack(weights, biases))

    def some_updates():
        model.learn(max(1, model.num_timesteps // 10), reset_num_timesteps=False)
        return as_our_bot

    return some_updates


def peers():
    """Seconds until the greedy policy is good enough. A peer gets the best of three settings."""
    for name, race in RACES.items():
        _ours(race, 0)()
        ours = np.median([_seconds_to_solve(race, _ours(race, seed), 60) for seed in SEEDS])
        figure(f"{name}, to {race[4]} {race[3]}: ours", ours, "s")
        seeds, limit = (SEEDS, 3) if ours < 0.2 else (SEEDS[:1], GIVE_UP * ours)
        theirs = min(
            np.median([_seconds_to_solve(race, _sb3(race, seed, **it), limit) for seed in seeds])
            for it in SB3_SETTINGS
        )
        note = f"{theirs:.2f} s" if theirs < np.inf else f"not solved in {limit:.0f} s"
        figure(f"{name}: Stable-Baselines3 / ours", min(theirs, limit) / ours, "x", 10, note=note)
        if name == "CartPole" and (python := os.environ.get("REJAX_PYTHON")):
            output = subprocess.check_output([python, PARTS / "rejax_cartpole.py"])
            medians = sorted(json.loads(output).values())
            note = ", ".join(f"{seconds:.3f} s" for seconds in medians)
            figure(f"{name}: rejax / ours", medians[0] / ours, "x", 2, note=note)


if __name__ == "__main__":
    main(gymnasium_ids, untried_ids, flappy, peers)
