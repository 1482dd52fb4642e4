"""Any Gymnasium environment as a game, stepped in plain Python behind the same contract."""

import functools
import pickle
import random
import uuid
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, Self

import cloudpickle
import gymnasium
import numpy as np
from gymnasium import spaces
from pydantic import ConfigDict

from botcade.core.bot import Bot
from botcade.core.errors import InputError
from botcade.core.game import Observation, Settings
from botcade.core.spaces import Actions
from botcade.core.types import Array
from botcade.games.entry import Entry
from botcade.learn.defaults import Training
from botcade.learn.validation import Validation

if TYPE_CHECKING:
    from botcade.show.view import View

MAX_FEATURES = 10_000
MAX_STEPS = 10_000  # for an environment that has no limit of its own
PROBE_STEPS = 20
_THIS_PROCESS = uuid.uuid4().hex


class Keywords(Settings):
    """Passed on to `gymnasium.make`."""

    model_config = ConfigDict(extra="allow")


def is_registered(name: str) -> bool:
    """Whether a name is an id. One that is nearly an id is an error."""
    try:
        return ":" in name or bool(gymnasium.spec(name))
    except gymnasium.error.Error as error:
        if "-v" in name or name in {spec.name for spec in gymnasium.registry.values()}:
            raise InputError(f"Gymnasium has no {name}: {error}") from None
        return False


@functools.cache
def gymnasium_game(name: str) -> type[Entry]:
    made_by = functools.cached_property(_recipe)
    return type("GymnasiumGame", (_GymnasiumGame,), {"name": name, "made_by": made_by})


def _recipe(game: Any) -> tuple[Any, ...]:
    """The id's registration goes along, as another process may not have it, or have another."""
    spec = gymnasium.registry.get(game.name)
    return _registered, game.name, spec and cloudpickle.dumps(spec), _THIS_PROCESS


def _registered(name: str, spec: bytes | None, process: str) -> type[Entry]:
    if spec and process != _THIS_PROCESS:
        gymnasium.registry[name] = pickle.loads(spec)
    return gymnasium_game(name)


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


def _global_random_state() -> tuple[Any, Any]:
    return random.getstate(), np.random.get_state()


class _Episode:
    """An environment on loan from the idle ones, until nothing holds its episode."""

    def __init__(self, env: Any, idle: list[Any]) -> None:
        self.env, self._idle, self.steps = env, idle, 0
        self.obs: Any = None
        self.truncated = False
        self.random_state: Any = None

    def __del__(self) -> None:
        self._idle.append(self.env)

    def render(self) -> Any:
        return self.env.render()

    @contextmanager
    def own_random_state(self, seed: int = 0) -> Iterator[None]:
        """Episodes that are played side by side must not share the global generators."""
        outer = _global_random_state()
        if self.random_state:
            random.setstate(self.random_state[0])
            np.random.set_state(self.random_state[1])
        else:
            random.seed(seed)
            np.random.seed(seed % 2**32)
        try:
            yield
        finally:
            self.random_state = _global_random_state()
            random.setstate(outer[0])
            np.random.set_state(outer[1])


class _Rules:
    """How to make this game's environments, and how to talk to them."""

    def __init__(self, name: str, keywords: dict[str, Any]) -> None:
        self.name, self.keywords = name, keywords
        self.idle = [env := self.make_env()]
        self.actions, self.observations = env.action_space, env.observation_space
        self.first_move = (
            int(self.actions.start) if isinstance(self.actions, spaces.Discrete) else None
        )
        self.seeds, self.shares_random_state = 2**64, False

    def make_env(self) -> Any:
        try:
            return gymnasium.make(self.name, disable_env_checker=True, **self.keywords)
        except (gymnasium.error.Error, ImportError, TypeError) as error:
            raise InputError(f"cannot make {self.name}: {' '.join(str(error).split())}") from None

    def probe(self) -> None:
        """Find out whether it takes only 32-bit seeds, and whether it uses global generators."""
        env = self.idle[0]
        with _Episode(env, []).own_random_state():
            before = pickle.dumps(_global_random_state())
            try:
                env.reset(seed=self.seeds - 1)
            except (ValueError, OverflowError, TypeError, AssertionError):
                self.seeds = 2**31
                env.reset(seed=1)
            self.actions.seed(0)
            for _ in range(PROBE_STEPS):
                if any(env.step(self.actions.sample())[2:4]):
                    break
            self.shares_random_state = before != pickle.dumps(_global_random_state())


def _reset(rules: _Rules, state: Array, seed: np.uint64) -> None:
    state[0] = episode = _Episode(rules.idle.pop() if rules.idle else rules.make_env(), rules.idle)
    with episode.own_random_state(int(seed)) if rules.shares_random_state else nullcontext():
        episode.obs = episode.env.reset(seed=int(seed) % rules.seeds)[0]


def _observe(rules: _Rules, state: Array, scratch: None, obs: Array) -> None:
    if isinstance(rules.observations, spaces.Box):
        obs[0] = np.ravel(state[0].obs)
    else:
        obs[0] = spaces.flatten(rules.observations, state[0].obs)


def _step(
    rules: _Rules, state: Array, scratch: None, actions: Array, rewards: Array, alive: Array
) -> bool:
    episode, space = state[0], rules.actions
    if rules.first_move is not None:
        move: Any = rules.first_move + int(actions.item())
    else:
        whole = space.dtype.kind != "f"
        move = (np.rint(actions) if whole else actions).astype(space.dtype).reshape(space.shape)
    if rules.shares_random_state:
        with episode.own_random_state():
            episode.obs, reward, terminated, truncated, _ = episode.env.step(move)
    else:
        episode.obs, reward, terminated, truncated, _ = episode.env.step(move)
    rewards[0] = float(reward)
    episode.steps += 1
    episode.truncated = truncated and not terminated
    return terminated or truncated


class _GymnasiumGame(Entry):
    summary = "A Gymnasium environment"
    settings_type = Keywords
    state_dtype = np.dtype(object)
    episodes = 100

    def __init__(self, settings: Keywords, level: None = None) -> None:
        super().__init__(settings)
        self.rules = rules = _Rules(self.name, settings.model_dump())
        try:
            flat: Any = spaces.flatten_space(rules.observations)
            if flat.shape[0] > MAX_FEATURES:
                raise ValueError
        except (NotImplementedError, TypeError, ValueError):
            raise InputError(
                f"{self.name}: its observations are {rules.observations}; botcade needs a "
                f"vector of at most {MAX_FEATURES:,} numbers"
            ) from None
        bounds = enumerate(zip(flat.low.tolist(), flat.high.tolist(), strict=True))
        features = {f"input {index}": pair for index, pair in bounds}
        self.observations = {"default": Observation(_observe, features)}
        self.actions, self.reset, self.step = _actions(rules.actions, self.name), _reset, _step
        rules.probe()
        spec = rules.idle[0].spec
        self.max_steps, target = spec.max_episode_steps or MAX_STEPS, spec.reward_threshold
        validation = Validation(20 if target is None else 100, target, compared_on=100)
        self.training = Training(
            "ppo", 300, episodes=2, most_episodes=16, patience=25, validation=validation
        )

    def metrics(self, states: Array) -> dict[str, Array]:
        return {"length": np.array([episode.steps for episode in states[:, 0]])}

    def truncated(self, states: Array) -> Array:
        return np.array([episode.truncated for episode in states[:, 0]], bool)

    def view(self) -> "View | None":
        from botcade.show.frames_view import FramesView

        rules = self.rules
        probe = rules.idle[0] if rules.idle else rules.make_env()
        if "rgb_array" not in probe.metadata.get("render_modes", ()):
            return None
        if probe.render_mode is None:
            # From now on every episode may be drawn.
            rules.keywords["render_mode"] = "rgb_array"
            rules.idle = [probe := rules.make_env()]
        probe.reset(seed=0)
        try:
            return FramesView(self, probe.render().shape, probe.metadata.get("render_fps") or 30)
        except Exception as error:  # a missing renderer must not cost a finished run its report
            warnings.warn(f"{self.name} cannot be drawn: {error}", stacklevel=2)
            return None

    def for_play(self) -> tuple[Self, Bot | None]:
        raise InputError(f"{self.name} can be trained on and watched, but not played")
