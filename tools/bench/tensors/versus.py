"""Times tensor operations beside NumPy, PyTorch, TensorFlow, XLA and Eigen, and prints the figures and their ratios.

Each library takes its turn at a case before the next case begins, and its result must agree with Simul's.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from cases import CASES, Case
from spellings import LIBRARIES

FOLDER = Path(__file__).resolve().parent
PEERS = [name for name in LIBRARIES if name not in ("Simul", "Copy")]
SETTLING_SECONDS = 0.15  # for the last library's threads to stop spinning
# Peers allocate their results, and should not pay for fresh pages each time.
KEEP_PAGES = "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=17179869184:glibc.malloc.hugetlb=1"


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--cases", default="", help="only those whose name holds this text")
    add("--peers", nargs="*", choices=PEERS, default=PEERS)
    add("--seconds", type=float, default=0.3, help="the length of each measurement (default: 0.3)")
    arguments = parser.parse_args()
    if not any(arguments.cases in name for name in CASES):
        parser.error(f"no case has '{arguments.cases}' in its name")
    return arguments


def build_eigen(folder: Path) -> Path:
    flags = "-O3 -march=native -DNDEBUG -fopenmp -shared -fPIC -w"
    headers = subprocess.check_output(["pkg-config", "--cflags", "eigen3"], text=True)
    command = shlex.split(f"{os.environ.get('CXX', 'c++')} {flags} {headers}")
    subprocess.run([*command, str(FOLDER / "eigen.cpp"), "-o", str(folder / "eigen.so")], check=True)
    return folder / "eigen.so"


def ask(name: str, worker: subprocess.Popen[str], case: Case) -> Any:
    assert worker.stdin and worker.stdout
    time.sleep(SETTLING_SECONDS)
    print(case.name, file=worker.stdin, flush=True)
    return json.loads(worker.stdout.readline() or sys.exit(f"{name} failed at {case.name}"))


def row_of(case: Case, found: dict[str, Any], peers: list[str]) -> list[str]:
    ours, floor = found["Simul"], found["Copy"]
    for name in peers:
        if found[name] and not np.allclose(found[name]["sample"], ours["sample"], rtol=0.02, atol=0.06):
            sys.exit(f"{name} disagrees with Simul at {case.name}")
    if ours["predicted_bytes"] != ours["held_bytes"]:
        sys.exit(f"{ours['held_bytes']} bytes were taken, not the {ours['predicted_bytes']} predicted, at {case.name}")
    best = min((found[name]["seconds"] for name in peers if found[name]), default=np.nan)
    met = (floor["seconds"] if case.against_copy else best) / ours["seconds"] >= case.aim
    figures = [ours["seconds"], ours["predicted"], *(found[name].get("seconds") for name in [*peers, "Copy"])]
    times = [f"{1e3 * seconds:.3g}" if seconds else "" for seconds in figures]
    return [case.name, *times, f"{best / ours['seconds']:.2f}x", "yes" if met else "**no**"]


def main() -> None:
    arguments = read_arguments()
    threads = str(len(os.sched_getaffinity(0)))
    environment = os.environ | {"GLIBC_TUNABLES": KEEP_PAGES, "JAX_PLATFORMS": "cpu", "TF_CPP_MIN_LOG_LEVEL": "3"}
    with ExitStack() as stack:
        eigen, workers = build_eigen(Path(stack.enter_context(tempfile.TemporaryDirectory()))), {}
        for name in ["Simul", *arguments.peers, "Copy"]:
            command = [
                sys.executable,
                "-W",
                "ignore",
                FOLDER / "worker.py",
                name,
                eigen,
                threads,
                str(arguments.seconds),
            ]
            worker = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
            )
            workers[name] = stack.enter_context(worker)
        for name, worker in reversed(workers.items()):
            ask(name, worker, next(case for case in CASES.values() if case.kind == "dense"))
        headings = ["Milliseconds", "Simul", "Predicted", *arguments.peers, "Copy", "Best peer / Simul", "Aim met"]
        print(f"| {' | '.join(headings)} |\n|---|{'---:|' * (len(headings) - 1)}")
        for case in (case for name, case in CASES.items() if arguments.cases in name):
            found = {name: ask(name, worker, case) for name, worker in workers.items()}
            print(f"| {' | '.join(row_of(case, found, arguments.peers))} |", flush=True)


if __name__ == "__main__":
    main()
