"""A board as text in a terminal, and as SVG in a notebook."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Board:
    position: str  # as Env.set_positions() reads it
    diagram: str
    _svg: str

    def __str__(self) -> str:
        return self.diagram.rstrip("\n")

    __repr__ = __str__

    def svg(self) -> str:
        return self._svg

    _repr_svg_ = svg
