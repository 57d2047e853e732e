"""The C library. `c.name` is any function, structure or constant that its public headers declare."""

import ctypes
import itertools
import os
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ._headers import Declarations


def load(name: str) -> ctypes.CDLL:
    return ctypes.CDLL(str(Path(__file__).with_name(f"libsimul-{name}.so")))


library = load("python")
libc = ctypes.CDLL(None)
libc.open_memstream.restype = ctypes.c_void_p
libc.fclose.argtypes = libc.free.argtypes = [ctypes.c_void_p]

# GCC's OpenMP hangs in a child that is forked while it has threads. They start again when they are next needed.
OMP_PAUSE_HARD = 2
os.register_at_fork(before=lambda: library.omp_pause_resource_all(OMP_PAUSE_HARD))


def _embedded_headers() -> str:
    pairs: Any = ctypes.cast(library.sim_headers, ctypes.POINTER(ctypes.c_char_p * 2))
    return "\n".join(pair[1].decode() for pair in itertools.takewhile(lambda pair: pair[0], pairs))


class Names:
    def __init__(self) -> None:
        self.declarations = Declarations(_embedded_headers())

    def __getattr__(self, name: str) -> Any:
        found: Any
        if name.isupper():
            found = self.declarations.constants[name]
        elif hasattr(library, name):
            found = getattr(library, name)
            found.restype, found.argtypes = self.declarations.signature_of(name)
        else:
            found = self.declarations.type_of(name)
        return self.__dict__.setdefault(name, found)


c = Names()
WORD = 2**64 - 1
TYPES = {np.dtype(code): getattr(c, f"TN_{name}") for name, code in [("BOOL", "?"), ("F32", "f4")]} | {
    np.dtype(f"{kind}{bits // 8}"): getattr(c, f"TN_{kind.upper()}{bits}") for kind in "ui" for bits in (8, 16, 32, 64)
}
DTYPES = {number: dtype for dtype, number in TYPES.items()}


class IllegalActionError(ValueError):
    """An action that is not legal in its position. No slot has advanced."""


def exception(error: Any) -> Exception:
    kinds = {c.TN_INVALID: ValueError, c.TN_ILLEGAL: IllegalActionError, c.TN_NO_MEMORY: MemoryError}
    kinds |= {c.TN_BAD_FILE: OSError}
    made: Exception = kinds.get(error.status, RuntimeError)(error.message.decode(errors="replace"))
    return made


def call(function: Any, *arguments: Any) -> Any:
    """Calls a function that ends with a tn_error, and raises if it gives a status or a null pointer."""
    error = c.tn_error()
    result = function(*arguments, ctypes.byref(error))
    if bool(result) != (function.restype is ctypes.c_void_p):
        raise exception(error)
    return result


def encoded(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}")
    if "\0" in text:
        raise ValueError(f"{text!r} holds a null character")
    return text.encode()


def path_bytes(path: Any) -> bytes:
    if b"\0" in (name := os.fsencode(path)):
        raise ValueError(f"{path!r} holds a null character")
    return name


def fitting(name: str, number: Any, least: int, most: int) -> int:
    """ctypes would silently wrap a number that does not fit."""
    if not isinstance(number, int | np.integer):
        raise TypeError(f"{name} must be an integer, not {type(number).__name__}")
    if not least <= int(number) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return int(number)


def owned_bytes(function: Any, handle: Any) -> bytes:
    size = ctypes.c_size_t()
    address = call(function, handle, ctypes.byref(size))
    try:
        return bytes((ctypes.c_char * size.value).from_address(address))
    finally:
        libc.free(address)


def printed(write: Callable[[int], object]) -> str:
    """What `write` puts in a FILE."""
    text, size = ctypes.c_char_p(), ctypes.c_size_t()
    file = libc.open_memstream(ctypes.byref(text), ctypes.byref(size))
    if not file:
        raise MemoryError("no room for text")
    try:
        write(file)
    finally:
        libc.fclose(file)
        result = (text.value or b"").decode(errors="replace")
        libc.free(text)
    return result


def to_shape(extents: Any) -> Any:
    listed = [extents] if isinstance(extents, int | np.integer) else list(extents)
    fitting("the number of axes", len(listed), 0, c.TN_MAX_RANK)
    return c.tn_shape(len(listed), tuple(fitting("an extent", extent, 0, c.INT32_MAX) for extent in listed))


def from_shape(shape: Any) -> tuple[int, ...]:
    return tuple(shape.extent[: shape.rank])


def to_type(dtype: Any) -> int:
    """Python's int and float stand for 32 bits."""
    dtype = np.dtype(np.int32 if dtype is int else np.float32 if dtype is float else dtype)
    if dtype not in TYPES:
        raise TypeError(f"there is no tensor type {dtype}; choose bool, an integer or float32")
    return int(TYPES[dtype])


class Handle:
    """A pointer that is freed with its last reference, and never at exit, when other threads may be using it.

    The finalizer holds what it `needs`. With __del__, the collector would free the members of a cycle in any order.
    """

    def __init__(self, address: int, free: Callable[[int], object], *needs: object) -> None:
        self.address, self._as_parameter_ = address, ctypes.c_void_p(address)
        weakref.finalize(self, lambda *_: free(address), *needs).atexit = False

    def __reduce__(self) -> Any:
        raise TypeError("a pointer into the library cannot be copied or pickled")
