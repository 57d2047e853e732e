"""The work that is compared. Every library gets the same seeded arrays, in the same layout."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

Data = dict[str, Any]
Random = np.random.Generator


@dataclass(frozen=True)
class Case:
    kind: str  # the name of the method that does it, in each library
    size: str
    make: Callable[[Random], Data]
    aim: float  # the least speed that is wanted, as a multiple of the best peer's, or of a copy's
    against_copy: bool = False

    @property
    def name(self) -> str:
        return f"{self.kind.replace('_', ' ')}, {self.size}"


def floats(random: Random, *shape: int) -> Any:
    return random.standard_normal(shape, np.float32)


ROW_LENGTHS: dict[str, Callable[[Random, int], Any]] = {
    "1 to 4": lambda random, values: random.integers(1, 5, values * 2 // 5),
    "1 to 63": lambda random, values: random.integers(1, 64, values // 32),
    "1,000 to 9,000": lambda random, values: random.integers(1000, 9001, values // 5000),
    "skewed lengths": lambda random, values: random.permutation(
        np.maximum(1, values // 13 // np.arange(1, values // 32))
    ),
}


def rows(lengths: str, values: int, features: tuple[int, ...], random: Random) -> Data:
    counts = ROW_LENGTHS[lengths](random, values)
    offsets = np.concatenate([[0], counts.cumsum()]).astype(np.int32)
    ids = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    return {"x": floats(random, len(ids), *features), "offsets": offsets, "ids": ids, "count": len(counts)}


def segments(values: int, count: int, random: Random) -> Data:
    return {"x": floats(random, values), "ids": random.integers(0, count, values, np.int32), "count": count}


def layer(batch: int, inputs: int, outputs: int, each: int, random: Random) -> Data:
    columns = np.sort([random.choice(inputs, each, replace=False) for _ in range(outputs)]).astype(np.int32)
    weights, dense = floats(random, outputs, each), np.zeros((outputs, inputs), np.float32)
    np.put_along_axis(dense, columns, weights, 1)
    offsets = np.arange(outputs + 1, dtype=np.int32) * each
    sparse = {"weights": weights, "columns": columns, "offsets": offsets}
    return {"x": floats(random, batch, inputs), "w": dense.T.copy(), "bias": floats(random, outputs)} | sparse


def product(batch: int, inputs: int, outputs: int, random: Random) -> Data:
    return {"x": floats(random, batch, inputs), "w": floats(random, inputs, outputs)}


def table(picks: int, shape: tuple[int, ...], random: Random) -> Data:
    return {"x": floats(random, *shape), "ids": random.integers(0, shape[0], picks, np.int32)}


def channels(count: int, width: int, random: Random) -> Data:
    scale = random.uniform(0.01, 0.05, width).astype(np.float32)
    return {
        "x": floats(random, count, width),
        "scale": scale,
        "zero": random.integers(100, 156, width).astype(np.float32),
    }


def list_cases() -> list[Case]:
    cases = [
        Case(kind, f"{millions}M values in rows of {lengths}", partial(rows, lengths, millions << 20, ()), 3)
        for kind, millions in [("ragged_sum", 16), ("ragged_sum", 1), ("ragged_max", 16), ("sorted_segment_sum", 16)]
        for lengths in ROW_LENGTHS
    ]
    cases.append(
        Case("ragged_sum", "512K vectors of 32 in rows of 1 to 63", partial(rows, "1 to 63", 1 << 19, (32,)), 3)
    )
    for values, count in [(16 << 20, 1000), (16 << 20, 500_000), (1 << 20, 30_000)]:
        cases.append(Case("segment_sum", f"{values >> 20}M values into {count:,}", partial(segments, values, count), 3))
    for sizes in [(16384, 512, 256, 16), (4096, 1000, 1000, 100), (4096, 2048, 2048, 20), (300, 784, 500, 40)]:
        cases.append(
            Case("sparse_layer", "{:,} rows, {} to {}, {} inputs each".format(*sizes), partial(layer, *sizes), 2)
        )
    for picks, shape in [
        (8 << 20, (10_000,)),
        (8 << 20, (16 << 20,)),
        (1 << 18, (100_000, 64)),
        (1 << 20, (1 << 20, 3)),
    ]:
        cases.append(
            Case("gather", f"{picks:,} from {' x '.join(f'{n:,}' for n in shape)}", partial(table, picks, shape), 1)
        )
    for three in [(256, 256, 256), (1024, 1024, 1024), (16384, 512, 256), (1000, 3000, 700), (65536, 84, 128)]:
        cases.append(Case("dense", "{:,} x {:,} x {:,}".format(*three), partial(product, *three), 0.8))
    for kind in ["chain", "quantize", "quantize_by_chips"]:
        for two in [(262144, 64), (5_000_000, 3), (10_000, 100)]:
            cases.append(Case(kind, "{:,} x {}".format(*two), partial(channels, *two), 0.8, against_copy=True))
    return cases


CASES = {case.name: case for case in list_cases()}
