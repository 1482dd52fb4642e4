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

    An episode is truncated if it runs out of `possible_agents`.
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
        self._observation_space = env.setup.feature_space(())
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
        return dict(zip(self.agents, obs.reshape(players, -1), strict=True)), {
            agent: {} for agent in self.agents
        }

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        env, places = self._env, self._places
        if not self.agents:
            raise gymnasium.error.ResetNeeded("call reset() to begin an episode")
        if missing := places.keys() - actions.keys():
            raise InputError(f"there is no action for {min(missing)}")
        space, players = env.game.actions, env.game.players
        given = space.checked([actions[agent] for agent in places])
        if len(given) != len(places):
            raise space.refusal(actions[self.agents[0]])
        rows = np.tile(np.array(space.bounds).mean(axis=1).round(), (players, 1))
        rows[list(places.values())] = given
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
        self.agents, obs = list(self._places), obs.reshape(players, -1)
        return (
            {agent: obs[at] for agent, at in places.items()},
            {agent: rewards[at] if at in taken else 0.0 for agent, at in places.items()},
            {agent: over or not alive[at] for agent, at in places.items()},
            dict.fromkeys(places, cut_off),
            {agent: {} for agent in places},
        )

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        self._env.close()


def parallel_env(game: Any, **options: Any) -> GameParallelEnv:
    """Options are those of `botcade.envs.make`."""
    return GameParallelEnv(game, **options)
