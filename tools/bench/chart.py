#!/usr/bin/env python3
"""Draws the ratios in docs/performance.md into assets/pictures/speed.png. Needs Matplotlib."""

from collections.abc import Iterator
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
# The label, and the section and column of the ratios.
SERIES = [
    ("Playouts, against OpenSpiel", "Playouts", "Simul / OpenSpiel"),
    ("Playouts, against hand-written SIMD", "Playouts", "Simul / yardstick"),
    ("Observed steps, against EnvPool", "Observed steps", "Simul / EnvPool"),
    ("Observed steps, against Pgx", "Observed steps", "Simul / Pgx"),
    ("Steps from Python, against Pgx", "Python", "Python / Pgx"),
    ("Search, against mctx", "Search", "Simul / mctx"),
    ("UCT, against OpenSpiel", "Search", "Simul / OpenSpiel"),
    ("Tensor operations, against the best peer", "Tensor operations", "Best peer / Simul"),
]


def ratios(page: str, section: str, column: str) -> Iterator[float]:
    for paragraph in page.split(f"\n## {section}\n")[1].split("\n## ")[0].strip().split("\n\n"):
        headings, *rows = [[cell.strip() for cell in line.split("|")] for line in paragraph.splitlines()]
        cells = [row[headings.index(column)] for row in rows[1:]] if column in headings else []
        yield from (float(cell.removesuffix("x").replace(",", "")) for cell in cells if cell)


def main() -> None:
    from matplotlib import pyplot

    page = (REPOSITORY / "docs/performance.md").read_text()
    figure, axes = pyplot.subplots(figsize=(9, 3.6), layout="constrained")
    for height, (_, section, column) in enumerate(SERIES):
        found = list(ratios(page, section, column))
        colours = ["#c2410c" if ratio < 1 else "#2563eb" for ratio in found]
        axes.scatter(found, [height] * len(found), c=colours, alpha=0.6, linewidths=0)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlabel="Simul's speed as a multiple of the other's, with a dot for each game or case")
    axes.xaxis.set_major_formatter("{x:,g}x")
    axes.set_yticks(range(len(SERIES)), [label for label, _, _ in SERIES])
    axes.invert_yaxis()
    axes.grid(axis="x", alpha=0.3)
    figure.savefig(REPOSITORY / "assets/pictures/speed.png", dpi=110)


if __name__ == "__main__":
    main()
