"""Stable-Baselines3's VecEnv, with the masks that MaskablePPO asks for."""

from typing import Any

import numpy as np
from stable_baselines3.common import vec_env

from ._solo import Opponent, Solo


class VecEnv(vec_env.VecEnv):  # type: ignore[misc, unused-ignore]
    """The slots are one object, so they share their attributes."""

    render_mode = None

    def __init__(self, game: Any, num_envs: int = 1, opponent: Opponent = "random", **settings: Any) -> None:
        self._solo = Solo(game, num_envs, opponent, **settings)
        self._legal = np.zeros((num_envs, self._solo.env.game.actions), bool)
        super().__init__(num_envs, self._solo.observation_space, self._solo.action_space)

    def action_masks(self) -> Any:
        return self._legal

    def reset(self) -> Any:
        turn = self._solo.reset(self._seeds[0])
        self._reset_seeds()
        self._legal = turn.legal
        return turn.observation

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Any, Any, list[dict[str, Any]]]:
        played = self._solo.step(self._actions)
        ended = played.terminated | played.truncated
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": cut} for cut in played.truncated.tolist()]
        for slot in np.flatnonzero(ended):
            infos[slot]["terminal_observation"] = played.observation[slot].copy()
        shown = self._solo.reset(mask=ended) if ended.any() else played
        self._legal = shown.legal
        return shown.observation, played.reward, ended, infos

    def close(self) -> None:
        pass

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *method_args: Any, indices: Any = None, **method_kwargs: Any) -> list[Any]:
        """Calls a method once. It must give a result for each slot."""
        results = getattr(self, method_name)(*method_args, **method_kwargs)
        return [results[slot] for slot in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
