#!/usr/bin/env python3
"""Draws the README's chart from the table of latency in docs/performance.md."""

import math
import re
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
TITLE = "The application's latency at p99.9, in ms: geometric mean of four workloads"
WIDTH, LEFT, TOP, ROW, DECADE = 750, 200, 44, 26, 130
TICKS = [0.01, 0.1, 1, 10, 100]
OURS, THEIRS, INK = "#0072b2", "#8c8c8c", "#222"


def figures() -> list[tuple[float, str]]:
    section = (DOCS / "performance.md").read_text().split("## Latency")[1]
    table = section[section.index("\n|"):].split("\n\n")[0]
    rows = [[cell.strip() for cell in row.split("|")] for row in table.strip().splitlines()]
    column = rows[0].index("geometric mean")
    return sorted((float(row[column]), row[1]) for row in rows[2:])


def x_of(ms: float) -> int:
    return round(LEFT + DECADE * math.log10(ms / TICKS[0]))


def text(x: int, y: int, anchor: str, words: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{INK}">{escape(words)}</text>'


def chart() -> str:
    """Dots, as a bar's length means nothing on a logarithmic axis."""
    rows = figures()
    bottom = TOP + ROW * len(rows)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 28}" '
             'font-family="sans-serif" font-size="13">',
             '<rect width="100%" height="100%" fill="white"/>',
             text(WIDTH // 2, 24, "middle", TITLE)]
    for tick in TICKS:
        parts += [f'<path d="M{x_of(tick)} {TOP}V{bottom}" stroke="#ddd"/>',
                  text(x_of(tick), bottom + 18, "middle", f"{tick:g}")]
    for place, (ms, name) in enumerate(rows):
        y = TOP + ROW * place + ROW // 2
        label = re.sub(r"`(\w+)`", r"lull \1", name)
        parts += [text(LEFT - 12, y + 4, "end", label),
                  f'<circle cx="{x_of(ms)}" cy="{y}" r="6" '
                  f'fill="{OURS if label != name else THEIRS}"/>',
                  text(x_of(ms) + 12, y + 4, "start", f"{ms:g}")]
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    (DOCS / "latency.svg").write_text(chart())
