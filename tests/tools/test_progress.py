"""Long work draws a bar on a terminal, and stops at Ctrl-C. Seeing the bar is how a test knows that work has begun."""

import os
import pty
import re
import select
import signal
import subprocess

import pytest
from program import PATIENCE_SECONDS, PROGRAM, launch


def read_until(terminal: int, wanted: bytes) -> bytes:
    seen = b""
    while wanted not in seen:
        assert select.select([terminal], [], [], PATIENCE_SECONDS)[0], seen
        seen += os.read(terminal, 4096)
    return seen


@pytest.mark.parametrize(
    ("line", "awaited"),
    [
        ("run connect_four --games 1e15", b" left"),
        ("perft connect_four 30", b"steps/s"),
        ("bench connect_four --seconds 1000", b"steps/s"),
        ("bench connect_four --seconds 0.001 --batch 1M --threads 1", b" left"),
    ],
)
def test_ctrl_c_erases_the_bar_and_ends_by_the_signal(line: str, awaited: bytes) -> None:
    terminal, far_end = pty.openpty()
    with subprocess.Popen(
        [PROGRAM, *line.split()],
        stdout=subprocess.PIPE,
        stderr=far_end,
        # The tests may themselves be a background job, which ignores the signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert re.match(rb"\r\[[#-]+\] +\d+% +[\d.]+ \w?steps/s", read_until(terminal, awaited))
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=PATIENCE_SECONDS)[0] == b""
            assert process.returncode == -signal.SIGINT
            assert re.search(rb"\r +\rsimul: .*stopped.*\r\n$", read_until(terminal, b"\n"))
        finally:
            process.kill()
            os.close(terminal)
            os.close(far_end)


def test_there_is_no_bar_without_a_terminal() -> None:
    finished = launch("bench", "tic_tac_toe", "--seconds", 0.1, "--batch", 64)
    assert (finished.returncode, finished.stderr) == (0, "")
