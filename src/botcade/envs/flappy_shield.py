"""botcade's shield and observations for Flappy environments, flappy-bird-gymnasium's included.

That package is read through its public observations alone. A twin of its game is kept in step
with it here, and each pipe is copied into the twin as it appears.
"""

import functools
from typing import Any, SupportsFloat

import gymnasium
import numpy as np
from gymnasium.utils import RecordConstructorArgs

from botcade.core.errors import InputError
from botcade.core.jit import holding_gil, template
from botcade.core.types import Array, Kernel
from botcade.games.flappy import rules
from botcade.games.flappy.entry import FlappyEntry
from botcade.games.flappy.motion import SUBPIXELS
from botcade.games.flappy.settings import PRESETS, FlappySettings
from botcade.games.flappy.shield import STEPPED_IN, guard_one

Env = gymnasium.Env[Any, Any]
Step = tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]

# What the package's features are divided by: x, top and bottom of three pipes, y, speed, rotation.
SCALES = np.array([288, 512, 512] * 3 + [512, 10, 90], float)
Y = 9


@functools.cache
def _package_game(gap: int) -> FlappyEntry:
    return FlappyEntry(FlappySettings(**PRESETS["gymnasium"] | {"gap": gap}))


@holding_gil
def _follow(game: rules.Rules, state: Array, tap: int, pixels: Array, spare: Array) -> bool:
    """Play a frame (none if `tap` is -1) and copy the pipes. Returns whether the twin agrees."""
    bird, numbers = state[0], game.numbers[0]
    if tap < 0:
        rules.reset(game, state, np.uint64(0))
    else:
        rules.fly(game, bird, tap > 0, spare, spare)
    pipe, x = bird["pipe"], np.int64(bird["x"])
    for slot in range(0, Y, 3):
        if pixels[slot + 1] > 0 and pixels[slot] > numbers["hits_left"] - 0.25:
            place = (pixels[slot + 1] - numbers["least_top"]) / numbers["top_step"]
            if not (abs(pixels[slot] - x) < 1 and -0.01 < place < numbers["top_choices"] - 0.99):
                return False
            rules.pick(game, bird, pipe, round(place))
            pipe, x = pipe + 1, x + rules.spacing_after(game, pipe)
    return x >= numbers["width"] and abs(pixels[Y] * SUBPIXELS - bird["y"]) < 0.5


class _Twin:
    """The state of the package's game, as ours."""

    def __init__(self, env: Env) -> None:
        space = env.observation_space
        if not isinstance(space, gymnasium.spaces.Box) or space.shape != SCALES.shape:
            raise InputError(
                "this wrapper needs botcade's Flappy, or flappy-bird-gymnasium's 12 features: "
                'gymnasium.make("FlappyBird-v0", use_lidar=False)'
            )
        self._scales = SCALES if space.is_bounded() else np.ones_like(SCALES)
        self._spare = np.zeros(1)
        self.game, self.state = _package_game(100), np.zeros(1, rules.STATE)

    def begin(self, features: Array) -> None:
        _, top, bottom = features[:3] * self._scales[:3]
        self.game = _package_game(round(bottom - top))
        self.state[:] = 0
        self.follow(-1, features)

    def follow(self, tap: int, features: Array) -> None:
        if not _follow(self.game.rules, self.state, tap, features * self._scales, self._spare):
            raise InputError(
                "this environment does not move as flappy-bird-gymnasium 0.4.0 does; keep its "
                "screen_size, and wrap it before anything that changes observations or actions"
            )


class _FlappyWrapper(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """Knows the `game` and `state` of either kind of environment."""

    def __init__(self, env: Env, **arguments: Any) -> None:
        RecordConstructorArgs.__init__(self, **arguments)
        super().__init__(env)
        ours = isinstance(getattr(env.unwrapped, "game", None), FlappyEntry)
        self._inner = env if isinstance(env, _FlappyWrapper) else None
        self._twin = None if ours or self._inner else _Twin(env)
        self._source: Any = self._inner._source if self._inner else self._twin or env.unwrapped

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        obs, info = self.env.reset(seed=seed, options=options)
        if self._twin:
            self._twin.begin(obs)
        return obs, info

    def step(self, action: Any) -> Step:
        outcome = self.env.step(action)
        if self._twin and not outcome[2]:
            self._twin.follow(int(action == 1), outcome[0])
        return outcome


class FlappyShield(_FlappyWrapper):
    """Replaces any action that could lose, so that the bird cannot die.

    `info["overruled"]` says whether it did so on a step, and `interventions` counts those steps.
    Rules that cannot be won are refused, at the first reset.
    """

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self.interventions = 0
        self._memory = np.zeros(0)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        outcome = super().reset(seed=seed, options=options)
        game = self._source.game
        if not game.shield.certified:
            raise InputError(
                f"no shield can keep a bird alive under these rules (the gap is "
                f"{game.settings.gap}); `botcade check flappy` gives the smallest winnable gap"
            )
        self._memory = np.zeros(game.shield.memory_size)
        return outcome

    def step(self, action: Any) -> Step:
        game, memory = self._source.game, self._memory
        if not len(memory):
            raise gymnasium.error.ResetNeeded("call reset before step")
        if action not in (0, 1):
            raise InputError(f"an action must be {game.actions}, not {action!r:.60}")
        memory[STEPPED_IN] = 0
        tap = guard_one(game.shield, game.plain_rules, self._source.state, memory, bool(action))
        *outcome, info = super().step(int(tap))
        overruled = bool(memory[STEPPED_IN])
        self.interventions += overruled
        return *outcome, info | {"overruled": overruled}  # type: ignore[return-value]


@template(holding_gil)
def _observer(observe: Kernel) -> Kernel:
    def observe_one(game: rules.Rules, state: Array, obs: Array) -> None:
        observe(game, state, obs, obs)

    return observe_one


class FlappyObservation(_FlappyWrapper):
    """Gives one of botcade's observations, so that a trained bot can play: `bot(observation)`."""

    def __init__(self, env: Env, observation: str = "regions") -> None:
        super().__init__(env, observation=observation)
        sight = self._source.game.observation(observation)
        self._observe, self._size = _observer(sight.observe), sight.size
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (sight.size,), np.float64)

    def _obs(self) -> Array:
        obs = np.empty((1, self._size))
        self._observe(self._source.game.plain_rules, self._source.state, obs)
        return obs[0]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        _, info = super().reset(seed=seed, options=options)
        return self._obs(), info

    def step(self, action: Any) -> Step:
        _, reward, terminated, truncated, info = super().step(action)
        return self._obs(), reward, terminated, truncated, info
