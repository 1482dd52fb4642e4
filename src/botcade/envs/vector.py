"""Many episodes of any game as one Gymnasium vector environment, stepped by a single call."""

from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.vector.utils import batch_space

from botcade.core.errors import InputError, whole_number
from botcade.core.types import Array
from botcade.envs.level_stepping import LevelStepper, are_alike
from botcade.envs.masks import MoveGuard
from botcade.envs.options import Setup
from botcade.envs.single import GameEnv
from botcade.envs.stepping import NEXT_STEP, SAME_STEP, Results, Stepper
from botcade.envs.versus import VersusEnv

if TYPE_CHECKING:
    from botcade.envs.camera import Camera

MAX_ENVS = 1 << 22
_PYTHON_TYPES = {"b": bool, "f": float}
_MODES = {AutoresetMode.NEXT_STEP: NEXT_STEP, AutoresetMode.SAME_STEP: SAME_STEP}


def vector_env(
    game: Any,
    num_envs: int = 1,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    max_episode_steps: int | None = None,
    **options: Any,
) -> VectorEnv:
    """For pixels, a window, an opponent or plain Python, this is a `SyncVectorEnv`."""
    num_envs = whole_number("num_envs", num_envs, 1, MAX_ENVS)
    try:
        mode = AutoresetMode(autoreset_mode)
    except ValueError:
        raise InputError(
            f"autoreset_mode must be one of {[mode.value for mode in AutoresetMode]}"
        ) from None
    options["time_limit"] = None if max_episode_steps == -1 else max_episode_steps
    against, nodes = options.pop("against", None), options.pop("nodes", None)
    setup = Setup(game, **options)
    if against is not None:
        versus = partial(VersusEnv, setup.game, against, nodes, **options)
        return SyncVectorEnv([versus] * num_envs, autoreset_mode=mode)
    setup.warn_of_mean_reward()
    if (
        setup.game.compiled
        and are_alike(setup.game)
        and not setup.pixels
        and setup.render_mode != "human"
        and mode in _MODES
    ):
        return GameVectorEnv(setup, num_envs, mode)
    return SyncVectorEnv([partial(GameEnv, setup.game, **options)] * num_envs, autoreset_mode=mode)


class GameVectorEnv(VectorEnv):
    """Step for step the same as a `SyncVectorEnv` of `GameEnv`s. Make it with `make_vec`."""

    def __init__(self, setup: Setup, num_envs: int, mode: AutoresetMode) -> None:
        self.setup, self.game, self.num_envs = setup, setup.game, num_envs
        self.render_mode = setup.render_mode
        self.metadata = GameEnv.metadata | {"autoreset_mode": mode}
        if self.render_mode:
            self.metadata["render_fps"] = self._camera.view.fps
        self.single_observation_space = setup.feature_space(setup.players)
        self.single_action_space = setup.action_space(setup.players)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        game, made_with = self.game, (self.game, setup.observation, num_envs)
        if game.for_episode(0, 0) is game:
            self._stepper = Stepper(*made_with, setup.limit(game), _MODES[mode])
        else:
            self._stepper = LevelStepper(*made_with, setup.limit, _MODES[mode])
        self._everyone = np.ones(num_envs, bool)
        self._guard, self._seeded = MoveGuard(game, setup.on_illegal), False

    @cached_property
    def _camera(self) -> "Camera":
        from botcade.envs.camera import Camera

        return Camera(self.game)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Environment i gets `seed` + i, or `seed[i]`. `options` may hold a `reset_mask`."""
        count, slots = self.num_envs, self._stepper.slots
        mask = np.array((options or {}).get("reset_mask", np.ones(count, bool)))
        seeds = (
            seed
            if np.ndim(seed)
            else [seed if seed is None else int(seed) + at for at in range(count)]
        )
        if mask.shape != (count,) or mask.dtype != bool or len(seeds) != count:
            raise InputError(f"a reset_mask, or a list of seeds, must have {count} entries")
        if not (self._seeded or mask.all()):
            raise gymnasium.error.ResetNeeded("the first reset must be of every environment")
        given = np.array([one is not None for one in seeds]) & mask
        chosen = [
            whole_number("seed", seeds[at], 0, 2**128) % 2**64 for at in np.flatnonzero(given)
        ]
        if not self._seeded:
            slots["seed"] = self.np_random.integers(2**63, size=count)
        slots["seed"][given], slots["episodes"][given] = np.array(chosen, np.uint64), 0
        waiting = slots["due"] * ~mask  # these go on to their automatic reset at the next step
        slots["due"], self._seeded = mask, True
        out = self._stepper.step(self._stepper.new_results(), False)
        slots["due"] = waiting
        return self._observations(out.obs), self._present_infos(mask)

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if not self._seeded:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        stepper = self._stepper
        try:
            stepper.episodes.actions[...] = np.asarray(actions).reshape(
                stepper.episodes.actions.shape
            )
        except (TypeError, ValueError):
            raise InputError(
                f"actions must be numbers in the shape {self.action_space.shape}"
            ) from None
        if self.game.legal:
            self._guard(stepper.episodes.legal, stepper.episodes.actions, stepper.slots["due"])
        out = stepper.step(stepper.new_results(), True)
        infos = self._present_infos()
        if out.last_obs is not None:
            infos |= self._endings(out)
        return self._observations(out.obs), out.rewards, out.terminated, out.truncated, infos

    def action_masks(self) -> Array:
        return self._stepper.masks()

    def _present_infos(self, mask: Array | None = None) -> dict[str, Any]:
        infos = self._infos(self._stepper.states, mask)
        for name, values in self._stepper.turns_and_masks().items():
            if mask is not None:
                values[~mask] = 0
            infos |= {name: values, f"_{name}": (self._everyone if mask is None else mask).copy()}
        return infos

    def _observations(self, obs: Array) -> Array:
        return obs if self.setup.players else obs[:, 0]

    def _infos(self, states: Array, mask: Array | None = None) -> dict[str, Any]:
        infos = {}
        for name, values in self.game.info(states).items():
            wide = values.astype(_PYTHON_TYPES.get(values.dtype.kind, int))
            infos[name] = wide if mask is None else np.where(mask, wide, wide.dtype.type(0))
            infos[f"_{name}"] = (self._everyone if mask is None else mask).copy()
        return infos

    def _endings(self, out: Results) -> dict[str, Any]:
        ended = out.terminated | out.truncated
        if not ended.any():
            return {}
        last_obs, final = self._observations(out.last_obs), np.empty(self.num_envs, object)
        for at in np.flatnonzero(ended).tolist():
            final[at] = last_obs[at]
        with np.errstate(all="ignore"):  # the states of episodes that go on are blank here
            infos = {"final_obs": final, "final_info": self._infos(out.last_states, ended)}
        return infos | {"_final_obs": ended, "_final_info": ended.copy()}

    def render(self) -> Any:
        if self.render_mode is None or not self._seeded:
            return None
        stepper = self._stepper
        ticks = enumerate(stepper.episodes.steps)
        return tuple(self._camera.picture(*stepper.episode(at), tick) for at, tick in ticks)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_camera"}

    def get_state(self) -> tuple[Any, ...]:
        return (
            self.game.name,
            self.game.settings,
            self.game.level,
            self._stepper.save(),
        )

    def set_state(self, saved: tuple[Any, ...]) -> Array:
        """Go back to what `get_state` gave. Returns the observations."""
        if (
            saved[:3] != (self.game.name, self.game.settings, self.game.level)
            or len(saved[3][0]) != self.num_envs
        ):
            raise InputError("set_state takes what get_state gave, for the same game and number")
        self._stepper.load(saved[3])
        self._seeded = True
        return self.reset(options={"reset_mask": np.zeros(self.num_envs, bool)})[0]
