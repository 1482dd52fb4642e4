"""The vector environment as Stable-Baselines3 wants it."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from botcade.core.errors import import_extra
from botcade.core.types import Array
from botcade.envs.vector import vector_env

_vec_env: Any = import_extra("stable_baselines3.common.vec_env", "sb3")


def _one_by_one(infos: dict[str, Any], count: int) -> list[dict[str, Any]]:
    columns = {
        name: values.tolist() if values.ndim == 1 else values
        for name, values in infos.items()
        if not name.startswith(("_", "final_"))
    }
    return [{name: values[at] for name, values in columns.items()} for at in range(count)]


class GameVecEnv(_vec_env.VecEnv):
    def __init__(self, game: Any, num_envs: int, **options: Any) -> None:
        self.env = vector_env(game, num_envs, AutoresetMode.SAME_STEP, **options)
        super().__init__(num_envs, self.env.single_observation_space, self.env.single_action_space)

    def reset(self) -> Array:
        obs, infos = self.env.reset(seed=self._seeds)
        self.reset_infos = _one_by_one(infos, self.num_envs)
        self._reset_seeds()
        self._reset_options()
        return obs

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        obs, rewards, terminated, truncated, together = self.env.step(self._actions)
        infos, ended = _one_by_one(together, self.num_envs), terminated | truncated
        if ended.any():
            finals = _one_by_one(together["final_info"], self.num_envs)
            for at in np.flatnonzero(ended).tolist():
                self.reset_infos[at], infos[at] = infos[at], finals[at]
                infos[at]["terminal_observation"] = together["final_obs"][at]
                infos[at]["TimeLimit.truncated"] = not terminated[at]
        return obs, rewards.astype(np.float32), ended, infos

    def action_masks(self) -> Array:
        """[environment, move], for MaskablePPO."""
        env: Any = self.env
        masks = env.call("action_masks") if isinstance(env, SyncVectorEnv) else env.action_masks()
        return np.reshape(masks, (self.num_envs, -1))

    def get_images(self) -> Any:
        return self.env.render() or [None] * self.num_envs

    def close(self) -> None:
        self.env.close()

    # There are no separate environments inside: all of these speak of the one that holds them.
    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        owner = self if attr_name == "action_masks" else self.env
        return [getattr(owner, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.env, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "action_masks":
            return list(self.action_masks()[list(self._get_indices(indices))])
        result = getattr(self.env, method_name)(*args, **kwargs)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def sb3_vec_env(game: Any, num_envs: int, **options: Any) -> GameVecEnv:
    """Options are those of `botcade.envs.make`. Wrap it in `VecMonitor` for episode statistics."""
    return GameVecEnv(game, num_envs, **options)
