"""Ideas that board games share, for use in rules. A board is a bool tensor whose last two axes are rows and columns."""

import ctypes
from collections.abc import Sequence
from typing import Any

from ._c import c, fitting, library
from .tensor._graph import build, operation
from .tensor._tensor import Tensor

Step = tuple[int, int]


def _steps(name: str) -> tuple[Step, ...]:
    directions = c.sim_directions.in_dll(library, name)
    return tuple((step.rows, step.columns) for step in directions.steps[: directions.count])


ORTHOGONAL, HEXAGONAL, EIGHT_WAYS = map(_steps, ["sim_orthogonal", "sim_hexagonal", "sim_eight_ways"])
TRANSPOSE, FLIP_ROWS, FLIP_COLUMNS = c.SIM_TRANSPOSE, c.SIM_FLIP_ROWS, c.SIM_FLIP_COLUMNS
EVERY_TURN = tuple(range(1, 8))
LONGEST_STEP = 1 << 14


def _offset(step: Step) -> Any:
    rows, columns = (fitting("a step", part, -LONGEST_STEP, LONGEST_STEP) for part in step)
    return c.tn_offset(rows, columns)


def _directions(steps: Sequence[Step]) -> Any:
    return ctypes.byref(
        c.sim_directions(fitting("the number of directions", len(steps), 1, 8), tuple(map(_offset, steps)))
    )


@operation
def shift(cells: Tensor, step: Step) -> Tensor:
    """Moves every cell by (rows, columns). Cells fall off the edge, and zeros come in."""
    return build("tn_shift", cells, _offset(step))


@operation
def neighbours(cells: Tensor, directions: Sequence[Step] = ORTHOGONAL) -> Tensor:
    return build("sim_neighbours", cells, _directions(directions))


@operation
def flood(seeds: Tensor, within: Tensor, directions: Sequence[Step] = ORTHOGONAL) -> Tensor:
    """The cells of `within` that are joined to `seeds` through it."""
    return build("sim_flood", seeds, within, _directions(directions))


@operation
def run_from(cells: Tensor, through: Tensor, step: Step, longest: int) -> Tensor:
    """The cells in a row beyond `cells`, as far as they are all in `through`, for `longest` cells at least."""
    return build("sim_run_from", cells, through, _offset(step), fitting("longest", longest, 1, LONGEST_STEP))


@operation
def ray(cells: Tensor, empty: Tensor, step: Step) -> Tensor:
    """The cells that pieces reach by sliding over empty ones, the first that is not empty included."""
    return build("sim_ray", cells, empty, _offset(step))


@operation
def has_line(cells: Tensor, length: int) -> Tensor:
    """Whether `length` cells stand in a row, column or diagonal."""
    return build("sim_has_line", cells, fitting("length", length, 1, LONGEST_STEP))


@operation
def cells_and(cells: Tensor, last_action: Tensor) -> Tensor:
    """The cells as actions, and then one more, such as a pass."""
    return build("sim_cells_and", cells, last_action)


@operation
def swap_if(condition: Tensor, pair: Tensor) -> Tensor:
    return build("sim_swap_if", condition, pair)


@operation
def higher_wins(scores: Tensor) -> Tensor:
    """The payoff when the higher of two float32 scores wins."""
    return build("sim_higher_wins", scores)
