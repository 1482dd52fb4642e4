"""Any game as a Gymnasium environment."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np

from botcade.core.errors import InputError
from botcade.core.types import Array
from botcade.envs.masks import MoveGuard
from botcade.envs.options import RENDER_MODES, Setup
from botcade.envs.stepping import KEEP, Stepper, next_episode
from botcade.envs.versus import VersusEnv
from botcade.games.entry import Entry

if TYPE_CHECKING:
    from botcade.envs.camera import Camera


@dataclass(frozen=True)
class SavedState:
    """A moment of an environment, from `get_state`."""

    game: Entry
    arrays: list[Array]
    running: bool


class GameEnv(gymnasium.Env[Any, Any]):
    """Options are those of `options.Setup`.

    With several players, the observation and the action have a row for each, and the reward is
    their mean; `parallel_env` makes them separate agents.
    """

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 60}  # noqa: RUF012

    def __init__(self, game: Any, **options: Any) -> None:
        self.setup = setup = Setup(game, **options)
        self.render_mode = setup.render_mode
        self.action_space = setup.action_space(setup.players)
        self.observation_space = setup.feature_space(setup.players)
        if setup.pixels or self.render_mode:
            self.metadata = self.metadata | {"render_fps": self._camera.view.fps}
        if setup.pixels:
            width, height = setup.pixel_size or self._camera.view.size
            self.observation_space = gymnasium.spaces.Box(0, 255, (height, width, 3), np.uint8)
        self._seeded = self._running = False
        self._guard = MoveGuard(setup.game, setup.on_illegal)
        self._use(setup.game)

    def _use(self, game: Entry, stepper: Stepper | None = None) -> None:
        """Play on this level from now on."""
        setup, self.game = self.setup, game
        self.stepper = stepper = stepper or Stepper(
            game, setup.observation, 1, setup.limit(game), KEEP
        )
        self.state: Array = stepper.states[0]
        self._out = out = stepper.new_results()
        self._obs = out.obs[0] if setup.players else out.obs[0, 0]
        self._action = stepper.episodes.actions.reshape(self.action_space.shape or ())

    @cached_property
    def _camera(self) -> "Camera":
        from botcade.envs.camera import Camera

        return Camera(self.setup.game)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        slot = self.stepper.slots[0].copy()
        if seed is not None or not self._seeded:
            slot["seed"] = self.np_random.integers(2**63) if seed is None else seed % 2**64
            slot["episodes"] = 0
        slot["due"] = self._seeded = self._running = True
        level = self.setup.game.for_episode(*next_episode(slot))
        if level is not self.game:
            self._use(level)
        self.stepper.slots[0] = slot
        self.stepper.step(self._out, False)
        return self._report()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._running:
            raise gymnasium.error.ResetNeeded("call reset() to begin an episode")
        try:
            if self._action.ndim and np.size(action) != self._action.size:
                raise ValueError
            self._action[...] = action
        except (TypeError, ValueError):
            raise self.game.actions.refusal(action) from None
        if self.game.legal:
            run = self.stepper.episodes
            self._guard(run.legal, run.actions, self.stepper.slots["due"])
        out = self.stepper.step(self._out, True)
        terminated, truncated = out.terminated.item(), out.truncated.item()
        self._running = not (terminated or truncated)
        obs, info = self._report()
        return obs, out.rewards.item(), terminated, truncated, info

    def _report(self) -> tuple[Any, dict[str, Any]]:
        info = self.game.info(self.stepper.states)
        for name in info:
            info[name] = info[name].item()
        if self.game.legal or self.game.turn:
            info |= {name: values[0] for name, values in self.stepper.turns_and_masks().items()}
        if self.render_mode == "human":
            self.render()
        if self.setup.pixels:
            return self._camera.picture(
                self.game, self.state, self.stepper.episodes.steps[0], self.setup.pixel_size
            ), info
        return self._obs.copy(), info

    def action_masks(self) -> Array:
        """Which moves are legal, as MaskablePPO asks."""
        return self.stepper.masks()[0]

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        if not self._seeded:
            raise gymnasium.error.ResetNeeded("call reset() before render()")
        draw = self._camera.show if self.render_mode == "human" else self._camera.picture
        return draw(self.game, self.state, self.stepper.episodes.steps[0])

    def get_state(self) -> SavedState:
        """All that decides what happens next, later episodes included."""
        if not self._seeded:
            raise gymnasium.error.ResetNeeded("call reset() before get_state()")
        return SavedState(self.game, self.stepper.save(), self._running)

    def set_state(self, saved: SavedState) -> Any:
        """Go back to a moment of this environment or one like it. Returns its observation."""
        ours = self.setup.game
        if not isinstance(saved, SavedState) or (saved.game.name, saved.game.settings) != (
            ours.name,
            ours.settings,
        ):
            raise InputError("set_state takes what get_state gave, for the same game and settings")
        if saved.game is not self.game:
            self._use(saved.game)
        self.stepper.load(saved.arrays)
        self._seeded, self._running = True, saved.running
        self.stepper.step(self._out, False)
        return self._report()[0]

    def close(self) -> None:
        if "_camera" in vars(self):
            self._camera.close()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_camera"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._use(self.game, self.stepper)  # Views of its arrays were copied apart from them.


def single_env(game: Any, against: Any = None, **options: Any) -> GameEnv | VersusEnv:
    if against is not None:
        return VersusEnv(game, against, **options)
    env = GameEnv(game, **options)
    env.setup.warn_of_mean_reward()
    return env


single_env.metadata = GameEnv.metadata  # type: ignore[attr-defined]  # which `gymnasium.make` reads
