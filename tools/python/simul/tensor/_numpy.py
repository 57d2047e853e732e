"""What NumPy's own functions do when they are given a tensor."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np

from . import _functions as f
from ._graph import current, node_of


def _logical(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: function(*(f.astype(operand, bool) for operand in operands))


def _count_nonzero(x: Any, axis: f.Axes = None) -> Any:
    return f.sum(f.astype(x, bool), axis)


OTHER_NAMES: dict[str, Callable[..., Any]] = {
    "absolute": f.abs,
    "rint": f.round,
    "ravel": lambda x: f.reshape(x, -1),
    "count_nonzero": _count_nonzero,
    "logical_not": _logical(f.invert),
    "logical_and": _logical(f.bitwise_and),
    "logical_or": _logical(f.bitwise_or),
    "logical_xor": _logical(f.bitwise_xor),
    **{name: attrgetter(name) for name in ("shape", "ndim", "size")},
}


def _evaluated(parts: Any) -> Any:
    if type(parts) in (tuple, list):
        return type(parts)(map(_evaluated, parts))
    return parts.numpy() if node_of(parts) else parts


def call(function: Callable[..., Any], name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """A function of that name stays lazy. Any other needs the values, which a traced tensor has not."""
    if "out" in keywords:
        raise TypeError(f"numpy.{name} cannot write a tensor's result into `out`; for an array a, write a = a + t")
    own = OTHER_NAMES.get(name) or (getattr(f, name, None) if function is getattr(np, name, None) else None)
    if own:
        return own(*arguments, **keywords)
    if current():
        raise TypeError(f"numpy.{name} cannot take a traced tensor; build it from the operations of simul.tensor")
    return function(*_evaluated(arguments), **{key: _evaluated(value) for key, value in keywords.items()})


def call_ufunc(ufunc: np.ufunc, method: str, operands: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """NumPy makes an array of a scalar that it compares."""
    plain = tuple(x[()] if isinstance(x, np.ndarray) and not x.ndim else x for x in operands)
    if method == "__call__":
        return call(ufunc, ufunc.__name__, plain, keywords)
    return call(getattr(ufunc, method), f"{ufunc.__name__}.{method}", plain, keywords)
