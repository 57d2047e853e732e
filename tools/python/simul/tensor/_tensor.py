"""The tensor, with NumPy's operators and methods."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np

from . import _functions as f
from . import _numpy
from ._graph import Node
from ._indexing import assigned, select

UNKNOWN = (
    "a traced tensor has no value yet, so Python cannot branch on it or count with it. Write where(condition, a, b) or "
    "when(condition, ...) for `if`; &, | and ~ for `and`, `or` and `not`; and while_loop(...) for `while`"
)


def _both_ways(
    function: Callable[[Any, Any], "Tensor"],
) -> tuple[Callable[["Tensor", Any], "Tensor"], Callable[["Tensor", Any], "Tensor"]]:
    return (lambda self, other: function(self, other)), (lambda self, other: function(other, self))


class Tensor:
    """A lazy value. Assigning to an index changes this object alone, and no tensor that it was made from."""

    __hash__ = None  # type: ignore[assignment]

    def __init__(self, node: Node) -> None:
        self._node = node

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._node.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self._node.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def T(self) -> "Tensor":
        return f.transpose(self)

    def __repr__(self) -> str:
        return f"Tensor({self.dtype}{list(self.shape)})"

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a scalar tensor has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator["Tensor"]:
        return (self[i] for i in range(len(self)))

    def __getitem__(self, index: Any) -> "Tensor":
        return select(self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        self._node = assigned(self, index, value)._node

    def __copy__(self) -> "Tensor":
        return Tensor(self._node)

    copy = __copy__

    def __reduce__(self) -> NoReturn:
        raise TypeError("a lazy tensor cannot be pickled; take its numpy() first")

    __add__, __radd__ = _both_ways(f.add)
    __sub__, __rsub__ = _both_ways(f.subtract)
    __mul__, __rmul__ = _both_ways(f.multiply)
    __truediv__, __rtruediv__ = _both_ways(f.divide)
    __floordiv__, __rfloordiv__ = _both_ways(f.floor_divide)
    __mod__, __rmod__ = _both_ways(f.remainder)
    __matmul__, __rmatmul__ = _both_ways(f.matmul)
    __and__, __rand__ = _both_ways(f.bitwise_and)
    __or__, __ror__ = _both_ways(f.bitwise_or)
    __xor__, __rxor__ = _both_ways(f.bitwise_xor)
    __lshift__, __rlshift__ = _both_ways(f.left_shift)
    __rshift__, __rrshift__ = _both_ways(f.right_shift)
    __lt__, __gt__ = _both_ways(f.less)
    __le__, __ge__ = _both_ways(f.less_equal)
    __eq__, __ne__ = f.equal, f.not_equal  # type: ignore[assignment]
    __pow__, __neg__, __abs__, __invert__ = f.power, f.negative, f.abs, f.invert
    astype, clip, round, swapaxes, take = f.astype, f.clip, f.round, f.swapaxes, f.take
    sum, mean, min, max, any, all = f.sum, f.mean, f.min, f.max, f.any, f.all
    argmin, argmax, cumsum = f.argmin, f.argmax, f.cumsum

    def reshape(self, *shape: Any) -> "Tensor":
        return f.reshape(self, shape[0] if len(shape) == 1 else shape)

    def transpose(self, *axes: Any) -> "Tensor":
        return f.transpose(self, axes[0] if len(axes) == 1 and not isinstance(axes[0], int) else axes or None)

    def ravel(self) -> "Tensor":
        return f.reshape(self, -1)

    flatten = ravel

    def _evaluated(self) -> Any:
        from ._running import evaluate

        if self._node.graph:
            raise TypeError(UNKNOWN)
        return evaluate(self)

    def numpy(self) -> Any:
        """Compiles and runs what this tensor needs."""
        found = self._evaluated()
        return found if isinstance(found, np.ndarray) else found.numpy()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self.numpy(), dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **keywords: Any) -> Any:
        return _numpy.call_ufunc(ufunc, method, operands, keywords)

    def __array_function__(self, function: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        return _numpy.call(function, function.__name__, arguments, keywords)

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __index__(self) -> int:
        return int(self.numpy().__index__())

    def __float__(self) -> float:
        return float(self.numpy())

    def explain(self, timed: bool = False) -> Any:
        from ._running import explain

        return explain(self, timed=timed)
