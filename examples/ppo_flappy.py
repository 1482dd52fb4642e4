"""Train PPO on Flappy, and compare it with the evolved bot. Needs the sb3 extra."""

from stable_baselines3 import PPO

import botcade
import botcade.envs

GOAL_PIPES = 50

environments = botcade.envs.sb3_vec_env("flappy", 64, max_steps=2000)
model = PPO(
    "MlpPolicy",
    environments,
    n_steps=128,
    batch_size=1024,
    learning_rate=1e-3,
    seed=0,
    device="cpu",
)


def ppo(seen):
    return model.predict(seen, deterministic=True)[0]


limit = botcade.make_game("flappy").frames_to_pass(2 * GOAL_PIPES)
for _ in range(40):
    model.learn(100_000, reset_num_timesteps=False)
    pipes = botcade.evaluate("flappy", ppo, episodes=3, max_steps=limit, seed=1).metrics["pipes"]
    print(f"{model.num_timesteps:,} steps: {pipes:.1f} pipes")
    if pipes >= 1.8 * GOAL_PIPES:
        break

for result in botcade.evaluate("flappy", [ppo, "evolved"], episodes=10, max_steps=limit, seed=2):
    print(f"{result.bot}: a mean of {result.metrics['pipes']:.1f} pipes, out of {2 * GOAL_PIPES}")
