"""Whole jobs, which run in the library: random games, perft, and a check of a game's rules."""

import ctypes
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event
from typing import Any

from ._arrays import Place
from ._c import WORD, c, call, fitting
from .game import as_game

Report = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_double, ctypes.c_uint64)


def _interruptibly(function: Any, game: Any, options: Any, result: Any) -> None:
    """The work has a thread of its own, so that this one is free to hear Ctrl-C and tell it to stop."""
    stopping = Event()
    report = Report(lambda *_: not stopping.is_set())
    options.progress.report = ctypes.cast(report, ctypes.c_void_p)
    with ThreadPoolExecutor(1) as worker:
        try:
            worker.submit(
                lambda _alive: call(function, game._handle, ctypes.byref(options), ctypes.byref(result)), report
            ).result()
        finally:
            stopping.set()


@dataclass(frozen=True)
class Summary:
    games: int
    steps: int
    wins: list[int]
    draws: int
    truncated: int
    mean_rewards: list[float]
    reasons: dict[str, int]
    checksum: str
    seconds: float


def run(
    game: Any,
    /,
    games: int,
    *,
    seed: int = 0,
    first_game: int = 0,
    device: str = "cpu",
    threads: int = 0,
    **options: Any,
) -> Summary:
    """Plays games to their ends at random, as `simul run` does."""
    game, place, sums = as_game(game, options), Place(device, threads), c.sim_summary()
    numbers = [
        fitting("games", games, 0, WORD // 2),
        fitting("first_game", first_game, 0, WORD),
        fitting("seed", seed, 0, WORD),
    ]
    _interruptibly(c.sim_run, game, c.sim_run_options(*numbers, 0, place.machine()), sums)
    rewards = [total / max(sums.games, 1) for total in sums.total_rewards[: game.players]]
    reasons = dict(zip(game.reasons[1:], sums.reasons[1:], strict=False))
    counts = sums.games, sums.steps, sums.wins[: game.players], sums.draws, sums.truncated
    return Summary(*counts, rewards, reasons, f"{sums.checksum:016x}", sums.seconds)


def perft(
    game: Any,
    /,
    depth: int,
    *,
    position: Any = None,
    turns: bool = False,
    device: str = "cpu",
    threads: int = 0,
    **options: Any,
) -> int:
    """Counts the sequences of `depth` actions, or of whole turns."""
    game, place, nodes = as_game(game, options), Place(device, threads), ctypes.c_uint64()
    record = None if position is None else game._sound_record(position)
    start = None if record is None else record.ctypes.data
    depth = fitting("depth", depth, 0, c.SIM_MAX_PERFT_DEPTH)
    _interruptibly(c.sim_perft, game, c.sim_perft_options(depth, bool(turns), start, machine=place.machine()), nodes)
    return nodes.value


@dataclass(frozen=True)
class Problem:
    kind: str
    message: str
    game_number: int
    actions: list[int]  # that lead to it


def check(
    game: Any, /, *, seconds: float = 2, seed: int = 0, device: str = "cpu", threads: int = 0, **options: Any
) -> list[Problem]:
    """Tests a game's rules for common mistakes, as `simul check` does."""
    game, place, findings = as_game(game, options), Place(device, threads), c.sim_findings()
    _interruptibly(
        c.sim_check, game, c.sim_check_options(fitting("seed", seed, 0, WORD), seconds, place.machine()), findings
    )
    problems = []
    for found in findings.problems[: findings.problem_count]:
        actions = ctypes.cast(found.actions, ctypes.POINTER(ctypes.c_int32))[: found.action_count]
        problems.append(
            Problem(c.sim_problem_name(found.kind).decode(), found.message.decode(), found.game_number, actions)
        )
    c.sim_findings_free(ctypes.byref(findings))
    return problems
