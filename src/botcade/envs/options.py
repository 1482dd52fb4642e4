"""What every environment takes as options, and the spaces that follow from them."""

import warnings
from typing import Any

import numpy as np
from gymnasium import spaces

from botcade.api.registry import GameSpec, make_game
from botcade.core.errors import InputError, unknown, whole_number
from botcade.core.game import Game
from botcade.envs.masks import ON_ILLEGAL
from botcade.games.entry import Entry
from botcade.games.gymnasium_game import Keywords

PIXELS = "pixels"
RENDER_MODES = ["human", "rgb_array"]
_LARGEST = float(np.finfo(np.float32).max)


class Setup:
    """`observation` names one of the game's sets, or "pixels". The rest is for `make_game`.

    `time_limit` acts as Gymnasium's wrapper does: it can shorten an episode, but not lengthen it.
    """

    def __init__(
        self,
        game: GameSpec | Entry,
        observation: str | None = None,
        render_mode: str | None = None,
        max_steps: int | None = None,
        pixel_size: tuple[int, int] | None = None,
        time_limit: int | None = None,
        on_illegal: str = "replace",
        **game_options: Any,
    ) -> None:
        self.game = game if isinstance(game, Entry) else make_game(game, **game_options)
        if isinstance(self.game.settings, Keywords):
            raise InputError(f"{self.game.name} is an environment already; use gymnasium.make")
        if render_mode not in (None, *RENDER_MODES):
            raise InputError(unknown("render mode", str(render_mode), RENDER_MODES))
        if on_illegal not in ON_ILLEGAL:
            raise InputError(unknown("on_illegal", str(on_illegal), ON_ILLEGAL))
        self.on_illegal = on_illegal
        names = list(self.game.observations)
        if observation not in (None, PIXELS, *names):
            raise InputError(unknown("observation", str(observation), [*names, PIXELS]))
        self.pixels, self.render_mode = observation == PIXELS, render_mode
        self.observation = names[0] if observation is None or self.pixels else observation
        self.max_steps = max_steps and whole_number("max_steps", max_steps, 1, 2**62)
        self._time_limit = whole_number("max_episode_steps", time_limit or 2**62, 1, 2**62)
        self.pixel_size = pixel_size and tuple(
            whole_number("pixel_size", side, 1, 4096) for side in pixel_size
        )

    def warn_of_mean_reward(self) -> None:
        """For an environment that has one reward for all its players."""
        if self.game.competitive:
            warnings.warn(
                f"the players of {self.game.name} compete, but this environment's reward is their "
                "mean; give against=BOT to play one seat, or use aec_env or parallel_env",
                stacklevel=3,
            )

    def limit(self, level: Game) -> int:
        return min(self.max_steps or level.max_steps, self._time_limit)

    def feature_space(self, players: tuple[int, ...]) -> spaces.Box:
        """`players` is () for one player's space, or (count,) for all of them at once."""
        bounds = np.array(list(self.game.observation(self.observation).features.values()), float)
        low, high = (
            np.broadcast_to(side, (*players, len(side))).astype(np.float32)
            for side in bounds.clip(-_LARGEST, _LARGEST).T
        )
        return spaces.Box(low, high)

    def action_space(self, players: tuple[int, ...]) -> spaces.Space[Any]:
        actions = self.game.actions
        if actions.kind == "choice":
            moves = len(actions.names)
            return (
                spaces.MultiDiscrete(np.full(players, moves)) if players else spaces.Discrete(moves)
            )
        if actions.kind == "buttons":
            return spaces.MultiBinary((*players, actions.width) if players else actions.width)
        low, high = (
            np.tile(side, (*players, 1)) for side in np.array(actions.bounds, np.float32).T
        )
        return spaces.Box(low, high)

    @property
    def players(self) -> tuple[int, ...]:
        return (self.game.players,) if self.game.players > 1 else ()
