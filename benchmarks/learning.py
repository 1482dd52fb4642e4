"""Training with no options, and PPO beside Stable-Baselines3's and rejax's. One core, CPU time.

python benchmarks/learning.py [gymnasium_ids] [untried_ids] [methods] [flappy] [sb3] [rejax]

LunarLander needs Box2D. `sb3` needs the sb3 extra; `rejax` needs, in REJAX_PYTHON, a Python that
has rejax and `gymnax<1`.
"""

import json
import os
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import botcade
import botcade.envs
from botcade.api.recipes import stages_of, write_recipe
from botcade.learn.trainer import Trainer

from harness import figure, main

SEEDS = range(5)
PARTS = Path(__file__).parent / "learning_parts"
EXAMPLES = Path(botcade.__file__).parent / "examples"
SNAKE = EXAMPLES / "snake/snake.py"
GOALS = {
    "CartPole-v1": 475, "Acrobot-v1": -100, "MountainCar-v0": -110, "MountainCarContinuous-v0": 90,
    "FrozenLake-v1": 0.7, "LunarLander-v3": 200, "Pendulum-v1": -200,
}  # fmt: skip
UNTRIED = {"FrozenLake8x8-v1": 0.85, "Taxi-v4": 7, "LunarLanderContinuous-v3": 200}
COMPARED = [SNAKE, EXAMPLES / "racing/racing.py", "MountainCar-v0", "Pendulum-v1", "FrozenLake-v1"]
# The game, its options, the observation, and the metric's mean that counts as solved.
RACES = {
    "CartPole": (PARTS / "cartpole.py", {}, "default", "reward", 475),
    "Flappy": ("flappy", {"rules": "gymnasium"}, "features", "pipes", 500),
    "Snake": (SNAKE, {}, "default", "apples", 45),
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


def methods():
    """Each method's mean reward on unseen episodes, after at most ten seconds; one seed."""
    for game in COMPARED:
        for method in ("ppo", "neat", "ga", "cma"):
            trained(game, 0, 10, method=method, generations=1)
            bot, seconds = trained(game, 0, 10, method=method)
            score = botcade.evaluate(game, bot, episodes=200, seed=1000, workers=1)
            note = f"after {seconds:.1f} s"
            figure(f"{Path(game).name}: {method}", score.metrics["reward"], note=note)


def flappy():
    """PPO on the raw features; each bot then plays the real package, unshielded, up to 50,000."""
    from flappy_proof import package, play

    options = {"method": "ppo", "observation": "features", "rules": "gymnasium"}
    trained("flappy", 0, 120, generations=1, **options)
    scores = []
    for seed in SEEDS:
        bot, seconds = trained("flappy", seed, 120, **options)
        scores.append(play(package(50_000), bot, seed)[0])
        ours = botcade.evaluate("flappy", bot, rules="gymnasium", episodes=500, seed=9, workers=1)
        pipes, deaths = (500 * ours.metrics[name] for name in ("pipes", "died"))
        note = f"after {seconds:.0f} s; in our game, {deaths:.0f} death(s) in {pipes:,.0f} pipes"
        figure(f"seed {seed}", scores[-1], "pipes", note=note)
    figure("mean in the real package", np.mean(scores), "pipes", 26_000)


def _race(race, train_a_little, limit):
    """The seconds until it is solved, or infinity; and the best score. Only the training counts."""
    game, options, _, metric, goal = race
    seconds, best = 0.0, -np.inf
    while seconds < limit:
        start = time.process_time()
        greedy = train_a_little()
        seconds += time.process_time() - start
        score = botcade.evaluate(game, greedy(), episodes=20, seed=99, workers=1, **options)
        if (best := max(best, score.metrics[metric])) >= goal:
            return seconds, best
    return np.inf, best


def _begun(race, seed):
    game = botcade.make_game(race[0], **race[1])
    setup, stages = stages_of(game, write_recipe(game, "ppo", None, race[2], seed), "")
    return Trainer(setup, stages, seed), stages[0]


def _ours(race, seed):
    """The default settings, a generation at a time. Our own validation counts as training."""
    trainer, _ = _begun(race, seed)

    def generation():
        trainer.step()
        return lambda: trainer.champion

    return generation


def _ours_by_update(race, seed):
    """The default settings, tested as rejax is: after each update, with no validation."""
    trainer, stage = _begun(race, seed)
    learner = trainer.learner

    def updates():
        while True:
            for experience, _ in stage.experience(learner, trainer.round):
                learner.learn(experience, 0.0)
                yield lambda: learner.candidate(0)

    return updates().__next__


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


def _median_seconds(race, begin, limit, known=()):
    """Over the seeds, the first of whose times may be known. It stops once most have failed."""
    times = list(known)
    for seed in SEEDS[len(times) :]:
        failed = times.count(np.inf) > len(SEEDS) / 2
        times.append(np.inf if failed else _race(race, begin(race, seed), limit)[0])
    return np.median(times)


def _beside_sb3(name, race):
    _ours(race, 0)()
    ours = _median_seconds(race, _ours, 60)
    figure(f"{name}, to {race[4]} {race[3]}: ours", ours, "s")
    limit, tries = max(3, GIVE_UP * ours), [partial(_sb3, **it) for it in SB3_SETTINGS]
    firsts = [_race(race, begin(race, 0), limit) for begin in tries]
    note = f"its settings' best scores on seed 0: {', '.join(f'{it[1]:.0f}' for it in firsts)}"
    ranked = sorted(zip(firsts, tries, strict=True), key=lambda it: (it[0][0], -it[0][1]))
    theirs = min(
        _median_seconds(race, begin, limit, first[:1])
        for first, begin in (ranked if limit < 10 else ranked[:1])
    )
    outcome = f"{theirs:.2f} s" if theirs < np.inf else f"not solved in {limit:.0f} s"
    ratio = min(theirs, limit) / ours
    figure(f"{name}: Stable-Baselines3 / ours", ratio, "x", 10, note=f"{outcome}; {note}")


def sb3():
    """Median seconds until the greedy policy is good enough; the peer's best of three settings."""
    for name, race in RACES.items():
        _beside_sb3(name, race)


def rejax():
    """The same on CartPole, against rejax's best of five settings."""
    if "REJAX_PYTHON" not in os.environ:
        print("skipped: set REJAX_PYTHON")
        return
    race = RACES["CartPole"]
    _ours(race, 0)()
    ours = _median_seconds(race, _ours_by_update, 60)
    figure("ours", ours, "s")
    output = subprocess.check_output([os.environ["REJAX_PYTHON"], PARTS / "rejax_cartpole.py"])
    medians = list(json.loads(output).values())
    note = ", ".join(f"{seconds:.3f} s" for seconds in medians)
    figure("rejax / ours", min(medians) / ours, "x", 2, note=note)


if __name__ == "__main__":
    main(gymnasium_ids, untried_ids, methods, flappy, sb3, rejax)
