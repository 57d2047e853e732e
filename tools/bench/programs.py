"""Runs the programs that are compared: Simul, the peers and the yardstick. Each answers with one line of JSON."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from peers import Job

FOLDER = Path(__file__).resolve().parent


class ProgramError(Exception):
    """A program could not be started, or failed."""


def call(command: list[str], environment: dict[str, str] | None = None) -> str:
    try:
        finished = subprocess.run(command, env=os.environ | (environment or {}), capture_output=True, text=True)
    except OSError as error:
        raise ProgramError(f"cannot start {command[0]}: {error.strerror}") from error
    if finished.returncode:
        said = finished.stderr.strip().splitlines() or [f"exit status {finished.returncode}"]
        raise ProgramError(f"`{shlex.join(command)}` failed: {said[-1]}")
    return finished.stdout


def call_for_json(command: list[str], environment: dict[str, str] | None = None) -> Any:
    return json.loads(call(command, environment).splitlines()[-1])


@dataclass(frozen=True)
class Simul:
    program: Path
    device: str

    def ask(self, *words: object, environment: dict[str, str] | None = None) -> Any:
        return call_for_json([str(self.program), *map(str, words), "--device", self.device, "--json"], environment)

    def playouts(self, game: str, threads: int, seconds: float) -> Any:
        """The report of a `simul run` that lasts about `seconds`. Shorter runs find how many games that takes."""
        games = 1000
        while True:
            report = self.ask("run", game, "--games", games, "--threads", threads)
            if report["seconds"] >= 0.8 * seconds:
                return report
            games = int(games * min(100, seconds / max(report["seconds"], 1e-6)))

    def bench(self, game: str, threads: int, seconds: float, batch: int | None = None) -> Any:
        sized = ["--batch", batch] if batch else []
        return self.ask("bench", game, "--threads", threads, "--seconds", seconds, *sized)["results"][0]

    def package_rate(self, python: Path, game: str, threads: int, seconds: float, batch: int) -> float:
        """Through the Python package that was built with the program."""
        command = map(str, [python, FOLDER / "package.py", game, batch, threads, seconds])
        return float(call_for_json(list(command), {"PYTHONPATH": str(self.program.parents[1] / "python")}))


def ask_peer(python: Path, job: Job) -> Any:
    return call_for_json([str(python), str(FOLDER / "peers.py"), json.dumps(asdict(job))])


def install_peers(on_gpu: bool) -> Path:
    """The Python of a virtual environment in the user's cache, made once for each set of requirements."""
    requirements = FOLDER / ("requirements-cuda.txt" if on_gpu else "requirements.txt")
    cache = Path(os.environ.get("XDG_CACHE_HOME", ""))
    if not cache.is_absolute():
        cache = Path.home() / ".cache"
    key = hashlib.sha256(requirements.read_bytes() + sys.version.encode()).hexdigest()[:12]
    folder = cache / "simul-peers" / key
    python, complete = folder / "bin" / "python", folder / "complete"
    if not complete.exists():
        print(f"installing the peers in {folder}", file=sys.stderr)
        call([sys.executable, "-m", "venv", "--clear", str(folder)])
        call([str(python), "-m", "pip", "install", "--quiet", "--requirement", str(requirements)])
        complete.touch()
    return python


def build_yardstick(source: Path, folder: Path) -> Path:
    program = folder / "yardstick"
    compiler = shlex.split(os.environ.get("CC") or "cc")
    call([*compiler, "-O2", "-march=native", "-fopenmp", str(source), "-o", str(program)])
    return program


def ask_yardstick(program: Path, game: str, seconds: float) -> Any:
    return call_for_json([str(program), game, str(seconds)], {"OMP_NUM_THREADS": "1"})
