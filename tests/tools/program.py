"""Runs the program under test, which SIMUL_PROGRAM names."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("SIMUL_PROGRAM", str(REPOSITORY / "build/bin/simul"))
SANITIZED = os.environ.get("SIMUL_SANITIZED") == "1"
PATIENCE_SECONDS = 120
FAILED, MISTYPED = 1, 2


def launch(*words: object, **environment: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [PROGRAM, *map(str, words)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )


def text(*words: object) -> str:
    finished = launch(*words)
    assert (finished.returncode, finished.stderr) == (0, "")
    return finished.stdout


def report(*words: object) -> Any:
    return json.loads(text(*words, "--json"))


def refusal(status: int, *words: object, **environment: str) -> str:
    """The message, which must be all that was printed. A sanitizer's report also exits with 1, but is longer."""
    finished = launch(*words, **environment)
    assert (finished.returncode, finished.stdout) == (status, "")
    assert finished.stderr.startswith("simul: ")
    assert finished.stderr.count("\n") == 1
    return finished.stderr
