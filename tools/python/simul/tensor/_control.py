"""Loops and branches that are traced once. Each takes the values that it may change, and returns them in the same form:
one tensor, or a tuple. The functions given are called with those values as their arguments."""

import ctypes
from collections.abc import Callable
from typing import Any

from .._c import c, fitting
from ._functions import asarray, like
from ._graph import build_raw, graph, value_of
from ._tensor import Tensor


class Block:
    def __init__(self, state: Any) -> None:
        graph().has_blocks = True
        self.several = isinstance(state, tuple | list)
        self.values = [
            c.tn_value.from_buffer_copy(value_of(graph().adopt(x))) for x in (state if self.several else [state])
        ]
        self.count = fitting("the number of values", len(self.values), 1, c.TN_MAX_CARRIED - 1)
        self.addresses = (ctypes.c_void_p * self.count)(*map(ctypes.addressof, self.values))

    def tensors(self) -> list[Tensor]:
        return [graph().wrap(value) for value in self.values]

    def trace(self, body: Callable[..., Any]) -> None:
        result = body(*self.tensors())
        results = result if self.several and isinstance(result, tuple | list) else [result]
        if result is None or len(results) != self.count:
            raise TypeError(f"the body must return a new value for each of the {self.count} that it was given")
        for number, (value, old, new) in enumerate(zip(self.values, self.tensors(), results, strict=True), 1):
            ctypes.pointer(value)[0] = value_of(like(old, new, f"value {number}"))

    def result(self) -> Any:
        tensors = self.tensors()
        return tuple(tensors) if self.several else tensors[0]

    def loop(self, limit: int) -> Any:
        return ctypes.byref(build_raw("tn_loop", fitting("limit", limit, 0, 2**62), self.addresses, self.count))


def when(condition: Any, body: Callable[..., Any], state: Any) -> Any:
    """`body(*state)` if the one bool `condition` holds, and otherwise `state`. Rare work is skipped in this way."""
    block = Block(state)
    opened = ctypes.byref(build_raw("tn_branch", asarray(condition), block.addresses, block.count))
    c.tn_branch_step(opened)
    block.trace(body)
    c.tn_branch_step(opened)
    return block.result()


def while_loop(condition: Callable[..., Any], body: Callable[..., Any], state: Any, limit: int) -> Any:
    """Repeats `state = body(*state)` while `condition(*state)` holds, at most `limit` times."""
    block = Block(state)
    opened = block.loop(limit)
    test = value_of(asarray(condition(*block.tensors())))
    c.tn_loop_step(opened, test)
    block.trace(body)
    c.tn_loop_step(opened, test)
    return block.result()


def until_stable(body: Callable[..., Any], state: Any, limit: int) -> Any:
    """Repeats `state = body(*state)` until that changes nothing, at most `limit` times."""
    block = Block(state)
    opened = block.loop(limit)
    c.tn_until_stable(opened)
    block.trace(body)
    c.tn_until_stable(opened)
    return block.result()
