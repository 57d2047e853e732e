"""tools/bench/compare.py, in the sections that need no peer, and with peers that are missing."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from program import FAILED, MISTYPED, PATIENCE_SECONDS, PROGRAM, REPOSITORY


def compare(*words: object) -> subprocess.CompletedProcess[str]:
    command = [
        sys.executable,
        "-B",
        REPOSITORY / "tools/bench/compare.py",
        "--simul",
        PROGRAM,
        "--seconds",
        0.01,
        *words,
    ]
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=PATIENCE_SECONDS)


def test_ratios_follow_from_the_figures() -> None:
    finished = compare("--games", "tic_tac_toe", "--sections", "threads,scaling", "--scaling-megabytes", 0.01, "--json")
    assert finished.returncode == 0, finished.stderr
    [threads], [scaling] = (json.loads(finished.stdout)[section]["rows"] for section in ("threads", "scaling"))
    assert threads["ratio"] == pytest.approx(threads["two"] / threads["one"])
    assert scaling["ratio"] == pytest.approx(scaling["tenfold_nanoseconds"] / scaling["nanoseconds"])
    assert scaling["batch"] == 96


def test_missing_peers_leave_the_other_figures(tmp_path: Path) -> None:
    missing = ["--python", tmp_path / "python", "--yardstick", tmp_path / "playouts.c"]
    finished = compare("--games", "connect_four", "--sections", "playouts", *missing)
    assert finished.returncode == FAILED
    assert "| Game | Simul |\n| --- | ---: |\n| connect_four | " in finished.stdout
    assert "The yardstick is skipped" in finished.stdout
    assert f"Not measured: cannot start {tmp_path / 'python'}" in finished.stdout


def test_an_unknown_game_is_refused() -> None:
    finished = compare("--games", "hex,chequers")
    assert finished.returncode == MISTYPED
    assert "choose from tic_tac_toe" in finished.stderr
