"""How Python builds a C graph.

While a function is traced, its tensors are values in one graph. At any other time a tensor is a recipe, which is
followed again in whichever graph it is needed. Its shape and type come from trying the operation in a scratch graph.
"""

import copy
import ctypes
import functools
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, Self

import numpy as np

from .._c import DTYPES, WORD, Handle, c, call, fitting, from_shape, to_shape, to_type

if TYPE_CHECKING:
    from ._tensor import Tensor

Arguments = ParamSpec("Arguments")
PACKAGE = str(Path(__file__).parents[1])
_file_names: dict[str, bytes] = {}  # graphs point into these for ever
_thread = threading.local()


@dataclass(frozen=True, eq=False)
class Node:
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    graph: "Graph | None" = None
    value: Any = None
    recipe: tuple[Callable[..., "Tensor"], tuple[Any, ...], dict[str, Any], Any] | None = None
    array: Any = None


def current() -> "Graph | None":
    return getattr(_thread, "graph", None)


def site() -> Any:
    """The caller's line, outside this package, or the line that a recipe was written on."""
    if written := getattr(_thread, "site", None):
        return written
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(PACKAGE):
        frame = frame.f_back
    name = frame.f_code.co_filename
    return c.tn_site(_file_names.setdefault(name, name.encode(errors="replace")), frame.f_lineno)


def new_tensor(node: Node) -> "Tensor":
    from ._tensor import Tensor

    return Tensor(node)


def node_of(x: Any) -> Node | None:
    node = getattr(x, "_node", None)
    return node if isinstance(node, Node) else None


def lists_tensors(x: Any) -> bool:
    return type(x) in (tuple, list) and any(node_of(part) or lists_tensors(part) for part in x)


def plain_array(numbers: Any) -> Any:
    """Python's numbers become 32 bits."""
    array = np.asarray(numbers)
    if array.dtype.kind == "i" and not isinstance(numbers, np.generic) and (array == array.astype(np.int32)).all():
        return array.astype(np.int32)
    return array.astype(np.float32) if array.dtype == np.float64 else array


class Graph:
    """A C graph, which is current within its `with` block and unusable after it. As it stands it is a game's: arrays
    become constants, and indices are not checked."""

    checks_indices = False
    has_blocks = False  # loops and branches, which belong to an item

    def __init__(self, address: int) -> None:
        self.address, self._followed = address, dict[Node, Node]()

    def __enter__(self) -> Self:
        self._outer, _thread.graph = (current(), getattr(_thread, "site", None)), self
        _thread.site = None
        return self

    def __exit__(self, *_: object) -> None:
        _thread.graph, _thread.site = self._outer

    def wrap(self, value: Any) -> "Tensor":
        if value.node <= 0:
            call(c.tn_graph_status, self.address)
            raise ValueError("this operation needs a tensor among its operands")
        own = c.tn_value.from_buffer_copy(value)
        return new_tensor(Node(DTYPES[c.tn_type_of(own)], from_shape(c.tn_shape_of(own)), self, own))

    def constant(self, numbers: Any) -> "Tensor":
        array = np.asarray(numbers, order="C")
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        return build("tn_constant", self.address, to_type(array.dtype), to_shape(array.shape), array.ctypes.data)

    def leaf(self, array: Any) -> "Tensor":
        return self.constant(array)

    def adopt(self, x: Any) -> "Tensor":
        """Anything that can be an operand, as a tensor of this graph."""
        node = node_of(x)
        if current() is not self or (node and node.graph not in (None, self)):
            raise RuntimeError("this tensor was traced in another call, and cannot be kept for use in this one")
        if lists_tensors(x):
            from ._functions import stack

            return stack(x)
        if not node:
            return self.leaf(x) if hasattr(x, "__dlpack__") else self.constant(plain_array(x))
        return new_tensor(node if node.graph else self.follow(node))

    def follow(self, wanted: Node) -> Node:
        """Without recursion, since a recipe may be thousands of steps long."""
        pending, outer = [wanted], getattr(_thread, "site", None)
        while pending:
            node = pending[-1]
            needed = [part for part in _nodes_in(node.recipe[1:3] if node.recipe else ()) if part not in self._followed]
            pending += needed
            if needed or self._followed.get(pending.pop()):
                continue
            if node.recipe:
                function, arguments, keywords, _thread.site = node.recipe
            try:
                made = function(*arguments, **keywords) if node.recipe else self.leaf(node.array)
            finally:
                _thread.site = outer
            self._followed[node] = self.adopt(made)._node
        return self._followed[wanted]


class OwnGraph(Graph):
    checks_indices = True

    def __init__(self) -> None:
        super().__init__(c.tn_graph_create())
        if not self.address:
            raise MemoryError("no room for a graph")
        self._owner = Handle(self.address, c.tn_graph_free)


class Scratch(OwnGraph):
    """Every tensor from outside is a placeholder here, cut from one input so that there may be any number of them."""

    def follow(self, wanted: Node) -> Node:
        scalar = build("tn_input", self.address, 0, c.TN_UNIFORM, c.TN_I32, to_shape(()))
        return build("tn_broadcast", build("tn_cast", scalar, to_type(wanted.dtype)), to_shape(wanted.shape))._node

    def leaf(self, array: Any) -> "Tensor":
        return new_tensor(self.follow(leaf_node(array)))


def leaf_node(array: Any) -> Node:
    name = str(array.dtype).removeprefix("torch.")
    if name not in map(str, DTYPES.values()):
        raise TypeError(f"there is no tensor type {name}; convert the array to bool, an integer or float32")
    return Node(np.dtype(name), tuple(array.shape), array=array)


def _nodes_in(parts: Any) -> list[Node]:
    if isinstance(parts, tuple | list | dict):
        return [node for part in (parts.values() if isinstance(parts, dict) else parts) for node in _nodes_in(part)]
    node = node_of(parts)
    return [node] if node and not node.graph else []


def _frozen(parts: Any) -> Any:
    """A tensor can be assigned to later, and a recipe must not see that."""
    if isinstance(parts, dict):
        return {name: _frozen(part) for name, part in parts.items()}
    if type(parts) in (tuple, list):
        return type(parts)(map(_frozen, parts))
    return copy.copy(parts) if node_of(parts) else parts


def operation(function: Callable[Arguments, "Tensor"]) -> Callable[Arguments, "Tensor"]:
    """Makes a function of tensors lazy when nothing is being traced."""

    @functools.wraps(function)
    def lazily(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> "Tensor":
        if current():
            return function(*arguments, **keywords)
        with Scratch():
            tried = function(*arguments, **keywords)
        return new_tensor(
            Node(tried.dtype, tried.shape, recipe=(function, _frozen(arguments), _frozen(keywords), site()))
        )

    return lazily


def graph() -> Graph:
    found = current()
    if not found:
        raise RuntimeError("this works only in a game's rules, or in a function given to simul.tensor.jit")
    return found


def value_of(x: Any) -> Any:
    """A tn_value. A Python number stays a literal, which takes the type of what it meets."""
    if type(x) in (int, bool):
        return c.tn_integer(fitting("an integer", x, -(2**63), WORD))
    return c.tn_real(x) if type(x) is float else graph().adopt(x)._node.value


def build_raw(name: str, *arguments: Any) -> Any:
    function = getattr(c, f"{name}_at")
    converted = []
    for kind, given in zip(function.argtypes[1:], arguments, strict=True):
        if kind is c.tn_value:
            given = value_of(given)
        elif kind is ctypes.c_int:
            given = fitting("an axis, length or index", given, -c.INT32_MAX, c.INT32_MAX)
        converted.append(given)
    return function(site(), *converted)


def build(name: str, *arguments: Any) -> "Tensor":
    """Calls the C function `name`_at in the current graph."""
    return graph().wrap(build_raw(name, *arguments))
