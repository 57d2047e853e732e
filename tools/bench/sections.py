"""The comparisons, each of which gives one table. Within a row, the programs are timed one straight after another."""

import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from time import perf_counter
from typing import Any

from catalogue import Game
from peers import Job
from programs import ProgramError, Simul, ask_peer, ask_yardstick, build_yardstick, install_peers
from tables import Column, Row, Table, millions, milliseconds, ratio, three_figures, times, whole

# A peer's batches, as multiples of Game.peer_batch.
THREAD_BATCHES = (0.25, 1, 4)
GPU_BATCHES = (16, 128, 512)
PYTHON_BATCH = 4096
STARTS = 3
UNSHIPPED_GAME = "go:size=13"


@dataclass
class Comparison:
    simul: Simul
    games: list[Game]
    scaling_games: list[Game]
    scaling_bytes: int
    threads: int
    seconds: float
    yardstick: Path
    given_python: Path | None
    scratch: Path
    failures: list[str] = field(default_factory=list)

    @property
    def on_gpu(self) -> bool:
        return self.simul.device.startswith("cuda")

    @property
    def hardware(self) -> str:
        return self.simul.device if self.on_gpu else f"{self.threads} thread{'s' * (self.threads > 1)}"

    @cached_property
    def python(self) -> Path:
        """Failing to install ends the run, rather than being tried again for every figure."""
        try:
            return self.given_python or install_peers(self.on_gpu)
        except ProgramError as error:
            sys.exit(f"cannot install the peers: {error}\nName a Python that has them with --python.")

    @contextmanager
    def attempt(self, table: Table) -> Iterator[None]:
        """A program's failure leaves its figures out, and the rest are still measured."""
        try:
            yield
        except ProgramError as error:
            self.failures.append(str(error))
            table.notes.append(f"Not measured: {error}")

    def rows(self, table: Table, games: list[Game]) -> Iterator[tuple[Game, Row]]:
        for game in games:
            print(f"{table.title}: {game.name}", file=sys.stderr)
            table.rows.append({"game": game.name})
            yield game, table.rows[-1]

    def time_peer(self, peer: str, name: str, game: Game, least_plies: int = 0) -> Any:
        multiples, parts = (GPU_BATCHES, 1) if self.on_gpu else (THREAD_BATCHES, self.threads)
        batches = tuple(int(game.peer_batch * multiple) * parts for multiple in multiples)
        job = Job(peer, name, self.seconds, self.threads, self.simul.device, batches, least_plies, game.chance)
        return ask_peer(self.python, job)

    def mean_length(self, game: Game, games: int) -> float:
        return float(self.simul.ask("run", game.name, "--games", games)["mean_length"])

    def playout_rate(self, game: Game, threads: int) -> float:
        return float(self.simul.playouts(game.name, threads, self.seconds)["steps_per_second"])


def peer_columns(peer: str, heading: str) -> list[Column]:
    return [Column(peer, heading, millions), Column(f"{peer}_ratio", f"Simul / {heading}", times)]


def add_peer(row: Row, peer: str, result: Any) -> None:
    row[peer] = result["steps_per_second"]
    row[f"{peer}_ratio"] = ratio(row.get("simul"), row[peer])
    row[f"{peer}_batch"] = result.get("batch")


def prepare_yardstick(run: Comparison, table: Table) -> Path | None:
    if not run.yardstick.is_file():
        table.notes.append(f"The yardstick is skipped, because there is no {run.yardstick}; see --yardstick.")
        return None
    with run.attempt(table):
        return build_yardstick(run.yardstick, run.scratch)
    return None


def playouts(run: Comparison) -> Table:
    table = Table(
        f"Playouts on {run.hardware if run.on_gpu else 'one core'}, in million steps a second",
        [
            Column("simul", "Simul", millions),
            *peer_columns("yardstick", "yardstick"),
            *peer_columns("open_spiel", "OpenSpiel"),
        ],
    )
    yardstick = None if run.on_gpu else prepare_yardstick(run, table)
    for game, row in run.rows(table, run.games):
        with run.attempt(table):
            row["simul"] = run.playout_rate(game, threads=1)
        if yardstick and game.in_yardstick:
            with run.attempt(table):
                add_peer(row, "yardstick", ask_yardstick(yardstick, game.name, run.seconds))
        if game.open_spiel and not run.on_gpu:
            with run.attempt(table):
                result = ask_peer(run.python, Job("open_spiel", game.open_spiel, run.seconds))
                if not game.same_actions:
                    result["steps_per_second"] = result["games_per_second"] * run.mean_length(game, 10000)
                    table.notes.append(f"OpenSpiel's {game.name} has other actions, so its games count as Simul's do.")
                add_peer(row, "open_spiel", result)
    if ratios := [row["yardstick_ratio"] for row in table.rows if row.get("yardstick_ratio")]:
        mean = table.totals["yardstick_geometric_mean"] = statistics.geometric_mean(ratios)
        table.notes.append(f"Geometric mean of Simul / yardstick: {times(mean)}.")
    return table


def observed(run: Comparison) -> Table:
    table = Table(
        f"Steps with the observation and mask on {run.hardware}, in million steps a second",
        [
            Column("simul", "Simul", millions),
            Column("simul_batch", "at batch", whole),
            Column("memset_ratio", "Writes / memset", times),
            *peer_columns("pgx", "Pgx"),
            Column("pgx_batch", "at batch", whole),
            *peer_columns("envpool", "EnvPool"),
            Column("envpool_batch", "at batch", whole),
        ],
        notes=["No program is charged for choosing its actions."],
    )
    for game, row in run.rows(table, run.games):
        with run.attempt(table):
            result = run.simul.bench(game.name, run.threads, run.seconds)
            row["simul"], row["simul_batch"] = result["observed_steps_per_second"], result["batch"]
            row["memset_ratio"] = ratio(row["simul"] * result["bytes_per_step"], result["memset_bytes_per_second"])
        if game.pgx:
            with run.attempt(table):
                add_peer(row, "pgx", run.time_peer("pgx", game.pgx, game))
        if game.envpool and not run.on_gpu:
            with run.attempt(table):
                plies = round(run.mean_length(game, 256))
                add_peer(row, "envpool", run.time_peer("envpool", game.envpool, game, plies))
    return table


def python(run: Comparison) -> Table:
    table = Table(
        f"Observed steps from Python at batch {PYTHON_BATCH:,} on {run.hardware}, in million steps a second",
        [
            Column("simul", "Python", millions),
            Column("c_ratio", "Python / C", times),
            Column("pgx_ratio", "Python / Pgx", times),
            Column("single_microseconds", "Microseconds at batch 1", three_figures),
        ],
        notes=["Pgx has the same batch."],
    )
    if run.on_gpu:
        table.notes = ["Skipped, because it applies to the CPU only."]
        return table
    for game, row in run.rows(table, run.games):
        work = game.name, run.threads, run.seconds
        with run.attempt(table):
            row["simul"] = run.simul.package_rate(run.python, *work, PYTHON_BATCH)
            row["c_ratio"] = ratio(row["simul"], run.simul.bench(*work, PYTHON_BATCH)["observed_steps_per_second"])
            row["single_microseconds"] = 1e6 / run.simul.package_rate(run.python, *work, 1)
            if game.pgx:
                job = Job("pgx", game.pgx, run.seconds, run.threads, batches=(PYTHON_BATCH,), chance=game.chance)
                add_peer(row, "pgx", ask_peer(run.python, job))
    return table


def threads(run: Comparison) -> Table:
    table = Table(
        "Playouts on two threads against one, in million steps a second, as the medians of three turns",
        [
            Column("one", "One thread", millions),
            Column("two", "Two threads", millions),
            Column("ratio", "Two / one", times),
        ],
    )
    if run.on_gpu:
        table.notes.append("Skipped, because it applies to the CPU only.")
        return table
    for game, row in run.rows(table, run.games):
        with run.attempt(table):
            turns = [[run.playout_rate(game, threads) for threads in (1, 2)] for _ in range(3)]
            row["one"], row["two"] = map(statistics.median, zip(*turns, strict=True))
            row["ratio"] = ratio(row["two"], row["one"])
    return table


def scaling(run: Comparison) -> Table:
    table = Table(
        f"Observed steps once the outputs exceed {run.scaling_bytes / 1e6:g} MB, on {run.hardware}",
        [
            Column("batch", "Batch", whole),
            Column("nanoseconds", "ns a step", three_figures),
            Column("tenfold_nanoseconds", "ns a step at ten times the batch", three_figures),
            Column("ratio", "Larger / smaller", times),
        ],
    )
    for game, row in run.rows(table, run.scaling_games):
        with run.attempt(table):
            bytes_per_step = run.simul.bench(game.name, run.threads, 0.001, batch=1)["bytes_per_step"]
            row["batch"] = run.scaling_bytes // bytes_per_step + 1
            for key, batch in ("nanoseconds", row["batch"]), ("tenfold_nanoseconds", 10 * row["batch"]):
                row[key] = (
                    1e9 / run.simul.bench(game.name, run.threads, run.seconds, batch)["observed_steps_per_second"]
                )
            row["ratio"] = ratio(row["tenfold_nanoseconds"], row["nanoseconds"])
    return table


def state(run: Comparison) -> Table:
    table = Table(
        "State, in bytes a game",
        [Column("simul", "Simul", whole), Column("pgx", "Pgx", whole), Column("ratio", "Simul / Pgx", times)],
        notes=["Pgx's state includes its observation and mask."],
    )
    for game, row in run.rows(table, run.games):
        with run.attempt(table):
            row["simul"] = run.simul.ask("explain", game.name)["state_bytes"]
            if game.pgx:
                row["pgx"] = ask_peer(run.python, Job("pgx_state", game.pgx))["bytes"]
                row["ratio"] = ratio(row["simul"], row["pgx"])
    return table


def time_first_game(run: Comparison, game: str, cache: str) -> float:
    start = perf_counter()
    run.simul.ask("run", game, "--games", 1, environment={"XDG_CACHE_HOME": cache})
    return perf_counter() - start


def startup(run: Comparison) -> Table:
    table = Table(
        "From starting the program to its first result, in milliseconds",
        [Column("cold_seconds", "Empty cache", milliseconds), Column("warm_seconds", "Second time", milliseconds)],
        notes=[
            f"Each is the median of {STARTS} starts. {UNSHIPPED_GAME} is not built in, so it compiles the first time."
        ],
    )
    for game, row in run.rows(table, [*run.games, Game(UNSHIPPED_GAME, open_spiel="")]):
        with run.attempt(table):
            caches = [tempfile.mkdtemp(dir=run.scratch) for _ in range(STARTS)]
            for key in "cold_seconds", "warm_seconds":
                row[key] = statistics.median(time_first_game(run, game.name, cache) for cache in caches)
    return table


SECTIONS: dict[str, Callable[[Comparison], Table]] = {
    section.__name__: section for section in (playouts, observed, python, threads, scaling, state, startup)
}
