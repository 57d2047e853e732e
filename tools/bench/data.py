#!/usr/bin/env python3
"""Times recording, loading and importing, each beside its yardstick. Needs the simul package, and python-chess.

python tools/bench/data.py [GAME...]
"""

import io
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from math import inf
from pathlib import Path
from time import perf_counter

import chess.pgn
from package import steps_per_second
from tables import Column, Row, Table, millions, three_figures, times

import simul

GAMES = ["connect_four", "othello", "go:size=9", "go", "chess", "shogi", "backgammon", "2048"]
BATCH, SECONDS, TURNS = 4096, 2, 3


def seconds_of(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start


def disk_speed(folder: Path) -> float:
    block = os.urandom(1 << 25)

    def write() -> None:
        for index in range(8):
            with (folder / f"plain-{index}").open("wb") as file:
                file.write(block)
                os.fsync(file.fileno())

    return 8 * len(block) / seconds_of(write)


def loading_rate(folder: Path) -> float:
    """Over a whole epoch, so that reading the shards counts as much as it should."""
    start = perf_counter()
    return sum(len(minibatch.action) for minibatch in simul.Dataset(folder, batch=BATCH)) / (perf_counter() - start)


def measure(game: str, folder: Path) -> Row:
    """Each job has the best of its turns."""
    next(iter(simul.Dataset(simul.play(game, 1), batch=BATCH)))
    trial = simul.run(game, 20_000)
    games = int(trial.games * SECONDS / trial.seconds)
    simul.run(game, games // 10, out=folder / "epoch")
    plain, recording, loading, stepping = inf, inf, 0.0, 0.0
    for _ in range(TURNS):
        plain = min(plain, simul.run(game, games).seconds)
        recorded = simul.run(game, games, out=folder / "data")
        recording = min(recording, recorded.seconds)
        size = sum(path.stat().st_size for path in (folder / "data").iterdir())
        shutil.rmtree(folder / "data")
        loading = max(loading, loading_rate(folder / "epoch"))
        stepping = max(stepping, steps_per_second(game, BATCH, 0, SECONDS / 2))
    return {
        "game": game,
        "recording": recorded.steps / recording,
        "of_plain": plain / recording,
        "of_disk": size / recording / disk_speed(folder),
        "bytes": size / recorded.steps,
        "loading": loading,
        "of_stepping": loading / stepping,
    }


def compare_import(folder: Path) -> str:
    """On random games, cut to the length of people's. Each has the best of its turns."""
    text = simul.play("chess", 1000, max_plies=80).text("pgn")
    (folder / "games.pgn").write_text(text * 20)
    steps, ours, theirs = simul.Records.parse("chess", folder / "games.pgn").steps, inf, inf
    for _ in range(TURNS):
        games = iter(partial(chess.pgn.read_game, io.StringIO(text)), None)
        theirs = min(theirs, 20 * seconds_of(partial(list, games)))
        ours = min(ours, seconds_of(lambda: simul.Records.parse("chess", folder / "games.pgn")))
    return f"PGN is imported at {millions(steps / ours)} million moves a second, {times(theirs / ours)} python-chess."


def main() -> None:
    columns = [
        Column("recording", "Recording, M steps/s", millions),
        Column("of_plain", "of not recording", times),
        Column("of_disk", "of the disk", times),
        Column("bytes", "Bytes a move", three_figures),
        Column("loading", "Loading, M samples/s", millions),
        Column("of_stepping", "of observed steps", times),
    ]
    table = Table("Data sets", columns)
    for game in sys.argv[1:] or GAMES:
        with tempfile.TemporaryDirectory() as folder:
            table.rows.append(measure(game, Path(folder)))
    with tempfile.TemporaryDirectory() as folder:
        table.notes.append(compare_import(Path(folder)))
    print(table.as_markdown())


if __name__ == "__main__":
    main()
