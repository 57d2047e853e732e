"""Gymnasium's interfaces. Importing this registers each shipped game as `simul/NAME-v0`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from ._solo import Opponent, Solo, Turn
from .game import games

Infos = dict[str, Any]
METADATA: dict[str, Any] = {"render_modes": ["ansi"], "render_fps": 4}


class Env(gymnasium.Env[Any, Any]):
    """One game. The legal actions are in `info["action_mask"]`, and `action_masks()` gives them too."""

    metadata = METADATA

    def __init__(
        self, game: Any, opponent: Opponent = "random", render_mode: str | None = None, **settings: Any
    ) -> None:
        self._solo, self.render_mode = Solo(game, 1, opponent, **settings), render_mode
        self.observation_space, self.action_space = self._solo.observation_space, self._solo.action_space
        self._mask = np.zeros(self._solo.env.game.actions, np.int8)

    def _info(self, turn: Turn) -> Infos:
        self._mask = turn.legal[0].view(np.int8)
        return {"action_mask": self._mask, "seat": int(self._solo.seats[0])}

    def reset(self, *, seed: int | None = None, options: Infos | None = None) -> tuple[Any, Infos]:
        super().reset(seed=seed)
        turn = self._solo.reset(seed)
        return turn.observation[0], self._info(turn)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Infos]:
        turn = self._solo.step(np.reshape(action, 1))
        return (
            turn.observation[0],
            float(turn.reward[0]),
            bool(turn.terminated[0]),
            bool(turn.truncated[0]),
            self._info(turn),
        )

    def action_masks(self) -> Any:
        return self._mask.view(bool)

    def render(self) -> Any:
        return str(self._solo.env.board()) if self.render_mode == "ansi" else None


class VectorEnv(gymnasium.vector.VectorEnv[Any, Any, Any]):
    def __init__(
        self,
        game: Any,
        num_envs: int = 1,
        opponent: Opponent = "random",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        if max_episode_steps is not None:
            raise TypeError("max_episode_steps counts one player's turns; use the game's option max_plies")
        self._solo, self._mode = Solo(game, num_envs, opponent, **settings), AutoresetMode(autoreset_mode)
        self.num_envs, self.render_mode = num_envs, render_mode
        self.metadata = METADATA | {"autoreset_mode": self._mode}
        self.single_observation_space, self.single_action_space = self._solo.observation_space, self._solo.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._ended = np.zeros(num_envs, bool)

    def _infos(self, turn: Turn, present: Any = True) -> Infos:
        found = {"action_mask": turn.legal.view(np.int8), "seat": self._solo.seats.copy()}
        return found | {f"_{key}": np.full(self.num_envs, present) for key in found}

    def reset(self, *, seed: int | None = None, options: Infos | None = None) -> tuple[Any, Infos]:
        super().reset(seed=seed)
        turn = self._solo.reset(seed, (options or {}).get("reset_mask"))
        self._ended = turn.terminated | turn.truncated
        return turn.observation, self._infos(turn)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Infos]:
        played = shown = self._solo.step(actions)
        terminated, truncated, final = played.terminated, played.truncated, {}
        ended = terminated | truncated
        if self._mode is AutoresetMode.NEXT_STEP and self._ended.any():
            shown = self._solo.reset(mask=self._ended)
            terminated, truncated = shown.terminated, shown.truncated
        elif self._mode is AutoresetMode.SAME_STEP and ended.any():
            observations = np.full(self.num_envs, None, object)
            for slot in np.flatnonzero(ended):
                observations[slot] = played.observation[slot].copy()
            final = {
                "final_obs": observations,
                "_final_obs": ended,
                "final_info": self._infos(played, ended),
                "_final_info": ended,
            }
            shown = self._solo.reset(mask=ended)
        self._ended = terminated | truncated
        return shown.observation, played.reward, terminated, truncated, self._infos(shown) | final

    def render(self) -> Any:
        return (
            tuple(str(self._solo.env.board(slot)) for slot in range(self.num_envs))
            if self.render_mode == "ansi"
            else None
        )


for name in games():
    gymnasium.register(
        f"simul/{name}-v0", f"{__name__}:Env", vector_entry_point=f"{__name__}:VectorEnv", kwargs={"game": name}
    )
