#!/usr/bin/env python3
"""Times every call on a batch in every game, through C and Python, beside a memset of the bytes that it must move.
Whole jobs are timed through the command line and Python. Needs the simul package of the same build."""

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter

import numpy as np
from programs import Simul, call
from tables import Column, Row, Table, three_figures, times, whole

import simul

# Sizes and options that are not built in, and that nothing was tuned for.
UNUSUAL = ["go:size=13", "hex:size=7", "othello:size=6", "connect_four:layout=hwc", "go:size=9,layout=hwc"]
BATCHES, LARGEST, MEMORY, OPENING = [1, 256, 16384], 1_000_000, 1e9, 9
FORMATS = ["uint8", "float16", "bfloat16", "float32", "bits"]
PERFT = {"connect_four": 10, "othello": 10, "chess": 5, "shogi": 4, "checkers": 10, "breakthrough": 5}


def seconds_of(work: Callable[[], object], patience: float, calls: int = 1) -> float:
    work()
    best, end = np.inf, perf_counter() + patience
    while (start := perf_counter()) < end:
        for _ in range(calls):
            work()
        best = min(best, (perf_counter() - start) / calls)
    return best


def calls_in_python(game: simul.Game, batch: int, wanted: list[str]) -> Iterator[tuple[str, Callable[[], object]]]:
    env, slots = simul.make(game, batch), np.arange(batch, dtype=np.int32)
    for _ in range(OPENING):
        env.step(env.sample())
    for dtype in (dtype for dtype in FORMATS if f"observe {dtype}" in wanted):
        other = simul.make(game, batch, dtype=dtype)
        other.fork(slots, source=env)
        yield f"observe {dtype}", other.observe
    logits, sources = np.zeros((batch, game.actions), np.float32), (slots.astype(np.int64) * 7919 % batch)
    yield "sample", env.sample
    yield "sample logits", lambda: env.sample(logits)
    yield "sample and step", lambda: env.step(env.sample())
    yield "fork", lambda: env.fork(sources)
    yield "get positions", env.positions
    positions = env.positions()
    yield "set positions", lambda: env.set_positions(positions)
    yield "reset", env.reset


def measure(build: Path, spec: str, seconds: float) -> Iterator[Row]:
    game = simul.Game(spec)
    each = 8 * (int(np.prod(game.observation_shape)) + game.actions) + 5 * game.batch_bytes(1024) // 1024
    for batch, label in [*((size, whole(size)) for size in BATCHES), (min(LARGEST, int(MEMORY / each)), "largest")]:
        print(f"{spec} at {batch:,}", file=sys.stderr)
        lines = call([str(build / "bin/simul-features"), spec, str(batch), str(seconds)]).splitlines()
        rows: dict[str, Row] = {
            name: {"game": spec, "feature": name, "size": label, "batch": batch, "c": float(c), "memset": float(floor)}
            for name, c, floor in (line.split("\t") for line in lines)
        }
        for name, work in calls_in_python(game, batch, list(rows)):
            rows[name]["python"] = seconds_of(work, seconds, 1 + 64 // batch)
        yield from rows.values()


def calls_table(rows: list[Row]) -> Table:
    table = Table(
        "Calls on a batch, as geometric means over the games",
        [
            Column("size", "Batch", str),
            Column("each", "C, ns a game", three_figures),
            Column("floor", "C / memset", times),
            Column("worst", "At worst", str),
            Column("python", "Python / C", times),
        ],
        subject="Call",
    )
    for feature, size in dict.fromkeys(
        (row["feature"], row["size"]) for row in sorted(rows, key=lambda r: r["feature"])
    ):
        own = [row for row in rows if (row["feature"], row["size"]) == (feature, size)]
        worst = max(own, key=lambda row: row["c"] / row["memset"])
        summary = {"game": feature, "size": size, "each": geometric_mean(1e9 * row["c"] / row["batch"] for row in own)}
        if size != "1":
            summary["floor"] = geometric_mean(row["c"] / row["memset"] for row in own)
            summary["worst"] = f"{times(worst['c'] / worst['memset'])} in {worst['game']}"
        if "python" in worst:
            summary["python"] = geometric_mean(row["python"] / row["c"] for row in own)
        table.rows.append(summary)
    return table


def jobs_table(program: Simul, specs: list[str], seconds: float) -> Table:
    columns = [
        Column("command", "Command line, M a second", three_figures),
        Column("python", "Python", three_figures),
    ]
    table = Table("Whole jobs, in steps or nodes", columns, subject="Job")
    for spec in (spec for spec in specs if spec in PERFT):
        report = program.playouts(spec, len(os.sched_getaffinity(0)), 10 * seconds)
        run = simul.run(spec, report["games"])
        rates = {"command": report["steps_per_second"] / 1e6, "python": run.steps / run.seconds / 1e6}
        table.rows.append({"game": f"run {spec}"} | rates)
        report, start = program.ask("perft", spec, PERFT[spec]), perf_counter()
        nodes = simul.perft(spec, PERFT[spec])
        rates = {"command": nodes / report["seconds"] / 1e6, "python": nodes / (perf_counter() - start) / 1e6}
        table.rows.append({"game": f"perft {spec} {PERFT[spec]}"} | rates)
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=[*simul.games(), *UNUSUAL], help="(default: all, and some unusual)")
    parser.add_argument("--seconds", type=float, default=0.02, help="the length of each measurement (default: 0.02)")
    parser.add_argument("--rows", type=Path, help="also write every figure to this JSON file")
    arguments = parser.parse_args()
    build = Path(simul.__file__).parents[2]
    rows = [row for spec in arguments.games for row in measure(build, spec, arguments.seconds)]
    if arguments.rows:
        arguments.rows.write_text(json.dumps(rows))
    print(calls_table(rows).as_markdown())
    print(jobs_table(Simul(build / "bin/simul", "cpu"), arguments.games, arguments.seconds).as_markdown())


if __name__ == "__main__":
    main()
