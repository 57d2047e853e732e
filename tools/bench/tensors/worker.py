"""Times one library, in a process of its own: `worker.py LIBRARY EIGEN THREADS SECONDS`.

For each case named on a line of standard input, it prints a line of JSON.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from cases import CASES, Case
from spellings import LIBRARIES, Simul

from simul._c import c

SAMPLED = 997


def least_time(work: Callable[[], Any], patience: float) -> float:
    times: list[float] = []
    while not times or sum(times) < patience:
        begin = time.perf_counter()
        work()
        times.append(time.perf_counter() - begin)
    return min(times)


def measure(library: Any, case: Case, patience: float) -> dict[str, Any]:
    """The time of the fastest way, and a sample of its result."""
    best: dict[str, Any] = {}
    for work in getattr(library, case.kind, lambda _: [])(case.make(np.random.default_rng(0))):
        result = np.asarray(work()).ravel()
        seconds = least_time(work, patience)
        if seconds < best.get("seconds", np.inf):
            best = {"seconds": seconds, "sample": result[:: result.size // SAMPLED + 1].tolist()}
    if isinstance(library, Simul):
        report, held = library.graph.predict(), c.tn_program_bytes(library.graph.program)
        best |= {"predicted": report.seconds, "predicted_bytes": report.peak_bytes, "held_bytes": held}
    return best


def main() -> None:
    name, path, threads, patience = sys.argv[1:]
    library = LIBRARIES[name](int(threads), Path(path))
    for line in sys.stdin:
        print(json.dumps(measure(library, CASES[line.strip()], float(patience))), flush=True)


if __name__ == "__main__":
    main()
