#!/usr/bin/env python3
"""Times Simul beside Pgx, OpenSpiel, EnvPool and a hand-written yardstick, and prints the figures and their ratios.

All are timed in one run, on the same threads and the same work, each at the best of a few batch sizes.
"""

import argparse
import json
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path

from catalogue import GAMES
from programs import FOLDER, ProgramError, Simul
from sections import SECTIONS, Comparison

REPOSITORY = FOLDER.parent.parent


def names_from(known: Collection[str]) -> Callable[[str], list[str]]:
    def read(text: str) -> list[str]:
        names = text.replace(",", " ").split()
        if not names or not set(names) <= set(known):
            raise argparse.ArgumentTypeError(f"cannot be '{text}'; choose from {', '.join(known)}")
        return names

    return read


def positive(kind: type[int] | type[float]) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 < kind(text) < float("inf"):
            raise argparse.ArgumentTypeError(f"cannot be '{text}'; it is a number above 0")
        return kind(text)

    return number


def read_arguments() -> argparse.Namespace:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--games", type=names_from(GAMES), default=list(GAMES), help=f"some of {', '.join(GAMES)}")
    add("--sections", type=names_from(SECTIONS), default=list(SECTIONS), help=f"some of {', '.join(SECTIONS)}")
    add("--seconds", type=positive(float), default=0.5, help="the length of each measurement (default: 0.5)")
    add("--threads", type=positive(int), default=cores, help="for observed steps (default: every core)")
    add("--device", type=str.lower, default="cpu", help="cpu, or cuda or cuda:N to compare with Pgx on a GPU")
    add("--scaling-games", type=names_from(GAMES), default=["connect_four"], help="(default: connect_four)")
    add("--scaling-megabytes", type=positive(float), default=256, help="the smaller batch's outputs (default: 256)")
    add("--simul", type=Path, default=REPOSITORY / "build/bin/simul", help="the program (default: build/bin/simul)")
    add("--python", type=Path, help="a Python that has the peers (default: install them in the user's cache folder)")
    add("--yardstick", type=Path, default=REPOSITORY.parent / "shared/baselines/playouts.c", help="its C source")
    add("--json", action="store_true", help="print one JSON object instead of Markdown")
    arguments = parser.parse_args()
    if not arguments.simul.is_file():
        parser.error(f"there is no {arguments.simul}; build it, or name it with --simul")
    return arguments


def compare(arguments: argparse.Namespace, scratch: Path) -> list[str]:
    """Prints the sections, and returns what could not be measured."""
    run = Comparison(
        simul=Simul(arguments.simul.resolve(), arguments.device),
        games=[GAMES[name] for name in arguments.games],
        scaling_games=[GAMES[name] for name in arguments.scaling_games],
        scaling_bytes=int(arguments.scaling_megabytes * 1e6),
        threads=arguments.threads,
        seconds=arguments.seconds,
        yardstick=arguments.yardstick,
        given_python=arguments.python,
        scratch=scratch,
    )
    device = run.simul.ask("run", run.games[0].name, "--games", 1)["device"]
    if arguments.json:
        sections = {name: SECTIONS[name](run).as_json() for name in arguments.sections}
        print(json.dumps({"device": device, "threads": run.threads, "seconds": run.seconds, **sections}))
    else:
        print(f"# Simul on {device} beside its peers\n")
        for name in arguments.sections:
            print(SECTIONS[name](run).as_markdown(), flush=True)
    return run.failures


def main() -> int:
    arguments = read_arguments()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            failures = compare(arguments, Path(scratch))
    except ProgramError as error:
        failures = [str(error)]
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    for failure in failures:
        print(f"compare.py: {failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
