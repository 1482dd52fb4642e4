"""Any game as a PettingZoo parallel environment: an agent for each player."""

from typing import Any

import gymnasium
import numpy as np

from botcade.core.errors import InputError, import_extra
from botcade.envs.single import GameEnv

_pettingzoo: Any = import_extra("pettingzoo", "pettingzoo")
MOST_LIVES = 1000  # for each seat, in one episode


class GameParallelEnv(_pettingzoo.ParallelEnv):
    """A player who takes a dead one's place is a new agent, with a name never used before.

    In a game with legal moves, an observation is a dict with an `action_mask`. In one with turns,
    `info["to_move"]` says whose action counts. An episode is truncated if it runs out of
    `possible_agents`.
    """

    def __init__(self, game: Any, **options: Any) -> None:
        self._env = env = GameEnv(game, **options)
        if env.setup.pixels:
            raise InputError("agents see features; for pictures use render_mode='rgb_array'")
        self.metadata = env.metadata | {"name": f"botcade_{env.game.name}_v0"}
        self.render_mode = env.render_mode
        lives = min(MOST_LIVES, env.setup.limit(env.game) // 2 + 1) if env.game.respawns else 1
        self.possible_agents = [f"player_{number}" for number in range(env.game.players * lives)]
        self.agents: list[str] = []
        self._places: dict[str, int] = {}
        self.game = env.setup.game
        self._observation_space: Any = env.setup.feature_space(())
        if self.game.legal:
            mask = gymnasium.spaces.Box(0, 1, (len(self.game.actions.names),), np.int8)
            parts: Any = {"observation": self._observation_space, "action_mask": mask}
            self._observation_space = gymnasium.spaces.Dict(parts)
        self._action_spaces: dict[str, Any] = {}

    def observation_space(self, agent: str) -> Any:
        return self._observation_space

    def action_space(self, agent: str) -> Any:
        """Each agent has its own, so that each can be seeded."""
        if agent not in self._action_spaces:
            self._action_spaces[agent] = self._env.setup.action_space(())
        return self._action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Any = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        obs, _ = self._env.reset(seed=seed)
        self._named = players = self._env.game.players
        self.agents = self.possible_agents[:players]
        self._places = dict(zip(self.agents, range(players), strict=True))
        return self._observations(obs, self._places), self._infos(self._places)

    def _observations(self, obs: Any, places: dict[str, int]) -> dict[str, Any]:
        obs = obs.reshape(self.game.players, -1)
        if not self.game.legal:
            return {agent: obs[at] for agent, at in places.items()}
        masks = self._env.stepper.episodes.legal[0].astype(np.int8)
        return {it: {"observation": obs[at], "action_mask": masks[at]} for it, at in places.items()}

    def _movers(self) -> dict[str, int]:
        turns = self._env.stepper.episodes.turns
        return {it: at for it, at in self._places.items() if turns is None or at == turns[0]}

    def _infos(self, places: dict[str, int]) -> dict[str, Any]:
        movers = self._movers() if self.game.turn else None
        return {agent: {} if movers is None else {"to_move": agent in movers} for agent in places}

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        env, places = self._env, self._places
        if not self.agents:
            raise gymnasium.error.ResetNeeded("call reset() to begin an episode")
        movers = self._movers()
        if missing := movers.keys() - actions.keys():
            raise InputError(f"there is no action for {min(missing)}")
        space, players = env.game.actions, env.game.players
        given = space.checked([actions[agent] for agent in movers])
        if len(given) != len(movers):
            raise space.refusal(actions[min(movers)])
        rows = np.tile(np.array(space.bounds).mean(axis=1).round(), (players, 1))
        rows[list(movers.values())] = given
        obs, _, over, cut_off, _ = env.step(rows.reshape(env.action_space.shape or ()))

        alive, rewards = (
            array[0].tolist()
            for array in (env.stepper.episodes.alive, env.stepper.episodes.rewards)
        )
        taken = set(places.values())
        born = [place for place in range(players) if alive[place] and place not in taken]
        cut_off = cut_off or self._named + len(born) > len(self.possible_agents)
        if not (over or cut_off):
            places |= zip(
                self.possible_agents[self._named : self._named + len(born)], born, strict=True
            )
            self._named += len(born)
        self._places = (
            {} if over or cut_off else {agent: at for agent, at in places.items() if alive[at]}
        )
        self.agents = list(self._places)
        return (
            self._observations(obs, places),
            {agent: rewards[at] if at in taken else 0.0 for agent, at in places.items()},
            {agent: over or not alive[at] for agent, at in places.items()},
            dict.fromkeys(places, cut_off),
            self._infos(places),
        )

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        self._env.close()


def parallel_env(game: Any, **options: Any) -> GameParallelEnv:
    """Options are those of `botcade.envs.make`."""
    return GameParallelEnv(game, **options)
