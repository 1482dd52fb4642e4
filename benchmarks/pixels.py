"""84x84 pixel observations, beside drawing the whole picture and scaling it with pygame."""

import time
from pathlib import Path

import gymnasium
import numpy as np
import pygame

import botcade
from botcade.envs.single import GameEnv

from harness import figure, main

SMALL = 84, 84
PONG = Path(botcade.__file__).parent / "examples/pong/pong.py"


def rate(env, steps, observe=None):
    """Steps a second of random play, resets included, on episodes that it has not drawn before."""
    random, space = np.random.default_rng(0), env.action_space
    space.seed(0)
    if space == gymnasium.spaces.Discrete(2):
        actions = (random.random(steps) < 0.06).astype(int).tolist()
    elif space == gymnasium.spaces.MultiBinary(5):  # Mostly to the right, so the level scrolls.
        actions = list((random.random((steps, 5)) < [0.1, 0.8, 0.05, 0.5, 0.5]).astype(np.int8))
    else:
        actions = [space.sample() for _ in range(steps)]
    env.reset(seed=0)
    for _ in range(2):  # The first round pays for compiling.
        start = time.perf_counter()
        for action in actions:
            *_, terminated, truncated, _ = env.step(action)
            if observe:
                observe()
            if terminated or truncated:
                env.reset()
    return steps / (time.perf_counter() - start)


def scaled_rate(env):
    camera = env.unwrapped._camera

    def observe():
        large = camera.draw(env.unwrapped.game, env.unwrapped.state, 0)
        return pygame.surfarray.array3d(pygame.transform.smoothscale(large, SMALL))

    return rate(env, 200, observe)


def pixels():
    """One environment on one core, with random actions."""
    for name, make, steps, target in (
        ("flappy", "Flappy", 5000, 10_000),
        ("platformer, generated levels", "Platformer", 5000, 10_000),
        ("voxel", "Voxel", 100, None),
        ("a game file (the Pong example)", None, 1000, None),
    ):

        def made(game=make, **options):
            if game is None:
                return GameEnv(PONG, **options)
            return gymnasium.make(f"botcade.envs:botcade/{game}-v0", **options)

        ours, scaled = (
            rate(made(observation="pixels", pixel_size=SMALL), steps),
            scaled_rate(made()),
        )
        note = f"{ours / scaled:.1f} times the {scaled:,.0f} of drawing large and scaling"
        figure(name, ours, "steps/s", at_least=target, note=note)


if __name__ == "__main__":
    main(pixels)
