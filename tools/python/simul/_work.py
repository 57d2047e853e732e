"""What long jobs share: hearing Ctrl-C, and their summary."""

import ctypes
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Event
from typing import Any

from ._c import c, call
from .game import Game

Report = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_double, ctypes.c_uint64)


def interruptibly(options: Any, function: Any, *arguments: Any) -> None:
    """The work has a thread of its own, so that this one is free to hear Ctrl-C and tell it to stop."""
    stopping = Event()
    report = Report(lambda *_: not stopping.is_set())
    options.progress.report = ctypes.cast(report, ctypes.c_void_p)
    with ThreadPoolExecutor(1) as worker:
        try:
            worker.submit(lambda _alive: call(function, *arguments), report).result()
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

    def __add__(self, other: "Summary") -> "Summary":
        """Of two runs that went on side by side."""
        games = self.games + other.games
        rewards = zip(self.mean_rewards, other.mean_rewards, strict=True)
        return Summary(
            games,
            self.steps + other.steps,
            [a + b for a, b in zip(self.wins, other.wins, strict=True)],
            self.draws + other.draws,
            self.truncated + other.truncated,
            [(a * self.games + b * other.games) / max(games, 1) for a, b in rewards],
            {name: self.reasons.get(name, 0) + other.reasons.get(name, 0) for name in self.reasons | other.reasons},
            f"{(int(self.checksum, 16) + int(other.checksum, 16)) % 2**64:016x}",
            max(self.seconds, other.seconds),
        )


def summary_of(game: Game, sums: Any) -> Summary:
    rewards = [total / max(sums.games, 1) for total in sums.total_rewards[: game.players]]
    listed = [reason for reason, count in enumerate(sums.reasons) if count or 0 < reason < len(game.reasons)]
    reasons = {c.sim_reason_name(game._handle, reason).decode(): sums.reasons[reason] for reason in listed}
    counts = sums.games, sums.steps, sums.wins[: game.players], sums.draws, sums.truncated
    return Summary(*counts, rewards, reasons, f"{sums.checksum:016x}", sums.seconds)
