"""Runs the shards of a run on a Ray cluster."""

import functools
import operator
import os
from typing import Any

import ray

from . import jobs
from ._c import fitting
from ._work import Summary
from .game import as_game


def run(
    game: Any,
    /,
    games: int,
    *,
    out: Any = None,
    shards: int | None = None,
    cpus: int = 1,
    gpus: float = 0,
    retries: int = 10,
    **settings: Any,
) -> Summary:
    """As `simul.run`, in tasks that each take `cpus` and `gpus`. `out` is a folder that every node shares. A task that
    is lost runs again, and goes on from the files that it finished. By default there are four for each that fits."""
    if not ray.is_initialized():
        ray.init()
    named = jobs.run.__kwdefaults__ or {}
    opened = as_game(game, {name: value for name, value in settings.items() if name not in named})
    given = {"threads": cpus, "device": "cuda" if gpus else "cpu"} | {n: v for n, v in settings.items() if n in named}
    if shards is None:
        resource, share = ("GPU", gpus) if gpus else ("CPU", cpus)
        shards = 4 * max(int(ray.cluster_resources().get(resource, 0) / share), 1)
    task: Any = ray.remote(num_cpus=cpus, num_gpus=gpus, max_retries=retries)(jobs.run)
    folder = None if out is None else os.path.abspath(out)
    parts = [(part, shards) for part in range(fitting("shards", shards, 1, 2**20))]
    summaries = ray.get([task.remote(opened, games, out=folder, shard=part, **given) for part in parts])
    total: Summary = functools.reduce(operator.add, summaries)
    return total
