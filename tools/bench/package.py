"""Times steps through the Python package with its default settings, as `simul bench` times them in C, and prints JSON:

python package.py GAME BATCH THREADS SECONDS
"""

import json
import sys
from time import perf_counter

import simul


def steps_per_second(game: str, batch: int, threads: int, seconds: float) -> float:
    """The same seed gives the same games, so the actions that one pass samples are legal in every later one."""
    env, summary = simul.make(game, batch, threads=threads), simul.run(game, 256)
    recorded = []
    for _ in range(max(2 * summary.steps // summary.games + 1, 1000 // batch)):
        recorded.append(env.sample())
        env.step(recorded[-1])
    passes, spent = 0, 0.0
    while spent < seconds:
        step = env.reset(seed=0)
        start = perf_counter()
        for actions in recorded:
            step = env.step(actions)
        spent += perf_counter() - start
        passes += 1
    return passes * len(recorded) * len(step.legal) / spent


if __name__ == "__main__":
    game, batch, threads, seconds = sys.argv[1:]
    print(json.dumps(steps_per_second(game, int(batch), int(threads), float(seconds))))
