"""Trains MaskablePPO at connect four against random play: `python maskable_ppo.py [SECONDS]`. Needs sb3-contrib."""

import sys
import time

import numpy as np
from sb3_contrib import MaskablePPO

from simul.sb3 import VecEnv


def share_won(model, games=2000):
    """Counts each slot's first game, so that short games are not favoured."""
    env = VecEnv("connect_four", games, seed=1)
    observation, playing, wins = env.reset(), np.ones(games, bool), 0
    while playing.any():
        actions, _ = model.predict(observation, action_masks=env.action_masks(), deterministic=True)
        observation, rewards, ended, _ = env.step(actions)
        wins += (playing & (rewards > 0)).sum()
        playing &= ~ended
    return wins / games


seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 240
network = {"net_arch": [128, 128]}
model = MaskablePPO(
    "MlpPolicy",
    VecEnv("connect_four", 512),
    1e-3,
    n_steps=16,
    batch_size=1024,
    n_epochs=4,
    policy_kwargs=network,
    seed=0,
    device="cpu",
)
deadline = time.monotonic() + seconds
model.learn(10**9, callback=lambda *_: time.monotonic() < deadline)
print(f"after {model.num_timesteps:,} turns, it wins {share_won(model):.1%} against random play")
