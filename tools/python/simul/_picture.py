"""A board as text in a terminal, and as SVG in a notebook."""

import re
from dataclasses import dataclass
from html import escape

COLUMN, LINE, MARGIN = 14, 28, 12
STONES = {"x": "#222222", "o": "#fafafa"}
GRID_POSITION = re.compile(r"[xo./]+ [xo]\b.*")


@dataclass(frozen=True)
class Board:
    position: str  # as Env.set_positions() reads it
    diagram: str

    def __str__(self) -> str:
        return self.diagram.rstrip("\n")

    __repr__ = __str__

    def _marks(self) -> list[str]:
        """The diagram's own characters in their places, with stones drawn where it is a grid of them."""
        marks, stones = [], GRID_POSITION.fullmatch(self.position)
        for row, line in enumerate(str(self).split("\n")):
            for word in re.finditer(r"\S+", line):
                x, y = MARGIN + COLUMN * (word.start() + word.end()) / 2, MARGIN + LINE * (row + 0.5)
                if word[0] == ".":
                    marks.append(f'<circle cx="{x}" cy="{y}" r="2" fill="#6b5327"/>')
                elif stones and row and word[0] in STONES:
                    marks.append(f'<circle cx="{x}" cy="{y}" r="12" fill="{STONES[word[0]]}" stroke="#222222"/>')
                else:
                    marks.append(f'<text x="{x}" y="{y}">{escape(word[0])}</text>')
        return marks

    def svg(self) -> str:
        lines = str(self).split("\n")
        width, height = 2 * MARGIN + COLUMN * (max(map(len, lines)) + 1), 2 * MARGIN + LINE * len(lines)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="monospace" '
            f'font-size="18" text-anchor="middle" dominant-baseline="central"><title>{escape(self.position)}</title>'
            f'<rect width="{width}" height="{height}" rx="6" fill="#e6c488"/>{"".join(self._marks())}</svg>'
        )

    _repr_svg_ = svg
