"""Any game as a PettingZoo environment in which the agents act one after another."""

from typing import Any

import gymnasium

from botcade.core.errors import import_extra
from botcade.envs.multi_agent import GameParallelEnv

_pettingzoo: Any = import_extra("pettingzoo", "pettingzoo")
_conversions: Any = import_extra("pettingzoo.utils.conversions", "pettingzoo")


class GameAecEnv(_pettingzoo.AECEnv):
    """For a game that has turns. It is the parallel environment, given one action at a time."""

    def __init__(self, parallel: GameParallelEnv) -> None:
        self._parallel, self.possible_agents = parallel, parallel.possible_agents
        self.metadata = parallel.metadata | {"is_parallelizable": False}
        self.render_mode = parallel.render_mode
        self.agents: list[str] = []

    def observation_space(self, agent: str) -> Any:
        return self._parallel.observation_space(agent)

    def action_space(self, agent: str) -> Any:
        return self._parallel.action_space(agent)

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        self._observations, self.infos = self._parallel.reset(seed, options)
        self.agents = list(self._parallel.agents)
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self._skip_agent_selection = None
        self.agent_selection = self._mover()

    def _mover(self) -> str:
        return next((it for it in self.agents if self.infos[it]["to_move"]), self.agents[0])

    def observe(self, agent: str) -> Any:
        obs = self._observations[agent]
        if not isinstance(obs, dict):
            return obs.copy()
        to_move = self.infos.get(agent, {}).get("to_move", False)
        return {
            "observation": obs["observation"].copy(),
            "action_mask": obs["action_mask"] * to_move,
        }

    def step(self, action: Any) -> None:
        if not self.agents:
            raise gymnasium.error.ResetNeeded("call reset() to begin an episode")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        results = self._parallel.step({agent: action})
        self._observations |= results[0]
        _, self.rewards, self.terminations, self.truncations, self.infos = results
        self.agents = list(self.rewards)
        self._cumulative_rewards = {
            it: self._cumulative_rewards.get(it, 0.0) * (it != agent) + self.rewards[it]
            for it in self.agents
        }
        self.agent_selection = self._mover()
        self._deads_step_first()

    def render(self) -> Any:
        return self._parallel.render()

    def close(self) -> None:
        self._parallel.close()


def aec_env(game: Any, **options: Any) -> Any:
    """Options are those of `botcade.envs.make`. Where all move at once, the last ends the step."""
    parallel = GameParallelEnv(game, **options)
    return GameAecEnv(parallel) if parallel.game.turn else _conversions.parallel_to_aec(parallel)
