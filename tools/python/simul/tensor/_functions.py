"""Operations on tensors, under NumPy's names."""

import builtins
import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._c import DTYPES, c, to_shape, to_type
from ._graph import (
    build,
    current,
    graph,
    leaf_node,
    lists_tensors,
    new_tensor,
    node_of,
    operation,
    plain_array,
    value_of,
)

if TYPE_CHECKING:
    from ._tensor import Tensor

Axes = int | Sequence[int] | None
FLOAT = np.dtype(np.float32)


def asarray(x: Any, dtype: Any = None) -> "Tensor":
    """A tensor that reads an array where it lies, when it is evaluated. A list of tensors is stacked."""
    if tracing := current():
        made = tracing.adopt(x)
    elif lists_tensors(x):
        made = stack(x)
    else:
        made = new_tensor(node_of(x) or leaf_node(x if hasattr(x, "__dlpack__") else plain_array(x)))
    return made if dtype is None else astype(made, dtype)


@operation
def astype(x: Any, dtype: Any) -> "Tensor":
    return build("tn_cast", asarray(x), to_type(dtype))


@operation
def bitcast(x: Any, dtype: Any) -> "Tensor":
    return build("tn_bitcast", asarray(x), to_type(dtype))


@operation
def full(shape: Any, value: Any, dtype: Any = None) -> "Tensor":
    if dtype is None or type(value) not in (int, float, bool):
        return broadcast_to(asarray(value, dtype), shape)
    return build("tn_full", graph().address, to_type(dtype), to_shape(shape), value)


def zeros(shape: Any, dtype: Any = np.float32) -> "Tensor":
    return full(shape, 0, dtype)


def ones(shape: Any, dtype: Any = np.float32) -> "Tensor":
    return full(shape, 1, dtype)


def zeros_like(x: "Tensor") -> "Tensor":
    return zeros(x.shape, x.dtype)


def ones_like(x: "Tensor") -> "Tensor":
    return ones(x.shape, x.dtype)


@operation
def arange(stop: int) -> "Tensor":
    return build("tn_iota", graph().address, to_shape(stop))


def like(model: "Tensor", value: Any, name: str) -> "Tensor":
    """A value in the model's type and shape. As in NumPy, a float never becomes an integer, nor either a bool."""
    if type(value) in (int, float, bool):
        return full(model.shape, value, model.dtype)
    made = asarray(value)
    if not np.can_cast(made.dtype, model.dtype, "same_kind") and not {made.dtype.kind, model.dtype.kind} <= {"i", "u"}:
        raise TypeError(f"{name} is {model.dtype}, and cannot be given {made.dtype}; use astype")
    return broadcast_to(astype(made, model.dtype), model.shape)


# ---- Cell by cell ----


def promoted(*operands: Any, least: Any = bool) -> list[Any]:
    """The operands in NumPy's common type, within 32 bits for floats. Python's numbers stay as they are."""
    parts = [x if type(x) in (int, float, bool) else asarray(x) for x in operands]
    if not builtins.any(map(node_of, parts)):
        parts[0] = asarray(parts[0])
    dtype = np.result_type(*(x.dtype for x in parts if node_of(x)))
    numbers = {type(x) for x in parts}
    if float in numbers or least is float or builtins.any(node_of(x) and x.dtype == FLOAT for x in parts):
        dtype = FLOAT
    elif dtype.kind == "b" and (int in numbers or least is int):
        dtype = np.dtype(np.int32)
    elif dtype not in DTYPES.values():
        raise TypeError("no integer type holds both uint64 and a signed one; use astype")
    return [astype(x, dtype) if node_of(x) else x for x in parts]


def _binary(name: str, least: Any = bool, swapped: bool = False) -> Callable[[Any, Any], "Tensor"]:
    @operation
    def apply(a: Any, b: Any) -> "Tensor":
        return build("tn_apply", getattr(c, f"TN_{name}"), *promoted(a, b, least=least)[:: -1 if swapped else 1])

    return apply


def _unary(name: str, least: Any = bool) -> Callable[[Any], "Tensor"]:
    return operation(lambda x: build(f"tn_{name}", *promoted(x, least=least)))


add, subtract, divide = _binary("ADD", int), _binary("SUB", int), _binary("DIV", float)
minimum, maximum, equal = _binary("MIN"), _binary("MAX"), _binary("EQ")
bitwise_and, bitwise_or, bitwise_xor = _binary("AND"), _binary("OR"), _binary("XOR")
left_shift, right_shift = _binary("SHL", int), _binary("SHR", int)
less, less_equal = _binary("LT", int), _binary("LE", int)
greater, greater_equal = _binary("LT", int, swapped=True), _binary("LE", int, swapped=True)
invert, negative, abs, bitwise_count = _unary("not"), _unary("neg", int), _unary("abs"), _unary("popcount", int)
sqrt, exp, log, tanh = _unary("sqrt", float), _unary("exp", float), _unary("log", float), _unary("tanh", float)
round, floor = _unary("round", float), _unary("floor", float)


@operation
def multiply(a: Any, b: Any) -> "Tensor":
    parts = promoted(a, b)
    on_bools = builtins.any(node_of(x) and x.dtype.kind == "b" for x in parts)
    return build("tn_apply", c.TN_AND if on_bools else c.TN_MUL, *parts)


@operation
def floor_divide(a: Any, b: Any) -> "Tensor":
    quotient = build("tn_apply", c.TN_DIV, *promoted(a, b, least=int))
    return floor(quotient) if quotient.dtype == FLOAT else quotient


@operation
def remainder(a: Any, b: Any) -> "Tensor":
    return build("tn_apply", c.TN_MOD, *promoted(a, b, least=int))


@operation
def power(x: Any, exponent: int) -> "Tensor":
    if type(exponent) is not int or exponent < 0:
        raise TypeError(f"an exponent must be a Python int of 0 or more, not {exponent!r}; use exp and log")
    if not exponent:
        return ones_like(asarray(x))
    if exponent == 1:
        return asarray(x)
    half = power(x, exponent // 2)
    return half * half * x if exponent % 2 else half * half


def not_equal(a: Any, b: Any) -> "Tensor":
    return invert(equal(a, b))


def ceil(x: Any) -> "Tensor":
    return negative(floor(negative(x)))


def sign(x: Any) -> "Tensor":
    return where(greater(x, 0), 1, where(less(x, 0), negative(ones_like(asarray(x))), x))


def isnan(x: Any) -> "Tensor":
    return not_equal(x, x)


def clip(x: Any, low: Any = None, high: Any = None) -> "Tensor":
    held = asarray(x) if low is None else maximum(x, low)
    return held if high is None else minimum(held, high)


@operation
def fma(a: Any, b: Any, addend: Any) -> "Tensor":
    return build("tn_fma", *promoted(a, b, addend, least=float))


@operation
def where(condition: Any, a: Any, b: Any) -> "Tensor":
    return build("tn_where", astype(condition, bool), *promoted(a, b))


# ---- Views ----


def axis_of(x: "Tensor", axis: int, extra: int = 0) -> int:
    return int(np.lib.array_utils.normalize_axis_index(axis, x.ndim + extra))


@operation
def reshape(x: Any, shape: Any) -> "Tensor":
    x, extents = asarray(x), [shape] if isinstance(shape, int | np.integer) else list(shape)
    if extents.count(-1) == 1:
        extents[extents.index(-1)] = x.size // builtins.max(-math.prod(extents), 1)
    return build("tn_reshape", x, to_shape(extents))


@operation
def broadcast_to(x: Any, shape: Any) -> "Tensor":
    return build("tn_broadcast", asarray(x), to_shape(shape))


@operation
def expand_dims(x: Any, axis: int) -> "Tensor":
    return build("tn_expand", asarray(x), axis, 1)


@operation
def swapaxes(x: Any, axis: int, other: int) -> "Tensor":
    return build("tn_transpose", asarray(x), axis, other)


@operation
def transpose(x: Any, axes: Sequence[int] | None = None) -> "Tensor":
    x = asarray(x)
    now = list(range(x.ndim))
    wanted = now[::-1] if axes is None else [axis_of(x, axis) for axis in axes]
    if sorted(wanted) != now:
        raise ValueError(f"{axes} is not an order of {x.ndim} axes")
    for place, axis in enumerate(wanted):
        other = now.index(axis)
        x, now[place], now[other] = swapaxes(x, place, other), axis, now[place]
    return x  # type: ignore[no-any-return]


@operation
def flip(x: Any, axis: Axes = None) -> "Tensor":
    flipped = asarray(x)
    for each in _axes(flipped, axis):
        flipped = build("tn_flip", flipped, each)
    return flipped


def roll(x: Any, shift: int, axis: int | None = None) -> "Tensor":
    x = asarray(x)
    if axis is None:
        return reshape(roll(reshape(x, -1), shift, 0), x.shape)
    turned = swapaxes(x, 0, axis_of(x, axis))
    first = -shift % len(turned)
    return swapaxes(concatenate([turned[first:], turned[:first]]), 0, axis_of(x, axis)) if first else x.copy()


@operation
def pad(x: Any, widths: Any) -> "Tensor":
    """With zeros."""
    padded = asarray(x)
    for axis, (before, after) in enumerate(np.broadcast_to(widths, (padded.ndim, 2))):
        padded = build("tn_slice", padded, axis, -before, padded.shape[axis] + before + after)
    return padded


@operation
def concatenate(parts: Sequence[Any], axis: int = 0) -> "Tensor":
    if not len(parts):
        raise ValueError("there is nothing to concatenate")
    values = [value_of(part) for part in promoted(*map(asarray, parts))]
    return build("tn_concat", axis, (c.tn_value * len(values))(*values), len(values))


@operation
def stack(parts: Sequence[Any], axis: int = 0) -> "Tensor":
    """The parts' shapes broadcast."""
    tensors = [asarray(part) for part in parts]
    shape = np.broadcast_shapes(*(part.shape for part in tensors))
    return concatenate([expand_dims(broadcast_to(part, shape), axis) for part in tensors], axis)


@operation
def keep(x: Any) -> "Tensor":
    """The same value, stored once instead of being computed where it is used."""
    return build("tn_keep", asarray(x))


# ---- Along axes ----


def _axes(x: "Tensor", axis: Axes) -> list[int]:
    return list(range(x.ndim)) if axis is None else sorted(np.lib.array_utils.normalize_axis_tuple(axis, x.ndim))


def fold_named(name: str) -> int:
    if name not in ("add", "min", "max"):
        raise ValueError(f"a reduction is 'add', 'min' or 'max', not {name!r}")
    return int(getattr(c, f"TN_{name.upper()}"))


def widened(x: Any) -> "Tensor":
    """Integers of under 32 bits would soon wrap in a sum."""
    x = asarray(x)
    return astype(x, np.int32) if x.dtype.kind in "iu" and x.dtype.itemsize < 4 else x


def _reduction(name: str, prepare: Callable[[Any], "Tensor"]) -> Callable[..., "Tensor"]:
    @operation
    def reduce(x: Any, axis: Axes = None, *, keepdims: bool = False) -> "Tensor":
        total = prepare(x)
        axes = _axes(total, axis)
        if axis is None:
            total = build("tn_reduce_all", fold_named(name), total)
        for each in reversed([] if axis is None else axes):
            total = build("tn_reduce", fold_named(name), total, each)
        for each in axes if keepdims else []:
            total = expand_dims(total, each)
        return total

    return reduce


sum, min, max = _reduction("add", widened), _reduction("min", asarray), _reduction("max", asarray)
any, all = _reduction("max", lambda x: astype(x, bool)), _reduction("min", lambda x: astype(x, bool))


@operation
def mean(x: Any, axis: Axes = None, *, keepdims: bool = False) -> "Tensor":
    x = astype(x, FLOAT)
    return sum(x, axis, keepdims=keepdims) / math.prod(x.shape[each] for each in _axes(x, axis))


def _along(function: str, name: str, prepare: Callable[[Any], "Tensor"] = asarray) -> Callable[..., "Tensor"]:
    @operation
    def along(x: Any, axis: int | None = None) -> "Tensor":
        return build(function, fold_named(name), prepare(reshape(x, -1) if axis is None else x), axis or 0)

    return along


argmin, argmax = _along("tn_find_extreme", "min"), _along("tn_find_extreme", "max")
cumsum, cummin, cummax = _along("tn_scan", "add", widened), _along("tn_scan", "min"), _along("tn_scan", "max")


@operation
def softmax(logits: Any, axis: int = -1, where: Any = True) -> "Tensor":
    return build("tn_softmax", astype(logits, FLOAT), where, axis)


@operation
def sample(logits: Any, seed: Any, axis: int = -1, where: Any = True) -> "Tensor":
    """A place along the axis, drawn by the softmax of the logits; -1 where all are masked."""
    return build("tn_sample", astype(logits, FLOAT), where, axis, seed)


@operation
def matmul(x: Any, weights: Any) -> "Tensor":
    x, weights = promoted(asarray(x), asarray(weights), least=int)
    if weights.ndim == 1:
        return build("tn_matmul", x, expand_dims(weights, 1))[..., 0]
    return build("tn_matmul", x, weights)


# ---- By index. In a game's rules, an index out of range reads zero and writes nothing; elsewhere it raises. ----


@operation
def take(x: Any, index: Any, axis: int | None = None) -> "Tensor":
    x, index = asarray(x) if axis is not None else reshape(x, -1), asarray(index)
    axis = axis_of(x, axis or 0)
    if graph().checks_indices:
        return build("tn_gather", x, index, axis)
    taken = build("tn_take", transpose(x, [axis, *(other for other in range(x.ndim) if other != axis)]), index)
    order = list(range(index.ndim, taken.ndim))
    return transpose(taken, [*order[:axis], *range(index.ndim), *order[axis:]])


@operation
def take_along_axis(x: Any, index: Any, axis: int) -> "Tensor":
    return build("tn_gather_along", asarray(x), asarray(index), axis)


@operation
def scatter(x: Any, index: Any, updates: Any, axis: int = 0, reduce: str | None = None) -> "Tensor":
    """A copy of x whose entries `index` are the updates, or have them folded in by 'add', 'min' or 'max'."""
    if reduce is None:
        return build("tn_scatter", asarray(x), asarray(index), updates, axis)
    return build("tn_scatter_reduce", fold_named(reduce), asarray(x), asarray(index), updates, axis)


@operation
def one_hot(index: Any, shape: Any) -> "Tensor":
    """Bools that are true only in the cell with this row-major index."""
    return build("tn_one_hot", asarray(index), to_shape(shape))


@operation
def nth(cells: Any, n: Any) -> "Tensor":
    """The row-major index of the n-th true cell, from 0, or the number of cells if there are too few."""
    return build("tn_nth", asarray(cells), n)


@operation
def first(cells: Any) -> "Tensor":
    """Keeps only the first true cell."""
    return build("tn_first", asarray(cells))


@operation
def hash(x: Any, salt: Any = 0) -> "Tensor":
    return build("tn_hash", asarray(x), salt)
