"""Calls the tensor library from Python, for the benchmark and the tests. Signatures are read from its headers."""

import ctypes
import re
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

HEADERS = Path(__file__).resolve().parents[3] / "tensor/include/simul"
TYPES = [np.dtype(name) for name in ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4"]]
BINARIES = "add sub mul div mod min max and or xor shl shr eq lt le"
ROWS, SHARED, ANY, BATCH = 0, 3, -1, -2
Array = NDArray[Any]


def structure(**fields: Any) -> Any:
    return type("Structure", (ctypes.Structure,), {"_fields_": list(fields.items())})


Int, Long, Word, Pointer = ctypes.c_int, ctypes.c_int64, ctypes.c_uint64, ctypes.c_void_p
Site = structure(file=ctypes.c_char_p, line=Int)
Shape = structure(rank=Int, extent=Int * 6)
Value = structure(graph=Pointer, node=Int, view=Int, literal=Word)
Ragged = structure(values=Value, ends=Value)
Argument = structure(data=Pointer, value=Word)
Failure = structure(status=Int, message=ctypes.c_char * 1020)
Options = structure(name=ctypes.c_char_p, threads=Int, rest=Pointer * 3)
Question = structure(batch=Long, length=Long, timed=ctypes.c_bool, rates=Pointer, text=Pointer, source=Pointer)
Report = structure(
    kernels=Int,
    copies=Int,
    bytes_read=Word,
    bytes_written=Word,
    peak_bytes=Word,
    work=ctypes.c_double,
    seconds=ctypes.c_double,
    rest=Int * 16,
)
C_TYPES = {"tn_site": Site, "tn_shape": Shape, "tn_value": Value, "tn_ragged": Ragged, "double": ctypes.c_double}
C_TYPES |= {"int64_t": Long, "uint64_t": Word, "void": None}


class TensorError(Exception):
    """The library refused a graph or a run."""


def c_type(declaration: str) -> Any:
    return Pointer if "*" in declaration else C_TYPES.get(declaration.split()[0], Int)


class Library:
    """The shared library, with one device open."""

    def __init__(self, path: Path, device: str = "cpu", threads: int = 0) -> None:
        self.c = ctypes.CDLL(str(path))
        for header in HEADERS.glob("*.h"):
            for result, name, given in re.findall(r"^(\w+ \*?)(tn_\w+)\(([^)]*)\);", header.read_text(), re.MULTILINE):
                function = getattr(self.c, name)
                function.restype = c_type(result)
                function.argtypes = [c_type(parameter) for parameter in given.split(",") if parameter != "void"]
        self.device = self.make("tn_device_open", ctypes.byref(Options(device.encode(), threads)))

    def attempt(self, name: str, *arguments: Any, fails: Callable[[Any], object] = bool) -> Any:
        failure = Failure()
        result = getattr(self.c, name)(*arguments, ctypes.byref(failure))
        if fails(result):
            raise TensorError(failure.message.decode())
        return result

    def make(self, name: str, *arguments: Any) -> Any:
        return self.attempt(name, *arguments, fails=lambda made: not made)


class Graph:
    """A graph with the arrays of its ports. `graph.softmax(...)` calls tn_softmax_at, and likewise for the rest."""

    def __init__(self, library: Library) -> None:
        self.library, self.c = library, library.c
        self.handle = self.c.tn_graph_create()
        self.arrays: list[Array] = []
        self.lengths = {ANY: 0, BATCH: 1}
        self.program: Any = None

    def __del__(self) -> None:
        self.c.tn_program_free(self.program)
        self.c.tn_graph_free(self.handle)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.rstrip("_") in BINARIES.split():
            return partial(self.apply, name.rstrip("_"))
        function = getattr(self.c, f"tn_{name}_at")
        site = Site(b"python", 0)
        return lambda *given: function(site, *map(self.convert, function.argtypes[1:], given))

    def convert(self, kind: Any, given: Any) -> Any:
        if kind is Value and not isinstance(given, Value):
            return self.c.tn_real(given) if isinstance(given, float) else self.c.tn_integer(given)
        if kind is Shape:
            return Shape(len(given), (Int * 6)(*given))
        if isinstance(given, str):
            return BINARIES.split().index(given)
        return TYPES.index(given) if isinstance(given, np.dtype) else given

    def join(self, axis: int, parts: Sequence[Any]) -> Any:
        return self.concat(axis, (Value * len(parts))(*parts), len(parts))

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
        return self.input(self.handle, len(self.arrays) - 1, ROWS, array.dtype, array.shape[1:])

    def empty_like(self, value: Any, *leading: int) -> Array:
        self.library.attempt("tn_graph_status", self.handle)
        shape = self.c.tn_shape_of(value)
        extents = [self.lengths.get(extent, extent) for extent in shape.extent[: shape.rank]]
        return np.empty([*leading, *extents], TYPES[self.c.tn_type_of(value)])

    def write(self, value: Any, into: Array | None = None) -> Array:
        """The array that a run will fill."""
        self.arrays.append(self.empty_like(value) if into is None else into)
        self.strided_output(len(self.arrays) - 1, value, strides_of(self.arrays[-1]))
        return self.arrays[-1]

    def write_items(self, value: Any) -> Array:
        self.arrays.append(self.empty_like(value, self.lengths[BATCH]))
        self.output(len(self.arrays) - 1, ROWS, value)
        return self.arrays[-1]

    def run(self) -> None:
        if not self.program:
            self.program = self.library.make("tn_compile", self.library.device, self.handle)
            ports = [Argument(a.ctypes.data, self.lengths[ANY]) for a in self.arrays]
            self.ports = (Argument * len(ports))(*ports)
        self.library.attempt("tn_run", self.program, self.lengths[BATCH], self.ports)

    def explain(self, timed: bool = False) -> tuple[Any, str]:
        """The tn_report, and the table of kernels."""
        libc = ctypes.CDLL(None)
        libc.fopen.restype = Pointer
        report = Report()
        with tempfile.NamedTemporaryFile("r") as file:
            text = libc.fopen(file.name.encode(), b"w")
            question = Question(self.lengths[BATCH], self.lengths[ANY], timed, None, text)
            try:
                self.library.attempt(
                    "tn_explain", self.library.device, self.handle, *map(ctypes.byref, [question, report])
                )
            finally:
                libc.fclose(Pointer(text))
            return report, file.read()


def strides_of(array: Array) -> Any:
    laid_out = array if array.size else np.empty((2, *array.shape[1:]), array.dtype)
    return (Long * 6)(*(stride // array.itemsize for stride in laid_out.strides))
