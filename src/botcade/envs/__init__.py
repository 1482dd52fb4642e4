"""The games as Gymnasium, PettingZoo and Stable-Baselines3 environments.

Importing this registers `botcade/Flappy-v0` and the rest with Gymnasium.
"""

import importlib
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from botcade.api.catalogue import GAMES

_HOMES = {
    "FlappyObservation": "flappy_shield",
    "FlappyShield": "flappy_shield",
    "GameEnv": "single",
    "GameVectorEnv": "vector",
    "VersusEnv": "versus",
    "aec_env": "by_turns",
    "parallel_env": "multi_agent",
    "sb3_vec_env": "sb3",
}
__all__ = ["make", "make_vec", *_HOMES]


def _spec(name: str, game: Any) -> EnvSpec:
    # The environments cut episodes off and check their own use, faster than wrappers would.
    return EnvSpec(
        f"botcade/{name}-v0",
        entry_point="botcade.envs.single:single_env",
        vector_entry_point="botcade.envs.vector:vector_env",
        order_enforce=False,
        disable_env_checker=True,
        kwargs={"game": game},
    )


for _game in GAMES:
    _registered = _spec(_game.capitalize(), _game)
    gymnasium.registry[_registered.id] = _registered


def make(game: Any, **options: Any) -> gymnasium.Env[Any, Any]:
    """`gymnasium.make` for a game's name or the path of your own game's file."""
    return gymnasium.make(_spec("Game", game), **options)


def make_vec(game: Any, num_envs: int, **options: Any) -> gymnasium.vector.VectorEnv:
    """`gymnasium.make_vec` for a game's name or the path of your own game's file."""
    return gymnasium.make_vec(_spec("Game", game), num_envs, **options)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
