"""A batch as one learner sees it. Every other seat is played by an opponent, between the learner's turns."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from ._outputs import Step
from .agents import Agent
from .env import Env
from .game import Game

Opponent = str | Agent | Callable[[Step], Any]


def observation_space_of(game: Game) -> spaces.Box:
    if game.observation_dtype == np.float32:
        return spaces.Box(np.finfo(np.float32).min, np.finfo(np.float32).max, game.observation_shape, np.float32)
    return spaces.Box(0, 1 if game.observation_dtype == np.bool_ else 255, game.observation_shape, np.uint8)


def host_env(game: Any, batch: int, **settings: Any) -> Env:
    """An environment with manual reset, whose observations suit observation_space_of()."""
    for name in ("arrays", "dtype", "legal_dtype", "auto_reset", "defer_errors"):
        if name in settings:
            raise TypeError(f"an adapter chooses {name} itself")
    if str(settings.get("device", "cpu")).lower().startswith("cuda"):
        raise ValueError("these interfaces pass NumPy arrays, so they run on the cpu; use simul.make for cuda")
    settings.setdefault("seed", secrets.randbits(63))
    return Env(game, batch, auto_reset=False, **settings)


def as_space_wants(observation: Any) -> Any:
    return observation.view(np.uint8) if observation.dtype == np.bool_ else observation


@dataclass(frozen=True)
class Turn:
    observation: Any
    legal: Any
    reward: Any
    terminated: Any
    truncated: Any


class Solo:
    """The learner's seat moves on by one with each game, and neighbouring slots start in different seats."""

    def __init__(self, game: Any, batch: int, opponent: Opponent, **settings: Any) -> None:
        self.env = host_env(game, batch, **settings)
        self._opponent = Agent(opponent) if isinstance(opponent, str) else opponent
        if isinstance(self._opponent, Agent):
            self._opponent.choose(self.env, np.zeros(batch, bool))  # so that a wrong agent is refused here
        self.observation_space, self.action_space = (
            observation_space_of(self.env.game),
            spaces.Discrete(self.env.game.actions),
        )
        self._slots = np.arange(batch, dtype=np.int32)
        self.seats = (self._slots - 1) % self.env.game.players

    def _answer(self, step: Step, reward: Any) -> Any:
        """Lets the opponent move until it is the learner's turn everywhere, and returns the reward so far."""
        while (waiting := (step.to_play != self.seats) & ~(step.terminated | step.truncated)).any():
            opponent = self._opponent
            actions = opponent.choose(self.env, waiting) if isinstance(opponent, Agent) else opponent(step)
            step = self.env.step(actions, mask=waiting)
            reward = reward + step.rewards[self._slots, self.seats]
        return reward

    def _turn(self, reward: Any) -> Turn:
        seen = self.env.observe(self.seats)
        return Turn(as_space_wants(seen.observation), seen.legal, reward, seen.terminated, seen.truncated)

    def reset(self, seed: int | None = None, mask: Any = None) -> Turn:
        """A game that ends before the learner has moved is passed over, and what is paid before that is not counted."""
        players, nothing = self.env.game.players, np.zeros(len(self.env), np.float32)
        if seed is not None:
            self.seats = (self._slots - 1) % players
        while True:
            step = self.env.reset(seed, mask=mask)
            chosen = np.ones(len(self.env), bool) if mask is None else mask
            self.seats = (self.seats + chosen) % players
            self._answer(step, nothing)
            turn = self._turn(nothing)
            seed, mask = None, chosen & (turn.terminated | turn.truncated)
            if not mask.any():
                return turn

    def step(self, actions: Any) -> Turn:
        """A finished slot ignores its action."""
        step = self.env.step(actions)
        return self._turn(self._answer(step, step.rewards[self._slots, self.seats]))
