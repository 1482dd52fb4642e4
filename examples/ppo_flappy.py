"""Train PPO on Flappy, and compare it with the evolved bot. Needs the sb3 extra."""

from stable_baselines3 import PPO

import botcade
import botcade.envs

COURSE_PIPES = 60

environments = botcade.envs.sb3_vec_env("flappy", 64, max_steps=2000, hit_reward=-10)
model = PPO(
    "MlpPolicy", environments, n_steps=64, batch_size=512, n_epochs=4, learning_rate=2e-3,
    gamma=0.97, seed=0, device="cpu",
)  # fmt: skip
# A bird that taps on half of all frames only ever flies off the top, so begin with one in twelve.
model.policy.action_net.bias.data[1] = -2.4


def ppo(obs):
    return model.predict(obs, deterministic=True)[0]


limit = botcade.make_game("flappy").frames_to_pass(COURSE_PIPES)
for _ in range(20):
    model.learn(100_000, reset_num_timesteps=False)
    pipes = botcade.evaluate("flappy", ppo, episodes=3, max_steps=limit, seed=1).metrics["pipes"]
    print(f"{model.num_timesteps:,} steps: {pipes:.1f} pipes")
    if pipes == COURSE_PIPES:
        break

for result in botcade.evaluate("flappy", [ppo, "evolved"], episodes=10, max_steps=limit, seed=2):
    print(f"{result.bot}: a mean of {result.metrics['pipes']:.1f} pipes, out of {COURSE_PIPES}")
