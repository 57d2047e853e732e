"""Plays 4,096 games of connect four at once, with a policy that likes the middle columns."""

import numpy as np

import simul

env = simul.make("connect_four", batch=4096, seed=0)
logits = np.tile(np.float32([0, 1, 2, 3, 2, 1, 0]), (len(env), 1))
step, games, wins = env.reset(), 0, 0
for _ in range(200):
    step = env.step(env.sample(logits))  # a network would read step.observation
    games += step.terminated.sum()
    wins += (step.rewards[:, 0] > 0).sum()

print(f"the first player won {wins:,} of {games:,} games")
print(env.board(0))
