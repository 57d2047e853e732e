"""Arrays of any library, by DLPack: reading where they lie, and making ones that they can take without a copy."""

import ctypes
import importlib
import math
import os
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from threading import RLock
from typing import Any, ClassVar

import numpy as np

from ._c import WORD, Handle, c, call, encoded, fitting

ALIGNMENT = 64  # JAX copies what is aligned to less
HOST, CUDA, PINNED = 1, 2, 3
LEGACY_STREAM = 1
KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}
BFLOAT = 4
LIBRARIES = {"numpy": "numpy", "torch": "torch", "jax": "jax.dlpack", "cupy": "cupy"}


class DLTensor(ctypes.Structure):
    _fields_: ClassVar = [
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    ]


_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def _described(capsule: object) -> DLTensor:
    return DLTensor.from_address(_capsule_pointer(capsule, b"dltensor"))


def address_of(array: Any) -> int:
    """Of a NumPy array. The first way takes a third of the time."""
    flags = array.flags
    if flags.writeable and flags.c_contiguous and array.size:
        return ctypes.addressof(ctypes.c_char.from_buffer(array))
    return int(array.ctypes.data)


@lru_cache
def row_major(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@dataclass(slots=True)
class View:
    """Where an array's cells are. They stay there while `owner` lives."""

    address: int
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    owner: object

    @property
    def contiguous(self) -> bool:
        if self.strides == row_major(self.shape):
            return True
        pairs = zip(self.shape, self.strides, row_major(self.shape), strict=True)
        return 0 in self.shape or all(extent == 1 or stride == plain for extent, stride, plain in pairs)


class Guarded:
    """An object with a lock. A forked child gets a new one, since the thread that held it is gone."""

    _all: ClassVar["weakref.WeakSet[Guarded]"] = weakref.WeakSet()

    def __init__(self) -> None:
        self.lock = RLock()
        Guarded._all.add(self)

    @staticmethod
    def _renew_locks() -> None:
        for guarded in Guarded._all:
            guarded.lock = RLock()


os.register_at_fork(after_in_child=Guarded._renew_locks)


class Place(Guarded):
    """A device, and the library whose arrays are wanted from it."""

    def __init__(self, device: str, threads: int = 0, stream: int = 0, arrays: str | None = None) -> None:
        super().__init__()
        self.name, self.threads = encoded(str(device)), fitting("threads", threads, 0, c.TN_MAX_THREADS)
        self.stream = fitting("stream", stream, 0, WORD)
        options = c.tn_device_options(self.name, self.threads, None, self.stream)
        self.handle = Handle(call(c.tn_device_open, ctypes.byref(options)), c.tn_device_close)
        kind, _, number = self.name.decode().lower().partition(":")
        self.on_gpu = kind == "cuda"
        self.id = (CUDA, int(number) if number.isdigit() else 0) if self.on_gpu else (HOST, 0)
        if arrays is not None and (arrays not in LIBRARIES or arrays == ("numpy" if self.on_gpu else "cupy")):
            choices = ", ".join(name for name in LIBRARIES if name != ("numpy" if self.on_gpu else "cupy"))
            raise ValueError(f"arrays cannot be {arrays!r} on {device}; choose from {choices}")
        self._importer: Callable[[Any], Any] | None = None
        if arrays not in (None, "numpy"):
            self._importer = importlib.import_module(LIBRARIES[str(arrays)]).from_dlpack
        self.converts = self.on_gpu or self._importer is not None

    def machine(self, memory: int = 0) -> Any:
        return c.sim_machine(self.name, self.threads, fitting("memory", memory, 0, WORD), self.stream)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        """A NumPy array. On a GPU it only holds the address, and must never be read."""
        stored = np.dtype("uint16" if dtype == "bfloat16" else dtype)
        size = math.prod(shape) * stored.itemsize
        if not self.on_gpu:
            room = np.empty(size + ALIGNMENT, np.uint8)
            return np.ndarray(shape, stored, room, -ctypes.addressof(ctypes.c_char.from_buffer(room.data)) % ALIGNMENT)
        device = self.handle
        memory: Any = Handle(call(c.tn_allocate, device, size), lambda address: c.tn_release(device, address))
        memory.__array_interface__ = {"shape": shape, "typestr": stored.str, "data": (memory.address, False)}
        return np.asarray(memory)

    def give(self, array: Any, dtype: str) -> Any:
        """What the caller gets for an array from empty()."""
        if not self.converts:
            return array
        exported = DeviceArray(array, dtype, self)
        return self._importer(exported) if self._importer else exported

    def upload(self, array: Any) -> "DeviceArray":
        host = np.asarray(array, order="C")
        made = self.empty(host.shape, host.dtype.name)
        call(c.tn_upload, self.handle, made.ctypes.data, host.ctypes.data, host.nbytes)
        return DeviceArray(made, host.dtype.name, self)

    def view(self, name: str, array: Any, writing: bool = False) -> View:
        """Numbers and lists are taken to the device; an array must be there already."""
        if isinstance(array, np.ndarray) and not self.on_gpu:
            return _view_of_numpy(name, array, writing)
        if not hasattr(array, "__dlpack__") and not writing:
            return self.view(name, self.upload(array) if self.on_gpu else np.asarray(array))
        if not hasattr(array, "__dlpack__"):
            raise TypeError(f"{name} must be an array, not {type(array).__name__}")
        kind, number = map(int, array.__dlpack_device__())
        if ((HOST, 0) if kind == PINNED else (kind, number)) != self.id:
            where = "cpu" if kind == HOST else f"cuda:{number}" if kind == CUDA else f"DLPack device {kind}"
            raise ValueError(f"{name} is on {where}, but the work is on {self.name.decode()}")
        if writing and type(array).__module__.startswith("jax"):
            raise ValueError(f"{name} is a JAX array, which cannot be written")
        array = array.detach() if hasattr(array, "detach") and not writing else array
        capsule = array.__dlpack__(stream=self.stream or LEGACY_STREAM) if self.on_gpu else array.__dlpack__()
        found = _described(capsule)
        shape = tuple(found.shape[: found.ndim])
        strides = tuple(found.strides[: found.ndim]) if found.strides else row_major(shape)
        dtype = KINDS.get(found.code, "unknown") + ("" if KINDS.get(found.code) == "bool" else str(found.bits))
        return View((found.data or 0) + found.byte_offset, dtype, shape, strides, capsule)


@cache
def _name_of(dtype: np.dtype[Any]) -> str:
    """NumPy works it out anew each time, which takes longer than a step."""
    return dtype.name


def _view_of_numpy(name: str, array: Any, writing: bool) -> View:
    if writing and not array.flags.writeable:
        raise ValueError(f"{name} is read-only")
    if not array.flags.aligned or not array.dtype.isnative:
        raise ValueError(f"{name} must be aligned, and in the machine's byte order")
    plain = array.flags.c_contiguous
    strides = row_major(array.shape) if plain else tuple(stride // max(array.itemsize, 1) for stride in array.strides)
    return View(address_of(array), _name_of(array.dtype), array.shape, strides, array)


class DeviceArray:
    """Memory on a device. Any library's `from_dlpack` takes it without a copy, and `numpy()` makes one on the host."""

    def __init__(self, holder: Any, dtype: str, place: Place) -> None:
        self._holder, self._place = holder, place
        self.dtype = dtype
        self.shape: tuple[int, ...] = holder.shape

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._place.id

    def __dlpack__(self, *, stream: int | None = None, copy: bool | None = None, **_: object) -> object:
        """NumPy's capsule keeps the memory alive, and only its device and type need correcting."""
        if copy:
            raise BufferError("a DeviceArray is never copied by DLPack")
        if self._place.on_gpu and (stream or LEGACY_STREAM) not in (-1, self._place.stream or LEGACY_STREAM):
            call(c.tn_synchronize, self._place.handle)
        capsule = self._holder.__dlpack__()
        found = _described(capsule)
        found.device[:] = self._place.id
        found.code = BFLOAT if self.dtype == "bfloat16" else found.code
        return capsule

    def numpy(self) -> Any:
        host = np.empty(self.shape, self._holder.dtype)
        call(c.tn_download, self._place.handle, host.ctypes.data, self._holder.ctypes.data, host.nbytes)
        return host

    def __repr__(self) -> str:
        return f"DeviceArray({self.dtype}{list(self.shape)} on {self._place.name.decode()})"
