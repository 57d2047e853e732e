"""Ragged rows, segments and sparse products."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._c import c
from ._functions import asarray, astype, fold_named, widened
from ._graph import build, build_raw, graph, operation, value_of
from ._tensor import Tensor


@operation
def _part(part: str, name: str, *arguments: Any) -> Tensor:
    return graph().wrap(getattr(build_raw(f"tn_ragged_from_{name}", *arguments), part))


def _rows(values: Any, ends: Tensor) -> Any:
    return c.tn_ragged(value_of(asarray(values)), value_of(ends))


@operation
def _over_rows(name: str, before: tuple[Any, ...], values: Tensor, ends: Tensor, *after: Any) -> Tensor:
    return build(f"tn_ragged_{name}", *before, _rows(values, ends), *after)


@dataclass(frozen=True, eq=False)
class Ragged:
    """A tensor whose first axis is cut into rows. Make one with a `from_` method."""

    values: Tensor
    ends: Tensor

    @staticmethod
    def from_offsets(values: Any, offsets: Any) -> "Ragged":
        return Ragged(asarray(values), _part("ends", "offsets", asarray(values), asarray(offsets)))

    @staticmethod
    def from_ids(values: Any, ids: Any, rows: int) -> "Ragged":
        """From each value's row, in order."""
        return Ragged(asarray(values), _part("ends", "ids", asarray(values), asarray(ids), rows))

    @staticmethod
    def from_mask(mask: Any, length: int | None = None) -> "Ragged":
        """The places of each row's true cells, in `length` values: by default, room for them all."""
        cells = asarray(mask)
        return Ragged(*(_part(part, "mask", cells, length or cells.size) for part in ("values", "ends")))

    def with_values(self, values: Any) -> "Ragged":
        return Ragged(asarray(values), self.ends)

    def _fold(self, name: str, how: str) -> Tensor:
        return _over_rows(name, (fold_named(how),), widened(self.values) if how == "add" else self.values, self.ends)

    def lengths(self) -> Tensor:
        return _over_rows("lengths", (), self.values, self.ends)

    def sum(self) -> Tensor:
        return self._fold("reduce", "add")

    def min(self) -> Tensor:
        return self._fold("reduce", "min")

    def max(self) -> Tensor:
        return self._fold("reduce", "max")

    def mean(self) -> Tensor:
        return _over_rows("mean", (), self.values, self.ends)

    def argmin(self) -> Tensor:
        return self._fold("find_extreme", "min")

    def argmax(self) -> Tensor:
        return self._fold("find_extreme", "max")

    def cumsum(self) -> Tensor:
        return self._fold("scan", "add")

    def softmax(self) -> Tensor:
        return _over_rows("softmax", (), self.values, self.ends)

    def sample(self, seed: Any) -> Tensor:
        return _over_rows("sample", (), self.values, self.ends, seed)

    def spread(self, per_row: Any) -> Tensor:
        """Gives each value its row's entry."""
        return _over_rows("spread", (), self.values, self.ends, asarray(per_row))

    def to_mask(self, width: int) -> Tensor:
        return _over_rows("to_mask", (), self.values, self.ends, width)


@operation
def segment_reduce(values: Any, ids: Any, segments: int, reduce: str = "add") -> Tensor:
    """For ids in any order. Sorted ones cost less through Ragged.from_ids."""
    return build(
        "tn_segment_reduce",
        fold_named(reduce),
        widened(values) if reduce == "add" else asarray(values),
        asarray(ids),
        segments,
    )


def _form(name: str) -> int:
    if name not in ("cheapest", "dense", "csr", "gathered"):
        raise ValueError(f"a form is 'cheapest', 'dense', 'csr' or 'gathered', not {name!r}")
    return int(getattr(c, f"TN_{name.upper()}"))


@operation
def sparse_matmul(x: Any, weights: Any, columns: Any, offsets: Any = None, form: str = "cheapest") -> Tensor:
    """x[..., K] times a sparse matrix: in CSR with a row for each output, or with no offsets as two [N, F] arrays."""
    weights = astype(weights, np.float32)
    if offsets is None:
        return build("tn_gather_matmul", asarray(x), weights, asarray(columns), _form(form))
    return build(
        "tn_sparse_matmul",
        asarray(x),
        _rows(weights, Ragged.from_offsets(weights, offsets).ends),
        asarray(columns),
        _form(form),
    )
