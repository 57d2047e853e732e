"""Compiling, running and explaining."""

import ctypes
import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from .._arrays import CUDA, Guarded, Place, View
from .._c import Handle, c, call, printed, to_shape, to_type
from ._graph import OwnGraph, build, build_raw, current, node_of
from ._tensor import Tensor


@dataclass(frozen=True)
class Explanation:
    """Of one run. `seconds` is None unless it was asked for."""

    kernels: int
    copies: int
    bytes_read: int
    bytes_written: int
    peak_bytes: int
    seconds: float | None
    text: str

    def __str__(self) -> str:
        return self.text.rstrip("\n")


@functools.cache
def _place_of(device: str) -> Place:
    return Place(device)


class Traced(OwnGraph):
    """A graph whose first inputs are a function's arguments. Any other array that it meets is a kept input."""

    def __init__(self, place: Place | None) -> None:
        super().__init__()
        self.chosen, self.views = place, list[View]()
        self._leaves: dict[int, Tensor] = {}
        self._program: Handle | None = None

    @property
    def place(self) -> Place:
        return self.chosen or _place_of("cpu")

    def read(self, view: View) -> Tensor:
        self.views.append(view)
        strides = (ctypes.c_int64 * c.TN_MAX_RANK)(*view.strides[: c.TN_MAX_RANK])
        return build(
            "tn_strided_input", self.address, len(self.views) - 1, to_type(view.dtype), to_shape(view.shape), strides
        )

    def leaf(self, array: Any) -> Tensor:
        kind, number = array.__dlpack_device__()
        self.chosen = self.chosen or _place_of(f"cuda:{number}" if kind == CUDA else "cpu")
        if id(array) not in self._leaves:
            self._leaves[id(array)] = self.read(self.place.view("an operand", array))
            self.views[-1] = replace(self.views[-1], owner=(array, self.views[-1]))
        return self._leaves[id(array)].copy()

    def finish(self, result: Any) -> None:
        self.several = isinstance(result, tuple | list)
        results = [self.adopt(part) for part in (result if self.several else [result])]
        self.kinds = [(part.shape, part.dtype.name) for part in results]
        for port, part in enumerate(results, len(self.views)):
            build_raw("tn_output", port, c.TN_ROWS if self.has_blocks else c.TN_SHARED, part)
        call(c.tn_graph_status, self.address)
        self._leaves.clear()
        self._followed.clear()

    def run(self, arguments: list[View]) -> Any:
        place = self.place
        outputs = [place.empty(*kind) for kind in self.kinds]
        addresses = [view.address for view in [*arguments, *self.views[len(arguments) :]]] + [
            out.ctypes.data for out in outputs
        ]
        ports = (c.tn_argument * len(addresses))(*map(c.tn_argument, addresses))
        with place.lock:
            self._program = self._program or Handle(
                call(c.tn_compile, place.handle, self.address), c.tn_program_free, place.handle
            )
            call(c.tn_run, self._program, 1, ports)
        results = tuple(place.give(out, dtype) for out, (_, dtype) in zip(outputs, self.kinds, strict=True))
        return results if self.several else results[0]

    def explain(self, timed: bool) -> Explanation:
        report = c.tn_report()

        def ask(file: int) -> None:
            call(
                c.tn_explain,
                self.place.handle,
                self.address,
                ctypes.byref(c.tn_question(timed=timed, text=file)),
                ctypes.byref(report),
            )

        with self.place.lock:
            text = printed(ask)
        sizes = report.bytes_read, report.bytes_written, report.peak_bytes
        return Explanation(report.kernels, report.copies, *sizes, report.seconds if timed else None, text)


def _traced(tensors: tuple[Tensor, ...]) -> Traced:
    with Traced(None) as graph:
        graph.finish(tensors[0] if len(tensors) == 1 else tensors)
    return graph


def evaluate(*tensors: Tensor) -> Any:
    """Computes one tensor, or several together, on the device that their arrays are on."""
    return _traced(tensors).run([])


def explain(*tensors: Tensor, timed: bool = False) -> Explanation:
    """The kernels, bytes and memory that evaluating would take, and with `timed` the predicted time."""
    return _traced(tensors).explain(timed)


class Compiled(Guarded):
    """A function that is traced and compiled once for each set of shapes, strides and types. Arguments that are not
    arrays are fixed in the trace."""

    def __init__(self, function: Callable[..., Any], place: Place) -> None:
        super().__init__()
        self._function, self._place, self._traces = function, place, dict[Any, Traced]()
        functools.update_wrapper(self, function, updated=())

    def _trace(self, arguments: tuple[Any, ...]) -> tuple[Traced, list[View]]:
        given = [evaluate(a) if node_of(a) else a for a in arguments]
        given = [
            self._place.view(f"argument {i + 1}", a) if hasattr(a, "__dlpack__") else a for i, a in enumerate(given)
        ]
        key = tuple((a.dtype, a.shape, a.strides) if isinstance(a, View) else (type(a), a) for a in given)
        views = [a for a in given if isinstance(a, View)]
        with self.lock:
            if key not in self._traces:
                with Traced(self._place) as graph:
                    inputs = [graph.read(replace(a, owner=None)) if isinstance(a, View) else a for a in given]
                    graph.finish(self._function(*inputs))
                self._traces[key] = graph
            return self._traces[key], views

    def __call__(self, *arguments: Any) -> Any:
        if current():
            return self._function(*arguments)
        graph, views = self._trace(arguments)
        return graph.run(views)

    def explain(self, *arguments: Any, timed: bool = False) -> Explanation:
        return self._trace(arguments)[0].explain(timed)


def jit(
    function: Callable[..., Any], *, device: str = "cpu", threads: int = 0, stream: int = 0, arrays: str | None = None
) -> Compiled:
    """Compiles a function from arrays to a tensor, or to a tuple of them."""
    return Compiled(function, Place(device, threads, stream, arrays))
