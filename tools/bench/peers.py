"""Times one peer on one game, and prints the result as JSON. compare.py runs this in the peers' own Python.

Each peer is imported only by the process that times it, so that none inherits another's threads or memory. Wherever
there is a choice of what to charge a peer for, it goes in the peer's favour.
"""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import Any

PGX_SCAN_STEPS = 32
OPEN_SPIEL_GAMES_AT_ONCE = 64


@dataclass(frozen=True)
class Job:
    peer: str
    game: str
    seconds: float = 0
    threads: int = 1
    device: str = "cpu"
    batches: tuple[int, ...] = ()
    least_plies: int = 0
    chance: bool = False


Result = dict[str, float]


def best_batch(rates: dict[int, float]) -> Result:
    batch = max(rates, key=rates.__getitem__)
    return {"steps_per_second": rates[batch], "batch": batch}


def time_open_spiel(job: Job) -> Result:
    """evaluate_bots plays a whole game in C++. Making the states and counting their moves is not timed.

    A step is a player's action with the chance that follows it, as in Simul.
    """
    import pyspiel

    game = pyspiel.load_game(job.game)
    bots = [pyspiel.make_uniform_random_bot(player, player) for player in range(game.num_players())]
    games, steps, spent = 0, 0, 0.0
    while spent < job.seconds:
        states = [game.new_initial_state() for _ in range(OPEN_SPIEL_GAMES_AT_ONCE)]
        start = perf_counter()
        for seed, state in enumerate(states, games):
            pyspiel.evaluate_bots(state, bots, seed)
        spent += perf_counter() - start
        games += len(states)
        steps += sum(move.player >= 0 for state in states for move in state.full_history())
    return {"steps_per_second": steps / spent, "games_per_second": games / spent}


def envpool_rate(job: Job, batch: int) -> float:
    """Only step() is timed. EnvPool spends a call on each reset, which is counted as a step."""
    import envpool
    import numpy

    pool = envpool.make(job.game, env_type="gymnasium", num_envs=batch, num_threads=job.threads, seed=0)
    generator = numpy.random.default_rng(0)
    _, info = pool.reset()
    plies, spent = 0, 0.0
    while spent < job.seconds or plies < job.least_plies:
        legal = info["legal_action_mask"]
        actions = (generator.random(legal.shape, dtype=numpy.float32) + legal).argmax(axis=1).astype(numpy.int32)
        start = perf_counter()
        *_, info = pool.step(actions)
        spent += perf_counter() - start
        plies += 1
    pool.close()
    return plies * batch / spent


def time_envpool(job: Job) -> Result:
    return best_batch({batch: envpool_rate(job, batch) for batch in job.batches})


def pgx_rate(job: Job, batch: int, devices: list[Any]) -> float:
    """Each scan runs twice from one state: untimed to sample actions and split keys, and then timed to replay them.

    The scan carries Pgx's whole state, so the observation and the mask are written at every step. Its arrays have fixed
    shapes, so a late position costs what an early one does.
    """
    import jax
    import jax.numpy as jnp
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make(job.game)  # type: ignore[arg-type, unused-ignore]
    step = jax.vmap(auto_reset(env.step, env.init))  # type: ignore[no-untyped-call, unused-ignore]

    def play(state: Any, recorded: Any, sampling: Any, seed: Any, keys: Any, fresh: Any) -> Any:
        def advance(state: Any, given: Any) -> Any:
            action, key, fresh_keys = given
            action = jax.lax.cond(sampling, lambda: act_randomly(key, state.legal_action_mask), lambda: action)
            # A game without chance draws only its first player, so the same keys serve every step.
            return step(state, action, fresh_keys if job.chance else keys), action

        choosing = jax.random.split(jax.random.PRNGKey(seed), PGX_SCAN_STEPS)
        return jax.lax.scan(advance, state, (recorded, choosing, fresh))

    def split_keys(keys: Any, seed: Any) -> Any:
        return jax.random.split(jax.random.fold_in(keys[0], seed), (PGX_SCAN_STEPS, len(keys))) if job.chance else None

    parts = len(devices)
    keys = jax.random.split(jax.random.PRNGKey(0), batch).reshape(parts, batch // parts, -1)
    state, keys, actions = jax.pmap(
        lambda keys: (jax.vmap(env.init)(keys), keys, jnp.zeros((PGX_SCAN_STEPS, len(keys)), jnp.int32)),
        devices=devices,
    )(keys)
    scan = jax.pmap(play, in_axes=(0, 0, None, None, 0, 0), devices=devices)
    split = jax.pmap(split_keys, in_axes=(0, None), devices=devices)
    wait: Callable[[Any], Any] = jax.block_until_ready
    scans, spent = 0, 0.0
    while spent < job.seconds:
        fresh = split(keys, scans)
        _, actions = wait(scan(state, actions, True, scans, keys, fresh))
        start = perf_counter()
        state, _ = wait(scan(state, actions, False, scans, keys, fresh))
        spent += perf_counter() - start
        scans += 1
    return scans * PGX_SCAN_STEPS * batch / spent


def time_pgx(job: Job) -> Result:
    on_gpu = job.device.startswith("cuda")
    os.environ["JAX_PLATFORMS"] = "cuda" if on_gpu else "cpu"
    os.environ["JAX_NUM_CPU_DEVICES"] = str(job.threads)
    import jax

    devices = [jax.devices()[int(job.device.partition(":")[2] or 0)]] if on_gpu else jax.devices()
    # XLA's own threads help only a large batch, so each smaller one is split, with a part for every core.
    largest = max(job.batches)
    return best_batch(
        {batch: pgx_rate(job, batch, devices[:1] if batch == largest else devices) for batch in job.batches}
    )


def measure_pgx_state(job: Job) -> Result:
    os.environ["JAX_PLATFORMS"] = "cpu"
    import jax
    import pgx

    state = jax.eval_shape(pgx.make(job.game).init, jax.random.PRNGKey(0))  # type: ignore[arg-type, unused-ignore]
    return {"bytes": sum(leaf.size * leaf.dtype.itemsize for leaf in jax.tree.leaves(state))}


PEERS: dict[str, Callable[[Job], Result]] = {
    "open_spiel": time_open_spiel,
    "envpool": time_envpool,
    "pgx": time_pgx,
    "pgx_state": measure_pgx_state,
}


def main() -> None:
    job = Job(**json.loads(sys.argv[1]))
    # XLA has no setting for its number of threads, so peers are held to as many cores as Simul has threads.
    if job.device.startswith("cpu") and hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: job.threads])
    print(json.dumps(PEERS[job.peer](job)))


if __name__ == "__main__":
    main()
