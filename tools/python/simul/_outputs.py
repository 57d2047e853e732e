"""The record that a step returns, and the pool that its arrays come from."""

import ctypes
from sys import getrefcount
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Place
from ._c import DTYPES, c, from_shape

FORMATS = {"bool": "BYTES", "uint8": "BYTES", "float16": "F16", "bfloat16": "BF16", "float32": "F32", "bits": "BITS"}
POOLED = 4


class Step(NamedTuple):
    """Arrays with one entry for each slot. Those after `truncated` are None unless `extras` named them."""

    observation: Any = None
    legal: Any = None
    rewards: Any = None
    to_play: Any = None
    terminated: Any = None
    truncated: Any = None
    reason: Any = None
    ply: Any = None
    game_number: Any = None
    hash: Any = None
    score: Any = None
    chance: Any = None
    final_observation: Any = None
    legal_offsets: Any = None
    legal_actions: Any = None


USUAL, EXTRAS = Step._fields[:6], Step._fields[6:]
Kind = tuple[tuple[int, ...], str]


def _formatted(name: str, dtype: Any, size: int, shape: tuple[int, ...]) -> tuple[Kind, int]:
    wanted = getattr(dtype, "__name__", str(dtype)).removeprefix("torch.")
    if wanted not in FORMATS:
        raise TypeError(f"{name} cannot be {wanted}; choose from {', '.join(FORMATS)}")
    code = getattr(c, f"TN_AS_{FORMATS[wanted]}")
    if wanted != "bits":
        return ((size, *shape), wanted), code
    return ((size, c.tn_format_bytes(code, c.tn_cells(c.tn_shape(len(shape), shape))) // 8), "uint64"), code


class Pool:
    """An array that was returned is never written again while anything refers to it or to its memory."""

    def __init__(
        self, place: Place, info: Any, size: int, dtype: Any, legal_dtype: Any, record: Any, structure: Any
    ) -> None:
        dtype = DTYPES[info.observation_type] if dtype is None else dtype
        seen, self.format = _formatted("dtype", dtype, size, from_shape(info.observation_shape))
        legal, self.legal_format = _formatted("legal_dtype", legal_dtype, size, (info.actions,))
        self.place, self.record, self.structure = place, record, structure
        self.kinds = {"observation": seen, "legal": legal}
        self.pool: list[Buffers] = []

    def choose(self, names: list[str], others: dict[str, Kind]) -> None:
        self.kinds = {name: (self.kinds | others)[name] for name in names}

    def pointers(self, addresses: dict[str, int]) -> Any:
        return ctypes.byref(self.structure(format=self.format, legal_format=self.legal_format, **addresses))

    def take(self) -> "Buffers":
        """The caller most often holds the last record, which the first test finds cheaply."""
        for buffers in self.pool:
            if (
                getrefcount(buffers.step) == buffers.idle_step
                and sum(map(getrefcount, buffers.watched)) == buffers.idle
            ):
                return buffers
        kept = self.pool.pop(0).unused() if len(self.pool) == POOLED else {}
        buffers = Buffers(self, {name: kept[name] if name in kept else self._array(name) for name in self.kinds})
        del kept
        buffers.note_idle()
        self.pool.append(buffers)
        return buffers

    def _array(self, name: str) -> Any:
        """Its base is no array, so NumPy makes every view refer to the array itself."""
        memory = self.place.empty(*self.kinds[name])
        return np.asarray(SimpleNamespace(__array_interface__=memory.__array_interface__, memory=memory))

    def given(self, buffers: "Buffers", count: int | None = None) -> Any:
        """The record for the caller, of the first `count` entries."""
        if count is None and not self.place.converts:
            return buffers.step
        arrays = buffers.arrays.items()
        return self.record(**{name: self.place.give(array[:count], self.kinds[name][1]) for name, array in arrays})


class Outputs(Pool):
    """The arrays of a step."""

    def __init__(self, place: Place, info: Any, size: int, dtype: Any, legal_dtype: Any, extras: list[str]) -> None:
        names = [*USUAL, *extras]
        if unknown := set(names) - set(Step._fields):
            raise ValueError(f"there is no output {unknown.pop()!r}; the extras are {', '.join(EXTRAS)}")
        names += ["legal_offsets"] if "legal_actions" in names else []
        super().__init__(place, info, size, dtype, legal_dtype, Step, c.sim_outputs)
        kinds: dict[str, Kind] = {
            **dict.fromkeys(["rewards", "score"], ((size, info.players), "float32")),
            **dict.fromkeys(["to_play", "ply"], ((size,), "int32")),
            **dict.fromkeys(["terminated", "truncated"], ((size,), "bool")),
            **dict.fromkeys(["game_number", "hash"], ((size,), "uint64")),
            "final_observation": self.kinds["observation"],
            "reason": ((size,), "uint8"),
            "chance": ((size, info.chance_site_count), "int32"),
            "legal_offsets": ((size + 1,), "int64"),
            "legal_actions": ((size * info.actions,), "int32"),
        }
        self.choose(names, kinds)

    def into(self, out: Step) -> tuple[Any, list[Any]]:
        """The pointers into a caller's arrays, and what keeps those valid."""
        if not isinstance(out, Step):
            raise TypeError(f"out must be a simul.Step, not {type(out).__name__}")
        views = {}
        for name, array in out._asdict().items():
            if array is None:
                continue
            if name not in self.kinds:
                raise ValueError(f"out has {name}, which is not among this environment's extras")
            view = views[name] = self.place.view(f"out.{name}", array, writing=True)
            shape, dtype = self.kinds[name]
            if view.dtype != dtype and (view.dtype, dtype) != ("uint16", "bfloat16"):
                raise TypeError(f"out.{name} must be {dtype}, not {view.dtype}")
            if view.shape != shape or not view.contiguous:
                raise ValueError(f"out.{name} must be contiguous with the shape {shape}, not {view.shape}")
        return self.pointers({name: view.address for name, view in views.items()}), list(views.values())


class Buffers:
    """One step's arrays, and how many references they have while no caller holds one."""

    def __init__(self, outputs: Pool, arrays: dict[str, Any]) -> None:
        self.arrays, self.step, self.watched = arrays, outputs.record(**arrays), tuple(arrays.values())
        self.pointers = outputs.pointers({name: array.ctypes.data for name, array in arrays.items()})
        self.address = ctypes.cast(self.pointers, ctypes.c_void_p).value

    def note_idle(self) -> None:
        self.idle_step, self.idle_each = getrefcount(self.step), list(map(getrefcount, self.watched))
        self.idle = sum(self.idle_each)

    def unused(self) -> dict[str, Any]:
        if getrefcount(self.step) != self.idle_step:
            return {}
        counts = zip(self.arrays, list(map(getrefcount, self.watched)), self.idle_each, strict=True)
        return {name: self.arrays[name] for name, now, idle in counts if now == idle}
