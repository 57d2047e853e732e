"""The tensor library's C functions as they are, for the benchmark and the tests, with ports and run-time lengths."""

import ctypes
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simul._arrays import Place
from simul._c import DTYPES, c, call, from_shape

TYPES = [DTYPES[number] for number in sorted(DTYPES)]
BINARIES = {"add", "sub", "mul", "div", "mod", "min", "max", "and", "or", "xor", "shl", "shr", "eq", "lt", "le"}
ANY, BATCH = c.TN_ANY, c.TN_BATCH
Array = NDArray[Any]


class Graph:
    """A graph with the arrays of its ports. `graph.softmax(...)` calls tn_softmax_at, and likewise for the rest."""

    def __init__(self, place: Place) -> None:
        self.device, self.handle = place.handle, c.tn_graph_create()
        self.arrays: list[Array] = []
        self.lengths = {ANY: 0, BATCH: 1}
        self.program: Any = None

    def __del__(self) -> None:
        c.tn_program_free(self.program)
        c.tn_graph_free(self.handle)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name in BINARIES:
            return partial(self.apply, name)
        function, site = getattr(c, f"tn_{name}_at"), c.tn_site(b"python", 0)
        return lambda *given: function(site, *map(self.convert, function.argtypes[1:], given))

    def convert(self, kind: Any, given: Any) -> Any:
        if kind is c.tn_value and not isinstance(given, c.tn_value):
            return c.tn_real(given) if isinstance(given, float) else c.tn_integer(given)
        if kind is c.tn_shape:
            return c.tn_shape(len(given), tuple(given))
        if isinstance(given, str):
            return getattr(c, f"TN_{given.upper()}")
        return TYPES.index(given) if isinstance(given, np.dtype) else given

    def join(self, axis: int, parts: Sequence[Any]) -> Any:
        return self.concat(axis, (c.tn_value * len(parts))(*parts), len(parts))

    def read(self, array: Array, length: int | None = None) -> Any:
        """An input where the array lies. `length` may make its first axis ANY or BATCH."""
        shape = (length, *array.shape[1:]) if length else array.shape
        if length:
            self.lengths[length] = len(array)
        self.arrays.append(array)
        return self.strided_input(self.handle, len(self.arrays) - 1, array.dtype, shape, strides_of(array))

    def read_items(self, array: Array) -> Any:
        """An input whose first axis is the batch."""
        self.lengths[BATCH] = len(array)
        self.arrays.append(np.ascontiguousarray(array))
        return self.input(self.handle, len(self.arrays) - 1, c.TN_ROWS, array.dtype, array.shape[1:])

    def empty_like(self, value: Any, *leading: int) -> Array:
        call(c.tn_graph_status, self.handle)
        extents = [self.lengths.get(extent, extent) for extent in from_shape(c.tn_shape_of(value))]
        return np.empty([*leading, *extents], TYPES[c.tn_type_of(value)])

    def write(self, value: Any, into: Array | None = None) -> Array:
        """The array that a run will fill."""
        self.arrays.append(self.empty_like(value) if into is None else into)
        self.strided_output(len(self.arrays) - 1, value, strides_of(self.arrays[-1]))
        return self.arrays[-1]

    def write_items(self, value: Any) -> Array:
        self.arrays.append(self.empty_like(value, self.lengths[BATCH]))
        self.output(len(self.arrays) - 1, c.TN_ROWS, value)
        return self.arrays[-1]

    def run(self) -> None:
        if not self.program:
            self.program = call(c.tn_compile, self.device, self.handle)
            self.ports = (c.tn_argument * len(self.arrays))(*((a.ctypes.data, self.lengths[ANY]) for a in self.arrays))
        call(c.tn_run, self.program, self.lengths[BATCH], self.ports)

    def predict(self) -> Any:
        """The tn_report, with the time."""
        report, question = c.tn_report(), c.tn_question(self.lengths[BATCH], self.lengths[ANY], timed=True)
        call(c.tn_explain, self.device, self.handle, ctypes.byref(question), ctypes.byref(report))
        return report


def strides_of(array: Array) -> Any:
    laid_out = array if array.size else np.empty((2, *array.shape[1:]), array.dtype)
    return (ctypes.c_int64 * c.TN_MAX_RANK)(*(stride // array.itemsize for stride in laid_out.strides))
