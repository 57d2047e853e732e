"""Each kind of work, in every way that each library offers. A method yields functions that do the work once."""

import ctypes
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from binding import Graph
from cases import Data

from simul._arrays import Place

Ways = Iterator[Callable[[], Any]]


class Simul:
    def __init__(self, threads: int, path: Path) -> None:
        self.place = Place("cpu", threads)

    def __getattr__(self, kind: str) -> Callable[[Data], Ways]:
        def ways(d: Data) -> Ways:
            g = self.graph = Graph(self.place)
            out = g.write(getattr(self, f"build_{kind}")(g, g.read(d["x"]), d))

            def run() -> Any:
                g.run()
                return out

            yield run

        return ways

    def build_ragged_sum(self, g: Graph, x: Any, d: Data) -> Any:
        return g.ragged_reduce("add", g.ragged_from_offsets(x, g.read(d["offsets"])))

    def build_ragged_max(self, g: Graph, x: Any, d: Data) -> Any:
        return g.ragged_reduce("max", g.ragged_from_offsets(x, g.read(d["offsets"])))

    def build_sorted_segment_sum(self, g: Graph, x: Any, d: Data) -> Any:
        return g.ragged_reduce("add", g.ragged_from_ids(x, g.read(d["ids"]), d["count"]))

    def build_segment_sum(self, g: Graph, x: Any, d: Data) -> Any:
        return g.segment_reduce("add", x, g.read(d["ids"]), d["count"])

    def build_sparse_layer(self, g: Graph, x: Any, d: Data) -> Any:
        weights = g.ragged_from_offsets(g.read(d["weights"].ravel()), g.read(d["offsets"]))
        return g.max(g.add(g.sparse_matmul(x, weights, g.read(d["columns"].ravel()), 0), g.read(d["bias"])), 0)

    def build_gather(self, g: Graph, x: Any, d: Data) -> Any:
        return g.gather(x, g.read(d["ids"]), 0)

    def build_dense(self, g: Graph, x: Any, d: Data) -> Any:
        return g.matmul(x, g.read(d["w"]))

    def build_chain(self, g: Graph, x: Any, d: Data) -> Any:
        return g.add(g.mul(g.max(g.add(g.mul(x, 1.5), 0.25), 0), x), g.read(d["scale"]))

    def round_trip(self, g: Graph, x: Any, scale: Any, zero: Any) -> Any:
        level = g.cast(g.min(g.max(g.add(g.round(g.div(x, scale)), zero), 0), 255), np.dtype(np.uint8))
        return g.mul(g.sub(g.cast(level, np.dtype(np.float32)), zero), scale)

    def build_quantize(self, g: Graph, x: Any, d: Data) -> Any:
        return self.round_trip(g, x, g.read(d["scale"]), g.read(d["zero"]))

    def build_quantize_by_chips(self, g: Graph, x: Any, d: Data) -> Any:
        scale, zero, out = g.read(d["scale"]), g.read(d["zero"]), g.zeros_like(x)
        for c in range(len(d["scale"])):
            chip = self.round_trip(g, g.chip(x, 1, c), g.chip(scale, 0, c), g.chip(zero, 0, c))
            out = g.assign(out, g.chip(out, 1, c), chip)
        return out


class Elementwise:
    """What reads alike in every library, given its module of array functions."""

    xp: Any

    def prepare(self, function: Callable[..., Any], *arrays: Any) -> Callable[[], Any]:
        return lambda: function(*arrays)

    def chain(self, d: Data) -> Ways:
        yield self.prepare(lambda x, scale: self.xp.clip(x * 1.5 + 0.25, 0, np.inf) * x + scale, d["x"], d["scale"])

    def quantize(self, d: Data) -> Ways:
        def round_trip(x: Any, scale: Any, zero: Any) -> Any:
            return (self.xp.clip(self.xp.round(x / scale) + zero, 0, 255) - zero) * scale

        yield self.prepare(round_trip, d["x"], d["scale"], d["zero"])

    quantize_by_chips = quantize

    def dense(self, d: Data) -> Ways:
        yield self.prepare(lambda x, w: x @ w, d["x"], d["w"])

    def activated(self, sums: Any, bias: Any) -> Any:
        return self.xp.clip(sums + bias, 0, np.inf)

    def sparse_layer(self, d: Data) -> Ways:
        yield self.prepare(lambda x, w, bias: self.activated(x @ w, bias), d["x"], d["w"], d["bias"])


class NumPy(Elementwise):
    xp = np

    def __init__(self, threads: int, path: Path) -> None:
        pass

    def ragged_sum(self, d: Data) -> Ways:
        yield lambda: np.add.reduceat(d["x"], d["offsets"][:-1])

    def ragged_max(self, d: Data) -> Ways:
        yield lambda: np.maximum.reduceat(d["x"], d["offsets"][:-1])

    def sorted_segment_sum(self, d: Data) -> Ways:
        ids = d["ids"]
        yield lambda: np.add.reduceat(d["x"], np.flatnonzero(np.concatenate([[True], ids[1:] != ids[:-1]])))
        yield lambda: np.add.reduceat(d["x"], np.searchsorted(ids, np.arange(d["count"], dtype=ids.dtype)))

    def segment_sum(self, d: Data) -> Ways:
        def add_at() -> Any:
            np.add.at(sums := np.zeros(d["count"], np.float32), d["ids"], d["x"])
            return sums

        yield add_at
        yield lambda: np.bincount(d["ids"], d["x"], d["count"])

    def gather(self, d: Data) -> Ways:
        yield lambda: d["x"].take(d["ids"], 0)


class PyTorch(Elementwise):
    def __init__(self, threads: int, path: Path) -> None:
        import torch

        torch.set_num_threads(threads)
        self.xp = torch

    def prepare(self, function: Callable[..., Any], *arrays: Any) -> Callable[[], Any]:
        return super().prepare(function, *map(self.xp.from_numpy, arrays))

    def activated(self, sums: Any, bias: Any) -> Any:
        return sums.add_(bias).relu_()

    def ragged(self, how: str, d: Data) -> Ways:
        yield self.prepare(lambda x, o: self.xp.segment_reduce(x, how, offsets=o, unsafe=True), d["x"], d["offsets"])

    def ragged_sum(self, d: Data) -> Ways:
        return self.ragged("sum", d)

    def ragged_max(self, d: Data) -> Ways:
        return self.ragged("max", d)

    def segment_sum(self, d: Data) -> Ways:
        ids = d["ids"].astype(np.int64)
        yield self.prepare(lambda x, i: self.xp.zeros(d["count"]).scatter_add_(0, i, x), d["x"], ids)
        yield self.prepare(lambda x, i: self.xp.zeros(d["count"]).index_add_(0, i, x), d["x"], d["ids"])

    sorted_segment_sum = segment_sum

    def sparse_layer(self, d: Data) -> Ways:
        yield from super().sparse_layer(d)
        sparse = self.xp.from_numpy(d["w"]).T.contiguous().to_sparse_csr()
        yield self.prepare(lambda x, bias: self.activated((sparse @ x.T).T, bias), d["x"], d["bias"])

    def gather(self, d: Data) -> Ways:
        yield self.prepare(lambda x, i: x.index_select(0, i), d["x"], d["ids"])
        yield self.prepare(lambda x, i: x[i], d["x"], d["ids"].astype(np.int64))


class Segmented(Elementwise):
    """A library whose rows are given by ids, which it gets for nothing."""

    def by_ids(self, how: str, ordered: bool, d: Data) -> Ways:
        raise NotImplementedError

    def ragged_sum(self, d: Data) -> Ways:
        return self.by_ids("sum", True, d)

    def ragged_max(self, d: Data) -> Ways:
        return self.by_ids("max", True, d)

    def segment_sum(self, d: Data) -> Ways:
        return self.by_ids("sum", False, d)

    sorted_segment_sum = ragged_sum


class TensorFlow(Segmented):
    def __init__(self, threads: int, path: Path) -> None:
        import tensorflow

        tensorflow.config.threading.set_intra_op_parallelism_threads(threads)
        tensorflow.get_logger().setLevel("ERROR")
        self.tf, self.xp = tensorflow, tensorflow.experimental.numpy

    def prepare(self, function: Callable[..., Any], *arrays: Any) -> Callable[[], Any]:
        return super().prepare(self.tf.function(function, autograph=False), *map(self.tf.constant, arrays))

    def activated(self, sums: Any, bias: Any) -> Any:
        return self.tf.nn.relu(self.tf.nn.bias_add(sums, bias))

    def by_ids(self, how: str, ordered: bool, d: Data) -> Ways:
        yield self.prepare(
            lambda x, i: getattr(self.tf.math, f"unsorted_segment_{how}")(x, i, d["count"]), d["x"], d["ids"]
        )
        if ordered:
            yield self.prepare(getattr(self.tf.math, f"segment_{how}"), d["x"], d["ids"])

    def sparse_layer(self, d: Data) -> Ways:
        yield from super().sparse_layer(d)
        sparse, multiply = self.tf.sparse.from_dense(d["w"]), self.tf.sparse.sparse_dense_matmul
        yield self.prepare(lambda x, bias: self.activated(multiply(x, sparse), bias), d["x"], d["bias"])

    def gather(self, d: Data) -> Ways:
        yield self.prepare(lambda x, i: self.tf.gather(x, i), d["x"], d["ids"])


class XLA(Segmented):
    def __init__(self, threads: int, path: Path) -> None:
        import jax

        self.jax, self.xp = jax, jax.numpy

    def prepare(self, function: Callable[..., Any], *arrays: Any) -> Callable[[], Any]:
        compiled = self.jax.jit(function)
        return super().prepare(lambda *given: compiled(*given).block_until_ready(), *map(self.xp.array, arrays))

    def by_ids(self, how: str, ordered: bool, d: Data) -> Ways:
        yield self.prepare(
            lambda x, i: getattr(self.jax.ops, f"segment_{how}")(x, i, d["count"], ordered), d["x"], d["ids"]
        )

    def gather(self, d: Data) -> Ways:
        yield self.prepare(lambda x, i: x.at[i].get(mode="promise_in_bounds"), d["x"], d["ids"])


class Eigen:
    """Calls eigen.cpp. It has no ragged or segment operations, but a sparse matrix of ones sums rows."""

    def __init__(self, threads: int, path: Path) -> None:
        self.c = ctypes.CDLL(str(path))

    def call(self, name: str, shape: tuple[int, ...], *given: Any) -> Ways:
        out = np.empty(shape, np.float32)
        arguments = [ctypes.c_long(a) if isinstance(a, int) else ctypes.c_void_p(a.ctypes.data) for a in [out, *given]]

        def run() -> Any:
            getattr(self.c, name)(*arguments)
            return out

        yield run

    def ragged_sum(self, d: Data) -> Ways:
        x, shape = d["x"], (d["count"], *d["x"].shape[1:])
        ones, columns = np.ones(len(x), np.float32), np.arange(len(x), dtype=np.int32)
        return self.call("sum_rows", shape, x, ones, columns, d["offsets"], d["count"], x[0].size)

    def sparse_layer(self, d: Data) -> Ways:
        shape, sparse = (len(d["x"]), len(d["bias"])), [d["weights"], d["columns"], d["offsets"]]
        return self.call("sparse_layer", shape, d["x"], *sparse, d["bias"], *d["x"].shape, shape[1])

    def gather(self, d: Data) -> Ways:
        x, ids = d["x"], d["ids"]
        return self.call("gather", (len(ids), *x.shape[1:]), x, ids, len(x), x[0].size, len(ids))

    def dense(self, d: Data) -> Ways:
        return self.call("dense", (len(d["x"]), d["w"].shape[1]), d["x"], d["w"], *d["x"].shape, d["w"].shape[1])

    def chain(self, d: Data) -> Ways:
        return self.call("chain", d["x"].shape, d["x"], d["scale"], *d["x"].shape)

    def quantize(self, d: Data) -> Ways:
        return self.call("quantize", d["x"].shape, d["x"], d["scale"], d["zero"], *d["x"].shape)

    quantize_by_chips = quantize


class Copy:
    """The floor for one pass: the C library's memcpy, on each thread's part."""

    def __init__(self, threads: int, path: Path) -> None:
        self.c = ctypes.CDLL(str(path))

    def chain(self, d: Data) -> Ways:
        out = np.empty_like(d["x"])
        yield lambda: self.c.copy(*(ctypes.c_void_p(a.ctypes.data) for a in [out, d["x"]]), ctypes.c_long(out.nbytes))

    quantize = quantize_by_chips = chain


LIBRARIES: dict[str, Any] = {kind.__name__: kind for kind in [Simul, NumPy, PyTorch, TensorFlow, XLA, Eigen, Copy]}
