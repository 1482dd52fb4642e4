"""Prints, for each of several settings, rejax's median CPU seconds to solve CartPole-v1.

Compiling and the tests of its greedy policy are not counted. It needs rejax, and not botcade.
"""

import json
import os
import time

import jax
import numpy as np
from rejax import PPO
from rejax.evaluate import evaluate

SEEDS, GOAL, GIVE_UP = range(5), 475, 1.0
SMALL = {"hidden": (32, 32), "num_envs": 16, "num_steps": 32, "num_epochs": 4, "num_minibatches": 4}
SETTINGS = [
    SMALL | {"learning_rate": 0.003},
    SMALL | {"learning_rate": 0.01},
    SMALL | {"learning_rate": 0.01, "num_envs": 8, "num_minibatches": 2, "gae_lambda": 0.9},
    SMALL | {"learning_rate": 0.02, "hidden": (16, 16), "num_minibatches": 2, "gae_lambda": 0.9},
    SMALL | {"learning_rate": 0.003, "hidden": (64, 64), "num_envs": 32, "num_steps": 64},
]
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def timings(hidden, **shape):
    algorithm = PPO.create(
        env="CartPole-v1", normalize_observations=True, normalize_rewards=True, max_grad_norm=0.5,
        agent_kwargs={"hidden_layer_sizes": hidden, "activation": "tanh"}, **shape,
    )  # fmt: skip
    begin, iterate = jax.jit(algorithm.init_state), jax.jit(algorithm.train_iteration)

    @jax.jit
    def score(state):
        def act(obs, _):
            obs = algorithm.normalize_obs(state.obs_rms_state, obs)[None]
            choice = algorithm.actor.apply(state.actor_ts.params, obs, method="_action_dist")
            return choice.mode()[0]

        key = jax.random.PRNGKey(99)
        return evaluate(act, key, algorithm.env, algorithm.env_params, 20, 500)[1].mean()

    jax.block_until_ready(iterate(iterate(begin(jax.random.PRNGKey(0)))))
    for seed in SEEDS:
        state, seconds = jax.block_until_ready(begin(jax.random.PRNGKey(seed))), 0.0
        while seconds < GIVE_UP and score(state) < GOAL:
            start = time.process_time()
            state = jax.block_until_ready(iterate(state))
            seconds += time.process_time() - start
        yield seconds


print(json.dumps({str(it): float(np.median(list(timings(**it)))) for it in SETTINGS}))
