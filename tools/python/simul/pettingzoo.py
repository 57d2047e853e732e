"""PettingZoo's AEC interface, with an agent for each player."""

from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from ._outputs import Step
from ._solo import as_space_wants, host_env, observation_space_of


class Env(AECEnv):  # type: ignore[misc, type-arg, unused-ignore]
    metadata: ClassVar[dict[str, Any]] = {
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
        "name": "simul",
    }  # type: ignore[misc, unused-ignore]

    def __init__(self, game: Any, render_mode: str | None = None, **settings: Any) -> None:
        super().__init__()
        self._env, self.render_mode = host_env(game, 1, **settings), render_mode
        facts = self._env.game
        self.possible_agents = [f"player_{player}" for player in range(facts.players)]
        self.action_spaces = {agent: spaces.Discrete(facts.actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=observation_space_of(facts), action_mask=spaces.Box(0, 1, (facts.actions,), np.int8)
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def _take(self, step: Step) -> None:
        self.terminations = dict.fromkeys(self.agents, bool(step.terminated[0]))
        self.truncations = dict.fromkeys(self.agents, bool(step.truncated[0]))
        self.agent_selection = self.possible_agents[step.to_play[0]]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._take(self._env.reset(seed))

    def observe(self, agent: str) -> dict[str, Any]:
        player = self.possible_agents.index(agent)
        seen = self._env.observe([player])
        mask = seen.legal[0] & (seen.to_play[0] == player)
        return {"observation": as_space_wants(seen.observation[0]), "action_mask": mask.view(np.int8)}

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        step = self._env.step(np.reshape(action, 1))
        self._cumulative_rewards[agent] = 0.0
        self.rewards = dict(zip(self.agents, step.rewards[0].tolist(), strict=True))
        self._accumulate_rewards()
        self._take(step)
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self._env.board())
        return str(self._env.board()) if self.render_mode == "ansi" else None

    def close(self) -> None:
        pass
