"""A section's figures, as Markdown or as JSON. A figure that was not measured is None."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]


def three_figures(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:#.3g}".rstrip(".")


def millions(number: float) -> str:
    return three_figures(number / 1e6)


def milliseconds(seconds: float) -> str:
    return three_figures(seconds * 1e3)


def times(number: float) -> str:
    return three_figures(number) + "x"


def whole(number: int) -> str:
    return f"{number:,}"


def ratio(ours: float | None, theirs: float | None) -> float | None:
    return ours / theirs if ours and theirs else None


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    write: Callable[[Any], str]


@dataclass
class Table:
    title: str
    columns: list[Column]  # after the game's name
    rows: list[Row] = field(default_factory=list)
    totals: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    subject: str = "Game"  # the heading of the names

    def as_json(self) -> Row:
        rows = [
            {"game": row["game"]} | {column.key: row.get(column.key) for column in self.columns} for row in self.rows
        ]
        return {"title": self.title, "rows": rows, "notes": self.notes, **self.totals}

    def as_markdown(self) -> str:
        columns = [column for column in self.columns if any(row.get(column.key) is not None for row in self.rows)]
        cells = [[self.subject, *(column.heading for column in columns)], ["---", *("---:" for _ in columns)]]
        for row in self.rows:
            figures = ("" if row.get(column.key) is None else column.write(row[column.key]) for column in columns)
            cells.append([row["game"], *figures])
        grid = ["\n".join(f"| {' | '.join(line)} |" for line in cells)] if columns else []
        return "\n\n".join([f"## {self.title}", *grid, *self.notes]) + "\n"
