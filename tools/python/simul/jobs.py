"""Whole jobs, which run in the library: games between agents, perft, and a check of a game's rules."""

import ctypes
from dataclasses import dataclass, fields
from typing import Any

from ._arrays import Place
from ._c import WORD, c, fitting, path_bytes
from ._work import Summary, interruptibly, summary_of
from .agents import Lineup
from .game import as_game
from .records import Records


def _interruptibly(function: Any, game: Any, options: Any, result: Any) -> None:
    interruptibly(options, function, game._handle, ctypes.byref(options), ctypes.byref(result))


def _run_options(games: int, first_game: int, seed: int, batch: int, place: Place) -> Any:
    return c.sim_run_options(
        fitting("games", games, 0, WORD // 2),
        fitting("first_game", first_game, 0, WORD),
        fitting("seed", seed, 0, WORD),
        fitting("batch", batch, 0, c.SIM_MAX_BATCH),
        place.machine(),
    )


def run(
    game: Any,
    /,
    games: int,
    *,
    agents: Any = "random",
    out: Any = None,
    shard: tuple[int, int] = (0, 1),
    shard_games: int = 0,
    seed: int = 0,
    first_game: int = 0,
    batch: int = 0,
    device: str = "cpu",
    threads: int = 0,
    **options: Any,
) -> Summary:
    """Plays games to their ends, as `simul run` does. With `out` it makes a data set, or finishes one."""
    game, place, sums = as_game(game, options), Place(device, threads), c.sim_summary()
    parts = fitting("the number of shards", shard[1], 1, WORD)
    part, games = fitting("the shard", shard[0], 0, parts - 1), fitting("games", games, 0, WORD // 2)
    first, end = games * part // parts, games * (part + 1) // parts
    asked = _run_options(end - first, first_game + first, seed, batch, place)
    lineup = Lineup(game, agents, place)
    if out is None:
        lineup.work(asked, c.sim_lineup_run, ctypes.byref(asked), ctypes.byref(sums))
    else:
        plan = c.sim_dataset_plan(path_bytes(out), games, fitting("shard_games", shard_games, 0, WORD))
        lineup.work(asked, c.sim_lineup_write, *map(ctypes.byref, (plan, asked, sums)))
    return summary_of(game, sums)


def play(
    game: Any,
    /,
    games: int,
    *,
    agents: Any = "random",
    seed: int = 0,
    first_game: int = 0,
    batch: int = 0,
    device: str = "cpu",
    threads: int = 0,
    **options: Any,
) -> Records:
    """The games of `run`, as records in memory."""
    made, place = Records(as_game(game, options)), Place(device, threads)
    asked = _run_options(games, first_game, seed, batch, place)
    Lineup(made.game, agents, place).work(asked, c.sim_lineup_record, ctypes.byref(asked), made._handle)
    return made


@dataclass(frozen=True)
class Standing:
    wins: int
    draws: int
    losses: int
    score: float
    elo: float  # above its opponents, with the ends of a 95% interval
    elo_low: float
    elo_high: float


def match(
    game: Any,
    /,
    *agents: Any,
    games: int,
    seed: int = 0,
    batch: int = 0,
    device: str = "cpu",
    threads: int = 0,
    **options: Any,
) -> list[Standing]:
    """Every two agents play `games` games, each opening from both sides, as in `simul match`."""
    place, result = Place(device, threads), c.sim_match_result()
    asked = _run_options(games, 0, seed, batch, place)
    Lineup(as_game(game, options), agents, place).work(asked, c.sim_match, ctypes.byref(asked), ctypes.byref(result))
    return [
        Standing(*(getattr(row, field.name) for field in fields(Standing))) for row in result.standings[: len(agents)]
    ]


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
