#!/usr/bin/env python3
"""Times search beside mctx and OpenSpiel. Needs the simul package, those two, Pgx and PyTorch.

python tools/bench/search.py [uniform] [uct] [network] [solved]

The last reads Pascal Pons's solved connect four positions from the folder that SIMUL_TEST_DATA names.
"""

import ctypes
import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from tables import Column, Table, millions, three_figures, times

import simul
from simul._c import c, call

PGX_NAMES = {"connect_four": "connect_four", "go:size=9": "go_9x9", "chess": "chess"}
SPIEL_NAMES = {"connect_four": "connect_four", "othello": "othello", "go:size=9": "go(board_size=9)"}
SIMULATIONS, OPENING, SECONDS, TURNS = 32, 8, 0.5, 4


def best_rate(work: Callable[[], object], amount: int) -> float:
    work()
    best, end = 0.0, perf_counter() + SECONDS
    while (start := perf_counter()) < end:
        work()
        best = max(best, amount / (perf_counter() - start))
    return best


def opened(game: str, batch: int, threads: int = 0) -> simul.Env:
    env = simul.make(game, batch, threads=threads)
    for _ in range(OPENING):
        env.step(env.sample())
    return env


def our_rate(env: simul.Env, spec: str) -> float:
    agent = simul.Agent(spec)
    return best_rate(lambda: agent.choose(env, explore=True), int(agent.search(env, explore=True).visits.sum()))


def node_bytes(game: str) -> float:
    """Over the first hundred plies of self-play."""
    env, agent, sizes = opened(game, 64), simul.Agent("gumbel"), []
    for _ in range(100):
        env.step(agent.choose(env, explore=True))
        sizes.append(c.sim_tree_size())
        call(c.sim_chooser_measure, agent._seat(env, c.SIM_TO_EXPLORE)[1], ctypes.byref(sizes[-1]))
    return float(sum(size.bytes for size in sizes) / sum(size.nodes for size in sizes))


def mctx_timer(game: str, kind: str, batch: int) -> Callable[[], float]:
    import jax
    import mctx
    import pgx

    env, numpy = pgx.make(PGX_NAMES[game]), jax.numpy
    step, keys = jax.jit(jax.vmap(env.step)), jax.random.split(jax.random.key(0), batch)
    state = jax.jit(jax.vmap(env.init))(keys)

    def logits_of(state: Any) -> Any:
        return numpy.where(state.legal_action_mask, 0, -1e30)

    def recurrent(_: None, key: Any, action: Any, state: Any) -> Any:
        mover, state = state.current_player, step(state, action)
        reward, discount = state.rewards[numpy.arange(batch), mover], numpy.where(state.terminated, 0.0, -1.0)
        return mctx.RecurrentFnOutput(
            reward=reward, discount=discount, prior_logits=logits_of(state), value=0 * reward
        ), state

    @jax.jit
    def search(state: Any) -> Any:
        root = mctx.RootFnOutput(prior_logits=logits_of(state), value=numpy.zeros(batch), embedding=state)
        policy = mctx.gumbel_muzero_policy if kind == "gumbel" else mctx.muzero_policy
        return policy(None, keys[0], root, recurrent, SIMULATIONS, ~state.legal_action_mask).action

    for ply in range(OPENING):
        state = step(state, jax.random.categorical(jax.random.key(ply), logits_of(state)))
    return functools.partial(best_rate, lambda: search(state).block_until_ready(), batch * SIMULATIONS)


def uniform() -> Table:
    columns = [Column("ours", "Simul, M simulations/s", millions), Column("theirs", "mctx", millions)]
    table = Table(
        "A uniform evaluator",
        [*columns, Column("ratio", "Simul / mctx", times), Column("node", "Bytes a node", three_figures)],
    )
    for game in PGX_NAMES:
        for kind in ("gumbel", "puct"):
            timers, ours, theirs = [mctx_timer(game, kind, batch) for batch in (64, 512)], 0.0, 0.0
            for batch, timer in TURNS * list(zip((256, 1024), timers, strict=True)):
                ours = max(ours, our_rate(opened(game, batch), f"{kind}:simulations={SIMULATIONS}"))
                theirs = max(theirs, timer())
            table.rows.append(
                {
                    "game": f"{game}, {kind}",
                    "ours": ours,
                    "theirs": theirs,
                    "ratio": ours / theirs,
                    "node": node_bytes(game),
                }
            )
    return table


def spiel_bot(game: Any, simulations: int) -> Any:
    import pyspiel

    return pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 0), 1.4, simulations, 1000, True, 0, False)


def score_against_spiel(games: int, simulations: int) -> float:
    """In connect four, with half of the games from each seat."""
    import pyspiel

    game, env = pyspiel.load_game("connect_four"), simul.make("connect_four", games, auto_reset=False)
    states, bot, seats = (
        [game.new_initial_state() for _ in range(games)],
        spiel_bot(game, simulations),
        np.arange(games) % 2,
    )
    agent, step = simul.Agent("mcts", simulations=simulations), env.reset()
    while not step.terminated.all():
        actions = agent.choose(env, step.to_play == seats)
        for slot in np.flatnonzero(~step.terminated):
            actions[slot] = actions[slot] if step.to_play[slot] == seats[slot] else bot.step(states[slot])
            states[slot].apply_action(actions[slot])
        step = env.step(actions)
    return float(np.mean([state.returns()[seat] + 1 for state, seat in zip(states, seats, strict=True)]) / 2)


def uct() -> Table:
    import pyspiel

    columns = [Column("ours", "Simul, M simulations/s", millions), Column("theirs", "OpenSpiel", millions)]
    table = Table("UCT with playouts, on one core", [*columns, Column("ratio", "Simul / OpenSpiel", times)])
    for game, name in SPIEL_NAMES.items():
        theirs = pyspiel.load_game(name)
        bot, state = spiel_bot(theirs, 1000), theirs.new_initial_state()
        ours = our_rate(simul.make(game, 256, threads=1), "mcts:simulations=1000")
        rates = ours, best_rate(functools.partial(bot.step, state), 1000)
        table.rows.append({"game": game, "ours": rates[0], "theirs": rates[1], "ratio": rates[0] / rates[1]})
    table.notes.append(
        f"At 1,000 simulations each, Simul scores {score_against_spiel(400, 1000):.1%} in 400 games of connect four."
    )
    return table


def network_share(game: simul.Game) -> float:
    import torch
    from torch import nn

    planes, rows, columns = game.observation_shape
    layers = [nn.Conv2d(planes, 32, 3, padding=1), nn.ReLU(), nn.Conv2d(32, 32, 3, padding=1), nn.ReLU(), nn.Flatten()]
    body, policy, value = (
        nn.Sequential(*layers),
        nn.Linear(32 * rows * columns, game.actions),
        nn.Linear(32 * rows * columns, 1),
    )
    inside = []

    def net(query: simul.Query) -> Any:
        start = perf_counter()
        features = body(query.observation)
        answer = policy(features), value(features).tanh()
        inside.append(perf_counter() - start)
        return answer

    start = perf_counter()
    with torch.no_grad():
        simul.play(game, 1024, agents=simul.Agent("gumbel", net=net, arrays="torch", dtype="float32"))
    return sum(inside) / (perf_counter() - start)


def network() -> Table:
    table = Table(
        "Self-play with two convolutions of 32 channels", [Column("share", "Time inside the network", "{:.1%}".format)]
    )
    table.rows += [
        {"game": game, "share": network_share(simul.Game(game, max_plies=20))} for game in ("connect_four", "go:size=9")
    ]
    return table


def judged(name: str, spec: str) -> tuple[float, float, float]:
    """The shares that are proven, that are proven wrongly, and whose rounded value is the solver's result."""
    lines = [
        line.split() for line in (Path(os.environ["SIMUL_TEST_DATA"]) / "connect_four" / name).read_text().splitlines()
    ]
    agent, env, rows = simul.Agent(spec, reuse=False), simul.make("connect_four", 50, auto_reset=False), []
    for first in range(0, len(lines), len(env)):
        part = lines[first : first + len(env)]
        step = env.reset()
        for ply in range(max(len(moves) for moves, _ in part)):
            actions = np.array([int(moves[ply]) - 1 if ply < len(moves) else -1 for moves, _ in part])
            step = env.step(actions, mask=actions >= 0)
        found = agent.search(env)
        right = np.rint(found.values[np.arange(len(env)), step.to_play]) == np.sign([int(score) for _, score in part])
        rows.append([found.proven.mean(), (found.proven & ~right).mean(), right.mean()])
    proven, wrong, right = np.mean(rows, 0)
    return proven, wrong, right


def solved() -> Table:
    names = {"proven": "Proven", "wrong": "Proven wrongly", "right": "Rounded value is right"}
    table = Table("Solved positions", [Column(key, title, "{:.1%}".format) for key, title in names.items()])
    network = Path(__file__).parents[2] / "assets/connect_four.safetensors"
    for name, spec in [
        ("Test_L3_R1", "mcts:simulations=100000"),
        ("Test_L2_R1", "mcts:simulations=1000"),
        ("Test_L2_R1", f"gumbel:net={network}"),
    ]:
        table.rows.append(
            {"game": f"{name}, {spec.split(':net')[0]}"} | dict(zip(names, judged(name, spec), strict=True))
        )
    return table


if __name__ == "__main__":
    for section in (uniform, uct, network, solved):
        if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(section().as_markdown(), flush=True)
