"""Callers' arrays, as the contiguous memory of one type that the library reads."""

from functools import cached_property
from typing import Any

import numpy as np

from . import tensor
from ._arrays import Place, View
from ._c import c


def _narrow(x: tensor.Tensor) -> tensor.Tensor:
    """Turns any integers into int32, without making a wrong one right."""
    wide = x.astype(np.int64) if x.dtype != np.uint64 else tensor.minimum(x, c.INT32_MAX).astype(np.int64)
    return wide.clip(-c.INT32_MAX, c.INT32_MAX).astype(np.int32)


class Inputs:
    def __init__(self, place: Place) -> None:
        self.place = place

    @cached_property
    def _copiers(self) -> tuple[Any, Any]:
        device, stream = self.place.name.decode(), self.place.stream
        return tensor.jit(lambda x: x, device=device, stream=stream), tensor.jit(_narrow, device=device, stream=stream)

    def plain(self, name: str, array: Any, dtype: str, *shapes: tuple[int, ...]) -> View:
        """The array must have one of the shapes. It is copied only if it is strided, or of other integers."""
        view = self.place.view(name, array)
        if view.shape not in shapes:
            raise ValueError(f"{name} must have the shape {' or '.join(map(str, shapes))}, not {view.shape}")
        if view.dtype == dtype and view.contiguous:
            return view
        if view.dtype != dtype and not (dtype == "int32" and "int" in view.dtype):
            raise TypeError(f"{name} must be {'integers' if dtype == 'int32' else dtype}, not {view.dtype}")
        if self.place.on_gpu:
            return self.place.view(name, self._copiers[dtype == "int32"](view))
        array = array.detach() if hasattr(array, "detach") else array
        host = np.from_dlpack(array) if hasattr(array, "__dlpack__") else np.asarray(array)
        if dtype == "int32" and host.itemsize >= np.dtype(dtype).itemsize:
            host = host.clip(0 if host.dtype.kind == "u" else -c.INT32_MAX, c.INT32_MAX)
        return self.place.view(name, np.ascontiguousarray(host, dtype))
