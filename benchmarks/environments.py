"""Our Gymnasium environments beside flappy-bird-gymnasium 0.4.0, on one core."""

import flappy_bird_gymnasium  # noqa: F401
import gymnasium
import numpy as np

from harness import best_seconds, figure, main

OURS = "botcade.envs:botcade/Flappy-v0"
# The same rules, and the same 12 features, as the peer.
ALIKE = {"rules": "gymnasium", "observation": "features"}
TAP_RATE = 0.06


def rate(env, steps=20_000, render=False):
    """Steps a second of random play, resets included."""
    env.action_space.seed(0)
    if env.action_space == gymnasium.spaces.Discrete(2):
        actions = (np.random.default_rng(0).random(steps) < TAP_RATE).astype(int).tolist()
    else:
        actions = [env.action_space.sample() for _ in range(steps)]

    def play():
        env.reset(seed=0)
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if render:
                env.render()
            if terminated or truncated:
                env.reset()

    return steps / best_seconds(play)


def vector_rate(env, steps=200):
    if env.single_action_space == gymnasium.spaces.Discrete(2):
        actions = (np.random.default_rng(0).random((steps, env.num_envs)) < TAP_RATE).astype(int)
    else:
        actions = [env.action_space.sample() for _ in range(steps)]
    env.reset(seed=0)
    return steps * env.num_envs / best_seconds(lambda: [env.step(row)[1] for row in actions])


def flappy():
    """Random taps, through `gymnasium.make` and `make_vec` on both sides."""
    theirs = rate(gymnasium.make("FlappyBird-v0", use_lidar=False))
    for name, options in (("default", {}), ("the peer's rules and features", ALIKE)):
        for kind, ours, target in (
            ("one", rate(gymnasium.make(OURS, **options)), 2),
            ("4,096", vector_rate(gymnasium.make_vec(OURS, 4096, **options)), 400),
        ):
            note = f"{ours:,.0f} against {theirs:,.0f} steps a second"
            figure(f"{kind}, {name}", ours / theirs, "x", at_least=target, note=note)
    drawn = {"render_mode": "rgb_array"}
    theirs = rate(gymnasium.make("FlappyBird-v0", use_lidar=False, **drawn), 200, render=True)
    ours = rate(gymnasium.make(OURS, **ALIKE, **drawn), 200, render=True)
    note = f"{ours:,.0f} against {theirs:,.0f} frames a second"
    figure("rgb_array, 288x512", ours / theirs, "x", at_least=3, note=note)


def others():
    """The other games with random actions, which have no peer in Python."""
    for name, options in (("Platformer", {"level": "1"}), ("Voxel", {})):
        env_id = f"botcade.envs:botcade/{name}-v0"
        figure(f"{name}, one", rate(gymnasium.make(env_id, **options), 5000), "steps/s")
        many = gymnasium.make_vec(env_id, 1024, **options)
        figure(f"{name}, 1,024", vector_rate(many, 50), "steps/s")
        drawn = gymnasium.make(env_id, render_mode="rgb_array", **options)
        figure(f"{name}, rgb_array", rate(drawn, 50, render=True), "frames/s")


def generated_levels():
    """1,024 side-scrollers with a new level each episode, beside the same on one level."""
    env_id = "botcade.envs:botcade/Platformer-v0"
    one, generated = (
        vector_rate(gymnasium.make_vec(env_id, 1024, **level), 1000) for level in ({"level": 1}, {})
    )
    note = f"{generated:,.0f} against {one:,.0f} steps a second"
    figure("random buttons", generated / one, "x", at_least=0.5, note=note)


if __name__ == "__main__":
    main(flappy, generated_levels, others)
