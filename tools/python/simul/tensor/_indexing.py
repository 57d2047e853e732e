"""x[index], and assignment to it. An index holds integers, slices, None, an ellipsis and integer tensors."""

from typing import TYPE_CHECKING, Any

import numpy as np

from . import _functions as f
from ._graph import build, graph, operation

if TYPE_CHECKING:
    from ._tensor import Tensor


def _spelled_out(x: "Tensor", index: Any) -> list[Any]:
    """An entry for each axis, and for each new one. Arrays become tensors."""
    given = index if isinstance(index, tuple) else (index,)
    fixed = int | np.integer | slice | None | type(...)
    parts: list[Any] = [p if isinstance(p, fixed) and not isinstance(p, bool) else f.asarray(p) for p in given]
    ellipses = [place for place, part in enumerate(parts) if part is ...]
    spare = x.ndim - sum(part is not None and part is not ... for part in parts)
    if spare < 0 or len(ellipses) > 1:
        raise IndexError(f"too many indices for a tensor of shape {x.shape}")
    if any(_is_tensor(part) and part.dtype.kind == "b" for part in parts):
        raise TypeError("a mask would give a length that only the run knows; use where(mask, x, 0) or Ragged.from_mask")
    if (
        any(getattr(part, "ndim", 0) for part in parts)
        and sum(not isinstance(part, slice | None | type(...)) for part in parts) > 1
    ):
        raise IndexError("an array can only be combined with slices in one index; index twice, or use take_along_axis")
    place = ellipses[0] if ellipses else len(parts)
    return [*parts[:place], *[slice(None)] * spare, *parts[place + 1 :]]


def _is_tensor(part: Any) -> bool:
    return hasattr(part, "_node")


def _is_view(part: Any) -> bool:
    return not _is_tensor(part) and not (isinstance(part, slice) and abs(part.step or 1) != 1)


def _select(x: "Tensor", axis: int, part: Any) -> "Tensor":
    if part is None:
        return f.expand_dims(x, axis)
    if _is_tensor(part):
        return f.take(x, part, axis)
    try:
        entries = range(x.shape[axis])[part]
    except IndexError:
        raise IndexError(f"index {part} is out of range for axis {axis} of shape {x.shape}") from None
    if isinstance(entries, int):
        return build("tn_chip", x, axis, entries)
    if not entries:
        raise IndexError(f"{part} selects nothing from {x.shape[axis]} entries, and a tensor cannot be empty")
    if abs(entries.step) > 1:
        return f.take(x, f.arange(len(entries)) * entries.step + entries.start, axis)
    sliced = build("tn_slice", x, axis, min(entries[0], entries[-1]), len(entries))
    return sliced if entries.step > 0 else build("tn_flip", sliced, axis)


@operation
def select(x: "Tensor", index: Any) -> "Tensor":
    x, axis = f.asarray(x), 0
    for part in _spelled_out(x, index):
        before, x = x.ndim, _select(x, axis, part)
        axis += x.ndim - before + (part is not None)
    return x


def _put(x: "Tensor", axis: int, part: Any, value: "Tensor") -> "Tensor":
    """The reverse of _select()."""
    if _is_view(part):
        return build("tn_assign", x, _select(x, axis, part), value)
    index = part if _is_tensor(part) else f.asarray(list(range(x.shape[axis])[part]))
    if not index.ndim and not graph().checks_indices:
        order = [axis, *(other for other in range(x.ndim) if other != axis)]
        return f.transpose(build("tn_put", f.transpose(x, order), index, value), np.argsort(order).tolist())
    return f.scatter(x, index.reshape(-1), value.reshape(*x.shape[:axis], index.size, *x.shape[axis + 1 :]), axis)


@operation
def assigned(x: "Tensor", index: Any, value: Any) -> "Tensor":
    x, axis, steps = f.asarray(x), 0, []
    if str(getattr(index, "dtype", "")).endswith("bool"):
        mask = f.asarray(index)
        return f.where(mask.reshape(*mask.shape, *[1] * (x.ndim - mask.ndim)), f.like(x, value, "the tensor"), x)
    for part in _spelled_out(x, index):
        steps.append((x, axis, part))
        before, x = x.ndim, _select(x, axis, part)
        axis += x.ndim - before + (part is not None)
    x = f.like(x, value, "the tensor")
    for whole, axis, part in reversed(steps):
        x = _put(whole, axis, part, x)
    return x
