"""Any Gymnasium environment as a game, stepped in plain Python behind the same contract."""

import functools
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium import spaces
from pydantic import ConfigDict

from botcade.api.catalogue import GAMES
from botcade.core.bot import Bot, decider, keep_action
from botcade.core.errors import InputError, unknown
from botcade.core.game import Game, Observation, Settings, Training
from botcade.core.match import Match
from botcade.core.spaces import Actions
from botcade.core.types import Array

if TYPE_CHECKING:
    from botcade.show.view import View

MAX_FEATURES = 10_000
MAX_STEPS = 10_000  # for an environment that has no limit of its own


class Keywords(Settings):
    """Passed on to `gymnasium.make`."""

    model_config = ConfigDict(extra="allow")


@functools.cache
def gymnasium_game(name: str) -> type[Game]:
    module, _, env_id = name.rpartition(":")
    if not module:
        try:
            gymnasium.spec(env_id)
        except gymnasium.error.Error as error:
            if "-v" in name or name in {spec.name for spec in gymnasium.registry.values()}:
                raise InputError(f"Gymnasium has no {name}: {error}") from None
            cure = "; or give your own game's .py file, or a Gymnasium id"
            raise InputError(unknown("game", name, GAMES) + cure) from None
    return type("GymnasiumGame", (_GymnasiumGame,), {"name": name})


def _actions(space: Any, name: str) -> Actions:
    if isinstance(space, spaces.Discrete):
        return Actions.choice(*(str(space.start + move) for move in range(space.n)))
    names = [f"action {index}" for index in range(int(np.prod(space.shape or 0)))]
    if isinstance(space, spaces.MultiBinary):
        return Actions.buttons(*names)
    if isinstance(space, spaces.Box) and space.is_bounded():
        bounds = zip(space.low.ravel().tolist(), space.high.ravel().tolist(), strict=True)
        return Actions.continuous(**dict(zip(names, bounds, strict=True)))
    raise InputError(
        f"{name}: its actions are {space}; botcade needs Discrete, MultiBinary or a bounded Box"
    )


class _GymnasiumGame(Game):
    summary = "A Gymnasium environment"
    settings_type = Keywords
    compiled = False
    state_dtype = np.dtype(object)  # each episode's environment
    episodes = 20

    def __init__(self, settings: Keywords, level: None = None) -> None:
        super().__init__(settings)
        self.idle: list[Any] = []
        env = self.make_env()
        self.idle.append(env)
        try:
            seen: Any = spaces.flatten_space(env.observation_space)
            if seen.shape[0] > MAX_FEATURES:
                raise ValueError
        except (NotImplementedError, TypeError, ValueError):
            raise InputError(
                f"{self.name}: its observations are {env.observation_space}; botcade needs a "
                f"vector of at most {MAX_FEATURES:,} numbers"
            ) from None
        bounds = enumerate(zip(seen.low.tolist(), seen.high.tolist(), strict=True))
        features = {f"input {index}": pair for index, pair in bounds}
        self.observations = {"default": Observation(keep_action, features)}
        self.actions = _actions(env.action_space, self.name)
        self.max_steps = env.spec.max_episode_steps or MAX_STEPS
        self._threshold = env.spec.reward_threshold
        self.training = Training(
            generations=50,
            episodes=2,
            exam_episodes=20 if self._threshold is None else 100,
        )

    def make_env(self, **more: Any) -> Any:
        try:
            return gymnasium.make(
                self.name, disable_env_checker=True, **self.settings.model_dump() | more
            )
        except (gymnasium.error.Error, ImportError, TypeError) as error:
            raise InputError(f"cannot make {self.name}: {' '.join(str(error).split())}") from None

    def start(self, bot: Bot, seeds: Any, brains: Any = None, bot_seeds: Any = None) -> Match:
        return _GymnasiumMatch(self, bot, seeds, brains, bot_seeds)

    def succeeded(self, metrics: Mapping[str, Array]) -> Array | None:
        return None if self._threshold is None else metrics["reward"] >= self._threshold

    def view(self) -> "View | None":
        from botcade.show.frames_view import FramesView

        probe = self.idle[0] if self.idle else self.make_env()
        if "rgb_array" not in probe.metadata.get("render_modes", ()):
            return None
        if probe.render_mode is None:
            # From now on every episode may be drawn.
            self.make_env = functools.partial(self.make_env, render_mode="rgb_array")  # type: ignore[method-assign]
            probe = self.make_env()
            self.idle = [probe]
        probe.reset(seed=0)
        try:
            return FramesView(probe.render().shape, probe.metadata.get("render_fps") or 30)
        except Exception as error:  # a missing renderer must not cost a finished run its report
            warnings.warn(f"{self.name} cannot be drawn: {error}", stacklevel=2)
            return None

    def for_play(self) -> tuple[Game, Bot | None]:
        raise InputError(f"{self.name} can be trained on and watched, but not played")

    def __reduce__(self) -> tuple[Any, ...]:
        return _remake, (self.name, self.settings)


def _remake(name: str, settings: Keywords) -> Game:
    return gymnasium_game(name)(settings)


class _GymnasiumMatch(Match):
    """Episodes take an environment when they first need one, and give it back when they end."""

    game: _GymnasiumGame

    def _begin(self, bot_seeds: Array) -> None:
        self.episodes.generators[:, 0, 0] = bot_seeds
        self._seen: list[Any] = [None] * len(self.seeds)
        if len(self.seeds) == 1:
            self._env(0)

    def _env(self, episode: int) -> Any:
        states = self.episodes.states
        if self._seen[episode] is None:
            env = states[episode, 0] = (
                self.game.idle.pop() if self.game.idle else self.game.make_env()
            )
            self._seen[episode] = self._flat(env, env.reset(seed=int(self.seeds[episode]))[0])
        return states[episode, 0]

    @staticmethod
    def _flat(env: Any, seen: Any) -> Any:
        return (
            seen.ravel()
            if isinstance(seen, np.ndarray) and seen.ndim
            else spaces.flatten(env.observation_space, seen)
        )

    def _run_until(self, tick: int) -> None:
        run, params, decide = self.episodes, self.bot.params, decider(self.bot.act)
        seen = np.empty(self.game.observations["default"].size)
        for episode in np.flatnonzero(~run.done).tolist():
            env, action = self._env(episode), run.actions[episode, 0]
            space, brain = env.action_space, int(run.brains[episode, 0])
            memory, generator = run.memory[episode, 0], run.generators[episode, 0]
            steps, total, over = int(run.steps[episode]), 0.0, False
            seen[:] = self._seen[episode]
            while steps < tick and not over:
                decide(params, brain, memory, seen, generator, action)
                if isinstance(space, spaces.Discrete):
                    move: Any = int(action[0]) + int(space.start)
                else:
                    move = action.astype(space.dtype).reshape(space.shape)
                observation, reward, terminated, truncated, _ = env.step(move)
                seen[:] = self._flat(env, observation)
                steps, total, over = steps + 1, total + float(reward), terminated or truncated
            self._seen[episode] = seen.copy()
            run.steps[episode], run.done[episode] = steps, over
            run.returns[episode] += total
            if over and len(self.seeds) > 1:
                self.game.idle.append(env)

    def observe(self, name: str | None = None) -> Array:
        for episode in range(len(self.seeds)):
            self._env(episode)
        return np.array(self._seen, np.float64)[:, None]

    def metrics(self) -> dict[str, Array]:
        return {"length": self.episodes.steps} | super().metrics()
